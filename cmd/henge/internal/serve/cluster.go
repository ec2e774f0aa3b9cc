package serve

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// cluster is the running instances of `henge up`. The instances of one service start and stop
// together, and the services one after another.
type cluster struct {
	process *process
	mode    mode
	tiers   [][]member
	// missing names the storage nodes that should be running, but whose data is gone or damaged.
	missing []string
}

type member struct {
	instance
	running
}

// start leaves whatever it has started for stop, even when it fails.
func (c *cluster) start(ctx context.Context, l layout, shape shape) error {
	for _, instances := range l.tiers {
		c.tiers = append(c.tiers, nil)
		var err error
		if instances[0].service == &storageService {
			err = c.startNodes(ctx, instances, shape)
		} else {
			err = c.startTogether(ctx, instances)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) startNodes(ctx context.Context, nodes []instance, shape shape) error {
	stocked, empty, left, err := c.process.sortNodes(ctx, nodes, shape)
	if err != nil {
		return err
	}
	for _, i := range left {
		c.mode.leaveOut(i)
	}
	for _, wave := range [][]instance{stocked, empty} {
		if err := c.startTogether(ctx, wave); err != nil {
			return err
		}
	}
	if len(c.nodes()) == 0 {
		return errors.New("the data of every storage node is gone or damaged; put their directories back, or choose another --dir")
	}
	return nil
}

// startTogether adds to the last tier. It goes on without a storage node that the cluster does not take.
func (c *cluster) startTogether(ctx context.Context, instances []instance) error {
	started, refusals := make([]running, len(instances)), make([]error, len(instances))
	starts, ctx := errgroup.WithContext(ctx)
	for n, i := range instances {
		starts.Go(func() error {
			switch r, err := c.mode.start(ctx, i); {
			case err == nil:
				started[n] = r
			case statusOf(err) == statusLeft || statusOf(err) == statusNotRebuilt:
				refusals[n] = err
			default:
				return fmt.Errorf("%s could not start: %w", i.name, err)
			}
			return nil
		})
	}
	err := starts.Wait()
	for n, i := range instances {
		if started[n] != nil {
			c.tiers[len(c.tiers)-1] = append(c.tiers[len(c.tiers)-1], member{i, started[n]})
			continue
		}
		switch c.mode.leaveOut(i); statusOf(refusals[n]) {
		case statusLeft:
			c.process.log.Info("a storage node has left the cluster, and is not started; its directory can be deleted", "node", i.name, "dir", i.dir)
		case statusNotRebuilt:
			c.process.log.Warn("a storage node's data is gone or damaged, so the cluster starts without it", "node", i.name, "reason", refusals[n])
			c.missing = append(c.missing, i.name)
		}
	}
	return err
}

// nodes returns the storage nodes that were started.
func (c *cluster) nodes() (nodes []instance) {
	for _, m := range slices.Concat(c.tiers...) {
		if m.service == &storageService {
			nodes = append(nodes, m.instance)
		}
	}
	return nodes
}

// ready reports whether a request can get through: a lost storage node or etcd does not stop that.
func (c *cluster) ready() bool {
	for _, tier := range c.tiers {
		if tier[0].service.essential && !slices.ContainsFunc(tier, member.Ready) {
			return false
		}
	}
	return true
}

func (c *cluster) stop() error {
	timeout := c.mode.windDown()
	var failures []error
	for _, tier := range slices.Backward(c.tiers) {
		failures = append(failures, stopTier(tier, timeout))
	}
	return errors.Join(failures...)
}

func stopTier(tier []member, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	failures := make([]error, len(tier))
	var stops sync.WaitGroup
	for n, m := range tier {
		stops.Go(func() {
			if err := m.Stop(ctx); err != nil {
				failures[n] = fmt.Errorf("stopping %s: %w", m.name, err)
			}
		})
	}
	stops.Wait()
	return errors.Join(failures...)
}
