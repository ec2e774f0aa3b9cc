# Restrictions of clustering columns, under each mix of orders.
CREATE TABLE up (k int, a int, b int, c int, v int, PRIMARY KEY (k, a, b, c)) WITH CLUSTERING ORDER BY (a ASC, b ASC, c ASC)
> schema CREATED TABLE cql_slices.up
UPDATE up SET v = 0 WHERE k = 1 AND a IN (1, 2, 3) AND b IN (1, 2) AND c IN (1, 2)
> void
SELECT a, b, c FROM up WHERE k = 1
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   1 | 2 | 1
>   1 | 2 | 2
>   2 | 1 | 1
>   2 | 1 | 2
>   2 | 2 | 1
>   2 | 2 | 2
>   3 | 1 | 1
>   3 | 1 | 2
>   3 | 2 | 1
>   3 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a = 2
> rows (a int | b int | c int)
>   2 | 1 | 1
>   2 | 1 | 2
>   2 | 2 | 1
>   2 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a > 2
> rows (a int | b int | c int)
>   3 | 1 | 1
>   3 | 1 | 2
>   3 | 2 | 1
>   3 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a >= 1 AND a < 2
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   1 | 2 | 1
>   1 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a > 2 AND a < 2
> rows (a int | b int | c int)
SELECT a, b, c FROM up WHERE k = 1 AND a = 2 AND b <= 1
> rows (a int | b int | c int)
>   2 | 1 | 1
>   2 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND c > 1 AND b = 2 AND a = 3
> rows (a int | b int | c int)
>   3 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a IN (3, 1, 3) AND b = 1
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   3 | 1 | 1
>   3 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a IN (1, 2) AND b IN (2, 1) AND c < 2
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 2 | 1
>   2 | 1 | 1
>   2 | 2 | 1
SELECT a, b, c FROM up WHERE k = 1 AND a IN ()
> rows (a int | b int | c int)
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) = (2, 1)
> rows (a int | b int | c int)
>   2 | 1 | 1
>   2 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) > (2, 1)
> rows (a int | b int | c int)
>   2 | 2 | 1
>   2 | 2 | 2
>   3 | 1 | 1
>   3 | 1 | 2
>   3 | 2 | 1
>   3 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b, c) <= (2, 1, 1)
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   1 | 2 | 1
>   1 | 2 | 2
>   2 | 1 | 1
SELECT a, b, c FROM up WHERE k = 1 AND (a, b, c) > (1, 2, 1) AND (a, b) < (3, 2)
> rows (a int | b int | c int)
>   1 | 2 | 2
>   2 | 1 | 1
>   2 | 1 | 2
>   2 | 2 | 1
>   2 | 2 | 2
>   3 | 1 | 1
>   3 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a) >= (2) AND (a, b, c) < (2, 2, 2)
> rows (a int | b int | c int)
>   2 | 1 | 1
>   2 | 1 | 2
>   2 | 2 | 1
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) >= (2, 2) AND a < 3
> rows (a int | b int | c int)
>   2 | 2 | 1
>   2 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a = 1 AND (b, c) >= (1, 2)
> rows (a int | b int | c int)
>   1 | 1 | 2
>   1 | 2 | 1
>   1 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a IN (1, 3) AND (b, c) < (2, 1)
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   3 | 1 | 1
>   3 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) IN ((3, 1), (1, 2), (9, 9))
> rows (a int | b int | c int)
>   1 | 2 | 1
>   1 | 2 | 2
>   3 | 1 | 1
>   3 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) IN ((3, 1), (1, 2)) AND c > 1
> rows (a int | b int | c int)
>   1 | 2 | 2
>   3 | 1 | 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) = (1, 1) AND (c) IN ((2), (1))
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
@page 2
SELECT a, b, c FROM up WHERE k = 1 AND (a, b, c) >= (1, 2, 2) AND (a, b, c) < (3, 1, 2) ORDER BY a DESC
> rows (a int | b int | c int)
>   3 | 1 | 1
>   2 | 2 | 2
>   2 | 2 | 1
>   2 | 1 | 2
>   2 | 1 | 1
>   1 | 2 | 2
@page 1
SELECT a, b, c FROM up WHERE k = 1 AND a IN (1, 3) AND b > 1 ORDER BY a DESC LIMIT 3
> rows (a int | b int | c int)
>   3 | 2 | 2
>   3 | 2 | 1
>   1 | 2 | 2
SELECT a, b, c FROM up WHERE k = 1 AND a = 2 ORDER BY b DESC
> rows (a int | b int | c int)
>   2 | 2 | 2
>   2 | 2 | 1
>   2 | 1 | 2
>   2 | 1 | 1
SELECT a, b, c FROM up WHERE k = 1 AND a = 2 ORDER BY a DESC, b DESC, c DESC
> rows (a int | b int | c int)
>   2 | 2 | 2
>   2 | 2 | 1
>   2 | 1 | 2
>   2 | 1 | 1
SELECT a, b, c FROM up WHERE k = 1 AND b = 2 AND c = 1 ALLOW FILTERING
> rows (a int | b int | c int)
>   1 | 2 | 1
>   2 | 2 | 1
>   3 | 2 | 1
SELECT a, b, c FROM up WHERE k = 1 AND a > 1 AND c > 1 ALLOW FILTERING
> rows (a int | b int | c int)
>   2 | 1 | 2
>   2 | 2 | 2
>   3 | 1 | 2
>   3 | 2 | 2
SELECT a, b, c FROM up WHERE (a, b) > (3, 1) ALLOW FILTERING
> rows (a int | b int | c int)
>   3 | 2 | 1
>   3 | 2 | 2
CREATE TABLE mixed (k int, a int, b int, c int, v int, PRIMARY KEY (k, a, b, c)) WITH CLUSTERING ORDER BY (a DESC, b ASC, c DESC)
> schema CREATED TABLE cql_slices.mixed
UPDATE mixed SET v = 0 WHERE k = 1 AND a IN (1, 2, 3) AND b IN (1, 2) AND c IN (1, 2)
> void
SELECT a, b, c FROM mixed WHERE k = 1
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   3 | 2 | 2
>   3 | 2 | 1
>   2 | 1 | 2
>   2 | 1 | 1
>   2 | 2 | 2
>   2 | 2 | 1
>   1 | 1 | 2
>   1 | 1 | 1
>   1 | 2 | 2
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a = 2
> rows (a int | b int | c int)
>   2 | 1 | 2
>   2 | 1 | 1
>   2 | 2 | 2
>   2 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a > 2
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   3 | 2 | 2
>   3 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a >= 1 AND a < 2
> rows (a int | b int | c int)
>   1 | 1 | 2
>   1 | 1 | 1
>   1 | 2 | 2
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a > 2 AND a < 2
> rows (a int | b int | c int)
SELECT a, b, c FROM mixed WHERE k = 1 AND a = 2 AND b <= 1
> rows (a int | b int | c int)
>   2 | 1 | 2
>   2 | 1 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND c > 1 AND b = 2 AND a = 3
> rows (a int | b int | c int)
>   3 | 2 | 2
SELECT a, b, c FROM mixed WHERE k = 1 AND a IN (3, 1, 3) AND b = 1
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   1 | 1 | 2
>   1 | 1 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a IN (1, 2) AND b IN (2, 1) AND c < 2
> rows (a int | b int | c int)
>   2 | 1 | 1
>   2 | 2 | 1
>   1 | 1 | 1
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a IN ()
> rows (a int | b int | c int)
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) = (2, 1)
> rows (a int | b int | c int)
>   2 | 1 | 2
>   2 | 1 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) > (2, 1)
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   3 | 2 | 2
>   3 | 2 | 1
>   2 | 2 | 2
>   2 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b, c) <= (2, 1, 1)
> rows (a int | b int | c int)
>   2 | 1 | 1
>   1 | 1 | 2
>   1 | 1 | 1
>   1 | 2 | 2
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b, c) > (1, 2, 1) AND (a, b) < (3, 2)
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   2 | 1 | 2
>   2 | 1 | 1
>   2 | 2 | 2
>   2 | 2 | 1
>   1 | 2 | 2
SELECT a, b, c FROM mixed WHERE k = 1 AND (a) >= (2) AND (a, b, c) < (2, 2, 2)
> rows (a int | b int | c int)
>   2 | 1 | 2
>   2 | 1 | 1
>   2 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) >= (2, 2) AND a < 3
> rows (a int | b int | c int)
>   2 | 2 | 2
>   2 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a = 1 AND (b, c) >= (1, 2)
> rows (a int | b int | c int)
>   1 | 1 | 2
>   1 | 2 | 2
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a IN (1, 3) AND (b, c) < (2, 1)
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   1 | 1 | 2
>   1 | 1 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) IN ((3, 1), (1, 2), (9, 9))
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 1 | 1
>   1 | 2 | 2
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) IN ((3, 1), (1, 2)) AND c > 1
> rows (a int | b int | c int)
>   3 | 1 | 2
>   1 | 2 | 2
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b) = (1, 1) AND (c) IN ((2), (1))
> rows (a int | b int | c int)
>   1 | 1 | 2
>   1 | 1 | 1
@page 2
SELECT a, b, c FROM mixed WHERE k = 1 AND (a, b, c) >= (1, 2, 2) AND (a, b, c) < (3, 1, 2) ORDER BY a ASC, b DESC
> rows (a int | b int | c int)
>   1 | 2 | 2
>   2 | 2 | 1
>   2 | 2 | 2
>   2 | 1 | 1
>   2 | 1 | 2
>   3 | 1 | 1
@page 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a IN (1, 3) AND b > 1 ORDER BY a ASC, b DESC LIMIT 3
> rows (a int | b int | c int)
>   1 | 2 | 1
>   1 | 2 | 2
>   3 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a = 2 ORDER BY b DESC
> rows (a int | b int | c int)
>   2 | 2 | 1
>   2 | 2 | 2
>   2 | 1 | 1
>   2 | 1 | 2
SELECT a, b, c FROM mixed WHERE k = 1 AND a = 2 ORDER BY a DESC, b DESC, c DESC
> error 0x2200 invalid
SELECT a, b, c FROM mixed WHERE k = 1 AND b = 2 AND c = 1 ALLOW FILTERING
> rows (a int | b int | c int)
>   3 | 2 | 1
>   2 | 2 | 1
>   1 | 2 | 1
SELECT a, b, c FROM mixed WHERE k = 1 AND a > 1 AND c > 1 ALLOW FILTERING
> rows (a int | b int | c int)
>   3 | 1 | 2
>   3 | 2 | 2
>   2 | 1 | 2
>   2 | 2 | 2
SELECT a, b, c FROM mixed WHERE (a, b) > (3, 1) ALLOW FILTERING
> rows (a int | b int | c int)
>   3 | 2 | 2
>   3 | 2 | 1
SELECT a, b, c FROM up WHERE k = 1 AND b = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a = 1 AND c = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a > 1 AND b = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a > 1 AND b > 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a = 1 AND a = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a = 1 AND a > 0
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a IN (1) AND a = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a > 1 AND a >= 2
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a != 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a = null
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a IN (1, null)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (b, a) = (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, c) > (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (b, c) > (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) > (1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) = (1, 1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, a) = (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) > (1, null)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (k, a) = (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, v) = (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) > (1, 1) AND (b) < (2)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) > (1, 1) AND c = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) = (1, 1) AND b = 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) IN ((1, 1), (2))
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND (a, b) != (1, 1)
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a IS NOT NULL
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a LIKE 1
> error 0x2200 invalid
SELECT a, b, c FROM up WHERE k = 1 AND a BETWEEN 1 AND 2
> error 0x2000 syntax
SELECT a, b, c FROM up WHERE k = 1 AND a NOT IN (1)
> error 0x2000 syntax
SELECT a, b, c FROM up WHERE k = 1 AND 1 = a
> error 0x2000 syntax
SELECT a, b, c FROM up WHERE k = 1 AND (a = 1)
> rows (a int | b int | c int)
>   1 | 1 | 1
>   1 | 1 | 2
>   1 | 2 | 1
>   1 | 2 | 2
SELECT a FROM up WHERE k = 1 ORDER BY b
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY v
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY k
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY a, c
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY b, a
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY a ASC, b DESC
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY z
> error 0x2200 invalid
SELECT a FROM up WHERE k = 1 ORDER BY a + 1
> error 0x2000 syntax
SELECT a FROM up ORDER BY a
> error 0x2200 invalid
