package usage

import (
	"context"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/hotkeys"
	"github.com/hengedb/henge/pkg/link"
)

// Usage reads a page of the ledger.
func (r *Recorder) Usage(ctx context.Context, request *hengev1.UsageRequest) (*hengev1.UsageResponse, error) {
	response, err := r.meters.Call(ctx, link.Quick, balancer.Reads, &clusterv1.Request{Kind: &clusterv1.Request_Usage{Usage: request}})
	return response.GetUsage(), err
}

// HotKeys asks the metering services for the hottest partitions. One that has just died is left out,
// since what it knew is gone.
func (r *Recorder) HotKeys(ctx context.Context, request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	links, err := r.meters.All()
	if err != nil {
		return nil, err
	}
	outcomes := make([]link.Outcome, len(links))
	var asking sync.WaitGroup
	for i, to := range links {
		asking.Go(func() {
			outcomes[i].Response, outcomes[i].Err = link.Call(ctx, to, &clusterv1.Request{Kind: &clusterv1.Request_HotKeys{HotKeys: request}})
		})
	}
	asking.Wait()

	var keys []*hengev1.HotKey
	err = fault.New(fault.Unavailable, "no metering service answered; retry, and check that `henge metering` is running")
	for _, outcome := range outcomes {
		if outcome.Err == nil {
			keys, err = append(keys, outcome.Response.GetHotKeys().GetKeys()...), nil
		} else if !fault.Is(outcome.Err, fault.Unavailable, fault.OutcomeUnknown) {
			return nil, outcome.Err
		}
	}
	if err != nil {
		return nil, err
	}
	return hotkeys.Rank(keys, request.Limit), nil
}
