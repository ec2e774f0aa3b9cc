# Which materialized views Cassandra takes, and the rows that their restrictions pick.
@ordered
CREATE TABLE t (k int, c int, v int, s int STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_view_rules.t
CREATE TABLE b (k int, c int, d int, v int, w text, du duration, PRIMARY KEY (k, c, d)) WITH CLUSTERING ORDER BY (c DESC, d ASC)
> schema CREATED TABLE cql_view_rules.b
CREATE MATERIALIZED VIEW v1 AS SELECT w FROM b WHERE k IS NOT NULL AND c IS NOT NULL AND d IS NOT NULL PRIMARY KEY (d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v2 AS SELECT k, c, d, w FROM b WHERE k IN (1,2) AND (c, d) > (1, 2+1) AND w = 'it''s' AND v IS NOT NULL PRIMARY KEY (w, d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v3 AS SELECT * FROM b WHERE token(k) > 0 AND c IS NOT NULL AND d IS NOT NULL PRIMARY KEY (d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v4 AS SELECT * FROM b WHERE k > 0 AND c IS NOT NULL AND d = 1 PRIMARY KEY (d, c, k) WITH CLUSTERING ORDER BY (c ASC)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v5 AS SELECT * FROM b WHERE k > 0 AND c IS NOT NULL AND d = 1 PRIMARY KEY (d, c, k) WITH default_time_to_live = 0
> schema CREATED TABLE cql_view_rules.v5
CREATE MATERIALIZED VIEW v6 AS SELECT * FROM b WHERE k = ? AND c IS NOT NULL AND d = 1 PRIMARY KEY (d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v7 AS SELECT * FROM b WHERE k != 1 AND c IS NOT NULL AND d = 1 PRIMARY KEY (d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW v8 AS SELECT * FROM b WHERE k IS NOT NULL AND c IS NOT NULL AND d IS NOT NULL AND v IS NOT NULL PRIMARY KEY (d, c, k)
> schema CREATED TABLE cql_view_rules.v8
CREATE MATERIALIZED VIEW b AS SELECT * FROM b WHERE k IS NOT NULL AND c IS NOT NULL AND d IS NOT NULL PRIMARY KEY (d, c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW "a b" AS SELECT * FROM b WHERE k IS NOT NULL AND c IS NOT NULL AND d IS NOT NULL PRIMARY KEY (d, c, k)
> error 0x2300 configuration
CREATE MATERIALIZED VIEW v9 AS SELECT k, c, v FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> schema CREATED TABLE cql_view_rules.v9
CREATE MATERIALIZED VIEW v10 AS SELECT * FROM b WHERE k = 1 AND k = 2 AND c IS NOT NULL AND d IS NOT NULL PRIMARY KEY (d, c, k)
> error 0x2200 invalid
DROP TABLE IF EXISTS v5
> error 0x2200 invalid
DROP MATERIALIZED VIEW IF EXISTS b
> void
ALTER TABLE b WITH gc_grace_seconds = 0
> error 0x2200 invalid
ALTER MATERIALIZED VIEW v5 WITH gc_grace_seconds = 0
> error 0x2200 invalid
ALTER MATERIALIZED VIEW v5 WITH default_time_to_live = 4
> error 0x2200 invalid
SELECT view_name, where_clause FROM system_schema.views WHERE keyspace_name = 'cql_view_rules'
> rows (view_name text | where_clause text)
>   'v5' | 'k > 0 AND c IS NOT NULL AND d = 1'
>   'v8' | 'k IS NOT NULL AND c IS NOT NULL AND d IS NOT NULL AND v IS NOT NULL'
>   'v9' | 'k IS NOT NULL AND c IS NOT NULL'
SELECT column_name, clustering_order FROM system_schema.columns WHERE keyspace_name = 'cql_view_rules' AND table_name = 'v5'
> rows (column_name text | clustering_order text)
>   'c' | 'desc'
>   'd' | 'none'
>   'du' | 'none'
>   'k' | 'asc'
>   'v' | 'none'
>   'w' | 'none'
CREATE MATERIALIZED VIEW picked AS SELECT k, c, d, w FROM b WHERE k IN (1,2) and (c, d) >= (1, 3) AND w is not null PRIMARY KEY (w, d, c, k)
> schema CREATED TABLE cql_view_rules.picked
CREATE MATERIALIZED VIEW pairs AS SELECT k, c, d FROM b WHERE k <= 2 AND k > 1 AND (c, d) IN ((1, 3), (2, 1)) PRIMARY KEY (k, d, c) WITH CLUSTERING ORDER BY (d DESC, c ASC)
> schema CREATED TABLE cql_view_rules.pairs
UPDATE b SET w = 'x' WHERE k IN (0, 1, 2, 3) AND c IN (0, 1, 2) AND d IN (1, 3)
> void
SELECT * FROM picked
> rows (w text | d int | c int | k int)
>   'x' | 1 | 2 | 1
>   'x' | 1 | 2 | 2
>   'x' | 3 | 2 | 1
>   'x' | 3 | 2 | 2
>   'x' | 3 | 1 | 1
>   'x' | 3 | 1 | 2
SELECT * FROM pairs
> rows (k int | d int | c int)
>   2 | 3 | 1
>   2 | 1 | 2
SELECT k, c FROM v5
> rows (k int | c int)
>   1 | 2
>   2 | 2
>   3 | 2
>   1 | 1
>   2 | 1
>   3 | 1
>   1 | 0
>   2 | 0
>   3 | 0
SELECT count(*) FROM v8
> rows (count bigint)
>   24
SELECT where_clause FROM system_schema.views WHERE keyspace_name = 'cql_view_rules' AND view_name IN ('pairs', 'picked')
> rows (where_clause text)
>   'k <= 2 AND k > 1 AND (c, d) IN ((1, 3), (2, 1))'
>   'k IN (1, 2) AND (c, d) >= (1, 3) AND w IS NOT NULL'
INSERT INTO t (k, c, v, s) VALUES (1, 1, 1, 1)
> void
SELECT * FROM v9
> rows (c int | k int | v int)
>   1 | 1 | 1
