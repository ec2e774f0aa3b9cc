package ordered

import (
	"bytes"
	"iter"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/schema"
)

// lock is a stored Lock, and what waits for it.
type lock struct {
	*clusterv1.Lock
	key []byte
	// finished is set once its release is proposed. Evaluation, which sees what is pending, ignores it
	// from then on; a read of the database heeds it until the release is applied, and it is removed.
	finished bool

	waiters []waiter
	ticks   int
	// wanted is set once it has held something up.
	wanted    bool
	resolving bool
}

// waiter is a request to take up again when a lock is finished.
type waiter struct {
	*request
	resume func()
}

// lockTable holds a range's locks by token.
type lockTable map[int64][]*lock

func tokenOf(key []byte) int64 {
	_, token, _ := keys.Locate(key)
	return token
}

func (t lockTable) add(key []byte, stored *clusterv1.Lock) {
	t[tokenOf(key)] = append(t[tokenOf(key)], &lock{Lock: stored, key: key})
}

func (t lockTable) remove(gone *lock) {
	token := tokenOf(gone.key)
	if t[token] = slices.DeleteFunc(t[token], func(l *lock) bool { return l == gone }); len(t[token]) == 0 {
		delete(t, token)
	}
}

func (t lockTable) all() iter.Seq[*lock] {
	return func(yield func(*lock) bool) {
		for _, locks := range t {
			for _, l := range locks {
				if !yield(l) {
					return
				}
			}
		}
	}
}

// held returns an attempt's lock under a key's token, unless it has none or that is finished.
func (t lockTable) held(attempt, key []byte) *lock {
	for _, l := range t[tokenOf(key)] {
		if !l.finished && bytes.Equal(l.Attempt.Id, attempt) {
			return l
		}
	}
	return nil
}

// claim is what a step must have to itself, or to readers alone.
type claim struct {
	span   *clusterv1.Span
	writes bool
}

// claimOf returns a step's claim. Statics are part of every row, so with those it is the partition.
func claimOf(table *schema.Table, span *clusterv1.Span, writes bool) claim {
	if partition, ok := paging.Partition(span); ok && table.HasStatics {
		span = &clusterv1.Span{Start: partition, End: keys.PartitionEnd(partition)}
	}
	return claim{span, writes}
}

func (l *lock) excludes(c claim) bool {
	overlaps := func(span *clusterv1.Span) bool {
		return bytes.Compare(span.Start, c.span.End) < 0 && bytes.Compare(c.span.Start, span.End) < 0
	}
	return slices.ContainsFunc(l.Writes, overlaps) || c.writes && slices.ContainsFunc(l.Reads, overlaps)
}

// against returns the locks, finished or not, that exclude a claim.
func (t lockTable) against(c claim) (excluding []*lock) {
	if len(t) == 0 {
		return nil
	}
	candidates := t.all()
	if _, ok := paging.Partition(c.span); ok {
		candidates = slices.Values(t[tokenOf(c.span.Start)])
	}
	for l := range candidates {
		if l.excludes(c) {
			excluding = append(excluding, l)
		}
	}
	return excluding
}

// blocker returns a lock that a claim must wait for, of any attempt but its own, if there is one.
func (t lockTable) blocker(c claim, attempt []byte) *lock {
	for _, held := range t.against(c) {
		if !held.finished && !bytes.Equal(held.Attempt.Id, attempt) {
			held.wanted = true
			return held
		}
	}
	return nil
}

// changing returns those of some locks that keep a change to a table.
func changing(table uint64, locks iter.Seq[*lock]) (found []*lock) {
	prefix := keys.Table(table)
	for l := range locks {
		if slices.ContainsFunc(l.Changes, func(change *clusterv1.Entry) bool { return bytes.HasPrefix(change.Key, prefix) }) {
			found = append(found, l)
		}
	}
	return found
}

// afterLocks goes on with a request once some locks are finished. It does not wait for later ones.
func (l *leader) afterLocks(r *request, met []*lock, next func()) {
	if i := slices.IndexFunc(met, func(held *lock) bool { return !held.finished }); i >= 0 {
		met[i].waiters = append(met[i].waiters, waiter{r, func() { l.afterLocks(r, met[i:], next) }})
		return
	}
	next()
}
