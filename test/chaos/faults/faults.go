// Package faults holds what goes wrong during a fault run, and the schedule that makes it happen.
package faults

// Lane is faults that take turns, because they need the same thing. Faults of different lanes overlap.
type Lane int

// The lanes.
const (
	// Machines stops and starts storage nodes.
	Machines Lane = iota
	// Front stops and starts routers, gateways and repair services.
	Front
	Partitions
	Messages
	Clocks
	// Ring asks for changes that placement then makes, while other faults strike.
	Ring
	// Keys rotates the master key, so that nodes fail as they move to the new one.
	Keys
	lanes
)

// Fault is one kind of thing that goes wrong.
type Fault struct {
	Kind string
	Lane Lane
	// Inject causes the fault, lets it last, and undoes it.
	Inject func(*Scene) error
}

// All is every fault. Those of one lane are equally likely.
var All = []Fault{
	{"kill-node", Machines, killNode},
	{"pause-node", Machines, pauseNode},
	{"power-loss-one", Machines, losePower(func(int) int { return 1 })},
	{"power-loss-majority", Machines, losePower(func(nodes int) int { return nodes/2 + 1 })},
	{"power-loss-all", Machines, losePower(func(nodes int) int { return nodes })},
	{"power-loss-torn", Machines, tearWrites},
	{"lose-disk", Machines, loseDisk},
	{"rejoin-node", Machines, rejoinNode},
	{"retire-keys", Machines, retireKeys},

	{"kill-router", Front, killRouter},
	{"kill-router-before-decision", Front, killRouterInCommit(false)},
	{"kill-router-after-decision", Front, killRouterInCommit(true)},
	{"kill-gateway", Front, killGateway},
	{"kill-repair", Front, killRepairer},

	{"partition-two-way", Partitions, partition},
	{"partition-one-way", Partitions, partitionOneWay},
	{"partition-from-peers", Partitions, partitionFromPeers},
	{"partition-silent", Partitions, partitionSilently},
	{"partition-split-brain", Partitions, splitBrain},
	{"partition-datacenters", Partitions, partitionDatacenters},

	{"delay", Messages, delayMessages},
	{"reorder", Messages, reorderMessages},
	{"repeat", Messages, repeatMessages},
	{"lose-requests", Messages, loseRequests},
	{"lose-replies", Messages, loseReplies},

	{"clock-jump-one", Clocks, jumpOneClock},
	{"clock-jump-several", Clocks, jumpSeveralClocks},

	{"decommission", Ring, decommission},
	{"change-replication", Ring, changeReplication},

	{"rotate-key", Keys, rotateKey},
}
