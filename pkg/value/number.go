package value

import (
	"bytes"
	"math"
	"strconv"

	"github.com/cockroachdb/apd/v3"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// A number's magnitude is from 1e-130 up to, but not including, 1e126, as in DynamoDB.
const (
	minNumberExponent = -130
	maxNumberExponent = 125
)

// maxNumericText spares apd, whose parsing is quadratic, text that no limit would accept.
const maxNumericText = 4 * limits.BigDigits

// parseExact parses a number, varint or decimal.
func parseExact(kind Kind, text string) (Value, error) {
	if len(text) > maxNumericText {
		return nil, fault.New(fault.LimitExceeded, "a %s of %d characters is too long; store it as text", kind, len(text))
	}
	var d apd.Decimal
	if _, _, err := d.SetString(text); err != nil || d.Form != apd.Finite {
		return nil, notA(kind, text)
	}
	return FromDecimal(kind, &d)
}

// FromDecimal returns the finite d as a value of a numeric kind. Float and double round; any other
// kind that cannot hold d exactly refuses it.
func FromDecimal(kind Kind, d *apd.Decimal) (Value, error) {
	var reduced apd.Decimal
	reduced.Reduce(d)
	digits := reduced.NumDigits()
	magnitude := digits - 1 + int64(reduced.Exponent)

	switch kind {
	case Number:
		if digits > limits.NumberDigits {
			return nil, fault.New(fault.LimitExceeded, "a number has at most %d significant digits, not %d; use a decimal or text", limits.NumberDigits, digits).Because(fault.TooManyDigits)
		}
		if magnitude < minNumberExponent || magnitude > maxNumberExponent {
			cause := fault.Overflow
			if magnitude < 0 {
				cause = fault.Underflow
			}
			return nil, fault.New(fault.LimitExceeded, "a number's magnitude is from 1e-130 to below 1e126; use a decimal or text").Because(cause)
		}
		return reduced.Append(Value{byte(Number)}, 'f'), nil
	case Decimal:
		if d.NumDigits() > limits.BigDigits || max(d.Exponent, -d.Exponent) > limits.DecimalScale {
			return nil, fault.New(fault.LimitExceeded, "a decimal has at most %d digits, and a scale within ±%d", limits.BigDigits, limits.DecimalScale)
		}
		scaled := *d
		scaled.Negative = d.Sign() < 0
		return scaled.Append(Value{byte(Decimal)}, 'G'), nil
	case Float, Double:
		return parseFloat(kind, d.String())
	}

	if reduced.Exponent < 0 {
		return nil, fault.New(fault.WrongType, "%.40s is not whole, so it is not a valid %s", d, kind)
	}
	if magnitude >= limits.BigDigits {
		return nil, fault.New(fault.LimitExceeded, "an integer has at most %d digits", limits.BigDigits)
	}
	if kind == Varint {
		return reduced.Append(Value{byte(Varint)}, 'f'), nil
	}
	n, err := reduced.Int64()
	if err != nil {
		return nil, fault.New(fault.WrongType, "%.40s is out of range for %s", d, kind)
	}
	return NewInteger(kind, n)
}

func parseFloat(kind Kind, text string) (Value, error) {
	f, err := strconv.ParseFloat(text, 8*kind.width())
	if err != nil {
		return nil, notA(kind, text)
	}
	if kind == Float {
		return NewFloat(float32(f)), nil
	}
	return NewDouble(f), nil
}

// Decimal returns a numeric value as a decimal. A float or double gives the shortest digits that
// identify it, and may give an infinity or NaN.
func (v Value) Decimal() *apd.Decimal {
	d, _, err := apd.NewFromString(v.String())
	if err != nil {
		panic("value: " + v.Kind().String() + " is not a well-formed number")
	}
	return d
}

// convertNumeric returns the numeric v as another numeric kind.
func convertNumeric(v Value, kind Kind) (Value, error) {
	d := v.Decimal()
	switch {
	case d.Form == apd.Finite:
		return FromDecimal(kind, d)
	case kind == Float || kind == Double:
		return parseFloat(kind, v.String())
	default:
		return nil, notA(kind, v.String())
	}
}

// CompareNumeric compares two numeric values of any kinds. As in Cassandra, NaN is the greatest.
func CompareNumeric(a, b Value) int {
	if a.Kind() == b.Kind() {
		return Compare(a, b)
	}
	return compareByValue(a, b)
}

func compareByValue(a, b Value) int {
	var left, right [64]byte
	return bytes.Compare(appendNumericKey(left[:0], a), appendNumericKey(right[:0], b))
}

func (v Value) isNaN() bool {
	return (v.Kind() == Float || v.Kind() == Double) && math.IsNaN(v.Float64())
}
