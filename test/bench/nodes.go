package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const storagePort, portStep = 7500, 10

func (g *growth) addNodes(context.Context) error {
	for n := replication; n < grownNodes; n++ {
		name := fmt.Sprintf("storage-%d", n+1)
		if err := g.launchService(g.settings, "storage", name, storagePort+portStep*n, "--dir", filepath.Join(g.cluster.dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (g *growth) decommissionNodes(ctx context.Context) error {
	for n := replication; n < grownNodes; n++ {
		if _, err := g.henge.Cluster().DecommissionNode(ctx, &hengev1.DecommissionNodeRequest{Name: fmt.Sprintf("storage-%d", n+1)}); err != nil {
			return err
		}
	}
	return nil
}

// awaitSettled returns the nodes once there are that many, each leads something, and no range has changed
// for longer than placement rests.
func (g *growth) awaitSettled(ctx context.Context, count int) (nodes []*hengev1.NodeStatus, since time.Time, err error) {
	ctx, cancel := context.WithTimeout(ctx, settlingTime)
	defer cancel()
	for epochs := uint64(0); pause(ctx, 500*time.Millisecond) == nil; {
		status, err := g.henge.Status(ctx)
		if err != nil {
			return nil, since, err
		}
		var sum uint64
		for _, r := range status.GetRanges() {
			sum += r.GetRange().GetEpoch()
		}
		moving := slices.ContainsFunc(status.GetRanges(), func(r *hengev1.RangeStatus) bool { return r.GetRange().GetJoining()+r.GetRange().GetLeaving() != "" })
		idle := slices.ContainsFunc(status.GetNodes(), func(node *hengev1.NodeStatus) bool { return node.GetLeaders() == 0 })
		if sum != epochs || moving || idle || len(status.GetNodes()) != count {
			epochs, since = sum, time.Now()
		} else if time.Since(since) > 12*time.Second {
			return status.GetNodes(), since, nil
		}
	}
	return nil, since, fmt.Errorf("the ring did not settle on %d nodes", count)
}

// unevenness returns how far the furthest node is from the mean, in percent.
func unevenness(nodes []*hengev1.NodeStatus, figure func(*hengev1.NodeStatus) float64) (furthest float64) {
	var mean float64
	for _, node := range nodes {
		mean += figure(node) / float64(len(nodes))
	}
	for _, node := range nodes {
		furthest = max(furthest, 100*math.Abs(figure(node)/mean-1))
	}
	return furthest
}
