package cqldoor

import (
	"context"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/modify"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// maxBatchBytes bounds the memory of a batch's unprepared statements, as the parser does that of one.
const maxBatchBytes = 128 << 20

func (x *exchange) batch(ctx context.Context) error {
	parts, textBytes := make([]modify.Part, len(x.request.Batch)), 0
	for _, given := range x.request.Batch {
		textBytes += len(given.Text)
	}
	var used []*prepared
	err := x.reply.ticket.Render(ctx, parseFactor*textBytes, func() (bytes int, err error) {
		for i, given := range x.request.Batch {
			var c compiled
			if given.ID == nil {
				if c, err = x.door.compile(given.Text, x.using); err != nil {
					return bytes, err
				}
				if bytes += c.bytes; bytes > maxBatchBytes {
					return bytes, refusal.Invalid("Batch too large; split it, or prepare its statements")
				}
			} else if p := x.door.prepared.get(x.user, given.ID); p != nil {
				c, used = p.compiled, append(used, p)
			} else {
				return bytes, unprepared(given.ID)
			}
			modification, ok := c.Statement.(*modify.Statement)
			if !ok {
				return bytes, refusal.Invalid("Invalid statement in batch: only UPDATE, INSERT and DELETE statements are allowed.")
			}
			parts[i] = modify.Part{Statement: modification, Values: given.Values}
		}
		return bytes, nil
	})
	if err != nil {
		return err
	}
	x.trace.Step("Gathered the batch's statements")
	x.work = refusal.Writing
	result, err := modify.Batch(ctx, &x.call, x.request.BatchKind, parts)
	if err != nil {
		return x.door.prepared.forgetIfStale(err, used...)
	}
	x.traceResult(result)
	x.reply.SetResult(result, wire.Metadata{})
	return nil
}
