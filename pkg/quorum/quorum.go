// Package quorum says which replicas a consistency level needs, and what to tell a caller when too
// few answered.
package quorum

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
)

// Set has a bit for each of some replicas, by their position in the descriptor.
type Set uint64

// Only returns the set of the replica at one position.
func Only(position int) Set { return 1 << position }

// Has reports whether the set has the replica at a position.
func (s Set) Has(position int) bool { return s&Only(position) != 0 }

// Len counts its replicas.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// Where returns the set of a range's replicas that pass a test.
func Where(r *clusterv1.Range, test func(*clusterv1.Replica) bool) (s Set) {
	for i, replica := range r.Replicas {
		if test(replica) {
			s |= Only(i)
		}
	}
	return s
}

// Quorum is a level applied to one range.
type Quorum struct {
	Level hengev1.Consistency
	// All of its clauses must be met. Usually there is only the first.
	first clause
	more  []clause
}

type clause struct {
	among Set
	need  int
}

func (c clause) met(answered Set) bool { return (answered & c.among).Len() >= c.need }

// ForWrite returns what a write needs. While the range moves, that is the level among both the old
// replicas and the new, so it is found by reads on either side of the switch.
func ForWrite(level hengev1.Consistency, r *clusterv1.Range, datacenter string) (Quorum, error) {
	return of(level, r, datacenter, true)
}

// ForRead returns what a read needs. One that asks several replicas also promises that no later one
// sees less, so it needs what a write does.
func ForRead(level hengev1.Consistency, r *clusterv1.Range, datacenter string) (Quorum, error) {
	return of(level, r, datacenter, !Single(level))
}

// Single reports whether a level asks for one replica.
func Single(level hengev1.Consistency) bool {
	return level == hengev1.Consistency_CONSISTENCY_ONE || level == hengev1.Consistency_CONSISTENCY_LOCAL_ONE || level == hengev1.Consistency_CONSISTENCY_ANY
}

// Local reports whether a level counts only the replicas of one datacenter.
func Local(level hengev1.Consistency) bool {
	return level == hengev1.Consistency_CONSISTENCY_LOCAL_ONE || level == hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM
}

func of(level hengev1.Consistency, r *clusterv1.Range, datacenter string, bothSides bool) (Quorum, error) {
	q := Quorum{Level: level}
	serving := Where(r, func(replica *clusterv1.Replica) bool { return descriptor.Readable(r, replica) })
	scope := ^Set(0)
	if Local(level) {
		var err error
		if scope, err = q.localScope(r, serving, datacenter); err != nil {
			return q, err
		}
	}
	if q.require(r, serving&scope); q.first.need > q.first.among.Len() {
		err := fault.New(fault.NotEnoughNodes, "%s needs %d replicas, but the keyspace has %d; use a lower level", q.name(), q.first.need, q.first.among.Len())
		err.Metadata = map[string]string{"required": strconv.Itoa(q.first.need), "replicas": strconv.Itoa(q.first.among.Len())}
		return q, err
	}
	if r.Phase == descriptor.Steady || !bothSides {
		return q, nil
	}
	absent := descriptor.Leaving
	if r.Phase == descriptor.Switched {
		absent = descriptor.Joining
	}
	// The other side may have too few for a level such as THREE, and then needs all that it has.
	known := len(q.more)
	q.require(r, scope&Where(r, func(replica *clusterv1.Replica) bool { return replica.Role != absent }))
	for i := known; i < len(q.more); i++ {
		q.more[i].need = min(q.more[i].need, q.more[i].among.Len())
	}
	return q, nil
}

// localScope returns the replicas in a datacenter. A keyspace that is in only one needs no name for it.
func (q Quorum) localScope(r *clusterv1.Range, serving Set, datacenter string) (Set, error) {
	named := datacenter != ""
	if !named {
		datacenter = r.Replicas[bits.TrailingZeros64(uint64(serving))].Datacenter
	}
	switch local := in(r, datacenter); {
	case !named && serving&^local != 0:
		return 0, fault.New(fault.NotEnoughNodes, "%s needs to know the gateway's datacenter, since the keyspace is in several; start the gateway with --datacenter", q.name())
	case serving&local == 0:
		return 0, fault.New(fault.NotEnoughNodes, "%s needs replicas in datacenter %s, and the keyspace has none there; use another level, or see `henge keyspace alter`", q.name(), datacenter)
	default:
		return local, nil
	}
}

func in(r *clusterv1.Range, datacenter string) Set {
	return Where(r, func(replica *clusterv1.Replica) bool { return replica.Datacenter == datacenter })
}

// require adds the level's clauses among some replicas.
func (q *Quorum) require(r *clusterv1.Range, among Set) {
	for among != 0 {
		part := among
		if q.Level == hengev1.Consistency_CONSISTENCY_EACH_QUORUM {
			part &= in(r, r.Replicas[bits.TrailingZeros64(uint64(among))].Datacenter)
		}
		if c := (clause{part, needed(q.Level, part.Len())}); q.first.among == 0 {
			q.first = c
		} else {
			q.more = append(q.more, c)
		}
		among &^= part
	}
}

func needed(level hengev1.Consistency, replicas int) int {
	switch {
	case Single(level):
		return 1
	case level == hengev1.Consistency_CONSISTENCY_TWO:
		return 2
	case level == hengev1.Consistency_CONSISTENCY_THREE:
		return 3
	case level == hengev1.Consistency_CONSISTENCY_ALL:
		return replicas
	default:
		return replicas/2 + 1
	}
}

// Majority returns what the range's Raft group needs.
func Majority(r *clusterv1.Range) Quorum {
	q, _ := of(hengev1.Consistency_CONSISTENCY_QUORUM, r, "", r.Phase == descriptor.Switched) // No range is too small for it.
	return q
}

// AnyOf returns a quorum that any one of some replicas meets.
func AnyOf(among Set) Quorum { return Quorum{first: clause{among, 1}} }

// And returns a quorum that needs what both do, under the first's name.
func (q Quorum) And(other Quorum) Quorum {
	q.more = slices.Concat(q.more, []clause{other.first}, other.more)
	return q
}

// Met reports whether those replicas are enough.
func (q Quorum) Met(answered Set) bool {
	_, unmet := q.unmet(answered)
	return !unmet
}

// Wants reports whether an answer from the replica at a position would bring those nearer to enough.
func (q Quorum) Wants(answered Set, position int) bool {
	for _, c := range q.more {
		if c.among.Has(position) && !c.met(answered) {
			return !answered.Has(position)
		}
	}
	return q.first.among.Has(position) && !q.first.met(answered) && !answered.Has(position)
}

// unmet returns the first clause that is not met or, failing that, the first.
func (q Quorum) unmet(answered Set) (clause, bool) {
	if !q.first.met(answered) {
		return q.first, true
	}
	for _, c := range q.more {
		if !c.met(answered) {
			return c, true
		}
	}
	return q.first, false
}

// TakesHints reports whether a durable hint counts as a replica.
func (q Quorum) TakesHints() bool { return q.Level == hengev1.Consistency_CONSISTENCY_ANY }
