package core

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/routers"
)

// Write is a change to one partition.
type Write struct {
	Table       TableName
	Consistency hengev1.Consistency
	Operation   Operation
	// Row is the whole row for Put, and the key for the others.
	Row     schema.Row
	Changes []Change
	Range   schema.KeyRange

	// Timestamp is the user's own choice, and DefaultTimestamp a client library's, in microseconds.
	Timestamp        *int64
	DefaultTimestamp int64
	// TTL is in seconds. Without one, the table's default applies.
	TTL *uint32
}

// Operation is what a Write does.
type Operation int

// The operations.
const (
	Put Operation = iota
	Update
	DeleteRow
	DeleteRange
	DeletePartition
)

// batchWidth is how many of a batch's writes are in flight at once.
const batchWidth = 128

// Write returns once the write's level is met.
func (c *Core) Write(ctx context.Context, write *Write) error {
	return c.write(ctx, write, c.now(), mutation{})
}

// WriteAll checks every write, and refuses them all if one is invalid. Otherwise it makes each on
// its own, and returns their errors by position.
func (c *Core) WriteAll(ctx context.Context, writes []*Write) ([]error, error) {
	now := c.now()
	mutations := make([]mutation, len(writes))
	rows := make(map[string]int, len(writes))
	for i, write := range writes {
		err := c.tables.with(ctx, write.Table, func(t *table) (err error) {
			mutations[i], err = encode(t, write, now)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("write %d: %w", i, err)
		}
		// They would share a timestamp, so the later need not win.
		if row := string(mutations[i].row); row != "" {
			if earlier, ok := rows[row]; ok {
				return nil, fault.New(fault.InvalidRequest, "writes %d and %d are to the same row; send them one after the other", earlier, i)
			}
			rows[row] = i
		}
	}

	failures := make([]error, len(writes))
	var writing errgroup.Group
	writing.SetLimit(batchWidth)
	for i, write := range writes {
		writing.Go(func() error {
			failures[i] = c.write(ctx, write, now, mutations[i])
			return nil
		})
	}
	return failures, writing.Wait()
}

// write sends encoded, or encodes the write anew if that is not for the table's definition.
func (c *Core) write(ctx context.Context, write *Write, now int64, encoded mutation) error {
	return c.tables.with(ctx, write.Table, func(t *table) (err error) {
		if encoded.GetTarget() != t.target {
			if encoded, err = encode(t, write, now); err != nil {
				return err
			}
		}
		if len(encoded.Entries) == 0 {
			return nil
		}
		_, err = c.routers.Call(ctx, link.Quick, routers.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_Write{Write: encoded.Write}})
		return err
	})
}
