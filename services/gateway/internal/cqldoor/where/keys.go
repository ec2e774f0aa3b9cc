package where

import (
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// MaxPlaces bounds how many partitions and slices of them the INs of a statement multiply to.
const MaxPlaces = 1 << 16

var errTooManyPlaces = refusal.Invalid("the INs of a statement may multiply to at most %d keys", MaxPlaces)

// Slice is the rows of a partition that have some leading clustering columns, with the next in a range, which may be nil.
type Slice struct {
	Prefix schema.Row
	Range  *clusterv1.KeyRange
}

// Places is the keys that a clause has, given its values. They are stored values.
type Places struct {
	// Partitions is in the order of their values, if the clause is Keyed. Otherwise the tokens bound a scan.
	Partitions            []schema.Row
	FirstToken, LastToken int64
	// Slices are the same in each partition. They are in the table's order, and do not overlap.
	Slices []Slice
}

// Places computes them.
func (w *Clause) Places(s *term.Scope) (_ *Places, err error) {
	p := &Places{}
	var crossed bool
	if p.FirstToken, p.LastToken, crossed, err = w.tokenRange(s); err != nil {
		return nil, err
	}
	if w.Keyed() {
		if p.Partitions, err = product(s, w.partition); err != nil {
			return nil, err
		}
	}
	// Crossed bounds scan nothing, but of listed keys Cassandra keeps those that are within either.
	if len(w.tokens) > 0 {
		p.Partitions = slices.DeleteFunc(p.Partitions, func(key schema.Row) bool {
			below, above := Token(key) < p.FirstToken, Token(key) > p.LastToken
			return below && above || !crossed && (below || above)
		})
	}
	if p.Slices, err = w.slices(s); err == nil && len(p.Partitions)*len(p.Slices) > MaxPlaces {
		err = errTooManyPlaces
	}
	return p, err
}

// CheckKeys refuses a partition key that is one empty value.
func (p *Places) CheckKeys() error {
	if slices.ContainsFunc(p.Partitions, func(key schema.Row) bool { return len(key) == 1 && key[0].Value.Empty() }) {
		return refusal.Invalid("Key may not be empty")
	}
	return nil
}

// Token returns that of one of Places.Partitions.
func Token(partition schema.Row) int64 {
	values := make([]value.Value, len(partition))
	for i, field := range partition {
		values[i] = field.Value
	}
	return keys.Token(values)
}

// tokenRange has the first above the last if it is empty. The ring ends where it begins, so as an upper bound the least token is none.
func (w *Clause) tokenRange(s *term.Scope) (first, last int64, crossed bool, _ error) {
	lower, upper := int64(math.MinInt64), int64(math.MaxInt64)
	first, last = lower, upper
	empty := false
	for _, r := range w.tokens {
		v, err := r.operand.Required(s, "token()")
		if err != nil {
			return 0, 0, false, err
		}
		token := v.Integer()
		if r.comparison.Lower() || r.comparison == syntax.Equal {
			if lower, first = token, token; r.comparison == syntax.Greater {
				first, empty = token+1, token == math.MaxInt64
			}
		}
		if !r.comparison.Lower() && token != math.MinInt64 {
			if upper, last = token, token; r.comparison == syntax.Less {
				last--
			}
		}
	}
	if empty {
		return 1, 0, false, nil
	}
	return first, last, lower > upper, nil
}

// product returns every combination of the values of exact relations, once, and in the order of their columns.
func product(s *term.Scope, relations []*relation) ([]schema.Row, error) {
	rows := []schema.Row{make(schema.Row, 0, len(relations))}
	for _, r := range relations {
		choices, err := r.values(s)
		if err != nil {
			return nil, err
		}
		if len(choices) == 1 {
			for i := range rows {
				rows[i] = extend(rows[i], r.columns, choices[0])
			}
			continue
		}
		slices.SortStableFunc(choices, r.compare)
		if choices = slices.CompactFunc(choices, func(a, b []value.Value) bool { return r.compare(a, b) == 0 }); len(rows)*len(choices) > MaxPlaces {
			return nil, errTooManyPlaces
		}
		longer := make([]schema.Row, 0, len(rows)*len(choices))
		for _, row := range rows {
			for _, choice := range choices {
				longer = append(longer, extend(slices.Clip(row), r.columns, choice))
			}
		}
		rows = longer
	}
	return rows, nil
}

func extend(row schema.Row, columns []*layout.Column, values []value.Value) schema.Row {
	for i, v := range values {
		row = append(row, schema.Field{Name: columns[i].Name, Value: v})
	}
	return row
}

func (r *relation) compare(a, b []value.Value) int {
	for i, column := range r.columns {
		if order := value.Compare(a[i], b[i]); order != 0 && column.Descending {
			return -order
		} else if order != 0 {
			return order
		}
	}
	return 0
}
