package ordered

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// maxDerivedBytes bounds what one evaluation adds to its log entry: images, and entries of local indexes.
const maxDerivedBytes = 2 * maxChangedBytes

var errTooMuchDerived = fault.New(fault.LimitExceeded, "the change records and local index entries of a transaction take at most %d bytes in one range; split it", maxDerivedBytes)

// follow foresees what derive will make of a change to a row, while that can still be refused. It notes
// the index writes that are to be paid for.
func (w *workspace) follow(table *schema.Table, key []byte, before, after record.Record, result *clusterv1.Result) error {
	if !table.Ordered() {
		// A bridged evaluation has one step, so all the mutations are its own.
		result.IndexWrites = index.Written(table, w.mutations)
		return nil
	}
	if table.Logs() {
		w.derivedBytes += len(key) + contentSize(before) + contentSize(after)
	}
	for _, ix := range table.Indexes {
		writes, err := index.Diff(ix, key, before, after)
		if err != nil {
			return err
		}
		if len(writes) == 0 {
			continue
		}
		i := slices.IndexFunc(result.IndexWrites, func(noted *clusterv1.IndexWrites) bool { return noted.Index == ix.Id })
		if i < 0 {
			i, result.IndexWrites = len(result.IndexWrites), append(result.IndexWrites, &clusterv1.IndexWrites{Index: ix.Id})
		}
		for _, write := range writes {
			if result.IndexWrites[i].Bytes = append(result.IndexWrites[i].Bytes, uint32(write.Size(ix))); !ix.Global() {
				w.derivedBytes += len(write.Key) + contentSize(write.After)
			}
		}
	}
	if w.derivedBytes > maxDerivedBytes {
		return errTooMuchDerived
	}
	return nil
}
