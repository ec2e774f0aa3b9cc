// Package quorum says how many replicas a consistency level needs, and what to tell a caller when
// too few answered.
package quorum

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// Quorum is a level applied to one range.
type Quorum struct {
	Level          hengev1.Consistency
	Need, Replicas int
}

// Of returns the quorum of a range with that many replicas, if it has enough for the level.
func Of(level hengev1.Consistency, replicas int) (Quorum, error) {
	q := Quorum{Level: level, Replicas: replicas}
	switch level {
	case hengev1.Consistency_CONSISTENCY_ANY, hengev1.Consistency_CONSISTENCY_ONE:
		q.Need = 1
	case hengev1.Consistency_CONSISTENCY_TWO:
		q.Need = 2
	case hengev1.Consistency_CONSISTENCY_THREE:
		q.Need = 3
	case hengev1.Consistency_CONSISTENCY_QUORUM, hengev1.Consistency_CONSISTENCY_SERIAL:
		q.Need = replicas/2 + 1
	default:
		q.Need = replicas
	}
	if q.Need > replicas {
		return q, fault.New(fault.NotEnoughNodes, "%s needs %d replicas, but the keyspace has %d; use a lower level", q.name(), q.Need, replicas)
	}
	return q, nil
}

// Majority returns the quorum that a Raft group of that many replicas needs.
func Majority(replicas int) Quorum {
	return Quorum{Level: hengev1.Consistency_CONSISTENCY_QUORUM, Need: replicas/2 + 1, Replicas: replicas}
}

// TakesHints reports whether a durable hint counts as a replica.
func (q Quorum) TakesHints() bool { return q.Level == hengev1.Consistency_CONSISTENCY_ANY }

// Unavailable is the error of a read, or of a write that was not begun.
func (q Quorum) Unavailable(answered int) error {
	return q.missed(fault.NotEnoughReplicas, answered, "nothing was changed. Use a lower level, or bring back the nodes that `henge status` shows as down")
}

// Unknown is the error of a write that was begun.
func (q Quorum) Unknown(answered int) error {
	return q.missed(fault.OutcomeUnknown, answered, "the write may still take effect. Repeat it with the same timestamp and request id")
}

func (q Quorum) missed(reason fault.Reason, answered int, advice string) error {
	return &fault.Error{
		Reason:  reason,
		Message: fmt.Sprintf("%d of %d replicas answered, and %s needs %d; %s", answered, q.Replicas, q.name(), q.Need, advice),
		Metadata: map[string]string{
			"answered": strconv.Itoa(answered), "required": strconv.Itoa(q.Need), "replicas": strconv.Itoa(q.Replicas),
		},
	}
}

func (q Quorum) name() string { return strings.TrimPrefix(q.Level.String(), "CONSISTENCY_") }
