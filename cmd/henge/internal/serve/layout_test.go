package serve

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestPortsAreDistinctAndLeaveRoomForOthers(t *testing.T) {
	l := newLayout(netip.MustParseAddr("127.0.0.1"), "dir", maxNodes, budget{})
	taken := []string{l.httpAddress(), "127.0.0.1:2379", "127.0.0.1:2380", "127.0.0.1:8000", "127.0.0.1:9042"}
	for _, i := range l.instances() {
		taken = append(taken, i.address(), i.httpAddress())
		if i.service == &storageService {
			taken = append(taken, i.gossipAddress())
		}
	}
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(taken))), len(taken))
}

func TestAWildcardHostOpensOnlyTheGateway(t *testing.T) {
	for _, i := range newLayout(netip.IPv4Unspecified(), "dir", 3, budget{}).instances() {
		require.Equal(t, i.service != &gatewayService, i.host.IsLoopback(), i.name)
	}
}

func TestAChildGetsTheSettingsItWouldHaveInOneProcess(t *testing.T) {
	host := netip.MustParseAddr("::1")
	want := newLayout(host, "dir", 2, budget{cacheMB: 5, hintsMB: 7}).tiers[slices.Index(services, &storageService)][1]

	got, flags := instance{service: &storageService}, pflag.NewFlagSet("", pflag.ContinueOnError)
	new(processFlags).register(flags)
	got.register(flags)
	require.NoError(t, flags.Parse(want.args()))
	require.NoError(t, got.complete(host))
	require.Equal(t, want.httpAddress(), got.httpAddress())
	got.httpPort = want.httpPort
	require.Equal(t, want, got)
}
