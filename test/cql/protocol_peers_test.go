package cql_test

import (
	"net/netip"
	"strings"
	"sync"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

func listen(t *testing.T, address string, version byte, events ...string) *rawConn {
	conn, body := startRaw(t, address, version), message{}.short(len(events))
	for _, event := range events {
		body = body.string(event)
	}
	require.EqualValues(t, opReady, conn.ask(opRegister, body).op)
	return conn
}

// requireEvent takes the event's words, and for one of a node its address.
func (c *rawConn) requireEvent(words string, address ...string) {
	c.t.Helper()
	var want message
	for word := range strings.FieldsSeq(words) {
		want = want.string(word)
	}
	for _, text := range address {
		at := netip.MustParseAddrPort(text)
		want = append(append(want, 4), at.Addr().AsSlice()...).int(int(at.Port()))
	}
	event := c.next()
	require.Equal(c.t, []any{-1, byte(opEvent), string(want)}, []any{event.stream, event.op, string(event.body)})
}

func TestProtocolTellsOfSchemaChangesFromAnyGatewayOrDoor(t *testing.T) {
	c, conn := startTable(t, cluster.Options{Gateways: 2})
	listeners := []*rawConn{listen(t, c.CQLAddress(0), 4, "SCHEMA_CHANGE"), listen(t, c.CQLAddress(1), 5, "SCHEMA_CHANGE")}
	told := func(change string) {
		t.Helper()
		for _, listener := range listeners {
			listener.requireEvent("SCHEMA_CHANGE " + change)
		}
	}
	for _, step := range [][2]string{
		{"CREATE KEYSPACE k WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1} AND mode = 'ordered'", "CREATED KEYSPACE k"},
		{"CREATE TYPE k.u (a int)", "CREATED TYPE k u"},
		{"ALTER TYPE k.u ADD b int", "UPDATED TYPE k u"},
		{"DROP TYPE k.u", "DROPPED TYPE k u"},
		{"ALTER TABLE main.t ADD w int", "UPDATED TABLE main t"},
		{"CREATE TABLE k.a (k int PRIMARY KEY, v int)", "CREATED TABLE k a"},
	} {
		conn.must(step[0])
		told(step[1])
	}
	_, err := c.Client().Schema().DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	told("DROPPED TABLE main t")
	conn.must("CREATE MATERIALIZED VIEW k.b AS SELECT * FROM k.a WHERE k IS NOT NULL AND v IS NOT NULL PRIMARY KEY (v, k)")
	told("UPDATED TABLE k a")
	told("CREATED TABLE k b")
}

func TestProtocolTellsOfGatewaysThatComeAndGo(t *testing.T) {
	for _, ownHosts := range []bool{false, true} {
		c := cluster.Start(t, cluster.Options{Nodes: 1, Ranges: 1, Relays: true, CQLHosts: ownHosts})
		listener := listen(t, c.CQLAddress(0), 5, "TOPOLOGY_CHANGE", "STATUS_CHANGE")
		c.AddGateway()
		listener.requireEvent("TOPOLOGY_CHANGE NEW_NODE", c.CQLAddress(1))
		listener.requireEvent("STATUS_CHANGE UP", c.CQLAddress(1))
		if c.KillGateway(1); ownHosts {
			listener.requireEvent("STATUS_CHANGE DOWN", c.CQLAddress(1))
		}
		listener.requireEvent("TOPOLOGY_CHANGE REMOVED_NODE", c.CQLAddress(1))
	}
}

func TestProtocolLetsADriverFailOverAndPrepareAgain(t *testing.T) {
	c, conn := startTable(t, cluster.Options{Gateways: 2, Relays: true, CQLHosts: true})
	conn.must("INSERT INTO main.t (k, v) VALUES (1, 'a')")
	session := openSession(t, c.CQLAddress(0), func(config *gocql.ClusterConfig) { config.ReconnectInterval = cluster.Patience / 600 })
	servedBy := func(gateway int) {
		t.Helper()
		eventually(t, func() bool {
			iter := session.Query("SELECT v FROM t WHERE k = ?", 1).Iter()
			return iter.NumRows() == 1 && iter.Close() == nil && iter.Host().ConnectAddressAndPort() == c.CQLAddress(gateway)
		})
	}
	servedBy(0)
	servedBy(1)
	c.KillGateway(0)
	servedBy(1)
	require.NoError(t, c.StartGateway(0))
	servedBy(0)

	c.StopEtcd()
	defer c.StartEtcd()
	session = openSession(t, c.CQLAddress(1))
	servedBy(1)
	require.Len(t, session.GetHosts(), 2)
}

func TestProtocolDrainsWithoutLosingAnAnswer(t *testing.T) {
	c, conn := startTable(t, cluster.Options{})
	held := make(chan cluster.Message, 1)
	c.Network.Intercept(func(m cluster.Message) {
		if m.From == cluster.GatewayName(0) && m.Request.GetWrite() != nil {
			held <- m
		} else {
			m.Deliver(m.Done)
		}
	})
	conn.write(frame{4, 0, 7, opQuery, conn.query("INSERT INTO main.t (k) VALUES (1)")}.bytes())
	write := <-held
	var stopping sync.WaitGroup
	var stopped error
	stopping.Go(func() { stopped = c.Gateways[0].Stop(t.Context()) })
	var answer frame
	eventually(t, func() bool {
		answer = conn.ask(opQuery, conn.query("USE main"))
		return answer.op == opError
	})
	conn.refused(answer, gocql.ErrCodeBootstrapping, "has not run the request")

	write.Deliver(write.Done)
	answer = conn.next()
	conn.result(answer)
	require.Equal(t, 7, answer.stream)
	conn.requireClosed()
	stopping.Wait()
	require.NoError(t, stopped)
}
