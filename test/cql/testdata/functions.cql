# Built-in functions.
CREATE TABLE t (k int PRIMARY KEY, u timeuuid, id uuid, ts timestamp, day date, at time, b blob, w text, e double, i int)
> schema CREATED TABLE cql_functions.t
INSERT INTO t (k, u, ts, day, b, w, e, i) VALUES (1, 5b6962dd-3f90-11ea-8000-000000000001, '2020-06-15 13:14:15.678Z', '1969-07-20', 0x0000002a, 'hé', 100, -3)
> void
SELECT toDate(u), toTimestamp(u), toUnixTimestamp(u) FROM t
> rows (system.todate(u) date | system.totimestamp(u) timestamp | system.tounixtimestamp(u) bigint)
>   '2020-01-25' | '2020-01-25T16:33:02.969Z' | 1579969982969
SELECT to_date(u), to_timestamp(u), to_unix_timestamp(u) FROM t
> rows (system.to_date(u) date | system.to_timestamp(u) timestamp | system.to_unix_timestamp(u) bigint)
>   '2020-01-25' | '2020-01-25T16:33:02.969Z' | 1579969982969
SELECT toDate(ts), toUnixTimestamp(ts) FROM t
> rows (system.todate(ts) date | system.tounixtimestamp(ts) bigint)
>   '2020-06-15' | 1592226855678
SELECT toTimestamp(day), toUnixTimestamp(day) FROM t
> rows (system.totimestamp(day) timestamp | system.tounixtimestamp(day) bigint)
>   '1969-07-20T00:00:00.000Z' | -14256000000
SELECT toDate(w) FROM t
> error 0x2200 invalid
SELECT toDate(id) FROM t
> error 0x2200 invalid
SELECT dateOf(u) FROM t
> error 0x2200 invalid
SELECT unixTimestampOf(u) FROM t
> error 0x2200 invalid
SELECT minTimeuuid(ts), maxTimeuuid(ts) FROM t
> rows (system.mintimeuuid(ts) timeuuid | system.maxtimeuuid(ts) timeuuid)
>   1cd9a1e0-af0a-11ea-8080-808080808080 | 1cd9c8ef-af0a-11ea-7f7f-7f7f7f7f7f7f
SELECT min_timeuuid('2020-01-01'), max_timeuuid(0) FROM t
> rows (system.min_timeuuid('2020-01-01') timeuuid | system.max_timeuuid(0) timeuuid)
>   a747c000-2c29-11ea-8080-808080808080 | 1381670f-1dd2-11b2-7f7f-7f7f7f7f7f7f
SELECT toTimestamp(minTimeuuid(ts)) FROM t
> rows (system.totimestamp(system.mintimeuuid(ts)) timestamp)
>   '2020-06-15T13:14:15.678Z'
SELECT blobAsInt(b), blob_as_int(b) FROM t
> rows (system.blobasint(b) int | system.blob_as_int(b) int)
>   42 | 42
SELECT blobAsBigint(b) FROM t
> error 0x2200 invalid
SELECT blobAsText(b), blobAsFloat(b), blobAsVarint(0x2a), blobAsInet(b) FROM t
> rows (system.blobastext(b) text | system.blobasfloat(b) float | system.blobasvarint(0x2a) varint | system.blobasinet(b) inet)
>   "\x00\x00\x00*" | 5.9e-44 | 42 | '0.0.0.42'
SELECT textAsBlob(w), intAsBlob(i), doubleAsBlob(e) FROM t
> rows (system.textasblob(w) blob | system.intasblob(i) blob | system.doubleasblob(e) blob)
>   0x68c3a9 | 0xfffffffd | 0x4059000000000000
SELECT timeuuidAsBlob(u), timestampAsBlob(ts), dateAsBlob(day) FROM t
> rows (system.timeuuidasblob(u) blob | system.timestampasblob(ts) blob | system.dateasblob(day) blob)
>   0x5b6962dd3f9011ea8000000000000001 | 0x00000172b81dbafe | 0x7fffff5b
SELECT uuidAsBlob(id), timeAsBlob(at) FROM t
> rows (system.uuidasblob(id) blob | system.timeasblob(at) blob)
>   null | null
SELECT intAsBlob(w) FROM t
> error 0x2200 invalid
SELECT blobAsText(0xff) FROM t
> error 0x2200 invalid
SELECT blobAsAscii(textAsBlob(w)) FROM t
> error 0x2200 invalid
SELECT blobAsBoolean(0x01), booleanAsBlob(false) FROM t
> rows (system.blobasboolean(0x01) boolean | system.booleanasblob(false) blob)
>   true | 0x00
SELECT bigintAsBlob(1), smallintAsBlob(-1), tinyintAsBlob(2), varintAsBlob(128), decimalAsBlob(1.5) FROM t
> rows (system.bigintasblob(1) blob | system.smallintasblob(-1) blob | system.tinyintasblob(2) blob | system.varintasblob(128) blob | system.decimalasblob(1.5) blob)
>   0x0000000000000001 | 0xffff | 0x02 | 0x0080 | 0x000000010f
SELECT varcharAsBlob('a'), blobAsVarchar(0x61) FROM t
> rows (system.varcharasblob('a') blob | system.blobasvarchar(0x61) text)
>   0x61 | 'a'
SELECT abs(i), abs(e), log10(e), round(e / 8) FROM t
> rows (system.abs(i) int | system.abs(e) double | system.log10(e) double | system.round(e / 8) double)
>   3 | 100 | 2 | 13
SELECT exp(i), log(i * i) FROM t
> rows (system.exp(i) int | system.log(i * i) int)
>   0 | 2
SELECT exp(e - e), log(e / e) FROM t
> rows (system.exp(e - e) double | system.log(e / e) double)
>   1 | 0
SELECT abs(w) FROM t
> error 0x2200 invalid
SELECT token(k), token(2) FROM t
> rows (system.token(k) bigint | system.token(2) bigint)
>   -4069959284402364209 | -3248873570005575792
SELECT TOJSON(w), to_json(i) AS i FROM t
> rows (system.tojson(w) text | i text)
>   '"hé"' | '-3'
SELECT system.toDate(ts) FROM t
> rows (system.todate(ts) date)
>   '2020-06-15'
SELECT cql_functions.toDate(ts) FROM t
> error 0x2200 invalid
SELECT missing(k) FROM t
> error 0x2200 invalid
SELECT toDate() FROM t
> error 0x2200 invalid
SELECT toDate(ts, ts) FROM t
> error 0x2200 invalid
SELECT now(1) FROM t
> error 0x2200 invalid
SELECT "toDate"(ts) FROM t
> error 0x2200 invalid
SELECT fromJson('1') FROM t
> error 0x2200 invalid
@mask system.now() system.uuid()
SELECT now(), uuid() FROM t
> rows (system.now() timeuuid | system.uuid() uuid)
>   * | *
@mask a b c d
SELECT currentTimestamp() AS a, currentDate() AS b, currentTime() AS c, currentTimeUUID() AS d FROM t
> rows (a timestamp | b date | c time | d timeuuid)
>   * | * | * | *
@mask system.current_timestamp() system.current_date() system.current_time() system.current_timeuuid()
SELECT current_timestamp(), current_date(), current_time(), current_timeuuid() FROM t
> rows (system.current_timestamp() timestamp | system.current_date() date | system.current_time() time | system.current_timeuuid() timeuuid)
>   * | * | * | *
INSERT INTO t (k, u, id, ts, day, at) VALUES (2, now(), uuid(), toTimestamp(now()), currentDate(), currentTime())
> void
@mask u id ts day at
SELECT * FROM t WHERE k = 2
> rows (k int | at time | b blob | day date | e double | i int | id uuid | ts timestamp | u timeuuid | w text)
>   2 | * | null | * | null | null | * | * | * | null
SELECT k FROM t WHERE ts > currentTimestamp() - 1d ALLOW FILTERING
> rows (k int)
>   2
INSERT INTO t (k, id) VALUES (3, now())
> void
INSERT INTO t (k, u) VALUES (3, uuid())
> error 0x2200 invalid
INSERT INTO t (k, i) VALUES (3, now())
> error 0x2200 invalid
INSERT INTO t (k, i) VALUES (3, blobAsInt(0x01))
> error 0x2200 invalid
INSERT INTO t (k, i) VALUES (3, count(1))
> error 0x2200 invalid
INSERT INTO t (k, i, b, w) VALUES (blobAsInt(0x00000004), blobAsInt(intAsBlob(9)), textAsBlob('ok'), blobAsText(null))
> void
SELECT k, i, b, w FROM t WHERE k = blobAsInt(intAsBlob(4))
> rows (k int | i int | b blob | w text)
>   4 | 9 | 0x6f6b | null
CREATE TABLE events (k int, u timeuuid, PRIMARY KEY (k, u))
> schema CREATED TABLE cql_functions.events
INSERT INTO events (k, u) VALUES (1, 5b6962dd-3f90-11ea-8000-000000000001)
> void
INSERT INTO events (k, u) VALUES (1, minTimeuuid('2021-01-01'))
> void
INSERT INTO events (k, u) VALUES (1, maxTimeuuid('2021-01-01'))
> void
SELECT u, toTimestamp(u) FROM events WHERE k = 1
> rows (u timeuuid | system.totimestamp(u) timestamp)
>   5b6962dd-3f90-11ea-8000-000000000001 | '2020-01-25T16:33:02.969Z'
>   4a784000-4bc4-11eb-8080-808080808080 | '2021-01-01T00:00:00.000Z'
>   4a78670f-4bc4-11eb-7f7f-7f7f7f7f7f7f | '2021-01-01T00:00:00.000Z'
SELECT u FROM events WHERE k = 1 AND u > minTimeuuid('2021-01-01')
> rows (u timeuuid)
>   4a78670f-4bc4-11eb-7f7f-7f7f7f7f7f7f
SELECT u FROM events WHERE k = 1 AND u >= minTimeuuid('2020-01-01') AND u < maxTimeuuid('2021-01-01')
> rows (u timeuuid)
>   5b6962dd-3f90-11ea-8000-000000000001
>   4a784000-4bc4-11eb-8080-808080808080
SELECT count(*) FROM events WHERE k = 1 AND u < now()
> rows (count bigint)
>   3
