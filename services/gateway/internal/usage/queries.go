package usage

import (
	"context"
	"sync"

	"github.com/hengedb/henge/pkg/activity"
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

// HotKeys asks the metering services for the hottest partitions.
func (r *Recorder) HotKeys(ctx context.Context, request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	responses, err := r.askAll(ctx, &clusterv1.Request{Kind: &clusterv1.Request_HotKeys{HotKeys: request}})
	if err != nil {
		return nil, err
	}
	var keys []*hengev1.HotKey
	for _, response := range responses {
		keys = append(keys, response.GetHotKeys().GetKeys()...)
	}
	return hotkeys.Rank(keys, request.Limit), nil
}

// Activity adds up what the metering services have been told, since each report went to only one.
func (r *Recorder) Activity(ctx context.Context, request *hengev1.ActivityRequest) (*hengev1.ActivityResponse, error) {
	responses, err := r.askAll(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Activity{Activity: request}})
	if err != nil {
		return nil, err
	}
	var series activity.Series
	for _, response := range responses {
		for _, second := range response.GetSeconds() {
			series.Add(second)
		}
	}
	return series.Publish(r.env.Now()), nil
}

// askAll leaves out a metering service that has just died, since what it knew is gone.
func (r *Recorder) askAll(ctx context.Context, request *clusterv1.Request) (responses []*clusterv1.Response, _ error) {
	links, err := r.meters.All()
	if err != nil {
		return nil, err
	}
	outcomes := make([]link.Outcome, len(links))
	var asking sync.WaitGroup
	for i, to := range links {
		asking.Go(func() {
			outcomes[i].Response, outcomes[i].Err = link.Call(ctx, to, &clusterv1.Request{Kind: request.Kind})
		})
	}
	asking.Wait()

	for _, outcome := range outcomes {
		if outcome.Err == nil {
			responses = append(responses, outcome.Response)
		} else if !fault.Is(outcome.Err, fault.Unavailable, fault.OutcomeUnknown) {
			return nil, outcome.Err
		}
	}
	if len(responses) == 0 {
		return nil, fault.New(fault.Unavailable, "no metering service answered; retry, and check that `henge metering` is running")
	}
	return responses, nil
}
