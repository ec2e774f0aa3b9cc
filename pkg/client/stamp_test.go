package client

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

func TestTimestampsRiseWhenTheClockFallsBack(t *testing.T) {
	var c stamper
	ahead := time.Now().Add(time.Hour).UnixMicro()
	c.lastTime.Store(ahead)
	require.Equal(t, ahead+1, c.timestamp())
	require.Equal(t, ahead+2, c.timestamp())
}

func TestRequestIDsAreUniqueUnlessGiven(t *testing.T) {
	f := (&fake{}).start(t)
	own := &hengev1.PutRequest{Options: &hengev1.WriteOptions{RequestId: "own"}}
	transaction := &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{PutItem(put("t"))}}
	for range 2 {
		c := dial(t, []*fake{f})
		require.NoError(t, errorOf(c.Put(t.Context(), own)))
		require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
		require.NoError(t, c.TransactWrite(t.Context(), transaction))
	}

	uses := map[string]int{}
	for _, call := range f.received() {
		uses[call.GetPut().GetOptions().GetRequestId()+call.GetTransactWrite().GetRequestId()]++
		for _, item := range call.GetTransactWrite().GetItems() {
			require.Nil(t, item.GetPut().GetOptions())
		}
	}
	require.Len(t, uses, 5)
	require.Equal(t, 2, uses["own"])
	require.Empty(t, transaction.GetRequestId())
}

// The copies are written out by hand, so this fails when the API gains a field that they miss.
func TestStampingKeepsEveryField(t *testing.T) {
	var c stamper
	requireCopied(t, &hengev1.PutRequest{}, c.stampPut)
	requireCopied(t, &hengev1.UpdateRequest{}, c.stampUpdate)
	requireCopied(t, &hengev1.DeleteRequest{}, c.stampDelete)
	requireCopied(t, &hengev1.WriteOptions{}, c.stamp)
}

func requireCopied[M proto.Message](t *testing.T, request M, stamp func(M) M) {
	message := request.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		populate(message, field)
		require.True(t, stamp(request).ProtoReflect().Has(field), field.FullName())
		message.Clear(field)
	}
}

func populate(message protoreflect.Message, field protoreflect.FieldDescriptor) {
	scalars := map[protoreflect.Kind]any{
		protoreflect.StringKind: "x", protoreflect.EnumKind: protoreflect.EnumNumber(1), protoreflect.BoolKind: true,
		protoreflect.Uint32Kind: uint32(1), protoreflect.Int64Kind: int64(1), protoreflect.Sint64Kind: int64(1),
	}
	switch {
	case field.IsMap():
		message.Mutable(field).Map().Mutable(protoreflect.ValueOfString("x").MapKey())
	case field.IsList():
		message.Mutable(field).List().AppendMutable()
	case field.Message() != nil:
		message.Mutable(field)
	default:
		message.Set(field, protoreflect.ValueOf(scalars[field.Kind()]))
	}
}
