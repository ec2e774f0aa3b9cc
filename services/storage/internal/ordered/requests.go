package ordered

import (
	"context"
	"maps"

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

// recorded spares nearly every new request a search of the database for its id.
type recorded struct {
	// filters hold the keys of this term's outcomes, by generation.
	filters map[uint64]*filter
	// inherited has the generations that also have outcomes from earlier terms: with nil, until those have
	// been read into a filter. searches counts the requests that had to do without.
	inherited map[uint64]*filter
	searches  int
}

// Reading the inherited outcomes is worth it only in a range that is busy.
const searchesBeforeFiltering = 256

func (l *leader) findInherited() error {
	l.recorded = recorded{filters: map[uint64]*filter{}, inherited: map[uint64]*filter{}}
	for _, generation := range l.generations() {
		start, end := l.term.Bounds(keys.RequestsOf(generation).ID(l.term.Keyspace()))
		err := l.Engine.Each(start, end, func(_, _ []byte) bool {
			l.recorded.inherited[generation] = nil
			return false
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// filterInherited reads in the background what earlier terms recorded, which has all been applied.
func (l *leader) filterInherited() {
	for generation := range l.recorded.inherited {
		start, end := l.term.Bounds(keys.RequestsOf(generation).ID(l.term.Keyspace()))
		l.term.Go(func(ctx context.Context) {
			found := &filter{}
			err := l.Engine.Each(start, end, func(key, _ []byte) bool {
				found.add(key)
				return ctx.Err() == nil
			})
			l.term.Do(func(ended bool) {
				if err == nil && !ended && ctx.Err() == nil {
					l.recorded.inherited[generation] = found
				}
			})
		})
	}
}

// mayBeRecorded is false of nearly every key that a generation does not have.
func (l *leader) mayBeRecorded(generation uint64, key []byte) bool {
	inherited, has := l.recorded.inherited[generation]
	if has && inherited == nil {
		if l.recorded.searches++; l.recorded.searches == searchesBeforeFiltering {
			l.filterInherited()
		}
		return true
	}
	return inherited.mayHave(key) || l.recorded.filters[generation].mayHave(key)
}

// generations returns the two whose outcomes are kept. Before the first comes one that never has any.
func (l *leader) generations() [2]uint64 {
	return [2]uint64{l.term.Generation(), l.term.Generation() - 1}
}

func (l *leader) remember(near, name []byte, outcome *clusterv1.Outcome) *clusterv1.Mutation {
	generation, filters := l.term.Generation(), l.recorded.filters
	if filters[generation] == nil {
		maps.DeleteFunc(filters, func(old uint64, _ *filter) bool { return old+1 < generation })
		maps.DeleteFunc(l.recorded.inherited, func(old uint64, _ *filter) bool { return old+1 < generation })
		filters[generation] = &filter{}
	}
	key := keys.RequestsOf(generation).Key(near, name)
	filters[generation].add(key)
	return set(key, outcome)
}

func (l *leader) lookUp(near, name []byte) (*clusterv1.Outcome, error) {
	for _, generation := range l.generations() {
		key := keys.RequestsOf(generation).Key(near, name)
		if !l.mayBeRecorded(generation, key) {
			continue
		}
		stored, err := l.get(key)
		if err != nil {
			return nil, err
		}
		if len(stored) > 0 {
			outcome := &clusterv1.Outcome{}
			return outcome, outcome.UnmarshalVTUnsafe(stored)
		}
	}
	return nil, nil
}
