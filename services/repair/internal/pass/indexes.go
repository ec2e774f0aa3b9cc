package pass

import (
	"cmp"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// How many entries are listed at once. A leader keeps writes waiting while it judges those of a local index.
const globalSuspects, localSuspects = 1024, 128

// nextIndex returns the one that is being verified, or else the next, or nil.
func (p *Pass) nextIndex() (next *schema.Index) {
	if !p.State.Scrub || !quorum.Majority(p.held).Met(p.seen.sound) {
		return nil
	}
	snapshot := p.Catalog.Current()
	if entries := snapshot.Table(p.State.Index); entries != nil && len(p.State.IndexCursor) > 0 {
		return entries.IndexOf
	}
	// Where the range has neither rows nor entries, there is nothing to verify.
	for id := range p.seen.tables {
		table := snapshot.Table(id)
		if table == nil || !table.Ordered() || !p.inScope(id) {
			continue
		}
		indexes := table.Indexes
		if table.IndexOf != nil {
			indexes = []*schema.Index{table.IndexOf}
		}
		for _, ix := range indexes {
			if !ix.Building() && ix.Id > p.State.Index && (next == nil || ix.Id < next.Id) {
				next = ix
			}
		}
	}
	return next
}

// verify takes an index a chunk further: through its table's rows in the range, and then through its own entries.
func (p *Pass) verify(ctx context.Context, ix *schema.Index) error {
	if p.State.Index != ix.Id {
		p.State.Index, p.State.IndexCursor = ix.Id, keys.TokenStart(ix.Base.Id, p.held.FirstToken)
	}
	table, _, _ := keys.Locate(p.State.IndexCursor)
	left := &clusterv1.Span{Start: p.State.IndexCursor, End: keys.TokenEnd(table, p.held.LastToken)}
	check := p.checkRows
	if table == ix.Id {
		check = p.checkEntries
	}
	step, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	step, span := p.Env.StartSpan(step, "repair.index")
	span.Text("index", ix.FullName())
	stop, err := check(step, ix, left)
	span.End(err)

	switch now := p.Catalog.Current().Table(ix.Id); {
	case err != nil && now != nil && now.IndexOf.Base.Version == ix.Base.Version:
		return err
	case err != nil:
		// The table has been altered or dropped, and the next step goes by that.
	case len(stop) == 0 && table != ix.Id:
		p.State.IndexCursor = keys.TokenStart(ix.Id, p.held.FirstToken)
	default:
		p.State.IndexCursor = stop
	}
	return p.pay(ctx)
}

// checkRows has the entries written that the first rows of a span lack, and returns where it stopped.
func (p *Pass) checkRows(ctx context.Context, ix *schema.Index, span *clusterv1.Span) ([]byte, error) {
	lead := alignment(ix, span, nil)
	lead.Key = span.Start
	p.traffic.Add(int64(lead.SizeVT()))
	response, err := p.leaders.Call(ctx, link.Bulk, lead)
	if err != nil {
		return nil, err
	}
	p.countEntries(ctx, ix, response.Aligned.Entries, response.Aligned)
	return response.Aligned.Stop, nil
}

// checkEntries has those of the first entries of a span deleted that no row calls for, and returns where it stopped.
func (p *Pass) checkEntries(ctx context.Context, ix *schema.Index, span *clusterv1.Span) ([]byte, error) {
	limit := &clusterv1.Work{Entries: min(p.options.Pace.chunk.Entries, globalSuspects), Bytes: p.options.Pace.chunk.Bytes}
	if !ix.Global() {
		limit.Entries = min(limit.Entries, localSuspects)
	}
	lister := first(p.seen.sound)
	listed, err := p.ask(ctx, lister, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_ListEntries{ListEntries: &clusterv1.ListEntries{Span: span, Limit: limit}}})
	if fault.Is(err, fault.StaleCatalog) {
		p.Catalog.Pull(ctx, p.link(p.node(lister)))
	}
	if err != nil {
		return nil, err
	}

	rowOf := func(entry *clusterv1.Entry) []byte {
		held, _ := record.Decode(entry.Record) // It is empty unless the entry has an exact key.
		return index.RowKey(ix, index.Entry{Key: entry.Key, Record: held})
	}
	responses, err := leaders.CallOwners(ctx, p.leaders, listed.Rows, rowOf, func(suspects []*clusterv1.Entry) *clusterv1.Lead {
		lead := alignment(ix, nil, suspects)
		p.traffic.Add(int64(lead.SizeVT()))
		return lead
	})
	for _, response := range responses {
		// The entries that stay are counted with their rows.
		aligned := cmp.Or(response.GetAligned(), &clusterv1.Aligned{})
		p.countEntries(ctx, ix, aligned.Mended, aligned)
	}
	return listed.Stop, err
}

func alignment(ix *schema.Index, rows *clusterv1.Span, suspects []*clusterv1.Entry) *clusterv1.Lead {
	target := &clusterv1.Target{TableId: ix.Base.Id, TableVersion: ix.Base.Version}
	return &clusterv1.Lead{Kind: &clusterv1.Lead_Align{Align: &clusterv1.Align{Target: target, Index: ix.Id, Span: rows, Suspects: suspects}}}
}

func (p *Pass) countEntries(ctx context.Context, ix *schema.Index, checked uint64, aligned *clusterv1.Aligned) {
	p.owed.Add(entryCost + int64(aligned.Bytes+rowCost*max(aligned.Rows, aligned.Entries)))
	p.entriesChecked.Add(ctx, int64(checked))
	p.entriesMended.Add(ctx, int64(aligned.Mended))
	p.Counts.EntriesChecked, p.Counts.EntriesMended = p.Counts.EntriesChecked+checked, p.Counts.EntriesMended+aligned.Mended
	if aligned.Mended > 0 {
		p.Env.Log.Warn("an index differed from its table, and has been mended", "index", ix.FullName(), "range", p.held.Id, "entries", aligned.Mended)
	}
}
