package consensus

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
)

var (
	errNotReady  = fault.New(fault.Unavailable, "this replica is not yet, or no longer, in service; retry")
	errCondemned = fault.New(fault.Unavailable, "this replica differs from the others, and is being rebuilt; retry")
)

// Shape is a replica under one descriptor. It is immutable.
type Shape struct {
	*clusterv1.Range
	Group *Group
	// Warrant is what to show the other replicas.
	Warrant  *clusterv1.Warrant
	majority quorum.Quorum
}

// Shape returns the descriptor in the group's Raft state, which is the authority on the range.
func (g *Group) Shape() *Shape { return g.shape.Load() }

// Range is Shape's descriptor alone.
func (g *Group) Range() *clusterv1.Range { return g.Shape().Range }

// setRange returns once no write is being admitted under the old descriptor.
func (g *Group) setRange(r *clusterv1.Range) {
	g.admitting.Lock()
	defer g.admitting.Unlock()
	g.shape.Store(&Shape{r, g, descriptor.Warrant(r), quorum.Majority(r)})
}

// Bounds returns the keys of a table that the range holds: from start up to end.
func (g *Group) Bounds(table uint64) (start, end []byte) { return bounds(g.Range(), table) }

func bounds(r *clusterv1.Range, table uint64) (start, end []byte) {
	return keys.TokenStart(table, r.FirstToken), keys.TokenEnd(table, r.LastToken)
}

// Admit runs a write of a key's tunable rows, unless its warrant is refused. The write must be in the
// engine's queue, or applied, when it returns: so once a descriptor has changed and the engine has
// synced, nothing more can land under the old one.
func (g *Group) Admit(warrant *clusterv1.Warrant, key []byte, write func() error) error {
	g.admitting.RLock()
	defer g.admitting.RUnlock()
	if err := g.Vouch(warrant, key); err != nil {
		return err
	}
	if warrant.GetFence() < g.Range().Fence {
		return catalog.ErrStale
	}
	return write()
}

// Vouch checks a warrant's epoch, and that the replica holds a key's tunable rows. A read calls it after
// it has read, since until then they could be deleted.
//
// A newer epoch is accepted, so that a replica whose log lags still serves tunable tables.
func (g *Group) Vouch(warrant *clusterv1.Warrant, key []byte) error {
	r, epoch := g.Range(), warrant.GetEpoch()
	switch {
	case g.ended.Load(), epoch >= r.Epoch && !slices.Contains(warrant.Replicas, g.self):
		return errNotReady
	case epoch != 0 && epoch < r.Epoch, !descriptor.Contains(r, key):
		return catalog.ErrStale
	default:
		return nil
	}
}

// Ended reports whether the replica has stopped for good.
func (g *Group) Ended() bool { return g.ended.Load() }

// Sound checks that the replica's ordered rows are some state that the range has had.
func (g *Group) Sound() error {
	switch {
	case g.ended.Load() || g.Applied() == 0:
		return errNotReady
	case g.Notes().Condemned:
		return errCondemned
	default:
		return nil
	}
}
