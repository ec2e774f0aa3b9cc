# Client timestamps, and what wins a tie.
CREATE TABLE t (k int, c int, a int, b text, s int STATIC, m map<int, int>, l list<int>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_timestamps.t
INSERT INTO t (k, c, a, b) VALUES (1, 1, 1, 'new') USING TIMESTAMP 20
> void
INSERT INTO t (k, c, a, b, s) VALUES (1, 1, 2, 'old', 2) USING TIMESTAMP 10
> void
UPDATE t USING TIMESTAMP 30 SET a = 3 WHERE k = 1 AND c = 1
> void
SELECT a, b, s, WRITETIME(a), WRITETIME(b), WRITETIME(s), MAXWRITETIME(a) FROM t WHERE k = 1
> rows (a int | b text | s int | writetime(a) bigint | writetime(b) bigint | writetime(s) bigint | maxwritetime(a) bigint)
>   3 | 'new' | 2 | 30 | 20 | 10 | 30
DELETE FROM t USING TIMESTAMP 25 WHERE k = 1 AND c = 1
> void
SELECT * FROM t WHERE k = 1
> rows (k int | c int | s int | a int | b text | l list<int> | m map<int, int>)
>   1 | 1 | 2 | 3 | null | null | null
DELETE a FROM t USING TIMESTAMP 30 WHERE k = 1 AND c = 1
> void
SELECT * FROM t WHERE k = 1
> rows (k int | c int | s int | a int | b text | l list<int> | m map<int, int>)
>   1 | null | 2 | null | null | null | null
UPDATE t USING TIMESTAMP 5 SET a = 1 WHERE k = 2 AND c = 1
> void
UPDATE t USING TIMESTAMP 5 SET a = 2 WHERE k = 2 AND c = 1
> void
UPDATE t USING TIMESTAMP 5 SET a = 2 WHERE k = 2 AND c = 2
> void
UPDATE t USING TIMESTAMP 5 SET a = 1 WHERE k = 2 AND c = 2
> void
UPDATE t USING TIMESTAMP 5 SET a = -1 WHERE k = 2 AND c = 3
> void
UPDATE t USING TIMESTAMP 5 SET a = 1 WHERE k = 2 AND c = 3
> void
UPDATE t USING TIMESTAMP 5 SET a = 1 WHERE k = 2 AND c = 4
> void
UPDATE t USING TIMESTAMP 5 SET a = null WHERE k = 2 AND c = 4
> void
UPDATE t USING TIMESTAMP 5 SET a = null WHERE k = 2 AND c = 5
> void
UPDATE t USING TIMESTAMP 5 SET a = 1 WHERE k = 2 AND c = 5
> void
UPDATE t USING TIMESTAMP 5 SET b = 'b' WHERE k = 2 AND c = 6
> void
UPDATE t USING TIMESTAMP 5 SET b = 'ab' WHERE k = 2 AND c = 6
> void
UPDATE t USING TIMESTAMP 5 SET b = '' WHERE k = 2 AND c = 7
> void
UPDATE t USING TIMESTAMP 5 SET b = 'a' WHERE k = 2 AND c = 7
> void
UPDATE t USING TIMESTAMP 5 SET b = 'é' WHERE k = 2 AND c = 8
> void
UPDATE t USING TIMESTAMP 5 SET b = 'z' WHERE k = 2 AND c = 8
> void
UPDATE t USING TIMESTAMP 5 SET m[1] = 5 WHERE k = 2 AND c = 9
> void
UPDATE t USING TIMESTAMP 5 SET m[1] = 4 WHERE k = 2 AND c = 9
> void
UPDATE t USING TIMESTAMP 5 SET m = {1: 1} WHERE k = 2 AND c = 10
> void
UPDATE t USING TIMESTAMP 5 SET m = {2: 2} WHERE k = 2 AND c = 10
> void
UPDATE t USING TIMESTAMP 5 SET m = null WHERE k = 2 AND c = 11
> void
UPDATE t USING TIMESTAMP 5 SET m = m + {1: 1} WHERE k = 2 AND c = 11
> void
UPDATE t USING TIMESTAMP 5 SET m = {1: 1} WHERE k = 2 AND c = 12
> void
UPDATE t USING TIMESTAMP 5 SET m = m - {1} WHERE k = 2 AND c = 12
> void
UPDATE t USING TIMESTAMP 5 SET l = [2] WHERE k = 2 AND c = 13
> void
UPDATE t USING TIMESTAMP 5 SET l = [1] WHERE k = 2 AND c = 13
> void
SELECT c, a, b, m, l FROM t WHERE k = 2
> rows (c int | a int | b text | m map<int, int> | l list<int>)
>   1 | 2 | null | null | null
>   2 | 2 | null | null | null
>   3 | -1 | null | null | null
>   6 | null | 'b' | null | null
>   7 | null | 'a' | null | null
>   8 | null | 'é' | null | null
>   9 | null | null | {1: 5} | null
>   10 | null | null | {1: 1, 2: 2} | null
>   11 | null | null | {1: 1} | null
>   13 | null | null | null | [2, 1]
UPDATE t USING TIMESTAMP 5 AND TTL 10999 SET a = 1 WHERE k = 3 AND c IN (1, 2, 3)
> void
UPDATE t USING TIMESTAMP 5 SET a = 9 WHERE k = 3 AND c IN (1, 4)
> void
UPDATE t USING TTL 20999 AND TIMESTAMP 5 SET a = 0 WHERE k = 3 AND c IN (2, 4)
> void
UPDATE t USING TTL 5999 AND TIMESTAMP 5 SET a = 7 WHERE k = 3 AND c = 2
> void
DELETE a FROM t USING TIMESTAMP 5 WHERE k = 3 AND c = 3
> void
SELECT c, a, TTL(a) / 1000 FROM t WHERE k = 3
> rows (c int | a int | ttl(a) / 1000 int)
>   1 | 1 | 10
>   2 | 0 | 20
>   4 | 0 | 20
DELETE FROM t USING TIMESTAMP 10 WHERE k = 4
> void
INSERT INTO t (k, c, a, s) VALUES (4, 1, 1, 1) USING TIMESTAMP 10
> void
INSERT INTO t (k, c, a) VALUES (4, 2, 1) USING TIMESTAMP 11
> void
SELECT * FROM t WHERE k = 4
> rows (k int | c int | s int | a int | b text | l list<int> | m map<int, int>)
>   4 | 2 | null | 1 | null | null | null
DELETE FROM t USING TIMESTAMP 20 WHERE k = 5 AND c >= 2 AND c < 5
> void
DELETE FROM t USING TIMESTAMP 10 WHERE k = 5 AND c > 3
> void
UPDATE t USING TIMESTAMP 10 SET a = 10 WHERE k = 5 AND c IN (1, 2, 6)
> void
UPDATE t USING TIMESTAMP 15 SET a = 15 WHERE k = 5 AND c IN (4, 5)
> void
UPDATE t USING TIMESTAMP 21 SET a = 21 WHERE k = 5 AND c = 3
> void
SELECT c, a FROM t WHERE k = 5
> rows (c int | a int)
>   1 | 10
>   3 | 21
>   5 | 15
@page 1
SELECT c, a FROM t WHERE k = 5 ORDER BY c DESC
> rows (c int | a int)
>   5 | 15
>   3 | 21
>   1 | 10
UPDATE t USING TIMESTAMP 9 SET m[1] = 1 WHERE k = 6 AND c = 1
> void
UPDATE t USING TIMESTAMP 10 SET m[2] = 2 WHERE k = 6 AND c = 1
> void
UPDATE t USING TIMESTAMP 12 SET m[4] = 4 WHERE k = 6 AND c = 1
> void
UPDATE t USING TIMESTAMP 10 SET m = {3: 3} WHERE k = 6 AND c = 1
> void
SELECT m, WRITETIME(m), MAXWRITETIME(m), WRITETIME(m[4]), WRITETIME(m[2..3]) FROM t WHERE k = 6
> rows (m map<int, int> | writetime(m) list<bigint> | maxwritetime(m) bigint | writetime(m[4]) bigint | writetime(m[2..3]) list<bigint>)
>   {2: 2, 3: 3, 4: 4} | [10, 10, 12] | 12 | 12 | [10, 10]
DELETE m FROM t USING TIMESTAMP 10 WHERE k = 6 AND c = 1
> void
SELECT m FROM t WHERE k = 6
> rows (m map<int, int>)
>   {4: 4}
INSERT INTO t (k, c, a) VALUES (7, 1, 1) USING TIMESTAMP -5
> void
INSERT INTO t (k, c, a) VALUES (7, 2, 1) USING TIMESTAMP 0
> void
INSERT INTO t (k, c, a) VALUES (7, 3, 1) USING TIMESTAMP 9223372036854775807
> void
INSERT INTO t (k, c, a) VALUES (7, 4, 1) USING TIMESTAMP -9223372036854775806
> void
INSERT INTO t (k, c, a) VALUES (7, 5, 1) USING TIMESTAMP -9223372036854775808
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (7, 5, 1) USING TIMESTAMP 9223372036854775808
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (7, 5, 1) USING TIMESTAMP '5'
> error 0x2000 syntax
SELECT c, WRITETIME(a) FROM t WHERE k = 7
> rows (c int | writetime(a) bigint)
>   1 | -5
>   2 | 0
>   3 | 9223372036854775807
>   4 | -9223372036854775806
SELECT max(WRITETIME(a)), min(WRITETIME(a)) FROM t WHERE k = 7
> rows (system.max(writetime(a)) bigint | system.min(writetime(a)) bigint)
>   9223372036854775807 | -9223372036854775806
DELETE FROM t WHERE k = 7
> void
SELECT c FROM t WHERE k = 7
> rows (c int)
>   3
@timestamp 77
INSERT INTO t (k, c, a) VALUES (8, 1, 1)
> void
@timestamp 77
INSERT INTO t (k, c, a) VALUES (8, 2, 1) USING TIMESTAMP 78
> void
@timestamp 77
@bind 3, 79
@bind 4, unset
@bind 5, null
INSERT INTO t (k, c, a) VALUES (8, ?, 1) USING TIMESTAMP ?
> prepared (c int | [timestamp] bigint) key [] returns ()
> void
> void
> error 0x2200 invalid
@timestamp 80
@batch logged
INSERT INTO t (k, c, a) VALUES (8, 6, 1)
  INSERT INTO t (k, c, a) VALUES (8, 7, 1) USING TIMESTAMP 81
> void
BEGIN BATCH USING TIMESTAMP 82 INSERT INTO t (k, c, a) VALUES (8, 8, 1); UPDATE t SET a = 1 WHERE k = 8 AND c = 9; APPLY BATCH
> void
BEGIN BATCH INSERT INTO t (k, c, a) VALUES (8, 10, 1) USING TIMESTAMP 84; DELETE FROM t USING TIMESTAMP 83 WHERE k = 8 AND c = 10; APPLY BATCH
> void
BEGIN BATCH USING TIMESTAMP 1 INSERT INTO t (k, c) VALUES (8, 11) USING TIMESTAMP 2; APPLY BATCH
> error 0x2200 invalid
SELECT c, WRITETIME(a) FROM t WHERE k = 8
> rows (c int | writetime(a) bigint)
>   1 | 77
>   2 | 78
>   3 | 79
>   4 | 77
>   6 | 80
>   7 | 81
>   8 | 82
>   9 | 82
>   10 | 84
INSERT INTO t (k, c) VALUES (9, 1) IF NOT EXISTS USING TIMESTAMP 1
> error 0x2200 invalid
UPDATE t USING TIMESTAMP 1 SET a = 1 WHERE k = 9 AND c = 1 IF a = 1
> error 0x2200 invalid
BEGIN BATCH USING TIMESTAMP 1 INSERT INTO t (k, c) VALUES (9, 1) IF NOT EXISTS; APPLY BATCH
> error 0x2200 invalid
SELECT WRITETIME(k) FROM t
> error 0x2200 invalid
SELECT * FROM t WHERE WRITETIME(a) > 1 ALLOW FILTERING
> error 0x2000 syntax
CREATE TABLE tally (k int PRIMARY KEY, n counter)
> schema CREATED TABLE cql_timestamps.tally
UPDATE tally USING TIMESTAMP 1 SET n = n + 1 WHERE k = 1
> error 0x2200 invalid
BEGIN COUNTER BATCH USING TIMESTAMP 1 UPDATE tally SET n = n + 1 WHERE k = 1; APPLY BATCH
> error 0x2200 invalid
