package ordered

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// How much of a table one Align reads. Less is read on the actor, which keeps writes waiting meanwhile.
var (
	backgroundAlign = &clusterv1.Work{Entries: 1024, Bytes: 1 << 20}
	actorAlign      = &clusterv1.Work{Entries: 128, Bytes: 256 << 10}
)

// job is an Align in progress.
type job struct {
	*request
	*clusterv1.Align
	// span is the part of the request's that is in this range.
	span   *clusterv1.Span
	limit  *clusterv1.Work
	result *clusterv1.Aligned
}

func (l *leader) align(r *request, align *clusterv1.Align) {
	table, err := l.table(align.Target)
	if err = cmp.Or(err, l.behind(), l.term.Backlog(), l.term.Room()); err != nil {
		r.fail(err)
		return
	}
	ix := table.IndexByID(align.Index)
	j := &job{request: r, Align: align, span: align.Span, limit: actorAlign, result: &clusterv1.Aligned{}}
	if _, end := l.term.Bounds(table.Id); j.span != nil && bytes.Compare(end, j.span.End) < 0 {
		j.span, j.result.Stop = &clusterv1.Span{Start: j.span.Start, End: end}, end
	}
	switch {
	case ix == nil && align.Index != 0 || !table.Ordered():
		r.fail(catalog.ErrStale)
	case ix != nil && slices.ContainsFunc(align.Suspects, func(suspect *clusterv1.Entry) bool { return !l.holdsRowOf(ix, suspect) }):
		r.refuse(l.term.Under.Range)
	case l.inForce < table.Version:
		// Only once the floor is logged is every later change sure to reach the index, and every earlier one applied.
		l.term.Propose(l.raiseFloor(table), func(err error) {
			if err != nil {
				r.fail(err)
				return
			}
			l.inForce = max(l.inForce, table.Version)
			l.align(r, align)
		})
	case ix != nil && ix.Global():
		f := l.feed(table.Id)
		j.limit, f.jobs = backgroundAlign, append(f.jobs, j)
		l.pump(f)
	default:
		l.alignHere(j, table, ix)
	}
}

func (l *leader) holdsRowOf(ix *schema.Index, suspect *clusterv1.Entry) bool {
	key, err := rowOf(ix, suspect)
	return err == nil && descriptor.Contains(l.term.Under.Range, key)
}

func rowOf(ix *schema.Index, entry *clusterv1.Entry) ([]byte, error) {
	held, err := decode(entry.Record)
	return index.RowKey(ix, index.Entry{Key: entry.Key, Record: held}), err
}

// alignHere is for a local index or, without one, for timers.
func (l *leader) alignHere(j *job, table *schema.Table, ix *schema.Index) {
	view, err := l.Engine.View()
	if err != nil {
		j.fail(err)
		return
	}
	defer view.Close()
	var d derived
	if ix == nil {
		err = j.rows(view, &l.term.Pending, func(key []byte, row record.Record) int {
			l.setTimer(&d, table.Id, key, l.dueOf(table, row))
			return len(key)
		})
	} else if states, failed := j.entries(ix, view, &l.term.Pending); failed != nil {
		err = failed
	} else {
		d.mutations, err = l.differing(states, nil)
		j.result.Mended = uint64(len(d.mutations))
	}
	if err != nil {
		j.fail(err)
		return
	}
	l.propose(d, nil, func(err error) { j.answer(&clusterv1.Response{Aligned: j.result}, err) })
}

// rows visits those of the job's span, as they are with an overlay, which may be nil. A row that is only in
// the overlay was written under the job's version already. The visitor returns how many bytes it has made.
func (j *job) rows(view *engine.View, pending *consensus.Overlay, visit func(key []byte, row record.Record) int) error {
	made := 0
	walked, err := view.Walk(j.span, j.limit, func(key, stored []byte) error {
		if made >= roundBytes {
			j.result.Stop = bytes.Clone(key)
			return errEnough
		}
		row, err := decode(overlaid(pending, key, stored))
		if err == nil {
			made, j.result.Rows = made+visit(key, row), j.result.Rows+1
		}
		return err
	})
	if j.result.Bytes = uint64(walked.Bytes); walked.Stop != nil {
		j.result.Stop = walked.Stop
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func overlaid(pending *consensus.Overlay, key, stored []byte) []byte {
	if pending != nil {
		if newer, ok := pending.Get(key); ok {
			return newer
		}
	}
	return stored
}

// entries returns how the entries that the job is about must be.
func (j *job) entries(ix *schema.Index, view *engine.View, pending *consensus.Overlay) (states []*clusterv1.Update, err error) {
	if j.span != nil {
		err = j.rows(view, pending, func(key []byte, row record.Record) (made int) {
			entries, err := index.Entries(ix, key, row)
			if err != nil {
				j.result.Skipped++
			}
			for _, entry := range entries {
				state := &clusterv1.Update{Key: entry.Key, Record: entry.Encode()}
				states, made = append(states, state), made+len(state.Key)+len(state.Record)
			}
			return made
		})
	}
	j.result.Entries = uint64(len(states) + len(j.Suspects))
	for i := 0; i < len(j.Suspects) && err == nil; i++ {
		var wanted bool
		if wanted, err = j.wanted(ix, view, pending, j.Suspects[i]); !wanted {
			states = append(states, &clusterv1.Update{Key: j.Suspects[i].Key})
		}
	}
	return states, err
}

func (j *job) wanted(ix *schema.Index, view *engine.View, pending *consensus.Overlay, suspect *clusterv1.Entry) (bool, error) {
	key, err := rowOf(ix, suspect)
	if err != nil {
		return false, err
	}
	stored, err := view.Get(key)
	if err != nil {
		return false, err
	}
	j.result.Bytes += uint64(len(key) + len(stored))
	row, err := decode(overlaid(pending, key, stored))
	return index.Has(ix, key, row, suspect.Key), err
}
