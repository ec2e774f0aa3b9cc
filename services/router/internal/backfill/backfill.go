// Package backfill takes the rows that a table already has into a new index, or gives them timers for a new
// expiry column. The elected router runs it. It only paces and remembers: leaders do the work or, for a
// tunable table, each node does its own.
package backfill

import (
	"context"
	"math"
	"time"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

// Config sets up a Builder.
type Config struct {
	Env     environment.Env
	Store   *catalog.Store
	Cache   *catalog.Cache
	Nodes   *link.Pool
	Leaders *leaders.Caller
	// Bytes is how much all backfills together read each second.
	Bytes int64
	// Pause is the rest after a failure, and the time between two records of progress.
	Pause time.Duration
}

// Builder is used by one term of office at a time.
type Builder struct {
	Config
	pace *rate.Limiter
	rows metric.Int64Counter
}

// New returns a builder that is not yet running.
func New(config Config) *Builder {
	return &Builder{
		Config: config, pace: rate.NewLimiter(rate.Limit(config.Bytes), maxChunkCost),
		rows: config.Env.Counter("henge.router.backfilled_rows", "Rows read to build indexes."),
	}
}

// Run gives each backfill a chunk in turn, until ctx ends. Two routers that overlap only repeat work.
func (b *Builder) Run(ctx context.Context) {
	stored, err := b.Store.Backfills(ctx)
	for ; err != nil; stored, err = b.Store.Backfills(ctx) {
		if !lifecycle.Sleep(ctx, b.Pause) {
			return
		}
	}
	jobs := make(map[uint64]*job, len(stored))
	for id, progress := range stored {
		jobs[id] = &job{Backfill: progress}
	}
	var listed *catalog.Snapshot
	for ctx.Err() == nil {
		snapshot, changed := b.Cache.Watch()
		if snapshot != listed {
			listed = snapshot
			b.list(ctx, snapshot, jobs)
		}
		if b.turn(ctx, jobs) {
			continue
		}
		var rested <-chan time.Time
		if len(jobs) > 0 {
			rested = time.After(b.Pause)
		}
		select {
		case <-ctx.Done():
		case <-changed:
		case <-rested:
		}
	}
}

// list makes the jobs those that a catalog calls for.
func (b *Builder) list(ctx context.Context, snapshot *catalog.Snapshot, jobs map[uint64]*job) {
	wanted := map[uint64]bool{}
	want := func(id uint64, table *schema.Table, index uint64) {
		if wanted[id] = true; jobs[id] == nil {
			jobs[id] = &job{Backfill: &clusterv1.Backfill{Id: id, Cursor: keys.TokenStart(table.Id, math.MinInt64), Status: &hengev1.IndexStatus{Building: true}}}
		}
		jobs[id].table, jobs[id].index = table, index
	}
	for _, stored := range snapshot.Tables {
		table := snapshot.Table(stored.Id)
		if table.Definition.GetExpiry().GetStatus().GetBuilding() {
			want(catalog.ExpiryBackfill(stored), table, 0)
		}
		for _, ix := range table.Indexes {
			if ix.Building() {
				want(ix.Id, table, ix.Id)
			}
		}
	}
	for id := range jobs {
		if !wanted[id] {
			delete(jobs, id)
			_ = b.Store.StoreBackfill(ctx, id, nil) // The next term of office tries again.
		}
	}
}

// turn reports whether any job got further.
func (b *Builder) turn(ctx context.Context, jobs map[uint64]*job) (progressed bool) {
	for _, j := range jobs {
		if time.Now().Before(j.restsUntil) || ctx.Err() != nil {
			continue
		}
		began := time.Now()
		if err := b.advance(ctx, j); err != nil {
			// One that is slow to fail leaves most of the time to the others.
			if j.restsUntil = time.Now().Add(b.Pause); len(jobs) > 1 {
				j.restsUntil = j.restsUntil.Add(4 * time.Since(began))
			}
			b.Env.Log.Debug("a backfill is put off", "table", j.table.FullName(), "reason", fault.From(err).Name())
		} else {
			progressed = true
		}
	}
	return progressed
}
