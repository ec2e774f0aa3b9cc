// Package hints keeps the writes that other nodes missed, and delivers them when those are back.
//
// A hint is a clusterv1.Apply under the key: engine.HintTag, the node's id, a sequence number. One that
// is a write's only copy is for no node in particular: a clusterv1.Write, under the id 0.
package hints

import (
	"context"
	"encoding/binary"
	"sync"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

const anyNode = 0

var errFull = fault.New(fault.Overloaded, "no room is left for hints; bring the missing node back")

// Store is safe for concurrent use.
type Store struct {
	env    environment.Env
	engine *engine.Engine
	ring   *peers.Ring
	// limit bounds the bytes kept for each node, so that one long absence does not crowd out the rest.
	limit              int64
	delivered, dropped metric.Int64Counter
	// kept wakes the delivery.
	kept chan struct{}

	mu       sync.Mutex
	sequence uint64
	backlogs map[uint64]*backlog
}

type backlog struct {
	count, bytes int64
	// overflowed is set from the first dropped hint until the backlog has drained.
	overflowed bool
}

// Open counts the hints that the engine holds.
func Open(env environment.Env, e *engine.Engine, ring *peers.Ring, limit int64) (*Store, error) {
	s := &Store{
		env: env, engine: e, ring: ring, limit: limit, backlogs: map[uint64]*backlog{}, kept: make(chan struct{}, 1),
		delivered: env.Counter("henge.storage.hints_delivered", "Hints that their node has taken."),
		dropped:   env.Counter("henge.storage.hints_dropped", "Missed writes for which no hint could be kept."),
	}
	env.Gauge("henge.storage.hints", "Hints waiting for their nodes.", func() int64 { count, _ := s.Waiting(); return count })
	env.Gauge("henge.storage.hint_bytes", "Size of the waiting hints.", func() int64 { _, size := s.Waiting(); return size })
	all := []byte{engine.HintTag}
	return s, e.Each(all, keys.PrefixEnd(all), func(key, hint []byte) bool {
		s.account(binary.BigEndian.Uint64(key[1:]), 1, len(hint))
		s.sequence = max(s.sequence, binary.BigEndian.Uint64(key[9:]))
		return true
	})
}

func hintKey(node, sequence uint64) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64([]byte{engine.HintTag}, node), sequence)
}

// Keep stores a write for a node that missed it, and calls done once it is durable or has failed.
func (s *Store) Keep(ctx context.Context, node uint64, missed *clusterv1.Apply, done func(error)) {
	// It stays good through moves and splits, and until the next purge.
	warrant := &clusterv1.Warrant{Fence: missed.Warrant.GetFence()}
	s.keep(ctx, node, &clusterv1.Apply{Target: missed.Target, Entries: missed.Entries, RelayTo: missed.RelayTo, Warrant: warrant}, done)
}

// KeepSole is Keep for a write that too few replicas have.
func (s *Store) KeepSole(ctx context.Context, write *clusterv1.Write, done func(error)) {
	s.keep(ctx, anyNode, write, done)
}

func (s *Store) keep(ctx context.Context, node uint64, missed interface{ MarshalVT() ([]byte, error) }, done func(error)) {
	hint, err := missed.MarshalVT()
	if err == nil && s.engine.Full() {
		err = engine.ErrFull
	}
	if err != nil {
		done(err)
		return
	}
	sequence, ok := s.reserve(node, len(hint))
	if !ok {
		s.dropped.Add(ctx, 1)
		done(errFull)
		return
	}
	ctx, span := s.env.StartSpan(ctx, "hint.keep")
	s.ring.Label(span, "for", node)
	finish := func(err error) {
		if err != nil {
			s.account(node, -1, -len(hint))
			s.dropped.Add(ctx, 1)
		}
		span.End(err)
		done(err)
	}
	write := engine.Write{Sets: []*clusterv1.Entry{{Key: hintKey(node, sequence), Record: hint}}}
	if err := s.engine.Commit(ctx, write, finish); err != nil {
		finish(err)
	}
}

func (s *Store) reserve(node uint64, size int) (sequence uint64, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.backlog(node)
	if b.bytes+int64(size) > s.limit {
		if !b.overflowed && s.limit > 0 {
			s.env.Log.Warn("hints for a node are at their limit; it will miss further writes until a repair or a read brings them",
				"node", s.ring.Catalog.Current().Node(node).GetName(), "bytes", b.bytes)
		}
		b.overflowed = true
		return 0, false
	}
	b.count, b.bytes = b.count+1, b.bytes+int64(size)
	s.sequence++
	select {
	case s.kept <- struct{}{}:
	default:
	}
	return s.sequence, true
}

func (s *Store) account(node uint64, count, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.backlog(node)
	if b.count, b.bytes = b.count+int64(count), b.bytes+int64(size); b.count == 0 {
		delete(s.backlogs, node)
	}
}

func (s *Store) backlog(node uint64) *backlog {
	if s.backlogs[node] == nil {
		s.backlogs[node] = &backlog{}
	}
	return s.backlogs[node]
}

// Sole returns the number of hints that are a write's only copy.
func (s *Store) Sole() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.backlogs[anyNode]; b != nil {
		return b.count
	}
	return 0
}

// Waiting returns the number and size of the hints not yet delivered.
func (s *Store) Waiting() (count, size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.backlogs {
		count, size = count+b.count, size+b.bytes
	}
	return count, size
}
