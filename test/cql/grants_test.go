package cql_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"
)

// rule is who may run a kind of statement. Each runs after those before it.
type rule struct {
	kind, statement string
	// needs is permissions on a resource, or the role root, which is a superuser. Without it, any user may.
	needs string
	// shows is set for a statement that is never refused, but has that in its answer only with the grant.
	shows string
}

const root, onKeyspace, onTable = "root", " ON KEYSPACE ks", " ON ks.t"

var rules = []rule{
	{"CreateKeyspace", "CREATE KEYSPACE ks" + oneReplica + " AND mode = 'ordered'", "CREATE ON ALL KEYSPACES", ""},
	{"AlterKeyspace", "ALTER KEYSPACE ks WITH durable_writes = false", "ALTER" + onKeyspace, ""},
	{"CreateType", "CREATE TYPE ks.point (x int)", "CREATE" + onKeyspace, ""},
	{"AlterType", "ALTER TYPE ks.point ADD y int", "ALTER" + onKeyspace, ""},
	{"CreateTable", "CREATE TABLE ks.t (k int PRIMARY KEY, v int)", "CREATE" + onKeyspace, ""},
	{"CreateTable", "CREATE TABLE IF NOT EXISTS ks.counts (k int PRIMARY KEY, n counter)", "CREATE" + onKeyspace, ""},
	{"AlterTable", "ALTER TABLE ks.t ADD w int", "ALTER" + onTable, ""},
	{"CreateIndex", "CREATE INDEX by_w ON ks.t (w)", "ALTER, SELECT" + onTable, ""},
	{"CreateView", "CREATE MATERIALIZED VIEW ks.by_v AS SELECT * FROM ks.t WHERE v IS NOT NULL AND k IS NOT NULL PRIMARY KEY (v, k)", "ALTER, SELECT" + onTable, ""},
	{"AlterView", "ALTER MATERIALIZED VIEW ks.by_v WITH comment = 'c'", "ALTER" + onTable, ""},

	{"Use", "USE ks", "DESCRIBE" + onTable, ""},
	{"Select", "SELECT * FROM ks.t", "SELECT" + onTable, ""},
	{"Insert", "INSERT INTO ks.t (k, v) VALUES (1, 1)", "MODIFY" + onTable, ""},
	{"Update", "UPDATE ks.t SET v = 2 WHERE k = 1", "MODIFY" + onTable, ""},
	{"Update", "UPDATE ks.t SET v = 2 WHERE k = 1 IF EXISTS", "MODIFY, SELECT" + onTable, ""},
	{"Delete", "DELETE FROM ks.t WHERE k = 1", "MODIFY" + onTable, ""},
	{"Logged", "BEGIN BATCH DELETE FROM ks.t WHERE k = 1; DELETE FROM ks.t WHERE k = 2 APPLY BATCH", "MODIFY" + onTable, ""},
	{"Unlogged", "BEGIN UNLOGGED BATCH DELETE FROM ks.t WHERE k = 1 APPLY BATCH", "MODIFY" + onTable, ""},
	{"Counter", "BEGIN COUNTER BATCH UPDATE ks.counts SET n = n + 1 WHERE k = 1 APPLY BATCH", "MODIFY, SELECT ON ks.counts", ""},

	{"OfName", "DESCRIBE ks.t", "DESCRIBE" + onTable, ""},
	{"OfKeyspace", "DESCRIBE KEYSPACE ks", "DESCRIBE" + onKeyspace, ""},
	{"OfOnlyKeyspace", "DESCRIBE ONLY KEYSPACE ks", "DESCRIBE" + onTable, ""},
	{"OfTable", "DESCRIBE TABLE ks.t", "DESCRIBE" + onTable, ""},
	{"OfIndex", "DESCRIBE INDEX ks.by_w", "DESCRIBE" + onTable, ""},
	{"OfView", "DESCRIBE MATERIALIZED VIEW ks.by_v", "DESCRIBE" + onTable, ""},
	{"OfType", "DESCRIBE TYPE ks.point", "DESCRIBE" + onKeyspace, ""},
	{"OfFunction", "DESCRIBE FUNCTION ks.absent", "DESCRIBE" + onKeyspace, ""},
	{"OfAggregate", "DESCRIBE AGGREGATE ks.absent", "DESCRIBE" + onKeyspace, ""},
	{"OfSchema", "DESCRIBE SCHEMA", "DESCRIBE" + onTable, "by_v"},
	{"OfFullSchema", "DESCRIBE FULL SCHEMA", "DESCRIBE" + onTable, "by_v"},
	{"OfKeyspaces", "DESCRIBE KEYSPACES", "DESCRIBE" + onTable, "'ks'"},
	{"OfTables", "DESCRIBE TABLES", "DESCRIBE ON ks.counts", "counts"},
	{"OfTypes", "DESCRIBE TYPES", "DESCRIBE" + onKeyspace, "point"},
	{"OfCluster", "DESCRIBE CLUSTER", "", ""},
	{"OfFunctions", "DESCRIBE FUNCTIONS", "", ""},
	{"OfAggregates", "DESCRIBE AGGREGATES", "", ""},

	{"CreateRole", "CREATE ROLE other", root, ""},
	{"AlterRole", "ALTER ROLE other WITH LOGIN = true", root, ""},
	{"GrantRole", "GRANT root TO other", root, ""},
	{"RevokeRole", "REVOKE root FROM other", root, ""},
	{"GrantPermissions", "GRANT SELECT ON ks.t TO other", "AUTHORIZE, SELECT" + onTable, ""},
	{"ListPermissions", "LIST ALL PERMISSIONS OF other", "AUTHORIZE ON ALL KEYSPACES", ""},
	{"RevokePermissions", "REVOKE SELECT ON ks.t FROM other", "AUTHORIZE, SELECT" + onTable, ""},
	{"ListRoles", "LIST ROLES OF other", "AUTHORIZE ON ALL KEYSPACES", ""},
	{"ListRoles", "LIST ROLES", "AUTHORIZE ON ALL KEYSPACES", "other"},
	{"ListUsers", "LIST USERS", "AUTHORIZE ON ALL KEYSPACES", "other"},
	{"DropRole", "DROP ROLE other", root, ""},

	{"Truncate", "TRUNCATE ks.t", "MODIFY" + onTable, ""},
	{"DropView", "DROP MATERIALIZED VIEW IF EXISTS ks.by_v", "ALTER" + onTable, ""},
	{"DropIndex", "DROP INDEX IF EXISTS ks.by_w", "ALTER" + onTable, ""},
	{"DropType", "DROP TYPE IF EXISTS ks.point", "DROP" + onKeyspace, ""},
	{"DropTable", "DROP TABLE IF EXISTS ks.t", "DROP" + onTable, ""},
	{"DropKeyspace", "DROP KEYSPACE IF EXISTS ks", "DROP" + onKeyspace, ""},
}

// kindsOfStatement reads the parser's source. A statement that has kinds of its own gives way to those.
func kindsOfStatement(t *testing.T) (kinds []string) {
	paths, err := filepath.Glob("../../services/gateway/internal/cqldoor/syntax/*.go")
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			switch d := declaration.(type) {
			case *ast.FuncDecl:
				if d.Name.Name == "isStatement" || d.Name.Name == "isSchemaAction" {
					kinds = append(kinds, d.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name)
				}
			case *ast.GenDecl:
				kinds = append(kinds, constantsOf(d, "Verb", "BatchKind", "Subject")...)
			}
		}
	}
	return slices.DeleteFunc(kinds, func(kind string) bool {
		return slices.Contains([]string{"Modification", "Batch", "Describe", "SchemaChange"}, kind)
	})
}

func constantsOf(d *ast.GenDecl, types ...string) (names []string) {
	var of *ast.Ident
	for i := 0; d.Tok == token.CONST && i < len(d.Specs); i++ {
		spec := d.Specs[i].(*ast.ValueSpec)
		if spec.Values != nil {
			of, _ = spec.Type.(*ast.Ident)
		}
		if of != nil && slices.Contains(types, of.Name) {
			names = append(names, spec.Names[0].Name)
		}
	}
	return names
}

func TestEveryStatementNeedsCredentialsAndItsGrant(t *testing.T) {
	var ruled []string
	for _, r := range rules {
		ruled = append(ruled, r.kind)
	}
	require.ElementsMatch(t, kindsOfStatement(t), slices.Compact(ruled), "each kind of statement needs a rule")

	g := guard(t)
	g.admin.run("CREATE ROLE root WITH SUPERUSER = true")
	session := openSession(t, g.CQLAddress(0), loggingIn("ada"))
	// holding gives ada one grant, through a role that takes it along when it goes.
	holding := func(grant string) {
		if g.admin.run("DROP ROLE IF EXISTS holder"); grant != "" {
			g.admin.run("CREATE ROLE holder", "GRANT holder TO ada", "GRANT "+grant+" TO holder")
		}
	}
	for _, r := range rules {
		t.Log(r.statement)
		stranger := challenged(t, g.CQLAddress(0), 4)
		stranger.refused(stranger.ask(opQuery, stranger.query(r.statement)), protocolError, "expecting AUTH_RESPONSE")

		for _, grant := range r.fallingShort() {
			switch holding(grant); {
			case r.shows != "":
				require.NotContains(t, g.ada.run(r.statement), r.shows, grant)
			case r.kind == "Use": // The driver sends it only as it connects.
				g.ada.refuses(r.statement, unauthorized, "lacks")
			default:
				require.Equal(t, unauthorized, as[gocql.RequestError](t, session.Query(r.statement).Exec()).Code(), grant)
			}
		}
		switch holding(r.needs); {
		case r.shows != "":
			require.Contains(t, g.ada.run(r.statement), r.shows)
		case r.kind == "Use":
			g.connect("ada").run(r.statement)
		case strings.HasSuffix(r.statement, "absent"):
			g.ada.refuses(r.statement, invalidRequest, "not found")
		default:
			require.NoError(t, session.Query(r.statement).Exec())
		}
	}
}

// fallingShort returns grants that must not do: none at all and, for each permission that is needed, all the others on everything.
func (r rule) fallingShort() []string {
	if r.needs == "" {
		return nil
	}
	grants := []string{""}
	needed, _, _ := strings.Cut(r.needs, " ON ")
	for lacking := range strings.SplitSeq(needed, ", ") {
		// Any permission allows what DESCRIBE does.
		if lacking != "DESCRIBE" {
			others := slices.DeleteFunc(strings.Fields("SELECT MODIFY CREATE ALTER DROP AUTHORIZE DESCRIBE MONITOR OPERATE"), func(p string) bool { return p == lacking })
			grants = append(grants, strings.Join(others, ", ")+" ON ALL KEYSPACES")
		}
	}
	return grants
}
