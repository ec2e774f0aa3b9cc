package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"", ";", "USE \"a\"\"b\"", "SELECT -", "SELECT 'a", "/* a", "SELECT $$a$$ FROM t -- b",
		"SELECT DISTINCT a, m['k'], s[1..3], CAST(b AS text), count(*) AS n FROM k.t WHERE token(a) > ? AND (c, d) IN ((1, 2), :x) GROUP BY a ORDER BY c DESC PER PARTITION LIMIT 1 LIMIT ? ALLOW FILTERING",
		"INSERT INTO t (a, b, c) VALUES (0xff, {1: [2.5e3, NaN]}, {f: (1, 1h30m, P1DT2H)}) IF NOT EXISTS USING TTL 1 AND TIMESTAMP -2",
		"INSERT INTO t JSON '{}' DEFAULT UNSET",
		"UPDATE t SET l = [1] + l, n -= 1, u.f = (int) ?, m[?] = null WHERE a = 123e4567-e89b-12d3-a456-426614174000 IF b != -(1 + 2) * 3",
		"BEGIN UNLOGGED BATCH DELETE m['a'] FROM t WHERE a IN ? IF EXISTS; APPLY BATCH",
		"CREATE TABLE IF NOT EXISTS t (a int, b frozen<map<text, vector<float, 3>>> STATIC, PRIMARY KEY ((a), c)) WITH CLUSTERING ORDER BY (c DESC) AND caching = {'keys': 'ALL'}",
		"ALTER TYPE u RENAME a TO b", "CREATE INDEX ON t (KEYS(m))", "DESCRIBE FULL SCHEMA",
		"CREATE ROLE IF NOT EXISTS 'a b' WITH PASSWORD = $$p$$ AND LOGIN = true AND ACCESS TO ALL DATACENTERS", "CREATE ROLE r WITH ACCESS FROM CIDRS {'a'}",
		"ALTER USER IF EXISTS Ada WITH PASSWORD 'p' NOSUPERUSER", "CREATE USER u WITH HASHED PASSWORD 'h'", "DROP ROLE", "CREATE USER", "ADD IDENTITY 'i' TO ROLE r",
		"GRANT monitor TO r", "REVOKE 'a' FROM \"B\"", "GRANT ALL PERMISSIONS ON ALL TABLES IN KEYSPACE k TO r", "GRANT EXECUTE ON FUNCTION k.f(int) TO r", "REVOKE ALL ON MBEAN 'm' FROM r",
		"GRANT SELECT (a, b), MODIFY PERMISSION (a) ON k.t TO r WHERE a = CURRENT_USER OR (a, b) IN (('x', 1)) OR a = 'y' AND b IN (1, ?)",
		"LIST ROLES OF r NORECURSIVE", "LIST USERS", "LIST SELECT, DROP ON role OF r NORECURSIVE", "LIST",
		"SELECT " + strings.Repeat("(", 300), "SELECT " + strings.Repeat("(f<", 200), "UPDATE t SET a = " + strings.Repeat("{[", 200),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		parsed, err := syntax.Parse(source)
		if err == nil {
			require.NotNil(t, parsed.Statement)
			if !strings.Contains(source, `"`) {
				require.NotRegexp(t, `'|\$\$|\b\d`, syntax.Redact(source, len(source)), "no literal is left")
			}
			require.LessOrEqual(t, len(parsed.Markers), strings.Count(source, "?")+strings.Count(source, ":"))
			return
		}
		refused := refusal.From(err, refusal.Other)
		require.Contains(t, []refusal.Code{refusal.Syntax, refusal.InvalidRequest, refusal.Configuration}, refused.Code)
		if refused.Code == refusal.Syntax {
			require.Regexp(t, `^line \d+:\d+ `, refused.Message)
		}
	})
}
