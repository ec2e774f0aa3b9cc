package query

import (
	"bytes"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// group is the rows that make one of the result. Without aggregates or GROUP BY, each is its own.
type group struct {
	// first is what selectors see outside of aggregates.
	first  term.Row
	key    []value.Value
	totals []term.Total
	// longest has the size of each total's longest value, which it may be keeping. They add up to held.
	longest []int
	held    int
}

func (r *run) newGroup(first term.Row) *group {
	g := &group{first: first, totals: make([]term.Total, len(r.aggregates)), longest: make([]int, len(r.aggregates))}
	for i, aggregate := range r.aggregates {
		g.totals[i] = aggregate.New()
	}
	return g
}

// take may end the page, before the row or after it.
func (r *run) take(row term.Row, after mark) (err error) {
	r.scope.NextRow()
	var partition []byte
	if r.byPartition || r.mostInPartition < math.MaxInt {
		for _, column := range r.table.Partition {
			partition = cqltype.AppendSized(partition, column.Type, r.table.Get(row.Fields, column))
		}
	}
	key := make([]value.Value, len(r.groupBy))
	for i := 0; i < len(key) && err == nil; i++ {
		r.scope.Row = row
		key[i], err = r.groupBy[i].Value(r.scope)
	}
	samePartition := bytes.Equal(partition, r.partition)
	if err == nil && r.open != nil && r.byPartition && (!samePartition || !slices.EqualFunc(key, r.open.key, value.Equal)) {
		if err = r.close(); err == nil {
			r.endIfFull()
		}
	}
	if err != nil || r.finished {
		return err
	}

	if r.last = after; !samePartition {
		r.partition, r.inPartition = partition, 0
	}
	if r.open == nil || r.distinct {
		if r.inPartition >= r.mostInPartition {
			return nil
		}
		r.inPartition++
	}
	if !r.grouped {
		if err = r.emit(row); err == nil {
			r.endIfFull()
		}
		return err
	}
	if r.open == nil {
		r.open = r.newGroup(row)
		r.open.key = key
	}
	return r.add(row)
}

func (r *run) add(row term.Row) error {
	r.scope.Row = row
	for i, aggregate := range r.aggregates {
		v, err := aggregate.Argument.Value(r.scope)
		if g := r.open; len(v) > g.longest[i] {
			if g.held, g.longest[i] = g.held+len(v)-g.longest[i], len(v); g.held > unpagedBytes {
				return refusal.Invalid("the values of a query's aggregates take at most %d bytes together; select fewer", unpagedBytes)
			}
		}
		if err == nil && v != nil && !term.IsUnset(v) {
			err = r.open.totals[i].Add(v)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) close() (err error) {
	g := r.open
	r.open, r.scope.Totals = nil, make([]value.Value, len(g.totals))
	for i, total := range g.totals {
		if r.scope.Totals[i], err = total.Result(); err != nil {
			return err
		}
	}
	return r.emit(g.first)
}

// emit adds a row to the result.
func (r *run) emit(row term.Row) error {
	r.scope.Row = row
	out := r.result.Rows
	start := len(out)
	var object []byte
	for i, selector := range r.selectors {
		v, err := selector.Value(r.scope)
		switch {
		case err != nil:
			return err
		case term.IsUnset(v):
			return refusal.Invalid("Invalid unset value for selector %s", r.named[i].Name)
		case r.json:
			object = cqltype.AppendJSON(cqltype.AppendJSONName(append(object, ", "...), r.named[i].Name), selector.Type, v)
		default:
			out = cqltype.AppendSized(out, selector.Type, v)
		}
		if len(out)+len(object) > unpagedBytes {
			return refusal.Invalid("the result passes %d bytes; ask for it in pages, or select less", unpagedBytes)
		}
	}
	if r.json {
		out = cqltype.AppendSized(out, cqltype.Text, cqltype.NewText("{"+string(object[len(", "):])+"}"))
	}
	if r.orderBy != nil {
		key := make([]value.Value, len(r.orderBy))
		for i, column := range r.orderBy {
			key[i] = slices.Clone(row.Fields.Get(column.Name))
		}
		r.unsorted = append(r.unsorted, sortable{key, out[start:]})
	}
	r.result.Rows = out
	r.result.Count++
	r.returned++
	return nil
}
