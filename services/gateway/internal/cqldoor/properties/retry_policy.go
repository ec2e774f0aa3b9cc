package properties

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	percentile = regexp.MustCompile(`^([0-9.]+)P(?:ERCENTILE)?$`)
	latency    = regexp.MustCompile(`^([0-9]{1,9})(?:\.[0-9]*)?MS$`)
	eitherOf   = regexp.MustCompile(`^(MIN|MAX)\(\s*([^,\s]+)\s*,\s*([^,\s]+)\s*\)$`)
)

// retryPolicy returns one in the form in which Cassandra shows it.
func retryPolicy(name, text string) (string, error) {
	upper := strings.ToUpper(text)
	switch upper {
	case "NONE", "NEVER":
		return "NEVER", nil
	case "ALWAYS":
		return upper, nil
	}
	if shown := percentileIn(upper) + latencyIn(upper); shown != "" {
		return shown, nil
	}
	if m := eitherOf.FindStringSubmatch(upper); m != nil {
		for _, pair := range [][2]string{{m[2], m[3]}, {m[3], m[2]}} {
			if share, wait := percentileIn(pair[0]), latencyIn(pair[1]); share != "" && wait != "" {
				return m[1] + "(" + share + "," + wait + ")", nil
			}
		}
	}
	return "", misconfigured("Invalid value %.80q for option '%s'; use ALWAYS, NEVER, or one such as 99p, 50ms or MIN(99p,50ms)", text, name)
}

func percentileIn(text string) string {
	if m := percentile.FindStringSubmatch(text); m != nil {
		if share, err := strconv.ParseFloat(m[1], 64); err == nil && share > 0 && share < 100 {
			return strconv.FormatFloat(share, 'f', -1, 64) + "p"
		}
	}
	return ""
}

func latencyIn(text string) string {
	if m := latency.FindStringSubmatch(text); m != nil {
		millis, _ := integer(m[1])
		return strconv.Itoa(millis) + "ms"
	}
	return ""
}
