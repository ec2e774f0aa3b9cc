package tracing

import (
	"context"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// Keyspace has the two tables that drivers read.
const Keyspace = "system_traces"

const (
	keptSeconds = 24 * 60 * 60
	// maxListed bounds a query that names no trace.
	maxListed = 2000
	// userColumn is stored, but Cassandra's tables lack it.
	userColumn = "user"
)

// stored has a row for each trace, so that it is written whole. An event is its id, activity and microseconds elapsed.
var stored = define(&hengev1.Table{Keyspace: access.Traces.Keyspace, Name: access.Traces.Table, Mode: hengev1.Mode_MODE_ORDERED, DefaultTtlSeconds: keptSeconds},
	"client inet", "coordinator inet", "coordinator_port int", "duration int", "events frozen<list<tuple<timeuuid, text, int>>>",
	"parameters frozen<map<text, text>>", "request text", "started_at timestamp", userColumn+" text")

// Sessions and Events are the tables of Keyspace.
var (
	Sessions = virtual(sessionsOf, define(&hengev1.Table{Keyspace: Keyspace, Name: "sessions"},
		"client inet", "command text", "coordinator inet", "coordinator_port int", "duration int", "parameters map<text, text>", "request text", "started_at timestamp"))
	Events = virtual(eventsOf, define(&hengev1.Table{Keyspace: Keyspace, Name: "events", ClusteringKey: []*hengev1.ClusteringColumn{{Name: "event_id"}}},
		"event_id timeuuid", "activity text", "source inet", "source_elapsed int", "source_port int", "thread text"))
)

// define takes each column, beside the partition key, as its name and its type.
func define(table *hengev1.Table, columns ...string) *hengev1.Table {
	table.PartitionKey = []string{"session_id"}
	for _, column := range append([]string{"session_id uuid"}, columns...) {
		name, columnType, _ := strings.Cut(column, " ")
		table.Columns = append(table.Columns, &hengev1.Column{Name: name, Type: columnType})
	}
	return table
}

func virtual(rowsOf func(trace schema.Row) []schema.Row, definition *hengev1.Table) *statement.Virtual {
	compiled, err := schema.Compile(&clusterv1.Table{Definition: definition})
	if err != nil {
		panic(err) // Only a mistake in this file makes it fail.
	}
	return &statement.Virtual{Definition: compiled, Rows: func(ctx context.Context, call *statement.Call, key schema.Row) (rows []schema.Row, err error) {
		traces, err := read(ctx, call, key)
		for _, trace := range traces {
			rows = append(rows, rowsOf(trace)...)
		}
		return rows, err
	}}
}

// read returns the caller's own, or anyone's to a superuser. That takes no grant.
func read(ctx context.Context, call *statement.Call, key schema.Row) (traces []schema.Row, _ error) {
	request := &core.Read{Table: core.TableName{Keyspace: stored.Keyspace, Table: stored.Name}, Extent: core.Tokens, FirstToken: -1 << 63, LastToken: 1<<63 - 1}
	if !call.Caller.Superuser() {
		request.Filter = expr.Apply(clusterv1.Op_OP_EQUAL, expr.Column(userColumn), expr.Literal(text(call.Caller.Name())))
	}
	if id := key.Get("session_id"); id != nil {
		request.Extent, request.Key = core.OneRow, schema.Row{{Name: "session_id", Value: id}}
	}
	for {
		err := call.Core.Read(access.Own(ctx), &core.Bill{}, request, func(page *core.Page) error {
			for i := range page.Len() {
				row, err := page.Row(i)
				if err != nil {
					return err
				}
				traces = append(traces, row)
			}
			request.PageToken = page.Token(page.Len())
			return nil
		})
		switch {
		case fault.Is(err, fault.KeyspaceNotFound, fault.TableNotFound):
			return nil, nil // Nothing has been traced yet.
		case len(traces) > maxListed:
			return nil, refusal.Invalid("There are more than %d traces; name a session_id, or have a superuser page through %s.%s", maxListed, stored.Keyspace, stored.Name)
		case err != nil || request.PageToken == "" || request.Extent == core.OneRow:
			return traces, err
		}
	}
}

func sessionsOf(trace schema.Row) []schema.Row {
	session := slices.DeleteFunc(trace, func(field schema.Field) bool { return field.Name == "events" || field.Name == userColumn })
	return []schema.Row{append(session, schema.Field{Name: "command", Value: text("QUERY")})}
}

func eventsOf(trace schema.Row) (rows []schema.Row) {
	for event := range trace.Get("events").Elements() {
		parts := slices.Collect(event.Elements())
		rows = append(rows, schema.Row{
			{Name: "session_id", Value: trace.Get("session_id")},
			{Name: "event_id", Value: parts[0]},
			{Name: "activity", Value: parts[1]},
			{Name: "source", Value: trace.Get("coordinator")},
			{Name: "source_elapsed", Value: parts[2]},
			{Name: "source_port", Value: trace.Get("coordinator_port")},
			{Name: "thread", Value: text("gateway")},
		})
	}
	return rows
}
