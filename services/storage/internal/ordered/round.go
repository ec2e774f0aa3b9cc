package ordered

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// A round ends once it has read this much of the log, or has this much to send.
const roundChanges, roundBytes = 1000, 2 << 20

// errEnough ends a walk early.
var errEnough = errors.New("enough")

// round is one delivery: of the changes after one time and up to another.
type round struct {
	table          *schema.Table
	source         *clusterv1.Range
	after, through int64
	updates        map[*schema.Index][]*clusterv1.Update
	bytes          int
	// job is nil unless the round has reached the end of the log.
	job *job
}

// gather reads the round's updates from a view as of r.through, and closes that.
func (r *round) gather(view *engine.View) error {
	defer view.Close()
	if r.after < r.through && r.table.HasGlobalIndex() {
		first := r.source.FirstToken
		span := &clusterv1.Span{Start: keys.Changes.Key(r.table.Id, first, r.after+1), End: keys.Changes.Key(r.table.Id, first, r.through+1)}
		walked, err := view.Walk(span, &clusterv1.Work{Entries: roundChanges, Bytes: roundBytes}, r.addChange)
		if walked.Stop != nil {
			r.stopBefore(walked.Stop)
		}
		if err != nil && !errors.Is(err, errEnough) {
			return err
		}
	}
	if r.job == nil {
		return nil
	}
	// The job was made for an earlier version, of which the index may have been dropped since.
	ix := r.table.IndexByID(r.job.Index)
	if ix == nil {
		return catalog.ErrStale
	}
	updates, err := r.job.entries(ix, view, nil)
	r.updates[ix] = append(r.updates[ix], updates...)
	return err
}

func (r *round) stopBefore(key []byte) {
	time, _ := keys.CutNumber(key)
	r.through, r.job = time-1, nil
}

func (r *round) addChange(key, stored []byte) error {
	if r.bytes >= roundBytes {
		r.stopBefore(key)
		return errEnough
	}
	var change clusterv1.Logged
	if err := change.UnmarshalVTUnsafe(stored); err != nil {
		return err
	}
	before, err := decode(change.Before)
	after, errAfter := decode(change.After)
	if err = cmp.Or(err, errAfter); err != nil {
		return err
	}
	time, _ := keys.CutNumber(key)
	for _, ix := range r.table.Indexes {
		// A leader that did not know of the index may have made later changes without logging them.
		if !ix.Global() || ix.Created() > change.Version {
			continue
		}
		writes, _ := index.Diff(ix, change.Key, before, after)
		for _, write := range writes {
			update := &clusterv1.Update{Key: write.Key, Record: write.Stored(), Time: time}
			r.updates[ix], r.bytes = append(r.updates[ix], update), r.bytes+len(update.Key)+len(update.Record)
		}
	}
	return nil
}

func (l *leader) send(ctx context.Context, r *round) error {
	var sending errgroup.Group
	for ix, updates := range r.updates {
		send := func() error {
			responses, err := leaders.CallOwners(ctx, l.Leaders, updates, (*clusterv1.Update).GetKey, func(own []*clusterv1.Update) *clusterv1.Lead {
				deliver := &clusterv1.Deliver{Index: ix.Id, Source: r.source.FirstToken, SourceLast: r.source.LastToken, Through: r.through, Updates: own}
				return &clusterv1.Lead{Kind: &clusterv1.Lead_Deliver{Deliver: deliver}}
			})
			for _, response := range responses {
				if r.job != nil && ix.Id == r.job.Index {
					r.job.result.Mended += response.GetAligned().GetMended()
				}
			}
			return err
		}
		if len(r.updates) == 1 {
			return send()
		}
		sending.Go(send)
	}
	return sending.Wait()
}
