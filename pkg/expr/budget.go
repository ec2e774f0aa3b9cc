package expr

import (
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// A step is about the work of comparing two small values, or of passing over this many bytes.
const bytesPerStep = 64

var errTooMuchWork = fault.New(fault.LimitExceeded, "the expressions take more than %d steps on one row or transaction; use fewer terms, or smaller collections", limits.ExpressionSteps)

// Budget evaluates expressions, and counts their work in steps, so that the same request on the same
// row is always served or always refused. The zero Budget has spent nothing.
//
// Once it is overspent its unexported methods return early, with answers that mean nothing.
type Budget struct {
	spent int
}

// Spent is the number of steps taken.
func (b *Budget) Spent() int { return b.spent }

// Rebuild pays for taking a value, which may be absent, apart and putting it together again.
func (b *Budget) Rebuild(v value.Value) error {
	b.spend(2*v.Count() + len(v)/bytesPerStep)
	return b.err()
}

// RebuildCells is Rebuild for a collection that is stored as so many.
func (b *Budget) RebuildCells(count int) error {
	b.spend(2 * count)
	return b.err()
}

// spend reports whether the budget covers that many more steps.
func (b *Budget) spend(steps int) bool {
	b.spent += steps
	return b.spent <= limits.ExpressionSteps
}

// pass pays for one pass over the bytes of two values.
func (b *Budget) pass(x, y value.Value) bool {
	return b.spend(1 + (len(x)+len(y))/bytesPerStep)
}

func (b *Budget) err() error {
	if b.spent > limits.ExpressionSteps {
		return errTooMuchWork
	}
	return nil
}
