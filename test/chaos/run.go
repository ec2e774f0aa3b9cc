package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/chaos/faults"
	"github.com/hengedb/henge/test/chaos/history"
	"github.com/hengedb/henge/test/chaos/workloads"
	"github.com/hengedb/henge/test/cluster"
)

// What a seed needs before it counts.
const (
	leastAcknowledged = 1000 // In each family.
	leastFaults       = 3
	leastTicks        = 250
)

// run is one seed.
type run struct {
	plan
	cluster  *cluster.Cluster
	client   *client.Client
	schedule *faults.Schedule
	jobs     []job
	workers  int
}

// job is a workload and what it has recorded.
type job struct {
	workloads.Workload
	history *history.History
}

// Run tests one seed, and returns its counts. If it fails, it saves what happened under dir.
func Run(t *testing.T, seed uint64, dir string) Counts {
	r, log := &run{plan: planFor(seed)}, &serviceLog{}
	t.Log(r.plan)
	t.Cleanup(func() {
		if t.Failed() {
			assert.NoError(t, r.save(dir, log))
		}
	})
	r.Log = log
	r.cluster = cluster.Start(t, r.Options)
	// Nodes that stop politely do it one by one, and wait for each other.
	defer cluster.Kill(r.cluster.Nodes...)
	r.client = r.cluster.Client(client.WithOutageBudget(cluster.Patience))
	require.NoError(t, r.prepare(t.Context()))

	require.NoError(t, r.storm())
	counts := r.counts()
	assert.NoError(t, counts.enough())
	require.NoError(t, r.eachJob(func(j job, w *workloads.Worker) error { return j.Settle(w) }))
	require.NoError(t, r.eachJob(func(j job, _ *workloads.Worker) error { return j.check() }))
	require.NoError(t, r.converge(t.Context()))
	return counts
}

func (r *run) prepare(ctx context.Context) error {
	r.schedule = &faults.Schedule{Cluster: r.cluster, Seed: r.Seed, Tick: r.Tick, Start: time.Now(), TrustedTime: r.trustedTime}
	for _, workload := range workloads.All(r.trustedTime) {
		r.jobs = append(r.jobs, job{workload, history.New(r.schedule.Start)})
		for _, table := range workload.Tables {
			if _, err := r.client.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: table}); err != nil {
				return err
			}
		}
	}
	return r.eachJob(func(j job, w *workloads.Worker) error {
		if j.Prepare == nil {
			return nil
		}
		return j.Prepare(w)
	})
}

// storm runs the clients and the faults until the seed counts, or plainly never will.
func (r *run) storm() error {
	ctx, calm := context.WithTimeout(context.Background(), cluster.Patience*slowdown)
	defer calm()
	var running sync.WaitGroup
	defer running.Wait()
	for _, j := range r.jobs {
		for _, step := range j.Clients {
			w := r.newWorker(j)
			running.Go(func() {
				// The pauses spread a seed's operations over its faults.
				for ; ctx.Err() == nil; time.Sleep(time.Duration(w.Random.Int64N(int64(r.Tick)))) {
					step(w)
				}
			})
		}
	}
	running.Go(func() {
		defer calm()
		for time.Sleep(leastTicks * r.Tick); ctx.Err() == nil && r.counts().enough() != nil; {
			time.Sleep(5 * r.Tick)
		}
	})
	return r.schedule.Run(ctx)
}

func (r *run) newWorker(j job) *workloads.Worker {
	r.workers++
	random := rand.New(rand.NewPCG(r.Seed, workerStream+uint64(r.workers)))
	return &workloads.Worker{ID: r.workers, Client: r.client, Random: random, History: j.history, Tick: r.Tick}
}

// eachJob runs do for all the workloads at once.
func (r *run) eachJob(do func(job, *workloads.Worker) error) error {
	var running sync.WaitGroup
	failures := make([]error, len(r.jobs))
	for i, j := range r.jobs {
		w := r.newWorker(j)
		running.Go(func() {
			if err := do(j, w); err != nil {
				failures[i] = fmt.Errorf("%s: %w", j.Name, err)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func (j job) check() error {
	ops := j.history.Ops()
	for _, op := range ops {
		if op.Outcome == history.Unexpected {
			return fmt.Errorf("%v failed in a way that no fault excuses: %s", op, op.Error)
		}
	}
	return j.Check(ops)
}
