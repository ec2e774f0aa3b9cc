package backup_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestEveryKindOfRowAndDefinitionComesBack(t *testing.T) {
	t.Parallel()
	source, store := small(t), newStore(t)
	source.cql("CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}",
		"CREATE TYPE shop.point (x int, y int)", "CREATE TYPE shop.unused (z text)",
		"CREATE TABLE shop.counts (k int PRIMARY KEY, n counter)", "UPDATE shop.counts SET n = n + 7 WHERE k = 1", "CREATE TABLE shop.empty (k int PRIMARY KEY)")
	queries := []string{"SELECT * FROM shop.counts", "DESCRIBE KEYSPACE shop"}
	var changes []string
	for _, mode := range []string{"tunable", "ordered"} {
		in := func(statements ...string) (named []string) {
			for _, statement := range statements {
				named = append(named, strings.ReplaceAll(statement, "@", "shop."+mode))
			}
			return named
		}
		source.cql(in(
			"CREATE TABLE @ (k int, c decimal, s text STATIC, gone int, v text, at point, l list<int>, m map<text, int>, PRIMARY KEY (k, c)) WITH CLUSTERING ORDER BY (c DESC) AND mode = '"+mode+"'",
			"CREATE INDEX ON @ (v)",
			"INSERT INTO @ (k, c, s, gone, v, at, l, m) VALUES (1, 1.50, 'shared', 5, 'a', {x: 1, y: 2}, [3, 1], {'a': 1, 'b': 2})",
			"INSERT INTO @ (k, c) VALUES (1, 2)", "UPDATE @ USING TTL 3600 SET v = 'a' WHERE k = 1 AND c = 3", "INSERT INTO @ (k, s) VALUES (2, 'alone')",
			"INSERT INTO @ (k, c, v) VALUES (3, 1, 'deleted')", "INSERT INTO @ (k, c, v) VALUES (3, 9, 'kept')", "DELETE FROM @ WHERE k = 3 AND c < 5",
			"DELETE m['a'] FROM @ WHERE k = 1 AND c = 1.5", "ALTER TABLE @ DROP gone", "ALTER TABLE @ ADD gone int",
		)...)
		queries = append(queries, in("SELECT * FROM @", "SELECT writetime(v), writetime(s) FROM @")...)
		changes = append(changes, in("UPDATE @ SET l = l + [9], s = 'changed' WHERE k = 1 AND c = 1.5", "DELETE FROM @ WHERE k = 1 AND c = 2")...)
	}
	source.cql("CREATE MATERIALIZED VIEW shop.by_v AS SELECT k, c, v FROM shop.ordered WHERE v IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (v, k, c)")
	indexed := []string{"SELECT k, c FROM shop.tunable WHERE v = 'a'", "SELECT k, c FROM shop.ordered WHERE v = 'a'", "SELECT * FROM shop.by_v"}
	for _, query := range indexed {
		require.Eventually(t, func() bool { _, err := source.try(query); return err == nil }, cluster.Patience, 10*time.Millisecond)
	}
	source.backUp(store)

	target := start(t, cluster.Options{Nodes: 2, Ranges: 1})
	target.restore(store, "", backup.Selection{})
	require.Equal(t, source.cql(queries...), target.cql(queries...))
	require.Equal(t, source.cql(indexed...), target.cql(indexed...))

	for _, s := range []*site{source, target} {
		s.cql(append(changes, "UPDATE shop.counts SET n = n + 1 WHERE k = 1")...)
		s.Advance(2 * time.Hour)
	}
	after := []string{"SELECT * FROM shop.counts", "SELECT * FROM shop.tunable", "SELECT * FROM shop.ordered", "SELECT * FROM shop.by_v"}
	// The count, three rows in each table, and two in the view.
	for _, s := range []*site{source, target} {
		require.Eventually(t, func() bool { rows, _ := s.try("SELECT * FROM shop.by_v"); return len(rows) == 2 }, cluster.Patience, 10*time.Millisecond)
		require.Len(t, s.cql(after...), 9)
	}
	require.Equal(t, source.cql(after...), target.cql(after...))
}

func TestSettingsComeBackAndTheStreamBeginsEmpty(t *testing.T) {
	t.Parallel()
	s, store := small(t), newStore(t)
	rates := func(units int64) *hengev1.Capacity {
		return &hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: &hengev1.Rates{ReadUnits: units, WriteUnits: units}}}
	}
	_, err := s.db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "t", Open: true, Columns: []*hengev1.Column{{Name: "k", Type: "int"}}, PartitionKey: []string{"k"}, Capacity: rates(500),
		Stream: &hengev1.Stream{}, Expiry: &hengev1.Expiry{Column: "until"}, Cache: &hengev1.Cache{}, DeletionProtection: true, Tags: map[string]string{"a": "b"},
		Indexes: []*hengev1.Index{{Name: "by_g", PartitionKey: []*hengev1.IndexKey{{Column: "g", Type: "text"}}, Capacity: rates(300)}},
	}})
	require.NoError(t, err)
	_, err = s.db.Capacity().SetQuota(t.Context(), &hengev1.SetQuotaRequest{Keyspace: "main", Quota: &hengev1.Rates{ReadUnits: 9000}})
	require.NoError(t, err)
	s.cql("INSERT INTO t (k) VALUES (1)")
	s.backUp(store)

	s.restore(store, "", backup.Selection{Into: "copy"})
	restored := s.describe("copy", "t")
	restored.Keyspace = "main"
	require.Equal(t, s.describe("main", "t").String(), restored.String())
	keyspace, err := s.db.Schema().DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: "copy"})
	require.NoError(t, err)
	require.EqualValues(t, 9000, keyspace.Keyspace.Quota.GetReadUnits())

	s.cql("INSERT INTO copy.t (k) VALUES (2)")
	tail, err := hengev1.NewStreamServiceClient(s.Conn(0)).Tail(t.Context(), &hengev1.TailRequest{Keyspace: "copy", Table: "t", From: &hengev1.TailRequest_Oldest{Oldest: true}})
	var changes []*hengev1.RowChange
	for caughtUp := false; !caughtUp || len(changes) == 0; {
		require.NoError(t, err)
		var message *hengev1.TailResponse
		message, err = tail.Recv()
		changes, caughtUp = append(changes, message.GetChanges()...), message.GetCaughtUp()
	}
	require.Len(t, changes, 1)
	require.EqualValues(t, 2, changes[0].Key.Columns["k"].GetInt())
}

func TestARowLargerThanARequestAndATableOfSeveralParts(t *testing.T) {
	t.Parallel()
	s, store := small(t), newStore(t)
	s.cql("CREATE TABLE wide (k int PRIMARY KEY, m map<int, text>)", "CREATE TABLE long (k int PRIMARY KEY, v text) WITH mode = 'ordered'")
	for i := range 6 {
		text := client.Text(strings.Repeat(fmt.Sprint(i), 900<<10))
		for _, statement := range []string{"UPDATE wide SET m[%d] = ? WHERE k = 0", "INSERT INTO long (k, v) VALUES (%d, ?)"} {
			_, err := s.db.Statements().Execute(t.Context(), &hengev1.ExecuteRequest{Statement: fmt.Sprintf(statement, i), Parameters: []*hengev1.Value{text}})
			require.NoError(t, err)
		}
	}
	s.backUp(store)
	r := s.restore(store, "", backup.Selection{Into: "copy"})
	require.Greater(t, len(r.Tables[0].Parts)+len(r.Tables[1].Parts), 2)
	for _, query := range []string{"SELECT m[0], m[5] FROM %s.wide", "SELECT m[2], m[3] FROM %s.wide", "SELECT * FROM %s.long"} {
		require.True(t, fmt.Sprint(s.cql(fmt.Sprintf(query, "main"))) == fmt.Sprint(s.cql(fmt.Sprintf(query, "copy"))), query)
	}
}

func TestAnOrderedRowThatIsStoredLargerThanARequest(t *testing.T) {
	t.Parallel()
	s, store := small(t), newStore(t)
	table, row := &hengev1.Table{Name: "t", Columns: []*hengev1.Column{{Name: "k", Type: "text"}}, PartitionKey: []string{"k"}}, client.Columns{"k": client.Text("a")}
	// As a varint, each of these has a thousand digits.
	numbers := client.List(slices.Repeat([]*hengev1.Value{{Kind: &hengev1.Value_Decimal{Decimal: "1E+999"}}}, 900)...)
	for _, name := range strings.Fields("a b c d e f") {
		table.Columns, row[name] = append(table.Columns, &hengev1.Column{Name: name, Type: "frozen<list<varint>>"}), numbers
	}
	_, err := s.db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: table})
	require.NoError(t, err)
	_, err = s.db.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: row})
	require.NoError(t, err)
	s.backUp(store)
	s.restore(store, "", backup.Selection{Into: "copy"})
	require.True(t, slices.Equal(s.cql("SELECT f FROM t"), s.cql("SELECT f FROM copy.t")))
}

func TestATableThatHadYetToFollowItsAlteredType(t *testing.T) {
	t.Parallel()
	s, store, _ := withOneRow(t)
	behind := s.Catalog().Tables[0].Definition.Columns
	s.cql("ALTER TYPE point ADD y int")
	halfway := func(ctx context.Context, step *clusterv1.BackupStepRequest) (*clusterv1.BackupStepResponse, error) {
		response, err := s.db.BackupStep(ctx, step)
		if cut := response.GetCut(); cut != nil {
			cut.Contents.Tables[0].Definition.Columns = behind
		}
		return response, err
	}
	taking, err := backup.Begin(t.Context(), halfway, store, &clusterv1.BeginBackup{}, "")
	require.NoError(t, err)
	require.NoError(t, taking.Finish(t.Context(), func(backup.Amount) {}))
	s.restore(store, taking.Name, backup.Selection{Into: "copy"})
	require.Equal(t, s.cql("SELECT * FROM t"), s.cql("SELECT * FROM copy.t"))
}

func TestRowsFromAClusterWhoseClocksWereAheadCanBeChanged(t *testing.T) {
	t.Parallel()
	source, target, store := small(t), small(t), newStore(t)
	source.cql("CREATE TABLE t (k int PRIMARY KEY, v int) WITH mode = 'ordered'", "INSERT INTO t (k, v) VALUES (1, 1)")
	source.backUp(store)
	target.Advance(-30 * time.Second)
	target.restore(store, "", backup.Selection{Into: "behind"})
	target.cql("UPDATE behind.t SET v = 2 WHERE k = 1")
	require.Len(t, target.cql("SELECT * FROM behind.t WHERE v = 2 ALLOW FILTERING"), 1)
}

func TestATunableTableIsReadFromEveryReplicaThatIsUp(t *testing.T) {
	t.Parallel()
	s, store := start(t, cluster.Options{Ranges: 1, HintBytes: -1}), newStore(t)
	s.cql("CREATE TABLE t (k int PRIMARY KEY)")
	s.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetApply() != nil {
			m.Done(nil, cluster.ErrRefused)
		} else {
			m.Deliver(m.Done)
		}
	})
	for k := range 12 {
		_, err := s.db.Statements().Execute(t.Context(), &hengev1.ExecuteRequest{Statement: fmt.Sprintf("INSERT INTO t (k) VALUES (%d)", k), Consistency: hengev1.Consistency_CONSISTENCY_ONE})
		require.NoError(t, err)
	}
	s.Network.Heal()
	whole := s.begin(store)
	require.NoError(t, whole.Finish(t.Context(), func(backup.Amount) {}))
	require.EqualValues(t, 12, whole.Total().Rows)

	s.Nodes[2].Stop()
	degraded, altered := s.begin(store), s.begin(store)
	require.NoError(t, degraded.Finish(t.Context(), func(backup.Amount) {}))
	require.EqualValues(t, 12, degraded.Total().Rows)

	s.cql("ALTER TABLE t ADD v int")
	refused(t, altered.Finish(t.Context(), func(backup.Amount) {}), fault.CursorExpired, "altered")
}
