package cqltype

import (
	"errors"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/value"
)

// A duration's three parts.
const (
	months = iota
	days
	nanos
)

type unit struct {
	name  string
	part  int
	count int64
}

// units are in the order in which they must be written.
var units = []unit{
	{"y", months, 12}, {"mo", months, 1}, {"w", days, 7}, {"d", days, 1},
	{"h", nanos, 3600e9}, {"m", nanos, 60e9}, {"s", nanos, 1e9}, {"ms", nanos, 1e6}, {"us", nanos, 1e3}, {"ns", nanos, 1},
}

var (
	quantityForm = regexp.MustCompile(`^(\d+)(y|mo|w|d|h|ms|us|ns|m|s)`)
	isoForms     = []*regexp.Regexp{
		regexp.MustCompile(`^P(?:(?<y>\d+)Y)?(?:(?<mo>\d+)M)?(?:(?<d>\d+)D)?(?:T(?:(?<h>\d+)H)?(?:(?<m>\d+)M)?(?:(?<s>\d+)S)?)?$`),
		regexp.MustCompile(`^P(?<w>\d+)W$`),
		regexp.MustCompile(`^P(?<y>\d{4})-(?<mo>\d\d)-(?<d>\d\d)T(?<h>\d\d):(?<m>\d\d):(?<s>\d\d)$`),
	}
	errDuration = errors.New("write it as 1y2mo3w4d5h6m7s8ms9us10ns, with each unit at most once and in that order, or as in ISO 8601")
)

func parseDuration(text string) (value.Value, error) {
	text, negative := strings.CutPrefix(text, "-")
	var parts [3]int64
	most, left := [3]int64{math.MaxInt32, math.MaxInt32, math.MaxInt64}, units
	if text = strings.ReplaceAll(strings.ToLower(fromISO(text)), "µ", "u"); text == "" {
		return nil, errDuration
	}
	for text != "" {
		quantity := quantityForm.FindStringSubmatch(text)
		i := slices.IndexFunc(left, func(u unit) bool { return quantity != nil && u.name == quantity[2] })
		if i < 0 {
			return nil, errDuration
		}
		u := left[i]
		n, err := strconv.ParseInt(quantity[1], 10, 64)
		if err != nil || n > (most[u.part]-parts[u.part])/u.count {
			return nil, errors.New("it is too long")
		}
		parts[u.part], left, text = parts[u.part]+n*u.count, left[i+1:], text[len(quantity[0]):]
	}
	if negative {
		parts = [3]int64{-parts[months], -parts[days], -parts[nanos]}
	}
	return value.NewDuration(int32(parts[months]), int32(parts[days]), parts[nanos])
}

// fromISO rewrites a duration of ISO 8601 with CQL's own units, and leaves any other text.
func fromISO(text string) string {
	for _, form := range isoForms {
		if parts := form.FindStringSubmatch(text); parts != nil {
			var rewritten strings.Builder
			for i, name := range form.SubexpNames()[1:] {
				rewritten.WriteString("0" + parts[i+1] + name)
			}
			return rewritten.String()
		}
	}
	return text
}

func formatDuration(v value.Value) string {
	m, d, n := v.Duration()
	parts, text := [3]uint64{uint64(m), uint64(d), uint64(n)}, []byte(nil)
	if m < 0 || d < 0 || n < 0 {
		parts, text = [3]uint64{-parts[months], -parts[days], -parts[nanos]}, []byte("-")
	}
	for _, u := range units {
		if count := parts[u.part] / uint64(u.count); count > 0 && u.name != "w" {
			text, parts[u.part] = append(strconv.AppendUint(text, count, 10), u.name...), parts[u.part]%uint64(u.count)
		}
	}
	return string(text)
}
