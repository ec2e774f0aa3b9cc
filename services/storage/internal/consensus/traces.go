package consensus

import (
	"bytes"
	"context"
	"slices"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
)

// maxTraced bounds the sampled proposals that a replica remembers. A follower further behind joins no trace.
const maxTraced = 128

// traced is a sampled proposal. Its trace travels beside its entry, and is never stored.
type traced struct {
	term, index uint64
	trace       []byte
}

// traces are a group's, oldest first. They belong to its actor.
type traces []traced

func (t *traces) add(term, index uint64, trace []byte) {
	if len(*t) == maxTraced {
		*t = (*t)[1:]
	}
	*t = append(*t, traced{term, index, bytes.Clone(trace)})
}

// of returns an entry's. Unless that is older than some sampled one, it looks at one at most.
func (t *traces) of(term, index uint64) (found [][]byte) {
	for _, known := range slices.Backward(*t) {
		if known.index < index {
			break
		}
		if known.index == index && known.term == term {
			found = append(found, known.trace)
		}
	}
	return found
}

// Trace has each replica's write of the last proposal join the trace of ctx, if that is sampled.
func (t *Term) Trace(ctx context.Context) {
	if trace := link.EncodeTrace(ctx); trace != nil && !t.reshaping {
		t.traces.add(t.vote.Term, t.lastIndex, trace)
	}
}

// withTraces is toWire for a message that may have sampled entries.
func (g *Group) withTraces(m *raftpb.Message) *clusterv1.RaftMessage {
	w := toWire(m)
	for i, entry := range m.Entries {
		w.Entries[i].Traces = g.traces.of(entry.GetTerm(), entry.GetIndex())
	}
	return w
}

func (g *Group) noteTraces(w *clusterv1.RaftMessage) {
	for i, entry := range w.Entries {
		if index := w.Index + 1 + uint64(i); len(entry.Traces) > 0 && g.traces.of(entry.Term, index) == nil {
			for _, trace := range entry.Traces {
				g.traces.add(entry.Term, index, trace)
			}
		}
	}
}

// traceAppend begins a span in each trace of the entries that are about to be written.
func (g *Group) traceAppend(entries []*raftpb.Entry) (spans []environment.Span) {
	for _, entry := range entries {
		for _, trace := range g.traces.of(entry.GetTerm(), entry.GetIndex()) {
			_, span := g.host.Env.StartSpan(link.WithTrace(context.Background(), trace), "raft.append")
			span.Count("log.index", int(entry.GetIndex()))
			span.Count("bytes", len(entry.Data))
			spans = append(spans, span)
		}
	}
	return spans
}
