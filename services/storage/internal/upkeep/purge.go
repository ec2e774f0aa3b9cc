package upkeep

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// purging is one Purge step.
type purging struct {
	replica
	cost uint64
}

// purgeCost is that after which a step ends.
const purgeCost = 2 << 20

func (r replica) purge(purge *clusterv1.Purge) (*clusterv1.Upkept, error) {
	if r.group.Range().Fence < r.warrant.Fence {
		return nil, errBehind
	}
	defer r.group.Activity.Wrote(tableOf(purge.Entries[0].Key))
	p, upkept := &purging{replica: r}, &clusterv1.Upkept{}
	for from := purge.From; int(upkept.Purged) < len(purge.Entries) && p.cost < purgeCost; from = nil {
		entry := purge.Entries[upkept.Purged]
		dead, err := record.Decode(entry.Record)
		if err != nil {
			return nil, err
		}
		// What a tombstone hides goes first, or it would be alive in between.
		if upkept.Stop, err = p.sweep(entry.Key, dead, from); err != nil {
			return nil, err
		} else if upkept.Stop != nil {
			break
		}
		if err := p.remove(entry.Key, dead); err != nil {
			return nil, err
		}
		upkept.Purged++
	}
	// The next step removes a tombstone on the word of this one, which a crash must not take back.
	upkept.Cost = p.cost
	return upkept, r.Engine.Sync()
}

// sweep removes what a record's tombstones hide under other keys, from a key on. It returns where it
// stopped, if it did.
func (p *purging) sweep(key []byte, dead record.Record, from []byte) (stop []byte, err error) {
	head := key[:keys.Split(key)]
	var partitionDeleted record.Timestamp
	var spans []*clusterv1.Span
	if len(head) == len(key) && dead.Deleted != 0 {
		partitionDeleted, spans = dead.Deleted, []*clusterv1.Span{{Start: head, End: keys.PartitionEnd(head)}}
	} else {
		for _, deleted := range dead.Ranges {
			spans = append(spans, &clusterv1.Span{Start: slices.Concat(head, deleted.Start), End: slices.Concat(head, deleted.End)})
		}
	}
	deletedAt := func(row []byte) record.Timestamp { return max(partitionDeleted, dead.Ranges.Deleted(row[len(head):])) }

	for _, span := range spans {
		// No range tombstone covers the static cells.
		span.Start = slices.MaxFunc([][]byte{span.Start, from, keys.Next(head)}, bytes.Compare)
		if bytes.Compare(span.Start, span.End) >= 0 {
			continue
		}
		if p.cost >= purgeCost {
			return span.Start, nil
		}
		if stop, err := p.sweepSpan(span, deletedAt); stop != nil || err != nil {
			return stop, err
		}
	}
	return nil, nil
}

func (p *purging) sweepSpan(span *clusterv1.Span, deletedAt func(key []byte) record.Timestamp) (stop []byte, err error) {
	var hidden [][]byte
	walked, err := p.Engine.Walk(span, stepLimit, func(key, stored []byte) error {
		row, err := record.Decode(stored)
		if above := row.Above(deletedAt(key)); len(above.Cells) < len(row.Cells) || above.Deleted != row.Deleted {
			hidden = append(hidden, bytes.Clone(key))
		}
		return err
	})
	p.cost += rowCost + costOf(walked)
	for i := 0; i < len(hidden) && err == nil; i++ {
		err = p.rewrite(hidden[i], func(row record.Record) (record.Record, error) { return row.Above(deletedAt(hidden[i])), nil })
	}
	return walked.Stop, err
}

// remove takes exactly the listed tombstones out of a record.
func (p *purging) remove(key []byte, dead record.Record) error {
	return p.rewrite(key, func(row record.Record) (record.Record, error) {
		if row = row.Without(dead); !row.OnlyMark() || row.RangesDeleted != dead.RangesDeleted {
			return row, nil
		}
		// A range tombstone is written together with the head, which is locked.
		if alone, err := p.alone(key); !alone {
			return row, err
		}
		return record.Record{}, nil
	})
}

func (p *purging) rewrite(key []byte, change func(record.Record) (record.Record, error)) error {
	p.cost += rowCost
	return p.group.Admit(p.warrant, key, func() error {
		return p.Engine.Rewrite(key, func(stored []byte) ([]byte, error) {
			p.cost += uint64(len(stored))
			row, err := record.Decode(stored)
			if err == nil {
				row, err = change(row)
			}
			if err != nil || row.Empty() {
				return nil, err
			}
			return row.Encode(), nil
		})
	})
}
