package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Status implements ClusterService.
func (d *Door) Status(ctx context.Context, request *hengev1.StatusRequest) (*hengev1.StatusResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Status{Status: request}})
	return response.GetStatus(), err
}

// DecommissionNode implements ClusterService.
func (d *Door) DecommissionNode(ctx context.Context, request *hengev1.DecommissionNodeRequest) (*hengev1.DecommissionNodeResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DecommissionNode{DecommissionNode: request}})
	return &hengev1.DecommissionNodeResponse{}, err
}

// RemoveNode implements ClusterService.
func (d *Door) RemoveNode(ctx context.Context, request *hengev1.RemoveNodeRequest) (*hengev1.RemoveNodeResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_RemoveNode{RemoveNode: request}})
	return &hengev1.RemoveNodeResponse{}, err
}

// Repair implements ClusterService. Like a read, it may be sent again when its answer is lost.
func (d *Door) Repair(ctx context.Context, request *hengev1.RepairRequest) (*hengev1.RepairResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Repair{Repair: request}})
	return response.GetRepair(), err
}
