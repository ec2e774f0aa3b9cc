# Deletes of prefixes and slices, under a mixed clustering order.
CREATE TABLE t (k int, a int, b int, s int STATIC, v int, PRIMARY KEY (k, a, b)) WITH CLUSTERING ORDER BY (a ASC, b DESC)
> schema CREATED TABLE cql_range_deletes.t
UPDATE t SET v = 0 WHERE k = 1 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 1 AND a = 2
> void
SELECT a, b FROM t WHERE k = 1
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 2 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 2 AND a > 2
> void
SELECT a, b FROM t WHERE k = 2
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 3
>   2 | 2
>   2 | 1
UPDATE t SET v = 0 WHERE k = 3 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 3 AND a >= 2
> void
SELECT a, b FROM t WHERE k = 3
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
UPDATE t SET v = 0 WHERE k = 4 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 4 AND a < 2
> void
SELECT a, b FROM t WHERE k = 4
> rows (a int | b int)
>   2 | 3
>   2 | 2
>   2 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 5 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 5 AND a > 1 AND a <= 2
> void
SELECT a, b FROM t WHERE k = 5
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 6 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 6 AND a > 3 AND a < 1
> void
SELECT a, b FROM t WHERE k = 6
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 3
>   2 | 2
>   2 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 7 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 7 AND a = 2 AND b > 1
> void
SELECT a, b FROM t WHERE k = 7
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 8 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 8 AND a = 2 AND b <= 2
> void
SELECT a, b FROM t WHERE k = 8
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 3
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 9 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 9 AND a = 2 AND b > 1 AND b < 3
> void
SELECT a, b FROM t WHERE k = 9
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 3
>   2 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 10 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 10 AND a IN (1, 3)
> void
SELECT a, b FROM t WHERE k = 10
> rows (a int | b int)
>   2 | 3
>   2 | 2
>   2 | 1
UPDATE t SET v = 0 WHERE k = 11 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 11 AND a IN (1, 3) AND b >= 2
> void
SELECT a, b FROM t WHERE k = 11
> rows (a int | b int)
>   1 | 1
>   2 | 3
>   2 | 2
>   2 | 1
>   3 | 1
UPDATE t SET v = 0 WHERE k = 12 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 12 AND (a, b) > (2, 2)
> void
SELECT a, b FROM t WHERE k = 12
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 2
>   2 | 1
UPDATE t SET v = 0 WHERE k = 13 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 13 AND (a, b) <= (2, 1)
> void
SELECT a, b FROM t WHERE k = 13
> rows (a int | b int)
>   2 | 3
>   2 | 2
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET v = 0 WHERE k = 14 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 14 AND (a, b) >= (1, 3) AND (a, b) < (3, 2)
> void
SELECT a, b FROM t WHERE k = 14
> rows (a int | b int)
>   1 | 2
>   1 | 1
>   3 | 3
>   3 | 2
UPDATE t SET v = 0 WHERE k = 15 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 15 AND (a) > (1) AND (a, b) < (3, 3)
> void
SELECT a, b FROM t WHERE k = 15
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   3 | 3
UPDATE t SET v = 0 WHERE k = 16 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 16 AND (a, b) IN ((1, 1), (3, 2))
> void
SELECT a, b FROM t WHERE k = 16
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   2 | 3
>   2 | 2
>   2 | 1
>   3 | 3
>   3 | 1
UPDATE t SET v = 0 WHERE k = 17 AND a IN (1, 2, 3) AND b IN (1, 2, 3)
> void
DELETE FROM t WHERE k = 17 AND (a, b) = (2, 2)
> void
SELECT a, b FROM t WHERE k = 17
> rows (a int | b int)
>   1 | 3
>   1 | 2
>   1 | 1
>   2 | 3
>   2 | 1
>   3 | 3
>   3 | 2
>   3 | 1
UPDATE t SET s = 1, v = 0 WHERE k = 100 AND a IN (1, 2, 3, 4) AND b IN (1, 2)
> void
DELETE FROM t WHERE k = 100 AND a >= 2 AND a < 4
> void
DELETE FROM t WHERE k = 100 AND (a, b) > (3, 1) AND (a, b) <= (4, 1)
> void
INSERT INTO t (k, a, b) VALUES (100, 3, 2)
> void
@page 1
SELECT * FROM t WHERE k = 100 ORDER BY a DESC
> rows (k int | a int | b int | s int | v int)
>   100 | 4 | 2 | 1 | 0
>   100 | 3 | 2 | 1 | null
>   100 | 1 | 1 | 1 | 0
>   100 | 1 | 2 | 1 | 0
SELECT * FROM t WHERE k = 100 AND a >= 2 LIMIT 1
> rows (k int | a int | b int | s int | v int)
>   100 | 3 | 2 | 1 | null
DELETE FROM t WHERE k = 100 AND a > 0
> void
SELECT * FROM t WHERE k = 100
> rows (k int | a int | b int | s int | v int)
>   100 | null | null | 1 | null
DELETE FROM t WHERE k = 100
> void
SELECT * FROM t WHERE k = 100
> rows (k int | a int | b int | s int | v int)
DELETE FROM t WHERE k = 1 AND b = 1
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND a > 1 AND b = 1
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND a > 1 AND a > 2
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND a != 1
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND a > 1 IF EXISTS
> error 0x2200 invalid
DELETE v FROM t WHERE k = 1 AND a = 1
> error 0x2200 invalid
