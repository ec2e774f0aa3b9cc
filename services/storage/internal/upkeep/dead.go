package upkeep

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

var errUnsettled = fault.New(fault.Conflict, "writes with old timestamps have just arrived, so the purge must wait")

// deadSince is record.DeadSince, which also counts a head that has only its mark of range tombstones,
// once the partition has nothing else.
func (r replica) deadSince(key []byte, row record.Record, now int64) (record.Timestamp, error) {
	if !row.OnlyMark() {
		return row.DeadSince(keys.Split(key) == len(key), now), nil
	}
	if alone, err := r.alone(key); !alone {
		return 0, err
	}
	return row.RangesDeleted, nil
}

// alone reports whether a head is known to be all that its partition has.
func (r replica) alone(head []byte) (bool, error) {
	rows := &clusterv1.Span{Start: keys.Next(head), End: keys.PartitionEnd(head)}
	walked, err := r.Engine.Walk(rows, &clusterv1.Work{Entries: stepLimit.Entries}, ignore)
	return err == nil && walked.Bytes == 0 && walked.Stop == nil, err
}

func (r replica) listDead(ctx context.Context, list *clusterv1.ListDead) (*clusterv1.Upkept, error) {
	listed, horizon, now := &clusterv1.Bury{}, record.Timestamp(list.Horizon), r.clock()
	walked, err := r.readVisible(ctx, list.Span, stepLimit, func(key, stored []byte) error {
		row, err := record.Decode(stored)
		if err != nil {
			return err
		}
		if since, err := r.deadSince(key, row, now); since == 0 || since >= horizon {
			return err
		}
		dead := row.Dead(horizon, now)
		if row.OnlyMark() {
			dead = row
		}
		listed.Entries = append(listed.Entries, &clusterv1.Entry{Key: bytes.Clone(key), Record: dead.Encode()})
		listed.Latest = max(listed.Latest, uint64(dead.Latest()))
		for _, deleted := range dead.Ranges {
			listed.Latest = max(listed.Latest, uint64(deleted.Time))
		}
		return nil
	})
	return &clusterv1.Upkept{Stop: walked.Stop, Cost: costOf(walked), Dead: listed}, err
}

// bury writes even to a full disk, since it leads to space being freed.
func (r replica) bury(ctx context.Context, bury *clusterv1.Bury) (*clusterv1.Upkept, error) {
	// A delete with an old timestamp may have come between the horizon being read and the listing.
	if record.Timestamp(bury.Latest) >= r.group.Activity.Settled() {
		return nil, errUnsettled
	}
	return &clusterv1.Upkept{Cost: uint64(bury.SizeVT() + rowCost*len(bury.Entries))}, r.merge(ctx, bury.Entries)
}
