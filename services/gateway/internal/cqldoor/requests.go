package cqldoor

import (
	"context"
	"time"

	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// parseFactor has a statement of 4 KiB or more, which may parse to a hundred times that, take its turn as a large page does.
const parseFactor = 16

func (x *exchange) query(ctx context.Context) error {
	c, err := x.parse(ctx)
	if err != nil {
		return err
	}
	result, err := x.runStatement(ctx, c)
	if err == nil {
		x.reply.SetResult(result, wire.Metadata{})
	}
	return err
}

func (x *exchange) prepare(ctx context.Context) error {
	c, err := x.parse(ctx)
	if err != nil {
		return err
	}
	// It changes nothing, so drivers may ask another gateway.
	x.work = refusal.Reading
	signature, err := c.Prepare(ctx, &x.call)
	if err != nil {
		return err
	}
	p := newPrepared(x.user, c, signature)
	if err := x.door.prepared.put(p); err != nil {
		return err
	}
	x.trace.Step("Checked the statement against the schema, and kept it")
	x.reply.SetPrepared(p.id[:], p.declared.id, signature)
	return nil
}

func (x *exchange) execute(ctx context.Context) error {
	p := x.door.prepared.get(x.user, x.request.ID)
	if p == nil {
		return unprepared(x.request.ID)
	}
	x.trace.Statement(p.text)
	x.trace.Step("Found the prepared statement")
	result, err := x.runStatement(ctx, p.compiled)
	if err != nil {
		return x.door.prepared.forgetIfStale(err, p)
	}
	x.reply.SetResult(result, p.describe(result, x.version, &x.request))
	return nil
}

func (x *exchange) parse(ctx context.Context) (c compiled, err error) {
	err = x.reply.ticket.Render(ctx, parseFactor*len(x.request.Text), func() (_ int, err error) {
		c, err = x.door.compile(x.request.Text, x.using)
		return c.bytes, err
	})
	if err == nil {
		x.trace.Statement(c.text)
		x.trace.Step("Parsed the statement")
	}
	return c, err
}

func (x *exchange) runStatement(ctx context.Context, c compiled) (result *statement.Result, err error) {
	if x.work = c.work; c.work == refusal.Writing {
		result, err = c.Execute(ctx, &x.call)
	} else if err = x.awaitRead(ctx); err == nil {
		err = x.reply.ticket.Read(ctx, func() (err error) {
			result, err = c.Execute(ctx, &x.call)
			return err
		})
	}
	if err == nil && result != nil && result.Keyspace != "" {
		x.keyspace.Store(new(result.Keyspace))
	}
	if err == nil {
		x.traceResult(result)
	}
	return result, err
}

// awaitRead keeps a client that does not take its pages from filling the whole budget with them, or with the reads behind them.
func (x *exchange) awaitRead(ctx context.Context) error {
	// Asking a context for its channel makes one, so that waits until there is no free slot.
	select {
	case x.reads <- struct{}{}:
	default:
		if err := x.reply.ticket.Aside(func() error { return x.awaitFreeSlot(ctx) }); err != nil {
			return err
		}
	}
	x.reply.isRead = true
	return nil
}

func (x *exchange) awaitFreeSlot(ctx context.Context) error {
	var impatient <-chan time.Time
	defer x.awaitingRead.Add(-1)
	if waiting := x.awaitingRead.Add(1); waiting > maxAwaitingRead {
		return admission.ErrOverloaded
	} else if waiting > patientReads {
		impatient = time.After(time.Second)
	}
	select {
	case x.reads <- struct{}{}:
		return nil
	case <-impatient:
	case <-ctx.Done():
	}
	return admission.ErrOverloaded
}

func (x *exchange) traceResult(result *statement.Result) {
	switch {
	case x.trace == nil:
	case result != nil && len(result.Columns) > 0:
		x.trace.Step("Ran the statement; rows returned: %d, in %d bytes", result.Count, len(result.Rows))
	default:
		x.trace.Step("Ran the statement")
	}
}
