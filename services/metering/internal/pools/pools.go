// Package pools leases each budget's capacity to the gateways, and scales it.
package pools

import (
	"context"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
)

// Pools is safe for concurrent use.
type Pools struct{}

// New returns pools for the budgets in the catalog.
func New(env environment.Env, cache *catalog.Cache, etcd *clientv3.Client) (*Pools, error) {
	return &Pools{}, nil
}

// Run scales the pools until ctx ends.
func (p *Pools) Run(ctx context.Context) {}

// Renew settles a gateway's leases, and gives it new ones.
func (p *Pools) Renew(ctx context.Context, renewal *clusterv1.Renewal) (*clusterv1.Renewed, error) {
	return nil, nil
}

// Describe says how a budget's pool stands.
func (p *Pools) Describe(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	return nil, nil
}
