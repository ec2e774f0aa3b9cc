package core

import (
	"context"
	"encoding/binary"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/gateway/internal/routers"
)

// Write is a change to one partition.
type Write struct {
	Table       TableName
	Consistency hengev1.Consistency
	Edit        *clusterv1.Edit

	// Timestamp is the user's own choice, and DefaultTimestamp a client library's, in microseconds.
	Timestamp        *int64
	DefaultTimestamp int64
	RequestID        string
}

// prepared is a Write made ready for one version of its table. It has a blind write for a tunable
// table's replicas, or else a step for a leader, or neither if there is nothing to do.
type prepared struct {
	table *table
	plan  *edit.Plan
	level hengev1.Consistency
	blind *clusterv1.Write
	step  *clusterv1.Step
}

func prepare(t *table, write *Write, now int64) (p prepared, err error) {
	p.table = t
	if p.level, err = levelOf(write.Consistency); err != nil {
		return p, err
	}
	if p.plan, err = edit.New(t.Table, write.Edit); err != nil {
		return p, err
	}
	if t.Ordered() || !p.plan.Blind() || p.level == hengev1.Consistency_CONSISTENCY_SERIAL {
		p.step, err = stepOf(t, write, p.plan)
		return p, err
	}

	timestamp, err := write.timestamp(now)
	if err != nil {
		return p, err
	}
	records, err := p.plan.Records(p.plan.Stamp(record.At(timestamp), now), nil, nil)
	if len(records) > 0 {
		p.blind = &clusterv1.Write{Target: t.target, Consistency: p.level, Entries: edit.Entries(records), Accepted: now}
	}
	return p, err
}

// Write returns once the write's level is met, with a page of the row that the edit asked for, or nil.
func (c *Core) Write(ctx context.Context, write *Write) (*Page, error) {
	return c.write(ctx, write, c.now(), prepared{})
}

// batchWidth is how many of a batch's writes are in flight at once.
const batchWidth = 128

// WriteAll checks every write, and refuses them all if one is invalid or two touch the same row.
// Otherwise it makes each on its own, in no order, and returns their errors by position.
func (c *Core) WriteAll(ctx context.Context, writes []*Write) ([]error, error) {
	now := c.now()
	ready := make([]prepared, len(writes))
	spans := make([]*clusterv1.Span, len(writes))
	for i, write := range writes {
		err := c.tables.with(ctx, write.Table, func(t *table) (err error) {
			ready[i], err = prepare(t, write, now)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("write %d: %w", i, err)
		}
		spans[i] = ready[i].plan.Span
	}
	if err := checkApart(spans); err != nil {
		return nil, err
	}

	failures := make([]error, len(writes))
	var writing errgroup.Group
	writing.SetLimit(batchWidth)
	for i, write := range writes {
		writing.Go(func() error {
			_, failures[i] = c.write(ctx, write, now, ready[i])
			return nil
		})
	}
	return failures, writing.Wait()
}

// write sends p, or prepares the write anew if that is not for the table's definition.
func (c *Core) write(ctx context.Context, write *Write, now int64, p prepared) (returned *Page, err error) {
	id, err := c.requestID(write.RequestID)
	if err != nil {
		return nil, err
	}
	err = c.tables.with(ctx, write.Table, func(t *table) (err error) {
		if p.table != t {
			if p, err = prepare(t, write, now); err != nil {
				return err
			}
		}
		switch {
		case p.blind != nil:
			_, err = c.routers.Call(ctx, link.Quick, routers.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_Write{Write: p.blind}})
		case p.step != nil:
			returned, err = c.writeThroughLeader(ctx, p, id)
		}
		return err
	})
	return returned, err
}

// writeThroughLeader makes a write as a transaction of one step or, for a delete of more rows than
// one may touch, as several.
func (c *Core) writeThroughLeader(ctx context.Context, p prepared, id []byte) (*Page, error) {
	step := &clusterv1.Step{Target: p.step.Target, Span: p.step.Span, Kind: p.step.Kind, MayStopShort: true}
	for part, partID := uint32(1), id; ; part++ {
		results, err := c.transact(ctx, &clusterv1.Transaction{Steps: []*clusterv1.Step{step}, RequestId: partID, Consistency: p.level})
		if err == nil && results[0].GetError() != nil {
			err = fault.FromProto(results[0].Error)
		}
		if err != nil && part > 1 {
			return nil, fault.New(fault.OutcomeUnknown, "some of the rows were deleted, and then: %v; repeat the delete", err)
		}
		stored := results[0].GetPage()
		if err == nil && len(stored.GetRows()) > 0 {
			return &Page{table: p.table, stored: stored}, nil
		}
		if err != nil || stored.GetNext() == nil {
			return nil, err
		}
		step = &clusterv1.Step{Target: step.Target, Span: &clusterv1.Span{Start: stored.Next.Key, End: step.Span.End}, Kind: step.Kind, MayStopShort: true}
		partID = binary.BigEndian.AppendUint32(append([]byte{idOfPart}, id...), part)
	}
}
