package core

import (
	"math"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// now returns the time in microseconds, later than any that it has returned before.
func (c *Core) now() int64 {
	for {
		last := c.lastTimestamp.Load()
		if next := max(c.env.Now().UnixMicro(), last+1); c.lastTimestamp.CompareAndSwap(last, next) {
			return next
		}
	}
}

func (w *Write) timestamp(now int64) (int64, error) {
	switch skew := limits.ClockSkew.Microseconds(); {
	case w.Timestamp != nil && *w.Timestamp <= math.MinInt64+1:
		// A put deletes the old row one microsecond earlier, and the least time means "never".
		return 0, fault.New(fault.InvalidRequest, "a timestamp must be above %d", math.MinInt64+1)
	case w.Timestamp != nil:
		return *w.Timestamp, nil
	case w.DefaultTimestamp == 0:
		return now, nil
	case w.DefaultTimestamp < now-skew || w.DefaultTimestamp > now+skew:
		return 0, fault.New(fault.ClockSkew, "the caller's clock says %s and the gateway's %s, so writes could be applied out of order; set both clocks right",
			time.UnixMicro(w.DefaultTimestamp).UTC().Format(time.RFC3339), time.UnixMicro(now).UTC().Format(time.RFC3339))
	default:
		return w.DefaultTimestamp, nil
	}
}

func stampOf(t *table, write *Write, now int64) (schema.Stamp, error) {
	micros, err := write.timestamp(now)
	if err != nil {
		return schema.Stamp{}, err
	}
	stamp, ttl := schema.Stamp{Time: record.At(micros)}, t.Definition.DefaultTtlSeconds
	if write.TTL != nil {
		ttl = *write.TTL
	}
	if ttl > 0 {
		stamp.Expiry = now + (time.Duration(ttl) * time.Second).Microseconds()
	}
	return stamp, schema.CheckTTL(ttl)
}
