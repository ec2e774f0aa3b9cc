package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

func createTable(k *core.Keyspace, t *layout.Table, internals bool) string {
	var lines []string
	for _, column := range inOrder(t) {
		line := indent + syntax.QuoteName(column.Name) + " " + cqltype.Name(column.Type)
		if column.Role == layout.Static {
			line += " static"
		}
		lines = append(lines, line)
	}
	if len(t.Key()) == 1 {
		lines[0] += " PRIMARY KEY"
	} else {
		lines = append(lines, indent+primaryKey(t))
	}
	// Without a mode, a schema loads into Cassandra too. With one, a table may have a name that Cassandra refuses.
	implied, settings := cmp.Or(k.DefaultMode, hengev1.Mode_MODE_TUNABLE), settingsOf(t, internals)
	if mode := t.Stored.Definition.Mode; mode != implied && !t.Counters() || strings.ContainsAny(t.Name, "-.") {
		settings = append(settings, modeProperty(mode))
	}
	return fmt.Sprintf("CREATE TABLE %s (%s\n) WITH %s;", fullName(t.Keyspace, t.Name), strings.Join(lines, ","), strings.Join(settings, indent+"AND "))
}

func createView(t *layout.Table, internals bool) string {
	view, selected := t.Stored.IndexOf, "*"
	if view.Definition.Projection != hengev1.Projection_PROJECTION_ALL {
		selected = names(t.Columns)
	}
	clauses := []string{"SELECT " + selected, "FROM " + fullName(t.Keyspace, view.Base.Definition.Name), "WHERE " + properties.ViewWhere(view), primaryKey(t)}
	return fmt.Sprintf("CREATE MATERIALIZED VIEW %s AS%s\n WITH %s;",
		fullName(t.Keyspace, t.Name), indent+strings.Join(clauses, indent), strings.Join(settingsOf(t, internals), indent+"AND "))
}

// inOrder is Cassandra's: of the static columns, and of the regular ones, those of several cells come last.
func inOrder(t *layout.Table) []*layout.Column {
	rank := func(c *layout.Column) int {
		if c.Elementwise() {
			return 2*int(c.Role) + 1
		}
		return 2 * int(c.Role)
	}
	return slices.SortedStableFunc(slices.Values(t.Columns), func(a, b *layout.Column) int { return rank(a) - rank(b) })
}

func names(columns []*layout.Column) string {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = syntax.QuoteName(column.Name)
	}
	return strings.Join(quoted, ", ")
}

func primaryKey(t *layout.Table) string {
	key := names(t.Partition)
	if len(t.Partition) > 1 {
		key = "(" + key + ")"
	}
	if len(t.Clustering) > 0 {
		key += ", " + names(t.Clustering)
	}
	return "PRIMARY KEY (" + key + ")"
}

// settingsOf returns the terms of WITH, but for the mode.
func settingsOf(t *layout.Table, internals bool) (settings []string) {
	if internals {
		settings = append(settings, "ID = "+system.TableID(t.Stored).String())
	}
	var order []string
	for _, column := range t.Clustering {
		direction := " ASC"
		if column.Descending {
			direction = " DESC"
		}
		order = append(order, syntax.QuoteName(column.Name)+direction)
	}
	if len(order) > 0 {
		settings = append(settings, "CLUSTERING ORDER BY ("+strings.Join(order, ", ")+")")
	}
	for _, property := range properties.Table(t) {
		if !t.View() || property.Name != properties.DefaultTTL {
			settings = append(settings, property.Name+" = "+literal(property.Value))
		}
	}
	return settings
}

func literal(v value.Value) string {
	switch v.Kind() {
	case value.Text:
		return syntax.QuoteText(string(v.Bytes()))
	case value.Map:
		var entries []string
		for key, content := range v.Entries() {
			entries = append(entries, literal(key)+": "+literal(content))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	default:
		return cqltype.Format(v)
	}
}
