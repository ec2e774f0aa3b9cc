package ordered

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

// Outcomes are remembered so that every copy of a request, however late, has the same one. That
// includes failures: a copy that came after its row had changed might otherwise succeed.

var errReused = fault.New(fault.RequestIDReused, "another write has had this request id in the last 10 minutes; give each write its own")

func requestName(t *clusterv1.Transaction) []byte { return append([]byte{'r'}, t.RequestId...) }
func attemptName(a *clusterv1.Attempt) []byte     { return append([]byte{'a'}, a.Id...) }

// recall returns the outcome that the evaluation has already had, if it has.
func (l *leader) recall(e *evaluation) (*clusterv1.Outcome, error) {
	if len(e.Transaction.RequestId) > 0 && !e.Prepare {
		earlier, err := l.lookUp(e.Key, requestName(e.Transaction))
		if earlier != nil && earlier.Fingerprint != e.Transaction.Fingerprint {
			return nil, errReused
		}
		if earlier != nil || err != nil {
			return earlier, err
		}
	}
	if e.Attempt == nil {
		return nil, nil
	}
	return l.lookUp(e.Key, attemptName(e.Attempt))
}

// recordOf returns the mutation, if any, that remembers the outcome of steps that were run.
func (l *leader) recordOf(e *evaluation, outcome *clusterv1.Outcome) []*clusterv1.Mutation {
	switch writes := len(e.Transaction.RequestId) > 0; {
	case writes && e.Prepare:
		return []*clusterv1.Mutation{l.remember(e.Key, attemptName(e.Attempt), outcome)}
	case writes:
		return []*clusterv1.Mutation{l.remember(e.Key, requestName(e.Transaction), outcome)}
	case e.Attempt != nil && !e.Prepare:
		// A second copy would read here after the other ranges had let go, so it must start over.
		return []*clusterv1.Mutation{l.remember(e.Key, attemptName(e.Attempt), &clusterv1.Outcome{Abandoned: true})}
	default:
		return nil
	}
}

func (l *leader) remember(near, name []byte, outcome *clusterv1.Outcome) *clusterv1.Mutation {
	return set(keys.RequestsOf(l.term.Generation()).Key(near, name), outcome)
}

func (l *leader) lookUp(near, name []byte) (*clusterv1.Outcome, error) {
	generation := l.term.Generation()
	stored, err := l.get(keys.RequestsOf(generation).Key(near, name))
	if len(stored) == 0 && err == nil && generation > 0 {
		stored, err = l.get(keys.RequestsOf(generation-1).Key(near, name))
	}
	if len(stored) == 0 || err != nil {
		return nil, err
	}
	outcome := &clusterv1.Outcome{}
	return outcome, outcome.UnmarshalVTUnsafe(stored)
}
