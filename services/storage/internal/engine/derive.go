package engine

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Deriver returns the keys to set, with no value, in the same batch as a merge. It runs while the merge's
// stripe is held, so it must be quick.
type Deriver func(key, operand []byte) [][]byte

// Derive has every merge go through a deriver, by whatever path it comes. It is called before the first.
func (e *Engine) Derive(derive Deriver) { e.derive = derive }

func (d *Deriver) addTo(batch *pebble.Batch, merges []*clusterv1.Entry) error {
	for i := 0; i < len(merges) && *d != nil; i++ {
		for _, key := range (*d)(merges[i].Key, merges[i].Record) {
			if err := batch.Set(key, nil, nil); err != nil {
				return err
			}
		}
	}
	return nil
}

// AwaitMerges returns once every merge that has been through the deriver can be read.
func (e *Engine) AwaitMerges() { _ = e.stripes.alone(allStripes, func() error { return nil }) }

// Decide makes the changes that decide adds, which are no merges, given the database as it is. No merge into
// a key, or into any if that is nil, can land meanwhile. Like ApplyUnsynced, it does not sync.
func (e *Engine) Decide(key []byte, decide func(*View, *Batch) error) error {
	held := allStripes
	if key != nil {
		held = stripeOf(key)
	}
	return e.stripes.alone(held, func() error {
		return e.viewing(func(v *View) error {
			b := Batch{batch: e.db.NewBatch()}
			if b.note(decide(v, &b)); b.err == nil && !b.batch.Empty() {
				e.written.Store(true)
				b.err = e.classify(e.db.Apply(b.batch, pebble.NoSync))
			}
			return errors.Join(b.err, b.batch.Close())
		})
	})
}
