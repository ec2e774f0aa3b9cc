package modify

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// No request comes to so much unless an IN, or a name of a variable, repeats what it has.
const maxWrittenBytes, maxWrittenValues = 2 * limits.ValueBytes, 4 * limits.RequestValues

// tally measures the edits of a statement or batch while they still share their keys and values.
type tally struct {
	edits, bytes, values int
}

func (t *tally) add(edits []*clusterv1.Edit) error {
	if t.edits += len(edits); t.edits > limits.BatchEdits {
		return fault.New(fault.LimitExceeded, "a statement or batch makes at most %d edits; split it", limits.BatchEdits)
	}
	for _, e := range edits {
		t.bytes += len(e.Range.GetLower()) + len(e.Range.GetUpper())
		for _, field := range e.Row {
			t.bytes += len(field.Value)
		}
		for _, change := range e.Changes {
			operand := value.Value(change.Operand.GetValue())
			t.bytes, t.values = t.bytes+len(change.Column)+len(operand), t.values+operand.Count()
			for _, step := range change.Path {
				t.bytes += len(step)
			}
		}
		if t.bytes > maxWrittenBytes || t.values > maxWrittenValues {
			return fault.New(fault.LimitExceeded, "a statement or batch writes at most %d values, and %d bytes with the keys of all its rows; split it", maxWrittenValues, maxWrittenBytes)
		}
	}
	return nil
}
