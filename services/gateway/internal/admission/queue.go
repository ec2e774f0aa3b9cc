package admission

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// queueTime is the longest that admitted requests should wait under overload: well within their callers' timeouts.
	queueTime = time.Second
	window    = 100 * time.Millisecond
	// steadyWindows in a row tell a standing queue from a burst or a failover, and calmWindows that it has gone.
	steadyWindows, calmWindows = 5, 20
	// After trialWindows of overload, a queue that is short in time is let grow, since its own refusals prove nothing.
	trialWindows = 100
	// leastRoom is always there, so that requests that are stuck for another reason do not shut out all others.
	// ampleRoom keeps nearby nodes busy. More would only cost the processors that they need.
	leastRoom, ampleRoom = 256, 1024
)

// queue bounds the requests in progress while there are more than can be served. Memory alone would admit
// so many costly ones that all would time out, and the work done on them be lost.
//
// Overload begins when most requests have been slow for a while, or the memory has been spent for as long.
// It ends when none has been refused for a while, and now and then on trial.
type queue struct {
	length atomic.Int64
	// room is 0 unless there is overload.
	room atomic.Int64

	// These are of the window, which the first request to leave after its end closes.
	left, slow, quick atomic.Int64
	// waited is the time of those that left, and readsWaited that of the reads among them.
	waited, readsWaited atomic.Int64
	refused             atomic.Bool
	windowStart         atomic.Int64

	closing   sync.Mutex
	perSecond float64
	// unloaded is how long a request took when there was last no queue to speak of.
	unloaded                                        time.Duration
	strainedWindows, easyWindows, overloadedWindows int
}

// enter reports whether there is room, and takes it.
func (q *queue) enter(now time.Duration) bool {
	if q.refuses(now) {
		return false
	}
	q.join()
	return true
}

// refuses notes a refusal if there is no room. A bound that was last worked out long ago says nothing of now.
func (q *queue) refuses(now time.Duration) bool {
	room := q.room.Load()
	full := room > 0 && q.length.Load() >= room && now-time.Duration(q.windowStart.Load()) < calmWindows*window
	if full {
		q.refuse()
	}
	return full
}

// join is enter for more of the work of a request that has entered.
func (q *queue) join() { q.length.Add(1) }

// stepOut is for a request that will join again.
func (q *queue) stepOut() { q.length.Add(-1) }

func (q *queue) refuse() { q.refused.Store(true) }

// leaveRead is leave for a request that needed a read slot. A batch is not one, since its reads have tickets of their own.
func (q *queue) leaveRead(entered, now time.Duration) {
	q.readsWaited.Add(int64(now - entered))
	q.leave(entered, now)
}

func (q *queue) leave(entered, now time.Duration) {
	q.length.Add(-1)
	q.left.Add(1)
	if q.waited.Add(int64(now - entered)); now-entered > queueTime {
		q.slow.Add(1)
	} else if now-entered < queueTime/4 {
		q.quick.Add(1)
	}
	if now-time.Duration(q.windowStart.Load()) >= window && q.closing.TryLock() {
		defer q.closing.Unlock()
		if length := now - time.Duration(q.windowStart.Load()); length >= window {
			q.windowStart.Store(int64(now))
			q.closeWindow(length)
		}
	}
}

func (q *queue) closeWindow(length time.Duration) {
	left, slow, quick, waited := max(q.left.Swap(0), 1), q.slow.Swap(0), q.quick.Swap(0), q.waited.Swap(0)
	readShare := float64(q.readsWaited.Swap(0)) / float64(max(waited, 1))
	q.perSecond += min(length.Seconds()/queueTime.Seconds(), 1) * (float64(left)/length.Seconds() - q.perSecond)
	strained := q.refused.Swap(false) || 2*slow > left && q.length.Load() >= leastRoom
	if strained && length < calmWindows*window {
		q.strainedWindows, q.easyWindows = q.strainedWindows+1, 0
	} else {
		q.strainedWindows, q.easyWindows = 0, q.easyWindows+int(length/window)
	}

	switch overloaded := q.overloadedWindows > 0; {
	case overloaded && (q.easyWindows >= calmWindows || q.overloadedWindows >= trialWindows && 2*quick > left):
		q.strainedWindows, q.overloadedWindows = 0, 0
		q.room.Store(0)
	case overloaded || q.strainedWindows >= steadyWindows:
		q.overloadedWindows++
		// Distant replicas need more than ampleRoom to be kept busy.
		needed := max(2*q.perSecond*q.unloaded.Seconds(), ampleRoom)
		// Reads past their slots would only wait for one, which costs a cheap read a seventh more.
		needed = min(needed, readSlots/readShare)
		q.room.Store(int64(max(min(needed, q.perSecond*queueTime.Seconds()), leastRoom)))
	case q.length.Load() < ampleRoom && q.strainedWindows == 0:
		q.unloaded = time.Duration(waited / left)
	}
}
