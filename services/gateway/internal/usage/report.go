package usage

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	// Each entry rewrites three rows, so with many tables in use the pause between reports grows.
	minPause, pausePerEntry, maxPause = time.Second, 4 * time.Millisecond, 10 * time.Second
	// warnAfter is how long reports fail before that is logged.
	warnAfter = time.Minute
)

// report delivers what has been recorded, until ctx ends.
func (r *Recorder) report(ctx context.Context) {
	upToDate, warned := time.Now(), false
	for pause := minPause; lifecycle.Sleep(ctx, pause); {
		pause = min(max(time.Duration(r.collect())*pausePerEntry, minPause), maxPause)
		if err := r.outbox.drain(ctx); err == nil {
			upToDate, warned = time.Now(), false
		} else if !warned && time.Since(upToDate) > warnAfter {
			warned = true
			r.env.Log.Warn("usage is not reaching the ledger, and is kept in memory until it does", "reason", fault.From(err).Name())
		}
	}
}

// collect moves what has been recorded to the backlog, and returns how many entries that was.
func (r *Recorder) collect() int {
	r.mu.Lock()
	fresh := r.fresh
	r.fresh = map[freshKey]*sums{}
	r.mu.Unlock()
	for key, total := range fresh {
		r.outbox.backlog.add(entryKey{key.table.Definition.Keyspace, key.table.Definition.Name, key.index, key.principal, key.minute}, *total)
	}
	return len(fresh)
}
