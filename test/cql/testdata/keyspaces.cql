# CREATE, ALTER and DROP KEYSPACE, and USE.
DROP KEYSPACE IF EXISTS cql_keyspaces_other
> void
CREATE KEYSPACE cql_keyspaces_other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': '1'} AND durable_writes = true
> schema CREATED KEYSPACE cql_keyspaces_other
CREATE KEYSPACE cql_keyspaces_other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
> error 0x2400 already exists
CREATE KEYSPACE IF NOT EXISTS cql_keyspaces_other WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
> void
SELECT * FROM system_schema.keyspaces WHERE keyspace_name = 'cql_keyspaces_other'
> rows (keyspace_name text | durable_writes boolean | replication map<text, text>)
>   'cql_keyspaces_other' | true | {'class': 'org.apache.cassandra.locator.SimpleStrategy', 'replication_factor': '1'}
DESCRIBE ONLY KEYSPACE cql_keyspaces_other
> rows (keyspace_name text | type text | name text | create_statement text)
>   'cql_keyspaces_other' | 'keyspace' | 'cql_keyspaces_other' | 'CREATE KEYSPACE cql_keyspaces_other WITH replication = {''class'': ''SimpleStrategy'', ''replication_factor'': ''1''}  AND durable_writes = true;'
CREATE KEYSPACE cql_keyspaces_bad
> error 0x2000 syntax
CREATE KEYSPACE cql_keyspaces_bad WITH durable_writes = true
> error 0x2200 invalid
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'replication_factor': 1}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'Missing'}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 'one'}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'SimpleStrategy', 'replication_factor': -1}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1, 'extra': 1}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'NetworkTopologyStrategy', 'no_such_place': 1}
> error 0x2300 configuration
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'LocalStrategy'}
> error 0x2200 invalid
CREATE KEYSPACE cql_keyspaces_bad WITH replication = 'SimpleStrategy'
> error 0x2000 syntax
CREATE KEYSPACE cql_keyspaces_bad WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1} AND nonsense = 1
> error 0x2000 syntax
CREATE KEYSPACE "not-a-name" WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
> error 0x2200 invalid
CREATE TABLE t (k int PRIMARY KEY, v text)
> schema CREATED TABLE cql_keyspaces.t
CREATE TYPE mine (a int)
> schema CREATED TYPE cql_keyspaces.mine
CREATE TABLE cql_keyspaces_other.t (k int PRIMARY KEY, v text)
> schema CREATED TABLE cql_keyspaces_other.t
CREATE TABLE cql_keyspaces_other.bad (k int PRIMARY KEY, v frozen<cql_keyspaces.mine>)
> error 0x2200 invalid
INSERT INTO t (k, v) VALUES (1, 'first')
> void
INSERT INTO cql_keyspaces_other.t (k, v) VALUES (1, 'other')
> void
@bind 1
SELECT v FROM t WHERE k = ?
> prepared (k int) key [0] returns (v text)
> rows (v text)
>   'first'
USE CQL_Keyspaces_Other
> keyspace cql_keyspaces_other
SELECT * FROM t
> rows (k int | v text)
>   1 | 'other'
@bind 1
SELECT v FROM t WHERE k = ?
> prepared (k int) key [0] returns (v text)
> rows (v text)
>   'other'
SELECT * FROM cql_keyspaces.t
> rows (k int | v text)
>   1 | 'first'
USE nowhere
> error 0x2200 invalid
USE "CQL_keyspaces"
> error 0x2200 invalid
USE
> error 0x2000 syntax
SELECT * FROM t
> rows (k int | v text)
>   1 | 'other'
ALTER KEYSPACE cql_keyspaces_other WITH durable_writes = false
> schema UPDATED KEYSPACE cql_keyspaces_other
SELECT durable_writes FROM system_schema.keyspaces WHERE keyspace_name = 'cql_keyspaces_other'
> rows (durable_writes boolean)
>   false
ALTER KEYSPACE cql_keyspaces_other WITH replication = {'class': 'Missing'}
> error 0x2300 configuration
ALTER KEYSPACE nowhere WITH durable_writes = true
> error 0x2200 invalid
ALTER KEYSPACE IF EXISTS nowhere WITH durable_writes = true
> void
DROP KEYSPACE cql_keyspaces_other
> schema DROPPED KEYSPACE cql_keyspaces_other
SELECT * FROM t
> error 0x2200 invalid
USE "cql_keyspaces"
> keyspace cql_keyspaces
DROP KEYSPACE cql_keyspaces_other
> error 0x2200 invalid
CREATE SCHEMA cql_keyspaces_other WITH REPLICATION = {'class': 'org.apache.cassandra.locator.NetworkTopologyStrategy', 'replication_factor': 1}
> error 0x2000 syntax
SELECT replication['class'] FROM system_schema.keyspaces WHERE keyspace_name = 'cql_keyspaces_other'
> rows (replication['class'] text)
SELECT * FROM cql_keyspaces_other.t
> error 0x2200 invalid
DROP SCHEMA cql_keyspaces_other
> error 0x2000 syntax
DROP KEYSPACE system_schema
> error 0x2100 unauthorized
CREATE TABLE system_schema.mine (k int PRIMARY KEY)
> error 0x2100 unauthorized
DROP TABLE system_schema.tables
> error 0x2100 unauthorized
