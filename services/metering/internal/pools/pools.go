// Package pools leases each budget's capacity to the gateways, and scales it.
//
// Every instance has a pool for every limit, and serves whichever gateways come to it. So taking over from
// another needs no agreement.
package pools

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lease"
)

// gatewayMemory is how long a silent gateway is still counted.
const gatewayMemory = time.Minute

// Pools is safe for concurrent use.
type Pools struct {
	env      environment.Env
	cache    *catalog.Cache
	etcd     *clientv3.Client
	issuer   uint64
	began    time.Time
	scalings metric.Int64Counter

	mu sync.Mutex
	// accounts has one for each budget of snapshot, by its id.
	snapshot *catalog.Snapshot
	accounts map[uint64]*account
	// gateways has when each last renewed anything.
	gateways map[uint64]time.Duration
	peers    peers
	history  history
}

// account is a budget with its pools, which are nil where there is no limit.
type account struct {
	budget *clusterv1.Budget
	pools  [len(capacity.Directions)]*lease.Pool
}

// New returns pools for the budgets in the catalog.
func New(env environment.Env, cache *catalog.Cache, etcd *clientv3.Client) (*Pools, error) {
	p := &Pools{
		env: env, cache: cache, etcd: etcd, began: time.Now(),
		scalings: env.LabelledCounter("henge.metering.scalings", "Changes that auto scaling has made to a rate."),
		accounts: map[uint64]*account{}, gateways: map[uint64]time.Duration{}, history: newHistory(),
	}
	if err := binary.Read(env.Random, binary.BigEndian, &p.issuer); err != nil {
		return nil, fmt.Errorf("choose the metering service's id: %w", err)
	}
	p.issuer |= 1
	return p, nil
}

// Run scales the pools until ctx ends.
func (p *Pools) Run(ctx context.Context) {
	defer p.export()()
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { p.scale(ctx) })
	running.Go(func() { p.save(ctx) })
	running.Go(func() { catalog.FollowScaled(ctx, p.etcd, p.env.Log, p.restore) })
	// What a change does to a balance depends on the version before it, so none should be skipped.
	p.cache.Each(ctx, func(*catalog.Snapshot) {
		p.lock()
		p.mu.Unlock()
	})
}

// lock brings the accounts up to the catalog, and returns the time. That is monotonic, so that setting the
// clock neither grants nor withholds anything.
func (p *Pools) lock() (now time.Duration) {
	p.mu.Lock()
	now = time.Since(p.began)
	snapshot := p.cache.Current()
	if snapshot == p.snapshot {
		return now
	}
	p.snapshot = snapshot
	maps.DeleteFunc(p.accounts, func(id uint64, _ *account) bool { return snapshot.Budget(id) == nil })
	p.history.prune(snapshot)
	for _, budget := range snapshot.Budgets {
		a := p.accounts[budget.Id]
		if a == nil {
			a = &account{}
			p.accounts[budget.Id] = a
			a.apply(now, budget, p.issuer)
			a.adopt(now, p.history.records[budget.Id])
		} else if a.budget.Version != budget.Version {
			a.apply(now, budget, p.issuer)
		}
	}
	return now
}

func (a *account) apply(now time.Duration, budget *clusterv1.Budget, issuer uint64) {
	a.budget = budget
	for _, d := range capacity.Directions {
		switch terms, limited := lease.TermsOf(budget, d); {
		case !limited:
			a.pools[d] = nil
		case a.pools[d] == nil:
			a.pools[d] = lease.NewPool(now, terms, issuer)
		default:
			a.pools[d].Change(now, terms)
		}
	}
}

// Renew settles a gateway's leases, and gives it new ones.
func (p *Pools) Renew(ctx context.Context, renewal *clusterv1.Renewal) (*clusterv1.Renewed, error) {
	_, span := p.env.StartSpan(ctx, "lease.grant")
	defer span.End(nil)
	now := p.lock()
	defer p.mu.Unlock()

	p.gateways[renewal.Gateway] = now
	maps.DeleteFunc(p.gateways, func(_ uint64, seen time.Duration) bool { return now-seen > gatewayMemory })
	renewed := &clusterv1.Renewed{Gateways: uint32(len(p.gateways)), Leases: make([]*clusterv1.Lease, len(renewal.Spendings))}
	for i, spending := range renewal.Spendings {
		if a := p.accounts[spending.Budget]; a != nil && int(spending.Direction) < len(a.pools) && a.pools[spending.Direction] != nil {
			renewed.Leases[i] = a.pools[spending.Direction].Renew(now, renewal.Gateway, spending)
		} else {
			renewed.Leases[i] = &clusterv1.Lease{}
		}
	}
	span.Count("gateways", len(p.gateways))
	return renewed, nil
}
