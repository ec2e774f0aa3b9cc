package dynamodoor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/tables"
)

// Both sort as text in the order of their positions. A log's token is given unsigned.
const shardIDForm, sequenceForm = "shardId-%020d-%016x", "%020d%020d"

func shardID(id core.ShardID) string { return fmt.Sprintf(shardIDForm, id.After, uint64(id.Log)) }

func sequenceNumber(log, position int64) string {
	return fmt.Sprintf(sequenceForm, position, uint64(log))
}

// stream is the one that an ARN names.
type stream struct {
	core.Stream
	arn string
	// keys is set once it has been bound.
	keys keyschema.Schema
}

func (c *call) streamOf(text string) (*stream, error) {
	arn, ok := shape.ParseARN(text)
	if !ok || arn.Kind != shape.StreamKind {
		return nil, refusal.Invalid("Invalid StreamArn: %s", text)
	}
	s := &stream{arn: text}
	s.Table, s.Bind = c.table(arn.Table), func(t *schema.Table) (err error) {
		if t.StreamId == 0 || tables.StreamARN("", t.Table).Name != arn.Name {
			return s.notFound()
		}
		s.keys, err = keyschema.Of(t)
		return err
	}
	return s, nil
}

func (s *stream) notFound() error {
	return refusal.New(refusal.NotFound, "Requested resource not found: Stream: %s not found", s.arn)
}

func (c *call) listStreams(r *shape.ListStreams) error {
	after := ""
	if r.ExclusiveStartStreamArn != "" {
		s, err := c.streamOf(r.ExclusiveStartStreamArn)
		if err != nil {
			return err
		}
		after = s.Table.Table
	}
	listed, more, err := c.streamed(r.TableName, after, r.Limit)
	streams := make([]tables.Object, len(listed))
	for i, t := range listed {
		arn := tables.StreamARN(c.region(), t.Table)
		if streams[i] = (tables.Object{"StreamArn": arn.String(), "StreamLabel": arn.Name, "TableName": arn.Table}); more && i == len(listed)-1 {
			c.text("LastEvaluatedStreamArn", arn.String())
		}
	}
	return cmp.Or(err, c.member("Streams", streams))
}

// streamed is list for the tables that have a stream or, if one is named, for that.
func (c *call) streamed(table, after string, limit int64) ([]*schema.Table, bool, error) {
	if table == "" {
		return c.list(after, limit, func(t *schema.Table) bool { return t.StreamId != 0 })
	}
	t, err := c.resolve(table)
	if err != nil || t.Table.StreamId == 0 || table <= after {
		return nil, false, err
	}
	return []*schema.Table{t.Table}, false, nil
}

func (c *call) describeStream(r *shape.DescribeStream) error {
	s, err := c.streamOf(r.StreamArn)
	if err != nil {
		return err
	}
	shards, err := c.core.Shards(c.ctx, s.Stream)
	if fault.Is(err, fault.TableNotFound) {
		return s.notFound()
	} else if err != nil {
		return err
	}
	shards = slices.DeleteFunc(shards, func(shard core.Shard) bool {
		return shardID(shard.ShardID) <= r.ExclusiveStartShardId || r.ShardFilter != nil && (shard.Parent == nil || shardID(*shard.Parent) != r.ShardFilter.ShardId)
	})
	slices.SortFunc(shards, func(a, b core.Shard) int { return cmp.Compare(shardID(a.ShardID), shardID(b.ShardID)) })

	t, listed := s.keys.Table, make([]tables.Object, min(len(shards), pageOf(r.Limit)))
	for i := range listed {
		listed[i] = describeShard(shards[i])
	}
	description := tables.Object{
		"StreamArn": s.arn, "StreamLabel": tables.StreamARN("", t.Table).Name, "StreamStatus": "ENABLED", "StreamViewType": tables.ViewType(t.Definition.Stream),
		"CreationRequestDateTime": tables.Seconds(t.StreamCreated), "TableName": t.Definition.Name, "KeySchema": tables.KeySchema(s.keys), "Shards": listed,
	}
	if len(listed) < len(shards) {
		description["LastEvaluatedShardId"] = shardID(shards[len(listed)-1].ShardID)
	}
	return c.member("StreamDescription", description)
}

func describeShard(shard core.Shard) tables.Object {
	numbers := tables.Object{"StartingSequenceNumber": sequenceNumber(shard.Log, shard.After+1)}
	if shard.Through != 0 {
		numbers["EndingSequenceNumber"] = sequenceNumber(shard.Log, shard.Through)
	}
	described := tables.Object{"ShardId": shardID(shard.ShardID), "SequenceNumberRange": numbers}
	if shard.Parent != nil {
		described["ParentShardId"] = shardID(*shard.Parent)
	}
	return described
}
