# The system tables' own columns, and the forms of DESCRIBE that need views or no keyspace's mode.
@ordered
SELECT table_name, column_name, kind, position, type FROM system_schema.columns WHERE keyspace_name = 'system_schema'
> rows (table_name text | column_name text | kind text | position int | type text)
>   'aggregates' | 'aggregate_name' | 'clustering' | 0 | 'text'
>   'aggregates' | 'argument_types' | 'clustering' | 1 | 'frozen<list<text>>'
>   'aggregates' | 'final_func' | 'regular' | -1 | 'text'
>   'aggregates' | 'initcond' | 'regular' | -1 | 'text'
>   'aggregates' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'aggregates' | 'return_type' | 'regular' | -1 | 'text'
>   'aggregates' | 'state_func' | 'regular' | -1 | 'text'
>   'aggregates' | 'state_type' | 'regular' | -1 | 'text'
>   'column_masks' | 'column_name' | 'clustering' | 1 | 'text'
>   'column_masks' | 'function_argument_nulls' | 'regular' | -1 | 'frozen<list<boolean>>'
>   'column_masks' | 'function_argument_types' | 'regular' | -1 | 'frozen<list<text>>'
>   'column_masks' | 'function_argument_values' | 'regular' | -1 | 'frozen<list<text>>'
>   'column_masks' | 'function_keyspace' | 'regular' | -1 | 'text'
>   'column_masks' | 'function_name' | 'regular' | -1 | 'text'
>   'column_masks' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'column_masks' | 'table_name' | 'clustering' | 0 | 'text'
>   'columns' | 'clustering_order' | 'regular' | -1 | 'text'
>   'columns' | 'column_name' | 'clustering' | 1 | 'text'
>   'columns' | 'column_name_bytes' | 'regular' | -1 | 'blob'
>   'columns' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'columns' | 'kind' | 'regular' | -1 | 'text'
>   'columns' | 'position' | 'regular' | -1 | 'int'
>   'columns' | 'table_name' | 'clustering' | 0 | 'text'
>   'columns' | 'type' | 'regular' | -1 | 'text'
>   'dropped_columns' | 'column_name' | 'clustering' | 1 | 'text'
>   'dropped_columns' | 'dropped_time' | 'regular' | -1 | 'timestamp'
>   'dropped_columns' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'dropped_columns' | 'kind' | 'regular' | -1 | 'text'
>   'dropped_columns' | 'table_name' | 'clustering' | 0 | 'text'
>   'dropped_columns' | 'type' | 'regular' | -1 | 'text'
>   'functions' | 'argument_names' | 'regular' | -1 | 'frozen<list<text>>'
>   'functions' | 'argument_types' | 'clustering' | 1 | 'frozen<list<text>>'
>   'functions' | 'body' | 'regular' | -1 | 'text'
>   'functions' | 'called_on_null_input' | 'regular' | -1 | 'boolean'
>   'functions' | 'function_name' | 'clustering' | 0 | 'text'
>   'functions' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'functions' | 'language' | 'regular' | -1 | 'text'
>   'functions' | 'return_type' | 'regular' | -1 | 'text'
>   'indexes' | 'index_name' | 'clustering' | 1 | 'text'
>   'indexes' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'indexes' | 'kind' | 'regular' | -1 | 'text'
>   'indexes' | 'options' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'indexes' | 'table_name' | 'clustering' | 0 | 'text'
>   'keyspaces' | 'durable_writes' | 'regular' | -1 | 'boolean'
>   'keyspaces' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'keyspaces' | 'replication' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'tables' | 'additional_write_policy' | 'regular' | -1 | 'text'
>   'tables' | 'allow_auto_snapshot' | 'regular' | -1 | 'boolean'
>   'tables' | 'bloom_filter_fp_chance' | 'regular' | -1 | 'double'
>   'tables' | 'caching' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'tables' | 'cdc' | 'regular' | -1 | 'boolean'
>   'tables' | 'comment' | 'regular' | -1 | 'text'
>   'tables' | 'compaction' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'tables' | 'compression' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'tables' | 'crc_check_chance' | 'regular' | -1 | 'double'
>   'tables' | 'dclocal_read_repair_chance' | 'regular' | -1 | 'double'
>   'tables' | 'default_time_to_live' | 'regular' | -1 | 'int'
>   'tables' | 'extensions' | 'regular' | -1 | 'frozen<map<text, blob>>'
>   'tables' | 'flags' | 'regular' | -1 | 'frozen<set<text>>'
>   'tables' | 'gc_grace_seconds' | 'regular' | -1 | 'int'
>   'tables' | 'id' | 'regular' | -1 | 'uuid'
>   'tables' | 'incremental_backups' | 'regular' | -1 | 'boolean'
>   'tables' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'tables' | 'max_index_interval' | 'regular' | -1 | 'int'
>   'tables' | 'memtable' | 'regular' | -1 | 'text'
>   'tables' | 'memtable_flush_period_in_ms' | 'regular' | -1 | 'int'
>   'tables' | 'min_index_interval' | 'regular' | -1 | 'int'
>   'tables' | 'read_repair' | 'regular' | -1 | 'text'
>   'tables' | 'read_repair_chance' | 'regular' | -1 | 'double'
>   'tables' | 'speculative_retry' | 'regular' | -1 | 'text'
>   'tables' | 'table_name' | 'clustering' | 0 | 'text'
>   'triggers' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'triggers' | 'options' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'triggers' | 'table_name' | 'clustering' | 0 | 'text'
>   'triggers' | 'trigger_name' | 'clustering' | 1 | 'text'
>   'types' | 'field_names' | 'regular' | -1 | 'frozen<list<text>>'
>   'types' | 'field_types' | 'regular' | -1 | 'frozen<list<text>>'
>   'types' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'types' | 'type_name' | 'clustering' | 0 | 'text'
>   'views' | 'additional_write_policy' | 'regular' | -1 | 'text'
>   'views' | 'allow_auto_snapshot' | 'regular' | -1 | 'boolean'
>   'views' | 'base_table_id' | 'regular' | -1 | 'uuid'
>   'views' | 'base_table_name' | 'regular' | -1 | 'text'
>   'views' | 'bloom_filter_fp_chance' | 'regular' | -1 | 'double'
>   'views' | 'caching' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'views' | 'cdc' | 'regular' | -1 | 'boolean'
>   'views' | 'comment' | 'regular' | -1 | 'text'
>   'views' | 'compaction' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'views' | 'compression' | 'regular' | -1 | 'frozen<map<text, text>>'
>   'views' | 'crc_check_chance' | 'regular' | -1 | 'double'
>   'views' | 'dclocal_read_repair_chance' | 'regular' | -1 | 'double'
>   'views' | 'default_time_to_live' | 'regular' | -1 | 'int'
>   'views' | 'extensions' | 'regular' | -1 | 'frozen<map<text, blob>>'
>   'views' | 'gc_grace_seconds' | 'regular' | -1 | 'int'
>   'views' | 'id' | 'regular' | -1 | 'uuid'
>   'views' | 'include_all_columns' | 'regular' | -1 | 'boolean'
>   'views' | 'incremental_backups' | 'regular' | -1 | 'boolean'
>   'views' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'views' | 'max_index_interval' | 'regular' | -1 | 'int'
>   'views' | 'memtable' | 'regular' | -1 | 'text'
>   'views' | 'memtable_flush_period_in_ms' | 'regular' | -1 | 'int'
>   'views' | 'min_index_interval' | 'regular' | -1 | 'int'
>   'views' | 'read_repair' | 'regular' | -1 | 'text'
>   'views' | 'read_repair_chance' | 'regular' | -1 | 'double'
>   'views' | 'speculative_retry' | 'regular' | -1 | 'text'
>   'views' | 'view_name' | 'clustering' | 0 | 'text'
>   'views' | 'where_clause' | 'regular' | -1 | 'text'
SELECT table_name, column_name, kind, position, type FROM system_schema.columns WHERE keyspace_name = 'system'
  AND table_name IN ('local', 'peers', 'peers_v2', 'size_estimates', 'table_estimates', 'built_views', 'IndexInfo')
> rows (table_name text | column_name text | kind text | position int | type text)
>   'IndexInfo' | 'index_name' | 'clustering' | 0 | 'text'
>   'IndexInfo' | 'table_name' | 'partition_key' | 0 | 'text'
>   'IndexInfo' | 'value' | 'regular' | -1 | 'blob'
>   'built_views' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'built_views' | 'status_replicated' | 'regular' | -1 | 'boolean'
>   'built_views' | 'view_name' | 'clustering' | 0 | 'text'
>   'local' | 'bootstrapped' | 'regular' | -1 | 'text'
>   'local' | 'broadcast_address' | 'regular' | -1 | 'inet'
>   'local' | 'broadcast_port' | 'regular' | -1 | 'int'
>   'local' | 'cluster_name' | 'regular' | -1 | 'text'
>   'local' | 'cql_version' | 'regular' | -1 | 'text'
>   'local' | 'data_center' | 'regular' | -1 | 'text'
>   'local' | 'gossip_generation' | 'regular' | -1 | 'int'
>   'local' | 'host_id' | 'regular' | -1 | 'uuid'
>   'local' | 'key' | 'partition_key' | 0 | 'text'
>   'local' | 'listen_address' | 'regular' | -1 | 'inet'
>   'local' | 'listen_port' | 'regular' | -1 | 'int'
>   'local' | 'native_protocol_version' | 'regular' | -1 | 'text'
>   'local' | 'partitioner' | 'regular' | -1 | 'text'
>   'local' | 'rack' | 'regular' | -1 | 'text'
>   'local' | 'release_version' | 'regular' | -1 | 'text'
>   'local' | 'rpc_address' | 'regular' | -1 | 'inet'
>   'local' | 'rpc_port' | 'regular' | -1 | 'int'
>   'local' | 'schema_version' | 'regular' | -1 | 'uuid'
>   'local' | 'tokens' | 'regular' | -1 | 'set<text>'
>   'local' | 'truncated_at' | 'regular' | -1 | 'map<uuid, blob>'
>   'peers' | 'data_center' | 'regular' | -1 | 'text'
>   'peers' | 'host_id' | 'regular' | -1 | 'uuid'
>   'peers' | 'peer' | 'partition_key' | 0 | 'inet'
>   'peers' | 'preferred_ip' | 'regular' | -1 | 'inet'
>   'peers' | 'rack' | 'regular' | -1 | 'text'
>   'peers' | 'release_version' | 'regular' | -1 | 'text'
>   'peers' | 'rpc_address' | 'regular' | -1 | 'inet'
>   'peers' | 'schema_version' | 'regular' | -1 | 'uuid'
>   'peers' | 'tokens' | 'regular' | -1 | 'set<text>'
>   'peers_v2' | 'data_center' | 'regular' | -1 | 'text'
>   'peers_v2' | 'host_id' | 'regular' | -1 | 'uuid'
>   'peers_v2' | 'native_address' | 'regular' | -1 | 'inet'
>   'peers_v2' | 'native_port' | 'regular' | -1 | 'int'
>   'peers_v2' | 'peer' | 'partition_key' | 0 | 'inet'
>   'peers_v2' | 'peer_port' | 'clustering' | 0 | 'int'
>   'peers_v2' | 'preferred_ip' | 'regular' | -1 | 'inet'
>   'peers_v2' | 'preferred_port' | 'regular' | -1 | 'int'
>   'peers_v2' | 'rack' | 'regular' | -1 | 'text'
>   'peers_v2' | 'release_version' | 'regular' | -1 | 'text'
>   'peers_v2' | 'schema_version' | 'regular' | -1 | 'uuid'
>   'peers_v2' | 'tokens' | 'regular' | -1 | 'set<text>'
>   'size_estimates' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'size_estimates' | 'mean_partition_size' | 'regular' | -1 | 'bigint'
>   'size_estimates' | 'partitions_count' | 'regular' | -1 | 'bigint'
>   'size_estimates' | 'range_end' | 'clustering' | 2 | 'text'
>   'size_estimates' | 'range_start' | 'clustering' | 1 | 'text'
>   'size_estimates' | 'table_name' | 'clustering' | 0 | 'text'
>   'table_estimates' | 'keyspace_name' | 'partition_key' | 0 | 'text'
>   'table_estimates' | 'mean_partition_size' | 'regular' | -1 | 'bigint'
>   'table_estimates' | 'partitions_count' | 'regular' | -1 | 'bigint'
>   'table_estimates' | 'range_end' | 'clustering' | 3 | 'text'
>   'table_estimates' | 'range_start' | 'clustering' | 2 | 'text'
>   'table_estimates' | 'range_type' | 'clustering' | 1 | 'text'
>   'table_estimates' | 'table_name' | 'clustering' | 0 | 'text'
SELECT table_name, column_name, kind, position, type FROM system_schema.columns WHERE keyspace_name = 'system_traces'
> rows (table_name text | column_name text | kind text | position int | type text)
>   'events' | 'activity' | 'regular' | -1 | 'text'
>   'events' | 'event_id' | 'clustering' | 0 | 'timeuuid'
>   'events' | 'session_id' | 'partition_key' | 0 | 'uuid'
>   'events' | 'source' | 'regular' | -1 | 'inet'
>   'events' | 'source_elapsed' | 'regular' | -1 | 'int'
>   'events' | 'source_port' | 'regular' | -1 | 'int'
>   'events' | 'thread' | 'regular' | -1 | 'text'
>   'sessions' | 'client' | 'regular' | -1 | 'inet'
>   'sessions' | 'command' | 'regular' | -1 | 'text'
>   'sessions' | 'coordinator' | 'regular' | -1 | 'inet'
>   'sessions' | 'coordinator_port' | 'regular' | -1 | 'int'
>   'sessions' | 'duration' | 'regular' | -1 | 'int'
>   'sessions' | 'parameters' | 'regular' | -1 | 'map<text, text>'
>   'sessions' | 'request' | 'regular' | -1 | 'text'
>   'sessions' | 'session_id' | 'partition_key' | 0 | 'uuid'
>   'sessions' | 'started_at' | 'regular' | -1 | 'timestamp'
SELECT * FROM system_virtual_schema.columns WHERE keyspace_name = 'system_virtual_schema'
> rows (keyspace_name text | table_name text | column_name text | clustering_order text | column_name_bytes blob | kind text | position int | type text)
>   'system_virtual_schema' | 'columns' | 'clustering_order' | 'none' | 0x636c7573746572696e675f6f72646572 | 'regular' | -1 | 'text'
>   'system_virtual_schema' | 'columns' | 'column_name' | 'asc' | 0x636f6c756d6e5f6e616d65 | 'clustering' | 1 | 'text'
>   'system_virtual_schema' | 'columns' | 'column_name_bytes' | 'none' | 0x636f6c756d6e5f6e616d655f6279746573 | 'regular' | -1 | 'blob'
>   'system_virtual_schema' | 'columns' | 'keyspace_name' | 'none' | 0x6b657973706163655f6e616d65 | 'partition_key' | 0 | 'text'
>   'system_virtual_schema' | 'columns' | 'kind' | 'none' | 0x6b696e64 | 'regular' | -1 | 'text'
>   'system_virtual_schema' | 'columns' | 'position' | 'none' | 0x706f736974696f6e | 'regular' | -1 | 'int'
>   'system_virtual_schema' | 'columns' | 'table_name' | 'asc' | 0x7461626c655f6e616d65 | 'clustering' | 0 | 'text'
>   'system_virtual_schema' | 'columns' | 'type' | 'none' | 0x74797065 | 'regular' | -1 | 'text'
>   'system_virtual_schema' | 'keyspaces' | 'keyspace_name' | 'none' | 0x6b657973706163655f6e616d65 | 'partition_key' | 0 | 'text'
>   'system_virtual_schema' | 'tables' | 'comment' | 'none' | 0x636f6d6d656e74 | 'regular' | -1 | 'text'
>   'system_virtual_schema' | 'tables' | 'keyspace_name' | 'none' | 0x6b657973706163655f6e616d65 | 'partition_key' | 0 | 'text'
>   'system_virtual_schema' | 'tables' | 'table_name' | 'asc' | 0x7461626c655f6e616d65 | 'clustering' | 0 | 'text'
SELECT table_name FROM system_virtual_schema.tables WHERE keyspace_name = 'system_virtual_schema'
> rows (table_name text)
>   'columns'
>   'keyspaces'
>   'tables'
SELECT * FROM system_schema.keyspaces WHERE keyspace_name IN ('system', 'system_schema', 'system_virtual_schema')
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'system' | true | {'class': 'org.apache.cassandra.locator.LocalStrategy'}
>   'system_schema' | true | {'class': 'org.apache.cassandra.locator.LocalStrategy'}
SELECT bootstrapped, cql_version, data_center, native_protocol_version, rack FROM system.local WHERE key = 'local'
> rows (bootstrapped text | cql_version text | data_center text | native_protocol_version text | rack text)
>   'COMPLETED' | '3.4.7' | 'datacenter1' | '5' | 'rack1'
SELECT key FROM system.local WHERE key = 'other'
> rows (key text)
SELECT * FROM system.peers
> rows (peer inet | data_center text | host_id uuid | preferred_ip inet | rack text | release_version text | rpc_address inet | schema_version uuid | tokens set<text>)
SELECT * FROM system.peers_v2 WHERE peer = '127.0.0.9' AND peer_port = 7000
> rows (peer inet | peer_port int | data_center text | host_id uuid | native_address inet | native_port int | preferred_ip inet | preferred_port int | rack text | release_version text | schema_version uuid | tokens set<text>)
SELECT * FROM system.size_estimates WHERE keyspace_name = 'cql_system' AND table_name = 'missing'
> rows (keyspace_name text | table_name text | range_start text | range_end text | mean_partition_size bigint | partitions_count bigint)
CREATE TYPE z (a int, loose list<int>)
> schema CREATED TYPE cql_system.z
CREATE TYPE b (inner frozen<z>)
> schema CREATED TYPE cql_system.b
CREATE TYPE c (a int)
> schema CREATED TYPE cql_system.c
CREATE TYPE a (inner map<int, frozen<b>>)
> schema CREATED TYPE cql_system.a
CREATE TABLE t (k int, c int, v int, f frozen<list<int>>, l list<int>, m map<int, int>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_system.t
CREATE MATERIALIZED VIEW by_c AS SELECT k, c, l, v FROM t WHERE k IS NOT NULL AND c IS NOT NULL PRIMARY KEY (c, k)
> schema CREATED TABLE cql_system.by_c
CREATE INDEX attached ON t (v) USING 'sai'
> schema UPDATED TABLE cql_system.t
CREATE INDEX ON t (FULL(f))
> schema UPDATED TABLE cql_system.t
CREATE INDEX ON t (l)
> schema UPDATED TABLE cql_system.t
CREATE INDEX ON t (ENTRIES(m))
> schema UPDATED TABLE cql_system.t
CREATE TABLE type (k int PRIMARY KEY)
> schema CREATED TABLE cql_system.type
@eventually
SELECT * FROM system."IndexInfo" WHERE table_name = 'cql_system'
> rows (table_name text | index_name text | value blob)
>   'cql_system' | 'attached' | null
>   'cql_system' | 't_f_idx' | null
>   'cql_system' | 't_l_idx' | null
>   'cql_system' | 't_m_idx' | null
@eventually
SELECT view_name FROM system.built_views WHERE keyspace_name = 'cql_system'
> rows (view_name text)
>   'by_c'
SELECT * FROM system_schema.types WHERE keyspace_name = 'cql_system'
> rows (keyspace_name text | type_name text | field_names list<text> | field_types list<text>)
>   'cql_system' | 'a' | ['inner'] | ['map<int, frozen<b>>']
>   'cql_system' | 'b' | ['inner'] | ['frozen<z>']
>   'cql_system' | 'c' | ['a'] | ['int']
>   'cql_system' | 'z' | ['a', 'loose'] | ['int', 'list<int>']
SELECT * FROM system_schema.indexes WHERE keyspace_name = 'cql_system' AND table_name = 't'
> rows (keyspace_name text | table_name text | index_name text | kind text | options map<text, text>)
>   'cql_system' | 't' | 'attached' | 'CUSTOM' | {'class_name': 'sai', 'target': 'v'}
>   'cql_system' | 't' | 't_f_idx' | 'COMPOSITES' | {'target': 'full(f)'}
>   'cql_system' | 't' | 't_l_idx' | 'COMPOSITES' | {'target': 'values(l)'}
>   'cql_system' | 't' | 't_m_idx' | 'COMPOSITES' | {'target': 'entries(m)'}
@page 2
SELECT column_name FROM system_schema.columns WHERE keyspace_name = 'cql_system' AND table_name = 't' ORDER BY table_name DESC
> rows (column_name text)
>   'v'
>   'm'
>   'l'
>   'k'
>   'f'
>   'c'
SELECT DISTINCT keyspace_name FROM system_schema.tables WHERE keyspace_name = 'cql_system'
> rows (keyspace_name text)
>   'cql_system'
@page 4
DESCRIBE COLUMNFAMILY t
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'table' | 't' | "CREATE TABLE cql_system.t (\n    k int,\n    c int,\n    f frozen<list<int>>,\n    v int,\n    l list<int>,\n    m map<int, int>,\n    PRIMARY KEY (k, c)\n) WITH CLUSTERING ORDER BY (c ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
>   'cql_system' | 'index' | 'attached' | 'CREATE CUSTOM INDEX attached ON cql_system.t (v) USING ''sai'';'
>   'cql_system' | 'index' | 't_f_idx' | 'CREATE INDEX t_f_idx ON cql_system.t (full(f));'
>   'cql_system' | 'index' | 't_l_idx' | 'CREATE INDEX t_l_idx ON cql_system.t (values(l));'
>   'cql_system' | 'index' | 't_m_idx' | 'CREATE INDEX t_m_idx ON cql_system.t (entries(m));'
>   'cql_system' | 'materialized_view' | 'by_c' | "CREATE MATERIALIZED VIEW cql_system.by_c AS\n    SELECT c, k, l, v\n    FROM cql_system.t\n    WHERE k IS NOT NULL AND c IS NOT NULL\n    PRIMARY KEY (c, k)\n WITH CLUSTERING ORDER BY (k ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE by_c
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'materialized_view' | 'by_c' | "CREATE MATERIALIZED VIEW cql_system.by_c AS\n    SELECT c, k, l, v\n    FROM cql_system.t\n    WHERE k IS NOT NULL AND c IS NOT NULL\n    PRIMARY KEY (c, k)\n WITH CLUSTERING ORDER BY (k ASC)\n    AND additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE type
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'table' | 'type' | "CREATE TABLE cql_system.type (\n    k int PRIMARY KEY\n) WITH additional_write_policy = '99p'\n    AND allow_auto_snapshot = true\n    AND bloom_filter_fp_chance = 0.01\n    AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}\n    AND cdc = false\n    AND comment = ''\n    AND compaction = {'class': 'org.apache.cassandra.db.compaction.SizeTieredCompactionStrategy', 'max_threshold': '32', 'min_threshold': '4'}\n    AND compression = {'chunk_length_in_kb': '16', 'class': 'org.apache.cassandra.io.compress.LZ4Compressor'}\n    AND memtable = 'default'\n    AND crc_check_chance = 1.0\n    AND default_time_to_live = 0\n    AND extensions = {}\n    AND gc_grace_seconds = 864000\n    AND incremental_backups = true\n    AND max_index_interval = 2048\n    AND memtable_flush_period_in_ms = 0\n    AND min_index_interval = 128\n    AND read_repair = 'BLOCKING'\n    AND speculative_retry = '99p';"
DESCRIBE TYPE z
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'type' | 'z' | "CREATE TYPE cql_system.z (\n    a int,\n    loose list<int>\n);"
@page 1
DESC TYPES WITH INTERNALS
> rows (keyspace_name text | type text | name text)
>   'cql_system' | 'type' | 'a'
>   'cql_system' | 'type' | 'b'
>   'cql_system' | 'type' | 'c'
>   'cql_system' | 'type' | 'z'
DESCRIBE COLUMNFAMILIES
> rows (keyspace_name text | type text | name text)
>   'cql_system' | 'table' | 't'
>   'cql_system' | 'table' | 'type'
@mask create_statement
DESCRIBE cql_system
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'keyspace' | 'cql_system' | *
>   'cql_system' | 'type' | 'z' | *
>   'cql_system' | 'type' | 'b' | *
>   'cql_system' | 'type' | 'a' | *
>   'cql_system' | 'type' | 'c' | *
>   'cql_system' | 'table' | 't' | *
>   'cql_system' | 'index' | 'attached' | *
>   'cql_system' | 'index' | 't_f_idx' | *
>   'cql_system' | 'index' | 't_l_idx' | *
>   'cql_system' | 'index' | 't_m_idx' | *
>   'cql_system' | 'materialized_view' | 'by_c' | *
>   'cql_system' | 'table' | 'type' | *
@mask create_statement
DESCRIBE KEYSPACE WITH INTERNALS
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_system' | 'keyspace' | 'cql_system' | *
>   'cql_system' | 'type' | 'z' | *
>   'cql_system' | 'type' | 'b' | *
>   'cql_system' | 'type' | 'a' | *
>   'cql_system' | 'type' | 'c' | *
>   'cql_system' | 'table' | 't' | *
>   'cql_system' | 'index' | 'attached' | *
>   'cql_system' | 'index' | 't_f_idx' | *
>   'cql_system' | 'index' | 't_l_idx' | *
>   'cql_system' | 'index' | 't_m_idx' | *
>   'cql_system' | 'materialized_view' | 'by_c' | *
>   'cql_system' | 'table' | 'type' | *
@mask create_statement
DESCRIBE KEYSPACE system_schema
> rows (keyspace_name text | type text | name text | create_statement text)
>   'system_schema' | 'keyspace' | 'system_schema' | *
>   'system_schema' | 'table' | 'aggregates' | *
>   'system_schema' | 'table' | 'column_masks' | *
>   'system_schema' | 'table' | 'columns' | *
>   'system_schema' | 'table' | 'dropped_columns' | *
>   'system_schema' | 'table' | 'functions' | *
>   'system_schema' | 'table' | 'indexes' | *
>   'system_schema' | 'table' | 'keyspaces' | *
>   'system_schema' | 'table' | 'tables' | *
>   'system_schema' | 'table' | 'triggers' | *
>   'system_schema' | 'table' | 'types' | *
>   'system_schema' | 'table' | 'views' | *
@mask cluster snitch range_ownership
DESCRIBE CLUSTER
> rows (cluster text | partitioner text | snitch text | range_ownership map<text, list<text>>)
>   * | 'Murmur3Partitioner' | * | *
@prepare
DESCRIBE TABLE t
> prepared () key [] returns ()
DESCRIBE a
> error 0x2200 invalid
DESCRIBE TABLE by_c
> error 0x2200 invalid
DESCRIBE FUNCTION f
> error 0x2200 invalid
DESCRIBE AGGREGATE cql_system.f
> error 0x2200 invalid
DESCRIBE cql_system.tables
> error 0x2200 invalid
DESCRIBE cluster.t
> error 0x2000 syntax
DESCRIBE SCHEMA cql_system
> error 0x2000 syntax
DESCRIBE FULL
> error 0x2000 syntax
DESCRIBE ONLY t
> error 0x2000 syntax
DESCRIBE TABLE
> error 0x2000 syntax
DESCRIBE TABLE t WITH
> error 0x2000 syntax
