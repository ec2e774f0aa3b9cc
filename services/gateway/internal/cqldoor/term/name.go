package term

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Name returns what a result calls a selector that has no alias.
func (c *Compiler) Name(t *syntax.Term) string {
	var name strings.Builder
	c.writeName(&name, t)
	return name.String()
}

func (c *Compiler) writeName(out *strings.Builder, t *syntax.Term) {
	write := func(parts ...any) {
		for _, part := range parts {
			switch part := part.(type) {
			case string:
				out.WriteString(part)
			case *syntax.Term:
				c.writeName(out, part)
			case []*syntax.Term:
				for i, arg := range part {
					if t.Kind == syntax.Map && i%2 == 1 {
						out.WriteString(": ")
					} else if i > 0 {
						out.WriteString(", ")
					}
					c.writeName(out, arg)
				}
			}
		}
	}
	if t == nil {
		return
	}
	switch t.Kind {
	case syntax.String:
		write("'", t.Text, "'")
	case syntax.Null:
		write("NULL")
	case syntax.Marker:
		write("?")
	case syntax.Call:
		write(cmp.Or(t.Keyspace, "system"), ".", t.Text, "(", t.Args, ")")
	case syntax.Operator:
		if len(t.Args) == 1 {
			write("-", t.Args)
		} else {
			write(t.Args[0], " ", t.Text, " ", t.Args[1])
		}
	case syntax.Hint:
		write("(", c.writtenName(t.Type), ")", t.Args)
	case syntax.Cast:
		if f := c.overloads[callSite{call: t}].function; f != nil && cqltype.Same(f.params[0], f.returns) && !c.descending(t.Args[0]) {
			write(t.Args)
		} else {
			write("cast(", t.Args, " as ", c.writtenName(t.Type), ")")
		}
	case syntax.List:
		write("[", t.Args, "]")
	case syntax.Set, syntax.Map:
		write("{", t.Args, "}")
	case syntax.Tuple:
		write("(", t.Args, ")")
	case syntax.Field:
		write(t.Args, ".", t.Text)
	case syntax.Element:
		write(t.Args[0], "[", t.Args[1], "]")
	case syntax.Slice:
		write(t.Args[0], "[", t.Args[1], "..", t.Args[2], "]")
	case syntax.CountRows:
		write("count")
	case syntax.Stamp:
		write(t.Text, "(", t.Args, ")")
	default:
		write(t.Text)
	}
}

// descending reports whether a term is such a column, which to Cassandra has a type of its own.
func (c *Compiler) descending(t *syntax.Term) bool {
	return t.Kind == syntax.Column && slices.ContainsFunc(c.Table.Clustering, func(column *layout.Column) bool { return column.Name == t.Text && column.Descending })
}

func (c *Compiler) writtenName(t *syntax.Type) string {
	parts := make([]string, len(t.Of))
	for i, part := range t.Of {
		parts[i] = c.writtenName(part)
	}
	if t.Dimension > 0 {
		parts = append(parts, strconv.Itoa(t.Dimension))
	}
	if len(parts) > 0 {
		return t.Builtin + "<" + strings.Join(parts, ", ") + ">"
	}
	if t.User.Name != "" {
		return c.Table.Keyspace + "." + t.User.Name
	}
	return cmp.Or(t.Builtin, t.Class)
}
