// Package planner carries out placement's plans, in the one router that is elected to.
//
// The election only saves work. Every step is a compare-and-set on a range's epoch or on the catalog,
// and what a planner remembers is never needed to go on, so two at once do no harm.
package planner

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
)

const electionPrefix = "/henge/planner"

const resignPatience = 500 * time.Millisecond

// The planner's patience, in intervals.
const (
	// leaseIntervals is how long a planner that has died keeps its office.
	leaseIntervals = 2
	// isolatedIntervals is how long one that cannot reach the nodes does, if another would like it.
	isolatedIntervals = 6
	// restIntervals is how long a range is left alone after a failure, and indivisibleIntervals how long it is
	// not split after no token would do.
	restIntervals, indivisibleIntervals = 3, 12
	// measureIntervals is how long the size of a new replica may be too low.
	measureIntervals = 6
	// hintIntervals is how long a drained node waits for hints that repair can do without.
	hintIntervals = 12
	// laggardIntervals is how long a move waits for replicas beyond a majority.
	laggardIntervals = 2
	// joinerIntervals is how long a joining node may be down or full.
	joinerIntervals = 6
	// A move without progress gives up its slot after stallIntervals, and is abandoned after
	// hopelessIntervals. One that waits for a snapshot, which shows none, only gives up its slot then.
	stallIntervals, hopelessIntervals = 6, 120
)

// Config sets up a Planner. router.Config describes the settings.
type Config struct {
	Env     environment.Env
	Etcd    *clientv3.Client
	Store   *catalog.Store
	Cache   *catalog.Cache
	Nodes   *link.Pool
	Leaders *leaders.Caller
	// Alongside is other work for the elected router. It returns once its context ends.
	Alongside func(context.Context)

	RangeBytes          uint64
	RangeLoad, Moves    int
	DeadAfter, Interval time.Duration
}

// Planner is a router's candidacy.
type Planner struct {
	Config
	// callPatience is how long a node has to answer.
	callPatience time.Duration

	elected, moving                                    atomic.Int64
	moved, abandoned, filledBytes, splits, leadsPassed metric.Int64Counter
}

// New returns a planner that is not yet running.
func New(config Config) *Planner {
	env := config.Env
	p := &Planner{
		Config: config, callPatience: min(max(20*config.Interval, time.Second), 5*time.Second),
		moved:       env.Counter("henge.router.moves_finished", "Moves that added, dropped or replaced a replica."),
		abandoned:   env.Counter("henge.router.moves_abandoned", "Moves that were undone."),
		filledBytes: env.Counter("henge.router.filled_bytes", "Bytes of tunable rows that moves have copied."),
		splits:      env.Counter("henge.router.splits", "Ranges split."),
		leadsPassed: env.Counter("henge.router.leads_passed", "Ranges given another preferred leader."),
	}
	env.Gauge("henge.router.planning", "1 in the router that is elected to place ranges.", p.elected.Load)
	env.Gauge("henge.router.moves", "Moves that this router is driving.", p.moving.Load)
	return p
}

func (p *Planner) intervals(count int) time.Duration { return time.Duration(count) * p.Interval }

// Run stands for election, and plans whenever it holds office, until ctx ends.
func (p *Planner) Run(ctx context.Context) {
	for ctx.Err() == nil {
		p.stand(ctx)
		lifecycle.Sleep(ctx, min(p.Interval, time.Second))
	}
}

// stand is silent about etcd's failures, which the catalog's follower reports.
func (p *Planner) stand(ctx context.Context) {
	seconds := int(math.Ceil(min(max(p.intervals(leaseIntervals), 2*time.Second), time.Minute).Seconds()))
	session, err := concurrency.NewSession(p.Etcd, concurrency.WithContext(ctx), concurrency.WithTTL(seconds))
	if err != nil {
		return
	}
	defer func() {
		session.Orphan()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), resignPatience)
		defer cancel()
		_, _ = p.Etcd.Revoke(ctx, session.Lease()) // Failing that, it expires.
	}()

	// A campaign that is cancelled waits for etcd without a limit, so nothing waits for it.
	won := make(chan bool, 1)
	go func() { won <- concurrency.NewElection(session, electionPrefix).Campaign(session.Ctx(), "") == nil }()
	select {
	case <-session.Done():
	case ok := <-won:
		if ok {
			p.elected.Store(1)
			defer p.elected.Store(0)
			newTerm(p).run(session.Ctx())
		}
	}
}

// hasRival reports whether another router stands.
func (p *Planner) hasRival(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, p.callPatience)
	defer cancel()
	response, err := p.Etcd.Get(ctx, electionPrefix+"/", clientv3.WithPrefix(), clientv3.WithCountOnly())
	return err == nil && response.Count > 1
}
