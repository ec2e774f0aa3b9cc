package pass

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/schema"
)

// nextTended returns the index of a tunable table that is being tended, or else the next, or nil. A range
// without rows is not passed over: it still has its share of each node's entries to sweep.
func (p *Pass) nextTended() *schema.Index {
	if !p.State.Scrub {
		return nil
	}
	at := p.State.Tending
	for _, ix := range p.Catalog.Current().TunableIndexes() {
		left := ix.Id > at.GetIndex() || ix.Id == at.GetIndex() && len(at.Cursors) > 0
		if left && ix.Base.KeyspaceId == p.keyspace && p.inScope(ix.Base.Id) {
			return ix
		}
	}
	return nil
}

// tend has each replica take an index a step further. Each goes by its own rows, and at its own cursor.
func (p *Pass) tend(ctx context.Context, ix *schema.Index) error {
	if p.State.Tending.GetIndex() != ix.Id {
		p.State.Tending = &clusterv1.Tending{Index: ix.Id, Cursors: map[uint64][]byte{}}
		for position := range positions(p.seen.up) {
			p.State.Tending.Cursors[p.node(position)] = nil
		}
	}
	cursors := p.State.Tending.Cursors
	unfinished := p.seen.up & quorum.Where(p.held, func(replica *clusterv1.Replica) bool {
		_, listed := cursors[replica.NodeId]
		return listed
	})

	step, span := p.Env.StartSpan(ctx, "repair.index")
	span.Text("index", ix.FullName())
	answers := make([]*clusterv1.Upkept, len(p.held.Replicas))
	err := each(unfinished, func(position int) (err error) {
		tend := &clusterv1.Tend{Table: ix.Base.Id, Index: ix.Id, Cursor: cursors[p.node(position)], Limit: p.options.Pace.chunk}
		answers[position], err = p.ask(step, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Tend{Tend: tend}})
		if fault.Is(err, fault.DiskFull) && !p.options.Force {
			answers[position], err = &clusterv1.Upkept{}, nil // The next scrub finds what it lacks.
		}
		return err
	})
	span.End(err)

	next := map[uint64][]byte{}
	for position := range positions(unfinished) {
		node, answer := p.node(position), answers[position]
		if p.countTended(ctx, ix, node, answer.GetTended()); answer == nil {
			next[node] = cursors[node]
		} else if len(answer.Stop) > 0 {
			next[node] = answer.Stop
		}
	}
	if p.State.Tending.Cursors = next; err != nil {
		return err
	}
	return p.pay(ctx)
}

// countTended keeps stale entries, which are routine, out of the metric and the log of what was damaged.
func (p *Pass) countTended(ctx context.Context, ix *schema.Index, node uint64, tended *clusterv1.Tended) {
	checked, added, swept := tended.GetChecked()+tended.GetSwept(), tended.GetAdded(), tended.GetSwept()
	p.entriesChecked.Add(ctx, int64(checked))
	p.entriesMended.Add(ctx, int64(added))
	p.entriesSwept.Add(ctx, int64(swept))
	p.Counts.EntriesChecked, p.Counts.EntriesMended = p.Counts.EntriesChecked+checked, p.Counts.EntriesMended+added+swept
	if added > 0 {
		p.Env.Log.Warn("an index lacked entries, and has been mended", "index", ix.FullName(), "node", p.nodeName(node), "entries", added)
	}
}
