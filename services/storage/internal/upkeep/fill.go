package upkeep

import (
	"bytes"
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// fillTime is how long one Fill goes on, if its deadline leaves twice that.
const fillTime = 2 * time.Second

// Fill takes tunable rows from another replica, for a move. Its cursor is the next key to take.
func (s *Service) Fill(ctx context.Context, group *consensus.Group, fill *clusterv1.Fill) (filled *clusterv1.Filled, err error) {
	ctx, span := s.Env.StartSpan(ctx, "replica.fill")
	defer func() { span.End(err) }()
	s.Ring.Label(span, "from", fill.Source)
	r := replica{s, group, &clusterv1.Warrant{Epoch: fill.Epoch, Replicas: group.Shape().Warrant.Replicas}}
	if err := r.vouch(fill.Key); err != nil {
		return nil, err
	}
	opened, err := (&mending{replica: r, source: fill.Source}).ask(ctx, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_OpenTransfer{OpenTransfer: &clusterv1.OpenTransfer{}}})
	if err != nil {
		return nil, err
	}
	allowed := fillTime
	if deadline, ok := ctx.Deadline(); ok {
		allowed = min(allowed, time.Until(deadline)/2)
	}
	if filled, err = r.fill(ctx, fill, opened.Tables, time.Now().Add(allowed)); err != nil {
		return nil, err
	}
	if len(filled.Cursor) == 0 && filled.Bytes > 0 {
		s.Engine.FlushSoon() // Placement weighs only what is in files.
	}
	// A row that the replica had, and so did not take, may not have been synced.
	return filled, s.Engine.Sync()
}

func (r replica) fill(ctx context.Context, fill *clusterv1.Fill, tables []uint64, until time.Time) (*clusterv1.Filled, error) {
	filled, advanced := &clusterv1.Filled{}, false
	for _, table := range tables {
		start, end := r.group.Bounds(table)
		if bytes.Compare(fill.Cursor, start) > 0 {
			start = fill.Cursor
		}
		for len(start) > 0 && bytes.Compare(start, end) < 0 && !r.Ring.Catalog.Current().TableDropped(table) {
			if filled.Cursor = start; advanced && time.Now().After(until) {
				return filled, nil
			}
			upkept, err := r.mend(ctx, &clusterv1.Mend{Span: &clusterv1.Span{Start: start, End: end}, Source: fill.Source}, true)
			if err != nil && advanced {
				return filled, nil // The next call meets the error, if it lasts.
			} else if err != nil {
				return nil, err
			}
			start, advanced, filled.Bytes = upkept.Stop, true, filled.Bytes+upkept.Mended.Bytes
		}
	}
	filled.Cursor = nil
	return filled, r.vouch(fill.Key)
}
