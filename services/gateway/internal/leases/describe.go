package leases

import (
	"cmp"
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

// Describe asks the metering service that has a budget's pool how that stands.
func (l *Leases) Describe(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	owner, err := l.meters.Owner(l.idOf(request))
	if err != nil {
		return nil, err
	}
	response, err := link.Call(ctx, owner, &clusterv1.Request{Kind: &clusterv1.Request_DescribeCapacity{DescribeCapacity: request}})
	if fault.Is(err, fault.OutcomeUnknown) {
		return nil, fault.New(fault.Unavailable, "the metering service did not answer; retry, and check that `henge metering` is running")
	}
	return response.GetCapacity(), err
}

// idOf returns 0 for a name that has no budget, of which any metering service can tell.
func (l *Leases) idOf(request *hengev1.DescribeCapacityRequest) (view uint64) {
	keyspace := cmp.Or(request.Keyspace, schema.DefaultKeyspace)
	name := keyspace
	if request.Table != "" {
		name += "." + request.Table
	}
	if request.Index != "" {
		name += "/" + request.Index
	}
	for id, a := range *l.accounts.Load() {
		if a.budget.Name == name {
			return id
		}
		if strings.HasPrefix(a.budget.Name, keyspace+".") && strings.HasSuffix(a.budget.Name, "/"+request.Table) {
			view = id
		}
	}
	return view
}
