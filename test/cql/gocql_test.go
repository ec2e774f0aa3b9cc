package cql

import (
	"testing"
	"time"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

func TestGoDriver(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Nodes: 3, Gateways: 3})
	first := openShell(t, c, 0)
	require.Eventually(t, func() bool { return len(first.column("SELECT peer FROM system.peers_v2")) == 2 }, cluster.Patience, 10*time.Millisecond)
	config := gocql.NewCluster(c.CQLAddress(0))
	config.Timeout, config.ConnectTimeout = cluster.Patience, cluster.Patience
	session, err := config.CreateSession()
	require.NoError(t, err)
	defer session.Close()
	require.Len(t, session.GetHosts(), 3)

	require.NoError(t, session.Query("CREATE TYPE main.point (x int, y int)").Exec())
	require.NoError(t, session.Query("CREATE TABLE main.t (k int, c int, at frozen<point>, tags set<text>, PRIMARY KEY (k, c))").Exec())
	type point struct {
		X int `cql:"x"`
		Y int `cql:"y"`
	}
	batch := session.Batch(gocql.LoggedBatch)
	for i := range 10 {
		batch.Query("INSERT INTO main.t (k, c, at, tags) VALUES (1, ?, ?, ?)", i, point{i, -i}, []string{"b", "a"})
	}
	require.NoError(t, batch.Exec())

	rows, count := session.Query("SELECT at, tags FROM main.t WHERE k = ?", 1).PageSize(3).Iter(), 0
	var at point
	for tags := []string(nil); rows.Scan(&at, &tags); count++ {
		require.Equal(t, point{count, -count}, at)
		require.Equal(t, []string{"a", "b"}, tags)
	}
	require.NoError(t, rows.Close())
	require.Equal(t, 10, count)

	applied, err := session.Query("INSERT INTO main.t (k, c) VALUES (1, 2) IF NOT EXISTS").MapScanCAS(map[string]any{})
	require.NoError(t, err)
	require.False(t, applied)
	var exists *gocql.RequestErrAlreadyExists
	require.ErrorAs(t, session.Query("CREATE TABLE main.t (k int PRIMARY KEY)").Exec(), &exists)

	require.Eventually(t, func() bool {
		keyspace, err := session.KeyspaceMetadata("main")
		return err == nil && keyspace.Tables["t"] != nil && len(keyspace.Tables["t"].ClusteringColumns) == 1 && keyspace.UserTypes["point"] != nil
	}, cluster.Patience, 10*time.Millisecond)
}

func TestDescribeGoesOnUnlessItsListChanges(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Nodes: 1})
	s := openShell(t, c, 0)
	s.column("USE main", "CREATE TABLE b (k int PRIMARY KEY)")
	config := gocql.NewCluster(c.CQLAddress(0))
	config.Timeout, config.ConnectTimeout = cluster.Patience, cluster.Patience
	session, err := config.CreateSession()
	require.NoError(t, err)
	defer session.Close()
	page := func(state []byte) *gocql.Iter {
		return session.Query("DESCRIBE main").PageSize(1).PageState(state).Iter()
	}
	state := page(nil).PageState()

	s.column("CREATE KEYSPACE other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
	rows, err := page(state).SliceMap()
	require.NoError(t, err)
	require.Len(t, rows, 1)
	require.Equal(t, "b", rows[0]["name"])
	s.column("CREATE TABLE a (k int PRIMARY KEY)")
	require.ErrorContains(t, page(state).Close(), "The schema has changed")
	require.ErrorContains(t, page(state[1:]).Close(), "Invalid value for the paging state")
}
