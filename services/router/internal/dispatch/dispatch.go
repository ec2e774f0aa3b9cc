// Package dispatch sends reads and writes to the storage nodes that coordinate them.
package dispatch

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
)

const pullPatience = time.Second

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	env     environment.Env
	cache   *catalog.Cache
	nodes   *link.Pool
	leaders *leaders.Caller
	hedges  [2]link.Hedge // By lane.

	reads, writes, failovers metric.Int64Counter
}

// New returns a dispatcher that reaches storage nodes through nodes.
func New(env environment.Env, cache *catalog.Cache, nodes *link.Pool, caller *leaders.Caller) *Dispatcher {
	return &Dispatcher{
		env: env, cache: cache, nodes: nodes, leaders: caller,
		reads:     env.Counter("henge.router.reads", "Reads of one range sent to storage."),
		writes:    env.Counter("henge.router.writes", "Writes sent to storage."),
		failovers: env.Counter("henge.router.failovers", "Writes sent again through another coordinator."),
	}
}

// coordinators returns the site's replicas that are up. The token picks the first, which spreads
// the work evenly and keeps each row in as few caches as it can.
func (d *Dispatcher) coordinators(site catalog.Site, lane link.Lane) []link.Link {
	replicas := site.Range.Replicas
	first := int(uint64(site.Token) % uint64(len(replicas)))
	links := make([]link.Link, 0, len(replicas))
	for i := range replicas {
		if l := d.nodes.Get(site.Snapshot.Endpoint(replicas[(first+i)%len(replicas)].NodeId), lane); l.Up() {
			links = append(links, l)
		}
	}
	return links
}

func targetAt(target *clusterv1.Target, site catalog.Site) *clusterv1.Target {
	return &clusterv1.Target{TableId: target.TableId, TableVersion: target.TableVersion, Epoch: site.Range.Epoch}
}

// learn takes the newer catalog for which a node refused a request, in case etcd does not bring it.
func (d *Dispatcher) learn(ctx context.Context, site catalog.Site, from ...link.Link) {
	ctx, cancel := context.WithTimeout(ctx, pullPatience)
	defer cancel()
	for _, node := range from {
		if d.cache.Current() == site.Snapshot {
			d.cache.Pull(ctx, node)
		}
	}
}
