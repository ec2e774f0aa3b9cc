package pass

import (
	"bytes"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
)

// Options says which range a pass is over, and how it goes.
type Options struct {
	Keyspace uint64
	// Token is any of the range's.
	Token int64
	Pace  *Pace
	// Scrub reads what has not changed too. Force does so as well, and leaves out no replica.
	Scrub, Force bool
	// Table, if it is set, is the only one that is looked at, with its indexes.
	Table uint64
}

// Pass is used by one goroutine at a time.
type Pass struct {
	// State is all that is needed to resume the pass.
	State *clusterv1.Pass
	// Counts is added to as the pass goes.
	Counts *hengev1.RepairResponse

	replicas
	options Options
	seen    *glance
}

// Begin asks a range's replicas what needs doing, which costs them next to nothing.
func (r *Ring) Begin(ctx context.Context, options Options) (*Pass, error) {
	p := &Pass{options: options, Counts: &hengev1.RepairResponse{}}
	p.Ring, p.keyspace, p.held = r, options.Keyspace, r.Catalog.Current().TokenMap(options.Keyspace).At(options.Token)
	if p.held == nil {
		return nil, catalog.ErrStale
	}
	began := r.Env.Now().UnixMicro()
	var err error
	if p.seen, err = p.glance(ctx); err != nil {
		return nil, err
	}
	p.State = &clusterv1.Pass{Epoch: p.held.Epoch, Began: began, Scrub: options.Scrub || options.Force, Partial: p.seen.sound != p.voters()}
	// A pass that has to read everything anyway is as good as a scrub.
	if p.NeedsScrub() && !slices.ContainsFunc(p.seen.tableIDs(), func(table uint64) bool { return !p.seen.unread(table) }) {
		p.State.Scrub = true
	}
	return p, nil
}

// NeedsScrub reports whether the pass is not a scrub, and should be. A last one that is far in the
// future was timed by a wrong clock.
func (p *Pass) NeedsScrub() bool {
	since := p.State.Began - p.seen.scrubbed
	return !p.State.Scrub && !p.State.Partial && max(since, -since) >= p.scrubInterval.Microseconds()
}

// Range returns the descriptor that the pass is under.
func (p *Pass) Range() *clusterv1.Range { return p.held }

// Absence returns an error if a replica did not answer.
func (p *Pass) Absence() error { return p.seen.absence }

// Resume goes on from the State of an earlier pass, which may be nil. It reports false, and begins anew,
// if the replicas are not the same as then.
func (p *Pass) Resume(state *clusterv1.Pass) bool {
	gone := quorum.Set(state.GetTable().GetAmong()) &^ p.seen.comparable(state.GetTable().GetTable())
	if state.GetEpoch() != p.State.Epoch || gone != 0 || state.Partial != p.State.Partial && !p.options.Force {
		return false
	}
	state.Partial = state.Partial || p.State.Partial
	p.State = state
	return true
}

// Idle reports whether there is nothing to read or purge.
func (p *Pass) Idle() bool {
	return p.nextTable() == 0 && p.nextIndex() == nil && p.nextTended() == nil && len(p.purgeable()) == 0
}

// Step compares one chunk of rows, or verifies one of an index, and reports whether the pass is over. If it
// fails, it may be repeated.
func (p *Pass) Step(ctx context.Context) (over bool, err error) {
	if len(p.State.Cursor) == 0 {
		table := p.nextTable()
		if table == 0 {
			// Indexes come last, so that a replica with wrong rows has been found out before they are gone by.
			if ix := p.nextIndex(); ix != nil {
				return false, p.verify(ctx, ix)
			}
			if ix := p.nextTended(); ix != nil {
				return false, p.tend(ctx, ix)
			}
			return true, p.finish(ctx)
		}
		p.State.Table = &clusterv1.TableStanding{Table: table, Among: uint64(p.seen.comparable(table))}
		p.State.Cursor, p.State.Versions = keys.TokenStart(table, p.held.FirstToken), p.seen.tables[table].versions
	}
	ctx, span := p.Env.StartSpan(ctx, "repair.chunk")
	if table := p.Catalog.Current().Table(p.State.Table.Table); table != nil {
		span.Text("table", table.FullName())
	}
	err = p.compareChunk(ctx)
	if span.End(err); err != nil && p.Catalog.Current().TableDropped(p.State.Table.Table) {
		p.State.Cursor, err = nil, nil
	}
	if err != nil {
		return false, err
	}
	return false, p.pay(ctx)
}

// Label names the pass's keyspace and range in a span.
func (p *Pass) Label(span environment.Span) {
	if keyspace := p.Catalog.Current().Keyspace(p.options.Keyspace); keyspace != nil {
		span.Text("keyspace", keyspace.Name)
	}
	span.Range(p.held.Id)
}

// nextTable returns the next to read, or 0.
func (p *Pass) nextTable() uint64 {
	for _, table := range p.seen.tableIDs() {
		wanted := table > p.State.Table.GetTable() && p.inScope(table)
		possible := tunable(table) || quorum.Majority(p.held).Met(p.seen.sound)
		if wanted && possible && (p.State.Scrub || p.seen.unread(table)) {
			return table
		}
	}
	return 0
}

func (p *Pass) inScope(table uint64) bool {
	if p.options.Table == 0 || table == p.options.Table {
		return true
	}
	only := p.Catalog.Current().Table(p.options.Table)
	return only != nil && only.IndexByID(table) != nil
}

func (p *Pass) compareChunk(ctx context.Context) error {
	table, compare := p.State.Table, p.compareOrdered
	if tunable(table.Table) {
		compare = p.compareTunable
	}
	left := &clusterv1.Span{Start: p.State.Cursor, End: keys.TokenEnd(table.Table, p.held.LastToken)}
	c, err := compare(ctx, left)
	if err != nil {
		return err
	}
	rows, size := c.size()
	p.compared.Add(ctx, int64(rows))
	p.Counts.RowsCompared += uint64(rows)
	table.Due, table.Bytes = sooner(table.Due, c.assessed.Due), table.Bytes+size
	if p.State.Cursor = c.End; !bytes.Equal(c.End, left.End) {
		return nil
	}

	if known := p.seen.tables[table.Table]; known != nil {
		known.due = table.Due
	}
	p.State.Cursor = nil
	return p.attestTable(ctx)
}

// attestTable lets later passes skip the table while it stays as it was.
func (p *Pass) attestTable(ctx context.Context) error {
	table := p.State.Table
	return each(quorum.Set(table.Among), func(position int) error {
		version, listed := p.State.Versions[p.node(position)]
		if !listed {
			return nil
		}
		return p.attest(ctx, position, &clusterv1.Attest{Table: &clusterv1.TableStanding{
			Table: table.Table, Version: version, Among: table.Among, Due: table.Due, Bytes: table.Bytes,
		}})
	})
}

func (p *Pass) finish(ctx context.Context) error {
	defer p.countTraffic(ctx)
	if p.State.Partial || p.options.Table != 0 {
		return nil
	}
	attest := &clusterv1.Attest{Repaired: p.State.Began}
	if p.State.Scrub {
		attest.Scrubbed = p.State.Began
	}
	err := each(p.voters(), func(position int) error { return p.attest(ctx, position, attest) })
	if err == nil {
		p.passes.Add(ctx, 1)
	}
	return err
}

func (p *Pass) attest(ctx context.Context, position int, attest *clusterv1.Attest) error {
	_, err := p.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Attest{Attest: attest}})
	return err
}

// leaveOut goes on without some replicas.
func (p *Pass) leaveOut(set quorum.Set) {
	p.State.Table.Among, p.State.Partial = p.State.Table.Among&^uint64(set), true
}

func (p *Pass) pay(ctx context.Context) error {
	p.countTraffic(ctx)
	return p.options.Pace.pay(ctx, int(p.owed.Swap(0)))
}

func (p *Pass) countTraffic(ctx context.Context) {
	size := p.traffic.Swap(0)
	p.moved.Add(ctx, size)
	p.Counts.BytesMoved += uint64(size)
}
