package access_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/test/cluster"
)

// startWithoutOtherDoors shows that statements need neither.
func startWithoutOtherDoors(t *testing.T) *site {
	return start(t, cluster.Options{Meterings: 1, Ranges: 2, Gateway: func(c *gateway.Config) { c.CQL, c.DynamoDB = gateway.CQL{}, gateway.DynamoDB{} }})
}

func cql(text string, parameters ...*hengev1.Value) *hengev1.ExecuteRequest {
	return &hengev1.ExecuteRequest{Statement: text, Parameters: parameters}
}

func partiql(text string, parameters ...*hengev1.Value) *hengev1.ExecuteRequest {
	return &hengev1.ExecuteRequest{Language: hengev1.Language_LANGUAGE_PARTIQL, Statement: text, Parameters: parameters}
}

func (s *site) execute(user cluster.User, request *hengev1.ExecuteRequest) (*hengev1.ExecuteResponse, error) {
	return hengev1.NewStatementServiceClient(s.conn).Execute(user.In(s.t.Context()), request)
}

func (s *site) run(request *hengev1.ExecuteRequest) *hengev1.ExecuteResponse {
	s.t.Helper()
	response, err := s.execute(s.root, request)
	require.NoError(s.t, err, "%.200s", request.Statement)
	return response
}

// fails returns what the request cost nonetheless.
func (s *site) fails(reason fault.Reason, message string, request *hengev1.ExecuteRequest) []*hengev1.Consumed {
	s.t.Helper()
	_, err := s.execute(s.root, request)
	failure, explained := fault.FromStatus(err)
	require.True(s.t, explained, "%.200s: %v", request.Statement, err)
	require.Equal(s.t, reason, failure.Reason, "%.200s: %v", request.Statement, err)
	require.Contains(s.t, failure.Message, message)
	return failure.Consumed
}

// pages returns the number of rows in each that has any.
func (s *site) pages(request *hengev1.ExecuteRequest, size uint32) (counts []int, total int) {
	s.t.Helper()
	for request.PageSize = size; ; {
		response := s.run(request)
		if total += len(response.Rows); len(response.Rows) > 0 {
			counts = append(counts, len(response.Rows))
		}
		if request.PageToken = response.NextPageToken; request.PageToken == "" {
			return counts, total
		}
	}
}

func headings(response *hengev1.ExecuteResponse) (all []string) {
	for _, column := range response.Columns {
		all = append(all, strings.TrimSpace(column.Name+" "+column.Type))
	}
	return all
}

func TestCQLStatementsRunThroughGRPC(t *testing.T) {
	s := startWithoutOtherDoors(t)
	s.run(cql("CREATE TABLE t (p text, c int, v text, tags set<text>, PRIMARY KEY (p, c))"))
	for c := range 5 {
		written := s.run(cql("INSERT INTO t (p, c, v, tags) VALUES (?, ?, ?, {'x'})", client.Text("a"), client.Number(fmt.Sprint(c)), client.Text("")))
		require.InDelta(t, 1, written.Consumed[0].WriteUnits, 0)
	}
	s.run(cql("BEGIN BATCH INSERT INTO t (p, c, v) VALUES ('b', 9, ?) APPLY BATCH", client.Null()))

	read := s.run(cql("SELECT * FROM t WHERE p = 'a' AND c = 3"))
	require.Equal(t, []string{"p text", "c int", "tags set<text>", "v text"}, headings(read))
	native, err := hengev1.NewDataServiceClient(s.conn).Get(s.root.In(t.Context()), &hengev1.GetRequest{Table: "t", Key: client.Columns{"p": client.Text("a"), "c": client.Number("3")}})
	require.NoError(t, err)
	require.True(t, proto.Equal(native.Row, read.Rows[0]), read.Rows[0])
	require.True(t, proto.Equal(native.Consumed[0], read.Consumed[0]), read.Consumed)

	renamed := s.run(cql("SELECT p AS x, c AS x, v AS x_2 FROM t WHERE p = 'b'"))
	require.Equal(t, []string{"x text", "x_3 int", "x_2 text"}, headings(renamed))
	require.Len(t, renamed.Rows[0].Columns, 2)
	counts, _ := s.pages(cql("SELECT c FROM t WHERE p = 'a'"), 2)
	require.Equal(t, []int{2, 2, 1}, counts)
	require.EqualValues(t, 9, s.run(cql("SELECT c FROM t WHERE p IN ('a', 'b') ORDER BY c DESC")).Rows[0].Columns["c"].GetInt())
	require.False(t, s.run(cql("INSERT INTO t (p, c) VALUES ('a', 1) IF NOT EXISTS")).Rows[0].Columns["[applied]"].GetBoolean())

	require.Contains(t, s.run(cql("DESCRIBE TABLE t")).Rows[0].Columns["create_statement"].GetText(), "CREATE TABLE main.t")
	require.Equal(t, "127.0.0.1", s.run(cql("SELECT * FROM system.local")).Rows[0].Columns["rpc_address"].GetInet())
	require.NotEmpty(t, s.run(cql("SELECT * FROM system_schema.tables")).Rows)
	require.Equal(t, "main", s.run(cql("USE main")).Keyspace)
	s.run(cql("CREATE ROLE team"))
	require.Len(t, s.run(cql("REVOKE SELECT ON t FROM team")).Warnings, 1)
	require.Len(t, s.run(cql("LIST ROLES")).Rows, 2)

	s.fails(fault.InvalidRequest, "line 1", cql("SELEKT"))
	s.fails(fault.InvalidRequest, "line 1", cql(""))
	s.fails(fault.InvalidRequest, "bind variables", cql("SELECT * FROM t WHERE p = ?"))
	s.fails(fault.InvalidRequest, "0 markers", cql("SELECT * FROM t", client.Text("a")))
	s.fails(fault.WrongType, "parameter 1", cql("SELECT * FROM t WHERE p = ?", client.Number("1")))
	s.fails(fault.AlreadyExists, "", cql("CREATE TABLE t (p int PRIMARY KEY)"))
	s.fails(fault.PermissionDenied, "not user-modifiable", cql("DELETE FROM system.local WHERE key = 'local'"))
	s.fails(fault.InvalidRequest, "language 9", &hengev1.ExecuteRequest{Language: 9})
	for _, token := range []string{"?", "AAAA"} {
		s.fails(fault.InvalidPageToken, "", &hengev1.ExecuteRequest{Statement: "SELECT * FROM t", PageToken: token})
	}
}

func TestPartiQLStatementsRunThroughGRPC(t *testing.T) {
	s := startWithoutOtherDoors(t)
	s.createTable("items", "")
	for n := range 5 {
		require.InDelta(t, 1, s.run(partiql("INSERT INTO items VALUE {'p': ?, 'n': 1, 'a': true}", client.Text(fmt.Sprint(n)))).Consumed[0].WriteUnits, 0)
	}
	require.NotEmpty(t, s.fails(fault.ConditionFailed, "Duplicate", partiql("INSERT INTO items VALUE {'p': '1'}")))
	updated := s.run(partiql("UPDATE items SET n = n + ? WHERE p = '1' RETURNING MODIFIED NEW *", &hengev1.Value{Kind: &hengev1.Value_Int{Int: 2}}))
	require.Equal(t, []string{"n"}, headings(updated))
	require.Equal(t, "3", updated.Rows[0].Columns["n"].GetNumber())

	one := partiql("SELECT * FROM items WHERE p = '1'")
	require.Equal(t, []string{"p", "a", "n"}, headings(s.run(one)))
	require.InDelta(t, 1, s.run(one).Consumed[0].ReadUnits, 0)
	one.Consistency = hengev1.Consistency_CONSISTENCY_ONE
	require.InDelta(t, 0.5, s.run(one).Consumed[0].ReadUnits, 0)
	require.Equal(t, []string{"n", "none"}, headings(s.run(partiql("SELECT n, none FROM items"))))
	counts, _ := s.pages(partiql("SELECT * FROM items"), 2)
	require.Equal(t, []int{2, 2, 1}, counts)

	s.fails(fault.InvalidRequest, "8192", partiql("SELECT * FROM items"+strings.Repeat(" ", 8192)))
	s.fails(fault.InvalidRequest, "well formed", partiql("SELEKT"))
	s.fails(fault.TableNotFound, "absent", partiql("DELETE FROM absent WHERE p = '1'"))
	one.PageToken = "AAAA"
	s.fails(fault.InvalidPageToken, "", one)
}

// The connection has gRPC's default limit of 4 MiB on a response.
func TestAStatementsPagesFitAnyClient(t *testing.T) {
	s := startWithoutOtherDoors(t)
	s.createTable("items", "")
	// DynamoDB counts a few bytes for each of these numbers, which are written out here.
	numbers := make([]*hengev1.Value, 1000)
	for i := range numbers {
		numbers[i] = client.Number("1e120")
	}
	const rows = 40
	long := strings.Repeat("x", 50_000)
	for n := range rows {
		s.run(partiql("INSERT INTO items VALUE {'p': ?, 'v': ?}", client.Text(fmt.Sprint(n)), client.List(numbers...)))
	}
	for _, request := range []*hengev1.ExecuteRequest{partiql("SELECT * FROM items"), cql("SELECT p AS " + long + ", p AS " + long + ", p AS " + long + " FROM items")} {
		counts, total := s.pages(request, 0)
		require.Equal(t, rows, total)
		require.Greater(t, len(counts), 1)
	}
}

func TestStatementsTellNothingOfWhatIsHidden(t *testing.T) {
	s := startWithoutOtherDoors(t)
	s.run(cql("CREATE TABLE unseen (p text PRIMARY KEY)"))
	s.do("CreateTable", "{'table':{'name':'staff','columns':[{'name':'p','type':'text'},{'name':'name','type':'text'},{'name':'pay','type':'int'},{'name':'note','type':'text'}],'partitionKey':['p']}}")
	ada := s.AddUser(s.root, "ada", ownRows(grant("SELECT main staff name")), ownRows(grant("MODIFY main staff name")))
	probes := map[codes.Code][]*hengev1.ExecuteRequest{
		codes.OK: {
			cql("DESCRIBE TABLES"), cql("SELECT table_name FROM system_schema.tables WHERE keyspace_name = 'main'"), cql("LIST ROLES"),
			partiql("UPDATE staff SET name = 'Ada' WHERE p = 'ada' RETURNING ALL NEW *"),
		},
		codes.PermissionDenied: {
			cql("DROP TABLE staff"), cql("DESCRIBE TABLE unseen"), cql("GRANT SELECT ON staff TO ada"), cql("CREATE ROLE spy"),
			cql("UPDATE staff SET name = 'x' WHERE p = 'ada' IF pay > 50"), cql("SELECT * FROM unseen WHERE p = ?", client.Number("1")),
			{Language: hengev1.Language_LANGUAGE_PARTIQL, Keyspace: "system_henge", Statement: "SELECT * FROM usage"},
			partiql("UPDATE staff SET name = 'x' WHERE p = 'ada' AND pay > 50"),
		},
	}
	for _, in := range []func(string, ...*hengev1.Value) *hengev1.ExecuteRequest{cql, partiql} {
		probes[codes.OK] = append(probes[codes.OK], in("SELECT name FROM staff WHERE p = 'ada'"))
		probes[codes.PermissionDenied] = append(probes[codes.PermissionDenied],
			in("SELECT * FROM staff WHERE p = 'ada'"), in("SELECT note FROM staff WHERE p = 'ada'"), in("SELECT name FROM staff WHERE p = 'bob'"),
			in("SELECT name FROM staff"), in("UPDATE staff SET pay = 1 WHERE p = 'ada'"), in("DELETE FROM staff WHERE p = 'bob'"),
			in("SELECT * FROM unseen"), in("SELECT * FROM absent"))
	}

	told := func(pay, noteBytes int, people ...string) map[*hengev1.ExecuteRequest]string {
		for _, p := range people {
			s.run(cql("INSERT INTO staff (p, name, pay, note) VALUES (?, 'Ada', ?, ?)", client.Text(p), client.Number(fmt.Sprint(pay)), client.Text("MARKER"+strings.Repeat("x", noteBytes))))
		}
		answers := map[*hengev1.ExecuteRequest]string{}
		for code, requests := range probes {
			for _, request := range requests {
				response, err := s.execute(ada, request)
				require.Equal(t, code, status.Code(err), "%s: %v", request, err)
				require.Empty(t, response.GetConsumed(), request)
				require.NotContains(t, response.String(), "unseen")
				answers[request] = fmt.Sprint(response, err, status.Convert(err).Details())
				require.NotContains(t, answers[request], "MARKER")
			}
		}
		return answers
	}
	require.Equal(t, told(1, 10, "ada"), told(99, 20_000, "ada", "bob"))
}
