package ordered

import (
	"bytes"
	"context"
	"crypto/sha256"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// maxChangedBytes bounds a log entry: a small update can rewrite a large row.
const maxChangedBytes = 4 * limits.RequestBytes

var (
	errChanged      = fault.New(fault.Conflict, "what the transaction read has changed since, and nothing was written; run it again")
	errTooMuchWrite = fault.New(fault.LimitExceeded, "the rows that a transaction rewrites in one range take at most %d bytes; split it", maxChangedBytes)
	errTooMuchRead  = fault.New(fault.LimitExceeded, "a transaction's gets return at most %d bytes; ask for fewer rows or columns", limits.ResponseBytes)
)

// workspace runs one evaluation's steps. Each sees the range as the next proposal will find it, and
// the changes of the steps before.
type workspace struct {
	leader    *leader
	ctx       context.Context
	rehearsal bool
	// now and ttlFrom are those of the step being run.
	now, ttlFrom int64
	// budget is for all the steps together, since the range waits for them all.
	budget expr.Budget

	mutations []*clusterv1.Mutation
	// own holds the first `overlaid` mutations. Most evaluations never read after they write.
	own                     consensus.Overlay
	overlaid                int
	changedBytes, readBytes int

	// bridged is the write to a tunable table, if there was one, and bridgedKey that of its Unsettled record.
	bridged    *clusterv1.Apply
	bridgedKey []byte
}

// run returns the steps' results. Its own error is the node's, and says nothing of the steps.
func (w *workspace) run(steps []*clusterv1.Step, tables []*schema.Table) (results []*clusterv1.Result, err error) {
	for i, step := range steps {
		w.now, w.ttlFrom = w.leader.term.Now()
		result := &clusterv1.Result{Position: step.Position}
		switch kind := step.Kind.(type) {
		case *clusterv1.Step_Edit:
			result.Page, err = w.edit(tables[i], step)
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
			result = &clusterv1.Result{Position: step.Position, Error: failure.Proto()}
		}
		if result.Error != nil || result.Page != nil {
			results = append(results, result)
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
	for ; w.overlaid < len(w.mutations); w.overlaid++ {
		if err := w.own.Add(w.mutations[w.overlaid], 0); err != nil {
			return nil, err
		}
	}
	return w.fetch(span, limit, &w.leader.term.Pending, &w.own)
}

func (w *workspace) fetch(span *clusterv1.Span, limit *clusterv1.Work, overlays ...*consensus.Overlay) (*page.View, error) {
	fetched, err := w.leader.Engine.Fetch(w.ctx, span, limit)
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

func (w *workspace) read(table *schema.Table, read *clusterv1.Read, result *clusterv1.Result) (err error) {
	if w.readBytes > limits.ResponseBytes {
		return errTooMuchRead
	}
	if result.Page, _, err = page.BuildAtOnce(table, read, w.now, w.current); err != nil {
		return err
	}
	if w.readBytes += result.Page.SizeVT(); w.rehearsal {
		result.Covered = paging.Covered(read.Span, result.Page.Next)
		result.Digest, err = w.digest(table, result.Covered)
	}
	return err
}

func (w *workspace) validate(table *schema.Table, span *clusterv1.Span, seen []byte) error {
	digest, err := w.digest(table, span)
	if fault.Is(err, fault.LimitExceeded) || err == nil && !bytes.Equal(digest, seen) {
		return errChanged
	}
	return err
}

// digest hashes every live row of a span, whatever a read's filter let through, so a row that has
// appeared changes it too. The span was once a page, and is given up on if it has become many.
func (w *workspace) digest(table *schema.Table, span *clusterv1.Span) ([]byte, error) {
	const maxPages = 32
	hash := sha256.New()
	add := func(key []byte, live record.Record) {
		entry, _ := (&clusterv1.Entry{Key: key, Record: live.Encode()}).MarshalVT() // It has no field that can fail.
		hash.Write(entry)
	}
	for round := range maxPages {
		v, err := w.before(span, &clusterv1.Work{Entries: limits.PageEntries, Bytes: limits.PageBytes})
		if err != nil {
			return nil, err
		}
		if len(v.Entries) > 0 {
			p, _, err := page.CutPartition(table, v.Entries, v.Start, w.now)
			if err != nil {
				return nil, err
			}
			if round == 0 && len(p.Statics.Cells) > 0 {
				add(p.Head, p.Statics)
			}
			for _, row := range p.Rows {
				add(row.Key, row.Live)
			}
		}
		if len(v.Stop) == 0 {
			return hash.Sum(nil), nil
		}
		span = paging.Resume(span, v.Stop)
	}
	return nil, fault.New(fault.LimitExceeded, "the read passes too many rows that its transaction has deleted; commit the deletes first")
}
