# The literals, limits, order, tokens and JSON of uuid, timeuuid, timestamp, date, time.

CREATE TABLE of_uuid (k int, c uuid, v uuid, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_moments.of_uuid
INSERT INTO of_uuid (k, c, v) VALUES (0, 00000000-0000-0000-0000-000000000000, 00000000-0000-0000-0000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF, FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, 7fffffff-0000-4000-8000-000000000000, 7fffffff-0000-4000-8000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, 80000000-0000-4000-8000-000000000000, 80000000-0000-4000-8000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, 80000000-0000-4000-0000-000000000000, 80000000-0000-4000-0000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, ffffffff-0000-1000-8000-000000000000, ffffffff-0000-1000-8000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, 00000000-0001-1000-8000-000000000000, 00000000-0001-1000-8000-000000000000)
> void
INSERT INTO of_uuid (k, c, v) VALUES (0, 00000000-0000-3000-8000-000000000000, 00000000-0000-3000-8000-000000000000)
> void
UPDATE of_uuid SET v = '7fffffff-0000-4000-8000-000000000000' WHERE k = 1 AND c = 00000000-0000-0000-0000-000000000000
> error 0x2200 invalid
UPDATE of_uuid SET v = 1 WHERE k = 1 AND c = 00000000-0000-0000-0000-000000000000
> error 0x2200 invalid
UPDATE of_uuid SET v = 7fffffff-0000-4000-8000 WHERE k = 1 AND c = 00000000-0000-0000-0000-000000000000
> error 0x2000 syntax
SELECT c, v FROM of_uuid WHERE k = 0
> rows (c uuid | v uuid)
>   00000000-0000-0000-0000-000000000000 | 00000000-0000-0000-0000-000000000000
>   ffffffff-0000-1000-8000-000000000000 | ffffffff-0000-1000-8000-000000000000
>   00000000-0001-1000-8000-000000000000 | 00000000-0001-1000-8000-000000000000
>   00000000-0000-3000-8000-000000000000 | 00000000-0000-3000-8000-000000000000
>   7fffffff-0000-4000-8000-000000000000 | 7fffffff-0000-4000-8000-000000000000
>   80000000-0000-4000-0000-000000000000 | 80000000-0000-4000-0000-000000000000
>   80000000-0000-4000-8000-000000000000 | 80000000-0000-4000-8000-000000000000
>   ffffffff-ffff-4fff-bfff-ffffffffffff | ffffffff-ffff-4fff-bfff-ffffffffffff
@page 2
SELECT c FROM of_uuid WHERE k = 0 AND c >= FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF ORDER BY c DESC
> rows (c uuid)
>   ffffffff-ffff-4fff-bfff-ffffffffffff
SELECT c FROM of_uuid WHERE v < FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF ALLOW FILTERING
> rows (c uuid)
>   00000000-0000-0000-0000-000000000000
>   ffffffff-0000-1000-8000-000000000000
>   00000000-0001-1000-8000-000000000000
>   00000000-0000-3000-8000-000000000000
>   7fffffff-0000-4000-8000-000000000000
>   80000000-0000-4000-0000-000000000000
>   80000000-0000-4000-8000-000000000000
SELECT min(v), max(v), count(v) FROM of_uuid WHERE k = 0
> rows (system.min(v) uuid | system.max(v) uuid | system.count(v) bigint)
>   00000000-0000-0000-0000-000000000000 | ffffffff-ffff-4fff-bfff-ffffffffffff | 8
SELECT toJson(v) FROM of_uuid WHERE k = 0
> rows (system.tojson(v) text)
>   '"00000000-0000-0000-0000-000000000000"'
>   '"ffffffff-0000-1000-8000-000000000000"'
>   '"00000000-0001-1000-8000-000000000000"'
>   '"00000000-0000-3000-8000-000000000000"'
>   '"7fffffff-0000-4000-8000-000000000000"'
>   '"80000000-0000-4000-0000-000000000000"'
>   '"80000000-0000-4000-8000-000000000000"'
>   '"ffffffff-ffff-4fff-bfff-ffffffffffff"'
SELECT CAST(v AS text) FROM of_uuid WHERE k = 0
> rows (cast(v as text) text)
>   '00000000-0000-0000-0000-000000000000'
>   'ffffffff-0000-1000-8000-000000000000'
>   '00000000-0001-1000-8000-000000000000'
>   '00000000-0000-3000-8000-000000000000'
>   '7fffffff-0000-4000-8000-000000000000'
>   '80000000-0000-4000-0000-000000000000'
>   '80000000-0000-4000-8000-000000000000'
>   'ffffffff-ffff-4fff-bfff-ffffffffffff'
CREATE TABLE by_uuid (k uuid PRIMARY KEY)
> schema CREATED TABLE cql_moments.by_uuid
INSERT INTO by_uuid (k) VALUES (00000000-0000-0000-0000-000000000000)
> void
INSERT INTO by_uuid (k) VALUES (FFFFFFFF-FFFF-4FFF-BFFF-FFFFFFFFFFFF)
> void
INSERT INTO by_uuid (k) VALUES (7fffffff-0000-4000-8000-000000000000)
> void
INSERT INTO by_uuid (k) VALUES (80000000-0000-4000-8000-000000000000)
> void
SELECT k, token(k) FROM by_uuid
> rows (k uuid | system.token(k) bigint)
>   ffffffff-ffff-4fff-bfff-ffffffffffff | -5207082310825530663
>   80000000-0000-4000-8000-000000000000 | 1861777669039111881
>   00000000-0000-0000-0000-000000000000 | 5457549051747178710
>   7fffffff-0000-4000-8000-000000000000 | 8527214979704856501

CREATE TABLE of_timeuuid (k int, c timeuuid, v timeuuid, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_moments.of_timeuuid
INSERT INTO of_timeuuid (k, c, v) VALUES (0, ffffffff-0000-11e0-8000-000000000000, ffffffff-0000-11e0-8000-000000000000)
> void
INSERT INTO of_timeuuid (k, c, v) VALUES (0, 00000000-0001-11e0-8000-000000000000, 00000000-0001-11e0-8000-000000000000)
> void
INSERT INTO of_timeuuid (k, c, v) VALUES (0, 00000000-0001-11e0-7f00-000000000000, 00000000-0001-11e0-7f00-000000000000)
> void
INSERT INTO of_timeuuid (k, c, v) VALUES (0, 00000000-0001-11e0-8000-000000000080, 00000000-0001-11e0-8000-000000000080)
> void
INSERT INTO of_timeuuid (k, c, v) VALUES (0, 00000000-0001-11e0-8000-00000000007f, 00000000-0001-11e0-8000-00000000007f)
> void
INSERT INTO of_timeuuid (k, c, v) VALUES (0, 00000000-0000-11ef-8000-000000000000, 00000000-0000-11ef-8000-000000000000)
> void
UPDATE of_timeuuid SET v = 7fffffff-0000-4000-8000-000000000000 WHERE k = 1 AND c = ffffffff-0000-11e0-8000-000000000000
> error 0x2200 invalid
UPDATE of_timeuuid SET v = '2020-01-01' WHERE k = 1 AND c = ffffffff-0000-11e0-8000-000000000000
> error 0x2200 invalid
UPDATE of_timeuuid SET v = 5 WHERE k = 1 AND c = ffffffff-0000-11e0-8000-000000000000
> error 0x2200 invalid
SELECT c, v FROM of_timeuuid WHERE k = 0
> rows (c timeuuid | v timeuuid)
>   ffffffff-0000-11e0-8000-000000000000 | ffffffff-0000-11e0-8000-000000000000
>   00000000-0001-11e0-8000-000000000080 | 00000000-0001-11e0-8000-000000000080
>   00000000-0001-11e0-8000-000000000000 | 00000000-0001-11e0-8000-000000000000
>   00000000-0001-11e0-8000-00000000007f | 00000000-0001-11e0-8000-00000000007f
>   00000000-0001-11e0-7f00-000000000000 | 00000000-0001-11e0-7f00-000000000000
>   00000000-0000-11ef-8000-000000000000 | 00000000-0000-11ef-8000-000000000000
@page 2
SELECT c FROM of_timeuuid WHERE k = 0 AND c >= 00000000-0001-11e0-8000-000000000000 ORDER BY c DESC
> rows (c timeuuid)
>   00000000-0000-11ef-8000-000000000000
>   00000000-0001-11e0-7f00-000000000000
>   00000000-0001-11e0-8000-00000000007f
>   00000000-0001-11e0-8000-000000000000
SELECT c FROM of_timeuuid WHERE v < 00000000-0001-11e0-8000-000000000000 ALLOW FILTERING
> rows (c timeuuid)
>   ffffffff-0000-11e0-8000-000000000000
>   00000000-0001-11e0-8000-000000000080
SELECT to_timestamp(min(v)), to_timestamp(max(v)), count(v) FROM of_timeuuid WHERE k = 0
> rows (system.to_timestamp(system.min(v)) timestamp | system.to_timestamp(system.max(v)) timestamp | system.count(v) bigint)
>   '2010-12-04T23:48:31.608Z' | '2024-04-21T16:55:47.177Z' | 6
SELECT toJson(v) FROM of_timeuuid WHERE k = 0
> rows (system.tojson(v) text)
>   '"ffffffff-0000-11e0-8000-000000000000"'
>   '"00000000-0001-11e0-8000-000000000080"'
>   '"00000000-0001-11e0-8000-000000000000"'
>   '"00000000-0001-11e0-8000-00000000007f"'
>   '"00000000-0001-11e0-7f00-000000000000"'
>   '"00000000-0000-11ef-8000-000000000000"'
SELECT CAST(v AS text) FROM of_timeuuid WHERE k = 0
> rows (cast(v as text) text)
>   'ffffffff-0000-11e0-8000-000000000000'
>   '00000000-0001-11e0-8000-000000000080'
>   '00000000-0001-11e0-8000-000000000000'
>   '00000000-0001-11e0-8000-00000000007f'
>   '00000000-0001-11e0-7f00-000000000000'
>   '00000000-0000-11ef-8000-000000000000'
CREATE TABLE by_timeuuid (k timeuuid PRIMARY KEY)
> schema CREATED TABLE cql_moments.by_timeuuid
INSERT INTO by_timeuuid (k) VALUES (ffffffff-0000-11e0-8000-000000000000)
> void
INSERT INTO by_timeuuid (k) VALUES (00000000-0001-11e0-8000-000000000000)
> void
INSERT INTO by_timeuuid (k) VALUES (00000000-0001-11e0-7f00-000000000000)
> void
INSERT INTO by_timeuuid (k) VALUES (00000000-0001-11e0-8000-000000000080)
> void
SELECT k, token(k) FROM by_timeuuid
> rows (k timeuuid | system.token(k) bigint)
>   00000000-0001-11e0-7f00-000000000000 | -6885197797557596351
>   ffffffff-0000-11e0-8000-000000000000 | -2057433053517950272
>   00000000-0001-11e0-8000-000000000080 | 1966510718378215600
>   00000000-0001-11e0-8000-000000000000 | 6761284191070622817

CREATE TABLE of_timestamp (k int, c timestamp, v timestamp, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_moments.of_timestamp
INSERT INTO of_timestamp (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, 1700000000123, 1700000000123)
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03', '2011-02-03')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03 04:05', '2011-02-03 04:05')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03 04:05:06', '2011-02-03 04:05:06')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03T04:05:07.089Z', '2011-02-03T04:05:07.089Z')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03 04:05+0100', '2011-02-03 04:05+0100')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03T04:05:08-08:00', '2011-02-03T04:05:08-08:00')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-04+0000', '2011-02-04+0000')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03 04:05:09.5', '2011-02-03 04:05:09.5')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '2011-02-03 04:05:10 UTC', '2011-02-03 04:05:10 UTC')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '1234', '1234')
> void
INSERT INTO of_timestamp (k, c, v) VALUES (0, '1900-01-01', '1900-01-01')
> void
UPDATE of_timestamp SET v = 'yesterday' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_timestamp SET v = '2011-13-01' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_timestamp SET v = '2011-02-03 25:00' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_timestamp SET v = 1.5 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_timestamp SET v = true WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_timestamp WHERE k = 0
> rows (c timestamp | v timestamp)
>   '1900-01-01T00:00:00.000Z' | '1900-01-01T00:00:00.000Z'
>   '1969-12-31T23:59:59.999Z' | '1969-12-31T23:59:59.999Z'
>   '1970-01-01T00:00:00.000Z' | '1970-01-01T00:00:00.000Z'
>   '1970-01-01T00:00:01.234Z' | '1970-01-01T00:00:01.234Z'
>   '2011-02-03T00:00:00.000Z' | '2011-02-03T00:00:00.000Z'
>   '2011-02-03T03:05:00.000Z' | '2011-02-03T03:05:00.000Z'
>   '2011-02-03T04:05:00.000Z' | '2011-02-03T04:05:00.000Z'
>   '2011-02-03T04:05:06.000Z' | '2011-02-03T04:05:06.000Z'
>   '2011-02-03T04:05:07.089Z' | '2011-02-03T04:05:07.089Z'
>   '2011-02-03T04:05:09.500Z' | '2011-02-03T04:05:09.500Z'
>   '2011-02-03T04:05:10.000Z' | '2011-02-03T04:05:10.000Z'
>   '2011-02-03T12:05:08.000Z' | '2011-02-03T12:05:08.000Z'
>   '2011-02-04T00:00:00.000Z' | '2011-02-04T00:00:00.000Z'
>   '2023-11-14T22:13:20.123Z' | '2023-11-14T22:13:20.123Z'
@page 2
SELECT c FROM of_timestamp WHERE k = 0 AND c >= -1 ORDER BY c DESC
> rows (c timestamp)
>   '2023-11-14T22:13:20.123Z'
>   '2011-02-04T00:00:00.000Z'
>   '2011-02-03T12:05:08.000Z'
>   '2011-02-03T04:05:10.000Z'
>   '2011-02-03T04:05:09.500Z'
>   '2011-02-03T04:05:07.089Z'
>   '2011-02-03T04:05:06.000Z'
>   '2011-02-03T04:05:00.000Z'
>   '2011-02-03T03:05:00.000Z'
>   '2011-02-03T00:00:00.000Z'
>   '1970-01-01T00:00:01.234Z'
>   '1970-01-01T00:00:00.000Z'
>   '1969-12-31T23:59:59.999Z'
SELECT c FROM of_timestamp WHERE v < -1 ALLOW FILTERING
> rows (c timestamp)
>   '1900-01-01T00:00:00.000Z'
SELECT min(v), max(v), count(v) FROM of_timestamp WHERE k = 0
> rows (system.min(v) timestamp | system.max(v) timestamp | system.count(v) bigint)
>   '1900-01-01T00:00:00.000Z' | '2023-11-14T22:13:20.123Z' | 14
SELECT toJson(v) FROM of_timestamp WHERE k = 0
> rows (system.tojson(v) text)
>   '"1900-01-01 00:00:00.000Z"'
>   '"1969-12-31 23:59:59.999Z"'
>   '"1970-01-01 00:00:00.000Z"'
>   '"1970-01-01 00:00:01.234Z"'
>   '"2011-02-03 00:00:00.000Z"'
>   '"2011-02-03 03:05:00.000Z"'
>   '"2011-02-03 04:05:00.000Z"'
>   '"2011-02-03 04:05:06.000Z"'
>   '"2011-02-03 04:05:07.089Z"'
>   '"2011-02-03 04:05:09.500Z"'
>   '"2011-02-03 04:05:10.000Z"'
>   '"2011-02-03 12:05:08.000Z"'
>   '"2011-02-04 00:00:00.000Z"'
>   '"2023-11-14 22:13:20.123Z"'
SELECT CAST(v AS text) FROM of_timestamp WHERE k = 0
> rows (cast(v as text) text)
>   '1900-01-01T00:00:00.000Z'
>   '1969-12-31T23:59:59.999Z'
>   '1970-01-01T00:00:00.000Z'
>   '1970-01-01T00:00:01.234Z'
>   '2011-02-03T00:00:00.000Z'
>   '2011-02-03T03:05:00.000Z'
>   '2011-02-03T04:05:00.000Z'
>   '2011-02-03T04:05:06.000Z'
>   '2011-02-03T04:05:07.089Z'
>   '2011-02-03T04:05:09.500Z'
>   '2011-02-03T04:05:10.000Z'
>   '2011-02-03T12:05:08.000Z'
>   '2011-02-04T00:00:00.000Z'
>   '2023-11-14T22:13:20.123Z'
CREATE TABLE by_timestamp (k timestamp PRIMARY KEY)
> schema CREATED TABLE cql_moments.by_timestamp
INSERT INTO by_timestamp (k) VALUES (0)
> void
INSERT INTO by_timestamp (k) VALUES (-1)
> void
INSERT INTO by_timestamp (k) VALUES (1700000000123)
> void
INSERT INTO by_timestamp (k) VALUES ('2011-02-03')
> void
SELECT k, token(k) FROM by_timestamp
> rows (k timestamp | system.token(k) bigint)
>   '2011-02-03T00:00:00.000Z' | -3095549129317856889
>   '1970-01-01T00:00:00.000Z' | 2945182322382062539
>   '2023-11-14T22:13:20.123Z' | 4788614612289393356
>   '1969-12-31T23:59:59.999Z' | 7071048584287372947

CREATE TABLE of_date (k int, c date, v date, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_moments.of_date
INSERT INTO of_date (k, c, v) VALUES (0, '1970-01-01', '1970-01-01')
> void
INSERT INTO of_date (k, c, v) VALUES (0, '1969-12-31', '1969-12-31')
> void
INSERT INTO of_date (k, c, v) VALUES (0, '2024-02-29', '2024-02-29')
> void
INSERT INTO of_date (k, c, v) VALUES (0, '0001-01-01', '0001-01-01')
> void
INSERT INTO of_date (k, c, v) VALUES (0, '9999-12-31', '9999-12-31')
> void
INSERT INTO of_date (k, c, v) VALUES (0, 2147483650, 2147483650)
> void
INSERT INTO of_date (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_date (k, c, v) VALUES (0, 4294967295, 4294967295)
> void
INSERT INTO of_date (k, c, v) VALUES (0, '2147483651', '2147483651')
> void
UPDATE of_date SET v = '2023-02-29' WHERE k = 1 AND c = '1970-01-01'
> error 0x2200 invalid
UPDATE of_date SET v = '2024-01-01 10:00' WHERE k = 1 AND c = '1970-01-01'
> error 0x2200 invalid
UPDATE of_date SET v = 4294967296 WHERE k = 1 AND c = '1970-01-01'
> error 0x2200 invalid
UPDATE of_date SET v = -1 WHERE k = 1 AND c = '1970-01-01'
> error 0x2200 invalid
UPDATE of_date SET v = 1.5 WHERE k = 1 AND c = '1970-01-01'
> error 0x2200 invalid
SELECT c, v FROM of_date WHERE k = 0
> rows (c date | v date)
>   0 | 0
>   '0001-01-01' | '0001-01-01'
>   '1969-12-31' | '1969-12-31'
>   '1970-01-01' | '1970-01-01'
>   '1970-01-03' | '1970-01-03'
>   '1970-01-04' | '1970-01-04'
>   '2024-02-29' | '2024-02-29'
>   '9999-12-31' | '9999-12-31'
>   4294967295 | 4294967295
@page 2
SELECT c FROM of_date WHERE k = 0 AND c >= '1969-12-31' ORDER BY c DESC
> rows (c date)
>   4294967295
>   '9999-12-31'
>   '2024-02-29'
>   '1970-01-04'
>   '1970-01-03'
>   '1970-01-01'
>   '1969-12-31'
SELECT c FROM of_date WHERE v < '1969-12-31' ALLOW FILTERING
> rows (c date)
>   0
>   '0001-01-01'
SELECT min(v), max(v), count(v) FROM of_date WHERE k = 0
> rows (system.min(v) date | system.max(v) date | system.count(v) bigint)
>   0 | 4294967295 | 9
SELECT toJson(v) FROM of_date WHERE k = 0 AND c > '0001-01-01' AND c < '9999-12-31'
> rows (system.tojson(v) text)
>   '"1969-12-31"'
>   '"1970-01-01"'
>   '"1970-01-03"'
>   '"1970-01-04"'
>   '"2024-02-29"'
SELECT CAST(v AS text) FROM of_date WHERE k = 0 AND c > '0001-01-01' AND c < '9999-12-31'
> rows (cast(v as text) text)
>   '1969-12-31'
>   '1970-01-01'
>   '1970-01-03'
>   '1970-01-04'
>   '2024-02-29'
CREATE TABLE by_date (k date PRIMARY KEY)
> schema CREATED TABLE cql_moments.by_date
INSERT INTO by_date (k) VALUES ('1970-01-01')
> void
INSERT INTO by_date (k) VALUES ('1969-12-31')
> void
INSERT INTO by_date (k) VALUES ('2024-02-29')
> void
INSERT INTO by_date (k) VALUES ('0001-01-01')
> void
SELECT k, token(k) FROM by_date
> rows (k date | system.token(k) bigint)
>   '2024-02-29' | -6510212219662530605
>   '0001-01-01' | -4209899079718050649
>   '1969-12-31' | -765994672030311617
>   '1970-01-01' | -420533958509279465

CREATE TABLE of_time (k int, c time, v time, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_moments.of_time
INSERT INTO of_time (k, c, v) VALUES (0, '00:00:00', '00:00:00')
> void
INSERT INTO of_time (k, c, v) VALUES (0, '23:59:59.999999999', '23:59:59.999999999')
> void
INSERT INTO of_time (k, c, v) VALUES (0, '08:12:54.1', '08:12:54.1')
> void
INSERT INTO of_time (k, c, v) VALUES (0, '08:12:54.123456', '08:12:54.123456')
> void
INSERT INTO of_time (k, c, v) VALUES (0, 1, 1)
> void
INSERT INTO of_time (k, c, v) VALUES (0, '1000', '1000')
> void
INSERT INTO of_time (k, c, v) VALUES (0, '1:2:3', '1:2:3')
> void
UPDATE of_time SET v = '24:00:00' WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
UPDATE of_time SET v = '12:60:00' WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
UPDATE of_time SET v = '12:00' WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
UPDATE of_time SET v = '12:00:00.1234567890' WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
UPDATE of_time SET v = -1 WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
UPDATE of_time SET v = 86400000000000 WHERE k = 1 AND c = '00:00:00'
> error 0x2200 invalid
SELECT c, v FROM of_time WHERE k = 0
> rows (c time | v time)
>   '00:00:00.000000000' | '00:00:00.000000000'
>   '00:00:00.000000001' | '00:00:00.000000001'
>   '00:00:00.000001000' | '00:00:00.000001000'
>   '01:02:03.000000000' | '01:02:03.000000000'
>   '08:12:54.100000000' | '08:12:54.100000000'
>   '08:12:54.123456000' | '08:12:54.123456000'
>   '23:59:59.999999999' | '23:59:59.999999999'
@page 2
SELECT c FROM of_time WHERE k = 0 AND c >= '23:59:59.999999999' ORDER BY c DESC
> rows (c time)
>   '23:59:59.999999999'
SELECT c FROM of_time WHERE v < '23:59:59.999999999' ALLOW FILTERING
> rows (c time)
>   '00:00:00.000000000'
>   '00:00:00.000000001'
>   '00:00:00.000001000'
>   '01:02:03.000000000'
>   '08:12:54.100000000'
>   '08:12:54.123456000'
SELECT min(v), max(v), count(v) FROM of_time WHERE k = 0
> rows (system.min(v) time | system.max(v) time | system.count(v) bigint)
>   '00:00:00.000000000' | '23:59:59.999999999' | 7
SELECT toJson(v) FROM of_time WHERE k = 0
> rows (system.tojson(v) text)
>   '"00:00:00.000000000"'
>   '"00:00:00.000000001"'
>   '"00:00:00.000001000"'
>   '"01:02:03.000000000"'
>   '"08:12:54.100000000"'
>   '"08:12:54.123456000"'
>   '"23:59:59.999999999"'
SELECT CAST(v AS text) FROM of_time WHERE k = 0
> rows (cast(v as text) text)
>   '00:00:00.000000000'
>   '00:00:00.000000001'
>   '00:00:00.000001000'
>   '01:02:03.000000000'
>   '08:12:54.100000000'
>   '08:12:54.123456000'
>   '23:59:59.999999999'
CREATE TABLE by_time (k time PRIMARY KEY)
> schema CREATED TABLE cql_moments.by_time
INSERT INTO by_time (k) VALUES ('00:00:00')
> void
INSERT INTO by_time (k) VALUES ('23:59:59.999999999')
> void
INSERT INTO by_time (k) VALUES ('08:12:54.1')
> void
INSERT INTO by_time (k) VALUES ('08:12:54.123456')
> void
SELECT k, token(k) FROM by_time
> rows (k time | system.token(k) bigint)
>   '08:12:54.100000000' | -8751507768056433952
>   '08:12:54.123456000' | -7332522746593743163
>   '00:00:00.000000000' | 2945182322382062539
>   '23:59:59.999999999' | 7126115000263948325
