package statement

import (
	"errors"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/moment"
)

// ParseMoment reads a date, a time, or how long before now, and returns seconds since 1970.
func ParseMoment(text string, now time.Time) (int64, error) {
	parsed, err := moment.Parse(text, now)
	if err == nil && parsed.Unix() <= 0 {
		return 0, errors.New("use a time after 1970, or leave the flag out for no bound")
	}
	return parsed.Unix(), err
}

// formatMoment is empty for 0.
func formatMoment(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return time.Unix(seconds, 0).UTC().Format(time.RFC3339)
}
