package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"gopkg.in/natefinch/lumberjack.v2"
)

const (
	// auditToStderr is the --audit-log that names no file.
	auditToStderr = "-"
	auditFile     = "audit.log"

	auditMegabytes, auditBackups = 32, 8
)

// auditPath gives each gateway of `henge up` its own file, since only one process may rotate it.
func auditPath(flag string, dir directory, number int) string {
	path := cmp.Or(flag, dir.of(auditFile))
	if number == 1 || path == auditToStderr {
		return path
	}
	extension := filepath.Ext(path)
	return fmt.Sprint(strings.TrimSuffix(path, extension), "-", number, extension)
}

// auditLog is where a gateway's goes. It loses no record to a file that cannot be written.
type auditLog struct {
	// file is nil if all goes to stderr.
	file     *lumberjack.Logger
	stderr   io.Writer
	log      *slog.Logger
	warnings rate.Sometimes
}

func openAuditLog(path string, stderr io.Writer, log *slog.Logger) (*auditLog, error) {
	a := &auditLog{stderr: stderr, log: log, warnings: rate.Sometimes{Interval: time.Minute}}
	if path == "" || path == auditToStderr {
		return a, nil
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--audit-log: %s is not a plain file, so it cannot be rotated; %s stands for standard error", path, auditToStderr)
	}
	// lumberjack would find a bad path only at the first record.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("--audit-log: %w", err)
	}
	a.file = &lumberjack.Logger{Filename: path, MaxSize: auditMegabytes, MaxBackups: auditBackups}
	return a, file.Close()
}

// logger takes no account of --log-level or --log-format.
func (a *auditLog) logger(instance string) *slog.Logger {
	return slog.New(slog.NewJSONHandler(a, nil)).With("instance", instance)
}

func (a *auditLog) Write(record []byte) (int, error) {
	if a.file != nil {
		n, err := a.file.Write(record)
		if err == nil {
			return n, nil
		}
		a.warnings.Do(func() { a.log.Error("the audit log cannot be written, and goes to standard error", "error", err) })
	}
	return a.stderr.Write(record)
}

// closeAfter returns the error of what came before, with its own.
func (a *auditLog) closeAfter(err error) error {
	if a.file == nil {
		return err
	}
	return errors.Join(err, a.file.Close())
}
