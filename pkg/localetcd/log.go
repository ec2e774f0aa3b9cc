package localetcd

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync/atomic"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// logBridge passes etcd's zap records to slog. etcd warns about routine things, such as every retry,
// so its warnings become debug records and anything milder is dropped.
type logBridge struct {
	log *slog.Logger
	// stopping demotes errors too: etcd reports the closing of its own listeners as one.
	stopping *atomic.Bool
}

func newLogger(log *slog.Logger, stopping *atomic.Bool) *zap.Logger {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	return zap.New(logBridge{log, stopping})
}

func (b logBridge) Enabled(level zapcore.Level) bool { return level >= zapcore.WarnLevel }

func (b logBridge) With(fields []zapcore.Field) zapcore.Core {
	return logBridge{b.log.With(attributes(fields)...), b.stopping}
}

func (b logBridge) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if !b.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, b)
}

func (b logBridge) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	level := slog.LevelError
	if b.routine(entry) {
		level = slog.LevelDebug
	}
	if ctx := context.Background(); b.log.Enabled(ctx, level) {
		b.log.Log(ctx, level, "etcd: "+entry.Message, attributes(fields)...)
	}
	return nil
}

func (b logBridge) routine(entry zapcore.Entry) bool {
	if entry.Level == zapcore.ErrorLevel {
		// A new member may try to record its version before its first commit. It tries again.
		return b.stopping.Load() || entry.Message == "failed to update storage version"
	}
	return entry.Level == zapcore.WarnLevel
}

func (logBridge) Sync() error { return nil }

func attributes(fields []zapcore.Field) []any {
	encoder := zapcore.NewMapObjectEncoder()
	for _, field := range fields {
		field.AddTo(encoder)
	}
	var attributes []any
	for _, key := range slices.Sorted(maps.Keys(encoder.Fields)) {
		attributes = append(attributes, slog.Any(key, encoder.Fields[key]))
	}
	return attributes
}
