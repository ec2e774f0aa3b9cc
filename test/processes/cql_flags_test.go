//go:build linux

package processes

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cql/wire"
	"github.com/hengedb/henge/test/program"
)

func TestFlagsMoveTheCQLDoorOrCloseIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		// shownAt returns the host that drivers are told of, or nothing if the door is not there.
		shownAt := func(address string) string {
			conn, err := wire.Dial(address)
			if err != nil {
				return ""
			}
			defer conn.Close()
			answer, err := conn.Must("SELECT rpc_address FROM system.local")
			require.NoError(t, err)
			host, _ := netip.AddrFromSlice(answer.Rows[0][0])
			return host.String()
		}
		c := newCluster(t).up(mode, "--cql-port", "9123", "--cql-advertise", "127.0.0.2")
		moved, usual := c.host+":9123", c.host+":9042"
		program.Eventually(t, "the greeting names the door", func() bool { return strings.Contains(c.Output(), "CQL       "+moved) })
		require.Equal(t, []string{"127.0.0.2", ""}, []string{shownAt(moved), shownAt(usual)})

		c.Terminate()
		require.Equal(t, c.up(mode).host, shownAt(usual))
		c.Terminate()
		c.up(mode, "--no-cql")
		require.Empty(t, shownAt(usual))
	})
}
