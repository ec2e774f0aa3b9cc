package access_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/test/cluster"
)

// Ada may read and write the columns "name" and "room" of her own rows, and write "pay". All else is hidden.

// probe is a call of hers, and how it must end.
type probe struct {
	code     codes.Code
	method   string
	requests []string
}

func denied(method string, requests ...string) probe {
	return probe{codes.PermissionDenied, method, requests}
}
func served(method string, requests ...string) probe { return probe{codes.OK, method, requests} }

// words are short for the parts of requests.
var words = strings.NewReplacer(
	"ADA1", "'table':'staff','key':{'p':{'text':'ada'},'c':{'number':'1'}}",
	"ADA", "'table':'staff','key':{'p':{'text':'ada'}}",
	"BOB1", "'table':'staff','key':{'p':{'text':'bob'},'c':{'number':'1'}}",
	"BOB", "'table':'staff','key':{'p':{'text':'bob'}}",
	"NAME", "'columns':['name']",
	"RICH", "{'comparison':{'left':{'path':{'column':'pay'}},'operator':'OPERATOR_GREATER','right':[{'value':{'number':'50'}}]}}",
	"EXISTS", "{'comparison':{'left':{'path':{'column':'p'}},'operator':'OPERATOR_EXISTS'}}",
	"RELOCATE", "'changes':[{'column':'room','value':{'text':'r1'}}]",
)

var probesOfBothModes = []probe{
	served("Get", "{ADA1,NAME}"),
	served("Get", "{ADA1,NAME,'consistency':'CONSISTENCY_ONE'}"),
	served("Query", "{ADA,'columns':['c','room'],'pageSize':1,'filter':EXISTS}"),
	denied("Get", "{ADA1}"),
	denied("Get", "{ADA1,'consistency':'CONSISTENCY_ONE'}"),
	denied("Get", "{ADA1,'columns':['name','pay']}"),
	denied("Get", "{ADA1,'columns':['note']}"),
	denied("Get", "{BOB1,NAME}"),
	denied("Get", "{BOB1,'columns':['p'],'consistency':'CONSISTENCY_ONE'}"),
	denied("Query", "{BOB,NAME}"),
	denied("Query", "{ADA,NAME,'filter':RICH}"),
	denied("Query", "{ADA,NAME,'filter':{'negation':{'any':{'conditions':[EXISTS,RICH]}}}}"),
	denied("Scan", "{'table':'staff',NAME}"),
	denied("BatchGet", "{'gets':[{ADA1,NAME},{BOB1,NAME}]}"),
	denied("Pipeline", "{'calls':[{'id':1,'get':{BOB1,NAME}}]}"),

	served("Update", "{ADA1,RELOCATE}"),
	served("Update", "{ADA1,RELOCATE,'returning':'RETURNING_OLD'}"),
	served("Update", "{ADA1,RELOCATE,'returning':'RETURNING_NEW','condition':EXISTS}"),
	{codes.FailedPrecondition, "Update", []string{"{ADA1,RELOCATE,'condition':{'negation':EXISTS}}"}},
	denied("Update", "{ADA1,RELOCATE,'condition':RICH}"),
	denied("Update", "{BOB1,RELOCATE}"),
	denied("Update", "{ADA1,'changes':[{'column':'room','operand':{'path':{'column':'note'}}}]}"),
	denied("Update", "{ADA1,'changes':[{'column':'room','operand':{'computed':{'function':'FUNCTION_SIZE','operands':[{'path':{'column':'note'}}]}}}]}"),
	denied("Update", "{ADA1,'changes':[{'column':'pay','action':'ACTION_ADD','value':{'number':'1e-37'}}]}"),
	denied("Update", "{ADA1,'changes':[{'column':'pay','steps':[{'field':'x'}],'action':'ACTION_REMOVE'}]}"),
	denied("Update", "{ADA1,'changes':[{'column':'note','action':'ACTION_REMOVE'}]}"),
	denied("Put", "{'table':'staff','row':{'p':{'text':'ada'},'c':{'number':'1'}},'returning':'RETURNING_OLD'}"),
	denied("Delete", "{ADA1,'returning':'RETURNING_OLD'}"),
	denied("Delete", "{ADA,'scope':'SCOPE_PARTITION'}"),
	denied("BatchWrite", "{'writes':[{'update':{ADA1,RELOCATE}},{'update':{BOB1,RELOCATE}}]}"),
	denied("TruncateTable", "{'table':'staff'}"),

	denied("Query", "{'table':'staff','index':'by_pay','key':{'pay':{'number':'99'}},NAME}"),
	denied("Query", "{'table':'staff','index':'by_pay','key':{'pay':{'number':'99'},'p':{'text':'ada'}},NAME}"),
	denied("Query", "{'table':'staff','index':'by_room','key':{'room':{'text':'r1'}},NAME}"),
	served("Query", "{'table':'staff','index':'by_room','key':{'room':{'text':'r1'},'p':{'text':'ada'}},NAME}"),
	denied("Query", "{'table':'staff','index':'by_room','key':{'room':{'text':'r1'},'p':{'text':'ada'}},'wholeRows':true}"),
	denied("Query", "{'table':'staff','index':'by_room','key':{'room':{'text':'r1'},'p':{'text':'ada'}},NAME,'filter':RICH}"),

	served("DescribeTable", "{'table':'staff'}"),
	denied("Explain", "{'get':{ADA1,NAME}}"),
	denied("Explain", "{'update':{ADA1,RELOCATE}}"),
	denied("Explain", "{'query':{BOB}}"),
	denied("HotKeys", "{'table':'staff'}"),
	denied("HotKeys", "{}"),
	denied("StoredBytes", "{'table':'staff'}"),
	denied("CreateIndex", "{'table':'staff','index':{'name':'spy','partitionKey':[{'column':'name','type':'text'}],'where':RICH}}"),
	denied("AlterTable", "{'table':'staff','expiry':{'column':'pay'}}"),
	denied("Scan", "{'keyspace':'system_henge','table':'usage'}"),
}

var probesOfOrdered = []probe{
	denied("Tail", "{'table':'staff','oldest':true}"),
	denied("Scan", "{'table':'staff','index':'by_room',NAME}"),
	denied("Query", "{'table':'rich','key':{'p':{'text':'ada'}},NAME}"),
	denied("Scan", "{'table':'rich',NAME}"),
	served("Query", "{'table':'rooms','key':{'p':{'text':'ada'}},NAME}"),
	denied("Query", "{'table':'rooms','key':{'p':{'text':'ada'}}}"),
	denied("Query", "{'table':'rooms','key':{'p':{'text':'bob'}},NAME}"),

	served("TransactGet", "{'gets':[{ADA1,NAME}]}"),
	denied("TransactGet", "{'gets':[{ADA1,NAME},{BOB1,NAME}]}"),
	denied("TransactWrite", "{'items':[{'check':{ADA1,'condition':RICH}}]}"),
	denied("TransactWrite", "{'items':[{'update':{ADA1,RELOCATE}},{'check':{BOB1,'condition':EXISTS}}]}"),
	{codes.FailedPrecondition, "TransactWrite", []string{"{'items':[{'check':{ADA1,'condition':{'negation':EXISTS}}}]}"}},
	served("Transact", "{'write':{'update':{ADA1,RELOCATE}}}", "{'get':{ADA1,NAME}}", "{'commit':{}}"),
	denied("Transact", "{'query':{ADA}}"),
	denied("Transact", "{'write':{'update':{ADA1,'changes':[{'column':'room','operand':{'path':{'column':'note'}}}]}}}", "{'get':{ADA1,NAME}}"),
	// Storage words this one, and would give the row's size.
	{codes.InvalidArgument, "Update", []string{"{ADA1,'changes':[{'column':'name','value':{'text':'" + strings.Repeat("n", 1020<<10) + "'}}]}"}},
}

func TestAllThatAUserIsToldIsTheSameWhateverIsHiddenFromThem(t *testing.T) {
	for _, mode := range []string{"ORDERED", "TUNABLE"} {
		t.Run(mode, func(t *testing.T) {
			s, probes, more := start(t, cluster.Options{Meterings: 1, Ranges: 2}), probesOfBothModes, ""
			if mode == "ORDERED" {
				probes, more = slices.Concat(probes, probesOfOrdered), ",'stream':{}"
			}
			s.do("CreateTable", "{'table':{'name':'staff','mode':'MODE_"+mode+"','open':true,'cache':{},'columns':[{'name':'p','type':'text'},{'name':'c','type':'int'}],"+
				"'partitionKey':['p'],'clusteringKey':[{'name':'c'}],'indexes':[{'name':'by_pay','partitionKey':[{'column':'pay','type':'int'}]},"+
				"{'name':'by_room','partitionKey':[{'column':'room','type':'text'}]}]"+more+"}}")
			if mode == "ORDERED" {
				view := "'kind':'INDEX_KIND_VIEW','partitionKey':[{'column':'p'}],'sortKey':[{'column':'room','type':'text'}]"
				s.do("CreateIndex", "{'table':'staff','index':{'name':'rooms',"+view+"}}")
				s.do("CreateIndex", words.Replace("{'table':'staff','index':{'name':'rich','where':RICH,"+view+"}}"))
				s.eventually(func() bool { return !strings.Contains(s.do("DescribeTable", "{'table':'staff'}"), "'building':true") })
			}
			ada := s.AddUser(s.root, "ada", ownRows(grant("SELECT main staff name room")), ownRows(grant("MODIFY main staff name room pay")), grant("ALTER main staff"))

			told := func(pay, noteBytes int, others ...string) (answers []string) {
				for _, row := range append([]string{"ada 1", "ada 2"}, others...) {
					p, c, _ := strings.Cut(row, " ")
					s.do("Put", fmt.Sprintf("{'table':'staff','row':{'p':{'text':'%s'},'c':{'number':'%s'},'name':{'text':'%[1]s'},'room':{'text':'r1'},'pay':{'number':'%[3]d'},'note':{'text':'%s'}}}",
						p, c, pay, "MARKER"+strings.Repeat("x", noteBytes)))
					// The read cache then has the whole row.
					require.Contains(t, s.do("Get", fmt.Sprintf("{'table':'staff','key':{'p':{'text':'%s'},'c':{'number':'%s'}},'consistency':'CONSISTENCY_ALL'}", p, c)), "MARKER")
					s.do("Get", fmt.Sprintf("{'table':'staff','key':{'p':{'text':'%s'},'c':{'number':'%s'}},'consistency':'CONSISTENCY_ONE'}", p, c))
				}
				for _, p := range probes {
					requests := slices.Clone(p.requests)
					for i := range requests {
						requests[i] = words.Replace(requests[i])
					}
					response, err := s.call(ada, p.method, requests...)
					require.Equal(t, p.code, status.Code(err), "%s %.300s: %v", p.method, p.requests, err)
					answer := fmt.Sprintf("%s %.300s: %s %v %v", p.method, p.requests, response, err, status.Convert(err).Details())
					require.NotContains(t, answer, "MARKER")
					answers = append(answers, answer)
				}
				return answers
			}
			require.Equal(t, told(1, 5000), told(99, 20_000, "bob 1"))
			require.Equal(t, "{'row':{'columns':{'c':{'int':1},'name':{'text':'ada'},'p':{'text':'ada'},'room':{'text':'r1'}}}}",
				s.as(ada, "Update", words.Replace("{ADA1,RELOCATE,'returning':'RETURNING_NEW'}")))
		})
	}
}

func TestWhatAUserHasNoGrantOnIsNotThereForThem(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("seen", "")
	s.createTable("tall", "")
	s.do("CreateIndex", "{'table':'tall','index':{'name':'view','kind':'INDEX_KIND_VIEW','partitionKey':[{'column':'v','type':'text'}]}}")
	s.do("CreateKeyspace", "{'name':'else','replicationFactor':1,'rangeCount':1}")
	ada := s.AddUser(s.root, "ada", grant("MODIFY main seen"))

	require.Equal(t, "{'tables':['seen']}", s.as(ada, "ListTables", "{}"))
	require.NotContains(t, s.as(ada, "ListKeyspaces", "{}"), "else")
	s.do("Get", "{'table':'tall','key':{'p':{'text':'a'}}}")
	for _, method := range []string{"DescribeTable", "Get", "Scan", "Put", "Tail", "DropTable", "DescribeCapacity"} {
		for _, name := range []string{"main.tall", "main.view", "main.none", "else.none", "none.none"} {
			keyspace, table, _ := strings.Cut(name, ".")
			s.refused(codes.PermissionDenied, "user ada lacks a grant on table "+name+", if that exists", ada, method, "{'keyspace':'"+keyspace+"','table':'"+table+"'}")
		}
	}
}

func TestAnIndexTellsHowManyRowsItHasReadOnlyToThoseWhoMayReadThem(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("t", "")
	s.do("Put", put)
	s.do("CreateIndex", "{'table':'t','index':{'name':'i','partitionKey':[{'column':'v','type':'text'}]}}")
	s.eventually(func() bool { return strings.Contains(s.do("DescribeTable", "{'table':'t'}"), "'rowsRead':'1'") })
	ada := s.AddUser(s.root, "ada", ownRows(grant("SELECT main t")), grant("ALTER main t"))
	require.NotContains(t, s.as(ada, "DescribeTable", "{'table':'t'}"), "rowsRead")
	require.NotContains(t, s.as(ada, "AlterTable", "{'table':'t','setTags':{'a':'b'}}"), "rowsRead")
}

func TestAnAttributeIsNotReadUnderTheNameOfAnIndexsPart(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	const index = "'indexes':[{'name':'i','partitionKey':[{'column':'tags','type':'set<text>','part':'PART_VALUES'}]}]"
	const row = "'row':{'p':{'text':'a'},'tags':{'set':{'values':[{'text':'x'}]}}"
	query := func(table, column string) string {
		return "{'table':'" + table + "','index':'i','key':{'values(tags)':{'text':'x'}},'columns':['" + column + "']}"
	}
	for _, mode := range []string{"ORDERED", "TUNABLE"} {
		s.createTable(mode, ",'mode':'MODE_"+mode+"',"+index)
		s.do("Put", "{'table':'"+mode+"',"+row+",'values(tags)':{'text':'MARKER'}}}")
		user := s.AddUser(s.root, mode, grant("SELECT main "+mode+" tags"))
		require.Equal(t, "{'rows':[{'columns':{'p':{'text':'a'}}}]}", s.as(user, "Query", query(mode, "p")))
		s.refused(codes.PermissionDenied, "a column", user, "Query", query(mode, "values(tags)"))
	}

	s.do("CreateTable", "{'table':{'name':'closed','columns':[{'name':'p','type':'text'},{'name':'tags','type':'set<text>'}],'partitionKey':['p'],"+index+"}}")
	s.do("Put", "{'table':'closed',"+row+"}}")
	ada := s.AddUser(s.root, "ada", grant("SELECT main closed tags"))
	require.Equal(t, "{'rows':[{'columns':{'values(tags)':{'text':'x'}}}]}", s.as(ada, "Query", query("closed", "values(tags)")))
}
