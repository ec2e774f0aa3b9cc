package dispatch

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/schema"
)

// settledPatience is how long a node is waited for, before the leaders of its ranges are asked instead.
const settledPatience = 50 * time.Millisecond

// settledRanges returns those that owe a table's global indexes nothing. It takes one request to each node, and
// wakes no Raft group.
func (d *Dispatcher) settledRanges(ctx context.Context, table *schema.Table) map[*clusterv1.Range]bool {
	ctx, cancel := context.WithTimeout(ctx, settledPatience)
	defer cancel()
	type answer struct {
		node    uint64
		settled *clusterv1.Settled
	}
	snapshot := d.cache.Current()
	answers := make(chan answer, len(snapshot.Nodes))
	request := &clusterv1.Request{Kind: &clusterv1.Request_FindSettled{FindSettled: &clusterv1.FindSettled{Table: table.Id}}}
	for _, node := range snapshot.Nodes {
		d.nodes.Get(snapshot.Endpoint(node.Id), link.Quick).Start(ctx, request, func(response *clusterv1.Response, _ error) {
			answers <- answer{node.Id, response.GetSettled()}
		})
	}

	ranges, agreeing, settled := snapshot.TokenMap(table.KeyspaceId), map[*clusterv1.Range]quorum.Set{}, map[*clusterv1.Range]bool{}
	for heard := 0; heard < len(snapshot.Nodes) && len(settled) < len(ranges); heard++ {
		var a answer
		select {
		case a = <-answers:
		case <-ctx.Done():
			return settled
		}
		for i, first := range a.settled.GetFirstTokens() {
			held := ranges.At(first)
			if held.Id == 0 || held.FirstToken != first || held.Epoch != a.settled.Epochs[i] {
				continue
			}
			agreeing[held] |= quorum.Where(held, func(replica *clusterv1.Replica) bool { return replica.NodeId == a.node })
			if quorum.Majority(held).Met(agreeing[held]) {
				settled[held] = true
			}
		}
	}
	return settled
}
