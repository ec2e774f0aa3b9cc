package engine

import (
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// Drop deletes the keys under a tag of every id for which dropped is true: see View.IDs. It needs
// no sync, since it runs again when the node starts.
func (e *Engine) Drop(tag byte, dropped func(id uint64) bool) error {
	var ids []uint64
	err := e.viewing(func(v *View) (err error) {
		ids, err = v.IDs(tag, 0, math.MaxUint64)
		return err
	})
	if ids = slices.DeleteFunc(ids, func(id uint64) bool { return !dropped(id) }); err != nil || len(ids) == 0 {
		return err
	}
	err = e.ApplyUnsynced(func(b *Batch) {
		b.merged = allStripes // A rewrite in progress would bring its row back.
		for _, id := range ids {
			b.Clear(tagged(tag, id), tagged(tag, id+1))
		}
	})
	if err != nil {
		return err
	}
	// So that the space returns even if nothing more is written.
	return e.use(func(db *pebble.DB) error {
		_, err := db.AsyncFlush()
		return err
	})
}
