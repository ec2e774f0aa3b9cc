package telemetry

import (
	"fmt"
	"io"
	"log/slog"
)

// NewLogger returns a logger for the values of --log-level and --log-format.
func NewLogger(output io.Writer, level, format string) (*slog.Logger, error) {
	var minimum slog.Level
	if minimum.UnmarshalText([]byte(level)) != nil {
		return nil, fmt.Errorf("--log-level must be debug, info, warn or error, not %q", level)
	}
	options := &slog.HandlerOptions{Level: minimum}
	switch format {
	case "text":
		return slog.New(slog.NewTextHandler(output, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(output, options)), nil
	default:
		return nil, fmt.Errorf("--log-format must be text or json, not %q", format)
	}
}
