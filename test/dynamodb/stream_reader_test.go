package dynamodb_test

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	streamtypes "github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"github.com/stretchr/testify/require"
)

// stream reads the one that a table had when it was made.
type stream struct {
	*door
	arn *string
}

func (b table) stream() stream { return stream{b.door, b.describe().LatestStreamArn} }

// shards asks for two at a time.
func (s stream) shards() (shards []streamtypes.Shard) {
	s.t.Helper()
	for in := (&dynamodbstreams.DescribeStreamInput{StreamArn: s.arn, Limit: new(int32(2))}); ; {
		described := call(s, s.streams.DescribeStream, in).StreamDescription
		if shards, in.ExclusiveStartShardId = append(shards, described.Shards...), described.LastEvaluatedShardId; in.ExclusiveStartShardId == nil {
			return shards
		}
	}
}

func (s stream) opening(shard streamtypes.Shard, from streamtypes.ShardIteratorType, sequence *string) *dynamodbstreams.GetShardIteratorInput {
	return &dynamodbstreams.GetShardIteratorInput{StreamArn: s.arn, ShardId: shard.ShardId, ShardIteratorType: from, SequenceNumber: sequence}
}

func (s stream) open(shard streamtypes.Shard, from streamtypes.ShardIteratorType, sequence *string) *string {
	s.t.Helper()
	return call(s, s.streams.GetShardIterator, s.opening(shard, from, sequence)).ShardIterator
}

func (s stream) tryRead(iterator *string) error {
	return try(s, s.streams.GetRecords, &dynamodbstreams.GetRecordsInput{ShardIterator: iterator})
}

// drain reads until it has caught up, and returns the next iterator unless the shard has ended.
func (s stream) drain(iterator *string, limit int32) (records []streamtypes.Record, next *string) {
	s.t.Helper()
	for {
		out := call(s, s.streams.GetRecords, &dynamodbstreams.GetRecordsInput{ShardIterator: iterator, Limit: &limit})
		require.LessOrEqual(s.t, len(out.Records), int(limit))
		if records, iterator = append(records, out.Records...), out.NextShardIterator; iterator == nil || len(out.Records) == 0 {
			return records, iterator
		}
	}
}

func (s stream) readAll() []streamtypes.Record {
	s.t.Helper()
	f := follower{stream: s}
	f.catchUp()
	return f.records
}

// follower begins a shard only once its parent has ended.
type follower struct {
	stream
	// iterators has each shard that has been begun, with nil once it has ended.
	iterators map[string]*string
	records   []streamtypes.Record
}

func (f *follower) catchUp() {
	f.t.Helper()
	for _, shard := range f.shards() {
		iterator, begun := f.iterators[*shard.ShardId]
		if parent, parentBegun := f.iterators[aws.ToString(shard.ParentShardId)]; shard.ParentShardId != nil && (!parentBegun || parent != nil) {
			continue
		}
		if !begun {
			iterator = f.open(shard, "TRIM_HORIZON", nil)
		}
		if iterator != nil {
			records, next := f.drain(iterator, 7)
			f.records, f.iterators = append(f.records, records...), including(f.iterators, *shard.ShardId, next)
		}
	}
}

// showRecord writes the event, the key, and any images.
func showRecord(record streamtypes.Record) string {
	text := string(record.EventName) + " " + show(imageOf(record.Dynamodb.Keys))
	if record.Dynamodb.OldImage != nil {
		text += " old " + show(imageOf(record.Dynamodb.OldImage))
	}
	if record.Dynamodb.NewImage != nil {
		text += " new " + show(imageOf(record.Dynamodb.NewImage))
	}
	return text
}

// imageOf keeps the strings and the numbers.
func imageOf(image map[string]streamtypes.AttributeValue) item {
	it := item{}
	for name, v := range image {
		switch v := v.(type) {
		case *streamtypes.AttributeValueMemberS:
			it[name] = &types.AttributeValueMemberS{Value: v.Value}
		case *streamtypes.AttributeValueMemberN:
			it[name] = &types.AttributeValueMemberN{Value: v.Value}
		}
	}
	return it
}

func keysIn(records []streamtypes.Record, name string) string {
	return column(each(records, func(record streamtypes.Record) item { return imageOf(record.Dynamodb.Keys) }), name)
}
