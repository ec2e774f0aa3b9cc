package core

import (
	"cmp"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
)

// ShardID names a stretch of one change log between two splits, for readers that follow lineage themselves.
type ShardID struct {
	// Log is the log's first token.
	Log int64
	// After is the position of the split that began it, or 0.
	After int64
}

// Shard is open until its range splits. Then two others name it as their parent.
type Shard struct {
	ShardID
	// Through is its last position, or 0 while it is open.
	Through int64
	Parent  *ShardID
}

// Stream names a table's stream.
type Stream struct {
	Table TableName
	// Bind refuses a definition of the table that does not have the stream that is meant.
	Bind func(*schema.Table) error
}

// withStream runs work with a definition of the table that has the stream.
func (c *Core) withStream(ctx context.Context, stream Stream, work func(*table) error) error {
	return c.tables.with(ctx, stream.Table, func(t *table) error {
		if err := cmp.Or(c.permitStream(ctx, t), stream.Bind(t.Table)); err != nil {
			return err
		}
		return work(t)
	})
}

// Shards returns those that may still have changes.
func (c *Core) Shards(ctx context.Context, stream Stream) (shards []Shard, err error) {
	err = c.withStream(ctx, stream, func(t *table) error {
		response, err := c.ask(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Adopt{Adopt: &clusterv1.Adopt{Target: t.target}}})
		shards = shardsOf(response.GetShards())
		return err
	})
	return shards, err
}

func shardsOf(logs []*clusterv1.Shard) (shards []Shard) {
	// endedBy has, for each split, the shard that it closed.
	endedBy := map[ShardID]*ShardID{}
	for _, log := range logs {
		for _, shard := range cutAtSplits(log) {
			endedBy[ShardID{log.FirstToken, shard.Through}] = &shard.ShardID
		}
	}
	for _, log := range logs {
		for _, shard := range cutAtSplits(log) {
			if shard.After != log.Born {
				shard.Parent = endedBy[shard.ShardID]
			} else if log.Born != 0 {
				shard.Parent = endedBy[ShardID{log.Parent, log.Born}]
			}
			if shard.Through == 0 || shard.Through > log.Oldest {
				shards = append(shards, shard)
			}
		}
	}
	return shards
}

func cutAtSplits(log *clusterv1.Shard) []Shard {
	shards := []Shard{{ShardID: ShardID{log.FirstToken, log.Born}}}
	for i, split := range log.Splits {
		shards[i].Through = split
		shards = append(shards, Shard{ShardID: ShardID{log.FirstToken, split}})
	}
	return shards
}
