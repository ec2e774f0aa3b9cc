package planner

import (
	"context"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

func (t *term) call(ctx context.Context, node uint64, lane link.Lane, patience time.Duration, request *clusterv1.Request) (*clusterv1.Response, error) {
	snapshot := t.Cache.Current()
	if snapshot.Node(node) == nil {
		return nil, wait("a node that has left the cluster")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return link.Call(ctx, t.Nodes.Get(snapshot.Endpoint(node), lane), request)
}

// inspection has a report for each position in a descriptor: nil unless that replica is durably at its epoch.
type inspection []*clusterv1.ReplicaReport

// inspect asks every replica, and has the cache learn any later descriptor.
func (t *term) inspect(ctx context.Context, keyspace uint64, r *clusterv1.Range) inspection {
	request := &clusterv1.Request{Kind: &clusterv1.Request_Inspect{Inspect: &clusterv1.Inspect{Key: descriptor.Key(keyspace, r)}}}
	reports := make(inspection, len(r.Replicas))
	var asking sync.WaitGroup
	for i, replica := range r.Replicas {
		asking.Go(func() {
			response, _ := t.call(ctx, replica.NodeId, link.Quick, t.callPatience, request)
			report := response.GetReplica()
			if epoch := report.GetRange().GetEpoch(); epoch > r.Epoch {
				t.Cache.Learn(keyspace, report.Range)
			} else if epoch == r.Epoch && report.Replica == replica.Id {
				reports[i] = report
			}
		})
	}
	asking.Wait()
	return reports
}

// current returns the replicas that are at the epoch.
func (reports inspection) current() (set quorum.Set) {
	for i, report := range reports {
		if report != nil {
			set |= quorum.Only(i)
		}
	}
	return set
}

func inRole(r *clusterv1.Range, role clusterv1.Role) quorum.Set {
	return quorum.Where(r, func(replica *clusterv1.Replica) bool { return replica.Role == role })
}

// besides returns a range's replicas that do not have a role: without the joining one the old, and without
// the leaving one the new.
func besides(r *clusterv1.Range, role clusterv1.Role) quorum.Set {
	return quorum.Where(r, func(replica *clusterv1.Replica) bool { return replica.Role != role })
}

func majorityOf(whole, part quorum.Set) bool { return 2*(whole&part).Len() > whole.Len() }
