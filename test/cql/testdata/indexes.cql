# Secondary indexes.
CREATE TABLE t (a int, b int, c int, d int, v int, w text, x int, s int STATIC, PRIMARY KEY ((a, b), c, d))
> schema CREATED TABLE cql_indexes.t
CREATE INDEX ON t (v)
> schema UPDATED TABLE cql_indexes.t
CREATE INDEX by_word ON t (w)
> schema UPDATED TABLE cql_indexes.t
CREATE INDEX ON t (b)
> schema UPDATED TABLE cql_indexes.t
CREATE INDEX ON t (d)
> schema UPDATED TABLE cql_indexes.t
CREATE INDEX ON t (s)
> schema UPDATED TABLE cql_indexes.t
INSERT INTO t (a, b, c, d, v, w, x, s) VALUES (1, 1, 1, 1, 10, 'x', 1, 7)
> void
INSERT INTO t (a, b, c, d, v, w, x) VALUES (1, 1, 1, 2, 20, '', 2)
> void
INSERT INTO t (a, b, c, d, v, w, x) VALUES (1, 1, 2, 1, 10, 'y', 3)
> void
INSERT INTO t (a, b, c, d, v, w, s) VALUES (1, 2, 1, 2, 10, 'x', 8)
> void
INSERT INTO t (a, b, c, d, v, x, s) VALUES (2, 1, 2, 2, 10, 1, 7)
> void
INSERT INTO t (a, b, c, d) VALUES (3, 3, 3, 3)
> void
SELECT * FROM t WHERE v = 10
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 2 | 1 | 2 | 8 | 10 | 'x' | null
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 99
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
SELECT * FROM t WHERE w = ''
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   1 | 1 | 1 | 2 | 7 | 20 | '' | 2
SELECT * FROM t WHERE b = 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 1 | 2 | 7 | 20 | '' | 2
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE d = 2
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 2 | 1 | 2 | 8 | 10 | 'x' | null
>   1 | 1 | 1 | 2 | 7 | 20 | '' | 2
SELECT * FROM t WHERE s = 7
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 1 | 2 | 7 | 20 | '' | 2
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 10 AND a = 1 AND b = 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 10 AND a = 1 AND b = 1 AND c > 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 10 AND a = 1 AND b = 1 AND c = 1 AND d = 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
SELECT * FROM t WHERE a = 1 AND b = 1 AND d = 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 10 AND token(a, b) > 0
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 2 | 1 | 2 | 8 | 10 | 'x' | null
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
>   1 | 1 | 2 | 1 | 7 | 10 | 'y' | 3
SELECT * FROM t WHERE v = 10 AND a IN (1, 2) AND b = 1
> error 0x2200 invalid
SELECT * FROM t WHERE v = null
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 AND a = 1 AND b = 1 ORDER BY c DESC
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 LIMIT 2
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 2 | 1 | 2 | 8 | 10 | 'x' | null
SELECT * FROM t WHERE v = 10 PER PARTITION LIMIT 1
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
>   2 | 1 | 2 | 2 | 7 | 10 | null | 1
>   1 | 2 | 1 | 2 | 8 | 10 | 'x' | null
>   1 | 1 | 1 | 1 | 7 | 10 | 'x' | 1
SELECT a, b, c, d FROM t WHERE v > 10
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v > 10 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   1 | 1 | 1 | 2
SELECT a, b, c, d FROM t WHERE v IN (10, 20)
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v IN (10, 20) ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 2 | 1 | 2
>   1 | 1 | 1 | 1
>   1 | 1 | 1 | 2
>   1 | 1 | 2 | 1
SELECT a, b, c, d FROM t WHERE v = 10 AND w = 'x'
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v = 10 AND w = 'x' ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   1 | 2 | 1 | 2
>   1 | 1 | 1 | 1
SELECT a, b, c, d FROM t WHERE v = 10 AND x = 1
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v = 10 AND x = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 1 | 1 | 1
SELECT a, b, c, d FROM t WHERE v = 10 AND c = 2
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v = 10 AND c = 2 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 1 | 2 | 1
SELECT a, b, c, d FROM t WHERE v = 10 AND a = 1
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE v = 10 AND a = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   1 | 2 | 1 | 2
>   1 | 1 | 1 | 1
>   1 | 1 | 2 | 1
SELECT a, b, c, d FROM t WHERE b = 1 AND d = 2
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE s = 7 AND v = 20
> error 0x2200 invalid
SELECT a, b, c, d FROM t WHERE s = 7 AND v = 20 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   1 | 1 | 1 | 2
@page 1
SELECT a, b, c, d FROM t WHERE v = 10
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 2 | 1 | 2
>   1 | 1 | 1 | 1
>   1 | 1 | 2 | 1
@page 1
SELECT a, b, c, d FROM t WHERE b = 1
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 1 | 1 | 1
>   1 | 1 | 1 | 2
>   1 | 1 | 2 | 1
@page 1
SELECT a, b, c, d FROM t WHERE d = 2
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 2 | 1 | 2
>   1 | 1 | 1 | 2
SELECT count(*), max(x) FROM t WHERE v = 10
> rows (count bigint | system.max(x) int)
>   4 | 3
SELECT a, b, count(*) FROM t WHERE v = 10 GROUP BY a, b
> rows (a int | b int | count bigint)
>   2 | 1 | 1
>   1 | 2 | 1
>   1 | 1 | 2
@bind 20
SELECT c, d FROM t WHERE v = ?
> prepared (v int) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 2
UPDATE t SET v = 20 WHERE a = 1 AND b = 1 AND c = 1 AND d = 1
> void
DELETE v FROM t WHERE a = 1 AND b = 2 AND c = 1 AND d = 2
> void
DELETE FROM t WHERE a = 1 AND b = 1 AND c > 1
> void
SELECT a, b, c, d FROM t WHERE v = 10
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
SELECT a, b, c, d FROM t WHERE v = 20
> rows (a int | b int | c int | d int)
>   1 | 1 | 1 | 1
>   1 | 1 | 1 | 2
DELETE FROM t WHERE a = 2 AND b = 1
> void
SELECT a, b, c, d FROM t WHERE v = 10
> rows (a int | b int | c int | d int)
UPDATE t SET v = 10 WHERE a = 1 AND b = 1 AND c = 1 AND d = 1 IF v = 20
> rows ([applied] boolean)
>   true
SELECT a, b, c, d FROM t WHERE v = 10
> rows (a int | b int | c int | d int)
>   1 | 1 | 1 | 1
UPDATE t SET x = 1 WHERE v = 10
> error 0x2200 invalid
DELETE FROM t WHERE v = 10
> error 0x2200 invalid
CREATE INDEX ON t (v)
> error 0x2200 invalid
CREATE INDEX other ON t (v)
> error 0x2200 invalid
CREATE INDEX IF NOT EXISTS ON t (v)
> void
CREATE INDEX by_word ON t (x)
> error 0x2200 invalid
CREATE INDEX IF NOT EXISTS by_word ON t (x)
> void
CREATE INDEX ON t (z)
> error 0x2200 invalid
CREATE INDEX ON missing (v)
> error 0x2200 invalid
CREATE INDEX ON t (x, c)
> error 0x2200 invalid
CREATE INDEX ON t ()
> error 0x2200 invalid
CREATE INDEX ON t (KEYS(x))
> error 0x2200 invalid
CREATE INDEX ON t (FULL(x))
> error 0x2200 invalid
CREATE INDEX "no-dash" ON t (x)
> error 0x2300 configuration
CREATE CUSTOM INDEX ON t (x)
> error 0x2300 configuration
ALTER TABLE t DROP v
> error 0x2200 invalid
ALTER TABLE t RENAME d TO e
> error 0x2200 invalid
CREATE INDEX late ON t (x)
> schema UPDATED TABLE cql_indexes.t
@eventually
SELECT a, b, c, d FROM t WHERE x = 2
> rows (a int | b int | c int | d int)
>   1 | 1 | 1 | 2
DROP INDEX t_v_idx
> schema UPDATED TABLE cql_indexes.t
SELECT * FROM t WHERE v = 10
> error 0x2200 invalid
DROP INDEX t_v_idx
> error 0x2200 invalid
DROP INDEX IF EXISTS t_v_idx
> void
DROP INDEX cql_indexes.by_word
> schema UPDATED TABLE cql_indexes.t
TRUNCATE t
> void
SELECT * FROM t WHERE x = 2
> rows (a int | b int | c int | d int | s int | v int | w text | x int)
CREATE TABLE u (k int PRIMARY KEY, l list<int>, s set<text>, m map<text, int>, f frozen<list<int>>, p tuple<int, int>)
> schema CREATED TABLE cql_indexes.u
CREATE INDEX ON u (k)
> error 0x2200 invalid
CREATE INDEX ON u (f)
> error 0x2200 invalid
CREATE INDEX ON u (FULL(l))
> error 0x2200 invalid
CREATE INDEX ON u (KEYS(s))
> error 0x2200 invalid
CREATE INDEX ON u (ENTRIES(l))
> error 0x2200 invalid
CREATE INDEX ON u (l)
> schema UPDATED TABLE cql_indexes.u
CREATE INDEX ON u (VALUES(s))
> schema UPDATED TABLE cql_indexes.u
CREATE INDEX ON u (KEYS(m))
> schema UPDATED TABLE cql_indexes.u
CREATE INDEX ON u (FULL(f))
> schema UPDATED TABLE cql_indexes.u
CREATE INDEX ON u (p)
> schema UPDATED TABLE cql_indexes.u
INSERT INTO u (k, l, s, m, f, p) VALUES (1, [1, 1, 2], {'a', 'b'}, {'x': 1, 'y': 1}, [1], (1, 2))
> void
INSERT INTO u (k, l, s, m, f, p) VALUES (2, [2], {'b'}, {'x': 2}, [], (1, null))
> void
SELECT k FROM u WHERE l CONTAINS 1
> rows (k int)
>   1
SELECT k FROM u WHERE l CONTAINS 2
> rows (k int)
>   1
>   2
SELECT k FROM u WHERE s CONTAINS 'b'
> rows (k int)
>   1
>   2
SELECT k FROM u WHERE m CONTAINS KEY 'y'
> rows (k int)
>   1
SELECT k FROM u WHERE m CONTAINS 1
> error 0x2200 invalid
SELECT k FROM u WHERE m['x'] = 2
> error 0x2200 invalid
SELECT k FROM u WHERE f = [1]
> rows (k int)
>   1
SELECT k FROM u WHERE f = []
> rows (k int)
>   2
SELECT k FROM u WHERE f CONTAINS 1
> error 0x2200 invalid
SELECT k FROM u WHERE p = (1, 2)
> rows (k int)
>   1
SELECT k FROM u WHERE s CONTAINS 'a' AND s CONTAINS 'b'
> error 0x2200 invalid
SELECT k FROM u WHERE s CONTAINS 'b' AND l CONTAINS 1 ALLOW FILTERING
> rows (k int)
>   1
CREATE INDEX ON u (m)
> schema UPDATED TABLE cql_indexes.u
CREATE INDEX ON u (ENTRIES(m))
> schema UPDATED TABLE cql_indexes.u
@eventually
SELECT k FROM u WHERE m CONTAINS 1
> rows (k int)
>   1
@eventually
SELECT k FROM u WHERE m['x'] = 2
> rows (k int)
>   2
DELETE l[0], m['x'] FROM u WHERE k = 1
> void
UPDATE u SET s = {'c'}, m['x'] = 1 WHERE k = 2
> void
SELECT k FROM u WHERE l CONTAINS 1
> rows (k int)
>   1
SELECT k FROM u WHERE s CONTAINS 'b'
> rows (k int)
>   1
SELECT k FROM u WHERE m CONTAINS 1
> rows (k int)
>   1
>   2
SELECT k FROM u WHERE m CONTAINS KEY 'x'
> rows (k int)
>   2
SELECT k FROM u WHERE m['x'] = 2
> rows (k int)
SELECT table_name, index_name, kind, options FROM system_schema.indexes WHERE keyspace_name = 'cql_indexes'
> rows (table_name text | index_name text | kind text | options map<text, text>)
>   't' | 'late' | 'COMPOSITES' | {'target': 'x'}
>   't' | 't_b_idx' | 'COMPOSITES' | {'target': 'b'}
>   't' | 't_d_idx' | 'COMPOSITES' | {'target': 'd'}
>   't' | 't_s_idx' | 'COMPOSITES' | {'target': 's'}
>   'u' | 'u_f_idx' | 'COMPOSITES' | {'target': 'full(f)'}
>   'u' | 'u_l_idx' | 'COMPOSITES' | {'target': 'values(l)'}
>   'u' | 'u_m_idx' | 'COMPOSITES' | {'target': 'keys(m)'}
>   'u' | 'u_m_idx_1' | 'COMPOSITES' | {'target': 'values(m)'}
>   'u' | 'u_m_idx_2' | 'COMPOSITES' | {'target': 'entries(m)'}
>   'u' | 'u_p_idx' | 'COMPOSITES' | {'target': 'p'}
>   'u' | 'u_s_idx' | 'COMPOSITES' | {'target': 'values(s)'}
