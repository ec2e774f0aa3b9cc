# What needs ALLOW FILTERING, and what it returns.
CREATE TABLE t (a int, b int, c int, d int, v int, w text, PRIMARY KEY ((a, b), c, d))
> schema CREATED TABLE cql_filtering.t
INSERT INTO t (a, b, c, d, v, w) VALUES (1, 1, 1, 1, 10, 'x')
> void
INSERT INTO t (a, b, c, d, v, w) VALUES (1, 1, 1, 2, 20, '')
> void
INSERT INTO t (a, b, c, d, v) VALUES (1, 1, 2, 1, -5)
> void
INSERT INTO t (a, b, c, d, w) VALUES (1, 2, 1, 2, 'y')
> void
INSERT INTO t (a, b, c, d, v, w) VALUES (2, 1, 2, 2, 10, 'x')
> void
INSERT INTO t (a, b, c, d) VALUES (3, 3, 3, 3)
> void
SELECT * FROM t WHERE a = 1
> error 0x2200 invalid
SELECT * FROM t WHERE a = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 2 | 1 | 2 | null | 'y'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE b = 1
> error 0x2200 invalid
SELECT * FROM t WHERE b = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE a > 1
> error 0x2200 invalid
SELECT * FROM t WHERE a > 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   2 | 1 | 2 | 2 | 10 | 'x'
SELECT * FROM t WHERE a IN (2, 3)
> error 0x2200 invalid
SELECT * FROM t WHERE a IN (2, 3) ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   2 | 1 | 2 | 2 | 10 | 'x'
SELECT * FROM t WHERE a = 1 AND b > 1
> error 0x2200 invalid
SELECT * FROM t WHERE a = 1 AND b > 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 2 | 1 | 2 | null | 'y'
SELECT * FROM t WHERE c = 1
> error 0x2200 invalid
SELECT * FROM t WHERE c = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 2 | 1 | 2 | null | 'y'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE c > 1
> error 0x2200 invalid
SELECT * FROM t WHERE c > 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE d = 2
> error 0x2200 invalid
SELECT * FROM t WHERE d = 2 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 2 | 1 | 2 | null | 'y'
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE c = 1 AND d = 2
> error 0x2200 invalid
SELECT * FROM t WHERE c = 1 AND d = 2 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 2 | 1 | 2 | null | 'y'
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE c IN (2, 3)
> error 0x2200 invalid
SELECT * FROM t WHERE c IN (2, 3) ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE d IN (1, 3)
> error 0x2200 invalid
SELECT * FROM t WHERE d IN (1, 3) ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE (c, d) >= (2, 2)
> error 0x2200 invalid
SELECT * FROM t WHERE (c, d) >= (2, 2) ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   3 | 3 | 3 | 3 | null | null
>   2 | 1 | 2 | 2 | 10 | 'x'
SELECT * FROM t WHERE v = 10
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
SELECT * FROM t WHERE v < 10
> error 0x2200 invalid
SELECT * FROM t WHERE v < 10 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE v > 0 AND v <= 10
> error 0x2200 invalid
SELECT * FROM t WHERE v > 0 AND v <= 10 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
SELECT * FROM t WHERE v IN (10, -5)
> error 0x2200 invalid
SELECT * FROM t WHERE v IN (10, -5) ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE v != 10
> error 0x2200 invalid
SELECT * FROM t WHERE v != 10 ALLOW FILTERING
> error 0x2200 invalid
SELECT * FROM t WHERE v = null
> error 0x2200 invalid
SELECT * FROM t WHERE v = null ALLOW FILTERING
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 AND v = 10
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 AND v = 10 ALLOW FILTERING
> error 0x2200 invalid
SELECT * FROM t WHERE w = ''
> error 0x2200 invalid
SELECT * FROM t WHERE w = '' ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE w < 'y'
> error 0x2200 invalid
SELECT * FROM t WHERE w < 'y' ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE w LIKE 'x%'
> error 0x2200 invalid
SELECT * FROM t WHERE w LIKE 'x%' ALLOW FILTERING
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 AND w = 'x' AND b = 1
> error 0x2200 invalid
SELECT * FROM t WHERE v = 10 AND w = 'x' AND b = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   2 | 1 | 2 | 2 | 10 | 'x'
>   1 | 1 | 1 | 1 | 10 | 'x'
SELECT * FROM t WHERE a = 1 AND b = 1
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE a = 1 AND b = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE a = 1 AND b = 1 AND d = 1
> error 0x2200 invalid
SELECT * FROM t WHERE a = 1 AND b = 1 AND d = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 2 | 1 | -5 | null
SELECT * FROM t WHERE a = 1 AND b = 1 AND v = 20
> error 0x2200 invalid
SELECT * FROM t WHERE a = 1 AND b = 1 AND v = 20 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE a = 1 AND b = 1 AND c = 1 AND d = 1 AND v = 10
> error 0x2200 invalid
SELECT * FROM t WHERE a = 1 AND b = 1 AND c = 1 AND d = 1 AND v = 10 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 1 | 1 | 1 | 10 | 'x'
SELECT * FROM t WHERE token(a, b) > 0 AND c = 1
> error 0x2200 invalid
SELECT * FROM t WHERE token(a, b) > 0 AND c = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
>   1 | 2 | 1 | 2 | null | 'y'
>   1 | 1 | 1 | 1 | 10 | 'x'
>   1 | 1 | 1 | 2 | 20 | ''
SELECT * FROM t WHERE token(a, b) < 0 AND a = 1
> error 0x2200 invalid
SELECT * FROM t WHERE token(a, b) < 0 AND a = 1 ALLOW FILTERING
> rows (a int | b int | c int | d int | v int | w text)
SELECT * FROM t WHERE z = 1
> error 0x2200 invalid
SELECT * FROM t WHERE z = 1 ALLOW FILTERING
> error 0x2200 invalid
@page 1
SELECT a, b, c, d FROM t WHERE v >= 10 LIMIT 2 ALLOW FILTERING
> rows (a int | b int | c int | d int)
>   2 | 1 | 2 | 2
>   1 | 1 | 1 | 1
@page 1
SELECT c, d FROM t WHERE a = 1 AND b = 1 AND v < 20 ORDER BY c DESC ALLOW FILTERING
> rows (c int | d int)
>   2 | 1
>   1 | 1
SELECT count(*) FROM t WHERE w = 'x' ALLOW FILTERING
> rows (count bigint)
>   2
SELECT * FROM t WHERE a = 1 ORDER BY c ALLOW FILTERING
> error 0x2200 invalid
