package client

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

type tailStream = grpc.ServerStreamingServer[hengev1.TailResponse]

// changesThen serves a stream whose cursor is the time of the last change: that many changes to each call, and then its end.
func changesThen(t *testing.T, changes int64, end func(tailStream) error) *fake {
	return (&fake{onTail: func(request *hengev1.TailRequest, stream tailStream) error {
		after, _ := strconv.ParseInt(request.GetCursor(), 10, 64)
		err := stream.Send(&hengev1.TailResponse{Cursor: strconv.FormatInt(after, 10)})
		for at := after + 1; at <= after+changes && err == nil; at++ {
			err = stream.Send(&hengev1.TailResponse{Changes: []*hengev1.RowChange{{Time: at}}, Cursor: strconv.FormatInt(at, 10)})
		}
		if err != nil {
			return err
		}
		return end(stream)
	}}).start(t)
}

func ending(err error) func(tailStream) error { return func(tailStream) error { return err } }

func quiet(stream tailStream) error {
	<-stream.Context().Done()
	return nil
}

// follow returns the times of the first changes, and calls seen after each message.
func follow(ctx context.Context, c *Client, count int, seen func()) (times []int64, _ error) {
	for message, err := range c.Tail(ctx, &hengev1.TailRequest{From: &hengev1.TailRequest_Oldest{Oldest: true}}) {
		if err != nil {
			return times, err
		}
		for _, change := range message.GetChanges() {
			times = append(times, change.GetTime())
		}
		if seen(); len(times) >= count {
			break
		}
	}
	return times, nil
}

func TestTailResumesOnAnotherGatewayWithEachChangeOnce(t *testing.T) {
	c := dial(t, []*fake{changesThen(t, 2, ending(errors.New("broken"))), changesThen(t, 1, ending(refusal(fault.Unavailable)))})
	times, err := follow(t.Context(), c, 7, func() {})
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2, 3, 4, 5, 6, 7}, times)
}

func TestTailOutlivesAGatewayThatDiesOrHangs(t *testing.T) {
	for _, fail := range []func(*fake){func(f *fake) { f.server.Stop() }, func(f *fake) { f.paused.Store(true) }} {
		gateways := []*fake{changesThen(t, 1, quiet), changesThen(t, 1, quiet)}
		c := dial(t, gateways, func(c *Client) { c.patience.quiet, c.patience.probe = 10*time.Millisecond, time.Second })
		messages := 0
		times, err := follow(t.Context(), c, 2, func() {
			messages++
			for i, g := range c.known() {
				if s := g.session.Load(); messages == 2 && s != nil && s.calls.Load() > 0 {
					fail(gateways[i])
				}
			}
		})
		require.NoError(t, err)
		require.Equal(t, []int64{1, 2}, times)
	}
}

func TestATailsBudgetCountsFromWhenItBroke(t *testing.T) {
	const budget = 200 * time.Millisecond
	f := changesThen(t, 1, func(tailStream) error {
		time.Sleep(budget)
		return refusal(fault.Unavailable)
	})
	times, err := follow(t.Context(), dial(t, []*fake{f}, WithRetryBudget(budget)), 2, func() {})
	require.NoError(t, err)
	require.Equal(t, []int64{1, 2}, times)
}

func TestATailThatOnlyOpensSpendsItsBudgetButItsReaderDoesNot(t *testing.T) {
	const budget = 500 * time.Millisecond
	var opened atomic.Int64
	f := changesThen(t, 0, func(tailStream) error {
		opened.Add(1)
		return refusal(fault.Unavailable)
	})
	slowAtFirst := inTurn(budget, 0)
	_, err := follow(t.Context(), dial(t, []*fake{f}, WithRetryBudget(budget)), 1, func() { time.Sleep(slowAtFirst()) })
	requireReason(t, fault.Unavailable, err)
	require.Greater(t, opened.Load(), int64(1))
}

func TestTailEndsWithItsErrorOrItsContext(t *testing.T) {
	times, err := follow(t.Context(), dial(t, []*fake{changesThen(t, 1, ending(refusal(fault.CursorExpired)))}), 2, func() {})
	requireReason(t, fault.CursorExpired, err)
	require.Equal(t, []int64{1}, times)

	ctx, cancel := context.WithCancel(t.Context())
	_, err = follow(ctx, dial(t, []*fake{changesThen(t, 0, quiet)}), 1, cancel)
	requireReason(t, fault.Timeout, err)
}
