package cql_test

import (
	"fmt"
	"strings"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/apache/cassandra-gocql-driver/v2/lz4"
	"github.com/apache/cassandra-gocql-driver/v2/snappy"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

func TestLoggingIn(t *testing.T) {
	g := guard(t)
	address := g.CQLAddress(0)

	t.Run("a driver does in each version and compression, without any grant", func(t *testing.T) {
		for _, c := range []struct {
			version    int
			compressor gocql.Compressor
		}{{4, nil}, {4, lz4.LZ4Compressor{}}, {4, snappy.SnappyCompressor{}}, {5, nil}, {5, lz4.LZ4Compressor{}}} {
			session := openSession(t, address, loggingIn("ada"), func(config *gocql.ClusterConfig) { config.ProtoVersion, config.Compressor = c.version, c.compressor })
			var name string
			require.NoError(t, session.Query("LIST USERS").Scan(&name, nil, nil))
			require.Equal(t, "ada", name)
		}
	})

	t.Run("anything else ends the connection", func(t *testing.T) {
		for _, version := range []byte{4, 5} {
			for words, sent := range map[string]frame{
				"expecting AUTH_RESPONSE": {op: opRegister, body: message{}.short(1).string("SCHEMA_CHANGE")},
				"Unexpected message STAR": {op: opStartup, body: startup("CQL_VERSION", "3.0.0")},
				"too big":                 {op: opAuthResponse, body: plainToken("ada", strings.Repeat("x", 5000))},
				"a user name and":         {op: opAuthResponse, body: message{}.int(-1)},
				"on behalf":               {op: opAuthResponse, body: message{}.long("admin\x00ada\x00" + password)},
			} {
				c, code := challenged(t, address, version), protocolError
				if sent.op == opAuthResponse && len(sent.body) < 100 {
					code = badCredentials
				}
				require.EqualValues(t, opSupported, c.ask(opOptions, nil).op)
				c.refused(c.ask(sent.op, sent.body), code, words)
				c.requireClosed()
			}
		}
		c := challenged(t, address, 4, "COMPRESSION", "lz4")
		c.write(frame{4, 0x01, 1, opAuthResponse, message{}.int(1 << 20).long("x")}.bytes())
		c.refused(c.next(), protocolError, "too big")
	})

	t.Run("a revocation holds on open connections", func(t *testing.T) {
		g := g.in(t)
		g.admin.run("CREATE TABLE main.t (k int PRIMARY KEY)", "GRANT SELECT ON main.t TO ada")
		conn, listener := g.raw("ada"), g.raw("ada")
		require.EqualValues(t, opReady, listener.ask(opRegister, message{}.short(1).string("SCHEMA_CHANGE")).op)
		execute := conn.atOne(conn.prepare("SELECT k FROM main.t"), 0)
		conn.result(conn.ask(opExecute, execute))
		g.admin.run("REVOKE SELECT ON main.t FROM ada")
		conn.refused(conn.ask(opExecute, execute), unauthorized, "lacks")
		listener.requireEvent("SCHEMA_CHANGE DROPPED KEYSPACE main")

		g.admin.run("ALTER ROLE ada WITH LOGIN = false")
		conn.refused(conn.ask(opOptions, nil), unauthorized, "revoked")
		conn.requireClosed()
		listener.requireClosed()
		again := challenged(t, address, 4)
		again.refused(again.ask(opAuthResponse, plainToken("ada", password)), badCredentials, "wrong")
	})

	t.Run("failures are limited, for that user", func(t *testing.T) {
		tries := make([]*rawConn, 25)
		for i := range tries {
			tries[i] = challenged(t, address, 4)
		}
		for i, c := range tries {
			c.write(frame{4, 0, 1, opAuthResponse, plainToken("nobody", fmt.Sprint("guess number ", i))}.bytes())
		}
		limited := 0
		for _, c := range tries {
			answer := c.next()
			require.EqualValues(t, opError, answer.op)
			require.NotContains(t, string(answer.body), "guess")
			limited += strings.Count(string(answer.body), "too many logins")
		}
		require.GreaterOrEqual(t, limited, 10)
		g.in(t).connect("admin")
	})
}

func TestTLS(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Nodes: 1, Ranges: 1, Secure: true})
	_, err := hengev1.NewAccessServiceClient(c.Conn(0)).CreateRole(c.Admin.In(t.Context()), &hengev1.CreateRoleRequest{
		Name: "ada", Login: true, Superuser: true, Credentials: &hengev1.NewCredentials{Password: new(password)},
	})
	require.NoError(t, err)

	// A handshake that never ends holds up no other.
	dialRaw(t, c.CQLAddress(0), 4).write([]byte{0x16, 3})
	for _, version := range []byte{4, 5} {
		session := openSession(t, c.CQLAddress(0), loggingIn("ada"), func(config *gocql.ClusterConfig) {
			config.ProtoVersion, config.SslOpts = int(version), &gocql.SslOptions{Config: c.TLS(), EnableHostVerification: true}
		})
		require.NoError(t, session.Query("CREATE TABLE IF NOT EXISTS main.t (k int PRIMARY KEY, v text)").Exec())
		written, read := strings.Repeat(fmt.Sprint(version), 300<<10), ""
		require.NoError(t, session.Query("INSERT INTO main.t (k, v) VALUES (1, ?)", written).Exec())
		require.NoError(t, session.Query("SELECT v FROM main.t WHERE k = 1").Scan(&read))
		require.Equal(t, written, read)

		plain := dialRaw(t, c.CQLAddress(0), version)
		plain.refused(plain.ask(opStartup, startup("CQL_VERSION", "3.0.0")), protocolError, "only connections with TLS")
		plain.requireClosed()
	}
}
