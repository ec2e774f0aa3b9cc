package ring_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

func nested(depth int) *hengev1.Value {
	v := number(1)
	for range depth {
		v = client.List(v)
	}
	return v
}

func putOf(row columns) *hengev1.Write {
	return &hengev1.Write{Kind: &hengev1.Write_Put{Put: &hengev1.PutRequest{Table: "t", Row: row}}}
}

func TestBadWritesAreRefusedAndChangeNothing(t *testing.T) {
	r := start(t, cluster.Options{})
	r.put(quorum, key(0))
	r.create(&hengev1.Table{Name: "named", Columns: declare("p text"), PartitionKey: []string{"p"}})
	put := func(request *hengev1.PutRequest) *hengev1.Write {
		return &hengev1.Write{Kind: &hengev1.Write_Put{Put: request}}
	}
	timed := func(options *hengev1.WriteOptions) *hengev1.Write {
		return put(&hengev1.PutRequest{Table: "t", Row: key(1), Options: options})
	}
	update := func(changes ...*hengev1.Change) *hengev1.Write {
		return &hengev1.Write{Kind: &hengev1.Write_Update{Update: &hengev1.UpdateRequest{Table: "t", Key: key(0), Changes: changes}}}
	}
	deletion := func(key columns, scope hengev1.Scope, bounds *hengev1.KeyRange) *hengev1.Write {
		return &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: &hengev1.DeleteRequest{Table: "t", Key: key, Scope: scope, Range: bounds}}}
	}
	partition := columns{"p": number(1)}

	for reason, cases := range map[fault.Reason]map[string]*hengev1.Write{
		fault.WrongType: {
			`column "c": expected int, got text`: putOf(with(key(1), "c", text("1"))),
			"1.5 is not whole":                   putOf(with(key(1), "c", client.Number("1.5"))),
			"none of its fields set":             putOf(with(key(1), "v", &hengev1.Value{})),
		},
		fault.MissingKey: {
			`"p" needs a value`:   putOf(columns{"c": number(1)}),
			`"c" needs a value`:   deletion(partition, 0, nil),
			`column "c" needs a`:  putOf(with(key(1), "c", client.Null())),
			`"p" cannot be empty`: put(&hengev1.PutRequest{Table: "named", Row: columns{"p": text("")}}),
		},
		fault.TableNotFound:    {`no table "absent"`: put(&hengev1.PutRequest{Table: "absent", Row: key(1)})},
		fault.KeyspaceNotFound: {`"absent" does not exist`: put(&hengev1.PutRequest{Keyspace: "absent", Table: "t", Row: key(1)})},
		fault.ClockSkew:        {"set both clocks right": timed(&hengev1.WriteOptions{DefaultTimestamp: time.Now().Add(time.Hour).UnixMicro()})},
		fault.LimitExceeded: {
			"the limit is 1048576":    putOf(with(key(1), "v", client.Blob(make([]byte, limits.RowBytes)))),
			"limit of 8192 bytes":     put(&hengev1.PutRequest{Table: "named", Row: columns{"p": text(strings.Repeat("k", limits.KeyBytes+1))}}),
			"at most 65535 bytes":     putOf(with(key(1), strings.Repeat("n", limits.AttributeNameBytes+1), number(1))),
			`"v": a value nests at`:   putOf(with(key(1), "v", nested(limits.Nesting+1))),
			"nests at most 32 levels": putOf(with(key(1), "v", nested(2000))),
			"at most 500000 values":   putOf(with(key(1), "v", client.List(slices.Repeat([]*hengev1.Value{client.Null()}, limits.RequestValues)...))),
			"38 significant digits":   putOf(with(key(1), "v", client.Number(strings.Repeat("9", 39)))),
			"a TTL is at most":        timed(&hengev1.WriteOptions{TtlSeconds: proto.Uint32(math.MaxUint32)}),
		},
		fault.InvalidRequest: {
			"one of put, update and delete": {},
			"touch the same row":            putOf(key(9)),
			"level 99 is unknown":           put(&hengev1.PutRequest{Table: "t", Row: key(1), Consistency: 99}),
			"a timestamp must be above":     timed(&hengev1.WriteOptions{Timestamp: proto.Int64(math.MinInt64)}),
			"at least one change":           update(),
			"is part of the key":            update(&hengev1.Change{Column: "c", Value: number(1)}),
			"is changed twice":              update(&hengev1.Change{Column: "v", Value: number(1)}, &hengev1.Change{Column: "v", Value: number(2)}),
			"needs a value, unless":         update(&hengev1.Change{Column: "v"}),
			"is not a key column":           deletion(with(key(0), "v", number(1)), 0, nil),
			"needs scope RANGE":             deletion(partition, hengev1.Scope_SCOPE_PARTITION, &hengev1.KeyRange{Lower: &hengev1.Bound{Value: number(5)}}),
			"needs a bound":                 deletion(partition, hengev1.Scope_SCOPE_RANGE, &hengev1.KeyRange{}),
			"the partition key alone":       deletion(key(0), hengev1.Scope_SCOPE_PARTITION, nil),
		},
	} {
		for message, bad := range cases {
			_, err := r.BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{putOf(key(9)), bad}})
			refused(t, err, reason, message)
		}
	}
	_, err := r.BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: slices.Repeat([]*hengev1.Write{putOf(key(9))}, limits.BatchWrites+1)})
	refused(t, err, fault.LimitExceeded, "at most 1000 writes")
	err = r.tryPut(quorum, with(key(9), "v", client.Blob(make([]byte, limits.RequestBytes))))
	require.ErrorContains(t, err, "larger than max")

	require.Equal(t, []string{"c=0 p=1"}, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: all}))
	r.put(quorum, with(key(1), "v", nested(limits.Nesting)))
}

func TestBadReadsAreRefused(t *testing.T) {
	r := start(t, cluster.Options{})
	deep := compare("v", hengev1.Operator_OPERATOR_EQUAL, number(1))
	long := &hengev1.Condition{Kind: &hengev1.Condition_Any{Any: &hengev1.Conditions{Conditions: slices.Repeat([]*hengev1.Condition{deep}, limits.ConditionTerms)}}}
	for range limits.Nesting + 1 {
		deep = &hengev1.Condition{Kind: &hengev1.Condition_Negation{Negation: deep}}
	}
	for reason, cases := range map[fault.Reason]map[string]*hengev1.QueryRequest{
		fault.WrongType: {
			"expected int, got text": {Filter: compare("c", hengev1.Operator_OPERATOR_LESS, text("1"))},
			"expected int, got null": {Range: &hengev1.KeyRange{Upper: &hengev1.Bound{Value: client.Null()}}},
		},
		fault.LimitExceeded: {"nests at most": {Filter: deep}, "at most 10000 operators": {Filter: long}},
		fault.InvalidRequest: {
			"only for writes":       {Consistency: hengev1.Consistency_CONSISTENCY_ANY},
			"needs text or a blob":  {Range: &hengev1.KeyRange{BeginsWith: number(1)}},
			"BETWEEN cannot take 2": {Filter: compare("c", hengev1.Operator_OPERATOR_BETWEEN, number(1))},
			"a condition needs one": {Filter: &hengev1.Condition{}},
		},
	} {
		for message, bad := range cases {
			bad.Table, bad.Key = "t", columns{"p": number(1)}
			_, err := r.Query(t.Context(), bad)
			refused(t, err, reason, message)
		}
	}
	_, err := r.tryScan(&hengev1.ScanRequest{Table: "t", Part: &hengev1.ScanRequest_Segment{Segment: &hengev1.Segment{Index: 2, Total: 2}}})
	refused(t, err, fault.InvalidRequest, "no segment 2 of 2")
	_, err = r.BatchGet(t.Context(), &hengev1.BatchGetRequest{Gets: []*hengev1.GetRequest{{Table: "t", Key: key(1)}, {Table: "t"}}})
	refused(t, err, fault.MissingKey, "get 1")
}

func TestAPageTokenWorksOnAnyGatewayButOnlyForItsOwnRead(t *testing.T) {
	r := start(t, cluster.Options{Gateways: 2})
	r.put(quorum, key(1), key(2))
	first, err := r.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, PageSize: 1})
	require.NoError(t, err)
	token := first.NextPageToken
	require.Equal(t, []string{"c=2 p=1"}, r.through(1).query(&hengev1.QueryRequest{PageToken: token}))

	bad := []*hengev1.QueryRequest{
		{Key: columns{"p": number(2)}, PageToken: token},
		{Key: columns{"p": number(1)}, PageToken: token, Reverse: true},
		{Key: columns{"p": number(1)}, PageToken: "not a token"},
	}
	for i := range token {
		other := "A"
		if token[i] == 'A' {
			other = "B"
		}
		bad = append(bad, &hengev1.QueryRequest{Key: columns{"p": number(1)}, PageToken: token[:i] + other + token[i+1:]})
	}
	for _, request := range bad {
		request.Table = "t"
		_, err := r.Query(t.Context(), request)
		refused(t, err, fault.InvalidPageToken, "not from this read")
	}
}

func TestMalformedMessagesAreRefused(t *testing.T) {
	r := start(t, cluster.Options{})
	entry := func(content ...byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(nil, 3, protowire.BytesType), content)
	}
	for _, encoded := range [][]byte{{0xff}, {0x1a, 0x7f}, entry(0x10, 0x00), entry(0x12, 0x05), {0x7b, 0x7c}} {
		request := &hengev1.PutRequest{}
		request.ProtoReflect().SetUnknown(encoded)
		_, err := r.Put(t.Context(), request)
		refused(t, err, fault.InvalidRequest, "not a well-formed message")
	}
}

func TestOverloadIsRefusedAndPasses(t *testing.T) {
	const budget, rowBytes, sent = 8 << 20, 256 << 10, 100
	r := start(t, cluster.Options{RequestBytes: budget})
	r.put(quorum, key(0))
	release, stop := context.WithCancel(t.Context())
	r.Network.Intercept(func(m cluster.Message) { context.AfterFunc(release, func() { m.Deliver(m.Done) }) })

	outcomes := make(chan error, sent)
	var writers sync.WaitGroup
	for c := range sent {
		writers.Go(func() { outcomes <- r.tryPut(quorum, with(key(c+1), "v", client.Blob(make([]byte, rowBytes)))) })
	}
	// While nothing finishes, no more can be in progress than the budget holds.
	for range sent - budget/rowBytes {
		err := <-outcomes
		refused(t, err, fault.Overloaded, "retry after a pause")
		require.Equal(t, codes.ResourceExhausted, status.Code(err))
	}
	stop()
	writers.Wait()
	close(outcomes)
	accepted := 0
	for err := range outcomes {
		if err == nil {
			accepted++
		}
	}
	require.Positive(t, accepted)
	require.Len(t, r.query(&hengev1.QueryRequest{Columns: []string{"c"}}), 1+accepted)
}
