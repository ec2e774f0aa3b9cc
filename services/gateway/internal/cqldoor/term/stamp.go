package term

import (
	"cmp"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// stamped returns the column that a selector takes a part of, and the first such step, which is nil if it takes all.
func stamped(t *syntax.Term) (column, step *syntax.Term) {
	for t.Kind != syntax.Column {
		step, t = t, t.Args[0]
	}
	return t, step
}

// manyStamps reports whether a selector has one for each of several cells.
func (c *Compiler) manyStamps(t *syntax.Term) bool {
	name, step := stamped(t)
	column, err := c.Table.Column(name.Text)
	return err == nil && column.Elementwise() && (step == nil || step == t && t.Kind == syntax.Slice)
}

func (c *Compiler) stampType(t *syntax.Term) value.Type {
	one := cqltype.Bigint
	if t.Text == "ttl" {
		one = cqltype.Int
	}
	if t.Text != "maxwritetime" && c.manyStamps(t.Args[0]) {
		return cqltype.Of(value.List, one)
	}
	return one
}

// stamp compiles writetime, maxwritetime and ttl.
func (c *Compiler) stamp(t *syntax.Term) (*Term, error) {
	name, step := stamped(t.Args[0])
	column, err := c.Table.Column(name.Text)
	if err != nil {
		return nil, err
	}
	if column.InKey() || column.Stored == nil {
		return nil, refusal.Invalid("Cannot use selection function %s on %s, which has no cells of its own", t.Text, column.Name)
	}
	selected, err := c.typed(t.Args[0], nil)
	if err != nil {
		return nil, err
	}
	var taken extent
	if step != nil && column.Elementwise() {
		if taken, err = c.extentOf(step, column.Type); err != nil {
			return nil, err
		}
	}
	c.Stamped = true
	result := c.stampType(t)
	return derive(result, []*Term{selected, c.Column(column)}, func(s *Scope, args []value.Value) (value.Value, error) {
		if args[0] == nil {
			return nil, nil
		}
		stamps, err := s.Row.Page.Stamps(s.Row.Index, column.Name)
		if err == nil && taken != nil {
			var first, end int
			first, end, err = taken(s, args[1])
			stamps = stamps[min(first, len(stamps)):min(end, len(stamps))]
		}
		if err != nil || len(stamps) == 0 {
			return nil, err
		}
		if result.Kind != value.List {
			return stampValue(t.Text, slices.MaxFunc(stamps, func(a, b schema.Stamp) int { return cmp.Compare(a.Time, b.Time) }), s.Now), nil
		}
		values := make([]value.Value, len(stamps))
		for i, stamp := range stamps {
			if values[i] = stampValue(t.Text, stamp, s.Now); values[i] == nil {
				values[i] = value.NewNull()
			}
		}
		return value.NewList(values...), nil
	}), nil
}

func stampValue(function string, stamp schema.Stamp, now time.Time) value.Value {
	const second = int64(time.Second / time.Microsecond)
	switch {
	case function != "ttl" && stamp.Time != 0:
		return cqltype.Integer(value.Bigint, stamp.Time.Micros())
	case function == "ttl" && stamp.Expiry != 0:
		return cqltype.Integer(value.Int, max(1, (stamp.Expiry-now.UnixMicro()+second-1)/second))
	default:
		return nil
	}
}
