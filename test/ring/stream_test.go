package ring_test

import (
	"cmp"
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) configure(request *hengev1.AlterTableRequest) {
	r.t.Helper()
	request.Table = cmp.Or(request.Table, "t")
	_, err := r.AlterTable(r.t.Context(), request)
	require.NoError(r.t, err)
}

var oldest = &hengev1.TailRequest{From: &hengev1.TailRequest_Oldest{Oldest: true}}

func after(cursor string) *hengev1.TailRequest {
	return &hengev1.TailRequest{From: &hengev1.TailRequest_Cursor{Cursor: cursor}}
}

func (r *ring) openTail(request *hengev1.TailRequest) (hengev1.StreamService_TailClient, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.t.Context(), cluster.Patience)
	stream, err := hengev1.NewStreamServiceClient(r.conn).Tail(ctx, &hengev1.TailRequest{Table: cmp.Or(request.Table, "t"), From: request.From})
	require.NoError(r.t, err)
	return stream, cancel
}

// showChange writes "{old} {new}", and a mark if the change is an expiry.
func showChange(change *hengev1.RowChange) string {
	return fmt.Sprintf("{%s} {%s}%s", show(change.Old), show(change.New), map[bool]string{true: " expired"}[change.Expired])
}

// tryTail reads the stream of "t" until it has caught up.
func (r *ring) tryTail(request *hengev1.TailRequest) (changes []string, cursor string, err error) {
	stream, cancel := r.openTail(request)
	defer cancel()
	for {
		message, err := stream.Recv()
		for _, change := range message.GetChanges() {
			changes = append(changes, showChange(change))
		}
		if err != nil || message.CaughtUp {
			return changes, message.GetCursor(), err
		}
	}
}

func (r *ring) tail(request *hengev1.TailRequest) (changes []string, cursor string) {
	r.t.Helper()
	changes, cursor, err := r.tryTail(request)
	require.NoError(r.t, err)
	return changes, cursor
}

func TestAStreamHasEachChangeOnceAndResumesOnAnyGateway(t *testing.T) {
	r := startOrdered(t, cluster.Options{Gateways: 2})
	r.put(quorum, at(1, 1))
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	require.EqualValues(t, 24*60*60, r.describe("t").Stream.RetentionSeconds)
	r.put(quorum, grouped(1, 1, "a"), grouped(1, 1, "a"), at(1, 2))
	r.delete(quorum, at(1, 9))
	require.Error(t, r.transact("", deposit(1, 1, client.Exists("absent"))))
	changes, cursor := r.tail(oldest)
	require.Equal(t, []string{"{c=1 p=1} {c=1 g=a p=1}", "{} {c=2 p=1}"}, changes)

	live, cancel := r.openTail(&hengev1.TailRequest{})
	defer cancel()
	first, err := live.Recv()
	require.NoError(t, err)
	x := r.begin()
	require.NoError(t, cmp.Or(x.write(deposit(1, 1, nil)), x.write(deposit(1, 2, nil)), x.commit()))
	_, err = r.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_PARTITION})
	require.NoError(t, err)
	want := []string{"{} {c=0 n=3 p=1}", "{c=0 n=3 p=1} {}", "{c=1 g=a p=1} {}", "{c=2 p=1} {}"}
	var pushed []*hengev1.RowChange
	for len(pushed) < len(want) {
		message, err := live.Recv()
		require.NoError(t, err)
		pushed = append(pushed, message.Changes...)
	}
	require.Equal(t, []string{want[0], "c=0 p=1"}, []string{showChange(pushed[0]), show(pushed[0].Key)})
	for _, from := range []*hengev1.TailRequest{after(cursor), after(first.Cursor), {From: &hengev1.TailRequest_Since{Since: pushed[0].Time}}} {
		changes, _ = r.through(1).tail(from)
		require.Equal(t, want, changes)
	}
}

func TestLargeChangesComeInMessagesThatADefaultClientTakes(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	for i := range 8 {
		r.put(quorum, sized(i%4, 1, 1000*kib+i))
	}
	changes, _ := r.tail(oldest)
	require.Len(t, changes, 8)
}

func TestACursorPastTheRetentionIsAnErrorUnlessItMissedNothing(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{RetentionSeconds: 3600}})
	_, early := r.tail(oldest)
	r.put(quorum, at(1, 1))
	_, late := r.tail(oldest)
	r.advance(2 * time.Hour)
	r.put(quorum, at(1, 2))
	r.eventually(func() bool {
		_, _, err := r.tryTail(after(early))
		return err != nil
	})
	for _, from := range []*hengev1.TailRequest{after(early), {From: &hengev1.TailRequest_Since{Since: 1}}} {
		_, _, err := r.tryTail(from)
		refused(t, err, fault.CursorExpired, "past the stream's retention")
	}
	for _, from := range []*hengev1.TailRequest{after(late), oldest} {
		changes, _ := r.tail(from)
		require.Equal(t, []string{"{} {c=2 p=1}"}, changes)
	}

	r.configure(&hengev1.AlterTableRequest{DropStream: true})
	r.put(quorum, at(1, 3))
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	_, _, err := r.tryTail(after(late))
	refused(t, err, fault.CursorExpired, "turned off")
	changes, _ := r.tail(oldest)
	require.Empty(t, changes)
}

func TestBadStreamsAndCursorsAreRefused(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	_, _, err := r.tryTail(oldest)
	refused(t, err, fault.InvalidRequest, "henge table alter t --stream")
	_, err = r.AlterTable(t.Context(), &hengev1.AlterTableRequest{Table: "loose", Stream: &hengev1.Stream{}})
	refused(t, err, fault.InvalidRequest, "henge table create loose_ordered")
	_, err = r.AlterTable(t.Context(), &hengev1.AlterTableRequest{Table: "t", Stream: &hengev1.Stream{RetentionSeconds: 1}})
	refused(t, err, fault.InvalidRequest, "from a minute to a year")
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	_, cursor := r.tail(oldest)
	for _, forged := range []string{"", "x", cursor[:len(cursor)-4], cursor + "AAAA"} {
		_, _, err = r.tryTail(after(forged))
		refused(t, err, fault.InvalidRequest, "not from the stream of table main.t")
	}
}

func TestAStreamFromATimeToComeFollowsTheSplitsBeforeIt(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Router: func(config *router.Config) {
		config.PlanInterval, config.RangeLoad = 50*time.Millisecond, 10
	}})
	r.configure(&hengev1.AlterTableRequest{Stream: &hengev1.Stream{}})
	_, cursor := r.tail(&hengev1.TailRequest{From: &hengev1.TailRequest_Since{Since: r.Now().Add(time.Hour).UnixMicro()}})
	db := r.Client()
	put := func(p, c int) {
		_, err := db.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: at(p, c)})
		require.NoError(t, err)
	}
	for p := 0; len(r.status().Ranges) < 2; p++ {
		put(p, 0)
	}
	r.advance(2 * time.Hour)
	var want []string
	for p := range 30 {
		put(p, 1)
		want = append(want, fmt.Sprintf("{} {c=1 p=%d}", p))
	}
	changes, _ := r.tail(after(cursor))
	require.ElementsMatch(t, want, changes)
}
