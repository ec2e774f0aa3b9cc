package planner

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/placement"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// stalledPerSlot bounds the moves that are left half done before none begins that could wait.
const stalledPerSlot = 2

// schedule resumes the moves that descriptors hold, and then starts what placement asks for.
func (t *term) schedule(ctx context.Context, s *survey.Survey) {
	room := slots{limit: t.Moves, survey: s, byNode: map[uint64]int{}}
	for _, running := range t.tasks {
		room.count(running.Action)
	}
	stalled := 0
	for _, keyspace := range s.Snapshot.Keyspaces {
		for _, r := range s.Snapshot.TokenMap(keyspace.Id) {
			id := rangeID{keyspace.Id, r.Id}
			if r.Id == 0 || r.Phase == descriptor.Steady || t.tasks[id] != nil {
				continue
			}
			action := placement.Action{
				Keyspace: keyspace.Id, Range: r,
				To: s.Snapshot.Node(descriptor.InRole(r, descriptor.Joining).GetNodeId()), From: descriptor.InRole(r, descriptor.Leaving).GetNodeId(),
			}
			if !t.memories[id].resting() && room.take(action) {
				t.start(ctx, s, action)
			} else {
				stalled++
			}
		}
	}

	actions := placement.Next(t.describe(s))
	if len(actions) == 0 {
		return
	}
	// Nothing begins that could not be published, or that a newer catalog might not ask for.
	if latest, err := t.Store.Sync(ctx); err != nil || !samePlan(latest.Catalog, s.Snapshot.Catalog) {
		return
	}
	for _, action := range actions {
		patient := action.Cause == placement.Racks || action.Cause == placement.Balance
		if (!patient || stalled < stalledPerSlot*t.Moves) && room.take(action) {
			t.start(ctx, s, action)
		}
	}
}

// describe returns the cluster as placement sees it.
func (t *term) describe(s *survey.Survey) placement.Cluster {
	cluster := placement.Cluster{RangeBytes: t.RangeBytes}
	for _, node := range s.Snapshot.Nodes {
		status := s.Status(node.Id)
		cluster.Nodes = append(cluster.Nodes, placement.Node{Node: node, Up: status != nil, Full: status.GetDiskFull(), Damaged: status.GetDamaged()})
	}
	for _, keyspace := range s.Snapshot.Keyspaces {
		described := placement.Keyspace{ID: keyspace.Id, Replication: keyspace.Replication, Narrow: keyspace.Name == schema.SystemKeyspace}
		for _, r := range s.Snapshot.TokenMap(keyspace.Id) {
			id, summary := rangeID{keyspace.Id, r.Id}, s.Range(keyspace.Id, r)
			part := placement.Range{Range: r, Bytes: summary.Bytes, Condemned: summary.Condemned, Hot: t.loads.hot(keyspace.Id, r), Busy: r.Id == 0}
			if m := t.memories[id]; m != nil {
				part.Busy, part.Indivisible = m.resting(), time.Now().Before(m.indivisibleUntil)
				if time.Now().Before(m.measuredUntil) {
					part.Bytes = max(part.Bytes, m.bytes)
				}
			}
			if running := t.tasks[id]; running != nil {
				part.Range, part.Bytes, part.Busy = running.intended(r), max(part.Bytes, running.bytes), true
				described.Splitting = described.Splitting || running.Cause.Splits()
			}
			described.Ranges = append(described.Ranges, part)
		}
		cluster.Keyspaces = append(cluster.Keyspaces, described)
	}
	return cluster
}

// samePlan reports whether two catalogs have the same nodes and replication.
func samePlan(a, b *clusterv1.Catalog) bool {
	return slices.EqualFunc(a.Nodes, b.Nodes, func(a, b *clusterv1.Node) bool { return a.Id == b.Id && a.State == b.State }) &&
		slices.EqualFunc(a.Keyspaces, b.Keyspaces, func(a, b *clusterv1.Keyspace) bool { return a.Id == b.Id && maps.Equal(a.Replication, b.Replication) })
}

// slots bounds the moves, and apart from them the actions that copy nothing.
type slots struct {
	limit        int
	survey       *survey.Survey
	moves, quick int
	byNode       map[uint64]int
}

// take counts an action if there is room for it.
func (s *slots) take(action placement.Action) bool {
	free := s.quick < s.limit
	if action.Cause.Moves() {
		free = s.moves < s.limit && max(s.byNode[action.To.GetId()], s.byNode[action.From]) < (s.limit+1)/2
	}
	if free {
		s.count(action)
	}
	return free
}

func (s *slots) count(action placement.Action) {
	if !action.Cause.Moves() {
		s.quick++
		return
	}
	s.moves++
	// A node that is down does none of the work of being replaced.
	for _, node := range []uint64{action.To.GetId(), action.From} {
		if s.survey.Up(node) {
			s.byNode[node]++
		}
	}
}
