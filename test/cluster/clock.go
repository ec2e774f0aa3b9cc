package cluster

import (
	"sync/atomic"
	"time"
)

// Now is the time on the services' clock.
func (c *Cluster) Now() time.Time { return time.Now().Add(time.Duration(c.skew.Load())) }

// Advance moves the services' clock on.
func (c *Cluster) Advance(by time.Duration) { c.skew.Add(int64(by)) }

// SetClock puts one service's clock ahead of Now, or behind it. A restart does not put it right.
func (c *Cluster) SetClock(service string, offset time.Duration) {
	c.clockOffset(service).Store(int64(offset))
}

func (c *Cluster) clockOffset(service string) *atomic.Int64 {
	offset, _ := c.offsets.LoadOrStore(service, new(atomic.Int64))
	return offset.(*atomic.Int64)
}
