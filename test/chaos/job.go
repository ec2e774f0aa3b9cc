package chaos

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/test/chaos/history"
	"github.com/hengedb/henge/test/chaos/workloads"
)

// job is a workload and what it has recorded.
type job struct {
	workloads.Workload
	history *history.History
	// pause is the longest that a client waits between steps, so that they spread over the faults.
	pause atomic.Int64
}

func (r *run) newWorker(j *job) *workloads.Worker {
	r.workers++
	random := rand.New(rand.NewPCG(r.Seed, workerStream+uint64(r.workers)))
	w := &workloads.Worker{ID: r.workers, Client: r.client, Random: random, History: j.history, Tick: r.Tick}
	for i := range r.Gateways {
		w.CQLAddresses = append(w.CQLAddresses, r.cluster.CQLAddress(i))
	}
	return w
}

// eachJob runs do for all the workloads at once.
func (r *run) eachJob(do func(*job, *workloads.Worker) error) error {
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

func (j *job) check() error {
	ops := j.history.Ops()
	for _, op := range ops {
		if op.Outcome == history.Unexpected {
			return fmt.Errorf("%v failed in a way that no fault excuses: %s", op, op.Error)
		}
	}
	return j.Check(ops)
}
