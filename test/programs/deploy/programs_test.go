//go:build programs

// Package deploy renders the files under deploy/, and runs what they would put in containers as local processes.
package deploy

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// tool prepares a program that runs at the top of the checkout.
func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = program.Root(t)
	return cmd
}

// output requires a command to succeed.
func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	require.NoError(t, err, "%s printed:\n%s%s", cmd, printed, &complaint)
	return printed
}

// parse has test/manifests check a file of that kind, and returns its parts.
func parse[T any](t *testing.T, kind string, file []byte) (parts []T) {
	t.Helper()
	cmd := tool(t, "go", "-C", "test/manifests", "run", ".", kind)
	cmd.Stdin = bytes.NewReader(file)
	require.NoError(t, json.Unmarshal(output(t, cmd), &parts))
	return parts
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return text
}

// status returns 0 if nothing answers.
func status(url string, secure *tls.Config) int {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: secure}, Timeout: program.Patience}
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}

// user runs henge's commands against a gateway.
type user struct {
	t   *testing.T
	env []string
}

// must repeats a command until it succeeds, as one that follows a change of the cluster may be early.
func (u user) must(args ...string) string {
	u.t.Helper()
	var last *program.Process
	program.Eventually(u.t, "henge "+strings.Join(args, " ")+" succeeds", func() bool {
		last = program.Start(u.t, u.env, args...)
		return last.Wait() == 0
	})
	return last.Output()
}

func (u user) write() {
	u.t.Helper()
	program.Eventually(u.t, "the table exists", func() bool {
		create := program.Start(u.t, u.env, "table", "create", "stones", "name:text", "height:int", "--key", "name", "--mode", "tunable")
		return create.Wait() == 0 || create.Said("already exists")
	})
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
