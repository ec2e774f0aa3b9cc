package engine

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"reflect"
	"slices"

	"github.com/cockroachdb/redact"
)

// Some of Pebble's messages quote keys without asking the comparer's FormatKey. It marks which parts of a
// message are safe, though, and only those are kept.

// pebbleError is any that Pebble has made or wrapped.
type pebbleError interface {
	error
	SafeDetails() []string
}

type redactedError struct {
	error
	message string
}

func (e redactedError) Error() string { return e.message }
func (e redactedError) Unwrap() error { return e.error }

// WithoutKeys returns err, which may be nil, with a message that is fit for the log.
func WithoutKeys(err error) error {
	if _, ok := errors.AsType[pebbleError](err); !ok {
		return err
	}
	if done, ok := errors.AsType[redactedError](err); ok {
		return done
	}
	// Pebble takes a path for unsafe too, and whoever mends a disk needs it.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return redactedError{err, failure.Error()}
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return redactedError{err, failure.Error()}
	}
	return redactedError{err, redact.Sprint(err).Redact().StripMarkers()}
}

func safeParts(format string, args []any) string {
	args = slices.Clone(args)
	for i, arg := range args {
		if err, ok := arg.(error); ok {
			args[i] = redact.Safe(WithoutKeys(err).Error())
		} else if v := reflect.ValueOf(arg); v.CanInt() || v.CanUint() {
			args[i] = redact.Safe(arg)
		}
	}
	return redact.Sprintf(format, args...).Redact().StripMarkers()
}

// logger implements pebble.Logger.
type logger struct{ log *slog.Logger }

func (l logger) Infof(format string, args ...any)  { l.log.Debug(safeParts(format, args)) }
func (l logger) Errorf(format string, args ...any) { l.log.Error(safeParts(format, args)) }

// Fatalf must not return: Pebble calls it when it can no longer tell what is on disk.
func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	panic(safeParts(format, args))
}
