package core

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// ErrUnmetered refuses what needs metering, on a gateway that runs without it.
var ErrUnmetered = fault.New(fault.InvalidRequest, "this gateway runs with --unmetered, so it knows nothing of costs; ask another, or start it without that")

func (c *Core) permitMetering(ctx context.Context, r rule) (access.Caller, error) {
	// These are answered without a router, and so would be by a gateway that hears of no revocation.
	if !c.Users.Fresh() {
		if err := c.RefreshUsers(ctx); err != nil {
			return access.Caller{}, err
		}
	}
	caller, err := c.follow(ctx, r)
	if err == nil && c.metering == nil {
		err = ErrUnmetered
	}
	return caller, err
}

// DescribeCapacity tells how the budget of a table, or the quota of a keyspace, stands.
func (c *Core) DescribeCapacity(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	if _, err := c.permitMetering(ctx, on(onTable(request))); err != nil {
		return nil, err
	}
	return c.metering.Leases.Describe(ctx, request)
}

// Usage reads the ledger.
func (c *Core) Usage(ctx context.Context, request *hengev1.UsageRequest) (*hengev1.UsageResponse, error) {
	if _, err := c.permitMetering(ctx, on(asWideAs(request), access.Monitor)); err != nil {
		return nil, err
	}
	return c.metering.Usage.Usage(ctx, request)
}

// HotKeys tells of rows, so it needs SELECT too. That on the cluster leaves out Henge's own keyspace.
func (c *Core) HotKeys(ctx context.Context, request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	caller, err := c.permitMetering(ctx, on(asWideAs(request), access.Monitor, access.Select))
	if err != nil {
		return nil, err
	}
	response, err := c.metering.Usage.HotKeys(ctx, request)
	if err == nil {
		response.Keys = slices.DeleteFunc(response.Keys, func(k *hengev1.HotKey) bool { return !caller.Has(access.Select, onTable(k)) })
	}
	return response, err
}

// Activity tells of a table, or of the whole cluster.
func (c *Core) Activity(ctx context.Context, request *hengev1.ActivityRequest) (*hengev1.ActivityResponse, error) {
	if _, err := c.permitMetering(ctx, on(asWideAs(request), access.Monitor)); err != nil {
		return nil, err
	}
	if request.Keyspace != "" && request.Table == "" {
		return nil, fault.New(fault.InvalidRequest, "activity is kept for each table and for the cluster; name a table, or no keyspace")
	}
	return c.metering.Usage.Activity(ctx, request)
}

// Traffic is where doors count their requests. It is nil without metering.
func (c *Core) Traffic() *activity.Counter {
	if c.metering == nil {
		return nil
	}
	return &c.metering.Usage.Traffic
}
