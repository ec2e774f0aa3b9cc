package gossip

import (
	"bytes"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestOnlyANodeWithTheKeyJoins(t *testing.T) {
	start := func(node uint64, key []byte) *Member {
		m, err := Start(Config{Log: slog.New(slog.DiscardHandler), Cluster: "c", Node: node, Listen: "127.0.0.1:0", AdvertiseHost: "127.0.0.1", Key: key})
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, m.Stop()) })
		return m
	}
	key := bytes.Repeat([]byte{1}, 32)
	first := start(1, key)
	for _, stranger := range []*Member{start(2, nil), start(3, bytes.Repeat([]byte{2}, 32))} {
		_, err := stranger.list.Join([]string{first.Address()})
		require.Error(t, err)
		_, err = first.list.Join([]string{stranger.Address()})
		require.Error(t, err)
		require.Len(t, stranger.Alive(), 1)
	}
	second := start(4, key)
	require.Eventually(t, func() bool {
		_, err := second.list.Join([]string{first.Address()})
		return err == nil && len(first.Alive()) > 1
	}, time.Minute, 10*time.Millisecond)
	require.ElementsMatch(t, []uint64{1, 4}, first.Alive())
}
