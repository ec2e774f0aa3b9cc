//go:build linux

package processes

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func printedBy(t *testing.T, env []string, args ...string) string {
	t.Helper()
	p := program.Start(t, env, args...)
	require.Zero(t, p.Wait())
	return p.Output()
}

// offered returns what a shell would, after the words of a line.
func offered(t *testing.T, env []string, line string) []string {
	t.Helper()
	// The names are followed by a line that begins with a colon.
	names, _, _ := strings.Cut("\n"+printedBy(t, env, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...), "\n:")
	return strings.Fields(names)
}

func TestShellsCompleteNamesAndChoices(t *testing.T) {
	host := program.ClaimHost(t)
	env := []string{"HENGE_ADDR=" + host}
	require.Empty(t, offered(t, env, "scan "), "with no cluster")
	for _, shell := range []string{"bash", "zsh", "fish"} {
		require.Contains(t, printedBy(t, env, "completion", shell), "__complete")
	}

	program.Start(t, nil, "up", "--host", host, "--nodes", "1").AwaitReady(host + ":7401")
	printedBy(t, env, "table", "create", "stones", "name:text", "--key", "name")
	for line, want := range map[string]string{
		"scan ": "stones", "table drop sto": "stones", "backup here other ": "stones", "keyspace describe m": "main",
		"scan --keyspace m": "main", "node decommission ": "storage-1", "table create --mode ": "ordered tunable",
		"up --log-format ": "text json", "usage --format ": "table csv json",
	} {
		// The Tab key waits only briefly for a cluster, so a slow one offers nothing.
		program.Eventually(t, line+" offers "+want, func() bool { return strings.Join(offered(t, env, line), " ") == want })
	}
	require.Contains(t, offered(t, env, "get --consistency "), "local_quorum")
	for _, line := range []string{"table create ", "scan stones ", "scan x"} {
		require.Empty(t, offered(t, env, line), line)
	}
}

func TestVersionNamesTheBuild(t *testing.T) {
	var build struct{ Version, Go, Platform string }
	require.NoError(t, json.Unmarshal([]byte(printedBy(t, nil, "version", "--json")), &build))
	require.Equal(t, runtime.Version(), build.Go)
	require.Equal(t, "henge "+build.Version+" ("+build.Go+", linux/"+runtime.GOARCH+")\n", printedBy(t, nil, "version"))
}
