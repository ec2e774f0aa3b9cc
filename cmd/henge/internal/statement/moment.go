package statement

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// A time without a zone is in UTC, as the ledger's days are.
var layouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}

// ParseMoment reads a date, a time, or how long before now, and returns seconds since 1970.
func ParseMoment(text string, now time.Time) (int64, error) {
	moment, err := parseMoment(text, now)
	if err == nil && moment.Unix() <= 0 {
		return 0, errors.New("use a time after 1970, or leave the flag out for no bound")
	}
	return moment.Unix(), err
}

func parseMoment(text string, now time.Time) (time.Time, error) {
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return moment, nil
		}
	}
	ago, err := time.ParseDuration(text)
	if days, isDays := strings.CutSuffix(text, "d"); isDays {
		var count uint64
		count, err = strconv.ParseUint(days, 10, 16)
		ago = time.Duration(count) * day
	}
	if err != nil || ago < 0 {
		return now, errors.New("use how long ago, such as 90m or 7d, a date such as 2024-01-31, or a time such as 2024-01-31T09:00 (UTC) or 2024-01-31T09:00+01:00")
	}
	return now.Add(-ago), nil
}

// formatMoment is empty for 0.
func formatMoment(seconds int64) string {
	if seconds == 0 {
		return ""
	}
	return time.Unix(seconds, 0).UTC().Format(time.RFC3339)
}
