package history

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// History is one workload's operations. It is safe for concurrent use.
type History struct {
	start time.Time

	mu     sync.Mutex
	ops    []Op
	counts map[Outcome]int
}

// New returns an empty history whose times count from start.
func New(start time.Time) *History { return &History{start: start, counts: map[Outcome]int{}} }

// Age is the time since the start.
func (h *History) Age() time.Duration { return time.Since(h.start) }

// Record times call, which fills in the operation's results, and returns what it recorded.
func (h *History) Record(op Op, call func(*Op) error) Op {
	op.Call = h.Age()
	err := call(&op)
	op.Return, op.Outcome = h.Age(), OutcomeOf(err)
	if err != nil {
		op.Error = err.Error()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ops = append(h.ops, op)
	h.counts[op.Outcome]++
	return op
}

// Ops returns the operations that have returned.
func (h *History) Ops() []Op {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.ops)
}

// Counts returns how many operations have had each outcome.
func (h *History) Counts() map[Outcome]int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return maps.Clone(h.counts)
}

// Only returns the operations of some kinds.
func Only(ops []Op, kinds ...string) []Op {
	return slices.DeleteFunc(slices.Clone(ops), func(op Op) bool { return !slices.Contains(kinds, op.Kind) })
}

// EachKey checks each key's operations on their own, and returns the first error.
func EachKey(ops []Op, check func([]Op) error) error {
	byKey := map[string][]Op{}
	for _, op := range ops {
		byKey[op.Key] = append(byKey[op.Key], op)
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		if err := check(byKey[key]); err != nil {
			return err
		}
	}
	return nil
}
