package access

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// limit is a grant for some of a table's rows or columns.
type limit struct {
	permission Permission
	// columns is nil for all.
	columns map[string]bool
	// partitions has the leading values of each, unless it is for all rows.
	allRows    bool
	partitions [][]value.Value
}

func limitOf(g *hengev1.Grant, user string) limit {
	l := limit{permission: g.Permission, allRows: len(g.Partitions) == 0 && !g.OwnRows}
	if len(g.Columns) > 0 {
		l.columns = map[string]bool{}
	}
	for _, name := range g.Columns {
		l.columns[name] = true
	}
	// A router has checked the values. One that fails here all the same is nil, and matches no row.
	if name, _ := value.NewText(user); g.OwnRows {
		l.partitions = append(l.partitions, []value.Value{name})
	}
	for _, partition := range g.Partitions {
		leading := make([]value.Value, len(partition.Key))
		for i, given := range partition.Key {
			leading[i], _ = value.FromProto(given)
		}
		l.partitions = append(l.partitions, leading)
	}
	return l
}

func (l limit) covers(t *schema.Table, key schema.Row) bool {
	return l.allRows || slices.ContainsFunc(l.partitions, func(leading []value.Value) bool {
		for i, v := range leading {
			if i == len(t.Partition) || !sameIn(t.Partition[i], v, key.Get(t.Partition[i].Name)) {
				return false
			}
		}
		return true
	})
}

// sameIn compares two values as a column would store them.
func sameIn(column *schema.Column, a, b value.Value) bool {
	if a == nil || b == nil {
		return false
	}
	a, errA := column.Conform(a)
	b, errB := column.Conform(b)
	return errA == nil && errB == nil && bytes.Equal(a, b)
}

// Reach is the columns of some rows on which a caller has a permission.
type Reach struct {
	caller     Caller
	permission Permission
	table      *schema.Table
	// Whole is set if that is all of them.
	Whole bool
	// columns has those of each grant that covers the rows.
	columns []map[string]bool
}

// Reach is for the rows of a table that have the values of key. Without a key, it is for all rows.
func (c Caller) Reach(p Permission, t *schema.Table, key schema.Row) Reach {
	scope := ScopeOf(t)
	r := Reach{caller: c, permission: p, table: t, Whole: c.Has(p, scope)}
	for _, l := range c.rights.limited[scope] {
		if !r.Whole && l.permission == p && l.covers(t, key) {
			r.Whole, r.columns = l.columns == nil, append(r.columns, l.columns)
		}
	}
	return r
}

// Includes reports whether a column is in reach. Any grant on a row includes its key.
func (r Reach) Includes(name string) bool {
	if r.Whole || slices.ContainsFunc(r.columns, func(columns map[string]bool) bool { return columns[name] }) {
		return true
	}
	column, err := r.table.Column(name)
	return len(r.columns) > 0 && err == nil && column.Role == schema.Key
}

// Need refuses unless the rows, and those columns, are in reach.
func (r Reach) Need(columns ...string) error {
	if r.Whole {
		return nil
	}
	if len(r.columns) == 0 {
		return r.denyRows()
	}
	if i := slices.IndexFunc(columns, func(name string) bool { return !r.Includes(name) }); i >= 0 {
		return r.deny("a column of ", fmt.Sprintf(": %.80q", columns[i]))
	}
	return nil
}

// NeedWhole refuses unless whole rows are in reach.
func (r Reach) NeedWhole(advice string) error {
	switch {
	case r.Whole:
		return nil
	case len(r.columns) == 0:
		return r.denyRows()
	default:
		return r.deny("all columns of ", "; "+advice)
	}
}

func (r Reach) denyRows() error {
	if slices.ContainsFunc(r.caller.rights.limited[ScopeOf(r.table)], func(l limit) bool { return l.permission == r.permission }) {
		return r.deny("these rows of ", "; name a partition that is granted")
	}
	return r.deny("", "")
}

func (r Reach) deny(part, advice string) error {
	return r.caller.Deny(fmt.Sprintf("%s on %s%s", NameOf(r.permission), part, ScopeOf(r.table)), advice)
}
