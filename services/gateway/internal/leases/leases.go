// Package leases throttles requests by the tokens that the gateway has leased ahead of need. No request
// waits on the metering service.
package leases

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lease"
)

// Leases is safe for concurrent use, except that only one goroutine calls SetBudgets.
type Leases struct {
	env    environment.Env
	meters *balancer.Balancer
	id     uint64
	began  time.Time
	// accounts is replaced whole, and never changed.
	accounts atomic.Pointer[accounts]
	// gateways is how many a metering service last said there are.
	gateways atomic.Uint32
	wake     chan struct{}

	failing            atomic.Bool
	renewals, failures metric.Int64Counter
}

// accounts are by the budget's id.
type accounts map[uint64]*account

// account is one version of a budget. Its buckets, which are nil where there is no limit, outlive it.
type account struct {
	budget   *clusterv1.Budget
	buckets  [len(capacity.Directions)]*lease.Bucket
	refusals [len(capacity.Directions)]atomic.Pointer[refusal]
}

// New returns leases that limit nothing until they are given budgets.
func New(env environment.Env, meters *balancer.Balancer) (*Leases, error) {
	l := &Leases{
		env: env, meters: meters, began: time.Now(), wake: make(chan struct{}, 1),
		renewals: env.Counter("henge.gateway.lease_renewals", "Messages that renewed leases."),
		failures: env.Counter("henge.gateway.lease_failures", "Tries at renewing leases that no metering service answered."),
	}
	if err := binary.Read(env.Random, binary.BigEndian, &l.id); err != nil {
		return nil, fmt.Errorf("choose the gateway's id: %w", err)
	}
	l.accounts.Store(&accounts{})
	return l, nil
}

// now is monotonic, so that setting the clock neither grants nor withholds anything.
func (l *Leases) now() time.Duration { return time.Since(l.began) }

// SetBudgets replaces all the budgets.
func (l *Leases) SetBudgets(budgets []*clusterv1.Budget) {
	old, next := *l.accounts.Load(), make(accounts, len(budgets))
	for _, budget := range budgets {
		a := old[budget.Id]
		if a == nil || a.budget.Version != budget.Version {
			a = l.open(budget, a)
		}
		next[budget.Id] = a
	}
	l.accounts.Store(&next)
	l.wakeIf(true)
}

// open takes over the buckets of the budget's previous version, if it had one.
func (l *Leases) open(budget *clusterv1.Budget, previous *account) *account {
	a := &account{budget: budget}
	for _, d := range capacity.Directions {
		switch terms, limited := lease.TermsOf(budget, d); {
		case limited && previous != nil && previous.buckets[d] != nil:
			a.buckets[d] = previous.buckets[d]
			a.buckets[d].Change(l.now(), terms)
		case limited:
			a.buckets[d] = lease.NewBucket(l.now(), terms, &l.gateways)
		}
	}
	return a
}

func (l *Leases) wakeIf(urgent bool) {
	if urgent {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// Has reports whether there is a budget with that id.
func (l *Leases) Has(id uint64) bool { return (*l.accounts.Load())[id] != nil }
