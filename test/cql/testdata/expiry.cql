# TTLs. Each ends in 999 seconds, so that a thousandth of it stays the same while the file runs.
CREATE TABLE t (k int, c int, a int, b int, s int STATIC, m map<int, int>, f frozen<list<int>>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_expiry.t
CREATE TABLE fading (k int PRIMARY KEY, a int) WITH default_time_to_live = 50999
> schema CREATED TABLE cql_expiry.fading
INSERT INTO t (k, c, a, s, f) VALUES (1, 1, 1, 1, [1]) USING TTL 10999
> void
UPDATE t USING TTL 20999 SET b = 2 WHERE k = 1 AND c = 1
> void
SELECT TTL(a) / 1000, TTL(b) / 1000, TTL(s) / 1000, TTL(f) / 1000 FROM t WHERE k = 1
> rows (ttl(a) / 1000 int | ttl(b) / 1000 int | ttl(s) / 1000 int | ttl(f) / 1000 int)
>   10 | 20 | 10 | 10
UPDATE t SET a = 3 WHERE k = 1 AND c = 1
> void
UPDATE t USING TTL 0 SET b = 3 WHERE k = 1 AND c = 1
> void
SELECT TTL(a), TTL(b), TTL(m) FROM t WHERE k = 1
> rows (ttl(a) int | ttl(b) int | ttl(m) list<int>)
>   null | null | null
UPDATE t USING TTL 30999 SET m[1] = 1 WHERE k = 1 AND c = 1
> void
UPDATE t SET m[2] = 2 WHERE k = 1 AND c = 1
> void
@mask ttl(m[1])
SELECT TTL(m[1]), TTL(m[2]), TTL(m[3]) FROM t WHERE k = 1
> rows (ttl(m[1]) int | ttl(m[2]) int | ttl(m[3]) int)
>   * | null | null
@mask ttl(m) writetime(a) left
SELECT TTL(m), WRITETIME(a), WRITETIME(m[3]), TTL(s) AS left FROM t WHERE k = 1
> rows (ttl(m) list<int> | writetime(a) bigint | writetime(m[3]) bigint | left int)
>   * | * | null | *
INSERT INTO fading (k, a) VALUES (1, 1)
> void
INSERT INTO fading (k, a) VALUES (2, 2) USING TTL 0
> void
INSERT INTO fading (k, a) VALUES (3, 3) USING TTL 7999
> void
UPDATE fading SET a = 4 WHERE k = 4
> void
@bind 5, 8999
@bind 6, unset
@bind 7, null
@bind 8, -1
INSERT INTO fading (k, a) VALUES (?, 0) USING TTL ?
> prepared (k int | [ttl] int) key [0] returns ()
> void
> void
> void
> error 0x2200 invalid
INSERT INTO fading (k, a) VALUES (9, 9) IF NOT EXISTS USING TTL 9999
> rows ([applied] boolean)
>   true
INSERT INTO fading JSON '{"k": 10, "a": 1}' USING TTL 6999
> void
ALTER TABLE fading WITH default_time_to_live = 0
> schema UPDATED TABLE cql_expiry.fading
INSERT INTO fading (k, a) VALUES (11, 11)
> void
SELECT k, TTL(a) / 1000 FROM fading
> rows (k int | ttl(a) / 1000 int)
>   5 | 8
>   10 | 6
>   11 | null
>   1 | 50
>   2 | null
>   4 | 50
>   7 | null
>   6 | 50
>   9 | 9
>   3 | 7
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL 630720000
> void
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL 630720001
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL -1
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL 1.5
> error 0x2000 syntax
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL '5'
> error 0x2000 syntax
INSERT INTO t (k, c, a) VALUES (2, 1, 1) USING TTL 99999999999
> error 0x2200 invalid
SELECT TTL(k) FROM t
> error 0x2200 invalid
SELECT TTL(c) FROM t
> error 0x2200 invalid
SELECT TTL(z) FROM t
> error 0x2200 invalid
SELECT TTL(1) FROM t
> error 0x2000 syntax
ALTER TABLE fading WITH default_time_to_live = -1
> error 0x2300 configuration
ALTER TABLE fading WITH default_time_to_live = 630720001
> error 0x2300 configuration
BEGIN BATCH USING TTL 5 INSERT INTO t (k, c) VALUES (2, 2); APPLY BATCH
> error 0x2200 invalid
# What is left of each row once a second has passed.
INSERT INTO t (k, c, a) VALUES (3, 1, 1) USING TTL 1
> void
INSERT INTO t (k, c, a) VALUES (3, 2, 1)
> void
UPDATE t USING TTL 1 SET a = 2 WHERE k = 3 AND c = 2
> void
INSERT INTO t (k, c, a) VALUES (3, 3, 1) USING TTL 1
> void
UPDATE t SET b = 2 WHERE k = 3 AND c = 3
> void
UPDATE t SET m = {1: 1} WHERE k = 3 AND c = 4
> void
UPDATE t USING TTL 1 SET m = m + {2: 2} WHERE k = 3 AND c = 4
> void
INSERT INTO t (k, c) VALUES (3, 5)
> void
INSERT INTO t (k, c) VALUES (3, 5) USING TTL 1
> void
UPDATE t USING TTL 1 SET s = 1 WHERE k IN (3, 4)
> void
@eventually
SELECT * FROM t WHERE k IN (3, 4)
> rows (k int | c int | s int | a int | b int | f list<int> | m map<int, int>)
>   3 | 2 | null | null | null | null | null
>   3 | 3 | null | null | 2 | null | null
>   3 | 4 | null | null | null | null | {1: 1}
SELECT count(*), count(a) FROM t WHERE k = 3
> rows (count bigint | system.count(a) bigint)
>   3 | 0
INSERT INTO t (k, c, a) VALUES (3, 1, 9) IF NOT EXISTS
> rows ([applied] boolean)
>   true
UPDATE t SET a = 9 WHERE k = 3 AND c = 2 IF a = null
> rows ([applied] boolean)
>   true
DELETE b FROM t WHERE k = 3 AND c = 3
> void
SELECT c, a FROM t WHERE k = 3
> rows (c int | a int)
>   1 | 9
>   2 | 9
>   4 | null
