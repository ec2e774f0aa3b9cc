package engine

import (
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Batch is changes that are made in order and atomically.
type Batch struct {
	batch  *pebble.Batch
	merges []*clusterv1.Entry
	merged stripeSet
	err    error
}

// ApplyUnsynced makes the changes that fill adds, without waiting for the disk. A crash may lose
// them, but only together with everything written after them.
func (e *Engine) ApplyUnsynced(fill func(*Batch)) error {
	e.written.Store(true)
	return e.use(func(db *pebble.DB) error {
		b := Batch{batch: db.NewBatch()}
		if fill(&b); b.err == nil {
			b.err = e.stripes.shared(b.merged, func() error {
				if err := e.derive.addTo(b.batch, b.merges); err != nil {
					return err
				}
				return db.Apply(b.batch, pebble.NoSync)
			})
		}
		return errors.Join(b.err, b.batch.Close())
	})
}

// Mutate sets, deletes or merges into a key, or clears several.
func (b *Batch) Mutate(m *clusterv1.Mutation) {
	switch {
	case m.Merge:
		b.merged, b.merges = b.merged|stripeOf(m.Key), append(b.merges, &clusterv1.Entry{Key: m.Key, Record: m.Record})
		b.note(b.batch.Merge(m.Key, m.Record, nil))
	case len(m.End) > 0:
		b.Clear(m.Key, m.End)
	case len(m.Record) == 0:
		b.note(b.batch.Delete(m.Key, nil))
	default:
		b.Set(m.Key, m.Record)
	}
}

// Set replaces a key's value.
func (b *Batch) Set(key, stored []byte) { b.note(b.batch.Set(key, stored, nil)) }

// Clear deletes the keys from start up to end. It hides whatever was written earlier, whatever its
// timestamp, so it serves to drop things and to truncate logs, and never to delete rows.
func (b *Batch) Clear(start, end []byte) { b.note(b.batch.DeleteRange(start, end, nil)) }

func (b *Batch) note(err error) {
	if b.err == nil {
		b.err = err
	}
}
