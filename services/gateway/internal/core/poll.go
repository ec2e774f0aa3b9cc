package core

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/trace"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
)

const (
	// maxPolls bounds a gateway's reads of change logs, which wait at their leaders. Others take their turn.
	maxPolls = 2048
	pollWait = 4 * time.Second
	// tailBytes is about what one Tail holds of all its logs together.
	tailBytes, minPollBytes, maxPollBytes = 4 << 20, 8 << 10, 256 << 10
	pollPause                             = 50 * time.Millisecond
)

// poll is one read of one log.
type poll struct {
	first int64
	table *table
	// changes and children are what is left to hand out.
	changes  []*clusterv1.Logged
	children []*clusterv1.Shard
	through  int64
	more     bool
	err      error
}

func (x *Tail) poll(ctx context.Context, first int64) {
	after, size, wait := x.cursor.positions[first], uint32(x.pollBytes()), pollWait
	if x.behind[first] {
		wait = 0
	}
	go func() {
		p := &poll{first: first}
		for began := time.Now(); ; {
			if p.err = x.read(ctx, p, after, size, wait); !fault.Transient(p.err) || time.Since(began) > limits.RequestTime || !lifecycle.Sleep(ctx, pollPause) {
				break
			}
		}
		select {
		case x.polls <- p:
		case <-ctx.Done():
		}
	}()
}

func (x *Tail) read(ctx context.Context, p *poll, after int64, size uint32, wait time.Duration) error {
	c := x.core
	select {
	case c.polling <- struct{}{}:
		defer func() { <-c.polling }()
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
	// A log is read for as long as the stream lasts, which would make its trace endless.
	ctx, cancel := context.WithTimeout(trace.ContextWithSpanContext(ctx, trace.SpanContext{}), limits.RequestTime)
	defer cancel()
	return c.tables.with(ctx, x.name, func(t *table) error {
		if err := x.cursor.check(t); err != nil {
			return err
		}
		tail := &clusterv1.Tail{Target: t.target, After: after, Bytes: size, WaitMillis: uint32(wait.Milliseconds())}
		response, err := c.askLog(ctx, t, p.first, &clusterv1.Lead{Kind: &clusterv1.Lead_Tail{Tail: tail}})
		tailed := response.GetTailed()
		p.table, p.changes, p.children, p.through, p.more = t, tailed.GetChanges(), tailed.GetChildren(), tailed.GetThrough(), tailed.GetMore()
		return err
	})
}

// askLog sends a request that changes no row to the leader of the log with that first token.
func (c *Core) askLog(ctx context.Context, t *table, first int64, lead *clusterv1.Lead) (*clusterv1.Response, error) {
	lead.Key = keys.TokenStart(t.Id, first)
	response, err := c.routers.Call(ctx, link.Bulk, balancer.Reads, &clusterv1.Request{Kind: &clusterv1.Request_Lead{Lead: lead}})
	if fault.Is(err, fault.OutcomeUnknown) {
		return nil, fault.New(fault.Unavailable, "a range's leader did not answer; resume from the last cursor")
	}
	return response, err
}
