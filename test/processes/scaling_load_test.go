//go:build linux

package processes

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

// Each worker has an ordered table and a tunable one. So many budgets are sure to fall to every metering service.
const loadWorkers = 10

// steadyLoad is reads, writes and transactions, none of which is repeated except by the client.
type steadyLoad struct {
	t       *testing.T
	db      *client.Client
	working *errgroup.Group
	// failed ends at the first error.
	failed   context.Context
	stopping atomic.Bool
	// rounds counts each worker's, all of whose writes were acknowledged.
	rounds [loadWorkers]atomic.Int64
}

// slowed stretches a time under the race detector.
func slowed(usual time.Duration) time.Duration {
	if program.Racing() {
		return 10 * usual
	}
	return usual
}

func tablesOf(worker int) (ordered, tunable string) {
	return fmt.Sprint("ordered", worker), fmt.Sprint("tunable", worker)
}

func startLoad(t *testing.T, db *client.Client) *steadyLoad {
	l := &steadyLoad{t: t, db: db}
	l.working, l.failed = errgroup.WithContext(t.Context())
	t.Cleanup(func() { _ = l.working.Wait() }) // The test's context has ended them.
	for worker := range loadWorkers {
		ordered, tunable := tablesOf(worker)
		for name, mode := range map[string]hengev1.Mode{ordered: hengev1.Mode_MODE_ORDERED, tunable: hengev1.Mode_MODE_TUNABLE} {
			_, err := db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
				Name: name, Mode: mode, PartitionKey: []string{"id"}, Columns: []*hengev1.Column{{Name: "id", Type: "bigint"}, {Name: "n", Type: "bigint"}},
			}})
			require.NoError(t, err)
			_, err = db.Capacity().SetCapacity(t.Context(), &hengev1.SetCapacityRequest{Table: name, Capacity: &hengev1.Capacity{
				Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: 10_000, WriteUnits: 10_000}},
			}})
			require.NoError(t, err)
		}
	}
	for worker := range loadWorkers {
		l.working.Go(func() error {
			// The pause leaves the cluster, and other tests, some of the machine.
			for ; !l.stopping.Load(); time.Sleep(slowed(50 * time.Millisecond)) {
				if err := l.round(worker, l.rounds[worker].Load()); err != nil {
					return fmt.Errorf("%s: worker %d: %w", time.Now().Format(time.StampMilli), worker, err)
				}
				l.rounds[worker].Add(1)
			}
			return nil
		})
	}
	return l
}

func keyOf(id int64) client.Columns { return client.Columns{"id": client.Number(fmt.Sprint(id))} }

// round makes a tunable row, and adds 1 three times to the ordered table, so that a write which is lost or applied twice shows.
func (l *steadyLoad) round(worker int, n int64) error {
	ctx := l.t.Context()
	ordered, tunable := tablesOf(worker)
	add := func(id int64) *hengev1.UpdateRequest {
		return &hengev1.UpdateRequest{Table: ordered, Key: keyOf(id), Changes: []*hengev1.Change{{Column: "n", Action: hengev1.Action_ACTION_ADD, Value: client.Number("1")}}}
	}
	if _, err := l.db.Put(ctx, &hengev1.PutRequest{Table: tunable, Row: keyOf(n)}); err != nil {
		return fmt.Errorf("put: %w", err)
	}
	if _, err := l.db.Update(ctx, add(n)); err != nil {
		return fmt.Errorf("update: %w", err)
	}
	if err := l.db.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{client.UpdateItem(add(n)), client.UpdateItem(add(-1))}}); err != nil {
		return fmt.Errorf("transaction: %w", err)
	}
	for table, wanted := range map[string]int64{ordered: 2, tunable: 0} {
		if row, err := l.db.Get(ctx, &hengev1.GetRequest{Table: table, Key: keyOf(n)}); err != nil {
			return fmt.Errorf("get of %s: %w", table, err)
		} else if row == nil || row.Columns["n"].GetBigint() != wanted {
			return fmt.Errorf("row %d of %s is %v", n, table, row)
		}
	}
	return nil
}

// await is like program.Eventually, but ends at the load's first error. It waits for longer, since a condition may take dozens of moves.
func (l *steadyLoad) await(what string, condition func() bool) {
	l.t.Helper()
	for deadline := time.Now().Add(5 * program.Patience); !condition(); time.Sleep(slowed(20 * time.Millisecond)) {
		require.NoError(l.t, context.Cause(l.failed), "while waiting until %s", what)
		require.True(l.t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// goesOn returns once every worker has made a whole round since the call.
func (l *steadyLoad) goesOn() {
	l.t.Helper()
	var before [loadWorkers]int64
	for worker := range before {
		before[worker] = l.rounds[worker].Load()
	}
	for worker, rounds := range before {
		l.await("the load goes on", func() bool { return l.rounds[worker].Load() > rounds+1 })
	}
}

// stop requires the tables to hold exactly what was acknowledged.
func (l *steadyLoad) stop() {
	l.stopping.Store(true)
	require.NoError(l.t, l.working.Wait())
	for worker := range loadWorkers {
		rounds := l.rounds[worker].Load()
		counted, made := map[int64]int64{-1: rounds}, map[int64]int64{}
		for n := range rounds {
			counted[n], made[n] = 2, 0
		}
		ordered, tunable := tablesOf(worker)
		for table, wanted := range map[string]map[int64]int64{ordered: counted, tunable: made} {
			found := map[int64]int64{}
			for row, err := range l.db.Scan(l.t.Context(), &hengev1.ScanRequest{Table: table}) {
				require.NoError(l.t, err)
				found[row.Columns["id"].GetBigint()] = row.Columns["n"].GetBigint()
			}
			require.Equal(l.t, wanted, found, table)
		}
	}
}
