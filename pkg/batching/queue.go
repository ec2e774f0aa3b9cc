// Package batching gathers work from many goroutines for one that pays per batch, such as a stream's
// sender or a commit loop. A batch is whatever has queued since the last: nothing waits on a timer.
package batching

import (
	"runtime"
	"slices"
	"sync"
)

// Queue has many producers and one consumer. It does not bound itself: its owner bounds what is in
// flight, which is more than what is queued.
type Queue[T any] struct {
	mu     sync.Mutex
	filled sync.Cond
	items  []T
	sizes  []int
	size   int
	closed bool
}

// NewQueue returns an empty queue.
func NewQueue[T any]() *Queue[T] {
	q := &Queue[T]{}
	q.filled.L = &q.mu
	return q
}

// Push adds an item of the given size. It reports false if the queue is closed.
func (q *Queue[T]) Push(item T, size int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return false
	}
	q.items = append(q.items, item)
	q.sizes = append(q.sizes, size)
	q.size += size
	q.filled.Signal()
	return true
}

// Take waits for an item, and returns it and those behind it whose sizes, with its own, fit in
// limit. It returns nothing once the queue is closed and empty.
func (q *Queue[T]) Take(limit int) (batch []T, size int) {
	q.mu.Lock()
	for len(q.items) == 0 && !q.closed {
		q.filled.Wait()
	}
	q.mu.Unlock()

	// The scheduler runs a woken goroutine next. Yielding lets producers that are already runnable
	// join this batch, and costs nothing when there are none.
	runtime.Gosched()

	q.mu.Lock()
	defer q.mu.Unlock()
	count := 0
	for count < len(q.items) && (count == 0 || size+q.sizes[count] <= limit) {
		size += q.sizes[count]
		count++
	}
	q.size -= size
	batch = slices.Clone(q.items[:count])
	q.items, q.sizes = slices.Delete(q.items, 0, count), slices.Delete(q.sizes, 0, count)
	return batch, size
}

// Size is the sum of the queued items' sizes.
func (q *Queue[T]) Size() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.size
}

// Close refuses further items. Those already queued can still be taken.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.filled.Signal()
}
