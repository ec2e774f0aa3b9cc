package consensus

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
)

// A node tells each peer that it is alive every beatTicks, once for all the groups that they share.
// That is what lets idle groups go quiet.
const beatTicks, deadTicks = 3, 9

const unknownClock = math.MinInt64

// peer is a node that shares a range with this one.
type peer struct {
	// silence counts ticks rather than time, so that a pause of this node does not look like the peer's.
	silence atomic.Int32
	// clock is the peer's wall clock less this node's monotonic one.
	clock atomic.Int64
	// aliveTicks is how long it has been alive, with a sound disk, without a break. It is 0 while it is dead.
	aliveTicks atomic.Int32
	// unfit is set if it has said so since the last tick, and full if it said so last.
	unfit, full atomic.Bool
}

func (p *peer) heard(clock int64, unfit, full bool) {
	if unfit {
		p.unfit.Store(true)
	}
	p.full.Store(full)
	p.silence.Store(0)
	p.clock.Store(clock)
}

// meet makes peers of the nodes that share a range with this one, by the catalog or by a group's own
// descriptor. A new one counts as alive until it has been silent for long.
func (h *Host) meet(snapshot *catalog.Snapshot) {
	nodes := h.Ring.Neighbours(snapshot)
	for _, g := range h.Groups() {
		for _, replica := range g.Range().Replicas {
			nodes[replica.NodeId] = true
		}
	}
	delete(nodes, h.Ring.Self)
	old, met := *h.peers.Load(), map[uint64]*peer{}
	for node := range nodes {
		if met[node] = old[node]; met[node] == nil {
			met[node] = &peer{}
			met[node].clock.Store(unknownClock)
			met[node].aliveTicks.Store(1)
		}
	}
	h.peers.Store(&met)
}

// watchPeers sends the beats that are due, and reports whether any peer has died or come back.
func (h *Host) watchPeers(tick int) (changed bool) {
	for node, p := range *h.peers.Load() {
		if tick%beatTicks == 0 {
			h.send(node, &clusterv1.Raft{})
		}
		was := p.aliveTicks.Load()
		if p.silence.Store(min(p.silence.Load()+1, deadTicks)); h.alive(node) {
			p.aliveTicks.Store(min(was+1, steadyTicks))
		} else {
			p.aliveTicks.Store(0)
		}
		if p.unfit.Swap(false) {
			p.aliveTicks.Store(min(p.aliveTicks.Load(), 1))
		}
		now := p.aliveTicks.Load()
		// The leads that an unfit node had nobody to give to have gone quiet meanwhile.
		changed = changed || (was == 0) != (now == 0) || was < now && now == steadyTicks && h.yielding.Load()
	}
	return changed
}

// alive reports whether a node can be heard and reached.
func (h *Host) alive(node uint64) bool {
	if node == h.Ring.Self {
		return true
	}
	p := (*h.peers.Load())[node]
	return p != nil && p.silence.Load() < deadTicks && h.link(node, link.Quick).Up()
}

// Full reports whether a node last said that it has no disk space.
func (h *Host) Full(node uint64) bool {
	if node == h.Ring.Self {
		return h.Engine.Full()
	}
	p := (*h.peers.Load())[node]
	return p != nil && p.full.Load()
}

// steady reports whether a peer has been sound for long enough to be given the lead.
func (h *Host) steady(node uint64) bool {
	p := (*h.peers.Load())[node]
	return p != nil && p.aliveTicks.Load() >= steadyTicks
}

func (h *Host) link(node uint64, lane link.Lane) link.Link {
	return h.Ring.Link(h.Ring.Catalog.Current(), node, lane)
}

func (h *Host) send(node uint64, message *clusterv1.Raft) {
	message.From, message.Clock, message.Unfit, message.Full = h.Ring.Self, h.Env.Now().UnixMicro(), h.unfit.Load(), h.Engine.Full()
	h.post(node, message)
}

func (h *Host) post(node uint64, message *clusterv1.Raft) {
	h.link(node, link.Quick).Start(context.Background(), &clusterv1.Request{Kind: &clusterv1.Request_Raft{Raft: message}}, nil)
}

// Clock returns the median of the voters' clocks, in microseconds, as the earliest and the latest
// that it can be: some clocks may not be known. Things expire by the earliest, and their time to
// live runs from the latest, so one wrong clock never ends anything early.
func (g *Group) Clock() (earliest, latest int64) {
	h, r := g.host, g.Range()
	clocks, peers, elapsed := make([]int64, 0, 8), *h.peers.Load(), h.elapsed()
	for _, replica := range r.Replicas {
		if !descriptor.Votes(r, replica) {
			continue
		}
		if p := peers[replica.NodeId]; replica.NodeId == h.Ring.Self {
			clocks = append(clocks, h.Env.Now().UnixMicro())
		} else if p != nil && p.silence.Load() < deadTicks && p.clock.Load() != unknownClock {
			clocks = append(clocks, p.clock.Load()+elapsed)
		}
	}
	slices.Sort(clocks)
	majority := descriptor.Voters(r)/2 + 1
	if len(clocks) == 0 {
		return unknownClock, h.Env.Now().UnixMicro()
	}
	if len(clocks) < majority {
		return unknownClock, clocks[len(clocks)-1]
	}
	return clocks[len(clocks)-majority], clocks[majority-1]
}
