// Package tunable serves tunable tables: a node coordinates reads and writes among a range's
// replicas at the level asked, and acts as a replica for other coordinators.
package tunable

import (
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/hints"
	"github.com/hengedb/henge/services/storage/internal/lookups"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

// Service is safe for concurrent use.
type Service struct {
	env     environment.Env
	engine  *engine.Engine
	ring    *peers.Ring
	hints   *hints.Store
	lookups *lookups.Store
	// full reports whether a node is known to have no disk space.
	full       func(node uint64) bool
	purgeDelay time.Duration

	hedges   [2]link.Hedge // By lane.
	repaired metric.Int64Counter
	// replicating counts the writes that some replica has yet to answer, or be hinted for.
	replicating sync.WaitGroup
}

// New returns the node's service.
func New(env environment.Env, e *engine.Engine, ring *peers.Ring, h *hints.Store, l *lookups.Store, full func(node uint64) bool, purgeDelay time.Duration) *Service {
	return &Service{
		env: env, engine: e, ring: ring, hints: h, lookups: l, full: full, purgeDelay: purgeDelay,
		repaired: env.Counter("henge.storage.read_repaired_rows", "Stale rows that reads have repaired."),
	}
}

// Wait returns once every write begun is on all its replicas, or in hints.
func (s *Service) Wait() { s.replicating.Wait() }
