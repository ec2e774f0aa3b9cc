package dynamodb_test

import (
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	streamtypes "github.com/aws/aws-sdk-go-v2/service/dynamodbstreams/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func TestEachViewTypeShowsItsImagesOfRealChanges(t *testing.T) {
	d := shared(t)
	for view, want := range map[types.StreamViewType][]string{
		"KEYS_ONLY":          {"INSERT {p: a}", "MODIFY {p: a}", "REMOVE {p: a}"},
		"NEW_IMAGE":          {"INSERT {p: a} new {n: 1, p: a}", "MODIFY {p: a} new {n: 2, p: a}", "REMOVE {p: a}"},
		"OLD_IMAGE":          {"INSERT {p: a}", "MODIFY {p: a} old {n: 1, p: a}", "REMOVE {p: a} old {n: 2, p: a}"},
		"NEW_AND_OLD_IMAGES": {"INSERT {p: a} new {n: 1, p: a}", "MODIFY {p: a} old {n: 1, p: a} new {n: 2, p: a}", "REMOVE {p: a} old {n: 2, p: a}"},
	} {
		b := d.create("p:S", streamed(view))
		b.put("{p: a, n: 1}", "{p: a, n: 1}")
		require.NoError(t, b.update("{p: a}", "ADD n $(1)"))
		require.Error(t, b.transact(b.putStep(itemOf("{p: b}")), b.checkStep(itemOf("{p: a}"), "attribute_not_exists(p)")))
		b.delete("{p: a}")
		b.delete("{p: a}")
		records := b.stream().readAll()
		require.Equal(t, want, each(records, showRecord))
		require.Equal(t, []string{region, "aws:dynamodb", string(view)}, []string{*records[0].AwsRegion, *records[0].EventSource, string(records[0].Dynamodb.StreamViewType)})
		require.NotEqual(t, records[0].EventID, records[1].EventID)
	}
}

func TestEachTypeOfIterator(t *testing.T) {
	b := private(t, cluster.Options{Gateways: 2}).create("p:N", streamed("KEYS_ONLY"))
	s := b.stream()
	shard := s.shards()[0]
	require.NoError(t, b.transact(each(numbered(3, keyNumber), b.putStep)...))
	latest := s.open(shard, "LATEST", nil)
	b.put("{p: 3}")
	all, _ := s.drain(s.open(shard, "TRIM_HORIZON", nil), 1)
	require.ElementsMatch(t, strings.Fields("0 1 2 3"), strings.Fields(keysIn(all, "p")), "a limit may fall inside a transaction")
	require.IsIncreasing(t, each(all, func(record streamtypes.Record) string { return *record.Dynamodb.SequenceNumber }))

	second := all[1].Dynamodb.SequenceNumber
	for iterator, want := range map[*string][]streamtypes.Record{
		latest: all[3:], s.open(shard, "AT_SEQUENCE_NUMBER", second): all[1:], s.open(shard, "AFTER_SEQUENCE_NUMBER", second): all[2:],
		s.open(shard, "AFTER_SEQUENCE_NUMBER", new(strings.TrimLeft(*second, "0"))):           all[2:],
		s.open(shard, "AT_SEQUENCE_NUMBER", shard.SequenceNumberRange.StartingSequenceNumber): all,
	} {
		records, next := stream{b.through(1), s.arn}.drain(iterator, 1000)
		require.Equal(t, want, records)
		require.NotNil(t, next)
	}

	s.invalid(try(s, s.streams.GetShardIterator, s.opening(shard, "AT_SEQUENCE_NUMBER", nil)), "SequenceNumber")
	s.invalid(try(s, s.streams.GetShardIterator, s.opening(shard, "AT_SEQUENCE_NUMBER", new("09"+(*second)[2:]))), "SequenceNumber")
	for _, id := range []string{"shardId-00000000000000000007-8000000000000000", "shardId-00000000000000000000-0000000000000007", strings.Repeat("x", 30)} {
		is[*streamtypes.ResourceNotFoundException](s, try(s, s.streams.GetShardIterator, s.opening(streamtypes.Shard{ShardId: &id}, "LATEST", nil)))
	}
	for _, forged := range []string{"x", (*latest)[:len(*latest)-4], *latest + "AAAA"} {
		s.invalid(s.tryRead(&forged), "Invalid ShardIterator")
	}
}

func TestAnIteratorFromATime(t *testing.T) {
	b := private(t, cluster.Options{}).create("p:N", streamed("KEYS_ONLY"))
	s, began := b.stream(), b.cluster.Now()
	b.put("{p: 1}")
	b.cluster.Advance(2 * time.Hour)
	b.put("{p: 2}")
	for since, want := range map[time.Duration]string{-time.Hour: "1 2", time.Hour: "2", 5 * time.Hour: ""} {
		in := s.opening(s.shards()[0], "AT_TIMESTAMP", nil)
		in.Timestamp = new(began.Add(since))
		records, _ := s.drain(call(s, s.streams.GetShardIterator, in).ShardIterator, 10)
		require.Equal(t, want, keysIn(records, "p"))
	}
}

func TestIteratorsExpireAndRecordsAreTrimmed(t *testing.T) {
	b := private(t, cluster.Options{}).create("p:N", streamed("KEYS_ONLY"))
	s := b.stream()
	shard := s.shards()[0]
	b.put("{p: 1}")
	old, iterator := s.drain(s.open(shard, "TRIM_HORIZON", nil), 10)
	b.cluster.Advance(16 * time.Minute)
	is[*streamtypes.ExpiredIteratorException](s, s.tryRead(iterator))

	b.cluster.Advance(25 * time.Hour)
	b.put("{p: 2}")
	b.eventually(func() bool { return keysIn(s.readAll(), "p") == "2" })
	reopen := func() error {
		return try(s, s.streams.GetShardIterator, s.opening(shard, "AT_SEQUENCE_NUMBER", old[0].Dynamodb.SequenceNumber))
	}
	b.eventually(func() bool { return reopen() != nil })
	is[*streamtypes.TrimmedDataAccessException](s, reopen())
}

func TestACallReturnsAboutAMegabyteOfRecords(t *testing.T) {
	b := private(t, cluster.Options{}).create("p:N", streamed("NEW_IMAGE"))
	b.load(8, func(i int) item { return padded(keyNumber(i), 300*kib) })
	s := b.stream()
	first := call(s, s.streams.GetRecords, &dynamodbstreams.GetRecordsInput{ShardIterator: s.open(s.shards()[0], "TRIM_HORIZON", nil)})
	require.LessOrEqual(t, len(first.Records), 4)
	rest, _ := s.drain(first.NextShardIterator, 1000)
	require.Len(t, rest, 8-len(first.Records))
}

func TestAStreamThatIsTurnedOnAgainIsAnother(t *testing.T) {
	b := shared(t).create("p:N", streamed("KEYS_ONLY"))
	turn := func(on bool, view types.StreamViewType) error {
		return table{b.through(1), b.name}.alter(&dynamodb.UpdateTableInput{StreamSpecification: &types.StreamSpecification{StreamEnabled: &on, StreamViewType: view}})
	}
	listed := func() []string {
		return each(call(b, b.streams.ListStreams, &dynamodbstreams.ListStreamsInput{TableName: b.name}).Streams, func(s streamtypes.Stream) string { return *s.StreamArn })
	}
	first := b.stream()
	iterator := first.open(first.shards()[0], "LATEST", nil)
	b.put("{p: 1}")
	b.invalid(turn(true, "NEW_IMAGE"), "already has an enabled stream")
	require.NoError(t, turn(false, ""))
	require.Empty(t, listed())
	b.put("{p: 2}")

	require.NoError(t, turn(true, "NEW_IMAGE"))
	b.put("{p: 3}")
	second := b.stream()
	require.NotEqual(t, first.arn, second.arn)
	require.Equal(t, []string{*second.arn}, listed())
	require.Equal(t, []string{"INSERT {p: 3} new {p: 3}"}, each(second.readAll(), showRecord))
	is[*streamtypes.ResourceNotFoundException](b, first.tryRead(iterator))
	is[*streamtypes.ResourceNotFoundException](b, try(b, b.streams.DescribeStream, &dynamodbstreams.DescribeStreamInput{StreamArn: first.arn}))
}

func TestStreamsAreListedInPages(t *testing.T) {
	d := private(t, cluster.Options{})
	d.create("p:S", named("bare"))
	for _, name := range []string{"three", "one", "two"} {
		d.create("p:S", named(name), streamed("KEYS_ONLY"))
	}
	tablesOf := func(out *dynamodbstreams.ListStreamsOutput) []string {
		return each(out.Streams, func(s streamtypes.Stream) string { return *s.TableName })
	}
	first := call(d, d.streams.ListStreams, &dynamodbstreams.ListStreamsInput{Limit: new(int32(2))})
	rest := call(d, d.streams.ListStreams, &dynamodbstreams.ListStreamsInput{ExclusiveStartStreamArn: first.LastEvaluatedStreamArn})
	require.Equal(t, [][]string{{"one", "three"}, {"two"}}, [][]string{tablesOf(first), tablesOf(rest)})
	require.Nil(t, rest.LastEvaluatedStreamArn)
}

func TestLineageGivesEachChangeOnceAndInOrderAcrossSplits(t *testing.T) {
	const keys = 20
	b := private(t, cluster.Options{Nodes: 3, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 1
	}}).create("p:N", streamed("NEW_IMAGE"))
	live, rounds := follower{stream: b.stream()}, 0
	write := func() {
		b.load(keys, func(i int) item { return itemOf("{p: %d, n: %d}", i, rounds) })
		rounds++
		live.catchUp()
	}
	b.eventually(func() bool {
		write()
		return len(live.shards()) >= 7
	})
	write()

	late := follower{stream: live.stream}
	for _, f := range []*follower{&live, &late} {
		b.eventually(func() bool {
			f.catchUp()
			return len(f.records) >= keys*rounds
		})
		byKey := map[string][]item{}
		for _, record := range f.records {
			image := imageOf(record.Dynamodb.NewImage)
			byKey[showValue(image["p"])] = append(byKey[showValue(image["p"])], image)
		}
		for key, images := range byKey {
			require.Equal(t, counting(0, rounds), column(images, "n"), key)
		}
	}

	root := live.shards()[0]
	children := call(b, b.streams.DescribeStream, &dynamodbstreams.DescribeStreamInput{
		StreamArn: live.arn, ShardFilter: &streamtypes.ShardFilter{Type: "CHILD_SHARDS", ShardId: root.ShardId},
	}).StreamDescription.Shards
	require.Len(t, children, 2)
	for _, child := range children {
		require.Greater(t, *child.SequenceNumberRange.StartingSequenceNumber, *root.SequenceNumberRange.EndingSequenceNumber)
		fromFirst, _ := live.drain(live.open(child, "AT_SEQUENCE_NUMBER", child.SequenceNumberRange.StartingSequenceNumber), 1000)
		fromHorizon, _ := live.drain(live.open(child, "TRIM_HORIZON", nil), 1000)
		require.Equal(t, keysIn(fromHorizon, "p"), keysIn(fromFirst, "p"))
	}
	for _, iterator := range []*string{live.open(root, "LATEST", nil), live.open(root, "AFTER_SEQUENCE_NUMBER", root.SequenceNumberRange.EndingSequenceNumber)} {
		records, next := live.drain(iterator, 1)
		require.Empty(t, records)
		require.Nil(t, next, "a closed shard ends")
	}
}
