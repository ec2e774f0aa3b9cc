// Package moment reads the times and durations that people type.
package moment

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Day is the unit d.
const Day = 24 * time.Hour

// A time without a zone is in UTC, as the ledger's days are.
var layouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

// Parse reads a date, a time, or how long before now.
func Parse(text string, now time.Time) (time.Time, error) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment, nil
		}
	}
	ago, err := ParseDuration(text)
	if err != nil || ago < 0 {
		return now, errors.New("use how long ago, such as 90m or 7d, a date such as 2024-01-31, or a time such as 2024-01-31T09:00 (UTC) or 2024-01-31T09:00+01:00")
	}
	return now.Add(-ago), nil
}

// ParseDuration takes whole days too, such as 30d.
func ParseDuration(text string) (time.Duration, error) {
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		count, err := strconv.ParseUint(days, 10, 16)
		return time.Duration(count) * Day, err
	}
	return time.ParseDuration(text)
}

// FormatDuration uses the largest unit that divides the duration.
func FormatDuration(duration time.Duration) string {
	for i, unit := range []time.Duration{Day, time.Hour, time.Minute} {
		if duration%unit == 0 {
			return fmt.Sprintf("%d%c", duration/unit, "dhm"[i])
		}
	}
	return duration.String()
}
