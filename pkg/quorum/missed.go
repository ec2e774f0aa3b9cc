package quorum

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/fault"
)

// Unavailable is the error of a read, or of a write that was not begun.
func (q Quorum) Unavailable(answered Set) error {
	return q.missed(fault.NotEnoughReplicas, answered, "nothing was changed. Use a lower level, or bring back the nodes that `henge status` shows as down")
}

// Unknown is the error of a write that was begun.
func (q Quorum) Unknown(answered Set) error {
	return q.missed(fault.OutcomeUnknown, answered, "the write may still take effect. Repeat it with the same timestamp and request id")
}

func (q Quorum) missed(reason fault.Reason, answered Set, advice string) error {
	c, _ := q.unmet(answered)
	count, replicas := (answered & c.among).Len(), c.among.Len()
	return &fault.Error{
		Reason:  reason,
		Message: fmt.Sprintf("%d of %d replicas answered, and %s needs %d; %s", count, replicas, q.name(), c.need, advice),
		Metadata: map[string]string{
			"answered": strconv.Itoa(count), "required": strconv.Itoa(c.need), "replicas": strconv.Itoa(replicas),
		},
	}
}

func (q Quorum) name() string { return strings.TrimPrefix(q.Level.String(), "CONSISTENCY_") }
