package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// SetCapacity implements CapacityService.
func (d *Door) SetCapacity(ctx context.Context, request *hengev1.SetCapacityRequest) (*hengev1.SetCapacityResponse, error) {
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_SetCapacity{SetCapacity: request}})
	return &hengev1.SetCapacityResponse{Capacity: definitionIn(response).GetCapacity()}, err
}

// SetQuota implements CapacityService.
func (d *Door) SetQuota(ctx context.Context, request *hengev1.SetQuotaRequest) (*hengev1.SetQuotaResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_SetQuota{SetQuota: request}})
	return &hengev1.SetQuotaResponse{}, err
}

// DescribeCapacity implements CapacityService.
func (d *Door) DescribeCapacity(ctx context.Context, request *hengev1.DescribeCapacityRequest) (*hengev1.DescribeCapacityResponse, error) {
	return d.core.DescribeCapacity(ctx, request)
}

// Usage implements CapacityService.
func (d *Door) Usage(ctx context.Context, request *hengev1.UsageRequest) (*hengev1.UsageResponse, error) {
	return d.core.Usage(ctx, request)
}

// HotKeys implements CapacityService.
func (d *Door) HotKeys(ctx context.Context, request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	return d.core.HotKeys(ctx, request)
}

// StoredBytes implements CapacityService.
func (d *Door) StoredBytes(ctx context.Context, request *hengev1.StoredBytesRequest) (*hengev1.StoredBytesResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_StoredBytes{StoredBytes: request}})
	return response.GetStoredBytes(), err
}

// Activity implements CapacityService.
func (d *Door) Activity(ctx context.Context, request *hengev1.ActivityRequest) (*hengev1.ActivityResponse, error) {
	return d.core.Activity(ctx, request)
}
