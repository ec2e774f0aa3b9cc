package upkeep

import (
	"bytes"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

// These are the steps of the replica from which another is mended or filled.

// A transfer goes in parts that its limit allows this many of each second, so that none waits long.
const transferParts = 8

var errTransfersBusy = fault.New(fault.Overloaded, "a storage node is sending as much to other replicas as it may; retry after a pause")

func (r replica) openTransfer() (*clusterv1.Upkept, error) {
	if err := r.Engine.Sync(); err != nil {
		return nil, err
	}
	keyspace := r.group.Keyspace()
	tables, err := r.Engine.IDs(keys.DataTag, keys.TableID(keyspace, keys.TunableRows, 0), keys.TableID(keyspace, keys.OrderedRows, 0))
	return &clusterv1.Upkept{Tables: slices.DeleteFunc(tables, r.Ring.Catalog.Current().TableDropped)}, err
}

func (r replica) compareLeaves(ctx context.Context, compare *clusterv1.CompareLeaves) (*clusterv1.Upkept, error) {
	upkept, h, leaves, at := &clusterv1.Upkept{}, newHasher(), compare.Leaves, 0
	finishBefore := func(key []byte) {
		for ; at < len(leaves) && bytes.Compare(leaves[at].End, key) <= 0; at++ {
			if hash := h.finish(); !bytes.Equal(hash[:], leaves[at].Hash) {
				upkept.Differing = append(upkept.Differing, uint32(at))
			}
		}
	}
	span := &clusterv1.Span{Start: compare.Start, End: leaves[len(leaves)-1].End}
	walked, err := r.readVisible(ctx, span, stepLimit, func(key, stored []byte) error {
		finishBefore(key)
		h.add(key, stored)
		return nil
	})
	if walked.Stop == nil {
		finishBefore(span.End)
	}
	for finishBefore(walked.Stop); at < len(leaves); at++ {
		upkept.Differing = append(upkept.Differing, uint32(at))
	}
	upkept.Cost = costOf(walked)
	return upkept, err
}

func (r replica) pullRows(ctx context.Context, pull *clusterv1.PullRows) (*clusterv1.Upkept, error) {
	known := map[digest]bool{}
	for hash := range slices.Chunk(pull.Hashes, len(digest{})) {
		known[digest(hash)] = true
	}
	entries, size := int(stepLimit.Entries), int(stepLimit.Bytes)
	if pull.Transfer {
		size = int(min(float64(size), float64(r.Transfers.Limit())/transferParts+1))
	}

	upkept, h := &clusterv1.Upkept{}, newHasher()
	for i, span := range pull.Spans {
		if i > 0 && (entries <= 0 || size <= 0) {
			upkept.Stop = span.Start
			break
		}
		walked, err := r.readVisible(ctx, span, &clusterv1.Work{Entries: uint32(entries), Bytes: uint64(size)}, func(key, stored []byte) error {
			if len(known) == 0 || !known[h.row(key, stored)] {
				upkept.Rows = append(upkept.Rows, copyOf(key, stored))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		entries, size, upkept.Cost = entries-walked.Keys, size-walked.Bytes, upkept.Cost+costOf(walked)
		if upkept.Stop = walked.Stop; walked.Stop != nil {
			break
		}
	}
	if !pull.Transfer {
		return upkept, nil
	}
	for left := upkept.SizeVT(); left > 0; left -= r.Transfers.Burst() {
		if r.Transfers.WaitN(ctx, min(left, r.Transfers.Burst())) != nil {
			return nil, errTransfersBusy
		}
	}
	return upkept, nil
}
