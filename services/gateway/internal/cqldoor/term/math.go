package term

import (
	"cmp"
	"errors"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"math"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func addMath(l *library) {
	for _, t := range numerics {
		add := func(name string, compute func(value.Value) (value.Value, error)) {
			l.add(name, t, func(_ *Scope, args []value.Value) (value.Value, error) { return compute(args[0]) }, t)
		}
		add("abs", absolute)
		add("round", round)
		add("exp", transcendental(math.Exp, (*apd.Context).Exp))
		add("log", transcendental(math.Log, (*apd.Context).Ln))
		add("log10", transcendental(log10, (*apd.Context).Log10))
	}
	for name, similarity := range map[string]func(dot, left, right, distance float32) float32{
		"similarity_dot_product": func(dot, _, _, _ float32) float32 { return (1 + dot) / 2 },
		"similarity_euclidean":   func(_, _, _, distance float32) float32 { return 1 / (1 + distance) },
		"similarity_cosine": func(dot, left, right, _ float32) float32 {
			return (1 + float32(float64(dot)/math.Sqrt(float64(left)*float64(right)))) / 2
		},
	} {
		l.generics[name] = ofVectors(similarity)
	}
}

func absolute(v value.Value) (value.Value, error) {
	if math.Signbit(floatOf(v)) {
		return negate(v)
	}
	return v, nil
}

func round(v value.Value) (value.Value, error) {
	switch kind := v.Kind(); {
	case kind == value.Decimal:
		return value.FromDecimal(kind, quotient(v.Decimal(), apd.New(1, 0), 0, false))
	case isFloating(kind):
		// Java rounds a half up, and goes through the integer of the same size.
		f := math.Floor(v.Float64())
		if v.Float64()-f >= 0.5 {
			f++
		}
		return convert(kind, truncate(map[value.Kind]value.Kind{value.Float: value.Int, value.Double: value.Bigint}[kind], f))
	default:
		return v, nil
	}
}

// log10 is exact for a power of ten.
func log10(f float64) float64 {
	if power := math.Round(math.Log10(f)); power >= 0 && power <= 22 && math.Pow10(int(power)) == f {
		return power
	}
	return math.Log10(f)
}

// transcendental returns a function whose result has its argument's type.
func transcendental(inexact func(float64) float64, exact func(*apd.Context, *apd.Decimal, *apd.Decimal) (apd.Condition, error)) func(value.Value) (value.Value, error) {
	const leastDigits, mostDigits = 32, 100
	return func(v value.Value) (value.Value, error) {
		if !isExact(v.Kind()) {
			return convert(v.Kind(), cqltype.NewFloating(value.Double, inexact(floatOf(v))))
		}
		var result apd.Decimal
		precise := apd.BaseContext.WithPrecision(uint32(min(max(v.Decimal().NumDigits(), leastDigits), mostDigits)))
		if _, err := exact(precise, &result, v.Decimal()); err != nil || result.Form != apd.Finite {
			return nil, cmp.Or(err, errors.New("the result is not a number"))
		}
		decimal, err := value.FromDecimal(value.Decimal, &result)
		if err != nil {
			return nil, err
		}
		return convert(v.Kind(), decimal)
	}
}

// ofVectors takes a function of their dot product, their squared lengths and their squared distance.
func ofVectors(similarity func(dot, left, right, distance float32) float32) generic {
	return func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
		var vector value.Type
		for _, arg := range args {
			if t, known := c.typeOf(arg, false); known {
				vector = t
			}
		}
		if len(args) != 2 || vector.Dimension == 0 || vector.Elements[0].Kind != value.Float {
			return nil, refusal.Invalid("a similarity is of two vectors of floats")
		}
		return &function{params: []value.Type{vector, vector}, returns: cqltype.Float, compute: func(_ *Scope, args []value.Value) (value.Value, error) {
			var dot, left, right, distance float32
			others := slices.Collect(args[1].Elements())
			for i, element := range slices.Collect(args[0].Elements()) {
				x, y := float32(element.Float64()), float32(others[i].Float64())
				dot, left, right, distance = dot+x*y, left+x*x, right+y*y, distance+(x-y)*(x-y)
			}
			result := similarity(dot, left, right, distance)
			if math.IsNaN(float64(result)) && left*right == 0 {
				return nil, refusal.Invalid("a vector of zeros has no direction")
			}
			return value.NewFloat(result), nil
		}}, nil
	}
}
