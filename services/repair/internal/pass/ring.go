// Package pass takes one range through a repair: it compares the replicas table by table, has them mend
// each other, verifies indexes, and purges what is dead. Passes over the same range may overlap.
package pass

import (
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
)

// Ring is the cluster as passes reach it. It is safe for concurrent use.
type Ring struct {
	Env     environment.Env
	Catalog *catalog.Cache

	nodes         *link.Pool
	leaders       *leaders.Caller
	scrubInterval time.Duration

	passes, compared, mended, moved metric.Int64Counter
	condemned, disputed             metric.Int64Counter
	purged, fences, expired         metric.Int64Counter
	entriesChecked, entriesMended   metric.Int64Counter
	entriesSwept                    metric.Int64Counter
}

// NewRing returns a ring whose storage nodes are reached through nodes.
func NewRing(env environment.Env, cache *catalog.Cache, nodes *link.Pool, scrubInterval time.Duration) *Ring {
	return &Ring{
		Env: env, Catalog: cache, nodes: nodes, leaders: leaders.New(cache, nodes), scrubInterval: scrubInterval,
		passes:    env.Counter("henge.repair.passes", "Passes that found or made all replicas of a range equal."),
		compared:  env.Counter("henge.repair.rows_compared", "Rows whose replicas were compared."),
		mended:    env.Counter("henge.repair.rows_mended", "Rows that a replica lacked, and took from another."),
		moved:     env.Counter("henge.repair.bytes_moved", "Bytes that passed between services for repairs, hashes included."),
		condemned: env.Counter("henge.repair.replicas_condemned", "Replicas whose ordered rows differed from a majority's."),
		disputed:  env.Counter("henge.repair.disputes", "Differences between ordered replicas on which no majority agreed."),
		purged:    env.Counter("henge.repair.rows_purged", "Tunable rows whose tombstones or expired cells were purged."),
		fences:    env.Counter("henge.repair.fences", "Fences raised for purges."),
		expired:   env.Counter("henge.repair.rows_expired", "Ordered rows whose expired cells were deleted."),

		entriesChecked: env.Counter("henge.repair.entries_checked", "Entries of indexes that were checked against their tables."),
		entriesMended:  env.Counter("henge.repair.entries_mended", "Entries of indexes that were missing, wrong or without a row."),
		entriesSwept:   env.Counter("henge.repair.entries_swept", "Stale entries deleted from indexes of tunable tables."),
	}
}

func (r *Ring) link(node uint64) link.Link {
	return r.nodes.Get(r.Catalog.Current().Endpoint(node), link.Bulk)
}

func (r *Ring) nodeName(node uint64) string { return r.Catalog.Current().Node(node).GetName() }
