package term

import (
	"slices"

	"github.com/cockroachdb/apd/v3"

	"math"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Total is an aggregate of some values.
type Total interface {
	// Add is not called with null.
	Add(value.Value) error
	Result() (value.Value, error)
}

// Aggregate is a call of one. Its result goes into Scope.Totals, at its place in Compiler.Aggregates.
type Aggregate struct {
	Argument *Term
	New      func() Total
}

func (c *Compiler) aggregate(f *function, args []*Term) *Term {
	place, argument := len(c.Aggregates), &Term{constant: value.NewBoolean(true)}
	if len(args) > 0 {
		argument = args[0]
	}
	c.Aggregates = append(c.Aggregates, &Aggregate{argument, f.aggregate})
	return &Term{Type: f.returns, compute: func(s *Scope) (value.Value, error) { return s.Totals[place], nil }}
}

var countRows = &function{returns: cqltype.Bigint, aggregate: func() Total { return new(count) }}

// totals has what makes each aggregate of a type, or nil if it cannot be of that.
var totals = map[string]func(value.Type) func() Total{
	"min": func(value.Type) func() Total { return func() Total { return &extreme{sign: -1} } },
	"max": func(value.Type) func() Total { return func() Total { return &extreme{sign: 1} } },
	"sum": func(t value.Type) func() Total { return newSum(t.Kind, false) },
	"avg": func(t value.Type) func() Total { return newSum(t.Kind, true) },
}

func addAggregates(l *library) {
	l.overloads["count_rows"] = []*function{countRows}
	l.alsoRunTogether("count_rows")
	l.generics["count"] = func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
		t, err := c.argumentType(args, 1, 1)
		return &function{params: []value.Type{t}, returns: cqltype.Bigint, aggregate: countRows.aggregate}, err
	}
	for _, name := range []string{"min", "max"} {
		l.generics[name] = func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
			t, err := c.argumentType(args, 1, 1)
			return &function{params: []value.Type{t}, returns: t, aggregate: totals[name](t)}, err
		}
	}
	for _, name := range []string{"sum", "avg"} {
		for _, t := range numerics {
			l.overloads[name] = append(l.overloads[name], &function{params: []value.Type{t}, returns: t, aggregate: totals[name](t)})
		}
	}
}

type count int64

func (c *count) Add(value.Value) error { *c++; return nil }

func (c *count) Result() (value.Value, error) { return value.NewInteger(value.Bigint, int64(*c)) }

type extreme struct {
	sign int
	best value.Value
}

func (e *extreme) Add(v value.Value) error {
	if e.best == nil || e.sign*value.Compare(v, e.best) > 0 {
		e.best = slices.Clone(v) // Its page need not stay.
	}
	return nil
}

func (e *extreme) Result() (value.Value, error) { return e.best, nil }

func newSum(kind value.Kind, average bool) func() Total {
	switch {
	case !kind.Numeric():
		return nil
	case isFloating(kind):
		return func() Total { return &floatSum{kind: kind, average: average} }
	case kind == value.Decimal && average:
		return func() Total { return &decimalAverage{} }
	default:
		return func() Total { return &exactSum{kind: kind, average: average} }
	}
}

// exactSum wraps around only at the end, so an average never does.
type exactSum struct {
	kind    value.Kind
	average bool
	sum     apd.Decimal
	count   int64
}

func (s *exactSum) Add(v value.Value) error {
	s.count++
	addend := v.Decimal
	if !isExact(s.kind) {
		addend = func() *apd.Decimal { return apd.New(v.Integer(), 0) }
	}
	_, err := apd.BaseContext.Add(&s.sum, &s.sum, addend())
	return err
}

func (s *exactSum) Result() (value.Value, error) {
	result := &s.sum
	if s.average {
		result = scaled(wholeQuotient(result, apd.New(max(s.count, 1), 0)), 0)
	}
	decimal, err := value.FromDecimal(value.Decimal, result)
	if err != nil {
		return nil, err
	}
	return convert(s.kind, decimal)
}

// decimalAverage is kept as it goes, with no more decimals than its values have, as Cassandra's is.
type decimalAverage struct {
	mean  apd.Decimal
	count int64
}

func (a *decimalAverage) Add(v value.Value) error {
	a.count++
	gap, err := calculateExact('-', value.Decimal, v.Decimal(), &a.mean)
	if err == nil {
		_, err = apd.BaseContext.Add(&a.mean, &a.mean, quotient(gap, apd.New(a.count, 0), -gap.Exponent, true))
	}
	return err
}

func (a *decimalAverage) Result() (value.Value, error) {
	return value.FromDecimal(value.Decimal, &a.mean)
}

// floatSum is Kahan's. That turns an infinity into NaN, so the plain sum is kept too.
type floatSum struct {
	kind                     value.Kind
	average                  bool
	sum, excess, plain, size float64
}

func (s *floatSum) Add(v value.Value) error {
	corrected := v.Float64() - s.excess
	sum := s.sum + corrected
	s.sum, s.excess, s.plain, s.size = sum, sum-s.sum-corrected, s.plain+v.Float64(), s.size+1
	return nil
}

func (s *floatSum) Result() (value.Value, error) {
	result := s.sum + s.excess
	if math.IsNaN(result) && math.IsInf(s.plain, 0) {
		result = s.plain
	}
	if s.average {
		result /= max(s.size, 1)
	}
	return cqltype.NewFloating(s.kind, result), nil
}
