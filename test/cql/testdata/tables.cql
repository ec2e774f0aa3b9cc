# CREATE, ALTER and DROP TABLE, and their options.
CREATE TABLE t (k int, c int, z text, a varchar, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_tables.t
CREATE TABLE t (k int PRIMARY KEY)
> error 0x2400 already exists
CREATE TABLE IF NOT EXISTS t (k int PRIMARY KEY)
> void
SELECT * FROM t
> rows (k int | c int | a text | z text)
CREATE COLUMNFAMILY old (k int, PRIMARY KEY ((k)),)
> schema CREATED TABLE cql_tables.old
CREATE TABLE bad (k int)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v int PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, PRIMARY KEY (k))
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, k text)
> error 0x2200 invalid
CREATE TABLE bad (k int, PRIMARY KEY (z))
> error 0x2200 invalid
CREATE TABLE bad (k int, PRIMARY KEY (k, k))
> error 0x2200 invalid
CREATE TABLE bad (k int, PRIMARY KEY ())
> error 0x2000 syntax
CREATE TABLE bad (k integer PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE bad (k PRIMARY KEY)
> error 0x2000 syntax
CREATE TABLE bad ()
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, v int NOT NULL)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH CLUSTERING ORDER BY (k DESC)
> error 0x2200 invalid
CREATE TABLE bad (k int, a int, b int, PRIMARY KEY (k, a, b)) WITH CLUSTERING ORDER BY (b DESC, a ASC)
> error 0x2200 invalid
CREATE TABLE bad (k int, a int, b int, PRIMARY KEY (k, a, b)) WITH CLUSTERING ORDER BY (b DESC)
> error 0x2200 invalid
CREATE TABLE bad (k int, a int, v int, PRIMARY KEY (k, a)) WITH CLUSTERING ORDER BY (a ASC, v DESC)
> error 0x2200 invalid
CREATE TABLE bad (k int, a int, PRIMARY KEY (k, a)) WITH CLUSTERING ORDER BY (a)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH nonsense = 1
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH comment = 'a' AND comment = 'b'
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH gc_grace_seconds = -1
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH gc_grace_seconds = 'soon'
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH bloom_filter_fp_chance = 2
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH bloom_filter_fp_chance = 0
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH crc_check_chance = 1.5
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH min_index_interval = 0
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH min_index_interval = 256 AND max_index_interval = 128
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH memtable_flush_period_in_ms = -1
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH speculative_retry = 'sometimes'
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH compaction = {'class': 'Missing'}
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH compaction = {'min_threshold': 4}
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH compaction = 'fast'
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY) WITH compression = {'class': 'Missing'}
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH caching = {'keys': 'SOME'}
> error 0x2300 configuration
CREATE TABLE bad (k int PRIMARY KEY) WITH read_repair_chance = 0.1
> error 0x2000 syntax
CREATE TABLE "has space" (k int PRIMARY KEY)
> error 0x2300 configuration
CREATE TABLE nowhere.t (k int PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE part (k int, a int, b int, PRIMARY KEY (k, a, b)) WITH CLUSTERING ORDER BY (a DESC)
> schema CREATED TABLE cql_tables.part
SELECT column_name, clustering_order FROM system_schema.columns WHERE keyspace_name = 'cql_tables' AND table_name = 'part'
> rows (column_name text | clustering_order text)
>   'a' | 'desc'
>   'b' | 'asc'
>   'k' | 'none'
INSERT INTO t (k, c, z, a) VALUES (1, 1, 'z', 'a')
> void
ALTER TABLE t ADD m int
> schema UPDATED TABLE cql_tables.t
ALTER TABLE t ADD (b set<int>, s int STATIC)
> schema UPDATED TABLE cql_tables.t
UPDATE t SET m = 1, b = {1}, s = 2 WHERE k = 1 AND c = 1
> void
SELECT * FROM t
> rows (k int | c int | s int | a text | b set<int> | m int | z text)
>   1 | 1 | 2 | 'a' | {1} | 1 | 'z'
ALTER TABLE t ADD m text
> error 0x2200 invalid
ALTER TABLE t ADD IF NOT EXISTS m text
> void
ALTER TABLE t ADD k int
> error 0x2200 invalid
ALTER TABLE t ADD q missing
> error 0x2200 invalid
ALTER TABLE old ADD s int STATIC
> error 0x2200 invalid
ALTER TABLE t DROP m
> schema UPDATED TABLE cql_tables.t
SELECT m FROM t
> error 0x2200 invalid
SELECT * FROM t
> rows (k int | c int | s int | a text | b set<int> | z text)
>   1 | 1 | 2 | 'a' | {1} | 'z'
ALTER TABLE t ADD m text
> error 0x2200 invalid
ALTER TABLE t ADD m int STATIC
> error 0x2200 invalid
ALTER TABLE t ADD m int
> schema UPDATED TABLE cql_tables.t
SELECT * FROM t
> rows (k int | c int | s int | a text | b set<int> | m int | z text)
>   1 | 1 | 2 | 'a' | {1} | null | 'z'
UPDATE t SET m = 2 WHERE k = 1 AND c = 1
> void
ALTER TABLE t DROP (z, b)
> schema UPDATED TABLE cql_tables.t
ALTER TABLE t ADD b set<text>
> error 0x2200 invalid
ALTER TABLE t ADD b set<int>
> schema UPDATED TABLE cql_tables.t
SELECT * FROM t
> rows (k int | c int | s int | a text | b set<int> | m int)
>   1 | 1 | 2 | 'a' | null | 2
ALTER TABLE t DROP k
> error 0x2200 invalid
ALTER TABLE t DROP c
> error 0x2200 invalid
ALTER TABLE t DROP z
> error 0x2200 invalid
ALTER TABLE t DROP IF EXISTS z
> void
ALTER TABLE t RENAME c TO seq AND k TO id
> schema UPDATED TABLE cql_tables.t
SELECT * FROM t WHERE id = 1 AND seq = 1
> rows (id int | seq int | s int | a text | b set<int> | m int)
>   1 | 1 | 2 | 'a' | null | 2
SELECT * FROM t WHERE k = 1
> error 0x2200 invalid
ALTER TABLE t RENAME a TO aa
> error 0x2200 invalid
ALTER TABLE t RENAME seq TO a
> error 0x2200 invalid
ALTER TABLE t RENAME c TO d
> error 0x2200 invalid
ALTER TABLE t ALTER a TYPE blob
> error 0x2200 invalid
ALTER TABLE t WITH comment = 'changed' AND gc_grace_seconds = 60
> schema UPDATED TABLE cql_tables.t
ALTER TABLE t WITH nonsense = 1
> error 0x2000 syntax
ALTER TABLE t WITH CLUSTERING ORDER BY (seq DESC)
> error 0x2000 syntax
SELECT comment, gc_grace_seconds FROM system_schema.tables WHERE keyspace_name = 'cql_tables' AND table_name = 't'
> rows (comment text | gc_grace_seconds int)
>   'changed' | 60
ALTER TABLE missing ADD v int
> error 0x2200 invalid
ALTER TABLE IF EXISTS missing ADD v int
> void
ALTER TABLE old ADD v int
> schema UPDATED TABLE cql_tables.old
UPDATE old SET v = 1 WHERE k = 1
> void
INSERT INTO old (k, v) VALUES (2, 2)
> void
ALTER TABLE old DROP v
> schema UPDATED TABLE cql_tables.old
SELECT * FROM old
> rows (k int)
>   2
DROP TABLE t
> schema DROPPED TABLE cql_tables.t
SELECT * FROM t
> error 0x2200 invalid
DROP TABLE t
> error 0x2200 invalid
DROP TABLE IF EXISTS t
> void
DROP TABLE nowhere.t
> error 0x2200 invalid
DROP TABLE IF EXISTS nowhere.t
> void
CREATE TABLE t (id text PRIMARY KEY, seq blob)
> schema CREATED TABLE cql_tables.t
SELECT * FROM t
> rows (id text | seq blob)
DROP COLUMNFAMILY old
> schema DROPPED TABLE cql_tables.old
