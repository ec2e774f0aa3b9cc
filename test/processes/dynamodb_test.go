//go:build linux

package processes

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

// listTables returns the body of the answer to a request for that host name, which is only a header.
func listTables(t *testing.T, address, name string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address, strings.NewReader("{}"))
	require.NoError(t, err)
	request.Host, request.Header["X-Amz-Target"] = name, []string{"DynamoDB_20120810.ListTables"}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: program.Patience}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

func TestFlagsMoveTheDynamoDBDoorOrCloseIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		c := newCluster(t).up(mode, "--dynamodb-port", "8123", "--dynamodb-keyspace", "shop", "--dynamodb-hosts", "db.test, other.test")
		moved, usual := c.host+":8123", c.host+":8000"
		program.Eventually(t, "the greeting names the door", func() bool { return strings.Contains(c.Output(), "http://"+moved) })
		require.Regexp(t, `ResourceNotFoundException.*shop`, listTables(t, moved, moved))
		c.henge(0, "keyspace", "create", "shop")
		c.henge(0, "table", "create", "orders", "id:text", "--key", "id", "--keyspace", "shop")
		c.henge(0, "table", "create", "stock", "id:text", "--key", "id")
		require.JSONEq(t, `{"TableNames": ["orders"]}`, listTables(t, moved, "other.test:8123"))
		require.Contains(t, listTables(t, moved, "stranger.test"), "--dynamodb-hosts")
		status, _ := program.Get(usual, "/")
		require.Zero(t, status)

		c.Terminate()
		require.JSONEq(t, `{"TableNames": ["stock"]}`, listTables(t, c.up(mode).host+":8000", usual))
		c.Terminate()
		status, _ = program.Get(c.up(mode, "--no-dynamodb").host+":8000", "/")
		require.Zero(t, status)
	})
}

func TestAProtectedTableIsNotDroppedUntilItIsAltered(t *testing.T) {
	t.Parallel()
	c := newCluster(t).up()
	c.henge(0, "table", "create", "stock", "id:text", "--key", "id", "--protect")
	require.Regexp(t, `protected +it cannot be dropped`, c.henge(0, "table", "describe", "stock"))
	require.Contains(t, c.henge(1, "table", "drop", "stock"), "--protect=false")
	c.henge(0, "table", "alter", "stock", "--protect=false")
	require.NotContains(t, c.henge(0, "table", "describe", "stock"), "protected")
	c.henge(0, "table", "alter", "stock", "--protect")
	require.Contains(t, c.henge(1, "table", "drop", "stock"), "protect")
	c.henge(0, "table", "alter", "stock", "--protect=false")
	c.henge(0, "table", "drop", "stock")
}
