//go:build linux

package processes

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

// henge runs a command against the cluster, and returns what it printed.
func (c *cluster) henge(status int, args ...string) string {
	c.t.Helper()
	p := program.Start(c.t, []string{"HENGE_ADDR=" + c.host}, args...)
	require.Equal(c.t, status, p.Wait(), "henge %q printed:\n%s", args, p.Output())
	return p.Output()
}

func TestTheCommandLineFromEndToEnd(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up("--processes")
	c.henge(0, "table", "create", "stock", "id:text", "count:int", "--key", "id", "--open")
	require.Regexp(t, `mode +ordered`, c.henge(0, "table", "describe", "stock"))
	require.Contains(t, c.henge(0, "status"), "LEADERS")

	create := []string{"put", "stock", "id=tea", "count=3", "--if", "NOT id EXISTS"}
	require.Empty(t, c.henge(0, create...))
	require.Equal(t, "henge: the condition is false, so nothing changed: NOT id EXISTS\n", c.henge(1, create...))

	sell := []string{"update", "stock", "id=tea", "SET count = count - 2 ADD buyers set('ada')", "--if", "count >= 2", "--return", "new", "--json"}
	require.JSONEq(t, `{"id": "tea", "count": 1, "buyers": ["ada"]}`, c.henge(0, sell...))
	require.Contains(t, c.henge(1, sell...), "the condition is false")

	file := filepath.Join(t.TempDir(), "swap")
	require.NoError(t, os.WriteFile(file, []byte("update stock id=coffee 'ADD count 1'\ndelete stock id=tea --if 'size(buyers) = 1'\n"), 0o600))
	require.Empty(t, c.henge(0, "transact", file))
	require.Regexp(t, `0 +1 +NONE .*\n1 +2 +CONDITION_FAILED `, c.henge(1, "transact", file))
	require.JSONEq(t, `{"id": "coffee", "count": 1}`, c.henge(0, "scan", "stock", "--json"))

	for _, workload := range []string{"hot", "transfer", "interactive"} {
		require.Contains(t, c.henge(0, "bench", "--workload", workload, "--records", "100", "--concurrency", "4", "--duration", "200ms"), "Errors: 0")
	}
}
