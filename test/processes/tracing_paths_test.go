//go:build linux

package processes

import (
	"crypto/tls"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cql/wire"
	"github.com/hengedb/henge/test/program"
)

const (
	tunableWrite = `
	router.write @router-1 table=main.notes level=ALL range=*
		coordinator.write range=*
			replica.write @storage-1
				pebble.commit
			replica.write @storage-2
				pebble.commit
			replica.write @storage-3
				pebble.commit`
	tunableRead = `
	router.read table=main.notes level=QUORUM rows=1
		coordinator.read range=*
			replica.read
				pebble.read
			replica.read
				pebble.read`
	orderedWrite = `
	router.transaction @router-1 steps=1
		leader.write range=*
			raft.replicate
				raft.append @storage-1
				raft.append @storage-2
				raft.append @storage-3`
	orderedRead = `
	router.read table=main.items level=QUORUM rows=1
		leader.read range=*
			pebble.read`
)

// tracedCluster has the tunable table "notes" and the ordered table "items", and sends its spans promptly.
func tracedCluster(t *testing.T, sampler string, flags ...string) (*cluster, *collector) {
	t.Parallel()
	spans, env := newCollector(t, "grpc")
	c := newCluster(t)
	c.env = append(env, "OTEL_TRACES_SAMPLER="+sampler, "OTEL_BSP_SCHEDULE_DELAY=20", "OTEL_BSP_MAX_QUEUE_SIZE=100000")
	require.NoError(t, c.up(flags...).createTable(table))
	c.henge(0, "table", "create", "items", "id:text", "--key", "id", "--open", "--stream")
	return c, spans
}

// forceDynamo calls an operation, unsigned, and asks for its trace.
func forceDynamo(t *testing.T, url string, secure *tls.Config, operation, body string) (traceID string, status int) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	_, trace := client.WithTrace(t.Context())
	request.Header = http.Header{
		"X-Amz-Target": {"DynamoDB_20120810." + operation}, "Traceparent": {"00-" + trace.ID() + "-" + callerSpan + "-01"}, "Tracestate": {"henge=root"},
	}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: secure}, Timeout: program.Patience}).Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return trace.ID(), response.StatusCode
}

func (c *cluster) dynamo(operation, body string) {
	forceDynamo(c.t, "http://"+c.host+":8000", nil, operation, body)
}

func TestAStrangerForcesNoTrace(t *testing.T) {
	t.Parallel()
	spans, env := newCollector(t, "grpc")
	s := newSite(t)
	s.run(0, "init --hosts "+s.host)
	program.StartIn(t, s.dir, append(env, "OTEL_TRACES_SAMPLER=always_off", "OTEL_BSP_SCHEDULE_DELAY=20"), "up", "--host", s.host).AwaitOutput("Ctrl-C", 1)
	id, status := forceDynamo(t, "https://"+s.host+":8000", s.showing("", ""), "ListTables", "{}")
	require.Equal(t, http.StatusBadRequest, status)

	// A gateway sends its spans in order.
	spans.awaitTree(t, func() { s.run(0, "status --trace") }, "gateway.Status")
	require.Empty(t, spans.trace(id))
}

func TestTraceForcesACommandsTraceAndLinksToIt(t *testing.T) {
	c, spans := tracedCluster(t, "always_off", "--processes", "--jaeger-url", "https://jaeger.test/ui/")
	link := regexp.MustCompile(`trace: https://jaeger\.test/ui/trace/([0-9a-f]{32})\n`)
	var linked []string
	command := func(args ...string) func() {
		return func() { linked = append(linked, link.FindStringSubmatch(c.henge(0, append(args, "--trace")...))[1]) }
	}
	// A caller's own sampling does not overrule the servers'.
	_, traceparent := caller("1", "01")
	_, err := c.data.Put(metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent), putRequest("a", all))
	require.NoError(t, err)

	found := []string{
		spans.awaitTree(t, command("put", table, "id="+secret, "--consistency", "all"), "gateway.Put @gateway-1 table=main.notes write_units=1"+tunableWrite),
		spans.awaitTree(t, command("put", "items", "id="+secret), "gateway.Put table=main.items write_units=1"+orderedWrite),
		spans.awaitTree(t, command("scan", "items"), "gateway.Scan table=main.items read_units=*"+orderedRead),
		spans.awaitTree(t, command("status"), "gateway.Status"),
	}
	require.Subset(t, linked, found)
	require.Empty(t, spans.trace(strings.Repeat("1", 32)))
	require.Subset(t, linked, slices.Collect(maps.Keys(spans.trees())))
	require.Contains(t, c.henge(0, "get", "items", "id="+secret, "--trace", "--json"), `"link":"https://jaeger.test/ui/trace/`)

	spans.awaitTree(t, func() { c.dynamo("PutItem", `{"TableName": "items", "Item": {"id": {"S": "a"}}}`) },
		"gateway.dynamodb.PutItem table=main.items write_units=1"+orderedWrite)
	spans.awaitTree(t, func() {
		c.dynamo("GetItem", `{"TableName": "items", "Key": {"id": {"S": "a"}}, "ConsistentRead": true}`)
	},
		"gateway.dynamodb.GetItem table=main.items read_units=1"+orderedRead)

	tail := program.Start(t, nil, "tail", "items", "--oldest", "--trace", "--addr", c.host)
	tail.AwaitOutput(secret, 1)
	tail.Terminate()
	require.Equal(t, spans.awaitTree(t, nil, "gateway.Tail\n\tleader.adopt range=*"), link.FindStringSubmatch(tail.Output())[1])
	require.NotContains(t, spans.everything(), secret)
}

func TestTraceSaysWhyThereIsNone(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	require.Contains(t, c.henge(1, "status", "--trace"), "no request reached a gateway")
	require.Contains(t, c.up().henge(0, "status", "--trace"), "the gateway exports no traces")
	require.Contains(t, refusal(t, "gateway", "--host", c.host, "--jaeger-url", "localhost:16686"), "use a URL")
}

// The causes ignore failures, after which they are repeated.
func TestEveryKindOfRequestHasAWholeTrace(t *testing.T) {
	c, spans := tracedCluster(t, "parentbased_always_on")
	spans.awaitTree(t, nil, "gateway.CreateTable\n\trouter.create_table")
	spans.awaitTree(t, func() { _ = c.put(secret, all) }, "gateway.Put table=main.notes write_units=1"+tunableWrite)
	spans.awaitTree(t, func() { _ = c.get(secret, quorum) }, "gateway.Get table=main.notes read_units=1"+tunableRead)

	transaction := &hengev1.TransactWriteRequest{}
	for _, id := range c.secretsUnderTwoLeaders() {
		transaction.Items = append(transaction.Items, client.PutItem(&hengev1.PutRequest{Table: "items", Row: client.Columns{"id": client.Text(id)}}))
	}
	spans.awaitTree(t, func() { _, _ = c.data.TransactWrite(c.ctx, transaction) }, `
	gateway.TransactWrite table=main.items write_units=4
		router.transaction steps=2 ranges=2
			leader.prepare range=*
				raft.replicate
			leader.commit range=*
				raft.replicate
				leader.finish`)

	conn, err := wire.Dial(c.host + ":9042")
	require.NoError(t, err)
	defer conn.Close()
	cql := func(text string) func() { return func() { _, _ = conn.Must(text) } }
	spans.awaitTree(t, cql("INSERT INTO main.items (id) VALUES ('"+secret+"')"), "gateway.cql.Query table=main.items write_units=1"+orderedWrite)
	spans.awaitTree(t, cql("SELECT * FROM main.notes"), `
	gateway.cql.Query table=main.notes read_units=*
		router.read table=main.notes
			coordinator.read range=*`)
	spans.awaitTree(t, cql("BEGIN BATCH INSERT INTO main.notes (id) VALUES ('a') INSERT INTO main.notes (id) VALUES ('b') APPLY BATCH"), `
	gateway.cql.Query write_units=*
		router.batch writes=2
			batch.log
			batch.forget
			router.write
			router.write`)
	db := c.client()
	spans.awaitTree(t, func() {
		_, _ = db.Statements().Execute(c.ctx, &hengev1.ExecuteRequest{Language: hengev1.Language_LANGUAGE_PARTIQL, Statement: "SELECT * FROM items WHERE id = '" + secret + "'"})
	}, "gateway.Execute table=main.items read_units=1"+orderedRead)

	c.henge(0, "capacity", "set", table, "--provisioned", "--reads", "1000", "--writes", "1000")
	spans.awaitTree(t, func() { _ = c.get(secret, one) }, "lease.renew @gateway-1 leases=*\n\tlease.grant @metering-1")
	spans.awaitTree(t, nil, "usage.report entries=*\n\tledger.add @metering-1\n\t\trouter.transaction")
	c.henge(0, "index", "create", "items", "by_color", "--key", "color:text")
	spans.awaitTree(t, nil, "index.backfill @router-1 table=main.items index=*\n\tleader.align range=*")
	c.henge(0, "index", "create", table, "by_body", "--key", "body")
	spans.awaitTree(t, nil, "index.backfill @storage-* table=main.notes index=*")
	require.NotContains(t, spans.everything(), secret)
}

func TestHintsRepairsAndMovesHaveWholeTraces(t *testing.T) {
	c, spans := tracedCluster(t, "parentbased_always_on", "--processes", "--no-restart", "--repair-interval", "1s", quickPlans)
	pid := c.pids()["storage-3"]
	c.signal("storage-3", syscall.SIGTERM)
	awaitGone(t, map[string]int{"storage-3": pid})
	spans.awaitTree(t, func() { _ = c.put(secret, quorum) }, `
	gateway.Put
		router.write
			coordinator.write
				hint.keep for=storage-3
					pebble.commit`)
	c.service("storage-3")
	spans.awaitTree(t, nil, `
	hint.deliver to=storage-3 hints=*
		replica.write @storage-3
			pebble.commit`)
	spans.awaitTree(t, func() { _ = c.put(secret, all) }, `
	repair.pass @repair-1 keyspace=main range=* rows_compared=*
		repair.chunk table=main.notes
			replica.survey
			replica.survey`)
	c.henge(0, "repair", "run", table)
	spans.awaitTree(t, nil, "gateway.Repair\n\trepair.run @repair-1\n\t\trepair.pass keyspace=main range=*\n\t\t\trepair.chunk table=main.notes")

	c.service("storage-4")
	spans.awaitTree(t, nil, `
	placement.move @router-1 keyspace=main range=* cause=balance from=storage-* to=storage-4
		leader.reshape
		replica.fill @storage-4 from=storage-*`)
	spans.awaitTree(t, nil, "snapshot.send range=* to=storage-4")
	require.NotContains(t, spans.everything(), secret)
}
