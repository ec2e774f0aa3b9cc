package cql

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/cql/wire"
)

var (
	serverFlag    = flag.String("cql.server", "", "the `address` of a running server to test, in place of a Henge in this process")
	cassandraFlag = flag.String("cql.cassandra", "", "the `address` of a running Cassandra")
	standInFlag   = flag.Bool("cql.self", false, "test Cassandra in Henge's place, to show that its answers can be repeated")
)

// subject is the address of the server under test.
func subject(t *testing.T) string {
	switch {
	case *standInFlag:
		require.NotEmpty(t, *cassandraFlag, "-cql.self needs -cql.cassandra")
		return *cassandraFlag
	case *serverFlag != "":
		return *serverFlag
	}
	door, exists := any(cluster.Start(t, cluster.Options{Nodes: 1}).Gateways[0]).(interface{ CQLAddress() string })
	if !exists {
		t.Skip("the gateway has no CQL door")
	}
	return door.CQLAddress()
}

// connect uses an empty keyspace, which is dropped when the test ends. That of a failed test is left to be looked at.
func connect(t *testing.T, address, keyspace string, ordered bool) *wire.Conn {
	t.Helper()
	conn, err := wire.Dial(address)
	require.NoError(t, err)
	t.Cleanup(func() {
		defer conn.Close()
		if !t.Failed() {
			_, err := conn.Must("DROP KEYSPACE IF EXISTS " + keyspace)
			require.NoError(t, err)
		}
	})
	require.NoError(t, conn.FreshKeyspace(keyspace, ordered && address != *cassandraFlag))
	return conn
}

func indent(lines ...string) string {
	return "    " + strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n    ")
}
