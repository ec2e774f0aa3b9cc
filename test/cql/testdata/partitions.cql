# Reads across partitions: IN, tokens, limits, DISTINCT and paging.
CREATE TABLE t (k int, c int, v int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_partitions.t
UPDATE t SET v = 0 WHERE k IN (1, 2, 3, 4, 5, 6) AND c = 1
> void
UPDATE t SET v = 1 WHERE k IN (2, 4) AND c IN (2, 3)
> void
UPDATE t SET v = 2 WHERE k = 5 AND c = 0
> void
SELECT token(k), k, c FROM t
> rows (system.token(k) bigint | k int | c int)
>   -7509452495886106294 | 5 | 0
>   -7509452495886106294 | 5 | 1
>   -4069959284402364209 | 1 | 1
>   -3248873570005575792 | 2 | 1
>   -3248873570005575792 | 2 | 2
>   -3248873570005575792 | 2 | 3
>   -2729420104000364805 | 4 | 1
>   -2729420104000364805 | 4 | 2
>   -2729420104000364805 | 4 | 3
>   2705480034054113608 | 6 | 1
>   9010454139840013625 | 3 | 1
@page 1
SELECT k, c FROM t
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
>   6 | 1
>   3 | 1
@page 2
SELECT k, c FROM t
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
>   6 | 1
>   3 | 1
@page 3
SELECT k, c FROM t
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
>   6 | 1
>   3 | 1
@page 11
SELECT k, c FROM t
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
>   6 | 1
>   3 | 1
@page 12
SELECT k, c FROM t
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
>   6 | 1
>   3 | 1
SELECT k, c FROM t WHERE k IN (5, 2, 9, 2)
> rows (k int | c int)
>   2 | 1
>   2 | 2
>   2 | 3
>   5 | 0
>   5 | 1
@page 2
SELECT k, c FROM t WHERE k IN (4, 1, 2) LIMIT 5
> rows (k int | c int)
>   1 | 1
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
SELECT k, c FROM t WHERE k IN ()
> rows (k int | c int)
SELECT k, c FROM t WHERE k IN (2, 5, 4) ORDER BY c DESC
> rows (k int | c int)
>   2 | 3
>   4 | 3
>   2 | 2
>   4 | 2
>   2 | 1
>   4 | 1
>   5 | 1
>   5 | 0
SELECT k, v FROM t WHERE k IN (2, 5) ORDER BY c LIMIT 3
> rows (k int | v int)
>   5 | 2
>   2 | 0
>   5 | 0
SELECT k, c FROM t WHERE k IN (2, 5, 4) ORDER BY c DESC PER PARTITION LIMIT 1
> rows (k int | c int)
>   2 | 3
>   4 | 3
>   5 | 1
@page 2
SELECT k, c FROM t WHERE k IN (2, 5) ORDER BY c
> error 0x2200 invalid
@page 2
SELECT k, c FROM t WHERE k IN (2) ORDER BY c DESC
> rows (k int | c int)
>   2 | 3
>   2 | 2
>   2 | 1
SELECT DISTINCT k FROM t WHERE token(k) > token(2)
> rows (k int)
>   4
>   6
>   3
SELECT DISTINCT k FROM t WHERE token(k) >= token(2) AND token(k) < token(6)
> rows (k int)
>   2
>   4
SELECT DISTINCT k FROM t WHERE token(k) = token(4)
> rows (k int)
>   4
SELECT DISTINCT k FROM t WHERE token(k) <= -4069959284402364209
> rows (k int)
>   5
>   1
SELECT DISTINCT k FROM t WHERE token(k) > 0
> rows (k int)
>   6
>   3
SELECT DISTINCT k FROM t WHERE token(k) > -9223372036854775808
> rows (k int)
>   5
>   1
>   2
>   4
>   6
>   3
SELECT DISTINCT k FROM t WHERE token(k) <= -9223372036854775808
> rows (k int)
>   5
>   1
>   2
>   4
>   6
>   3
SELECT DISTINCT k FROM t WHERE token(k) > 0 AND token(k) <= -9223372036854775808
> rows (k int)
>   6
>   3
SELECT DISTINCT k FROM t WHERE token(k) >= 9223372036854775807
> rows (k int)
SELECT DISTINCT k FROM t WHERE token(k) > token(6) AND token(k) < token(2)
> rows (k int)
SELECT DISTINCT k FROM t WHERE token(k) > token(2) AND token(k) <= token(2)
> rows (k int)
SELECT DISTINCT k FROM t WHERE token(k) > 0 AND k = 3
> rows (k int)
>   3
SELECT DISTINCT k FROM t WHERE token(k) > 0 AND k IN (1, 3, 6)
> rows (k int)
>   3
>   6
SELECT DISTINCT k FROM t WHERE token(k) > 0 AND token(k) > 1
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k) = 1 AND token(k) > 0
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k) > 'a'
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k) > token('a')
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k) > null
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k) IN (1)
> error 0x2000 syntax
SELECT DISTINCT k FROM t WHERE token(k) != 1
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(c) > 0
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE token(k, c) > 0
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE k > 4
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE k = null
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE k IN (1, null)
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE k = 1 AND k = 2
> error 0x2200 invalid
@page 1
SELECT k, c FROM t WHERE token(k) > token(1) AND token(k) <= token(4)
> rows (k int | c int)
>   2 | 1
>   2 | 2
>   2 | 3
>   4 | 1
>   4 | 2
>   4 | 3
SELECT k, c FROM t WHERE token(k) > 0 ORDER BY c
> error 0x2200 invalid
SELECT k, c FROM t LIMIT 4
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
@page 3
SELECT k, c FROM t LIMIT 4
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
SELECT k, c FROM t PER PARTITION LIMIT 2
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   4 | 1
>   4 | 2
>   6 | 1
>   3 | 1
@page 1
SELECT k, c FROM t PER PARTITION LIMIT 2 LIMIT 6
> rows (k int | c int)
>   5 | 0
>   5 | 1
>   1 | 1
>   2 | 1
>   2 | 2
>   4 | 1
SELECT k, c FROM t WHERE k = 2 ORDER BY c DESC PER PARTITION LIMIT 2
> rows (k int | c int)
>   2 | 3
>   2 | 2
@page 2
SELECT k, c FROM t WHERE v = 1 PER PARTITION LIMIT 1 ALLOW FILTERING
> rows (k int | c int)
>   2 | 2
>   4 | 2
SELECT k FROM t WHERE k = 1 LIMIT 0
> error 0x2200 invalid
SELECT k FROM t WHERE k = 1 LIMIT -1
> error 0x2200 invalid
SELECT k FROM t WHERE k = 1 LIMIT 1.5
> error 0x2000 syntax
SELECT k FROM t WHERE k = 1 LIMIT '1'
> error 0x2000 syntax
SELECT k FROM t WHERE k = 1 LIMIT 2147483647
> rows (k int)
>   1
SELECT k FROM t WHERE k = 1 LIMIT 2147483648
> error 0x2200 invalid
SELECT k FROM t WHERE k = 1 PER PARTITION LIMIT 0
> error 0x2200 invalid
SELECT k FROM t WHERE k = 1 LIMIT 1 PER PARTITION LIMIT 1
> error 0x2000 syntax
SELECT k FROM t WHERE k = 1 LIMIT 1 OFFSET 1
> error 0x2000 syntax
SELECT k FROM t WHERE k = 1 ALLOW FILTERING LIMIT 1
> error 0x2000 syntax
@page 4
SELECT DISTINCT k, token(k) FROM t LIMIT 5
> rows (k int | system.token(k) bigint)
>   5 | -7509452495886106294
>   1 | -4069959284402364209
>   2 | -3248873570005575792
>   4 | -2729420104000364805
>   6 | 2705480034054113608
SELECT DISTINCT k FROM t WHERE k IN (4, 2, 8)
> rows (k int)
>   2
>   4
SELECT DISTINCT count(k) FROM t
> rows (system.count(k) bigint)
>   6
SELECT DISTINCT k, c FROM t
> error 0x2200 invalid
SELECT DISTINCT v FROM t
> error 0x2200 invalid
SELECT DISTINCT * FROM t
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE k = 1 AND c = 1
> error 0x2200 invalid
SELECT DISTINCT k FROM t WHERE v = 1 ALLOW FILTERING
> error 0x2200 invalid
SELECT DISTINCT k FROM t PER PARTITION LIMIT 1
> error 0x2200 invalid
CREATE TABLE pair (a int, b text, c int, v int, PRIMARY KEY ((a, b), c))
> schema CREATED TABLE cql_partitions.pair
UPDATE pair SET v = 1 WHERE a IN (1, -2) AND b IN ('x', 'yy', 'é') AND c = 1
> void
SELECT a, b, token(a, b) FROM pair
> rows (a int | b text | system.token(a, b) bigint)
>   -2 | 'yy' | -5501356978118168379
>   1 | 'é' | -2417613752336855222
>   -2 | 'é' | -1705574952249744761
>   1 | 'x' | 746584927563629270
>   1 | 'yy' | 2939969242518768059
>   -2 | 'x' | 7506902016032882462
SELECT a, b FROM pair WHERE a IN (1, -2) AND b IN ('yy', 'x')
> rows (a int | b text)
>   -2 | 'x'
>   -2 | 'yy'
>   1 | 'x'
>   1 | 'yy'
SELECT a, b FROM pair WHERE b = 'x' AND a IN (1, -2)
> rows (a int | b text)
>   -2 | 'x'
>   1 | 'x'
SELECT a, b FROM pair WHERE token(a, b) > token(1, 'x')
> rows (a int | b text)
>   1 | 'yy'
>   -2 | 'x'
SELECT a, b FROM pair WHERE token(b, a) > 0
> error 0x2200 invalid
SELECT a, b FROM pair WHERE token(a) > 0
> error 0x2200 invalid
SELECT a, b FROM pair WHERE token(a, b) > token(1)
> error 0x2200 invalid
SELECT a, b FROM pair WHERE (a, b) = (1, 'x')
> error 0x2200 invalid
SELECT token(a) FROM pair
> error 0x2200 invalid
SELECT token(v, b) FROM pair LIMIT 1
> rows (system.token(v, b) bigint)
>   2939969242518768059
SELECT DISTINCT a FROM pair
> error 0x2200 invalid
SELECT DISTINCT b, a FROM pair
> rows (b text | a int)
>   'yy' | -2
>   'é' | 1
>   'é' | -2
>   'x' | 1
>   'yy' | 1
>   'x' | -2
