# Counter tables.
CREATE TABLE t (k int, c int, n counter, m counter, s counter STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_counters.t
UPDATE t SET n = n + 1 WHERE k = 1 AND c = 1
> void
UPDATE t SET n = n + 10, m = m - 3 WHERE k = 1 AND c = 1
> void
UPDATE t SET n += 5, m -= -5 WHERE k = 1 AND c = 2
> void
UPDATE t SET n = n + 0 WHERE k = 1 AND c = 3
> void
UPDATE t SET n = n -4 WHERE k = 1 AND c = 4
> void
UPDATE t SET s = s + 100 WHERE k = 1
> void
UPDATE t SET s = s + 1, n = n + 1 WHERE k IN (2, 3) AND c IN (1, 2)
> void
UPDATE t SET n = n + 1, n = n + 2 WHERE k = 4 AND c = 1
> void
SELECT * FROM t
> rows (k int | c int | s counter | m counter | n counter)
>   1 | 1 | 100 | -3 | 11
>   1 | 2 | 100 | 5 | 5
>   1 | 3 | 100 | null | 0
>   1 | 4 | 100 | null | -4
>   2 | 1 | 2 | null | 1
>   2 | 2 | 2 | null | 1
>   4 | 1 | null | null | 3
>   3 | 1 | 2 | null | 1
>   3 | 2 | 2 | null | 1
UPDATE t SET n = n + 9223372036854775807 WHERE k = 5 AND c = 1
> void
UPDATE t SET n = n - 1 WHERE k = 5 AND c = 1
> void
UPDATE t SET m = m - -9223372036854775808 WHERE k = 5 AND c = 1
> error 0x2200 invalid
SELECT n, m FROM t WHERE k = 5
> rows (n counter | m counter)
>   9223372036854775806 | null
SELECT sum(n), avg(n), min(n), max(n), count(m) FROM t WHERE k = 1
> rows (system.sum(n) counter | system.avg(n) counter | system.min(n) counter | system.max(n) counter | system.count(m) bigint)
>   12 | 3 | -4 | 11 | 2
SELECT n + 1, n * m, CAST(n AS double), CAST(n AS text), toJson(n) FROM t WHERE k = 1
> rows (n + 1 bigint | n * m bigint | cast(n as double) double | cast(n as text) text | system.tojson(n) text)
>   12 | -33 | 11 | '11' | '11'
>   6 | 25 | 5 | '5' | '5'
>   1 | null | 0 | '0' | '0'
>   -3 | null | -4 | '-4' | '-4'
SELECT JSON * FROM t WHERE k = 1 AND c = 1
> rows ([json] text)
>   '{"k": 1, "c": 1, "s": 100, "m": -3, "n": 11}'
SELECT k, c FROM t WHERE n > 4 ALLOW FILTERING
> rows (k int | c int)
>   5 | 1
>   1 | 1
>   1 | 2
SELECT DISTINCT k, s FROM t
> rows (k int | s counter)
>   5 | null
>   1 | 100
>   2 | 2
>   4 | null
>   3 | 2
UPDATE t SET n = 1 WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET n = null WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET n = m + 1 WHERE k = 1 AND c = 1
> error 0x2000 syntax
UPDATE t SET n = 1 + n WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET n = n + 1.5 WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET n = n + null WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t USING TTL 100 SET n = n + 1 WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET n = n + 1 WHERE k = 1 AND c = 1 IF n = 11
> error 0x2200 invalid
UPDATE t SET n = n + 1 WHERE k = 1 AND c = 1 IF EXISTS
> error 0x2200 invalid
INSERT INTO t (k, c, n) VALUES (1, 1, 1)
> error 0x2200 invalid
INSERT INTO t (k, c) VALUES (1, 1)
> error 0x2200 invalid
@bind 7, 6
@bind -2, 6
@bind unset, 6
@bind null, 6
UPDATE t SET n = n + ? WHERE k = ? AND c = 1
> prepared (n counter | k int) key [1] returns ()
> void
> void
> void
> error 0x2200 invalid
BEGIN COUNTER BATCH UPDATE t SET n = n + 1 WHERE k = 6 AND c = 1; UPDATE t SET n = n + 1 WHERE k = 6 AND c = 1; UPDATE t SET m = m + 2 WHERE k = 7 AND c = 1; APPLY BATCH
> void
BEGIN UNLOGGED BATCH UPDATE t SET n = n + 100 WHERE k = 6 AND c = 1; APPLY BATCH
> void
BEGIN BATCH UPDATE t SET n = n + 1 WHERE k = 6 AND c = 1; APPLY BATCH
> error 0x2200 invalid
@batch counter
UPDATE t SET n = n + ? WHERE k = 7 AND c = 1 <- 5
  UPDATE t SET m = m + 1 WHERE k = 7 AND c = 1
> void
SELECT * FROM t WHERE k IN (6, 7)
> rows (k int | c int | s counter | m counter | n counter)
>   6 | 1 | null | null | 107
>   7 | 1 | null | 3 | 5
DELETE m FROM t WHERE k = 1 AND c = 1
> void
DELETE FROM t WHERE k = 1 AND c = 2
> void
DELETE FROM t WHERE k = 1 AND c > 3
> void
DELETE FROM t WHERE k IN (2, 4, 5)
> void
DELETE s FROM t WHERE k = 3
> void
SELECT * FROM t
> rows (k int | c int | s counter | m counter | n counter)
>   1 | 1 | 100 | null | 11
>   1 | 3 | 100 | null | 0
>   7 | 1 | null | 3 | 5
>   6 | 1 | null | null | 107
>   3 | 1 | null | null | 1
>   3 | 2 | null | null | 1
CREATE TABLE plain (k int PRIMARY KEY, v int)
> schema CREATED TABLE cql_counters.plain
BEGIN COUNTER BATCH INSERT INTO plain (k) VALUES (1); APPLY BATCH
> error 0x2200 invalid
BEGIN UNLOGGED BATCH INSERT INTO plain (k) VALUES (1); UPDATE t SET n = n + 1 WHERE k = 6 AND c = 1; APPLY BATCH
> error 0x2200 invalid
CREATE TABLE bad (k counter PRIMARY KEY, n counter)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, n counter, v int)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, n counter) WITH default_time_to_live = 10
> error 0x2200 invalid
ALTER TABLE t ADD v int
> error 0x2300 configuration
ALTER TABLE plain ADD n counter
> error 0x2300 configuration
CREATE INDEX ON t (n)
> error 0x2200 invalid
ALTER TABLE t ADD more counter
> schema UPDATED TABLE cql_counters.t
UPDATE t SET more = more + 1 WHERE k = 7 AND c = 1
> void
SELECT * FROM t WHERE k = 7
> rows (k int | c int | s counter | m counter | more counter | n counter)
>   7 | 1 | null | 3 | 1 | 5
TRUNCATE t
> void
UPDATE t SET n = n + 1 WHERE k = 6 AND c = 1
> void
SELECT * FROM t
> rows (k int | c int | s counter | m counter | more counter | n counter)
>   6 | 1 | null | null | null | 1
