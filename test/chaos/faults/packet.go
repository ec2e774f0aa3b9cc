package faults

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// packet is a request, or the reply to one, as it travels from one service to another.
type packet struct {
	from, to string
	request  *clusterv1.Request
	reply    bool
}

func (p packet) carriesEntries() bool {
	return slices.ContainsFunc(p.request.GetRaft().GetMessages(), func(m *clusterv1.RaftMessage) bool { return len(m.Entries) > 0 })
}

// fate is what becomes of a packet. With the zero fate it arrives at once.
type fate struct {
	drop bool
	// A packet is held until its context ends, and then meets the rules again.
	held  context.Context
	delay time.Duration
	// repeat, unless it is zero, is how long after a request it arrives once more.
	repeat time.Duration
}

func (f fate) and(other fate) fate {
	if f.held == nil {
		f.held = other.held
	}
	return fate{f.drop || other.drop, f.held, f.delay + other.delay, max(f.repeat, other.repeat)}
}

// rule decides a packet's fate. Rules are called one at a time, and must not block.
type rule func(packet, *rand.Rand) fate
