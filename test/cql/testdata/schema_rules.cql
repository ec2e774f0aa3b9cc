# What Cassandra takes and refuses in a schema, beyond the files on each kind of thing.
DROP KEYSPACE IF EXISTS cql_schema_rules_other
> void
CREATE KEYSPACE cql_schema_rules_other WITH replication = {'class': 'SimpleStrategy'}
> schema CREATED KEYSPACE cql_schema_rules_other
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_schema_rules_other'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_schema_rules_other' | true | {'class': 'org.apache.cassandra.locator.SimpleStrategy', 'replication_factor': '1'}
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'NetworkTopologyStrategy'}
> schema UPDATED KEYSPACE cql_schema_rules_other
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_schema_rules_other'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_schema_rules_other' | true | {'class': 'org.apache.cassandra.locator.NetworkTopologyStrategy', 'datacenter1': '1'}
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'NetworkTopologyStrategy', 'replication_factor': 3}
> void
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_schema_rules_other'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_schema_rules_other' | true | {'class': 'org.apache.cassandra.locator.NetworkTopologyStrategy', 'datacenter1': '1'}
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 0}
> error 0x2300 configuration
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_schema_rules_other'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_schema_rules_other' | true | {'class': 'org.apache.cassandra.locator.NetworkTopologyStrategy', 'datacenter1': '1'}
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': '3/1'}
> error 0x2300 configuration
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'NetworkTopologyStrategy', 'datacenter1': 1, 'gone': 0}
> void
ALTER KEYSPACE cql_schema_rules_other WITH replication = {'class': 'SimpleStrategy'}
> schema UPDATED KEYSPACE cql_schema_rules_other
ALTER KEYSPACE cql_schema_rules_other WITH durable_writes = true
> void
ALTER KEYSPACE cql_schema_rules_other WITH durable_writes = 'maybe'
> error 0x2000 syntax
ALTER KEYSPACE cql_schema_rules_other WITH replication = {}
> void
DROP KEYSPACE cql_schema_rules_other
> schema DROPPED KEYSPACE cql_schema_rules_other
CREATE KEYSPACE cql_schema_rules_other WITH replication = {'class': 'LocalStrategy'}
> error 0x2200 invalid
CREATE KEYSPACE a123456789012345678901234567890123456789012345678 WITH replication = {'class': 'SimpleStrategy'}
> error 0x2200 invalid
CREATE TABLE a123456789012345678901234567890123456789012345678 (k int PRIMARY KEY)
> schema CREATED TABLE cql_schema_rules.a123456789012345678901234567890123456789012345678
CREATE TABLE t (k int, c int, v int, w text, s int static, f frozen<set<int>>, fm frozen<map<int,int>>, m map<int,int>, e vector<float,2>, b blob, d decimal, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_schema_rules.t
CREATE TABLE bad (k int PRIMARY KEY, v frozen<int>)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, v int MASKED WITH DEFAULT)
> error 0x2200 invalid
ALTER TABLE t WITH comment = ''
> void
ALTER TABLE t WITH comment = 5
> schema UPDATED TABLE cql_schema_rules.t
ALTER TABLE t WITH comment = {'a': 'b'}
> error 0x2000 syntax
ALTER TABLE t WITH comment = null
> error 0x2000 syntax
ALTER TABLE t WITH gc_grace_seconds = '5' AND allow_auto_snapshot = 'no' AND incremental_backups = 0 AND memtable = 'default' AND extensions = {'a': 0x01} AND speculative_retry = '50ms' AND additional_write_policy = 'min(99.90percentile,50.5MS)' AND read_repair = 'none' AND caching = {'keys': 'none'} AND compression = {} AND compaction = {'class': 'LeveledCompactionStrategy', 'enabled': false}
> schema UPDATED TABLE cql_schema_rules.t
SELECT allow_auto_snapshot, incremental_backups, cdc, memtable, extensions, speculative_retry, additional_write_policy, read_repair, caching, compression, compaction, bloom_filter_fp_chance FROM system_schema.tables WHERE keyspace_name = 'cql_schema_rules' AND table_name = 't'
> rows (allow_auto_snapshot boolean | incremental_backups boolean | cdc boolean | memtable text | extensions map<text, blob> | speculative_retry text | additional_write_policy text | read_repair text | caching map<text, text> | compression map<text, text> | compaction map<text, text> | bloom_filter_fp_chance double)
>   false | false | null | null | {} | '50ms' | 'MIN(99.9p,50ms)' | 'NONE' | {'keys': 'NONE', 'rows_per_partition': 'NONE'} | {'enabled': 'false'} | {'class': 'org.apache.cassandra.db.compaction.LeveledCompactionStrategy', 'enabled': 'false', 'max_threshold': '32', 'min_threshold': '4'} | 0.01
ALTER TABLE t WITH speculative_retry = 'none' AND additional_write_policy = 'always' AND caching = {'rows_per_partition': 'all'} AND compression = {'class': 'ZstdCompressor', 'compression_level': 5, 'enabled': true} AND compaction = {'class': 'UnifiedCompactionStrategy', 'scaling_parameters': 'T4'}
> schema UPDATED TABLE cql_schema_rules.t
SELECT speculative_retry, additional_write_policy, caching, compression, compaction FROM system_schema.tables WHERE keyspace_name = 'cql_schema_rules' AND table_name = 't'
> rows (speculative_retry text | additional_write_policy text | caching map<text, text> | compression map<text, text> | compaction map<text, text>)
>   'NEVER' | 'ALWAYS' | {'keys': 'NONE', 'rows_per_partition': 'ALL'} | {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.ZstdCompressor', 'compression_level': '5'} | {'class': 'org.apache.cassandra.db.compaction.UnifiedCompactionStrategy', 'scaling_parameters': 'T4'}
CREATE TABLE lcs (k int PRIMARY KEY) WITH compaction = {'class': 'LeveledCompactionStrategy'} AND caching = {}
> schema CREATED TABLE cql_schema_rules.lcs
SELECT bloom_filter_fp_chance, caching FROM system_schema.tables WHERE keyspace_name = 'cql_schema_rules' AND table_name = 'lcs'
> rows (bloom_filter_fp_chance double | caching map<text, text>)
>   0.1 | {'keys': 'NONE', 'rows_per_partition': 'NONE'}
ALTER TABLE t WITH speculative_retry = '100p'
> error 0x2300 configuration
ALTER TABLE t WITH caching = {'a': 'b'}
> error 0x2300 configuration
ALTER TABLE t WITH caching = 'ALL'
> error 0x2000 syntax
ALTER TABLE t WITH caching = {'rows_per_partition': 0}
> schema UPDATED TABLE cql_schema_rules.t
ALTER TABLE t WITH compaction = {}
> error 0x2300 configuration
ALTER TABLE t WITH compaction = {'class': 'SizeTieredCompactionStrategy', 'x': 1}
> error 0x2300 configuration
ALTER TABLE t WITH compaction = {'class': 'SizeTieredCompactionStrategy', 'min_threshold': 1}
> error 0x2300 configuration
ALTER TABLE t WITH compaction = {'class': 'SizeTieredCompactionStrategy', 'min_threshold': 40}
> error 0x2300 configuration
ALTER TABLE t WITH compaction = {'class': 'DateTieredCompactionStrategy'}
> error 0x2300 configuration
ALTER TABLE t WITH compression = {'sstable_compression': 'LZ4Compressor'}
> error 0x2300 configuration
ALTER TABLE t WITH compression = {'chunk_length_in_kb': 32}
> error 0x2300 configuration
ALTER TABLE t WITH compression = {'class': 'LZ4Compressor', 'chunk_length_in_kb': 33}
> error 0x2300 configuration
ALTER TABLE t WITH compression = {'class': 'LZ4Compressor', 'x': 33}
> error 0x2300 configuration
ALTER TABLE t WITH compression = {'class': 'LZ4Compressor', 'enabled': false}
> error 0x2300 configuration
ALTER TABLE t WITH dclocal_read_repair_chance = 0.0
> error 0x2000 syntax
ALTER TABLE t WITH id = 5a1c395e-b41f-11e5-9f22-ba0be0483c18
> error 0x2300 configuration
ALTER TABLE t RENAME c TO c2 AND c2 TO c
> error 0x2200 invalid
ALTER TABLE t ADD (x int, x int)
> error 0x2200 invalid
ALTER TABLE t ADD x int, y int
> error 0x2000 syntax
ALTER TABLE t DROP COMPACT STORAGE
> error 0x2200 invalid
ALTER TABLE IF EXISTS nowhere.t ADD z int
> void
CREATE INDEX s1 ON t (v) USING 'sai'
> schema UPDATED TABLE cql_schema_rules.t
CREATE CUSTOM INDEX s2 ON t (w) USING 'StorageAttachedIndex' WITH OPTIONS = {'case_sensitive': 'true'}
> schema UPDATED TABLE cql_schema_rules.t
CREATE CUSTOM INDEX s3 ON t (c) USING 'org.apache.cassandra.index.sai.StorageAttachedIndex'
> schema UPDATED TABLE cql_schema_rules.t
CREATE INDEX s4 ON t (v) USING 'legacy_local_table'
> schema UPDATED TABLE cql_schema_rules.t
CREATE INDEX s5 ON t (v) USING 'SAI'
> error 0x2200 invalid
CREATE INDEX s6 ON t (v) USING 'StorageAttachedIndex'
> error 0x2200 invalid
CREATE INDEX s7 ON t (k) USING 'sai'
> error 0x2200 invalid
CREATE INDEX s8 ON t (f) USING 'sai'
> error 0x2200 invalid
CREATE INDEX s9 ON t (values(f))
> error 0x2200 invalid
CREATE INDEX s10 ON t (full(f)) USING 'sai'
> schema UPDATED TABLE cql_schema_rules.t
CREATE INDEX s11 ON t (b) USING 'sai'
> error 0x2200 invalid
CREATE INDEX s13 ON t (d) USING 'sai' WITH OPTIONS = {'x': 'y'}
> error 0x2300 configuration
CREATE INDEX s14 ON t (d) WITH OPTIONS = {'x': 'y'}
> error 0x2200 invalid
CREATE INDEX s15 ON t (d) USING 'nope'
> error 0x2300 configuration
CREATE INDEX s16 ON t (d, s) USING 'sai'
> error 0x2200 invalid
CREATE INDEX s17 ON t (values(d))
> error 0x2200 invalid
CREATE INDEX cql_schema_rules.s18 ON t (d)
> error 0x2000 syntax
CREATE CUSTOM INDEX s19 ON t (s) USING 'legacy_local_table'
> error 0x2300 configuration
CREATE INDEX s20 ON t (keys(fm))
> error 0x2200 invalid
SELECT index_name, kind, options FROM system_schema.indexes WHERE keyspace_name = 'cql_schema_rules'
> rows (index_name text | kind text | options map<text, text>)
>   's1' | 'CUSTOM' | {'class_name': 'sai', 'target': 'v'}
>   's10' | 'CUSTOM' | {'class_name': 'sai', 'target': 'full(f)'}
>   's2' | 'CUSTOM' | {'case_sensitive': 'true', 'class_name': 'StorageAttachedIndex', 'target': 'w'}
>   's3' | 'CUSTOM' | {'class_name': 'org.apache.cassandra.index.sai.StorageAttachedIndex', 'target': 'c'}
>   's4' | 'COMPOSITES' | {'target': 'v'}
DESCRIBE INDEX s1
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_schema_rules' | 'index' | 's1' | 'CREATE CUSTOM INDEX s1 ON cql_schema_rules.t (v) USING ''sai'';'
DESCRIBE INDEX s2
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_schema_rules' | 'index' | 's2' | 'CREATE CUSTOM INDEX s2 ON cql_schema_rules.t (w) USING ''StorageAttachedIndex'' WITH OPTIONS = {''case_sensitive'': ''true''};'
DESCRIBE INDEX s4
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_schema_rules' | 'index' | 's4' | 'CREATE INDEX s4 ON cql_schema_rules.t (v);'
CREATE TYPE u (a int)
> schema CREATED TYPE cql_schema_rules.u
CREATE TABLE ut (k int, c frozen<set<int>>, u u, "A b" int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_schema_rules.ut
CREATE INDEX ON ut (u)
> error 0x2200 invalid
CREATE INDEX ON ut (values(c))
> error 0x2200 invalid
CREATE INDEX ON ut ("A b")
> schema UPDATED TABLE cql_schema_rules.ut
ALTER TABLE ut DROP u
> error 0x2200 invalid
ALTER TYPE u ADD l list<int>
> schema UPDATED TYPE cql_schema_rules.u
ALTER TYPE u ADD d duration
> schema UPDATED TYPE cql_schema_rules.u
CREATE TYPE IF NOT EXISTS u (a int, a int)
> void
CREATE TYPE counter2 (a int,)
> schema CREATED TYPE cql_schema_rules.counter2
CREATE TYPE "int" (a int)
> schema CREATED TYPE cql_schema_rules.int
CREATE TYPE list (a int)
> schema CREATED TYPE cql_schema_rules.list
CREATE TYPE complex (a int)
> error 0x2000 syntax
CREATE TABLE n (k int PRIMARY KEY, n counter, m counter)
> schema CREATED TABLE cql_schema_rules.n
ALTER TABLE n DROP n
> schema UPDATED TABLE cql_schema_rules.n
ALTER TABLE n ADD n counter
> error 0x2200 invalid
ALTER TABLE n WITH default_time_to_live = 4
> error 0x2200 invalid
TRUNCATE TABLE nowhere.t
> error 0x2200 invalid
DROP INDEX IF EXISTS nowhere.x
> void
CREATE TYPE grows (a int)
> schema CREATED TYPE cql_schema_rules.grows
CREATE TABLE holds (k int, c frozen<grows>, s set<frozen<grows>>, f frozen<grows>, d decimal, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_schema_rules.holds
CREATE INDEX ON holds (f)
> schema UPDATED TABLE cql_schema_rules.holds
CREATE INDEX ON holds (d)
> schema UPDATED TABLE cql_schema_rules.holds
INSERT INTO holds (k, c, s, f, d) VALUES (1, {a: 1}, {{a: 1}}, {a: 1}, 1.0)
> void
ALTER TYPE grows ADD b text
> schema UPDATED TYPE cql_schema_rules.grows
UPDATE holds SET s = s + {{a: 1}, {a: 1, b: 'x'}} WHERE k = 1 AND c = {a: 1}
> void
INSERT INTO holds (k, c, f, d) VALUES (1, {a: 1, b: 'x'}, {a: 1}, 1.00)
> void
SELECT * FROM holds
> rows (k int | c cql_schema_rules.grows{a int, b text} | d decimal | f cql_schema_rules.grows{a int, b text} | s set<cql_schema_rules.grows{a int, b text}>)
>   1 | {a: 1, b: null} | 1.0 | {a: 1} | {{a: 1, b: null}, {a: 1, b: 'x'}}
>   1 | {a: 1, b: 'x'} | 1.00 | {a: 1, b: null} | null
ALTER TABLE holds RENAME c TO seq
> schema UPDATED TABLE cql_schema_rules.holds
SELECT d FROM holds WHERE k = 1 AND seq = {a: 1}
> rows (d decimal)
>   1.0
DROP INDEX holds_f_idx
> schema UPDATED TABLE cql_schema_rules.holds
ALTER TABLE holds DROP (f, s)
> schema UPDATED TABLE cql_schema_rules.holds
SELECT column_name, kind, type FROM system_schema.dropped_columns WHERE keyspace_name = 'cql_schema_rules'
> rows (column_name text | kind text | type text)
>   'f' | 'regular' | 'frozen<tuple<int, text>>'
>   's' | 'regular' | 'set<frozen<tuple<int, text>>>'
>   'n' | 'regular' | 'counter'
ALTER TABLE holds ADD f frozen<grows>
> error 0x2200 invalid
CREATE TABLE shared (k int, c int, s set<int> STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_schema_rules.shared
CREATE INDEX ON shared (s)
> schema UPDATED TABLE cql_schema_rules.shared
CREATE INDEX IF NOT EXISTS ON shared (VALUES(s))
> void
INSERT INTO shared (k, c, s) VALUES (1, 1, {1, 2})
> void
SELECT * FROM shared WHERE s CONTAINS 2
> rows (k int | c int | s set<int>)
>   1 | 1 | {1, 2}
ALTER TABLE shared DROP s
> error 0x2200 invalid
DROP INDEX shared_s_idx
> schema UPDATED TABLE cql_schema_rules.shared
SELECT * FROM shared WHERE s CONTAINS 2
> error 0x2200 invalid
ALTER TABLE shared DROP s
> schema UPDATED TABLE cql_schema_rules.shared
CREATE TABLE by_text (k int PRIMARY KEY)
> schema CREATED TABLE cql_schema_rules.by_text
TRUNCATE by_text
> void
