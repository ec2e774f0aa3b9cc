package api

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/client"
)

// tracedWrites is how many of a job's writes are in its trace, which would otherwise be too large to read.
const tracedWrites = 10

// receipt is what a result cost, and where its trace is.
type receipt struct {
	// Priced is false if the gateway reported nothing, as to a user whose grants are limited.
	Priced     bool    `json:"priced"`
	ReadUnits  float64 `json:"readUnits"`
	WriteUnits float64 `json:"writeUnits"`
	Millis     float64 `json:"millis"`
	Trace      string  `json:"trace"`
}

type meter struct {
	began time.Time
	tally *client.Tally
	trace *client.Trace
	// Calls under either context are tallied.
	traced, untraced context.Context
	writes           atomic.Int64
}

// metered returns the context for the calls that the answer's receipt covers.
func (c *Call) metered(ctx context.Context) context.Context {
	m := &meter{began: time.Now()}
	m.untraced, m.tally = client.WithTally(ctx)
	m.traced, m.trace = client.WithTrace(m.untraced)
	c.meter = m
	return m.traced
}

// nextWrite returns the context for one of many writes.
func (m *meter) nextWrite() context.Context {
	if m.writes.Add(1) <= tracedWrites {
		return m.traced
	}
	return m.untraced
}

func (m *meter) receipt() *receipt {
	if m == nil {
		return nil
	}
	r := &receipt{Priced: len(m.tally.Consumed()) > 0, Millis: float64(time.Since(m.began).Microseconds()) / 1000, Trace: m.trace.Link()}
	r.ReadUnits, r.WriteUnits = m.tally.Total()
	return r
}
