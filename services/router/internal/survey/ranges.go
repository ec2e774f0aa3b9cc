package survey

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/quorum"
)

// Range is what a range's replicas said.
type Range struct {
	// Bytes is the median of the replicas' sizes. Those differ with what each has flushed and compacted,
	// so one figure for all of them is what makes nodes comparable.
	Bytes uint64
	// JoinedBytes is how much of that a joining replica has.
	JoinedBytes uint64
	// Leader is a node, or 0.
	Leader    uint64
	Condemned quorum.Set
	// Repaired is when a repair last found the replicas equal, in microseconds since 1970, or 0.
	Repaired int64
}

// Replica returns what one replica said, or nil.
func (s *Survey) Replica(keyspace uint64, r *clusterv1.Range, replica *clusterv1.Replica) *clusterv1.ReplicaReport {
	return s.replicas[replicaID{keyspace, r.Id, replica.Id}]
}

// Range sums up a range's replicas.
func (s *Survey) Range(keyspace uint64, r *clusterv1.Range) (summary Range) {
	sizes := make([]uint64, 0, 8)
	for i, replica := range r.Replicas {
		report := s.Replica(keyspace, r, replica)
		if report == nil {
			continue
		}
		if replica.Role == descriptor.Joining {
			summary.JoinedBytes = report.Bytes
		} else {
			sizes = append(sizes, report.Bytes)
		}
		if report.Leading {
			summary.Leader = replica.NodeId
		}
		if report.Condemned {
			summary.Condemned |= quorum.Only(i)
		}
		summary.Repaired = max(summary.Repaired, report.Repaired)
	}
	if slices.Sort(sizes); len(sizes) > 0 {
		summary.Bytes = sizes[len(sizes)/2]
	}
	summary.JoinedBytes = min(summary.JoinedBytes, summary.Bytes)
	return summary
}
