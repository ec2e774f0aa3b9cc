package pass

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
)

// A fence makes the writes in flight start again, so one serves many tombstones.
const fenceRows, fenceBytes = 64 << 10, 8 << 20

// purgeable returns the tables with tombstones that are old enough, if every replica can take part.
func (p *Pass) purgeable() []uint64 {
	if p.held.Phase != descriptor.Steady || p.seen.sound|p.seen.full != p.voters() {
		return nil
	}
	return slices.DeleteFunc(p.seen.tableIDs(), func(table uint64) bool {
		dead := p.seen.tables[table].due.GetTombstone()
		return dead == 0 || dead >= p.seen.horizon
	})
}

// Purge removes the tombstones and expired cells that the pass, or an earlier one, has found.
//
// Each batch is first made durable on every replica. Then the fence is raised, which makes them all
// refuse whatever was copied or held back before that. Only then does any of them let go of it.
func (p *Pass) Purge(ctx context.Context) (err error) {
	tables := p.purgeable()
	if len(tables) == 0 {
		return nil
	}
	ctx, span := p.Env.StartSpan(ctx, "repair.purge")
	defer func() { span.End(err) }()
	// It is checked again where it matters. Here it only spares the work.
	if err := p.checkNoSoleCopies(ctx); err != nil {
		return err
	}
	b := &buried{Pass: p}
	for _, table := range tables {
		if err := b.addTable(ctx, table); err != nil {
			return err
		}
	}
	return b.purge(ctx)
}

// buried is tombstones that every replica has taken under the pass's descriptor.
type buried struct {
	*Pass
	lists       [][]*clusterv1.Entry
	rows, bytes int
}

func (b *buried) addTable(ctx context.Context, table uint64) error {
	for start := keys.TokenStart(table, b.held.FirstToken); len(start) > 0; {
		list := &clusterv1.ListDead{Span: &clusterv1.Span{Start: start, End: keys.TokenEnd(table, b.held.LastToken)}, Horizon: b.seen.horizon}
		listed, err := b.ask(ctx, first(b.voters()), &clusterv1.Upkeep{Step: &clusterv1.Upkeep_ListDead{ListDead: list}})
		if err != nil {
			return err
		}
		if err := b.add(ctx, listed.Dead); err != nil {
			return err
		}
		if err := b.pay(ctx); err != nil {
			return err
		}
		start = listed.Stop
	}
	return nil
}

func (b *buried) add(ctx context.Context, dead *clusterv1.Bury) error {
	if len(dead.GetEntries()) == 0 {
		return nil
	}
	err := each(b.voters(), func(position int) error {
		_, err := b.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Bury{Bury: dead}})
		return err
	})
	if err != nil {
		return err
	}
	b.lists, b.rows, b.bytes = append(b.lists, dead.Entries), b.rows+len(dead.Entries), b.bytes+dead.SizeVT()
	if b.rows < fenceRows && b.bytes < fenceBytes {
		return nil
	}
	return b.purge(ctx)
}

func (b *buried) purge(ctx context.Context) error {
	if len(b.lists) == 0 {
		return nil
	}
	if err := b.raiseFence(ctx); err != nil {
		return err
	}
	for _, entries := range b.lists {
		for position := range positions(b.voters()) {
			if err := b.purgeOn(ctx, position, entries); err != nil {
				return err
			}
		}
		b.purged.Add(ctx, int64(len(entries)))
	}
	*b = buried{Pass: b.Pass}
	return nil
}

func (b *buried) purgeOn(ctx context.Context, position int, entries []*clusterv1.Entry) error {
	for left := (&clusterv1.Purge{Entries: entries}); len(left.Entries) > 0; {
		done, err := b.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Purge{Purge: left}})
		if err != nil {
			return err
		}
		if err := b.pay(ctx); err != nil {
			return err
		}
		left = &clusterv1.Purge{Entries: left.Entries[done.Purged:], From: done.Stop}
	}
	return nil
}
