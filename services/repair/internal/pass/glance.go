package pass

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/record"
)

// glance is what a range's replicas say of themselves without reading.
type glance struct {
	// up answered, and sound can have their ordered rows compared as well.
	up, sound, full quorum.Set
	// absence is why the first that did not answer did not.
	absence error
	// These are the least of the replicas'.
	scrubbed, clock int64
	horizon         uint64
	tables          map[uint64]*standing
}

// standing is how a table is, on those replicas that may hold anything of it.
type standing struct {
	// versions is by node.
	versions map[uint64]uint64
	// equal is the replicas known to have all that any of them has.
	equal quorum.Set
	due   *clusterv1.Due
}

func (r *replicas) glance(ctx context.Context) (*glance, error) {
	answers, failures := make([]*clusterv1.Upkept, len(r.held.Replicas)), make([]error, len(r.held.Replicas))
	_ = each(r.voters(), func(position int) error {
		answers[position], failures[position] = r.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Glance{Glance: &clusterv1.Glance{}}})
		return nil
	})

	g := &glance{scrubbed: math.MaxInt64, clock: math.MaxInt64, horizon: math.MaxUint64, tables: map[uint64]*standing{}}
	for position := range positions(r.voters()) {
		switch err := failures[position]; {
		case fault.Is(err, fault.StaleCatalog):
			return nil, catalog.ErrStale
		case err != nil:
			g.absence = cmp.Or(g.absence, r.absent(position, err))
		default:
			answer := answers[position].Standing
			if g.add(position, r.node(position), answer); descriptor.Newer(answer.Range, r.held) {
				r.held = answer.Range // Only by its fence.
			}
		}
	}
	if g.up == 0 {
		return nil, g.absence
	}
	// A leader sends a full replica entries only if it must.
	if quorum.Majority(r.held).Met(g.up &^ g.full) {
		g.sound &^= g.full
	}
	for _, table := range g.tables {
		if len(table.versions) < g.up.Len() {
			table.equal = 0
		}
	}
	return g, nil
}

func (r *replicas) absent(position int, err error) error {
	node := r.node(position)
	if r.link(node).Up() {
		return fault.New(fault.From(err).Reason, "%s could not be repaired: %v", r.nodeName(node), err)
	}
	return fault.New(fault.NotEnoughReplicas, "%s is down, so its replicas cannot be repaired; bring it back, or give it up with `henge node remove`", r.nodeName(node))
}

func (g *glance) add(position int, node uint64, answer *clusterv1.Standing) {
	if g.up |= quorum.Only(position); answer.Sound {
		g.sound |= quorum.Only(position)
	}
	if answer.Full {
		g.full |= quorum.Only(position)
	}
	g.scrubbed, g.clock, g.horizon = min(g.scrubbed, answer.Scrubbed), min(g.clock, answer.Clock), min(g.horizon, answer.Horizon)
	for _, table := range answer.Tables {
		if g.tables[table.Table] == nil {
			g.tables[table.Table] = &standing{versions: map[uint64]uint64{}, equal: math.MaxUint64}
		}
		s := g.tables[table.Table]
		s.versions[node], s.equal, s.due = table.Version, s.equal&quorum.Set(table.Among), sooner(s.due, table.Due)
	}
}

// comparable returns the replicas among which a table can be compared.
func (g *glance) comparable(table uint64) quorum.Set {
	if tunable(table) {
		return g.up
	}
	return g.sound
}

// unread reports whether a table has changed since it was compared, or has cells that have expired since.
func (g *glance) unread(table uint64) bool {
	s := g.tables[table]
	return g.comparable(table)&^s.equal != 0 || s.due.Expiry != 0 && s.due.Expiry <= g.clock
}

func (g *glance) tableIDs() []uint64 { return slices.Sorted(maps.Keys(g.tables)) }

func tunable(table uint64) bool {
	_, kind, _ := keys.SplitTableID(table)
	return kind == keys.TunableRows
}

func sooner(a, b *clusterv1.Due) *clusterv1.Due {
	return &clusterv1.Due{Tombstone: record.Sooner(a.GetTombstone(), b.GetTombstone()), Expiry: record.Sooner(a.GetExpiry(), b.GetExpiry())}
}
