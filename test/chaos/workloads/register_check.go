package workloads

import (
	"fmt"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/hengedb/henge/test/chaos/history"
	"github.com/hengedb/henge/test/cluster"
)

// checkRegister checks the history of one key.
func checkRegister(ops []history.Op) error {
	writes := history.Only(ops, kindPut, kindSwap, kindDelete, kindCompareAndSet)
	for _, op := range ops {
		if op.Outcome != history.Acknowledged || op.Kind == kindPut {
			continue
		}
		if err := checkSource(op, writes); err != nil {
			return err
		}
	}
	switch porcupine.CheckOperationsTimeout(registerModel, linearizable(ops), cluster.Patience) {
	case porcupine.Ok:
		return nil
	case porcupine.Illegal:
		return fmt.Errorf("the history of register %s is not linearizable", ops[0].Key)
	default:
		return fmt.Errorf("the check of register %s ran out of time, which proves nothing", ops[0].Key)
	}
}

// checkSource requires that what an operation saw was written, and had not been overwritten by a
// write acknowledged before it began. That is all that a plain read promises. For the others it
// follows from linearizability, but names the operations at fault.
func checkSource(reader history.Op, writes []history.Op) error {
	sources := slices.DeleteFunc(slices.Clone(writes), func(write history.Op) bool {
		return write.Value != reader.Result || !write.MayHaveHappened() || write.Call > reader.Return
	})
	if reader.Result == 0 {
		sources = append(sources, history.Op{Outcome: history.Acknowledged, Return: -1}) // The register begins absent.
	}
	err := fmt.Errorf("%v saw %d, which no write that may have happened had written", reader, reader.Result)
	for _, source := range sources {
		later := slices.IndexFunc(writes, func(write history.Op) bool {
			replacedIt := source.Value != 0 && write.Result == source.Value
			return write.Precedes(reader) && (source.Precedes(write) || replacedIt)
		})
		if later < 0 {
			return nil
		}
		err = fmt.Errorf("%v saw %d, which %v had already replaced", reader, reader.Result, writes[later])
	}
	return err
}
