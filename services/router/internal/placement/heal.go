package placement

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/quorum"
)

// heal gives each range the replicas that its keyspace asks for, one move at a time. A range adds before
// it drops, and does neither without a sound majority. A replica is replaced on less: damage is seldom in
// the same range, and a transfer that meets any fails.
func (l *layout) heal() {
	for i := range l.shards {
		switch s := &l.shards[i]; {
		case s.taken:
		case 2*s.countSound() > len(s.nodes):
			_ = l.replace(s) || l.add(s) || l.dropSurplus(s) || l.dropCondemned(s) || l.spreadOverRacks(s)
		case 2*s.countLive() > len(s.nodes) && s.Condemned.Len() < s.countLive():
			l.replace(s)
		}
	}
}

// urgency is above 0 for a replica that must go, and highest for one that is no use meanwhile.
func (s *shard) urgency(n *node) int {
	switch i := slices.Index(s.nodes, n); {
	case n.State == Member && !s.Condemned.Has(i):
		return 0
	case s.sound(i):
		return 1
	default:
		return 2
	}
}

// surplus is how many more replicas a range has in a datacenter than it should.
func (l *layout) surplus(s *shard, datacenter string) int {
	count := -int(l.Replication[datacenter])
	for _, n := range s.nodes {
		if n.Datacenter == datacenter {
			count++
		}
	}
	return count
}

func (l *layout) replace(s *shard) bool {
	for urgency := 2; urgency > 0; urgency-- {
		for _, from := range s.nodes {
			if s.urgency(from) != urgency || l.surplus(s, from.Datacenter) > 0 {
				continue
			}
			if to := l.pool(from.Datacenter).pick(s.nodes, from); to != nil {
				l.move(Replace, s, from, to)
				return true
			}
		}
	}
	return false
}

func (l *layout) add(s *shard) bool {
	for _, datacenter := range l.datacenters {
		if l.surplus(s, datacenter) >= 0 {
			continue
		}
		if to := l.pool(datacenter).pick(s.nodes, nil); to != nil {
			l.move(Replication, s, nil, to)
			return true
		}
	}
	return false
}

// dropSurplus never leaves fewer replicas in all than the keyspace asks for, so one datacenter is not
// given up while another cannot be filled.
func (l *layout) dropSurplus(s *shard) bool {
	if len(s.nodes) <= l.factor {
		return false
	}
	spare := slices.DeleteFunc(slices.Clone(s.nodes), func(n *node) bool { return l.surplus(s, n.Datacenter) <= 0 })
	from := slices.MaxFunc(spare, func(a, b *node) int {
		return cmp.Or(
			falseFirst(!s.sound(slices.Index(s.nodes, a)), !s.sound(slices.Index(s.nodes, b))), s.urgency(a)-s.urgency(b),
			a.pool.crowd(s.nodes, nil, a.rack)-b.pool.crowd(s.nodes, nil, b.rack), lighter(a, b),
		)
	})
	rest := s.countSound()
	if s.sound(slices.Index(s.nodes, from)) {
		rest--
	}
	if 2*rest <= len(s.nodes)-1 {
		return false
	}
	l.move(Replication, s, from, nil)
	return true
}

// dropCondemned is for a replica that no other node can take. The next plan adds it again, empty.
func (l *layout) dropCondemned(s *shard) bool {
	for i, n := range s.nodes {
		if s.Condemned.Has(i) && n.fit() {
			l.move(Replace, s, n, nil)
			return true
		}
	}
	return false
}

func (l *layout) spreadOverRacks(s *shard) bool {
	if !s.free() {
		return false
	}
	var from *node
	for _, n := range s.nodes {
		others := n.pool.crowd(s.nodes, n, n.rack)
		if others > 0 && others > n.pool.leastCrowd(s.nodes, n) && (from == nil || lighter(from, n) < 0) {
			from = n
		}
	}
	if from != nil {
		l.move(Racks, s, from, from.pool.pick(s.nodes, from))
	}
	return from != nil
}

// Unsettled reports whether a range has a replica that must be replaced, or not the number that it should.
// A move changes that only when it ends.
func Unsettled(r *clusterv1.Range, replication map[string]uint32, condemned quorum.Set, nodeOf func(id uint64) *clusterv1.Node) bool {
	counts := map[string]uint32{}
	for _, replica := range r.Replicas {
		if n := nodeOf(replica.NodeId); n == nil || n.State != Member {
			return true
		}
		if replica.Role != descriptor.Joining {
			counts[replica.Datacenter]++
		}
	}
	for datacenter, factor := range replication {
		if counts[datacenter] != factor {
			return true
		}
	}
	return condemned != 0 || len(counts) != len(replication)
}
