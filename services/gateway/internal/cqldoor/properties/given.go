package properties

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// ModeName is the property that Henge adds to Cassandra's.
const ModeName = "mode"

func misconfigured(format string, args ...any) error {
	return refusal.New(refusal.Configuration, format, args...)
}

// Known refuses any property but the named.
func Known(given syntax.Properties, names ...string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return refusal.New(refusal.Syntax, "Unknown property '%.80s'", name)
		}
	}
	return nil
}

// Map returns a copy of a property that must be one, or nil if it is not given.
func Map(given syntax.Properties, name string) (map[string]string, error) {
	p, is := given[name]
	if is && p.Map == nil {
		return nil, refusal.New(refusal.Syntax, "Invalid value for property '%s'. It should be a map.", name)
	}
	return maps.Clone(p.Map), nil
}

// Boolean reads a property that is given.
func Boolean(given syntax.Properties, name string) (bool, error) {
	switch strings.ToLower(given[name].Text) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	default:
		return false, refusal.New(refusal.Syntax, "Invalid boolean value %.80s for '%s'", given[name].Text, name)
	}
}

// Mode is unspecified if none is given.
func Mode(given syntax.Properties) (hengev1.Mode, error) {
	p, is := given[ModeName]
	mode := hengev1.Mode(hengev1.Mode_value["MODE_"+strings.ToUpper(p.Text)])
	if is && mode == hengev1.Mode_MODE_UNSPECIFIED {
		return 0, misconfigured("mode is 'ordered' or 'tunable', not %.80q", p.Text)
	}
	return mode, nil
}

// integer reads one of Java's.
func integer(text string) (int, bool) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int(n), err == nil
}
