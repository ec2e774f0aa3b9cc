package term

import (
	"errors"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"math"
	"math/big"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
)

// Numbers change type as in Java: an integer wraps around, and a float that is too large gives the nearest integer there is.

var numerics = []value.Type{
	cqltype.Tinyint, cqltype.Smallint, cqltype.Int, cqltype.Bigint, cqltype.Float, cqltype.Double, cqltype.Decimal, cqltype.Varint, cqltype.Counter,
}

func isFloating(kind value.Kind) bool { return kind == value.Float || kind == value.Double }

func isExact(kind value.Kind) bool { return kind == value.Varint || kind == value.Decimal }

func wrap(kind value.Kind, n int64) value.Value {
	switch kind {
	case value.Tinyint:
		n = int64(int8(n))
	case value.Smallint:
		n = int64(int16(n))
	case value.Int:
		n = int64(int32(n))
	}
	return cqltype.Integer(kind, n)
}

// truncate makes an integer of a fixed size.
func truncate(kind value.Kind, f float64) value.Value {
	switch {
	case math.IsNaN(f):
		return wrap(kind, 0)
	case kind != value.Bigint:
		return wrap(kind, int64(max(math.MinInt32, min(f, math.MaxInt32))))
	case f >= math.MaxInt64:
		return wrap(kind, math.MaxInt64)
	default:
		return wrap(kind, int64(max(f, math.MinInt64)))
	}
}

func floatOf(v value.Value) float64 {
	if isFloating(v.Kind()) {
		return v.Float64()
	}
	f, _ := strconv.ParseFloat(v.String(), 64) // What is too large gives infinity.
	return f
}

// decimalOf gives a float the digits that Java prints.
func decimalOf(v value.Value) (*apd.Decimal, error) {
	if !isFloating(v.Kind()) {
		return v.Decimal(), nil
	}
	d, _, err := apd.NewFromString(cqltype.Format(v))
	if err == nil && d.Form != apd.Finite {
		err = errors.New(cqltype.Format(v) + " is not a decimal")
	}
	return d, err
}

// coefficient returns d × 10^scale, without what is then left of its fraction.
func coefficient(d *apd.Decimal, scale int32) *big.Int {
	n, shift := d.Coeff.MathBigInt(), int64(d.Exponent+scale)
	if d.Negative {
		n.Neg(n)
	}
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(shift, -shift)), nil)
	if shift < 0 {
		return n.Quo(n, power)
	}
	return n.Mul(n, power)
}

func scaled(n *big.Int, scale int32) *apd.Decimal {
	return apd.NewWithBigInt(new(apd.BigInt).SetMathBigInt(n), -scale)
}

// convert returns a number as another kind.
func convert(kind value.Kind, v value.Value) (value.Value, error) {
	from := v.Kind()
	switch {
	case kind == from:
		return v, nil
	case kind == value.Float && !isFloating(from):
		return cqltype.Parse(cqltype.Float, v.String())
	case isFloating(kind):
		return cqltype.NewFloating(kind, floatOf(v)), nil
	case isFloating(from) && !isExact(kind):
		return truncate(kind, v.Float64()), nil
	case !isExact(from) && !isExact(kind):
		return wrap(kind, v.Integer()), nil
	}
	d, err := decimalOf(v)
	switch {
	case err != nil:
		return nil, err
	case kind == value.Decimal:
		return value.FromDecimal(kind, d)
	case kind == value.Varint:
		return value.FromDecimal(kind, scaled(coefficient(d, 0), 0))
	default:
		low := coefficient(d, 0)
		return wrap(kind, int64(low.And(low, new(big.Int).SetUint64(math.MaxUint64)).Uint64())), nil
	}
}

// quotient returns x / y with so many decimals. A half rounds to even, or else away from zero.
func quotient(x, y *apd.Decimal, scale int32, toEven bool) *apd.Decimal {
	common := max(-x.Exponent, -y.Exponent, 0) + max(-scale, 0)
	dividend, divisor := coefficient(x, common+scale), coefficient(y, common)
	q, rest := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	if half := rest.Lsh(rest, 1).CmpAbs(divisor); half > 0 || half == 0 && (!toEven || q.Bit(0) == 1) {
		q.Add(q, big.NewInt(int64(dividend.Sign()*divisor.Sign())))
	}
	return scaled(q, scale)
}
