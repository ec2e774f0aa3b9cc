//go:build programs

package deploy

import (
	"maps"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/program"
)

const retryPause = 500 * time.Millisecond

// user runs henge's commands against a gateway.
type user struct {
	t   *testing.T
	env []string
}

// must repeats a command until it succeeds, or says that it has before: one that follows a change of the cluster
// may be early, and a failure may leave its outcome unknown.
func (u user) must(args ...string) string {
	u.t.Helper()
	var last *program.Process
	program.Eventually(u.t, "henge "+strings.Join(args, " ")+" succeeds", func() bool {
		repeated := last != nil
		if repeated {
			time.Sleep(retryPause)
		}
		last = program.Start(u.t, u.env, args...)
		return last.Wait() == 0 || repeated && last.Said("already exists")
	})
	return last.Output()
}

func (u user) write() {
	u.t.Helper()
	u.must("table", "create", "stones", "name:text", "height:int", "--key", "name", "--mode", "tunable")
	u.must("put", "stones", "name=Heel", "height=5", "--consistency", "all")
	u.read()
}

// read needs every replica of the row.
func (u user) read() {
	u.t.Helper()
	require.JSONEq(u.t, `{"name": "Heel", "height": 5}`, u.must("get", "stones", "name=Heel", "--json", "--consistency", "all"))
}

// awaitNodes returns once the cluster has just these storage nodes, all up, and gives the address of each.
func (u user) awaitNodes(names ...string) (addresses map[string]string) {
	u.t.Helper()
	program.Eventually(u.t, "the nodes are "+strings.Join(names, ", "), func() bool {
		var listed hengev1.StatusResponse
		require.NoError(u.t, protojson.Unmarshal([]byte(u.must("node", "list", "--json")), &listed))
		addresses = map[string]string{}
		for _, node := range listed.GetNodes() {
			if node.GetUp() {
				addresses[node.GetName()], _, _ = net.SplitHostPort(node.GetAddress())
			}
		}
		return len(listed.GetNodes()) == len(names) && slices.Equal(slices.Sorted(maps.Keys(addresses)), names)
	})
	return addresses
}
