package consensus

import (
	"time"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/tracker"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// A log is truncated in steps of about this much, which is usually before Pebble flushes it.
const truncateEntries, truncateBytes = 128, 256 << 10

// apply makes committed entries' changes, atomically with the record that it has. It does not sync:
// what a crash loses is applied again from the log, onto the state that it was applied to before.
func (g *Group) apply(entries []*raftpb.Entry) {
	last := entries[len(entries)-1]
	state := &clusterv1.GroupState{Index: last.GetIndex(), Term: last.GetTerm(), Time: g.state.Time, Generation: g.state.Generation}
	g.must(g.host.Engine.ApplyUnsynced(func(b *engine.Batch) {
		for _, entry := range entries {
			var command clusterv1.Command
			g.must(command.UnmarshalVTUnsafe(entry.Data))
			if command.Generation > state.Generation {
				state.Generation, g.generationSeen = command.Generation, time.Now()
				b.Clear(g.Bounds(keys.RequestsOf(state.Generation).ID(g.id.keyspace)))
			}
			state.Time = max(state.Time, command.Time)
			for _, mutation := range command.Mutations {
				b.Mutate(mutation)
			}
		}
		b.Set(g.id.key(stateKey), encode(state))
		if g.logIsLong() {
			g.truncateLog(b, state.Index)
		}
	}))
	g.state = state
	g.appliedTime.Store(state.Time)
	if g.term != nil {
		g.term.applied(state.Index)
	}
}

// Bounds returns the keys of a table that the range holds: from start up to end.
func (g *Group) Bounds(table uint64) (start, end []byte) {
	held := g.Range()
	return keys.TokenStart(table, held.FirstToken), keys.TokenEnd(table, held.LastToken)
}

func (g *Group) logIsLong() bool {
	return len(g.log.summaries) >= truncateEntries || g.log.bytes >= min(truncateBytes, g.host.LogBytes)
}

func (g *Group) truncateLog(b *engine.Batch, applied uint64) {
	l := g.log
	if g.term != nil {
		g.pace.truncate = g.neededByNone(applied)
	}
	// A step must also be a fair part of what is left, or a long log would be copied again and again.
	through := min(g.pace.truncate, applied)
	if through > l.start.Index && 8*(through-l.start.Index) >= uint64(len(l.summaries)) {
		l.truncate(b, through)
	}
	if len(l.recent) > 2*truncateEntries || l.bytes > 4*truncateBytes {
		l.forget(applied)
	}
}

// A replica that is alive may be taking a large snapshot, after which it needs the log from there.
const liveLogFactor = 16

// neededByNone returns the last index that no follower worth waiting for still needs.
func (g *Group) neededByNone(applied uint64) uint64 {
	through := applied
	g.raw.WithProgress(func(replica uint64, _ raft.ProgressType, progress tracker.Progress) {
		limit := g.host.LogBytes
		if g.host.alive(g.nodeOf(replica)) {
			limit *= liveLogFactor
		}
		if g.log.bytes <= limit {
			through = min(through, max(progress.Match, progress.PendingSnapshot))
		}
	})
	return through
}
