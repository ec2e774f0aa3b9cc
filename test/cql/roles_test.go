package cql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestStatementsOnRoles(t *testing.T) {
	g := guard(t)
	g.admin.run("USE main", `CREATE TABLE t (owner text, n int, c int, a text, "B" text, PRIMARY KEY ((owner, n), c)) WITH mode = 'ordered'`)

	t.Run("roles and users are listed as Cassandra lists them", func(t *testing.T) {
		admin, ada := g.admin.in(t), g.ada.in(t)
		admin.run("CREATE ROLE Staff WITH ACCESS TO ALL DATACENTERS", `CREATE ROLE "Boss" WITH SUPERUSER = true`, "CREATE ROLE 'a.b'", "CREATE USER Bob NOSUPERUSER",
			"CREATE ROLE IF NOT EXISTS staff WITH LOGIN = true", "ALTER USER IF EXISTS absent SUPERUSER", "DROP USER IF EXISTS absent",
			"GRANT 'a.b' TO staff", "GRANT staff TO ada", "GRANT 'Boss' TO 'Bob'")
		require.Regexp(t, `role text.*super boolean.*login boolean.*options map<text, ?text>.*datacenters text`, admin.header("LIST ROLES"))
		require.Equal(t, "'Bob' | true | 'ALL'\n'ada' | false | 'ALL'\n'admin' | true | 'ALL'", admin.run("LIST USERS"))
		require.Equal(t, "'a.b' | false | false | {} | 'ALL'\n'ada' | false | true | {} | 'ALL'\n'staff' | false | false | {} | 'ALL'", ada.run("LIST ROLES"))
		require.Equal(t, ada.run("LIST ROLES"), admin.run("LIST ROLES OF ada"))
		require.NotContains(t, ada.run("LIST ROLES OF ada NORECURSIVE"), "a.b")
		require.Equal(t, "'ada' | true | false | {'staff'} | null", ada.run("SELECT * FROM system_auth.roles WHERE role IN ('ada', 'admin')"))
		admin.refuses("CREATE ROLE staff", invalidRequest, "already exists")
		admin.refuses("DROP ROLE absent", invalidRequest, "no user or role")
		admin.refuses("GRANT ada TO 'a.b'", invalidRequest, "cannot have")
		admin.refuses("DROP ROLE admin", invalidRequest, "no superuser")
		ada.refuses("ALTER ROLE ada WITH SUPERUSER = true", unauthorized, "superuser")
		ada.refuses("ALTER ROLE admin WITH PASSWORD = 'taken over'", unauthorized, "superuser")
	})

	t.Run("permissions are listed with their limits, as REVOKE takes them", func(t *testing.T) {
		admin, ada := g.admin.in(t), g.ada.in(t)
		require.Equal(t, "void", admin.header("LIST ALL PERMISSIONS"))
		admin.run("GRANT MONITOR PERMISSION ON ALL KEYSPACES TO staff", "GRANT MODIFY ON ALL TABLES IN KEYSPACE main TO staff",
			`GRANT SELECT (a, "B") ON TABLE t TO ada WHERE owner = CURRENT_USER OR owner = 'it''s' AND n IN (1, 2) OR (owner, n) IN (('x', 3)) OR owner = 'y'`)
		const rows = `WHERE owner = CURRENT_USER OR owner = 'it''s' AND n = 1 OR owner = 'it''s' AND n = 2 OR owner = 'x' AND n = 3 OR owner = 'y'`
		listed, err := ada.Must("LIST SELECT OF ada")
		require.NoError(t, err)
		require.Equal(t, [][][]byte{{[]byte("ada"), []byte("ada"), []byte("<table main.t>"), []byte(`SELECT ("B", a) ` + rows)}}, listed.Rows)
		require.Regexp(t, `role text.*username text.*resource text.*permission text`, admin.header("LIST ALL"))
		require.Equal(t, "'staff' | 'staff' | '<all keyspaces>' | 'MONITOR'\n'staff' | 'staff' | '<keyspace main>' | 'MODIFY'", ada.run("LIST ALL ON KEYSPACE main OF ada"))
		require.Equal(t, "'data' | {'MONITOR'}\n'data/main' | {'MODIFY'}", ada.run("SELECT resource, permissions FROM system_auth.role_permissions WHERE role = 'staff'"))
		require.NotContains(t, admin.run("LIST ALL ON t NORECURSIVE"), "staff")
		for key, allowed := range map[string]bool{"'ada' AND n = 9": true, "'it''s' AND n = 2": true, "'it''s' AND n = 3": false, "'x' AND n = 3": true, "'y' AND n = 7": true, "'z' AND n = 3": false} {
			_, err := ada.Must("SELECT a FROM main.t WHERE owner = " + key)
			require.Equal(t, allowed, err == nil, "%s: %v", key, err)
		}

		raw := g.in(t).raw("admin")
		revoke := func(text string) frame { return raw.ask(opQuery, raw.query(text)) }
		require.Contains(t, string(revoke("REVOKE SELECT (a) ON main.t FROM ada").body), "nothing was revoked")
		require.Zero(t, revoke(`REVOKE SELECT ("B", a) ON main.t FROM ada `+rows).flags)
		require.Equal(t, "void", admin.header("LIST SELECT"))

		admin.run("GRANT ALL ON t TO 'a.b'")
		require.Equal(t, "ALTER DROP SELECT MODIFY AUTHORIZE", strings.NewReplacer("'a.b' | 'a.b' | '<table main.t>' | ", "", "'", "", "\n", " ").Replace(admin.run("LIST ALL OF 'a.b'")))
		admin.run("GRANT OPERATE ON t TO 'a.b'", "REVOKE ALL PERMISSIONS ON t FROM 'a.b'")
		require.Equal(t, "void", admin.header("LIST ALL OF 'a.b'"))
	})

	t.Run("what Henge lacks is refused by name", func(t *testing.T) {
		admin := g.admin.in(t)
		admin.run("CREATE MATERIALIZED VIEW v AS SELECT * FROM t WHERE a IS NOT NULL AND owner IS NOT NULL AND n IS NOT NULL AND c IS NOT NULL PRIMARY KEY (a, owner, n, c)")
		for text, words := range map[string]string{
			"CREATE ROLE r WITH HASHED PASSWORD = '$2a$'":       "HASHED PASSWORD",
			"ALTER USER ada WITH HASHED PASSWORD '$2a$'":        "HASHED PASSWORD",
			"CREATE ROLE r WITH OPTIONS = {'a': 1}":             "OPTIONS",
			"CREATE ROLE r WITH ACCESS TO DATACENTERS {'dc1'}":  "DATACENTERS",
			"ALTER ROLE ada WITH ACCESS FROM CIDRS {'here'}":    "CIDRS",
			"ADD IDENTITY 'spiffe://a' TO ROLE ada":             "identities",
			"GRANT ALTER ON ROLE staff TO ada":                  "on roles",
			"GRANT DESCRIBE ON ALL ROLES TO ada":                "on roles",
			"GRANT CREATE ON ALL FUNCTIONS TO ada":              "functions",
			"REVOKE SELECT ON MBEAN 'a' FROM ada":               "MBeans",
			"GRANT SELECT, UNMASK ON t TO ada":                  "UNMASK",
			"GRANT DROP ON ALL TABLES IN KEYSPACE main TO ada":  "ALL TABLES",
			"GRANT SELECT ON v TO ada":                          "materialized view",
			"GRANT SELECT ON system.local TO ada":               "takes no grants",
			"GRANT SELECT ON KEYSPACE absent TO ada":            "does not exist",
			"GRANT SELECT (absent) ON t TO ada":                 "absent",
			"GRANT DROP (a) ON t TO ada":                        "only SELECT and MODIFY",
			"GRANT SELECT (a) ON KEYSPACE main TO ada":          "only SELECT and MODIFY",
			"GRANT SELECT ON ALL KEYSPACES TO ada WHERE k = 1":  "on a table",
			"GRANT SELECT ON t TO ada WHERE owner IN ()":        "from 1 to 100",
			"GRANT SELECT ON t TO ada WHERE owner IN ?":         "Bind variables",
			"GRANT SELECT ON t TO ada WHERE owner = null":       "null",
			"GRANT SELECT ON t TO ada WHERE owner > 'a'":        "by = or IN",
			"GRANT SELECT ON t TO ada WHERE owner IS NOT NULL":  "by = or IN",
			"GRANT SELECT ON t TO ada WHERE n = 1":              "in their order",
			"GRANT SELECT ON t TO ada WHERE a = CURRENT_USER":   "first column",
			"GRANT SELECT ON t TO ada WHERE (owner, n) = ('a')": "2 elements",

			"GRANT SELECT ON t TO ada WHERE owner = 'a' AND n = 1 AND c = 1": "partition key",
		} {
			admin.refuses(text, invalidRequest, words)
		}
	})

	t.Run("no password is repeated or kept", func(t *testing.T) {
		admin, ada := g.admin.in(t), g.ada.in(t)
		for _, text := range []string{
			"CREATE ROLE r WITH PASSWORD 'MARKER123'", "CREATE ROLE r WITH PASSWORD = MARKER123", `ALTER USER ada WITH PASSWORD "MARKER123"`, "ALTER ROLE ada WITH PASSWORD = 'it'MARKER123'",
		} {
			require.NotContains(t, strings.ToUpper(admin.refuses(text, syntaxError, "line 1:")), "MARKER")
		}
		require.NotContains(t, admin.refuses("CREATE ROLE r WITH PASSWORD = 'MARKER'", invalidRequest, "8 to 256"), "MARKER")
		prepared, err := admin.Prepare("CREATE ROLE r WITH PASSWORD = 'MARKER123'")
		require.NoError(t, err)
		require.Contains(t, prepared.Message, "cannot be prepared")

		ada.run("ALTER ROLE ada WITH PASSWORD = 'another horse'")
		ada.refuses("LIST ROLES", unauthorized, "revoked")
	})
}
