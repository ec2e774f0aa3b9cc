# Static columns, and partitions that hold nothing else.
CREATE TABLE t (k int, c int, s int STATIC, l list<int> STATIC, v int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_statics.t
INSERT INTO t (k, s) VALUES (1, 10)
> void
SELECT * FROM t
> rows (k int | c int | l list<int> | s int | v int)
>   1 | null | null | 10 | null
SELECT c, v FROM t WHERE k = 1
> rows (c int | v int)
>   null | null
SELECT * FROM t WHERE k = 1 AND c = 1
> rows (k int | c int | l list<int> | s int | v int)
SELECT * FROM t WHERE k = 1 AND c > 0
> rows (k int | c int | l list<int> | s int | v int)
SELECT count(*), count(s), count(c) FROM t WHERE k = 1
> rows (count bigint | system.count(s) bigint | system.count(c) bigint)
>   1 | 1 | 0
INSERT INTO t (k, c, s, v) VALUES (2, 1, 20, 1)
> void
INSERT INTO t (k, c, v) VALUES (2, 2, 2)
> void
INSERT INTO t (k, c, s) VALUES (2, 3, 21)
> void
INSERT INTO t (k, c, v) VALUES (3, 1, 1)
> void
UPDATE t SET l = l + [1, 2] WHERE k = 2
> void
UPDATE t SET l[0] = 5, v = 9 WHERE k = 2 AND c = 2
> void
UPDATE t SET s = 40 WHERE k IN (4, 5)
> void
SELECT * FROM t
> rows (k int | c int | l list<int> | s int | v int)
>   5 | null | null | 40 | null
>   1 | null | null | 10 | null
>   2 | 1 | [5, 2] | 21 | 1
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 3 | [5, 2] | 21 | null
>   4 | null | null | 40 | null
>   3 | 1 | null | null | 1
@page 1
SELECT * FROM t
> rows (k int | c int | l list<int> | s int | v int)
>   5 | null | null | 40 | null
>   1 | null | null | 10 | null
>   2 | 1 | [5, 2] | 21 | 1
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 3 | [5, 2] | 21 | null
>   4 | null | null | 40 | null
>   3 | 1 | null | null | 1
SELECT s FROM t WHERE k = 2
> rows (s int)
>   21
>   21
>   21
SELECT k, s FROM t WHERE k = 2 AND c = 1
> error 0x2200 invalid
SELECT s, v FROM t WHERE k = 2 AND c = 1
> rows (s int | v int)
>   21 | 1
SELECT * FROM t WHERE k IN (1, 2) ORDER BY c DESC
> rows (k int | c int | l list<int> | s int | v int)
>   2 | 3 | [5, 2] | 21 | null
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 1 | [5, 2] | 21 | 1
>   1 | null | null | 10 | null
SELECT * FROM t WHERE k = 1 ORDER BY c DESC
> rows (k int | c int | l list<int> | s int | v int)
>   1 | null | null | 10 | null
SELECT DISTINCT k, s, l FROM t
> rows (k int | s int | l list<int>)
>   5 | 40 | null
>   1 | 10 | null
>   2 | 21 | [5, 2]
>   4 | 40 | null
>   3 | null | null
@page 2
SELECT DISTINCT k FROM t
> rows (k int)
>   5
>   1
>   2
>   4
>   3
SELECT DISTINCT s FROM t WHERE k = 2
> rows (s int)
>   21
SELECT DISTINCT s FROM t
> error 0x2200 invalid
SELECT DISTINCT k, s FROM t WHERE s = 40 ALLOW FILTERING
> rows (k int | s int)
>   5 | 40
>   4 | 40
SELECT * FROM t LIMIT 3
> rows (k int | c int | l list<int> | s int | v int)
>   5 | null | null | 40 | null
>   1 | null | null | 10 | null
>   2 | 1 | [5, 2] | 21 | 1
@page 2
SELECT * FROM t PER PARTITION LIMIT 1
> rows (k int | c int | l list<int> | s int | v int)
>   5 | null | null | 40 | null
>   1 | null | null | 10 | null
>   2 | 1 | [5, 2] | 21 | 1
>   4 | null | null | 40 | null
>   3 | 1 | null | null | 1
SELECT k, count(*), count(v), max(s) FROM t GROUP BY k
> rows (k int | count bigint | system.count(v) bigint | system.max(s) int)
>   5 | 1 | 0 | 40
>   1 | 1 | 0 | 10
>   2 | 3 | 2 | 21
>   4 | 1 | 0 | 40
>   3 | 1 | 1 | null
SELECT k, c, count(*) FROM t GROUP BY k, c
> rows (k int | c int | count bigint)
>   5 | null | 1
>   1 | null | 1
>   2 | 1 | 1
>   2 | 2 | 1
>   2 | 3 | 1
>   4 | null | 1
>   3 | 1 | 1
SELECT * FROM t WHERE s = 21
> error 0x2200 invalid
SELECT * FROM t WHERE k = 2 AND s = 21
> error 0x2200 invalid
SELECT * FROM t WHERE s >= 21 ALLOW FILTERING
> rows (k int | c int | l list<int> | s int | v int)
>   5 | null | null | 40 | null
>   2 | 1 | [5, 2] | 21 | 1
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 3 | [5, 2] | 21 | null
>   4 | null | null | 40 | null
SELECT * FROM t WHERE s >= 10 AND v = 1 ALLOW FILTERING
> rows (k int | c int | l list<int> | s int | v int)
>   2 | 1 | [5, 2] | 21 | 1
SELECT * FROM t WHERE s >= 10 AND c > 0 ALLOW FILTERING
> rows (k int | c int | l list<int> | s int | v int)
>   2 | 1 | [5, 2] | 21 | 1
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 3 | [5, 2] | 21 | null
SELECT * FROM t WHERE l CONTAINS 5 ALLOW FILTERING
> rows (k int | c int | l list<int> | s int | v int)
>   2 | 1 | [5, 2] | 21 | 1
>   2 | 2 | [5, 2] | 21 | 9
>   2 | 3 | [5, 2] | 21 | null
UPDATE t SET s = 1 WHERE k = 2 AND c = 1
> error 0x2200 invalid
UPDATE t SET s = 1, v = 1 WHERE k = 2
> error 0x2200 invalid
INSERT INTO t (k, s, v) VALUES (2, 1, 1)
> error 0x2200 invalid
INSERT INTO t (k) VALUES (6)
> error 0x2200 invalid
DELETE s FROM t WHERE k = 2 AND c = 1
> error 0x2200 invalid
DELETE s, v FROM t WHERE k = 2
> error 0x2200 invalid
DELETE s, v FROM t WHERE k = 2 AND c = 1
> void
DELETE l[0] FROM t WHERE k = 2
> void
SELECT * FROM t WHERE k = 2
> rows (k int | c int | l list<int> | s int | v int)
>   2 | 1 | [2] | null | null
>   2 | 2 | [2] | null | 9
>   2 | 3 | [2] | null | null
DELETE FROM t WHERE k = 2 AND c IN (1, 2, 3)
> void
SELECT * FROM t WHERE k = 2
> rows (k int | c int | l list<int> | s int | v int)
>   2 | null | [2] | null | null
DELETE l FROM t WHERE k = 2
> void
INSERT INTO t (k, s) VALUES (4, null)
> void
DELETE FROM t WHERE k = 5
> void
SELECT * FROM t
> rows (k int | c int | l list<int> | s int | v int)
>   1 | null | null | 10 | null
>   3 | 1 | null | null | 1
SELECT DISTINCT k FROM t
> rows (k int)
>   1
>   3
CREATE TABLE bad (k int PRIMARY KEY, s int STATIC)
> error 0x2200 invalid
CREATE TABLE bad (k int, c int STATIC, PRIMARY KEY (k, c))
> error 0x2200 invalid
