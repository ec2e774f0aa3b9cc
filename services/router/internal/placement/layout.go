package placement

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
)

// emptyWeight is added to each range's bytes, since even an empty replica costs something.
const emptyWeight = 1 << 20

// node is a Node as the plan so far would leave it.
type node struct {
	Node
	// rank is its place by name, which breaks ties. rack is a number within its datacenter.
	rank, rack int
	// weight and leads count the keyspace being planned, and the totals all keyspaces.
	weight, totalWeight int64
	leads, totalLeads   int
	// held is its replicas of that keyspace before the plan.
	held []*shard
	pool *pool
}

// fit reports whether the node may be given anything.
func (n *node) fit() bool { return n.Up && !n.Full && !n.Damaged && n.State == Member }

// away reports whether the node is down, but expected back.
func (n *node) away() bool { return !n.Up && n.State == Member }

type nodes struct {
	byName []*node
	byID   map[uint64]*node
}

func newNodes(given []Node) nodes {
	all := nodes{byID: make(map[uint64]*node, len(given))}
	for _, n := range given {
		all.byID[n.Id] = &node{Node: n}
		all.byName = append(all.byName, all.byID[n.Id])
	}
	slices.SortStableFunc(all.byName, func(a, b *node) int { return cmp.Compare(a.Name, b.Name) })
	for i, n := range all.byName {
		n.rank = i
	}
	return all
}

// of returns a replica's node. One that the catalog no longer has is lost.
func (all nodes) of(replica *clusterv1.Replica) *node {
	if n := all.byID[replica.NodeId]; n != nil {
		return n
	}
	return &node{Node: Node{Node: &clusterv1.Node{Id: replica.NodeId, Datacenter: replica.Datacenter, State: Lost}}, rack: -1, pool: &pool{}}
}

// shard is a Range, with its replicas' nodes as they will be once any move has ended.
type shard struct {
	Range
	nodes  []*node
	weight int64
	// taken is set once it is busy, or has an action.
	taken bool
}

// sound reports whether the replica at a position of a steady range can be relied on.
func (s *shard) sound(position int) bool {
	n := s.nodes[position]
	return n.Up && !n.Damaged && n.State != Lost && !s.Condemned.Has(position)
}

func (s *shard) countSound() (count int) {
	for i := range s.nodes {
		if s.sound(i) {
			count++
		}
	}
	return count
}

func (s *shard) countLive() (count int) {
	for _, n := range s.nodes {
		if n.Up && n.State != Lost {
			count++
		}
	}
	return count
}

// free reports whether the range may have an action that is not urgent.
func (s *shard) free() bool { return !s.taken && s.countSound() == len(s.nodes) }

// layout is the plan of one keyspace.
type layout struct {
	Keyspace
	nodes  nodes
	shards []shard
	// datacenters lists those of the replication, in order.
	datacenters []string
	pools       map[string]*pool
	// factor is the replication over all datacenters.
	factor  int
	actions []Action
}

// newLayout adds the keyspace to the nodes' totals.
func newLayout(keyspace Keyspace, all nodes) *layout {
	l := &layout{Keyspace: keyspace, nodes: all, shards: make([]shard, len(keyspace.Ranges)), datacenters: slices.Sorted(maps.Keys(keyspace.Replication))}
	for _, factor := range keyspace.Replication {
		l.factor += int(factor)
	}
	for i, r := range keyspace.Ranges {
		s := &l.shards[i]
		*s = shard{Range: r, weight: int64(r.Bytes) + emptyWeight, taken: r.Busy || r.Phase != descriptor.Steady}
		for _, replica := range outcome(r.Range).Replicas {
			n := all.of(replica)
			s.nodes, n.totalWeight = append(s.nodes, n), n.totalWeight+s.weight
		}
		s.nodes[0].totalLeads++
	}
	// Those that have changed least are moved first, so new nodes do not get all the replicas of a few ranges.
	slices.SortStableFunc(l.shards, func(a, b shard) int { return cmp.Compare(a.Epoch, b.Epoch) })
	return l
}

// outcome returns the descriptor that a move will leave.
func outcome(r *clusterv1.Range) *clusterv1.Range {
	if r.Phase == descriptor.Filling {
		r = descriptor.Switch(r)
	}
	if r.Phase == descriptor.Switched {
		r = descriptor.Finish(r)
	}
	return r
}

// weigh turns the nodes' figures to this keyspace.
func (l *layout) weigh() {
	for _, n := range l.nodes.byName {
		n.weight, n.leads, n.held = 0, 0, n.held[:0]
	}
	for i := range l.shards {
		s := &l.shards[i]
		for _, n := range s.nodes {
			n.weight, n.held = n.weight+s.weight, append(n.held, s)
		}
		s.nodes[0].leads++
	}
	l.pools = newPools(l.nodes.byName, (*node).fit)
}

// pool returns the nodes of a datacenter, which may have none.
func (l *layout) pool(datacenter string) *pool { return cmp.Or(l.pools[datacenter], &pool{}) }

// move plans one, and counts it as done. Either node may be nil.
func (l *layout) move(cause Cause, s *shard, from, to *node) {
	action := Action{Cause: cause}
	if from != nil {
		action.From = from.Id
		from.pool.add(from, -s.weight)
	}
	if to != nil {
		action.To = to.Node.Node
		to.pool.add(to, s.weight)
	}
	l.act(s, action)
}

func (l *layout) act(s *shard, action Action) {
	action.Keyspace, action.Range, s.taken = l.ID, s.Range.Range, true
	l.actions = append(l.actions, action)
}
