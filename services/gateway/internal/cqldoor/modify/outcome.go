package modify

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// outcome answers a conditional write. If it was refused, that is with the rows that its conditions are on.
func (w *write) outcome(ctx context.Context, refusing *core.Page) (*statement.Result, error) {
	table := w.plans[0].Table
	column := func(name string, t value.Type) statement.Column {
		return statement.Column{Keyspace: table.Keyspace, Table: table.Name, Name: name, Type: t}
	}
	result := &statement.Result{Columns: []statement.Column{column("[applied]", cqltype.Boolean)}}
	var rows []schema.Row
	for i := 0; refusing != nil && i < refusing.Len(); i++ {
		row, err := refusing.Row(i)
		if err == nil && !refusing.Marked(i) && !slices.ContainsFunc(w.plans, func(p *term.Plan[*plan]) bool { return !p.Steps.ofStatics }) {
			row, err = w.withMarkedRow(ctx, row)
		}
		if err != nil {
			return nil, err
		}
		if row = w.seen(row); row != nil {
			rows = append(rows, row)
		}
	}
	if rows == nil {
		result.AddRow(value.NewBoolean(refusing == nil))
		return result, nil
	}

	// A column that the caller may not read is left out, rather than shown as null.
	readable := w.call.Caller.Reach(access.Select, table.Stored, rows[0])
	shown := slices.DeleteFunc(slices.Clone(w.shown()), func(c *layout.Column) bool { return c != table.Attributes && !readable.Includes(c.Name) })
	for _, c := range shown {
		result.Columns = append(result.Columns, column(c.Name, c.Type))
	}
	for _, row := range rows {
		values := []value.Value{value.NewBoolean(false)}
		for _, c := range shown {
			values = append(values, table.Get(row, c))
		}
		result.AddRow(values...)
	}
	return result, nil
}

// markedSearch bounds the rows that withMarkedRow looks through.
const markedSearch = 100

// withMarkedRow is for a write of statics alone. Cassandra reads no other column for that, so the first row that it shows is the
// first that was inserted, if any.
func (w *write) withMarkedRow(ctx context.Context, first schema.Row) (schema.Row, error) {
	table := w.plans[0].Table
	keep := func(row schema.Row, roles ...layout.Role) schema.Row {
		return slices.DeleteFunc(slices.Clone(row), func(field schema.Field) bool {
			column, err := table.Column(field.Name)
			return err != nil || !slices.Contains(roles, column.Role)
		})
	}
	row := keep(first, layout.PartitionKey, layout.Static)
	if len(row) == len(first) {
		return row, nil
	}
	read := &core.Read{Table: w.statements[0].table, Extent: core.OnePartition, Key: keep(first, layout.PartitionKey), Limit: markedSearch, Marked: true}
	for _, column := range table.Key() {
		read.Columns = append(read.Columns, column.Name)
	}
	err := w.call.Core.Read(ctx, w.call.Bill, read, func(page *core.Page) error {
		for i := range page.Len() {
			if page.Marked(i) {
				marked, err := page.Row(i)
				row = append(row, keep(marked, layout.Clustering)...)
				return err
			}
		}
		return nil
	})
	// The write has been refused whatever becomes of this read.
	if fault.Transient(err) || fault.Is(err, fault.Throttled) {
		err = nil
	}
	return row, err
}

// shown returns all columns if the write tests whether a row exists, and otherwise those that it tests: in a batch, after the key.
func (w *write) shown() (columns []*layout.Column) {
	table, named := w.plans[0].Table, map[string]bool{}
	if w.batch != nil {
		columns = slices.Clone(table.Key())
	}
	for _, p := range w.plans {
		if p.Steps.IfExists || p.Steps.IfNotExists {
			return table.Columns
		}
		for _, role := range []layout.Role{layout.Regular, layout.Static} {
			for _, c := range p.Steps.conditions {
				if c.column.Role == role && !named[c.column.Name] {
					columns, named[c.column.Name] = append(columns, c.column), true
				}
			}
		}
	}
	return columns
}

// seen returns what Cassandra would have read of a row: its statics, and its other columns, only if the write changes or tests
// them. It is nil if that leaves nothing of statics that came alone.
func (w *write) seen(row schema.Row) schema.Row {
	table, tested := w.plans[0].Table, map[string]bool{}
	all := map[layout.Role]bool{layout.PartitionKey: true, layout.Clustering: true}
	for _, p := range w.plans {
		all[layout.Static] = all[layout.Static] || p.Steps.conditional() && (p.Steps.changesAny(layout.Static) || p.Steps.json != nil)
		all[layout.Regular] = all[layout.Regular] || !p.Steps.ofStatics
		for _, c := range p.Steps.conditions {
			tested[c.column.Name] = true
		}
	}
	row = slices.DeleteFunc(row, func(field schema.Field) bool {
		column, err := table.Column(field.Name)
		return err == nil && !all[column.Role] && !tested[field.Name]
	})
	if len(table.Clustering) > 0 && len(row) == len(table.Partition) {
		return nil
	}
	return row
}
