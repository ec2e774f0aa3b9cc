package consensus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// Only a split and the published token map make or end a replica. A node stores its catalog before it
// uses it, and never goes back to an older one, so a replica that it has ended is never made again.

// Recover opens the groups that the disk holds, and reconciles them.
func (h *Host) Recover() error {
	stored, err := h.storedGroups()
	if err != nil {
		return err
	}
	groups := make([]*Group, len(stored))
	for i, id := range stored {
		if groups[i], err = openGroup(h, id); err != nil {
			return fmt.Errorf("open range %d of keyspace %d: %w", id.id, id.keyspace, err)
		}
	}
	h.indexing.Lock()
	h.add(groups...)
	h.indexing.Unlock()
	return h.Reconcile()
}

// Reconcile ends the replicas that the catalog has taken from the node, deletes the rows that it no
// longer holds, and starts the replicas that it has been given.
func (h *Host) Reconcile() error {
	h.reconciling.Lock()
	defer h.reconciling.Unlock()
	snapshot := h.Ring.Catalog.Current()
	if h.ctx.Err() != nil || h.revision.Swap(snapshot.Revision()) == snapshot.Revision() {
		return nil
	}
	err := h.endReplicas(snapshot)
	for _, keyspace := range snapshot.Keyspaces {
		if err == nil {
			err = errors.Join(h.sweep(keyspace), h.startReplicas(keyspace))
		}
	}
	maps.DeleteFunc(h.swept, func(keyspace uint64, _ []tokens) bool { return snapshot.KeyspaceDropped(keyspace) })
	if h.meet(snapshot); err != nil {
		h.revision.Store(0)
	}
	return err
}

// reconcileSoon is for an actor whose descriptor has changed.
func (h *Host) reconcileSoon() {
	h.revision.Store(0)
	h.Workers.Go(func() {
		if err := h.Reconcile(); err != nil {
			h.Env.Log.Error("starting or stopping Raft groups failed", "error", err)
		}
	})
}

func (h *Host) endReplicas(snapshot *catalog.Snapshot) error {
	var ended []*Group
	for _, g := range h.Groups() {
		published := descriptor.TokenMap(snapshot.Keyspace(g.id.keyspace).GetRanges()).At(g.id.first)
		removed := published.GetId() == g.id.id && published.Epoch >= g.Range().Epoch && descriptor.ByID(published, g.self) == nil
		if removed || snapshot.KeyspaceDropped(g.id.keyspace) {
			g.stop()
			ended = append(ended, g)
		}
	}
	if len(ended) == 0 {
		return nil
	}
	// The writes that they admitted must land before their rows are deleted.
	err := cmp.Or(h.Engine.Sync(), h.Engine.ApplyUnsynced(func(b *engine.Batch) {
		for _, g := range ended {
			b.Clear(g.id.key(0), g.id.key(0xff))
		}
	}))
	if err != nil {
		return err
	}
	h.indexing.Lock()
	defer h.indexing.Unlock()
	left := index(slices.DeleteFunc(slices.Clone(h.Groups()), func(g *Group) bool { return g.ended.Load() }))
	h.groups.Store(&left)
	return nil
}

// startReplicas leaves a range that overlaps a group: that is the range itself, or has yet to split.
func (h *Host) startReplicas(keyspace *clusterv1.Keyspace) error {
	h.indexing.Lock()
	defer h.indexing.Unlock()
	var started []*Group
	defer func() { h.add(started...) }()
	for _, r := range keyspace.Ranges {
		self := descriptor.On(r, h.Ring.Self)
		if self == nil || h.groups.Load().overlapping(keyspace.Id, r.FirstToken, r.LastToken) != nil {
			continue
		}
		// Any other replica has missed a split, and keeps the tunable rows that it took before that.
		if self.Role == descriptor.Joining {
			if err := h.dropRows(keyspace.Id, tokens{r.FirstToken, r.LastToken}); err != nil {
				return err
			}
		}
		var state *clusterv1.GroupState
		if r.Epoch == 1 {
			state = firstState(&clusterv1.GroupState{})
		}
		id := idOf(keyspace.Id, r)
		if err := h.Engine.ApplyUnsynced(func(b *engine.Batch) { id.found(b, r, self.Id, state) }); err != nil {
			return err
		}
		g, err := openGroup(h, id)
		if err != nil {
			return fmt.Errorf("open range %d of keyspace %s: %w", r.Id, keyspace.Name, err)
		}
		started = append(started, g)
	}
	return nil
}

// tokens is those from first to last, both included.
type tokens struct{ first, last int64 }

// sweep deletes the rows that are neither in a group nor in a range that the catalog gives the node.
func (h *Host) sweep(keyspace *clusterv1.Keyspace) error {
	var held []tokens
	for _, r := range keyspace.Ranges {
		if descriptor.On(r, h.Ring.Self) != nil {
			held = append(held, tokens{r.FirstToken, r.LastToken})
		}
	}
	h.indexing.Lock()
	for _, g := range h.Groups() {
		if g.id.keyspace == keyspace.Id {
			held = append(held, tokens{g.id.first, g.Range().LastToken})
		}
	}
	h.indexing.Unlock()

	gaps := complement(held)
	if slices.Equal(gaps, h.swept[keyspace.Id]) {
		return nil
	}
	if err := h.dropRows(keyspace.Id, gaps...); err != nil {
		return err
	}
	h.swept[keyspace.Id] = gaps
	return nil
}

func complement(held []tokens) (gaps []tokens) {
	slices.SortFunc(held, func(a, b tokens) int { return cmp.Compare(a.first, b.first) })
	next := int64(math.MinInt64)
	for _, t := range held {
		if t.first > next {
			gaps = append(gaps, tokens{next, t.first - 1})
		}
		if t.last == math.MaxInt64 {
			return gaps
		}
		next = max(next, t.last+1)
	}
	return append(gaps, tokens{next, math.MaxInt64})
}

func (h *Host) dropRows(keyspace uint64, gaps ...tokens) error {
	tables, err := h.Engine.IDs(keys.DataTag, keys.TableID(keyspace, 0, 0), keys.TableID(keyspace+1, 0, 0))
	var spans []*clusterv1.Span
	for _, table := range tables {
		for _, gap := range gaps {
			spans = append(spans, &clusterv1.Span{Start: keys.TokenStart(table, gap.first), End: keys.TokenEnd(table, gap.last)})
		}
	}
	return cmp.Or(err, h.Engine.DropSpans(spans))
}
