package consensus

import (
	"context"
	"fmt"
	"log/slog"
)

// raftLogger implements raft.Logger. Raft's warnings are routine, such as of a leader stepping down.
type raftLogger struct{ log *slog.Logger }

func (l raftLogger) Debug(...any)          {}
func (l raftLogger) Debugf(string, ...any) {}
func (l raftLogger) Info(args ...any)      { l.Infof("%s", fmt.Sprint(args...)) }

func (l raftLogger) Infof(format string, args ...any) {
	if l.log.Enabled(context.Background(), slog.LevelDebug) {
		l.log.Debug(fmt.Sprintf(format, args...))
	}
}

func (l raftLogger) Warning(args ...any)                 { l.Info(args...) }
func (l raftLogger) Warningf(format string, args ...any) { l.Infof(format, args...) }
func (l raftLogger) Error(args ...any)                   { l.log.Error(fmt.Sprint(args...)) }
func (l raftLogger) Errorf(format string, args ...any)   { l.log.Error(fmt.Sprintf(format, args...)) }
func (l raftLogger) Fatal(args ...any)                   { l.Panic(args...) }
func (l raftLogger) Fatalf(format string, args ...any)   { l.Panicf(format, args...) }
func (l raftLogger) Panicf(format string, args ...any)   { l.Panic(fmt.Sprintf(format, args...)) }

func (l raftLogger) Panic(args ...any) {
	l.Error(args...)
	panic(fmt.Sprint(args...))
}
