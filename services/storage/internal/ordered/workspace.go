package ordered

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/page"
)

const (
	// maxChangedBytes bounds a log entry: a small update can rewrite a large row.
	maxChangedBytes = 4 * limits.RequestBytes
	// maxFetchedBytes bounds how long one evaluation keeps its range waiting.
	maxFetchedBytes = 3 * limits.TransactionReadBytes
)

var (
	errTooMuchWrite = fault.New(fault.LimitExceeded, "the rows that a transaction rewrites in one range take at most %d bytes; split it", maxChangedBytes)
	errTooMuchWork  = fault.New(fault.LimitExceeded, "a transaction looks at up to %d bytes in one range, deleted rows included; split it", maxFetchedBytes)
)

// workspace runs one evaluation's steps. Each sees the range as the next proposal will find it, and
// the changes of the steps before.
type workspace struct {
	leader           *leader
	ctx              context.Context
	rehearsal, trial bool
	// now and ttlFrom are those of the step being run.
	now, ttlFrom int64
	// budget is for all the steps together, since the range waits for them all.
	budget expr.Budget

	mutations []*clusterv1.Mutation
	// own holds the first `overlaid` mutations. Most evaluations never read after they write.
	own                                                     consensus.Overlay
	overlaid                                                int
	changedBytes, derivedBytes, fetchedBytes, readBytesLeft int

	lastRead struct{ key, stored []byte }

	// bridged is the write to a tunable table, if there was one, and bridgedKey that of its Unsettled record.
	bridged    *clusterv1.Apply
	bridgedKey []byte
}

// run returns the steps' results. Its own error is the node's, and says nothing of the steps.
func (w *workspace) run(steps []*clusterv1.Step, tables []*schema.Table) (results []*clusterv1.Result, err error) {
	for i, step := range steps {
		if err := w.ctx.Err(); err != nil {
			return nil, fault.From(err)
		}
		w.now, w.ttlFrom = w.leader.term.Now()
		result := &clusterv1.Result{Position: step.Position}
		switch kind := step.Kind.(type) {
		case *clusterv1.Step_Edit:
			err = w.edit(tables[i], step, result)
			// Through the statics, what an update computes from its row shows in every other.
			if err == nil && w.rehearsal && tables[i].HasStatics && len(kind.Edit.Changes) > 0 {
				err = w.dependOn(tables[i], step.Span, result)
			}
		case *clusterv1.Step_Edits:
			err = w.edits(tables[i], step, result)
		case *clusterv1.Step_Read:
			err = w.read(tables[i], kind.Read, result)
		case *clusterv1.Step_Digest:
			err = w.validate(tables[i], step.Span, kind.Digest)
		}
		if err != nil {
			failure := fault.From(err)
			if failure.Reason == fault.Internal || failure.Reason == fault.Corrupt || fault.Transient(failure) {
				return nil, err
			}
			refusing := result.Page
			if result = (&clusterv1.Result{Position: step.Position, Error: failure.Proto(), BytesBefore: result.BytesBefore}); failure.Reason == fault.ConditionFailed {
				result.Page = refusing
			}
		}
		if result.Error != nil || result.Page != nil || result.Digest != nil || result.BytesBefore != nil || result.BytesAfter > 0 {
			results = append(results, result)
		}
		if result.Error.GetReason() == fault.Conflict {
			break // Nobody will look at the other reasons.
		}
	}
	return results, nil
}

func (w *workspace) mutate(mutation *clusterv1.Mutation) error {
	w.mutations = append(w.mutations, mutation)
	if w.changedBytes += len(mutation.Key) + len(mutation.Record); w.changedBytes > maxChangedBytes {
		return errTooMuchWrite
	}
	return nil
}

// before is a page.Source of the range without the workspace's own changes.
func (w *workspace) before(span *clusterv1.Span, limit *clusterv1.Work) (*page.View, error) {
	return w.fetch(span, limit, &w.leader.term.Pending)
}

// current is a page.Source of the range with them.
func (w *workspace) current(span *clusterv1.Span, limit *clusterv1.Work) (*page.View, error) {
	if err := w.overlay(); err != nil {
		return nil, err
	}
	return w.fetch(span, limit, &w.leader.term.Pending, &w.own)
}

func (w *workspace) overlay() error {
	for ; w.overlaid < len(w.mutations); w.overlaid++ {
		if err := w.own.Add(w.mutations[w.overlaid], 0); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) fetch(span *clusterv1.Span, limit *clusterv1.Work, overlays ...*consensus.Overlay) (*page.View, error) {
	if w.fetchedBytes > maxFetchedBytes {
		return nil, errTooMuchWork
	}
	fetched, err := w.leader.Engine.Fetch(w.ctx, span, limit)
	w.fetchedBytes += paging.Weight(len(fetched.GetEntries())+int(fetched.GetDeleted()), fetched.SizeVT())
	for _, overlay := range overlays {
		if err == nil {
			err = overlay.Patch(span, fetched)
		}
	}
	if err != nil {
		return nil, err
	}
	return page.ViewOf(span, fetched), nil
}
