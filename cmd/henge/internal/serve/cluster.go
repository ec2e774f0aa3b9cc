package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// cluster is the running instances of `henge up`. The instances of one service start and stop
// together, and the services one after another.
type cluster struct {
	mode  mode
	tiers [][]member
}

type member struct {
	instance
	running
}

// start leaves whatever it has started for stop, even when it fails.
func (c *cluster) start(ctx context.Context, l layout, log *slog.Logger) (err error) {
	for _, instances := range l.tiers {
		if instances[0].service == &storageService {
			if instances, err = withoutLost(ctx, instances, log); err != nil {
				return err
			}
		}
		tier := make([]member, len(instances))
		starts, ctx := errgroup.WithContext(ctx)
		for n, i := range instances {
			starts.Go(func() error {
				started, err := c.mode.start(ctx, i)
				if err != nil {
					return fmt.Errorf("%s could not start: %w", i.name, err)
				}
				tier[n] = member{i, started}
				return nil
			})
		}
		err := starts.Wait()
		c.tiers = append(c.tiers, slices.DeleteFunc(tier, func(m member) bool { return m.running == nil }))
		if err != nil {
			return err
		}
	}
	return nil
}

// nodes names the storage nodes that were started.
func (c *cluster) nodes() (names []string) {
	for _, m := range slices.Concat(c.tiers...) {
		if m.service == &storageService {
			names = append(names, m.name)
		}
	}
	return names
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
