package properties

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Settings is what the WITH of a table or a view comes to.
type Settings struct {
	// Options has only those that change. One that goes back to its default is empty.
	Options map[string]string
	// TTL is the default from now on.
	TTL  uint32
	Mode hengev1.Mode
	// NoGrace is set if gc_grace_seconds is 0 from now on.
	NoGrace bool
}

// Settle checks a WITH as Cassandra does. The table is nil if it is new.
func Settle(given syntax.Properties, t *layout.Table) (s Settings, err error) {
	names, old := []string{ModeName, "id"}, map[string]string{}
	for _, d := range definitions {
		names = append(names, d.name)
	}
	if err := Known(given, names...); err != nil {
		return s, err
	}
	if id, is := given["id"]; is {
		if _, err := cqltype.Parse(cqltype.UUID, id.Text); err != nil || t != nil {
			return s, misconfigured("Only a new table takes an id, which is a UUID")
		}
	}
	if t != nil {
		old, s.TTL = Options(t), t.Stored.Definition.DefaultTtlSeconds
	}

	s.Options = map[string]string{}
	final := map[string]string{}
	for _, d := range definitions {
		before := cmp.Or(old[prefix+d.name], d.standard)
		if final[d.name], err = d.settle(given, before); err != nil {
			return s, err
		}
		switch _, is := given[d.name]; {
		case d.name == DefaultTTL && is:
			seconds, _ := integer(final[d.name])
			s.TTL = uint32(seconds)
		case final[d.name] == before:
		case final[d.name] == d.standard:
			s.Options[prefix+d.name] = ""
		default:
			s.Options[prefix+d.name] = final[d.name]
		}
	}
	if _, is := given["bloom_filter_fp_chance"]; !is && t == nil && strings.HasSuffix(given["compaction"].Map["class"], leveled) {
		s.Options[prefix+"bloom_filter_fp_chance"] = "0.1"
	}
	least, _ := integer(final["min_index_interval"])
	if most, _ := integer(final["max_index_interval"]); least < 1 || most < least {
		return s, misconfigured("min_index_interval must be from 1 to max_index_interval (got %d and %d)", least, most)
	}
	s.NoGrace = final["gc_grace_seconds"] == "0"
	s.Mode, err = Mode(given)
	return s, err
}

// settle returns the text that is stored for a property.
func (d definition) settle(given syntax.Properties, before string) (string, error) {
	p, is := given[d.name]
	switch {
	case !is:
		return before, nil
	case d.of.Kind == value.Map:
		entries, err := Map(given, d.name)
		if err == nil {
			entries, err = mapRules[d.name](entries)
		}
		return Encode(entries), err
	case p.Map != nil:
		return "", refusal.New(refusal.Syntax, "Invalid value for property '%s'. It should be a string", d.name)
	case d.of.Kind == value.Boolean:
		on, err := Boolean(given, d.name)
		if on && d.name == "cdc" {
			err = refusal.Invalid("Henge has no cdc; give an ordered table a change stream, with `henge table alter --stream`")
		}
		return strconv.FormatBool(on), err
	case d.of.Kind == value.Int:
		return count(d.name, p.Text)
	case d.of.Kind == value.Double:
		return chance(d.name, p.Text)
	case d.name == "additional_write_policy", d.name == "speculative_retry":
		return retryPolicy(d.name, p.Text)
	case d.name == "read_repair" && !slices.Contains([]string{"BLOCKING", "NONE"}, strings.ToUpper(p.Text)):
		return "", misconfigured("read_repair is 'BLOCKING' or 'NONE', not %.80q", p.Text)
	case d.name == "read_repair":
		return strings.ToUpper(p.Text), nil
	default:
		return cmp.Or(p.Text, d.standard), nil
	}
}

func count(name, text string) (string, error) {
	switch n, is := integer(text); {
	case !is:
		return "", refusal.New(refusal.Syntax, "Invalid integer value %.80s for '%s'", text, name)
	case n < 0:
		return "", misconfigured("%s must be greater than or equal to 0 (got %d)", name, n)
	case name == DefaultTTL && time.Duration(n)*time.Second > limits.TTL:
		return "", misconfigured("%s must be less than or equal to %d (got %d)", name, limits.TTL/time.Second, n)
	default:
		return strconv.Itoa(n), nil
	}
}

// leastFalsePositives is what Cassandra's largest bloom filter gives.
const leastFalsePositives = 6.71e-5

func chance(name, text string) (string, error) {
	switch f, err := strconv.ParseFloat(text, 64); {
	case err != nil:
		return "", refusal.New(refusal.Syntax, "Invalid double value %.80s for '%s'", text, name)
	case name == "bloom_filter_fp_chance" && f <= leastFalsePositives:
		return "", misconfigured("%s must be larger than %v (got %v)", name, leastFalsePositives, f)
	case f >= 0 && f <= 1:
		return strconv.FormatFloat(f, 'g', -1, 64), nil
	default:
		return "", misconfigured("%s must be from 0.0 to 1.0 (got %v)", name, f)
	}
}
