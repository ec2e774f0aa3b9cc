package consensus

import "github.com/hengedb/henge/pkg/link"

// maxRejoinTicks keeps a peer that is reached but never heard from holding a node back for ever.
const maxRejoinTicks = 100

// Rejoined reports whether the peers that are up count on this node, so that another may be stopped. It stays true.
func (h *Host) Rejoined() bool { return h.ticksInTouch.Load() > beatTicks }

// noteRejoining counts the ticks since the last peer was first heard. A beat goes to each within so many.
func (h *Host) noteRejoining(tick int) {
	if h.Rejoined() {
		return
	}
	for node, p := range *h.peers.Load() {
		if p.clock.Load() == unknownClock && h.link(node, link.Quick).Up() && tick < maxRejoinTicks {
			h.ticksInTouch.Store(0)
			return
		}
	}
	h.ticksInTouch.Add(1)
}
