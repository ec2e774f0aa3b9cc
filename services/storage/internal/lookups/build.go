package lookups

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/shade"
)

const (
	// keyCost is what handling a row or an entry costs besides its size, in bytes that would take as long.
	keyCost                      = 256
	maxStepBytes, stepsPerSecond = 512 << 10, 16
	failurePause                 = time.Second
)

// Build takes the node's rows into each index that lacks them, a step of each in turn, until ctx ends. That
// goes for an index that began with its table too: rows can come before the node has heard of either.
func (s *Store) Build(ctx context.Context) {
	var listed *catalog.Snapshot
	var waiting []*schema.Index
	for ctx.Err() == nil {
		snapshot, changed := s.ring.Catalog.Watch()
		if snapshot != listed {
			listed, waiting = snapshot, slices.Clone(snapshot.TunableIndexes())
		}
		if waiting = slices.DeleteFunc(waiting, s.isBuilt); len(waiting) == 0 {
			select {
			case <-ctx.Done():
			case <-changed:
			}
		}
		for i := 0; i < len(waiting) && ctx.Err() == nil; i++ {
			cost, err := s.advance(ctx, waiting[i], false)
			if err != nil {
				s.env.Log.Debug("a backfill is put off", "table", waiting[i].Base.FullName(), "reason", fault.From(err).Name())
				lifecycle.Sleep(ctx, failurePause)
			}
			for burst := s.pace.Burst(); cost > 0 && s.pace.WaitN(ctx, min(cost, burst)) == nil; {
				cost -= burst
			}
		}
	}
}

func (s *Store) isBuilt(ix *schema.Index) bool {
	_, built := s.built.Load(ix.Id)
	return built
}

// ready reports whether an index is built. It takes the first step itself, so that the index of a new or small
// table never waits for its turn.
func (s *Store) ready(ctx context.Context, ix *schema.Index) bool {
	if !s.isBuilt(ix) {
		_, _ = s.advance(ctx, ix, true) // Build meets the same failure.
	}
	return s.isBuilt(ix)
}

// Progress returns how far an index is built: not at all, if the node does not know it or cannot tell.
func (s *Store) Progress(id uint64) *clusterv1.Build {
	if ix := indexesIn(s.ring.Catalog.Current())[id]; ix != nil {
		s.ready(context.Background(), ix)
	}
	build, _ := s.load(id)
	return build
}

func (s *Store) load(id uint64) (*clusterv1.Build, error) {
	build := &clusterv1.Build{}
	stored, err := s.engine.Get(buildKey(id))
	if err != nil {
		return build, err
	}
	return build, build.UnmarshalVT(stored)
}

// advance takes the next step of a build, unless only the first is wanted and that has been taken.
func (s *Store) advance(ctx context.Context, ix *schema.Index, onlyFirst bool) (cost int, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	build, err := s.load(ix.Id)
	begun := len(build.Cursor) > 0
	if err != nil || !s.exists(ix) || begun && onlyFirst {
		return 0, err
	}
	if !begun && !build.Done {
		// Any merge after these gets its own entries, also after a restart: the catalog is on disk.
		s.engine.AwaitMerges()
		build.Cursor = keys.TokenStart(ix.Base.Id, math.MinInt64)
	}
	if !build.Done {
		cost, err = s.takeRows(ctx, ix, build)
	}
	if err == nil && build.Done {
		s.built.Store(ix.Id, true)
	}
	return cost, err
}

// takeRows stores some rows' entries together with the cursor past them, so a crash only repeats work.
func (s *Store) takeRows(ctx context.Context, ix *schema.Index, build *clusterv1.Build) (cost int, err error) {
	ctx, span := s.env.StartTrace(ctx, "index.backfill")
	defer func() { span.End(err) }()
	span.Text("table", ix.Base.FullName())
	span.Text("index", ix.FullName())
	view, err := s.engine.View()
	if err != nil {
		return 0, err
	}
	defer view.Close()

	var entries [][]byte
	rows, snapshot := 0, s.ring.Catalog.Current()
	left := &clusterv1.Span{Start: build.Cursor, End: keys.TokenEnd(ix.Base.Id, math.MaxInt64)}
	walked, err := shade.WalkVisible(ctx, view, left, s.step, func(key, stored []byte) error {
		row, err := record.Decode(stored)
		if err != nil || !index.IsRow(key, row) {
			return err
		}
		tally, skipped := tallyFor(build, snapshot, key), false
		if entries, skipped = appendEntries(entries, ix, key, row); skipped {
			tally.Skipped++
		}
		tally.Rows, rows = tally.Rows+1, rows+1
		return nil
	})
	if err != nil {
		return 0, err
	}
	build.Cursor, build.Done = walked.Stop, walked.Stop == nil
	stored, _ := build.MarshalVT() // It has no field that can fail.
	if err := s.add(entries, &clusterv1.Entry{Key: buildKey(ix.Id), Record: stored}); err != nil {
		return 0, err
	}
	s.indexed.Add(ctx, int64(rows))
	return walked.Bytes + keyCost*max(walked.Keys, len(entries)), nil
}

// add writes entries, and anything more, atomically. Its caller holds s.writing.
func (s *Store) add(entries [][]byte, more ...*clusterv1.Entry) error {
	if len(entries) > 0 && s.engine.Full() {
		return engine.ErrFull
	}
	return s.engine.ApplyUnsynced(func(b *engine.Batch) {
		for _, entry := range entries {
			b.Set(entry, nil)
		}
		for _, entry := range more {
			b.Set(entry.Key, entry.Record)
		}
	})
}

func tallyFor(build *clusterv1.Build, snapshot *catalog.Snapshot, key []byte) *clusterv1.Tally {
	_, token, _ := keys.Locate(key)
	if count := len(build.Tallies); count == 0 || build.Tallies[count-1].LastToken < token {
		_, held := snapshot.RangeOf(key)
		build.Tallies = append(build.Tallies, &clusterv1.Tally{FirstToken: held.GetFirstToken(), LastToken: held.GetLastToken()})
	}
	return build.Tallies[len(build.Tallies)-1]
}
