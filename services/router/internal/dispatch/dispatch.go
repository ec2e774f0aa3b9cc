// Package dispatch sends reads and writes to the storage nodes that coordinate them.
package dispatch

import (
	"context"
	"slices"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

const (
	pullPatience = time.Second
	// maxTries bounds how often a request follows its range through changes.
	maxTries = 8
)

// Dispatcher is safe for concurrent use.
type Dispatcher struct {
	env     environment.Env
	cache   *catalog.Cache
	nodes   *link.Pool
	leaders *leaders.Caller
	hedges  [2]link.Hedge // By lane.
	rounds  rounds

	reads, writes, failovers metric.Int64Counter
}

// New returns a dispatcher that reaches storage nodes through nodes.
func New(env environment.Env, cache *catalog.Cache, nodes *link.Pool, caller *leaders.Caller) *Dispatcher {
	return &Dispatcher{
		env: env, cache: cache, nodes: nodes, leaders: caller, rounds: rounds{next: map[uint64]*round{}},
		reads:     env.Counter("henge.router.reads", "Reads of one range sent to storage."),
		writes:    env.Counter("henge.router.writes", "Writes sent to storage."),
		failovers: env.Counter("henge.router.failovers", "Writes sent again through another coordinator."),
	}
}

// coordinators returns the replicas that are up and count toward a level, those in the gateway's
// datacenter first. Among equals the token picks, which spreads the work evenly and keeps each row in as
// few caches as it can. An ordered table's leader comes before its equals, since they hear of a commit late.
func (d *Dispatcher) coordinators(site catalog.Site, q quorum.Quorum, datacenter string, lane link.Lane) []link.Replica {
	replicas := site.Range.Replicas
	near, far := make([]link.Replica, 0, len(replicas)), []link.Replica(nil)
	for i, replica := range replicas {
		if !descriptor.Readable(site.Range, replica) || !q.Wants(0, i) {
			continue
		}
		switch l := d.nodes.Get(site.Snapshot.Endpoint(replica.NodeId), lane); {
		case !l.Up():
		case datacenter == "" || replica.Datacenter == datacenter:
			near = append(near, link.Replica{Link: l, Position: i})
		default:
			far = append(far, link.Replica{Link: l, Position: i})
		}
	}
	var leader uint64
	if site.Table.Ordered() {
		leader = d.leaders.Likely(site.Table.KeyspaceId, site.Range)
	}
	for _, links := range [][]link.Replica{near, far} {
		if len(links) > 1 {
			first := slices.IndexFunc(links, func(l link.Replica) bool { return replicas[l.Position].NodeId == leader })
			if first < 0 {
				first = int(uint64(site.Token) % uint64(len(links)))
			}
			slices.Reverse(links[:first])
			slices.Reverse(links[first:])
			slices.Reverse(links)
		}
	}
	return append(near, far...)
}

// locate returns the site of a key, for a request that must be for the table's present version.
func (d *Dispatcher) locate(target *clusterv1.Target, key []byte) (catalog.Site, error) {
	site, err := d.cache.Current().Locate(target, key)
	if err != nil {
		return site, err
	}
	return site, site.Current(target)
}

func targetAt(target *clusterv1.Target, site catalog.Site) *clusterv1.Target {
	return &clusterv1.Target{TableId: target.TableId, TableVersion: target.TableVersion, Datacenter: target.Datacenter, Unpriced: target.Unpriced, Epoch: site.Range.Epoch}
}

// catchUp follows a refusal that a newer descriptor or catalog may explain, and reports whether to try
// again. If the node knew no better than the router, some replica is a moment ahead of it, or behind.
func (d *Dispatcher) catchUp(ctx context.Context, site catalog.Site, refusal *clusterv1.Response, from link.Handler, tries int) bool {
	d.cache.Learn(site.Table.KeyspaceId, refusal.GetRedirect().GetRange())
	if d.cache.Current() == site.Snapshot {
		pulling, cancel := context.WithTimeout(ctx, pullPatience)
		defer cancel()
		d.cache.Pull(pulling, from)
	}
	if tries > 1 {
		select {
		case <-ctx.Done():
		case <-time.After(time.Millisecond << tries):
		}
	}
	return tries < maxTries && ctx.Err() == nil
}
