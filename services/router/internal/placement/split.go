package placement

import (
	"math"
	"math/bits"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

const (
	// rangesPerNode is how many ranges each node needs to lead for the shares to be about even.
	rangesPerNode = 5
	// A range is not worth splitting for that below widthBytes, or this fraction of the largest size.
	widthBytes, widthFraction = 64 << 10, 8192
	// Ranges never merge, so load that wanders splits them only until the nodes average this many replicas.
	maxReplicasPerNode = 1000
)

func (l *layout) split(rangeBytes uint64) {
	members, spare := 0, false
	for datacenter, factor := range l.Replication {
		count := 0
		for _, n := range l.pool(datacenter).nodes {
			if n.State == Member {
				count++
			}
		}
		members, spare = members+count, spare || count > int(factor)
	}
	widest := uint64(math.MaxUint64)
	if spare && !l.Narrow {
		widest >>= bits.Len(uint(rangesPerNode*members - 1))
	}

	for i := range l.shards {
		s := &l.shards[i]
		if s.taken || s.Indivisible || s.FirstToken == s.LastToken || 2*s.countSound() <= len(s.nodes) {
			continue
		}
		switch {
		case s.Bytes >= max(rangeBytes/widthFraction, widthBytes) && uint64(s.LastToken-s.FirstToken) > widest:
			l.act(s, Action{Cause: Width})
			l.Splitting = true
		case s.Bytes > rangeBytes:
			l.act(s, Action{Cause: Size})
		case s.Hot && len(l.shards)*l.factor < maxReplicasPerNode*members:
			l.act(s, Action{Cause: Load})
		}
	}
}

// Midpoint returns the first token of a range's upper half.
func Midpoint(r *clusterv1.Range) int64 {
	return r.FirstToken + int64(uint64(r.LastToken-r.FirstToken)/2) + 1
}
