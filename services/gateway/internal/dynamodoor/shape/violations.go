package shape

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// A message lists so many violations at most, and quotes about so many bytes of each value.
const maxViolations, maxQuoted = 20, 1024

// step is into a structure's member, a list's position from 1, or else a map's key.
type step struct {
	member, key string
	position    int
}

type path []step

func (p path) spelled(lowered bool) string {
	parts := make([]string, len(p))
	for i, s := range p {
		switch {
		case s.member != "" && lowered:
			parts[i] = lowerFirst(s.member)
		case s.member != "":
			parts[i] = s.member
		case s.position > 0:
			parts[i] = strconv.Itoa(s.position) + ".member"
		default:
			parts[i] = fmt.Sprintf("%.255s.member", s.key)
		}
	}
	return strings.Join(parts, ".")
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

type violations struct {
	listed []string
	// alone is reported in place of the others: that of the request's table name.
	alone error
}

func (v *violations) err() error {
	if v.alone != nil || len(v.listed) == 0 {
		return v.alone
	}
	return Violated(v.listed...)
}

// Violated returns the error for some of what Violation returns.
func Violated(violations ...string) error {
	plural := ""
	if len(violations) > 1 {
		plural = "s"
	}
	return refusal.Invalid("%d validation error%s detected: %s", len(violations), plural, strings.Join(violations, "; "))
}

// Violation says that the value at a path is against a constraint.
func Violation(v any, path, constraint string) string {
	var quoted strings.Builder
	quote(&quoted, reflect.ValueOf(v))
	return fmt.Sprintf("Value '%s' at '%s' failed to satisfy constraint: %s", &quoted, path, constraint)
}

// violate takes the zero Value for a member that is missing.
func (d *decoder) violate(m *member, target reflect.Value, constraint string) {
	ofTable := m.table && len(d.path) == 0
	if len(d.violations.listed) == maxViolations && !ofTable {
		return
	}
	var violation string
	switch at := append(d.path, step{member: m.name}).spelled(!m.bare); {
	case !target.IsValid():
		violation = fmt.Sprintf("Value null at '%s' failed to satisfy constraint: %s", at, constraint)
	case m.bare:
		violation = fmt.Sprintf("Value at '%s' failed to satisfy constraint: %s", at, constraint)
	default:
		violation = Violation(target.Interface(), at, constraint)
	}
	switch {
	case m.demanded && !target.IsValid():
		d.violations.alone = refusal.Invalid("The parameter '%s' is required but was not present in the request", m.name)
	case ofTable:
		d.violations.alone = Violated(violation)
	default:
		d.violations.listed = append(d.violations.listed, violation)
	}
}

// quote writes a value as DynamoDB's servers, which are Java's, do.
func quote(out *strings.Builder, v reflect.Value) {
	each := func(open, end string, count int, write func(i int)) {
		out.WriteString(open)
		for i := 0; i < count && out.Len() < maxQuoted; i++ {
			if i > 0 {
				out.WriteString(", ")
			}
			write(i)
		}
		out.WriteString(end)
	}
	switch v = reflect.Indirect(v); {
	case !v.IsValid():
		out.WriteString("null")
	case v.Type() == reflect.TypeFor[schema.Row](), v.Type() == reflect.TypeFor[value.Value]():
		out.WriteString("{...}")
	case v.Kind() == reflect.Slice:
		each("[", "]", v.Len(), func(i int) { quote(out, v.Index(i)) })
	case v.Kind() == reflect.Map:
		keys := v.MapKeys()
		each("{", "}", len(keys), func(i int) {
			fmt.Fprintf(out, "%.255s=", keys[i])
			quote(out, v.MapIndex(keys[i]))
		})
	case v.Kind() == reflect.Struct:
		members := membersOf(v.Type())
		each(v.Type().Name()+"(", ")", len(members), func(i int) {
			out.WriteString(lowerFirst(members[i].name) + "=")
			quote(out, v.FieldByIndex(members[i].index))
		})
	case v.Kind() == reflect.String:
		fmt.Fprintf(out, "%.*s", maxQuoted, v.String())
	default:
		fmt.Fprint(out, v.Interface())
	}
}
