package workloads

import (
	"github.com/anishathalye/porcupine"

	"github.com/hengedb/henge/test/chaos/history"
)

// register is the model's state.
//
// A write of unknown outcome may take effect at any later time, and trying each at every point takes
// exponential time. So one whose value was never seen is kept as a spare, and spent only where the
// history needs it: a delete to explain an absent row, and either kind a rejected compare-and-set.
type register struct {
	value                   int64
	sparePuts, spareDeletes int
}

// unseen is the value of a spare put.
const unseen = -1

var registerModel = (&porcupine.NondeterministicModel{
	Init: func() []any { return []any{register{}} },
	Step: func(state, input, _ any) []any { return state.(register).step(input.(history.Op)) },
}).ToModel()

// step returns the states that an operation may leave, and none if it cannot happen now.
func (r register) step(op history.Op) []any {
	switch {
	case op.Outcome == history.Rejected:
		return r.differingFrom(op.Expected)
	case op.Outcome == history.Unknown && op.Kind == kindDelete:
		r.spareDeletes++
		return []any{r}
	case op.Outcome == history.Unknown:
		r.sparePuts++
		return []any{r}
	case op.Kind == kindPut:
		r.value = op.Value
		return []any{r}
	}

	if op.Result == 0 && r.value != 0 && r.spareDeletes > 0 {
		r.value, r.spareDeletes = 0, r.spareDeletes-1
	}
	if op.Result != r.value || op.Kind == kindCompareAndSet && op.Expected != r.value {
		return nil
	}
	if op.Kind != kindGet {
		r.value = op.Value
	}
	return []any{r}
}

func (r register) differingFrom(value int64) (states []any) {
	if r.value != value {
		return []any{r}
	}
	if r.sparePuts > 0 {
		states = append(states, register{unseen, r.sparePuts - 1, r.spareDeletes})
	}
	if r.spareDeletes > 0 && value != 0 {
		states = append(states, register{0, r.sparePuts, r.spareDeletes - 1})
	}
	return states
}

// linearizable returns the operations that the model must put in order.
func linearizable(ops []history.Op) (operations []porcupine.Operation) {
	// seenBy is when each value had first been seen by an operation through the leader.
	seenBy := map[int64]int64{}
	for _, op := range ops {
		if at, seen := seenBy[op.Result]; op.Outcome == history.Acknowledged && op.Kind != kindPlainGet && (!seen || int64(op.Return) < at) {
			seenBy[op.Result] = int64(op.Return)
		}
	}
	for _, op := range ops {
		end := int64(op.Return)
		switch at, seen := seenBy[op.Value]; {
		case op.Kind == kindPlainGet, op.Outcome == history.Failed:
			continue
		case op.Outcome == history.Unknown && seen && op.Value != 0:
			// It did happen, but its own answer is missing.
			op.Outcome, op.Result, end = history.Acknowledged, op.Expected, at
			if op.Kind == kindSwap {
				op.Kind = kindPut
			}
		case op.Outcome == history.Unknown:
			end = int64(op.Call)
		}
		operations = append(operations, porcupine.Operation{ClientId: op.Client, Input: op, Call: int64(op.Call), Return: end})
	}
	return operations
}
