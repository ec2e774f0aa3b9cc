package pass

import (
	"context"
	"math"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
)

const (
	inspectPause      = 10 * time.Millisecond
	concurrentReports = 32
)

// raiseFence returns once every replica durably refuses what was accepted before the call.
func (p *Pass) raiseFence(ctx context.Context) error {
	if err := p.checkNoSoleHints(ctx); err != nil {
		return err
	}
	fenced, err := p.lead(ctx, &clusterv1.Lead{Kind: &clusterv1.Lead_Fence{Fence: &clusterv1.Fence{Epoch: p.held.Epoch, Fence: p.held.Fence}}})
	if err != nil {
		return err
	}
	p.held = fenced.Ranges[0]
	p.fences.Add(ctx, 1)

	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return each(p.voters(), func(position int) error { return p.awaitFence(ctx, position) })
}

func (p *Pass) awaitFence(ctx context.Context, position int) error {
	for {
		response, err := p.call(ctx, p.node(position), &clusterv1.Request{Kind: &clusterv1.Request_Inspect{Inspect: &clusterv1.Inspect{Key: p.key()}}})
		switch applied := response.GetReplica().GetRange(); {
		case err != nil:
			return err
		case applied.Epoch != p.held.Epoch:
			return catalog.ErrStale
		case applied.Fence >= p.held.Fence:
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(inspectPause):
		}
	}
}

// checkNoSoleHints asks every node, since any may hold the only copy of a write at level ANY. That is
// delivered under whatever the fence is by then, so it has to meet the tombstones.
func (p *Pass) checkNoSoleHints(ctx context.Context) error {
	var asking errgroup.Group
	asking.SetLimit(concurrentReports)
	for _, node := range p.Catalog.Current().Nodes {
		if node.State == hengev1.NodeState_NODE_STATE_ABSENT || node.State == hengev1.NodeState_NODE_STATE_LOST {
			continue
		}
		asking.Go(func() error {
			response, err := p.call(ctx, node.Id, &clusterv1.Request{Kind: &clusterv1.Request_Report{Report: &clusterv1.Report{KnownRevision: math.MaxUint64}}})
			if err != nil || response.Report.Status.SoleHints > 0 {
				return fault.New(fault.Unavailable, "the purge waits for %s, which may hold the only copy of a write", node.Name)
			}
			return nil
		})
	}
	return asking.Wait()
}
