package admission

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/pkg/limits"
)

const (
	arrivalBytes = 32 << 20
	// maxAwaitingRoom bounds what the transport holds for the senders that wait.
	maxAwaitingRoom = 128
)

// Arrivals is the room for large messages that are not yet admitted. It is apart from the Budget, so
// that slow senders cannot get small requests refused.
type Arrivals struct {
	room    *semaphore.Weighted
	waiting atomic.Int32
}

// NewArrivals returns empty room.
func NewArrivals() *Arrivals { return &Arrivals{room: semaphore.NewWeighted(arrivalBytes)} }

// Reserve waits for room for a message, which is held until release is called or ctx ends.
func (a *Arrivals) Reserve(ctx context.Context, bytes int) (release func(), err error) {
	defer a.waiting.Add(-1)
	patience, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	if a.waiting.Add(1) > maxAwaitingRoom || a.room.Acquire(patience, int64(bytes)) != nil {
		return nil, ErrOverloaded
	}
	stop := context.AfterFunc(ctx, func() { a.room.Release(int64(bytes)) })
	return func() {
		if stop() {
			a.room.Release(int64(bytes))
		}
	}, nil
}
