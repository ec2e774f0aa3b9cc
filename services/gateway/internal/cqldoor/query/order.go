package query

import (
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// after returns the key columns that follow one. Those before it may be passed over only if the clause fixes them.
func (p *plan) after(columns []*layout.Column, named *layout.Column) (rest []*layout.Column, ok bool) {
	i := slices.Index(columns, named)
	return columns[i+1:], i >= 0 && !slices.ContainsFunc(columns[:i], func(c *layout.Column) bool { return !p.where.Fixes(c) })
}

func (p *plan) group(c *term.Compiler, by []*syntax.Term) error {
	p.grouped, p.byPartition = len(p.aggregates) > 0 || len(by) > 0, len(by) > 0
	rest := p.table.Key()
	for i, written := range by {
		named := written
		// Only a function that never falls as its argument rises keeps the rows of a group together.
		if written.Kind == syntax.Call && written.Text == "floor" && i == len(by)-1 && len(written.Args) > 1 && !slices.ContainsFunc(written.Args[1:], readsRow) {
			named = written.Args[0]
		}
		if named.Kind != syntax.Column {
			return refusal.Invalid("GROUP BY takes columns of the PRIMARY KEY, and floor() of the last of those")
		}
		column, err := p.table.Column(named.Text)
		if err != nil {
			return err
		}
		var inOrder bool
		if rest, inOrder = p.after(rest, column); !inOrder {
			return refusal.Invalid("GROUP BY takes the columns of the PRIMARY KEY in their declared order, but %s is out of place", column.Name)
		}
		if column.Role == layout.PartitionKey && named != written {
			return refusal.Invalid("Functions are not supported on the partition key in the GROUP BY clause")
		}
		if column.Role == layout.Clustering {
			selector, err := c.Selector(written)
			if p.groupBy = append(p.groupBy, selector); err != nil {
				return err
			}
		}
	}
	switch {
	case p.byPartition && len(rest) > len(p.table.Clustering):
		return refusal.Invalid("Group by is not supported on only a part of the partition key")
	case p.distinct && len(p.groupBy) > 0:
		return refusal.Invalid("Grouping on clustering columns is not allowed for SELECT DISTINCT queries")
	default:
		return nil
	}
}

func readsRow(t *syntax.Term) bool { return t.Has(syntax.Column) || t.Has(syntax.CountRows) }

func (p *plan) order(c *term.Compiler, by []syntax.Ordering, byIndex bool) error {
	switch {
	case len(by) == 0:
		return nil
	case byIndex:
		return refusal.Invalid("ORDER BY with 2ndary indexes is not supported")
	case !p.where.Keyed():
		return refusal.Invalid("ORDER BY is only supported when the partition key is restricted by an EQ or an IN")
	}
	// A column that is named again keeps its first place, and takes its last direction.
	var columns []*layout.Column
	descending := map[*layout.Column]bool{}
	for _, ordering := range by {
		column, err := p.table.Column(ordering.Column)
		if err != nil {
			return err
		}
		if _, seen := descending[column]; !seen {
			columns = append(columns, column)
		}
		descending[column] = ordering.Descending
	}
	rest := p.table.Clustering
	for i, column := range columns {
		var inOrder bool
		if rest, inOrder = p.after(rest, column); !inOrder {
			return refusal.Invalid("ORDER BY takes the clustering columns in their declared order, but %s is out of place", column.Name)
		}
		if reversed := descending[column] != column.Descending; i == 0 {
			p.reversed = reversed
		} else if reversed != p.reversed {
			return refusal.Invalid("Unsupported order by relation: it must be the table's order, or that reversed")
		}
	}
	if p.where.ManyPartitions() {
		p.orderBy, c.Columns = columns, append(c.Columns, columns...)
	}
	return nil
}

// sortable is a row of a result, with what it is sorted by.
type sortable struct {
	key     []value.Value
	encoded []byte
}

// sort keeps equal rows in the order of their partitions.
func (p *plan) sort(rows []sortable) {
	slices.SortStableFunc(rows, func(a, b sortable) (order int) {
		for i := 0; i < len(p.orderBy) && order == 0; i++ {
			// A partition of statics alone has nulls, which are first in the table's order whichever that is.
			if order = value.Compare(a.key[i], b.key[i]); p.orderBy[i].Descending && a.key[i] != nil && b.key[i] != nil {
				order = -order
			}
		}
		if p.reversed {
			return -order
		}
		return order
	})
}
