// Package leases throttles requests by the tokens that the gateway has leased ahead of need. No request
// waits on the metering service.
package leases

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/environment"
)

// Leases is safe for concurrent use.
type Leases struct{}

// New returns leases that limit nothing until they are given budgets.
func New(env environment.Env, meters *balancer.Balancer) (*Leases, error) { return &Leases{}, nil }

// SetBudgets replaces all the budgets.
func (l *Leases) SetBudgets(budgets []*clusterv1.Budget) {}

// Run renews the leases until ctx ends.
func (l *Leases) Run(ctx context.Context) {}

// Claim is the least that a request will cost in one table.
type Claim struct {
	Table uint64
	Cost  capacity.Cost
}

// Admit takes the claims' costs from their tables' pools and keyspaces' quotas, all or none. It fails
// as Throttled only if one of those was empty before the call, so any request can pass in time.
func (l *Leases) Admit(claims ...Claim) error { return nil }

// Settle takes what an admitted request cost beyond its claim. The difference may be negative.
func (l *Leases) Settle(table uint64, difference capacity.Cost) {}

// Describe asks the metering service that has a budget's pool how that stands.
func (l *Leases) Describe(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	return nil, nil
}
