package catalog

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"
	"go.uber.org/zap"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/localetcd"
)

const testQuota = 16 << 20

// foundInPlainEtcd returns the store of a new cluster, in an etcd that has its own defaults but for a small quota.
func foundInPlainEtcd(t *testing.T) (_ *Store, stopEtcd func()) {
	config, loopback := embed.NewConfig(), []url.URL{{Scheme: "http", Host: "127.0.0.1:0"}}
	config.Dir, config.QuotaBackendBytes, config.ZapLoggerBuilder = t.TempDir(), testQuota, embed.NewZapLoggerBuilder(zap.NewNop())
	config.ListenClientUrls, config.AdvertiseClientUrls, config.ListenPeerUrls, config.AdvertisePeerUrls = loopback, loopback, nil, loopback
	config.InitialCluster, config.TickMs, config.ElectionMs, config.EnableGRPCGateway = config.InitialClusterFromName(config.Name), 10, 100, false
	server, err := embed.StartEtcd(config)
	require.NoError(t, err)
	stopEtcd = sync.OnceFunc(server.Close)
	t.Cleanup(stopEtcd)
	<-server.Server.ReadyNotify()
	client, err := localetcd.Client([]string{server.Clients[0].Addr().String()}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = client.Close() })

	s := NewStore(client, NewCache())
	require.NoError(t, s.Found(t.Context(), rand.Reader))
	require.NoError(t, s.Load(t.Context()))
	var following sync.WaitGroup
	following.Go(func() { s.Follow(t.Context(), slog.New(slog.DiscardHandler)) })
	t.Cleanup(following.Wait)
	return s, stopEtcd
}

func TestAChangeTooLargeForEtcdIsRefusedForCertain(t *testing.T) {
	s, _ := foundInPlainEtcd(t)
	for name, c := range map[string]struct{ nodes, bytes int }{
		"for the server": {1, 1600 << 10}, "for the client": {1, 3 << 20}, "in operations": {200, 1},
	} {
		_, err := s.Update(t.Context(), func(_ *Snapshot, change *Change) error {
			for id := range c.nodes {
				change.PutNode(&clusterv1.Node{Id: uint64(id), Name: strings.Repeat("n", c.bytes)})
			}
			return nil
		})
		require.True(t, fault.Is(err, fault.LimitExceeded), "%s: %v", name, err)
	}
	snapshot, err := s.Sync(t.Context())
	require.NoError(t, err)
	require.Empty(t, snapshot.Nodes)

	_, err = s.Update(t.Context(), func(_ *Snapshot, change *Change) error {
		change.PutNode(&clusterv1.Node{Id: 1, Name: strings.Repeat("n", 1530<<10)})
		return nil
	})
	require.NoError(t, err, "just under the limit")
}

func TestAChangeDoesNotWaitForAnEtcdThatHasGone(t *testing.T) {
	s, stopEtcd := foundInPlainEtcd(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err := s.Update(ctx, func(_ *Snapshot, change *Change) error {
		stopEtcd()
		// Once the client has noticed, it holds a request back until it can connect.
		require.Eventually(t, func() bool {
			_, err := s.Sync(ctx)
			return err != nil
		}, time.Minute, time.Millisecond)
		change.PutNode(&clusterv1.Node{Id: 1})
		return nil
	})
	require.True(t, fault.Is(err, fault.OutcomeUnknown), err)
	require.NoError(t, ctx.Err())
}

func TestHistoryIsCompactedOnlyWhenEtcdIsFilling(t *testing.T) {
	s, _ := foundInPlainEtcd(t)
	overwrite := func(times, bytes int) {
		for range times {
			_, err := s.etcd.Put(t.Context(), "key", strings.Repeat("v", bytes))
			require.NoError(t, err)
		}
	}
	compacted := func() bool {
		require.NoError(t, s.compactIfFilling(t.Context()))
		_, err := s.etcd.Get(t.Context(), "key", clientv3.WithRev(2))
		return errors.Is(err, rpctypes.ErrCompacted)
	}
	overwrite(2*keptRevisions, 1)
	require.False(t, compacted())
	overwrite(9, testQuota/16)
	require.Eventually(t, compacted, time.Minute, 10*time.Millisecond)
	require.True(t, compacted(), "a second instance finds it done")
}
