package access_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cluster"
)

func TestRolesPassOnTheirGrantsAndFormNoCycle(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("t", "")
	ada := s.AddUser(s.root, "ada")
	s.do("CreateRole", "{'name':'readers'}")
	s.do("CreateRole", "{'name':'staff','roles':['readers']}")
	s.do("Grant", "{'role':'readers','grants':[{'permission':'PERMISSION_SELECT','keyspace':'main'}]}")
	s.do("AlterRole", "{'name':'ada','addRoles':['staff']}")
	s.as(ada, "Get", keyed)
	require.Regexp(t, "'name':'ada'.*'name':'staff'.*'name':'readers'", s.as(ada, "ListRoles", "{'name':'ada'}"))
	s.refused(codes.PermissionDenied, "AUTHORIZE", ada, "ListRoles", "{'name':'root'}")
	s.refused(codes.InvalidArgument, "which is or has readers", s.root, "AlterRole", "{'name':'readers','addRoles':['ada']}")
	s.refused(codes.InvalidArgument, "which is or has ada", s.root, "AlterRole", "{'name':'ada','addRoles':['ada']}")

	s.do("DropRole", "{'name':'staff'}")
	s.do("CreateRole", "{'name':'staff','superuser':true}")
	s.refused(codes.PermissionDenied, "lacks", ada, "Get", keyed)
}

func TestNobodyRaisesTheirOwnRightsOrLocksEveryoneOut(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("t", "")
	ada := s.AddUser(s.root, "ada", grant("AUTHORIZE main t"), grant("SELECT main t v"), grant("MODIFY main t"))
	for _, request := range []string{
		"{'name':'ada','superuser':true}", "{'name':'ada','addRoles':['root']}", "{'name':'root','addCredentials':{'token':true}}", "{'name':'root','dropCredentials':['x']}",
	} {
		s.refused(codes.PermissionDenied, "superuser", ada, "AlterRole", request)
	}
	for _, g := range []string{"'permission':'PERMISSION_SELECT','table':'t'", "'permission':'PERMISSION_MODIFY','keyspace':'main'", "'permission':'PERMISSION_MODIFY'"} {
		s.refused(codes.PermissionDenied, "lacks", ada, "Grant", "{'role':'ada','grants':[{"+g+"}]}")
	}
	require.Contains(t, s.as(ada, "AlterRole", "{'name':'ada','addCredentials':{'token':true}}"), "'secret':'HT")
	require.NotContains(t, s.do("ListRoles", "{}"), "secret")

	for _, request := range []string{"{'name':'root','superuser':false}", "{'name':'root','login':false}"} {
		s.refused(codes.InvalidArgument, "no superuser who can log in", s.root, "AlterRole", request)
	}
	s.refused(codes.InvalidArgument, "no superuser who can log in", s.root, "DropRole", "{'name':'root'}")
	for _, stored := range s.Kept("/henge/") {
		require.NotContains(t, string(stored), s.root.Token)
	}
}

func TestBadGrantsAreRefusedWithTheCause(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.do("CreateTable", "{'table':{'name':'t','columns':[{'name':'p','type':'int'}],'partitionKey':['p']}}")
	for g, cause := range map[string]string{
		"'table':'t'":     "needs a permission",
		"'permission':-1": "permission -1 is unknown",
		"'permission':40": "permission 40 is unknown",
		"'permission':'PERMISSION_ALTER','table':'t','columns':['p']":                        "only SELECT and MODIFY",
		"'permission':'PERMISSION_SELECT','keyspace':'main','ownRows':true":                  "on a table",
		"'permission':'PERMISSION_CREATE','table':'t'":                                       "for a keyspace",
		"'permission':'PERMISSION_SELECT','table':'t','columns':['v']":                       `"v"`,
		"'permission':'PERMISSION_SELECT','table':'t','ownRows':true":                        "must be text",
		"'permission':'PERMISSION_SELECT','table':'t','partitions':[{}]":                     "from 1 to 1 values",
		"'permission':'PERMISSION_SELECT','table':'t','partitions':[{'key':[{'text':'a'}]}]": `"p"`,
	} {
		s.refused(codes.InvalidArgument, cause, s.root, "Grant", "{'role':'root','grants':[{"+g+"}]}")
	}
	s.refused(codes.NotFound, "has no table", s.root, "Grant", "{'role':'root','grants':[{'permission':'PERMISSION_SELECT','table':'none'}]}")
	s.refused(codes.NotFound, "no user or role", s.root, "Grant", "{'role':'none','grants':[{'permission':'PERMISSION_SELECT'}]}")
	s.refused(codes.InvalidArgument, "letters, digits", s.root, "CreateRole", "{'name':'a/b'}")
	s.refused(codes.InvalidArgument, "kept for callers", s.root, "CreateRole", "{'name':'anonymous'}")
}

func TestAGrantOnPartitionsGoesByValueAndByLeadingColumns(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.do("CreateTable", "{'table':{'name':'t','columns':[{'name':'tenant','type':'number'},{'name':'day','type':'int'}],'partitionKey':['tenant','day']}}")
	g := grant("SELECT main t")
	g.Partitions = []*hengev1.Partition{{Key: []*hengev1.Value{client.Number("200")}}, {Key: []*hengev1.Value{client.Bigint(7), client.Number("1")}}}
	ada := s.AddUser(s.root, "ada", g)
	get := func(tenant, day string) string {
		return "{'table':'t','key':{'tenant':{'number':'" + tenant + "'},'day':{'number':'" + day + "'}}}"
	}
	require.Contains(t, s.as(ada, "Get", get("2e2", "5")), "consumed", "she may read the whole row, and so know its cost")
	s.as(ada, "Get", get("7.0", "1"))
	s.refused(codes.PermissionDenied, "these rows", ada, "Get", get("7", "2"))
	s.refused(codes.PermissionDenied, "these rows", ada, "Get", get("20", "5"))
	require.Equal(t, "{'revoked':1}", s.do("Revoke", "{'role':'ada','grants':[{'permission':'PERMISSION_SELECT','table':'t',"+
		"'partitions':[{'key':[{'number':'7'},{'int':1}]},{'key':[{'int':200}]}]}]}"))
}

func TestGrantsOutliveATruncationAndEndWithTheirTable(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("t", "")
	ada := s.AddUser(s.root, "ada", grant("SELECT main t"))
	s.do("TruncateTable", "{'table':'t'}")
	s.as(ada, "Get", keyed)
	s.do("DropTable", "{'table':'t'}")
	s.createTable("t", "")
	s.refused(codes.PermissionDenied, "lacks", ada, "Get", keyed)
	require.NotContains(t, s.as(ada, "WhoAmI", "{}"), "grants")
}

func TestATableThatIsMadeAsItsNamesakeIsDroppedGetsNoneOfItsGrants(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1})
	s.createTable("t", "")
	s.do("CreateRole", "{'name':'team'}")
	tables, ctx := hengev1.NewSchemaServiceClient(s.conn), s.root.In(t.Context())
	create := &hengev1.CreateTableRequest{Table: &hengev1.Table{Name: "t", Columns: []*hengev1.Column{{Name: "p", Type: "text"}}, PartitionKey: []string{"p"}}}
	for range 10 {
		s.do("Grant", "{'role':'team','grants':[{'permission':'PERMISSION_SELECT','table':'t'}]}")
		var racing errgroup.Group
		var made atomic.Bool
		for range 4 {
			racing.Go(func() error {
				for !made.Load() {
					if _, err := tables.CreateTable(ctx, create); status.Code(err) != codes.AlreadyExists {
						made.Store(true)
						return err
					}
				}
				return nil
			})
		}
		s.do("DropTable", "{'table':'t'}")
		require.NoError(t, racing.Wait())
		require.NotContains(t, s.do("ListRoles", "{'name':'team'}"), "grants")
	}
}

func TestTheLedgerChargesTheUser(t *testing.T) {
	s := start(t, cluster.Options{Ranges: 1, Meterings: 1})
	s.createTable("t", "")
	require.Equal(t, "{}", s.as(s.AddUser(s.root, "ada", grant("MODIFY main t")), "Put", put), "the cost would tell of the row that was there")
	s.eventually(func() bool {
		usage, _ := s.call(s.root, "Usage", "{'table':'t'}")
		return strings.Contains(usage, "'principal':'ada'") && strings.Contains(usage, "'writeUnits':1")
	})
}
