package router

import (
	"context"
	"math/rand/v2"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

var errNoRepairer = fault.New(fault.Unavailable, "no repair service is running; start one with `henge repair`")

// repairers passes users' repairs on to the repair services.
type repairers struct {
	network link.Network
	listed  atomic.Pointer[[]catalog.Instance]
}

// forward tries each instance until one answers. A repair's state is all in its request, so any will do.
func (r *repairers) forward(ctx context.Context, request *clusterv1.Request) (*hengev1.RepairResponse, error) {
	listed := r.listed.Load()
	if listed == nil {
		return nil, errNoRepairer
	}
	for _, i := range rand.Perm(len(*listed)) {
		// A call takes seconds and is rare, so no link is kept for it.
		instance := r.network.Dial((*listed)[i].Endpoint)
		response, err := link.Call(ctx, instance, request)
		up := instance.Up()
		if instance.Close(); up || err == nil {
			return response.GetRepair(), err
		}
	}
	return nil, errNoRepairer
}
