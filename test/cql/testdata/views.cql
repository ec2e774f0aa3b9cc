# Materialized views.
@ordered
CREATE TABLE t (k int, c int, v int, w text, l set<int>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_views.t
CREATE MATERIALIZED VIEW by_v AS SELECT * FROM t WHERE v IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (v, k, c)
> schema CREATED TABLE cql_views.by_v
CREATE MATERIALIZED VIEW by_c AS SELECT k, c, w FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k) WITH CLUSTERING ORDER BY (k DESC)
> schema CREATED TABLE cql_views.by_c
CREATE MATERIALIZED VIEW some AS SELECT k, c, w FROM t WHERE k IS NOT NULL AND c > 1 AND w IS NOT NULL PRIMARY KEY ((w, c), k) WITH comment = 'later rows'
> schema CREATED TABLE cql_views.some
INSERT INTO t (k, c, v, w, l) VALUES (1, 1, 10, 'a', {1})
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 1 | {1} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
SELECT * FROM some
> rows (w text | c int | k int)
INSERT INTO t (k, c, v, w) VALUES (1, 2, 10, 'b')
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 1 | {1} | 'a'
>   10 | 1 | 2 | null | 'b'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 1 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 1
INSERT INTO t (k, c, w) VALUES (2, 2, 'b')
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 1 | {1} | 'a'
>   10 | 1 | 2 | null | 'b'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 2 | 'b'
>   2 | 1 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 1
>   'b' | 2 | 2
UPDATE t SET v = 20, l = l + {2} WHERE k = 1 AND c = 1
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 2 | null | 'b'
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 2 | 'b'
>   2 | 1 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 1
>   'b' | 2 | 2
UPDATE t SET v = 10 WHERE k IN (2, 3) AND c = 2
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 2 | null | 'b'
>   10 | 2 | 2 | null | 'b'
>   10 | 3 | 2 | null | null
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 3 | null
>   2 | 2 | 'b'
>   2 | 1 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 1
>   'b' | 2 | 2
DELETE v FROM t WHERE k = 3 AND c = 2
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 2 | null | 'b'
>   10 | 2 | 2 | null | 'b'
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 2 | 'b'
>   2 | 1 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 1
>   'b' | 2 | 2
UPDATE t SET w = 'c' WHERE k = 1 AND c = 2 IF v = 10
> rows ([applied] boolean)
>   true
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 1 | 2 | null | 'c'
>   10 | 2 | 2 | null | 'b'
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 2 | 'b'
>   2 | 1 | 'c'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 2
>   'c' | 2 | 1
DELETE FROM t WHERE k = 1 AND c > 1
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   10 | 2 | 2 | null | 'b'
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
>   2 | 2 | 'b'
SELECT * FROM some
> rows (w text | c int | k int)
>   'b' | 2 | 2
DELETE FROM t WHERE k = 2
> void
SELECT * FROM by_v
> rows (v int | k int | c int | l set<int> | w text)
>   20 | 1 | 1 | {1, 2} | 'a'
SELECT * FROM by_c
> rows (c int | k int | w text)
>   1 | 1 | 'a'
SELECT * FROM some
> rows (w text | c int | k int)
BEGIN BATCH UPDATE t SET v = 30, w = 'x' WHERE k IN (4, 5) AND c IN (1, 2); DELETE FROM t WHERE k = 1; APPLY BATCH
> void
SELECT k, c FROM by_v WHERE v = 30 AND k > 4
> rows (k int | c int)
>   5 | 1
>   5 | 2
@page 1
SELECT k, c FROM by_v WHERE v = 30 ORDER BY k DESC
> rows (k int | c int)
>   5 | 2
>   5 | 1
>   4 | 2
>   4 | 1
SELECT k, c FROM by_v WHERE v = 30 AND (k, c) > (4, 1) LIMIT 2
> rows (k int | c int)
>   4 | 2
>   5 | 1
SELECT * FROM by_c WHERE c IN (1, 2) PER PARTITION LIMIT 1
> rows (c int | k int | w text)
>   1 | 5 | 'x'
>   2 | 5 | 'x'
SELECT c, count(*) FROM by_c GROUP BY c
> rows (c int | count bigint)
>   1 | 2
>   2 | 2
SELECT DISTINCT v, token(v) FROM by_v
> rows (v int | system.token(v) bigint)
>   30 | -4944298994521308347
SELECT JSON * FROM some WHERE w = 'x' AND c = 2
> rows ([json] text)
>   '{"w": "x", "c": 2, "k": 4}'
>   '{"w": "x", "c": 2, "k": 5}'
@bind 30, 5
SELECT c, w FROM by_v WHERE v = ? AND k = ?
> prepared (v int | k int) key [0] returns (c int | w text)
> rows (c int | w text)
>   1 | 'x'
>   2 | 'x'
SELECT * FROM by_v WHERE k = 4
> error 0x2200 invalid
SELECT * FROM by_v WHERE k = 4 ALLOW FILTERING
> rows (v int | k int | c int | l set<int> | w text)
>   30 | 4 | 1 | null | 'x'
>   30 | 4 | 2 | null | 'x'
SELECT v FROM by_c
> error 0x2200 invalid
INSERT INTO by_v (v, k, c) VALUES (1, 1, 1)
> error 0x2200 invalid
UPDATE by_v SET w = 'a' WHERE v = 30 AND k = 4 AND c = 1
> error 0x2200 invalid
DELETE FROM by_v WHERE v = 30
> error 0x2200 invalid
TRUNCATE by_v
> error 0x2200 invalid
DROP TABLE by_v
> error 0x2200 invalid
ALTER TABLE by_v ADD z int
> error 0x2200 invalid
CREATE INDEX ON by_v (w)
> error 0x2200 invalid
DROP TABLE t
> error 0x2200 invalid
DROP MATERIALIZED VIEW t
> error 0x2200 invalid
ALTER TABLE t DROP w
> error 0x2200 invalid
ALTER TABLE t ADD extra int
> schema UPDATED TABLE cql_views.t
UPDATE t SET extra = 1 WHERE k = 4 AND c = 1
> void
SELECT * FROM by_v WHERE v = 30 AND k = 4
> rows (v int | k int | c int | extra int | l set<int> | w text)
>   30 | 4 | 1 | 1 | null | 'x'
>   30 | 4 | 2 | null | null | 'x'
SELECT * FROM by_c WHERE c = 1
> rows (c int | k int | w text)
>   1 | 5 | 'x'
>   1 | 4 | 'x'
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE v IS NOT NULL AND k IS NOT NULL PRIMARY KEY (v, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (v, k, c)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE v IS NOT NULL AND w IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (v, w, k, c)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE l IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (l, k, c)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL AND v = 1 PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k, z)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT k, c, v + 1 FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT k, c, v AS x FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k) WITH default_time_to_live = 5
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL
> error 0x2000 syntax
CREATE MATERIALIZED VIEW bad AS SELECT * FROM t PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM missing WHERE k IS NOT NULL PRIMARY KEY (k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW bad AS SELECT * FROM by_c WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (k, c)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW by_v AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> error 0x2400 already exists
CREATE MATERIALIZED VIEW IF NOT EXISTS by_v AS SELECT * FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> void
CREATE TABLE shared (k int, c int, s int STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_views.shared
CREATE MATERIALIZED VIEW bad AS SELECT * FROM shared WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE TABLE tally (k int, c int, n counter, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_views.tally
CREATE MATERIALIZED VIEW bad AS SELECT * FROM tally WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> error 0x2200 invalid
CREATE MATERIALIZED VIEW late AS SELECT k, c, w FROM t WHERE w IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (w, c, k)
> schema CREATED TABLE cql_views.late
@eventually
SELECT * FROM late
> rows (w text | c int | k int)
>   'x' | 1 | 4
>   'x' | 1 | 5
>   'x' | 2 | 4
>   'x' | 2 | 5
INSERT INTO t (k, c, v) VALUES (6, 1, 60) USING TTL 9999
> void
SELECT k FROM by_v WHERE v = 60
> rows (k int)
>   6
UPDATE t USING TTL 1 SET v = 61 WHERE k = 6 AND c = 1
> void
@eventually
SELECT k FROM by_v WHERE v IN (60, 61)
> rows (k int)
ALTER MATERIALIZED VIEW by_v WITH comment = 'by value'
> schema UPDATED TABLE cql_views.by_v
ALTER MATERIALIZED VIEW missing WITH comment = 'x'
> error 0x2200 invalid
ALTER MATERIALIZED VIEW IF EXISTS missing WITH comment = 'x'
> void
SELECT view_name, base_table_name, include_all_columns, where_clause, comment FROM system_schema.views WHERE keyspace_name = 'cql_views'
> rows (view_name text | base_table_name text | include_all_columns boolean | where_clause text | comment text)
>   'by_c' | 't' | false | 'k IS NOT NULL AND c IS NOT NULL' | ''
>   'by_v' | 't' | true | 'v IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL' | 'by value'
>   'late' | 't' | false | 'w IS NOT NULL AND k IS NOT NULL AND c IS NOT NULL' | ''
>   'some' | 't' | false | 'k IS NOT NULL AND c > 1 AND w IS NOT NULL' | 'later rows'
SELECT column_name, kind, position, clustering_order, type FROM system_schema.columns WHERE keyspace_name = 'cql_views' AND table_name = 'by_c'
> rows (column_name text | kind text | position int | clustering_order text | type text)
>   'c' | 'partition_key' | 0 | 'none' | 'int'
>   'k' | 'clustering' | 0 | 'desc' | 'int'
>   'w' | 'regular' | -1 | 'none' | 'text'
SELECT table_name FROM system_schema.tables WHERE keyspace_name = 'cql_views'
> rows (table_name text)
>   'shared'
>   't'
>   'tally'
DESCRIBE MATERIALIZED VIEW some
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_views' | 'materialized_view' | 'some' | "CREATE MATERIALIZED VIEW cql_views.some AS\n    SELECT w, c, k\n    FROM cql_views.t\n    WHERE k IS NOT NULL AND c > 1 AND w IS NOT NULL\n    PRIMARY KEY ((w, c), k)\n WITH CLUSTERING ORDER BY (k ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = 'later rows'\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
TRUNCATE t
> void
SELECT * FROM by_v
> rows (v int | k int | c int | extra int | l set<int> | w text)
DROP MATERIALIZED VIEW by_v
> schema DROPPED TABLE cql_views.by_v
SELECT * FROM by_v
> error 0x2200 invalid
DROP MATERIALIZED VIEW by_v
> error 0x2200 invalid
DROP MATERIALIZED VIEW IF EXISTS by_v
> void
