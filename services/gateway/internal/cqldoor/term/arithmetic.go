package term

import (
	"errors"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"math"
	"math/big"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
)

var errDivisionByZero = errors.New("division by zero")

func addArithmetic(l *library) {
	for _, left := range numerics {
		for _, right := range numerics {
			result := widerOf(left, right)
			for _, sign := range "+-*/%" {
				l.add(string(sign), result, func(_ *Scope, args []value.Value) (value.Value, error) {
					return calculate(sign, result.Kind, args[0], args[1])
				}, left, right)
			}
		}
		l.add("-", left, func(_ *Scope, args []value.Value) (value.Value, error) { return negate(args[0]) }, left)
	}
	for _, left := range []value.Type{cqltype.Text, cqltype.ASCII} {
		for _, right := range []value.Type{cqltype.Text, cqltype.ASCII} {
			l.add("+", value.Type{Kind: value.Text, ASCII: left.ASCII && right.ASCII}, func(_ *Scope, args []value.Value) (value.Value, error) {
				return value.TextOf(slices.Concat(args[0].Bytes(), args[1].Bytes()))
			}, left, right)
		}
	}
}

// widerOf returns the type of a result: as large as the larger operand, and with a fraction if either has one.
func widerOf(left, right value.Type) value.Type {
	sizes := map[value.Kind]int{value.Smallint: 1, value.Int: 2, value.Float: 2, value.Bigint: 3, value.Double: 3, value.Varint: 4, value.Decimal: 4}
	size := max(sizes[left.Kind], sizes[right.Kind])
	if isFloating(left.Kind) || isFloating(right.Kind) || left.Kind == value.Decimal || right.Kind == value.Decimal {
		return []value.Type{2: cqltype.Float, cqltype.Double, cqltype.Decimal}[size]
	}
	return []value.Type{cqltype.Tinyint, cqltype.Smallint, cqltype.Int, cqltype.Bigint, cqltype.Varint}[size]
}

func negate(v value.Value) (value.Value, error) {
	switch kind := v.Kind(); {
	case isFloating(kind):
		return cqltype.NewFloating(kind, -v.Float64()), nil
	case isExact(kind):
		return value.FromDecimal(kind, new(apd.Decimal).Neg(v.Decimal()))
	default:
		return wrap(kind, -v.Integer()), nil
	}
}

func calculate(sign rune, kind value.Kind, left, right value.Value) (_ value.Value, err error) {
	operands := [2]value.Value{left, right}
	for i, v := range operands {
		// Cassandra goes through a double, so 7 counts as 7.0. Henge does where that loses no digit.
		if kind == value.Decimal && !isExact(v.Kind()) && (isFloating(v.Kind()) || math.Abs(floatOf(v)) < 1<<53) {
			v = value.NewDouble(floatOf(v))
		}
		if operands[i], err = convert(kind, v); err != nil {
			return nil, err
		}
	}
	switch left, right = operands[0], operands[1]; {
	case isFloating(kind) && sign == '%':
		return cqltype.NewFloating(kind, math.Mod(left.Float64(), right.Float64())), nil
	case isFloating(kind):
		return cqltype.NewFloating(kind, apply(sign, left.Float64(), right.Float64())), nil
	case (sign == '/' || sign == '%') && right.Decimal().IsZero():
		return nil, errDivisionByZero
	case isExact(kind):
		result, err := calculateExact(sign, kind, left.Decimal(), right.Decimal())
		if err != nil {
			return nil, err
		}
		return value.FromDecimal(kind, result)
	case sign == '%':
		return wrap(kind, left.Integer()%right.Integer()), nil
	default:
		return wrap(kind, apply(sign, left.Integer(), right.Integer())), nil
	}
}

func apply[N int64 | float64](sign rune, x, y N) N {
	switch sign {
	case '+':
		return x + y
	case '-':
		return x - y
	case '*':
		return x * y
	default:
		return x / y
	}
}

func calculateExact(sign rune, kind value.Kind, x, y *apd.Decimal) (result *apd.Decimal, err error) {
	result = new(apd.Decimal)
	switch {
	case sign == '+':
		_, err = apd.BaseContext.Add(result, x, y)
	case sign == '-':
		_, err = apd.BaseContext.Sub(result, x, y)
	case sign == '*':
		_, err = apd.BaseContext.Mul(result, x, y)
	case sign == '/' && kind == value.Varint:
		return scaled(wholeQuotient(x, y), 0), nil
	case sign == '/':
		// As in Cassandra: 32 digits or decimals at least, and no zeros at the end.
		const least, most = 32, 1000
		magnitude := int32(x.NumDigits()) + x.Exponent - int32(y.NumDigits()) - y.Exponent
		result.Reduce(quotient(x, y, min(max(least-magnitude, -x.Exponent, -y.Exponent, least), most), false))
	default:
		return remainder(x, y)
	}
	return result, err
}

func wholeQuotient(x, y *apd.Decimal) *big.Int {
	common := max(-x.Exponent, -y.Exponent)
	return new(big.Int).Quo(coefficient(x, common), coefficient(y, common))
}

// remainder has the scale that Java gives it: the dividend's, or what more it takes.
func remainder(x, y *apd.Decimal) (*apd.Decimal, error) {
	times := scaled(wholeQuotient(x, y), 0)
	if times.IsZero() {
		return x, nil
	}
	times.Reduce(times)
	if scale := y.Exponent - x.Exponent; -times.Exponent < scale {
		times = scaled(coefficient(times, scale), scale)
	}
	product, err := calculateExact('*', value.Decimal, times, y)
	if err != nil {
		return nil, err
	}
	return calculateExact('-', value.Decimal, x, product)
}
