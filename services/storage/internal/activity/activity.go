// Package activity remembers, in memory, what one replica has lately been asked to do: repair uses that
// to skip what has not changed, and placement to split what is busy.
package activity

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/record"
)

const sampleEvery, samples = 8, 128

const noWrite = record.Timestamp(math.MaxUint64)

// Log is safe for concurrent use.
type Log struct {
	requests atomic.Uint64
	tokens   [samples]atomic.Int64

	mu sync.Mutex
	// base makes versions differ from those of any earlier Log of the replica.
	base   uint64
	writes map[uint64]uint64

	// earliest is the least timestamp that arrived in the window that began at `turned`, and in the last.
	window   time.Duration
	turned   time.Time
	earliest [2]record.Timestamp
}

// New returns a log that knows nothing of the past. The window is that of Settled.
func New(window time.Duration) *Log {
	l := &Log{window: window, turned: time.Now(), earliest: [2]record.Timestamp{noWrite, 0}}
	l.Replaced()
	return l
}

// Used counts a request for a token.
func (l *Log) Used(token int64) {
	if n := l.requests.Add(1); n%sampleEvery == 0 {
		l.tokens[(n/sampleEvery-1)%samples].Store(token)
	}
}

// Requests returns the count.
func (l *Log) Requests() uint64 { return l.requests.Load() }

// Tokens returns a sorted sample of the latest requests' tokens.
func (l *Log) Tokens() []int64 {
	tokens := make([]int64, min(l.requests.Load()/sampleEvery, samples))
	for i := range tokens {
		tokens[i] = l.tokens[i].Load()
	}
	slices.Sort(tokens)
	return tokens
}

// Wrote notes a change to a table, once readers can see it.
func (l *Log) Wrote(table uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.writes[table]++
}

// Replaced notes that any table may have changed.
func (l *Log) Replaced() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.base, l.writes = uint64(time.Now().UnixNano()), map[uint64]uint64{}
}

// Version returns a number that stays the same only as long as the replica's rows of a table do.
func (l *Log) Version(table uint64) uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.base + l.writes[table]
}

// Arrived notes the timestamp of a user's write to a tunable table.
func (l *Log) Arrived(timestamp record.Timestamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turn()
	l.earliest[0] = min(l.earliest[0], timestamp)
}

// Settled returns a timestamp such that every write below it has been here for a whole window. Users
// may choose timestamps, so a tombstone's own says nothing of its age.
func (l *Log) Settled() record.Timestamp {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.turn()
	return min(l.earliest[0], l.earliest[1])
}

func (l *Log) turn() {
	windows := time.Since(l.turned) / l.window
	for range min(windows, 2) {
		l.earliest = [2]record.Timestamp{noWrite, l.earliest[0]}
	}
	l.turned = l.turned.Add(windows * l.window)
}
