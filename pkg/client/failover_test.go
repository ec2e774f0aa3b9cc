package client

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func quickToNoticeSilence(c *Client) {
	c.patience.quiet, c.patience.probe = 10*time.Millisecond, 200*time.Millisecond
}

func TestWritesSurviveAGatewayThatDiesAndUseItWhenItReturns(t *testing.T) {
	dying, steady := new(fake).start(t), new(fake).start(t)
	c := dial(t, []*fake{dying, steady})
	returned := &fake{address: dying.address}

	var writers errgroup.Group
	for range 8 {
		writers.Go(func() error {
			for len(returned.received()) == 0 {
				if err := errorOf(c.Put(t.Context(), put("t"))); err != nil {
					return err
				}
			}
			return nil
		})
	}
	eventually(t, func() bool { return len(dying.received()) > 100 })
	dying.server.Stop()
	returned.start(t)
	require.NoError(t, writers.Wait())
}

func TestCallsLeaveAPausedGateway(t *testing.T) {
	paused, steady := new(fake).start(t), new(fake).start(t)
	c := dial(t, []*fake{paused, steady}, quickToNoticeSilence)
	paused.paused.Store(true)
	for range 4 {
		require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
	}
	eventually(t, func() bool { return c.known()[0].session.Load() == nil })

	paused.paused.Store(false)
	eventually(t, func() bool { return c.known()[0].session.Load() != nil })
}

func TestASlowCallIsNotSilence(t *testing.T) {
	f := (&fake{onCall: func(*hengev1.Call) (*hengev1.Reply, error) {
		time.Sleep(50 * time.Millisecond)
		return &hengev1.Reply{}, nil
	}}).start(t)
	c := dial(t, []*fake{f}, WithRetryBudget(0), func(c *Client) { c.patience.quiet = time.Millisecond })
	require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
}

func TestARetryPrefersAnotherGateway(t *testing.T) {
	refusing, steady := (&fake{onCall: answering(fault.Unavailable)}).start(t), new(fake).start(t)
	c := dial(t, []*fake{refusing, steady})
	// A gateway that refuses at once looks the least busy.
	c.known()[1].session.Load().calls.Add(100)
	require.NoError(t, errorOf(c.Put(t.Context(), put("t"))))
	require.Len(t, refusing.received(), 1)
}

func TestAStoppingGatewayFinishesItsUnaryCalls(t *testing.T) {
	begun, finish := make(chan struct{}), make(chan struct{})
	f := (&fake{
		onCall: func(*hengev1.Call) (*hengev1.Reply, error) { return nil, refusal(fault.Unavailable) },
		onSchema: func(context.Context) error {
			close(begun)
			<-finish
			return nil
		},
	}).start(t)
	c := dial(t, []*fake{f}, WithRetryBudget(0))
	first := c.known()[0].session.Load()

	var change errgroup.Group
	change.Go(func() error {
		_, err := c.Schema().DropTable(t.Context(), &hengev1.DropTableRequest{})
		return err
	})
	<-begun
	requireReason(t, fault.Unavailable, errorOf(c.Put(t.Context(), put("t"))))
	eventually(t, func() bool { return c.known()[0].session.Load() != first })
	close(finish)
	require.NoError(t, change.Wait())
}

func TestNothingListeningSaysWhatToDo(t *testing.T) {
	first, second := new(fake).start(t), new(fake).start(t)
	c := dial(t, []*fake{first, second}, WithRetryBudget(time.Hour))
	first.server.Stop()
	second.server.Stop()
	eventually(t, func() bool { return c.known()[0].failure.Load() != nil && c.known()[1].failure.Load() != nil })

	_, err := c.Status(t.Context())
	requireReason(t, fault.Unavailable, err)
	for _, part := range []string{first.address, second.address, "henge up"} {
		require.ErrorContains(t, err, part)
	}
}

func TestDialRefusesBadAddresses(t *testing.T) {
	for _, addresses := range [][]string{nil, {"127.0.0.1"}, {"127.0.0.1:"}, {"http://127.0.0.1:7400"}} {
		_, err := Dial(addresses)
		requireReason(t, fault.InvalidRequest, err)
	}
}
