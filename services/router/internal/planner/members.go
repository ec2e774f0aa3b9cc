package planner

import (
	"context"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/services/router/internal/placement"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// farewellTries allows for the link to a retired node being closed under the request.
const farewellTries = 3

// members is what a term has seen of the nodes.
type members struct {
	surveyed time.Time
	// silent is how long each has been seen to be dead, and drained since when it has held nothing.
	silent  map[uint64]time.Duration
	drained map[uint64]time.Time
}

// reviewMembers marks the nodes that have died or come back, and retires those that are done.
func (t *term) reviewMembers(ctx context.Context, s *survey.Survey) error {
	old, isolated := t.members, s.Isolated()
	t.members = members{time.Now(), map[uint64]time.Duration{}, map[uint64]time.Time{}}
	// A time in which this router was paused, or waited for etcd, says nothing of the nodes.
	watched := min(time.Since(old.surveyed), 2*t.Interval+t.callPatience)

	for _, node := range s.Snapshot.Nodes {
		if silence, was := old.silent[node.Id]; !isolated && (node.State == placement.Member || node.State == placement.Leaving) && !s.Alive(node) {
			if was {
				silence += watched
			}
			t.members.silent[node.Id] = silence
		}
		var err error
		switch {
		case node.State == placement.Member && t.members.silent[node.Id] >= t.DeadAfter:
			t.Env.Log.Warn("a storage node has been down for too long; its replicas go to others", "node", node.Name)
			err = t.setState(ctx, node, placement.Absent)
		case node.State == placement.Absent && s.Up(node.Id):
			t.Env.Log.Info("a storage node is back, and takes a share again", "node", node.Name)
			err = t.setState(ctx, node, placement.Member)
		case node.State == placement.Leaving && t.members.silent[node.Id] >= t.DeadAfter && t.holdsNothing(s.Snapshot, node):
			t.Env.Log.Warn("a storage node has died while leaving; any hints that it had are given up", "node", node.Name)
			err = t.retire(ctx, node)
		case node.State == placement.Lost && t.holdsNothing(s.Snapshot, node):
			err = t.retire(ctx, node)
		case node.State == placement.Leaving && t.holdsNothing(s.Snapshot, node):
			// Only a report asked for since it was drained counts its last hints.
			since, was := old.drained[node.Id]
			if !was {
				since = time.Now()
			}
			t.members.drained[node.Id] = since
			if status := s.Status(node.Id); was && status != nil && !s.SoleCopies(node.Id) && (status.Hints == 0 || time.Since(since) > t.intervals(hintIntervals)) {
				err = t.retire(ctx, node)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *term) setState(ctx context.Context, seen *clusterv1.Node, state hengev1.NodeState) error {
	return t.update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if node := proto.CloneOf(snapshot.Node(seen.Id)); node != nil && node.State == seen.State {
			node.State = state
			change.PutNode(node)
		}
		return nil
	})
}

func (t *term) holdsNothing(snapshot *catalog.Snapshot, node *clusterv1.Node) bool {
	for _, running := range t.tasks {
		if running.To.GetId() == node.Id {
			return false
		}
	}
	for _, keyspace := range snapshot.Keyspaces {
		if snapshot.Holds(keyspace, node.Id) {
			return false
		}
	}
	return true
}

func (t *term) retire(ctx context.Context, node *clusterv1.Node) (err error) {
	ctx, span := t.Env.StartTrace(ctx, "placement.retire")
	defer func() { span.End(err) }()
	span.Text("node", node.Name)
	err = t.update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if snapshot.Node(node.Id).GetState() == node.State && t.holdsNothing(snapshot, node) {
			change.RetireNode(node)
		}
		return nil
	})
	snapshot := t.Cache.Current()
	if err != nil || !snapshot.Retired(node.Id) {
		return err
	}
	t.Env.Log.Info("a storage node has left the cluster", "node", node.Name)
	for try := 0; try < farewellTries && t.latest.Load().Up(node.Id); try++ {
		if survey.Push(ctx, t.Nodes, snapshot, []*clusterv1.Node{node}, t.callPatience) {
			break
		}
	}
	t.Nodes.Retain(t.Cache.Knows)
	return nil
}
