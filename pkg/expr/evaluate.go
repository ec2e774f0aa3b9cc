package expr

import (
	"cmp"
	"slices"
	"unicode/utf16"

	"github.com/cockroachdb/apd/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

const (
	// columnsPerStep is how many of a row's names a step looks through.
	columnsPerStep = 16
	// arithmeticSteps is the least that making a number takes.
	arithmeticSteps = 16
)

// Evaluate returns an operand's value, which is absent if its path leads nowhere.
func (b *Budget) Evaluate(operand *clusterv1.Expression, row schema.Row) (value.Value, error) {
	if !b.spend(1) {
		return nil, errTooMuchWork
	}
	v, err := b.compute(operand, row)
	return v, cmp.Or(b.err(), err)
}

func (b *Budget) compute(operand *clusterv1.Expression, row schema.Row) (value.Value, error) {
	switch operand.Op {
	case clusterv1.Op_OP_VALUE:
		return operand.Value, nil
	case clusterv1.Op_OP_COLUMN:
		b.spend(len(row) / columnsPerStep)
		return row.Get(operand.Column), nil
	}
	first, err := b.Evaluate(operand.Args[0], row)
	switch {
	case err != nil, operand.Op == clusterv1.Op_OP_IF_ABSENT && first != nil:
		return first, err
	case operand.Op == clusterv1.Op_OP_LENGTH && first.Kind() == value.Text:
		return b.utf16Length(first)
	case operand.Op == clusterv1.Op_OP_SIZE, operand.Op == clusterv1.Op_OP_LENGTH:
		return b.size(first)
	case operand.Op == clusterv1.Op_OP_KIND:
		return kindOf(first)
	}
	second, err := b.Evaluate(operand.Args[1], row)
	if err != nil {
		return nil, err
	}
	switch operand.Op {
	case clusterv1.Op_OP_ELEMENT:
		element, passed := seek(first, second)
		b.spend(passed)
		return element, nil
	case clusterv1.Op_OP_ADD, clusterv1.Op_OP_SUBTRACT:
		return b.sum(first, second, operand.Op == clusterv1.Op_OP_SUBTRACT)
	case clusterv1.Op_OP_CONCAT:
		b.pass(first, second)
		return Concat(first, second)
	default:
		return second, nil
	}
}

// Element returns a map's value by key, or a list's or tuple's by position, which may be absent.
func Element(container, key value.Value) value.Value {
	element, _ := seek(container, key)
	return element
}

// seek is Element, and says how many elements it passed.
func seek(container, key value.Value) (element value.Value, passed int) {
	switch container.Kind() {
	case value.Map:
		for candidate, v := range container.Entries() {
			if value.Equal(candidate, key) {
				return v, passed
			}
			passed++
		}
	case value.List, value.Tuple:
		for v := range container.Elements() {
			if key.Kind() == value.Bigint && int64(passed) == key.Integer() {
				return v, passed
			}
			passed++
		}
	}
	return nil, passed
}

// sum pays by the digit. Terms of very different scales take the most digits, and are then refused.
func (b *Budget) sum(x, y value.Value, subtract bool) (value.Value, error) {
	sum, err := Sum(x, y, subtract)
	if fault.Is(err, fault.LimitExceeded) {
		b.spend(2 * limits.DecimalScale)
	}
	b.spend(arithmeticSteps + min(len(x)+len(y)+len(sum), 3*limits.BigDigits))
	return sum, err
}

func (b *Budget) size(v value.Value) (value.Value, error) {
	b.spend(arithmeticSteps)
	switch {
	case isString(v):
		return value.FromDecimal(value.Number, apd.New(int64(len(v.Bytes())), 0))
	case v.Kind().Nested():
		length := v.Len()
		b.spend(length)
		return value.FromDecimal(value.Number, apd.New(int64(length), 0))
	default:
		return nil, fault.New(fault.WrongType, "size needs text, a blob or a collection, not %s", describe(v))
	}
}

func (b *Budget) utf16Length(text value.Value) (value.Value, error) {
	b.spend(arithmeticSteps + 4*len(text)/bytesPerStep)
	units := 0
	for _, r := range string(text.Bytes()) {
		units += utf16.RuneLen(r)
	}
	return value.FromDecimal(value.Number, apd.New(int64(units), 0))
}

func kindOf(v value.Value) (value.Value, error) {
	switch v.Kind() {
	case value.Any:
		return nil, nil
	case value.Set:
		for member := range v.Elements() {
			return value.NewText("set<" + member.Kind().String() + ">")
		}
	}
	return value.NewText(v.Kind().String())
}

// widening lists the numeric kinds; a sum has the later kind of its two terms. Number comes first,
// since that is the kind of a literal that names none.
var widening = []value.Kind{value.Number, value.Tinyint, value.Smallint, value.Int, value.Bigint, value.Varint, value.Decimal, value.Float, value.Double}

// Sum adds or subtracts two numbers. Unless one is a float or double, it is exact or an error.
func Sum(a, b value.Value, subtract bool) (value.Value, error) {
	if a == nil || b == nil {
		return nil, fault.New(fault.WrongType, "arithmetic needs two numbers, and one is absent; use ADD, or give it a default with IF_ABSENT").Because(fault.AbsentOperand)
	}
	if !a.Kind().Numeric() || !b.Kind().Numeric() {
		return nil, fault.New(fault.WrongType, "arithmetic needs two numbers, not %s and %s", a.Kind(), b.Kind()).Because(fault.OperandType)
	}
	kind := widening[max(slices.Index(widening, a.Kind()), slices.Index(widening, b.Kind()))]
	x, y := a.Decimal(), b.Decimal()
	if subtract {
		y.Neg(y)
	}
	if kind == value.Float || kind == value.Double {
		// Out of range gives an infinity, as floating-point arithmetic does.
		left, _ := x.Float64()
		right, _ := y.Float64()
		if kind == value.Float {
			return value.NewFloat(float32(left) + float32(right)), nil
		}
		return value.NewDouble(left + right), nil
	}
	// The base context has no precision, and so never rounds.
	if _, err := apd.BaseContext.Add(x, x, y); err != nil {
		return nil, fault.New(fault.LimitExceeded, "the sum is out of range: %v", err)
	}
	return value.FromDecimal(kind, x)
}

// Concat joins two lists.
func Concat(a, b value.Value) (value.Value, error) {
	if a.Kind() != value.List || b.Kind() != value.List {
		cause := fault.OperandType
		if a == nil || b == nil {
			cause = fault.AbsentOperand
		}
		return nil, fault.New(fault.WrongType, "only two lists can be joined, not %s and %s", describe(a), describe(b)).Because(cause)
	}
	if len(a)+len(b) > limits.RowBytes {
		return nil, fault.New(fault.LimitExceeded, "the joined list would pass the limit of %d bytes for a row", limits.RowBytes).Because(fault.ItemSize)
	}
	return slices.Concat(a, b.Bytes()), nil
}

func describe(v value.Value) string {
	if v == nil {
		return "something absent"
	}
	return v.Kind().String()
}
