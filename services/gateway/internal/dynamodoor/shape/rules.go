package shape

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// member is a field of a shape, with the rules of its tag:
//
//	required       it must be given
//	demanded       likewise, in the words of the operations on tables
//	min=N, max=N   bounds on a number's value, or on anything else's length
//	enum=A|B       its values
//	name           it is the name of a table or an index
//	table          it is a table's name or ARN, and is replaced by the name
//	bare           a violation spells its path as the request does, and leaves out its value
type member struct {
	name  string
	index []int

	required, demanded, isName, table, bare bool
	min, max                                *int64
	enum                                    []string
}

var membersByType sync.Map

func membersOf(shape reflect.Type) []member {
	if known, ok := membersByType.Load(shape); ok {
		return known.([]member)
	}
	var members []member
	for _, field := range reflect.VisibleFields(shape) {
		if !field.Anonymous {
			members = append(members, memberOf(field))
		}
	}
	membersByType.Store(shape, members)
	return members
}

func memberOf(field reflect.StructField) member {
	m := member{name: field.Name, index: field.Index}
	flags := map[string]*bool{"required": &m.required, "demanded": &m.demanded, "name": &m.isName, "table": &m.table, "bare": &m.bare}
	for rule := range strings.FieldsFuncSeq(field.Tag.Get("rule"), func(r rune) bool { return r == ',' }) {
		name, argument, _ := strings.Cut(rule, "=")
		switch bound, _ := strconv.ParseInt(argument, 10, 64); name {
		case "min":
			m.min = &bound
		case "max":
			m.max = &bound
		case "enum":
			m.enum = strings.Split(argument, "|")
		default:
			*flags[name] = true
		}
	}
	return m
}

func (d *decoder) check(m *member, target reflect.Value, given bool) {
	if !given {
		if m.required || m.demanded {
			d.violate(m, reflect.Value{}, "Member must not be null")
		}
		return
	}
	target = reflect.Indirect(target)
	if m.table {
		target.SetString(TableIn(target.String()))
	}
	if m.table || m.isName {
		if constraint := NameConstraint(target.String()); constraint != "" {
			d.violate(m, target, constraint)
		}
	}
	if m.enum != nil && !slices.Contains(m.enum, target.String()) {
		d.violate(m, target, "Member must satisfy enum value set: ["+strings.Join(m.enum, ", ")+"]")
	}
	if m.min == nil && m.max == nil {
		return
	}
	if what, size := measure(target); m.min != nil && size < *m.min {
		d.violate(m, target, fmt.Sprintf("Member must have %s greater than or equal to %d", what, *m.min))
	} else if m.max != nil && size > *m.max {
		d.violate(m, target, fmt.Sprintf("Member must have %s less than or equal to %d", what, *m.max))
	}
}

func measure(target reflect.Value) (what string, size int64) {
	switch target.Kind() {
	case reflect.Int64:
		return "value", target.Int()
	case reflect.String:
		return "length", int64(utf8.RuneCountInString(target.String()))
	default:
		return "length", int64(target.Len())
	}
}

// NameConstraint returns the first constraint that the name of a table or an index violates, or "".
func NameConstraint(name string) string {
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '.' && r != '-'
	}
	switch {
	case name == "":
		return "Member must have length greater than or equal to 1"
	case strings.ContainsFunc(name, foreign):
		return "Member must satisfy regular expression pattern: [a-zA-Z0-9_.-]+"
	case len(name) < 3:
		return "Member must have length greater than or equal to 3"
	case len(name) > 255:
		return "Member must have length less than or equal to 255"
	default:
		return ""
	}
}
