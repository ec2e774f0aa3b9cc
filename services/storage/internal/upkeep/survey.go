package upkeep

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// survey hashes a span, or its first part.
func (r replica) survey(ctx context.Context, survey *clusterv1.Survey) (*clusterv1.Upkept, error) {
	found, h, kind := &clusterv1.Surveyed{Due: &clusterv1.Due{}}, newHasher(), keys.KindOf(survey.Span.Start)
	// An index's entries expire with their rows.
	table := r.Ring.Catalog.Current().Table(tableOf(survey.Span.Start))
	now, ownRows := r.clock(), table != nil && table.IndexOf == nil
	visit := func(key, stored []byte) error {
		h.add(key, stored)
		if found.Rows++; !survey.Assess || !ownRows {
			return nil
		}
		row, err := record.Decode(stored)
		if err != nil {
			return err
		}
		if kind == keys.OrderedRows {
			expiry := row.NextExpiry(0)
			if found.Due.Expiry = record.Sooner(found.Due.Expiry, expiry); expiry != 0 && expiry <= now {
				found.Expired = append(found.Expired, bytes.Clone(key))
			}
			return nil
		}
		dead, err := r.deadSince(key, row, now)
		found.Due.Tombstone, found.Due.Expiry = record.Sooner(found.Due.Tombstone, uint64(dead)), record.Sooner(found.Due.Expiry, row.NextExpiry(now))
		return err
	}

	var walked engine.Walked
	var err error
	if kind == keys.TunableRows {
		walked, err = r.readVisible(ctx, survey.Span, survey.Limit, visit)
	} else {
		walked, err = r.readCheckpoint(ctx, survey, visit)
	}
	root := h.finish()
	found.Root, found.Bytes = root[:], uint64(walked.Bytes)
	return &clusterv1.Upkept{Stop: walked.Stop, Cost: costOf(walked), Surveyed: found}, err
}

func (r replica) readCheckpoint(ctx context.Context, survey *clusterv1.Survey, visit visitor) (engine.Walked, error) {
	view, err := r.group.TakeCheckpoint(ctx, survey.Checkpoint)
	if err != nil {
		return engine.Walked{}, err
	}
	defer view.Close()
	walked, err := view.Walk(survey.Span, survey.Limit, visit)
	if err != nil {
		return walked, err
	}
	return walked, r.vouch(survey.Span.Start)
}

// clock returns a time that a majority of the range's clocks have reached, or 0 if none is known.
func (r replica) clock() int64 {
	earliest, _ := r.group.Clock()
	return max(earliest, 0)
}
