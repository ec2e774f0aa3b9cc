package where

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// bound is one end of a slice of some clustering columns, which compare as a tuple does. Without values it is open.
type bound struct {
	values    []value.Value
	exclusive bool
}

// within returns the bound among the rows that have its first value.
func (b bound) within() bound { return bound{b.values[1:], b.exclusive} }

// exact returns the leading relations that list values, and the bounds that follow them.
func (w *Clause) exact() (exact, bounds []*relation) {
	leading := w.clustering[:w.leading]
	if i := slices.IndexFunc(leading, inexact); i >= 0 {
		return leading[:i], leading[i:]
	}
	return leading, nil
}

func (w *Clause) slices(s *term.Scope) ([]Slice, error) {
	exact, bounds := w.exact()
	prefixes, err := product(s, exact)
	if err != nil {
		return nil, err
	}
	lower, upper, err := boundsOf(s, bounds)
	all := make([]Slice, 0, len(prefixes))
	for i := 0; i < len(prefixes) && err == nil; i++ {
		if all = append(all, between(prefixes[i], w.table.Clustering[len(prefixes[i]):], lower, upper)...); len(all) > MaxPlaces {
			err = errTooManyPlaces
		}
	}
	return all, err
}

func boundsOf(s *term.Scope, relations []*relation) (lower, upper bound, _ error) {
	for _, r := range relations {
		values, err := r.values(s)
		if err != nil {
			return lower, upper, err
		}
		if b := (bound{values[0], r.comparison == syntax.Less || r.comparison == syntax.Greater}); r.comparison.Lower() {
			lower = b
		} else {
			upper = b
		}
	}
	return lower, upper, nil
}

// between returns the slices under a prefix in which the next columns are between two bounds. Columns may go in different
// directions, so the rows that share a bound's first value make slices of their own.
func between(prefix schema.Row, columns []*layout.Column, lower, upper bound) []Slice {
	if len(lower.values)+len(upper.values) == 0 {
		if lower.exclusive || upper.exclusive {
			return nil
		}
		return []Slice{{Prefix: prefix}}
	}
	under := func(v value.Value, lower, upper bound) []Slice {
		return between(extend(slices.Clip(prefix), columns, []value.Value{v}), columns[1:], lower, upper)
	}
	switch {
	case len(lower.values) == 0 && lower.exclusive, len(upper.values) == 0 && upper.exclusive:
		return nil
	case len(lower.values) > 0 && len(upper.values) > 0:
		if order := value.Compare(lower.values[0], upper.values[0]); order > 0 {
			return nil
		} else if order == 0 {
			return under(lower.values[0], lower.within(), upper.within())
		}
	}

	var low, high []Slice
	middle := &clusterv1.KeyRange{}
	if len(lower.values) > 0 {
		middle.Lower, middle.LowerExclusive = lower.values[0], lower.exclusive || len(lower.values) > 1
	}
	if len(lower.values) > 1 {
		low = under(lower.values[0], lower.within(), bound{})
	}
	if len(upper.values) > 0 {
		middle.Upper, middle.UpperExclusive = upper.values[0], upper.exclusive || len(upper.values) > 1
	}
	if len(upper.values) > 1 {
		high = under(upper.values[0], bound{}, upper.within())
	}
	if columns[0].Descending {
		low, high = high, low
	}
	return slices.Concat(low, []Slice{{prefix, middle}}, high)
}
