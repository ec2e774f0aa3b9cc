package cqldoor

import (
	"time"

	"github.com/hengedb/henge/pkg/limits"
)

// silence is the last time that a connection brought nothing for longer than limits.ClockSkew, as when the gateway was paused or
// the network cut.
//
// A write that is held up for so long could undo a delete whose tombstone has been purged. Its age alone does not show that,
// since the protocol does not tell a driver's clock from a timestamp of the user's. But only a silence can hold one up, and
// drivers' heartbeats leave none otherwise.
type silence struct{ from, to time.Time }

// heard notes the arrival of a frame.
func (c *connection) heard(now time.Time) {
	if !c.lastHeard.IsZero() && now.Sub(c.lastHeard) > limits.ClockSkew {
		c.silence = silence{c.lastHeard, now}
	}
	c.lastHeard = now
}

// heldUp reports whether a request with that timestamp was sent during the silence, and too long ago.
func (s silence) heldUp(timestamp int64, now time.Time) bool {
	sent := time.UnixMicro(timestamp)
	return sent.After(s.from.Add(-limits.ClockSkew)) && sent.Before(s.to) && now.Sub(sent) > limits.ClockSkew
}
