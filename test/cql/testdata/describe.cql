# The rows of system_schema, and DESCRIBE. Those of an ordered keyspace also show its mode.
@tunable
CREATE TYPE point (x int, "Y" frozen<list<text>>)
> schema CREATED TYPE cql_describe.point
CREATE TYPE area (corner frozen<point>, size double)
> schema CREATED TYPE cql_describe.area
CREATE TABLE plain (k int PRIMARY KEY, v varchar)
> schema CREATED TABLE cql_describe.plain
CREATE TABLE wide (b text, a int, d timeuuid, c frozen<point>, s set<int> STATIC, z map<text, frozen<area>>, p point, t tuple<int, list<int>>, e vector<float, 2>, span duration, PRIMARY KEY ((b, a), d, c)) WITH CLUSTERING ORDER BY (d DESC, c ASC)
> schema CREATED TABLE cql_describe.wide
CREATE TABLE tuned (k int PRIMARY KEY) WITH comment = 'it''s; tuned' AND gc_grace_seconds = 3600 AND default_time_to_live = 86400 AND bloom_filter_fp_chance = 0.1 AND caching = {'keys': 'NONE', 'rows_per_partition': '10'} AND compaction = {'class': 'LeveledCompactionStrategy', 'sstable_size_in_mb': 100} AND compression = {'class': 'ZstdCompressor', 'chunk_length_in_kb': 64} AND crc_check_chance = 0.5 AND min_index_interval = 64 AND max_index_interval = 1024 AND memtable_flush_period_in_ms = 60000 AND speculative_retry = '95PERCENTILE' AND additional_write_policy = 'NEVER' AND read_repair = 'NONE'
> schema CREATED TABLE cql_describe.tuned
CREATE TABLE "Quoted" ("Key" int PRIMARY KEY, "select" int, "a""b" int, "two words" int, key int)
> schema CREATED TABLE cql_describe.Quoted
CREATE TABLE tally (k int PRIMARY KEY, n counter)
> schema CREATED TABLE cql_describe.tally
CREATE TABLE dumped (k int PRIMARY KEY) WITH additional_write_policy = '99p' AND allow_auto_snapshot = true AND bloom_filter_fp_chance = 0.01 AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'} AND cdc = false AND comment = '' AND compaction = {'class': 'org.apache.cassandra.db.compaction.TimeWindowCompactionStrategy', 'compaction_window_size': '1', 'compaction_window_unit': 'DAYS', 'max_threshold': '32', 'min_threshold': '4'} AND compression = {'enabled': 'false'} AND memtable = 'default' AND crc_check_chance = 1.0 AND default_time_to_live = 0 AND extensions = {} AND gc_grace_seconds = 864000 AND incremental_backups = true AND max_index_interval = 2048 AND memtable_flush_period_in_ms = 0 AND min_index_interval = 128 AND read_repair = 'BLOCKING' AND speculative_retry = '99p'
> schema CREATED TABLE cql_describe.dumped
CREATE INDEX ON plain (v)
> schema UPDATED TABLE cql_describe.plain
CREATE INDEX "ByKey" ON wide (KEYS(z))
> schema UPDATED TABLE cql_describe.wide
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_describe' | true | {'class': 'org.apache.cassandra.locator.SimpleStrategy', 'replication_factor': '1'}
@mask id
SELECT * FROM system_schema.tables WHERE keyspace_name = 'cql_describe' AND table_name = 'plain'
> rows (keyspace_name text | table_name text | additional_write_policy text | allow_auto_snapshot boolean | bloom_filter_fp_chance double | caching map<text, text> | cdc boolean | comment text | compaction map<text, text> | compression map<text, text> | crc_check_chance double | dclocal_read_repair_chance double | default_time_to_live int | extensions map<text, blob> | flags set<text> | gc_grace_seconds int | id uuid | incremental_backups boolean | max_index_interval int | memtable text | memtable_flush_period_in_ms int | min_index_interval int | read_repair text | read_repair_chance double | speculative_retry text)
>   'cql_describe' | 'plain' | '99p' | null | 0.01 | {'keys': 'ALL', 'rows_per_partition': 'NONE'} | null | '' | {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'} | {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'} | 1 | 0 | 0 | {} | {'compound'} | 864000 | * | null | 2048 | null | 0 | 128 | 'BLOCKING' | 0 | '99p'
@mask id
SELECT * FROM system_schema.tables WHERE keyspace_name = 'cql_describe' AND table_name = 'tuned'
> rows (keyspace_name text | table_name text | additional_write_policy text | allow_auto_snapshot boolean | bloom_filter_fp_chance double | caching map<text, text> | cdc boolean | comment text | compaction map<text, text> | compression map<text, text> | crc_check_chance double | dclocal_read_repair_chance double | default_time_to_live int | extensions map<text, blob> | flags set<text> | gc_grace_seconds int | id uuid | incremental_backups boolean | max_index_interval int | memtable text | memtable_flush_period_in_ms int | min_index_interval int | read_repair text | read_repair_chance double | speculative_retry text)
>   'cql_describe' | 'tuned' | 'NEVER' | null | 0.1 | {'keys': 'NONE', 'rows_per_partition': '10'} | null | 'it''s; tuned' | {'class': 'org.apache.cassandra.db.compaction.LeveledCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4', 'sstable_size_in_mb': '100'} | {'chunk_length_in_kb': '64', 'class': 'org.apache.cassandra.io.compress.ZstdCompressor'} | 0.5 | 0 | 86400 | {} | {'compound'} | 3600 | * | null | 1024 | null | 60000 | 64 | 'NONE' | 0 | '95p'
@mask id
SELECT * FROM system_schema.tables WHERE keyspace_name = 'cql_describe' AND table_name = 'dumped'
> rows (keyspace_name text | table_name text | additional_write_policy text | allow_auto_snapshot boolean | bloom_filter_fp_chance double | caching map<text, text> | cdc boolean | comment text | compaction map<text, text> | compression map<text, text> | crc_check_chance double | dclocal_read_repair_chance double | default_time_to_live int | extensions map<text, blob> | flags set<text> | gc_grace_seconds int | id uuid | incremental_backups boolean | max_index_interval int | memtable text | memtable_flush_period_in_ms int | min_index_interval int | read_repair text | read_repair_chance double | speculative_retry text)
>   'cql_describe' | 'dumped' | '99p' | null | 0.01 | {'keys': 'ALL', 'rows_per_partition': 'NONE'} | null | '' | {'class': 'org.apache.cassandra.db.compaction.TimeWindowCompactionStrategy', 'compaction_window_size': '1', 'compaction_window_unit': 'DAYS', 'max_threshold': '32', 'min_threshold': '4'} | {'enabled': 'false'} | 1 | 0 | 0 | {} | {'compound'} | 864000 | * | null | 2048 | null | 0 | 128 | 'BLOCKING' | 0 | '99p'
SELECT table_name, flags FROM system_schema.tables WHERE keyspace_name = 'cql_describe'
> rows (table_name text | flags set<text>)
>   'Quoted' | {'compound'}
>   'dumped' | {'compound'}
>   'plain' | {'compound'}
>   'tally' | {'compound', 'counter'}
>   'tuned' | {'compound'}
>   'wide' | {'compound'}
SELECT * FROM system_schema.columns WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | table_name text | column_name text | clustering_order text | column_name_bytes blob | kind text | position int | type text)
>   'cql_describe' | 'Quoted' | 'Key' | 'none' | 0x4b6579 | 'partition_key' | 0 | 'int'
>   'cql_describe' | 'Quoted' | 'a"b' | 'none' | 0x612262 | 'regular' | -1 | 'int'
>   'cql_describe' | 'Quoted' | 'key' | 'none' | 0x6b6579 | 'regular' | -1 | 'int'
>   'cql_describe' | 'Quoted' | 'select' | 'none' | 0x73656c656374 | 'regular' | -1 | 'int'
>   'cql_describe' | 'Quoted' | 'two words' | 'none' | 0x74776f20776f726473 | 'regular' | -1 | 'int'
>   'cql_describe' | 'dumped' | 'k' | 'none' | 0x6b | 'partition_key' | 0 | 'int'
>   'cql_describe' | 'plain' | 'k' | 'none' | 0x6b | 'partition_key' | 0 | 'int'
>   'cql_describe' | 'plain' | 'v' | 'none' | 0x76 | 'regular' | -1 | 'text'
>   'cql_describe' | 'tally' | 'k' | 'none' | 0x6b | 'partition_key' | 0 | 'int'
>   'cql_describe' | 'tally' | 'n' | 'none' | 0x6e | 'regular' | -1 | 'counter'
>   'cql_describe' | 'tuned' | 'k' | 'none' | 0x6b | 'partition_key' | 0 | 'int'
>   'cql_describe' | 'wide' | 'a' | 'none' | 0x61 | 'partition_key' | 1 | 'int'
>   'cql_describe' | 'wide' | 'b' | 'none' | 0x62 | 'partition_key' | 0 | 'text'
>   'cql_describe' | 'wide' | 'c' | 'asc' | 0x63 | 'clustering' | 1 | 'frozen<point>'
>   'cql_describe' | 'wide' | 'd' | 'desc' | 0x64 | 'clustering' | 0 | 'timeuuid'
>   'cql_describe' | 'wide' | 'e' | 'none' | 0x65 | 'regular' | -1 | 'vector<float, 2>'
>   'cql_describe' | 'wide' | 'p' | 'none' | 0x70 | 'regular' | -1 | 'point'
>   'cql_describe' | 'wide' | 's' | 'none' | 0x73 | 'static' | -1 | 'set<int>'
>   'cql_describe' | 'wide' | 'span' | 'none' | 0x7370616e | 'regular' | -1 | 'duration'
>   'cql_describe' | 'wide' | 't' | 'none' | 0x74 | 'regular' | -1 | 'frozen<tuple<int, frozen<list<int>>>>'
>   'cql_describe' | 'wide' | 'z' | 'none' | 0x7a | 'regular' | -1 | 'map<text, frozen<area>>'
SELECT * FROM system_schema.types WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | type_name text | field_names list<text> | field_types list<text>)
>   'cql_describe' | 'area' | ['corner', 'size'] | ['frozen<point>', 'double']
>   'cql_describe' | 'point' | ['x', 'Y'] | ['int', 'frozen<list<text>>']
SELECT * FROM system_schema.indexes WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | table_name text | index_name text | kind text | options map<text, text>)
>   'cql_describe' | 'plain' | 'plain_v_idx' | 'COMPOSITES' | {'target': 'v'}
>   'cql_describe' | 'wide' | 'ByKey' | 'COMPOSITES' | {'target': 'keys(z)'}
SELECT * FROM system_schema.views WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | view_name text | additional_write_policy text | allow_auto_snapshot boolean | base_table_id uuid | base_table_name text | bloom_filter_fp_chance double | caching map<text, text> | cdc boolean | comment text | compaction map<text, text> | compression map<text, text> | crc_check_chance double | dclocal_read_repair_chance double | default_time_to_live int | extensions map<text, blob> | gc_grace_seconds int | id uuid | include_all_columns boolean | incremental_backups boolean | max_index_interval int | memtable text | memtable_flush_period_in_ms int | min_index_interval int | read_repair text | read_repair_chance double | speculative_retry text | where_clause text)
SELECT * FROM system_schema.functions WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | function_name text | argument_types list<text> | argument_names list<text> | body text | called_on_null_input boolean | language text | return_type text)
SELECT * FROM system_schema.aggregates WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | aggregate_name text | argument_types list<text> | final_func text | initcond text | return_type text | state_func text | state_type text)
SELECT * FROM system_schema.triggers WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | table_name text | trigger_name text | options map<text, text>)
SELECT * FROM system_schema.dropped_columns WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | table_name text | column_name text | dropped_time timestamp | kind text | type text)
@page 2
SELECT table_name, column_name FROM system_schema.columns WHERE keyspace_name = 'cql_describe' AND table_name IN ('tally', 'plain')
> rows (table_name text | column_name text)
>   'plain' | 'k'
>   'plain' | 'v'
>   'tally' | 'k'
>   'tally' | 'n'
SELECT count(*) FROM system_schema.columns WHERE keyspace_name = 'cql_describe' AND table_name > 'tally'
> rows (count bigint)
>   11
SELECT column_name FROM system_schema.columns WHERE keyspace_name = 'cql_describe' AND kind = 'static' ALLOW FILTERING
> rows (column_name text)
>   's'
@bind 'cql_describe', 'plain'
SELECT column_name, type FROM system_schema.columns WHERE keyspace_name = ? AND table_name = ?
> prepared (keyspace_name text | table_name text) key [0] returns (column_name text | type text)
> rows (column_name text | type text)
>   'k' | 'int'
>   'v' | 'text'
SELECT JSON type_name, field_names FROM system_schema.types WHERE keyspace_name = 'cql_describe' LIMIT 1
> rows ([json] text)
>   '{"type_name": "area", "field_names": ["corner", "size"]}'
SELECT * FROM system_schema.missing
> error 0x2200 invalid
SELECT key, partitioner FROM system.local
> rows (key text | partitioner text)
>   'local' | 'org.apache.cassandra.dht.Murmur3Partitioner'
DESCRIBE TABLE plain
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'plain' | "CREATE TABLE cql_describe.plain (\n    k int PRIMARY KEY,\n    v text\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'index' | 'plain_v_idx' | 'CREATE INDEX plain_v_idx ON cql_describe.plain (v);'
DESCRIBE TABLE cql_describe.wide
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'wide' | "CREATE TABLE cql_describe.wide (\n    b text,\n    a int,\n    d timeuuid,\n    c frozen<point>,\n    s set<int> static,\n    e vector<float, 2>,\n    span duration,\n    t frozen<tuple<int, frozen<list<int>>>>,\n    p point,\n    z map<text, frozen<area>>,\n    PRIMARY KEY ((b, a), d, c)\n) WITH CLUSTERING ORDER BY (d DESC, c ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'index' | '"ByKey"' | 'CREATE INDEX "ByKey" ON cql_describe.wide (keys(z));'
DESCRIBE TABLE tuned
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'tuned' | "CREATE TABLE cql_describe.tuned (\n    k int PRIMARY KEY\n) WITH additional_write_policy = 'NEVER'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.1\n    AND caching = {'keys': 'NONE', 'rows_per_partition': '10'}\n    AND cdc = false\n    AND comment = 'it''s; tuned'\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.LeveledCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4', 'sstable_size_in_mb': '100'}\n    AND compression = {'chunk_length_in_kb': '64', 'class': 'org.apache.cassandra.io.compress.ZstdCompressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 0.5\n    AND default_time_to_live = 86400\n    AND extensions = {}\n    AND gc_grace_seconds = 3600\n    AND incremental_backups = true\n    AND max_index_interval = 1024\n    AND memtable_flush_period_in_ms = 60000\n    AND min_index_interval = 64\n    AND read_repair = 'NONE'\n    AND speculative_retry = '95p';"
DESCRIBE TABLE dumped
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'dumped' | "CREATE TABLE cql_describe.dumped (\n    k int PRIMARY KEY\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.TimeWindowCompactionStrategy', 'compaction_window_size': '1', 'compaction_window_unit': 'DAYS', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'enabled': 'false'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE TABLE "Quoted"
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | '"Quoted"' | "CREATE TABLE cql_describe.\"Quoted\" (\n    \"Key\" int PRIMARY KEY,\n    \"a\"\"b\" int,\n    key int,\n    \"select\" int,\n    \"two words\" int\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE TABLE tally
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'tally' | "CREATE TABLE cql_describe.tally (\n    k int PRIMARY KEY,\n    n counter\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE TYPE point
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'type' | 'point' | "CREATE TYPE cql_describe.point (\n    x int,\n    \"Y\" frozen<list<text>>\n);"
DESCRIBE TYPE area
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'type' | 'area' | "CREATE TYPE cql_describe.area (\n    corner frozen<point>,\n    size double\n);"
DESCRIBE INDEX plain_v_idx
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'index' | 'plain_v_idx' | 'CREATE INDEX plain_v_idx ON cql_describe.plain (v);'
DESCRIBE INDEX "ByKey"
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'index' | '"ByKey"' | 'CREATE INDEX "ByKey" ON cql_describe.wide (keys(z));'
DESCRIBE TABLES
> rows (keyspace_name text | type text | name text)
>   'cql_describe' | 'table' | 'dumped'
>   'cql_describe' | 'table' | 'plain'
>   'cql_describe' | 'table' | '"Quoted"'
>   'cql_describe' | 'table' | 'tally'
>   'cql_describe' | 'table' | 'tuned'
>   'cql_describe' | 'table' | 'wide'
DESCRIBE TYPES
> rows (keyspace_name text | type text | name text)
>   'cql_describe' | 'type' | 'area'
>   'cql_describe' | 'type' | 'point'
DESCRIBE FUNCTIONS
> rows (keyspace_name text | type text | name text)
DESCRIBE AGGREGATES
> rows (keyspace_name text | type text | name text)
DESCRIBE ONLY KEYSPACE
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'keyspace' | 'cql_describe' | 'CREATE KEYSPACE cql_describe WITH replication = {''class'': ''SimpleStrategy'', ''replication_factor'': ''1''}  AND durable_writes = true;'
DESCRIBE cql_describe.plain_v_idx
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'index' | 'plain_v_idx' | 'CREATE INDEX plain_v_idx ON cql_describe.plain (v);'
DESCRIBE tally
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'tally' | "CREATE TABLE cql_describe.tally (\n    k int PRIMARY KEY,\n    n counter\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE TABLE missing
> error 0x2200 invalid
DESCRIBE TYPE missing
> error 0x2200 invalid
DESCRIBE INDEX missing
> error 0x2200 invalid
DESCRIBE MATERIALIZED VIEW plain
> error 0x2200 invalid
DESCRIBE KEYSPACE nowhere
> error 0x2200 invalid
DESCRIBE nowhere.t
> error 0x2200 invalid
DESCRIBE missing
> error 0x2200 invalid
DESCRIBE
> error 0x2000 syntax
ALTER TABLE plain ADD added list<int>
> schema UPDATED TABLE cql_describe.plain
ALTER TABLE plain WITH compaction = {'class': 'UnifiedCompactionStrategy'} AND comment = 'altered'
> schema UPDATED TABLE cql_describe.plain
DESC TABLE plain
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'table' | 'plain' | "CREATE TABLE cql_describe.plain (\n    k int PRIMARY KEY,\n    v text,\n    added list<int>\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = 'altered'\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.UnifiedCompactionStrategy'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'index' | 'plain_v_idx' | 'CREATE INDEX plain_v_idx ON cql_describe.plain (v);'
ALTER TABLE plain DROP added
> schema UPDATED TABLE cql_describe.plain
@mask dropped_time
SELECT * FROM system_schema.dropped_columns WHERE keyspace_name = 'cql_describe'
> rows (keyspace_name text | table_name text | column_name text | dropped_time timestamp | kind text | type text)
>   'cql_describe' | 'plain' | 'added' | * | 'regular' | 'list<int>'
DROP TABLE tuned
> schema DROPPED TABLE cql_describe.tuned
DROP TABLE dumped
> schema DROPPED TABLE cql_describe.dumped
DROP TABLE "Quoted"
> schema DROPPED TABLE cql_describe.Quoted
@page 2
DESCRIBE KEYSPACE cql_describe
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_describe' | 'keyspace' | 'cql_describe' | 'CREATE KEYSPACE cql_describe WITH replication = {''class'': ''SimpleStrategy'', ''replication_factor'': ''1''}  AND durable_writes = true;'
>   'cql_describe' | 'type' | 'point' | "CREATE TYPE cql_describe.point (\n    x int,\n    \"Y\" frozen<list<text>>\n);"
>   'cql_describe' | 'type' | 'area' | "CREATE TYPE cql_describe.area (\n    corner frozen<point>,\n    size double\n);"
>   'cql_describe' | 'table' | 'plain' | "CREATE TABLE cql_describe.plain (\n    k int PRIMARY KEY,\n    v text\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = 'altered'\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.UnifiedCompactionStrategy'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'index' | 'plain_v_idx' | 'CREATE INDEX plain_v_idx ON cql_describe.plain (v);'
>   'cql_describe' | 'table' | 'tally' | "CREATE TABLE cql_describe.tally (\n    k int PRIMARY KEY,\n    n counter\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'table' | 'wide' | "CREATE TABLE cql_describe.wide (\n    b text,\n    a int,\n    d timeuuid,\n    c frozen<point>,\n    s set<int> static,\n    e vector<float, 2>,\n    span duration,\n    t frozen<tuple<int, frozen<list<int>>>>,\n    p point,\n    z map<text, frozen<area>>,\n    PRIMARY KEY ((b, a), d, c)\n) WITH CLUSTERING ORDER BY (d DESC, c ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_describe' | 'index' | '"ByKey"' | 'CREATE INDEX "ByKey" ON cql_describe.wide (keys(z));'
