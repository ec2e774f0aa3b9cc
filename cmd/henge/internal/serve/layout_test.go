package serve

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestPortsAreDistinctAndLeaveRoomForOthers(t *testing.T) {
	l := newLayout(netip.MustParseAddr("127.0.0.1"), "dir", grow(t, shape{}, maxNodes/maxDatacenters, maxDatacenters), tuning{})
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
	for _, i := range newLayout(netip.IPv4Unspecified(), "dir", grow(t, shape{}, 3, 2), tuning{}).instances() {
		require.Equal(t, i.service != &gatewayService, i.host.IsLoopback(), i.name)
	}
}

func TestAChildGetsTheSettingsItWouldHaveInOneProcess(t *testing.T) {
	host := netip.MustParseAddr("::1")
	for service, asked := range map[*service][]string{
		&storageService: {"--cache-mb=5", "--hints-mb=0", "--move-mb=7", "--build-mb=8", "--purge-delay=2s"},
		&routerService:  {"--range-mb=3", "--range-load=9", "--moves=2", "--dead-after=1h30m", "--plan-interval=50ms"},
		&gatewayService: {"--unmetered", "--read-cache-mb=6", "--cql-port=9100", "--cql-advertise=[fd00::1]:9200"},
		&repairService:  {"--repair-mb=4", "--repair-interval=3s", "--scrub-interval=48h"},
	} {
		var tuned tuning
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		service.tune(&tuned, flags)
		require.NoError(t, flags.Parse(asked))
		instances := newLayout(host, "dir", grow(t, shape{}, 2, 2), tuned).of(service)
		want := instances[len(instances)-1]

		got, flags := instance{service: service, rack: want.rack, dir: want.dir}, pflag.NewFlagSet("", pflag.ContinueOnError)
		new(processFlags).register(flags)
		got.register(flags)
		require.NoError(t, flags.Parse(want.args()))
		require.NoError(t, got.complete(host))
		require.Equal(t, want.httpAddress(), got.httpAddress())
		got.httpPort = want.httpPort
		require.Equal(t, want, got)
	}
}

func grow(t *testing.T, from shape, nodes, datacenters int) shape {
	grown, err := from.grown(nodes, datacenters)
	require.NoError(t, err)
	return grown
}

func TestGrowingKeepsEveryNodeInItsDatacenter(t *testing.T) {
	s := grow(t, grow(t, grow(t, shape{}, 2, 0).joined(), 0, 2), 3, 0)
	require.Equal(t, []string{"datacenter1", "datacenter1", "datacenter2", "datacenter2", "datacenter1", "datacenter2"}, s.nodeDatacenters())
	require.Equal(t, s, grow(t, s, 0, 0))
	require.True(t, s.founded("datacenter1"))
	require.False(t, s.founded("datacenter2"))

	for message, asked := range map[string][2]int{"has 3 storage nodes": {2, 0}, "has 2 datacenters": {0, 1}, "at most 50": {26, 0}} {
		_, err := s.grown(asked[0], asked[1])
		require.ErrorContains(t, err, message)
	}
}
