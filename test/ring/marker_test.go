package ring_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

// canary is a table's name. That is no secret, and shows that etcd and the telemetry are really searched.
const canary = "canary_of_the_marker_test"

// marking writes random text, which no compression hides, in every way that there is.
type marking struct {
	*ring
	// stored and refused are the markers, by how they were used.
	stored, refused map[string]string
}

func TestAMarkerIsInNoFileLogSpanOrMetric(t *testing.T) {
	t.Parallel()
	for _, encrypted := range []bool{true, false} {
		t.Run(fmt.Sprint("encrypted=", encrypted), func(t *testing.T) {
			w := newWitness()
			m := &marking{stored: map[string]string{}, refused: map[string]string{}, ring: start(t, cluster.Options{
				Encrypted: encrypted, Ranges: 1, Tick: quickTick, Meterings: 1, Env: w.observe, Storage: w.tap,
				Router: func(config *router.Config) { config.PlanInterval, config.RangeBytes = quickPlans, 1<<40 },
			})}
			m.throughGRPC()
			m.throughDynamoDB()
			m.throughCQL()
			m.forANodeThatIsDown()
			m.duringABackfillAndARepair()
			m.toANewNode()

			files, open := w.written(), w.unencrypted(m.ring)
			for _, place := range []string{"etcd", "log", "spans"} {
				require.Contains(t, holding(open, canary), place)
			}
			require.Contains(t, holding(open, "henge.gateway.request.failures"), "metrics")
			for how, marker := range m.refused {
				require.Empty(t, holding(open, marker), how)
			}
			var found strings.Builder
			for how, marker := range m.stored {
				require.Empty(t, holding(open, marker), how)
				places := holding(files, marker)
				require.Equal(t, encrypted, places == "", "%s: %s", how, places)
				found.WriteString(places)
			}
			for _, kind := range []string{".log", ".sst", "MANIFEST", "storage-4/data/incoming/"} {
				require.Equal(t, !encrypted, strings.Contains(found.String(), kind), kind)
			}
		})
	}
}

func mark(markers map[string]string, how string) string {
	markers[how] = rand.Text()
	return markers[how]
}

// row returns a marker for each of a partition key, a clustering key, an indexed value and a plain one.
func (m *marking) row(how string) []any {
	return []any{mark(m.stored, how+" p"), mark(m.stored, how+" c"), mark(m.stored, how+" g"), mark(m.stored, how+" v")}
}

func textRow(values []any) columns {
	row := columns{}
	for i, name := range []string{"p", "c", "g", "v"} {
		row[name] = text(values[i].(string))
	}
	return row
}

func (m *marking) createMarked(name string, mode hengev1.Mode, stream *hengev1.Stream, indexes ...*hengev1.Index) {
	m.create(&hengev1.Table{
		Name: name, Mode: mode, Columns: declare("p text", "c text", "g text", "v text", "n int"), Stream: stream,
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
	})
	m.index(name, indexes...)
}

func (m *marking) throughGRPC() {
	db, ctx := m.Client(), m.t.Context()
	m.createMarked(canary, hengev1.Mode_MODE_ORDERED, &hengev1.Stream{RetentionSeconds: 3600}, byGroup())
	m.createMarked("loose", hengev1.Mode_MODE_TUNABLE, nil, &hengev1.Index{Name: "loose_g", Kind: localIndex, PartitionKey: indexKeys("g text")})
	for _, table := range []string{canary, "loose"} {
		row, bad := textRow(m.row("gRPC "+table)), text(mark(m.refused, "gRPC "+table))
		_, err := db.Put(ctx, &hengev1.PutRequest{Table: table, Row: row})
		require.NoError(m.t, err)
		for _, request := range []*hengev1.PutRequest{
			{Table: table, Row: with(row, "n", bad)},
			{Table: table, Row: with(row, "n", client.Number(bad.GetText()))},
			{Table: table, Row: with(row, "v", bad), Condition: client.Equal("v", bad)},
		} {
			_, err := db.Put(ctx, request)
			require.Error(m.t, err)
		}
	}

	// What an Internal fault says is not known, so it too must stay out of the log.
	quoted := mark(m.refused, "an internal fault")
	m.Network.Intercept(func(message cluster.Message) {
		if message.From == cluster.GatewayName(0) && message.To == cluster.RouterName(0) {
			message.Done(nil, fault.New(fault.Internal, "no good: %s", quoted))
		} else {
			message.Deliver(message.Done)
		}
	})
	defer m.Network.Heal()
	refused(m.t, m.tryPut(quorum, key(1)), fault.Internal, quoted)
}

// dynamo repeats a request while the cluster is too busy for it.
func (m *marking) dynamo(want int, operation, format string, args ...any) (answer []byte) {
	for status, tries := http.StatusInternalServerError, 0; status != want; tries++ {
		require.True(m.t, status >= http.StatusInternalServerError && tries < 30, "%s: %s", operation, answer)
		request, err := http.NewRequestWithContext(m.t.Context(), http.MethodPost, "http://"+m.Gateways[0].DynamoDBAddress(), strings.NewReader(fmt.Sprintf(format, args...)))
		require.NoError(m.t, err)
		request.Header.Set("X-Amz-Target", "DynamoDB_20120810."+operation)
		request.Header.Set("Content-Type", "application/x-amz-json-1.0")
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=anyone/20270101/local/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
		request.Header.Set("X-Amz-Date", "20270101T000000Z")
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		require.NoError(m.t, err)
		answer, err = io.ReadAll(response.Body)
		require.NoError(m.t, err)
		require.NoError(m.t, response.Body.Close())
		status = response.StatusCode
	}
	return answer
}

func (m *marking) throughDynamoDB() {
	const item = `{"p": {"S": %q}, "c": {"S": %q}, "g": {"S": %q}, "v": {"S": %q}}`
	m.dynamo(http.StatusOK, "PutItem", `{"TableName": "`+canary+`", "Item": `+item+`}`, m.row("DynamoDB")...)
	m.dynamo(http.StatusOK, "TransactWriteItems", `{"TransactItems": [{"Put": {"TableName": "`+canary+`", "Item": `+item+`}}]}`, m.row("a transaction")...)

	bad := mark(m.refused, "DynamoDB")
	require.Contains(m.t, string(m.dynamo(http.StatusBadRequest, "PutItem", `{"TableName": %q, "Item": {"p": {"N": %q}}}`, canary, bad)), bad)
	m.dynamo(http.StatusBadRequest, "PutItem", `{"TableName": %q, "Item": {"p": %s`, canary, bad)
	m.dynamo(http.StatusBadRequest, "ExecuteStatement", `{"Statement": "SELECT FROM '%s'"}`, bad)
}

func (m *marking) throughCQL() {
	config := gocql.NewCluster(m.CQLAddress(0))
	config.Timeout, config.ConnectTimeout, config.Keyspace = cluster.Patience, cluster.Patience, "main"
	session, err := config.CreateSession()
	require.NoError(m.t, err)
	defer session.Close()
	insert := func(table string) string { return "INSERT INTO " + table + " (p, c, g, v) VALUES " }
	for _, table := range []string{canary, "loose"} {
		require.NoError(m.t, session.Query(insert(table)+"(?, ?, ?, ?)", m.row("CQL "+table)...).Exec())
		require.NoError(m.t, session.Query(fmt.Sprintf(insert(table)+"('%s', '%s', '%s', '%s')", m.row("CQL's text "+table)...)).Exec())
	}
	batch := session.Batch(gocql.LoggedBatch)
	for i := range 2 {
		batch.Query(insert("loose")+"(?, ?, ?, ?)", m.row(fmt.Sprint("a logged batch ", i))...)
	}
	require.NoError(m.t, batch.Exec())

	bad := mark(m.refused, "CQL")
	require.ErrorContains(m.t, session.Query("INSERT INTO loose (p, c, n) VALUES ('a', 'b', '"+bad+"')").Exec(), bad)
	require.Error(m.t, session.Query("INSERT '"+bad+"'").Exec())
}

// forANodeThatIsDown also restarts each node, which moves its rows from its log to a table file.
func (m *marking) forANodeThatIsDown() {
	db := m.Client(client.WithOutageBudget(cluster.Patience))
	m.Nodes[0].Stop()
	_, err := db.Put(m.t.Context(), &hengev1.PutRequest{Table: "loose", Row: textRow(m.row("a hint"))})
	require.NoError(m.t, err)
	m.eventually(func() bool { return m.hints() > 0 })
	require.NoError(m.t, m.Nodes[0].Start())
	m.eventually(func() bool { return m.hints() == 0 })
	for _, node := range m.Nodes {
		node.Stop()
		require.NoError(m.t, node.Start())
	}
}

// duringABackfillAndARepair has both keep their place in the middle of a partition.
func (m *marking) duringABackfillAndARepair() {
	db, row := m.Client(client.WithOutageBudget(cluster.Patience)), textRow(m.row("a wide partition"))
	m.createMarked("wide", hengev1.Mode_MODE_ORDERED, nil)
	for _, table := range []string{"wide", "loose"} {
		request := &hengev1.BatchWriteRequest{}
		for i := range 150 {
			put := &hengev1.PutRequest{Table: table, Row: with(row, "c", text(fmt.Sprint(row["c"].GetText(), i)))}
			request.Writes = append(request.Writes, &hengev1.Write{Kind: &hengev1.Write_Put{Put: put}})
		}
		failures, err := db.BatchWrite(m.t.Context(), request)
		require.NoError(m.t, err)
		require.Empty(m.t, failures)
	}

	within := func(span *clusterv1.Span) bool { return bytes.Contains(span.GetStart(), []byte(row["c"].GetText())) }
	var backfillHeld, repairHeld atomic.Bool
	m.Network.Intercept(func(message cluster.Message) {
		switch {
		case within(message.Request.GetLead().GetAlign().GetSpan()):
			backfillHeld.Store(true)
		case within(message.Request.GetUpkeep().GetSurvey().GetSpan()):
			repairHeld.Store(true)
		default:
			message.Deliver(message.Done)
			return
		}
		message.Done(nil, fault.New(fault.Overloaded, "held"))
	})
	require.NoError(m.t, m.tryIndex("wide", &hengev1.Index{Name: "wide_g", Kind: localIndex, SortKey: indexKeys("g text")}))
	m.AddRepairer(inSmallChunks)
	m.eventually(func() bool {
		return backfillHeld.Load() && repairHeld.Load() && len(m.Kept("/henge/backfills/")) > 0 && len(m.Kept("/henge/repair/")) > 0
	})
	m.KillRepairer(0)
	m.Network.Heal()

	// Another router goes on from the start of the partition.
	m.KillRouter(0)
	require.NoError(m.t, m.StartRouter(0))
	m.eventually(func() bool {
		rows, _ := m.tryScan(&hengev1.ScanRequest{Table: "wide", Index: "wide_g"})
		return len(rows) == 150
	})
}

func (m *marking) toANewNode() {
	require.NoError(m.t, m.NewNode().Start())
	m.eventually(func() bool {
		_, err := hengev1.NewClusterServiceClient(m.conn).DecommissionNode(m.t.Context(), &hengev1.DecommissionNodeRequest{Name: "storage-1"})
		return err == nil
	})
	m.eventually(func() bool {
		stored, _ := m.Nodes[3].Stored(m.t.Context(), "wide")
		return len(stored) == 150 && m.Count("storage-4", "henge.storage.snapshots_installed") > 0
	})
	// A snapshot's first key gets into the manifest only with the next flush, which a restart makes.
	m.Nodes[3].Stop()
	require.NoError(m.t, m.Nodes[3].Start())
}
