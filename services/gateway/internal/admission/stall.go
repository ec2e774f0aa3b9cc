package admission

import (
	"sync/atomic"
	"time"
)

// stallTime is how long a caller may leave an answer untaken while large ones are being refused, and those
// that wait for their callers fill a quarter of the budget.
const stallTime = 2 * time.Second

// stall watches the sends to one caller, which are made one at a time.
type stall struct {
	timer   *time.Timer
	sending atomic.Bool
}

// newStall returns one that calls cutOff if its caller holds up a send while others need the room.
func (b *Budget) newStall(cutOff func()) *stall {
	s := &stall{}
	s.timer = time.AfterFunc(time.Hour, func() {
		switch {
		case !s.sending.Load():
		case b.unsent.Load() >= b.limit/4 && b.used.Load() >= b.largeLimit():
			cutOff()
		default:
			s.timer.Reset(stallTime / 4)
		}
	})
	s.timer.Stop()
	return s
}

// begin comes before a send, and again whenever that has made progress.
func (s *stall) begin() {
	s.sending.Store(true)
	s.timer.Reset(stallTime)
}

func (s *stall) end() {
	s.sending.Store(false)
	s.timer.Stop()
}
