package metering

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/metering/internal/hot"
	"github.com/hengedb/henge/services/metering/internal/ledger"
	"github.com/hengedb/henge/services/metering/internal/pools"
	"github.com/hengedb/henge/services/metering/internal/recent"
)

// handler is the service as gateways call it.
type handler struct {
	store  *catalog.Store
	cache  *catalog.Cache
	pools  *pools.Pools
	ledger *ledger.Ledger
	hot    *hot.Keys
	recent *recent.Activity
}

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	go func() { done.OrIgnore()(h.answer(ctx, request)) }()
}

func (h handler) answer(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	var response clusterv1.Response
	var err error
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Renewal:
		response.Renewed, err = h.pools.Renew(ctx, kind.Renewal)
	case *clusterv1.Request_DescribeCapacity:
		response.Capacity, err = h.pools.Describe(ctx, kind.DescribeCapacity)
	case *clusterv1.Request_UsageReport:
		err = h.ledger.Add(ctx, kind.UsageReport)
	case *clusterv1.Request_Usage:
		h.catchUp(ctx, kind.Usage.Keyspace, kind.Usage.Table)
		response.Usage, err = h.ledger.Read(ctx, kind.Usage)
	case *clusterv1.Request_Heat:
		h.hot.Add(kind.Heat)
		h.recent.Add(kind.Heat)
	case *clusterv1.Request_Activity:
		h.catchUp(ctx, kind.Activity.Keyspace, kind.Activity.Table)
		response.Seconds, err = h.recent.Seconds(kind.Activity)
	case *clusterv1.Request_HotKeys:
		h.catchUp(ctx, kind.HotKeys.Keyspace, kind.HotKeys.Table)
		response.HotKeys, err = h.hot.Hottest(kind.HotKeys)
	default:
		err = fault.New(fault.Internal, "a metering service does not serve %T", kind)
	}
	if err != nil {
		return nil, err
	}
	return &response, nil
}

// catchUp keeps a table that was created a moment ago from being unknown.
func (h handler) catchUp(ctx context.Context, keyspace, table string) {
	if _, err := h.cache.Current().TablesIn(keyspace, table); err != nil {
		_, _ = h.store.Sync(ctx) // Without etcd, the cache is the best that there is.
	}
}
