package cql_test

import (
	"strings"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
	"github.com/hengedb/henge/test/cql/wire"
)

const (
	opAuthenticate, opAuthResponse, opAuthSuccess = 0x03, 0x0F, 0x10

	protocolError, badCredentials, syntaxError, unauthorized, invalidRequest = 0x000A, 0x0100, 0x2000, 0x2100, 0x2200

	password   = "correct horse"
	oneReplica = " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}"
)

// user is a connection that has logged in.
type user struct {
	*wire.Conn
	t *testing.T
}

// guarded is a cluster with a superuser "admin", and a user "ada" who has no grant. A password is slow to set, so tests keep to those.
type guarded struct {
	*cluster.Cluster
	t          *testing.T
	admin, ada user
}

func guard(t *testing.T) guarded {
	g := guarded{Cluster: cluster.Start(t, cluster.Options{Nodes: 1, Ranges: 1}), t: t}
	anonymous := startRaw(t, g.CQLAddress(0), 4)
	anonymous.must("CREATE ROLE admin WITH SUPERUSER = true AND LOGIN = true AND PASSWORD = '" + password + "'")
	anonymous.refused(anonymous.ask(opQuery, anonymous.query("LIST ROLES")), unauthorized, "now has users")
	anonymous.requireClosed()
	g.admin = g.connect("admin")
	g.admin.run("CREATE USER ada WITH PASSWORD '" + password + "'")
	g.ada = g.connect("ada")
	return g
}

func (g guarded) connect(name string) user {
	conn, err := wire.DialAs(g.CQLAddress(0), name, password)
	require.NoError(g.t, err)
	g.t.Cleanup(func() { conn.Close() })
	return user{conn, g.t}
}

// challenged returns a connection that has been asked to log in.
func challenged(t *testing.T, address string, version byte, options ...string) *rawConn {
	c := dialRaw(t, address, version)
	answer := c.ask(opStartup, startup(append(options, "CQL_VERSION", "3.0.0")...))
	require.Equal(t, []any{byte(opAuthenticate), "org.apache.cassandra.auth.PasswordAuthenticator"}, []any{answer.op, answer.body.takeString()})
	c.segmented = version == 5
	return c
}

func plainToken(name, password string) message {
	return message{}.long("\x00" + name + "\x00" + password)
}

func (g guarded) raw(name string) *rawConn {
	c := challenged(g.t, g.CQLAddress(0), 4)
	require.EqualValues(g.t, opAuthSuccess, c.ask(opAuthResponse, plainToken(name, password)).op)
	return c
}

// loggingIn uses no keyspace, since the user may have none.
func loggingIn(name string) func(*gocql.ClusterConfig) {
	return func(config *gocql.ClusterConfig) {
		config.Keyspace, config.Authenticator = "", gocql.PasswordAuthenticator{Username: name, Password: password}
	}
}

// run returns the rows of the last statement, a line for each. All must succeed.
func (u user) run(statements ...string) (rows string) {
	u.t.Helper()
	for _, text := range statements {
		answer, err := u.Must(text)
		require.NoError(u.t, err)
		rows = strings.TrimSpace(strings.ReplaceAll(strings.Join(answer.Lines()[1:], "\n"), "\n  ", "\n"))
	}
	return rows
}

// refuses returns the error's message.
func (u user) refuses(text string, code int, words string) string {
	u.t.Helper()
	answer, err := u.Query(text)
	require.NoError(u.t, err)
	require.Equal(u.t, []any{wire.Refused, code}, []any{answer.Kind, answer.Code}, "%s: %s", text, answer)
	require.Contains(u.t, answer.Message, words, text)
	return answer.Message
}

// header returns the columns of a statement's answer, or its kind if it has none.
func (u user) header(text string) string {
	u.t.Helper()
	answer, err := u.Must(text)
	require.NoError(u.t, err)
	return answer.Lines()[0]
}

// in returns the same for a subtest.
func (u user) in(t *testing.T) user       { return user{u.Conn, t} }
func (g guarded) in(t *testing.T) guarded { return guarded{g.Cluster, t, g.admin.in(t), g.ada.in(t)} }
