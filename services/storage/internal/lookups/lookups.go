// Package lookups keeps a node's entries for the indexes of tunable tables.
//
// Once an index is built here, every term of every stored cell that no tombstone hides has an entry. Other
// entries are stale, and do no harm: an entry only nominates a row.
package lookups

import (
	"bytes"
	"context"
	"sync"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

var errBuilding = fault.New(fault.IndexBuilding, "a replica is still building the index; retry")

// Store is safe for concurrent use.
type Store struct {
	env    environment.Env
	engine *engine.Engine
	ring   *peers.Ring

	pace *rate.Limiter
	step *clusterv1.Work
	// writing is held to add entries other than with a merge, and to drop an index, so that none outlives that.
	writing sync.Mutex
	// built has the ids of the indexes that are known to be done.
	built sync.Map

	indexed, swept metric.Int64Counter
}

// Open has the engine add entries with every merge from now on. Builds read that many bytes a second.
func Open(env environment.Env, e *engine.Engine, ring *peers.Ring, buildBytes int64) *Store {
	size := min(maxStepBytes, buildBytes/stepsPerSecond+1)
	s := &Store{
		env: env, engine: e, ring: ring,
		pace:    rate.NewLimiter(rate.Limit(buildBytes), int(size)),
		step:    &clusterv1.Work{Entries: uint32(size/keyCost + 1), Bytes: uint64(size)},
		indexed: env.Counter("henge.storage.backfilled_rows", "Rows read to build indexes of tunable tables."),
		swept:   env.Counter("henge.storage.swept_entries", "Stale entries deleted from indexes of tunable tables."),
	}
	e.Derive(s.entriesOfMerge)
	return s
}

func (s *Store) entriesOfMerge(key, operand []byte) (entries [][]byte) {
	id, _, _ := keys.Locate(key)
	table := s.ring.Catalog.Current().Table(id)
	if table == nil || len(table.Indexes) == 0 {
		return nil
	}
	written, err := record.Decode(operand)
	if err != nil {
		return nil // The row's reads will fail.
	}
	for _, ix := range table.Indexes {
		entries, _ = appendEntries(entries, ix, key, written)
	}
	return entries
}

// Nominate returns the keys in a fetch's span that have entries under its term.
func (s *Store) Nominate(ctx context.Context, fetch *clusterv1.Fetch) (*clusterv1.Fetched, error) {
	ix := s.find(fetch.Target.TableId, fetch.Lookup.Index)
	if ix == nil {
		return nil, catalog.ErrStale
	}
	if !s.ready(ctx, ix) {
		return nil, errBuilding
	}
	prefix, fetched := termPrefix(ix, index.TermOf(fetch.Lookup)), &clusterv1.Fetched{}
	walked, err := s.engine.Walk(entrySpan(ix, prefix, fetch.Span), fetch.Limit, func(entry, _ []byte) error {
		fetched.Entries = append(fetched.Entries, &clusterv1.Entry{Key: rowOf(ix, entry)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if fetched.Deleted = uint32(max(walked.Keys-len(fetched.Entries), 0)); bytes.HasPrefix(walked.Stop, prefix) {
		fetched.Stop = rowOf(ix, walked.Stop)
	}
	// Until they were read, the entries could be deleted.
	if !s.exists(ix) {
		return nil, catalog.ErrStale
	}
	return fetched, nil
}

// find returns an index as the node knows it now, or nil.
func (s *Store) find(table, id uint64) *schema.Index {
	if t := s.ring.Catalog.Current().Table(table); t != nil {
		return t.IndexByID(id)
	}
	return nil
}

func (s *Store) exists(ix *schema.Index) bool { return s.find(ix.Base.Id, ix.Id) != nil }

// indexesIn returns those of all tunable tables, by id.
func indexesIn(snapshot *catalog.Snapshot) map[uint64]*schema.Index {
	indexes := map[uint64]*schema.Index{}
	for _, ix := range snapshot.TunableIndexes() {
		indexes[ix.Id] = ix
	}
	return indexes
}
