// Package term gives the values and selectors of a statement their types, and computes them.
package term

import (
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// Term is ready to be computed. It is immutable.
type Term struct {
	Type value.Type
	// compute is nil for a constant.
	compute  func(*Scope) (value.Value, error)
	constant value.Value
}

// unset is of no kind that a value has.
var unset = value.Value{byte(value.Any)}

// IsUnset reports whether a value came from a variable that the caller left unset.
func IsUnset(v value.Value) bool { return len(v) == 1 && v.Kind() == value.Any }

// Value is absent for null, and may be unset.
func (t *Term) Value(s *Scope) (value.Value, error) {
	if t.compute == nil {
		return t.constant, nil
	}
	return t.compute(s)
}

// Required is Value for what can be neither null nor unset.
func (t *Term) Required(s *Scope, column string) (value.Value, error) {
	v, err := t.Value(s)
	if err != nil {
		return nil, err
	}
	return v, Require(v, column)
}

// Require refuses a value for a column that is null or unset.
func Require(v value.Value, column string) error {
	switch {
	case cqltype.IsNull(v):
		return refusal.Invalid("Invalid null value for column %s", column)
	case IsUnset(v):
		return refusal.Invalid("Invalid unset value for column %s", column)
	default:
		return nil
	}
}

var errTooLarge = refusal.Invalid("a value that a statement computes takes at most %d bytes", limits.ValueBytes)

// derive returns a term that is computed from the values of others, none of which may be unset.
func derive(t value.Type, args []*Term, compute func(*Scope, []value.Value) (value.Value, error)) *Term {
	return &Term{Type: t, compute: func(s *Scope) (_ value.Value, err error) {
		values, size := make([]value.Value, len(args)), 0
		for i, arg := range args {
			if values[i], err = arg.Value(s); err != nil {
				return nil, err
			}
			if IsUnset(values[i]) {
				return nil, refusal.Invalid("Invalid unset value within a value of type %s", cqltype.Name(t))
			}
			if size += len(values[i]); size > limits.ValueBytes {
				return nil, errTooLarge
			}
		}
		v, err := compute(s, values)
		if err != nil {
			return nil, err
		}
		return v, s.handle(size + len(v))
	}}
}
