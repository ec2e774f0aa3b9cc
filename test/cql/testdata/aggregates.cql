# Aggregates and GROUP BY.
CREATE TABLE t (k int, a int, b int, i int, y tinyint, g bigint, n varint, d decimal, f float, e double, w text, l list<int>, PRIMARY KEY (k, a, b))
> schema CREATED TABLE cql_aggregates.t
SELECT count(*), count(i), min(i), max(w), sum(i), avg(i), sum(d), avg(d), avg(f), sum(n) FROM t
> rows (count bigint | system.count(i) bigint | system.min(i) int | system.max(w) text | system.sum(i) int | system.avg(i) int | system.sum(d) decimal | system.avg(d) decimal | system.avg(f) float | system.sum(n) varint)
>   0 | 0 | null | null | 0 | 0 | 0 | 0 | 0 | 0
SELECT k, i, count(*) FROM t
> rows (k int | i int | count bigint)
>   null | null | 0
SELECT k, count(*) FROM t GROUP BY k
> rows (k int | count bigint)
INSERT INTO t (k, a, b, i, y, g, n, d, f, e, w) VALUES (1, 1, 1, 1, 100, 9223372036854775807, 10, 1.5, 0.5, 0.25, 'pear')
> void
INSERT INTO t (k, a, b, i, y, g, n, d, f, e, w, l) VALUES (1, 1, 2, 2, 100, 1, 100000000000000000001, 2.25, 1.5, -1, 'Apple', [2])
> void
INSERT INTO t (k, a, b, i, y, g, n, d, f, e, l) VALUES (1, 2, 1, -10, 1, 1, -3, 3, 2, 8, [1, 5])
> void
INSERT INTO t (k, a, b) VALUES (1, 3, 1)
> void
INSERT INTO t (k, a, b, i, w) VALUES (2, 1, 1, 2147483647, 'fig')
> void
INSERT INTO t (k, a, b, i, w) VALUES (2, 1, 2, 2147483647, '')
> void
INSERT INTO t (k, a, b, i, d) VALUES (3, 5, 5, 7, 1)
> void
SELECT count(i), min(i), max(i), sum(i), avg(i) FROM t WHERE k = 1
> rows (system.count(i) bigint | system.min(i) int | system.max(i) int | system.sum(i) int | system.avg(i) int)
>   3 | -10 | 2 | -7 | -2
SELECT count(y), min(y), max(y), sum(y), avg(y) FROM t WHERE k = 1
> rows (system.count(y) bigint | system.min(y) tinyint | system.max(y) tinyint | system.sum(y) tinyint | system.avg(y) tinyint)
>   3 | 1 | 100 | -55 | 67
SELECT count(g), min(g), max(g), sum(g), avg(g) FROM t WHERE k = 1
> rows (system.count(g) bigint | system.min(g) bigint | system.max(g) bigint | system.sum(g) bigint | system.avg(g) bigint)
>   3 | 1 | 9223372036854775807 | -9223372036854775807 | 3074457345618258603
SELECT count(n), min(n), max(n), sum(n), avg(n) FROM t WHERE k = 1
> rows (system.count(n) bigint | system.min(n) varint | system.max(n) varint | system.sum(n) varint | system.avg(n) varint)
>   3 | -3 | 100000000000000000001 | 100000000000000000008 | 33333333333333333336
SELECT count(d), min(d), max(d), sum(d), avg(d) FROM t WHERE k = 1
> rows (system.count(d) bigint | system.min(d) decimal | system.max(d) decimal | system.sum(d) decimal | system.avg(d) decimal)
>   3 | 1.5 | 3 | 6.75 | 2.25
SELECT count(f), min(f), max(f), sum(f), avg(f) FROM t WHERE k = 1
> rows (system.count(f) bigint | system.min(f) float | system.max(f) float | system.sum(f) float | system.avg(f) float)
>   3 | 0.5 | 2 | 4 | 1.3333334
SELECT count(e), min(e), max(e), sum(e), avg(e) FROM t WHERE k = 1
> rows (system.count(e) bigint | system.min(e) double | system.max(e) double | system.sum(e) double | system.avg(e) double)
>   3 | -1 | 8 | 7.25 | 2.4166666666666665
SELECT count(*) FROM t
> rows (count bigint)
>   7
SELECT count(1) FROM t
> rows (count bigint)
>   7
SELECT COUNT(*) AS total FROM t
> rows (total bigint)
>   7
SELECT count(k), count(l) FROM t
> rows (system.count(k) bigint | system.count(l) bigint)
>   7 | 2
SELECT min(w), max(w) FROM t
> rows (system.min(w) text | system.max(w) text)
>   '' | 'pear'
SELECT min(l), max(l) FROM t
> rows (system.min(l) list<int> | system.max(l) list<int>)
>   [1, 5] | [2]
SELECT sum(i), avg(i) FROM t
> rows (system.sum(i) int | system.avg(i) int)
>   -2 | 715827882
SELECT a, w, max(i) FROM t
> rows (a int | w text | system.max(i) int)
>   1 | 'pear' | 2147483647
SELECT max(i) - min(i) FROM t
> rows (system.max(i) - system.min(i) int)
>   -2147483639
SELECT sum(i * 2) FROM t
> rows (system.sum(i * 2) int)
>   -4
SELECT sum(CAST(i AS bigint)) FROM t
> rows (system.sum(cast(i as bigint)) bigint)
>   4294967294
SELECT avg(CAST(i AS double)) FROM t
> rows (system.avg(cast(i as double)) double)
>   7.158278823333334e+08
SELECT CAST(count(*) AS text) FROM t
> rows (cast(count as text) text)
>   '7'
SELECT toJson(max(i)) FROM t
> rows (system.tojson(system.max(i)) text)
>   '2147483647'
SELECT system.max(b) FROM t
> rows (system.max(b) int)
>   5
SELECT sum(w) FROM t
> error 0x2200 invalid
SELECT avg(l) FROM t
> error 0x2200 invalid
SELECT max(max(i)) FROM t
> error 0x2200 invalid
SELECT max(*) FROM t
> error 0x2000 syntax
SELECT count() FROM t
> error 0x2200 invalid
SELECT max(i, i) FROM t
> error 0x2200 invalid
SELECT count(2) FROM t
> rows (count bigint)
>   7
SELECT count(*) FROM t LIMIT 2
> rows (count bigint)
>   7
@page 2
SELECT count(*), sum(b) FROM t
> rows (count bigint | system.sum(b) int)
>   7 | 13
SELECT count(*) FROM t WHERE k IN (1, 3) AND a > 1
> rows (count bigint)
>   3
SELECT count(*), max(i) FROM t WHERE k = 9
> rows (count bigint | system.max(i) int)
>   0 | null
SELECT a, count(*) FROM t WHERE k = 1 ORDER BY a DESC
> rows (a int | count bigint)
>   3 | 4
SELECT count(*) FROM t PER PARTITION LIMIT 1
> error 0x2200 invalid
SELECT JSON count(*), max(w) FROM t
> rows ([json] text)
>   '{"count": 7, "system.max(w)": "pear"}'
SELECT * FROM t WHERE max(i) = 1
> error 0x2000 syntax
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 4 | 2
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 4 | 2
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a, b
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 1 | 1
>   1 | 1 | 2 | 1 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 1 | 2147483647
>   2 | 1 | 2 | 1 | 2147483647
>   3 | 5 | 5 | 1 | 7
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a, b
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 1 | 1
>   1 | 1 | 2 | 1 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 1 | 2147483647
>   2 | 1 | 2 | 1 | 2147483647
>   3 | 5 | 5 | 1 | 7
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 4 | 2
>   2 | 1 | 1 | 2 | 2147483647
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 4 | 2
>   2 | 1 | 1 | 2 | 2147483647
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a PER PARTITION LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a PER PARTITION LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a PER PARTITION LIMIT 1 LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   2 | 1 | 1 | 2 | 2147483647
@page 1
SELECT k, a, b, count(*), max(i) FROM t GROUP BY k, a PER PARTITION LIMIT 1 LIMIT 2
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   2 | 1 | 1 | 2 | 2147483647
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 GROUP BY a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
@page 1
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 GROUP BY a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 GROUP BY a ORDER BY a DESC
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 3 | 1 | 1 | null
>   1 | 2 | 1 | 1 | -10
>   1 | 1 | 2 | 2 | 2
@page 1
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 GROUP BY a ORDER BY a DESC
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 3 | 1 | 1 | null
>   1 | 2 | 1 | 1 | -10
>   1 | 1 | 2 | 2 | 2
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 AND a = 1 GROUP BY b
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 1 | 1
>   1 | 1 | 2 | 1 | 2
@page 1
SELECT k, a, b, count(*), max(i) FROM t WHERE k = 1 AND a = 1 GROUP BY b
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 1 | 1
>   1 | 1 | 2 | 1 | 2
SELECT k, a, b, count(*), max(i) FROM t WHERE k IN (2, 1) GROUP BY k, a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 2 | 2147483647
@page 1
SELECT k, a, b, count(*), max(i) FROM t WHERE k IN (2, 1) GROUP BY k, a
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 1 | 2 | 2
>   1 | 2 | 1 | 1 | -10
>   1 | 3 | 1 | 1 | null
>   2 | 1 | 1 | 2 | 2147483647
SELECT k, a, b, count(*), max(i) FROM t WHERE i > 1 GROUP BY k ALLOW FILTERING
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 2 | 1 | 2
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
@page 1
SELECT k, a, b, count(*), max(i) FROM t WHERE i > 1 GROUP BY k ALLOW FILTERING
> rows (k int | a int | b int | count bigint | system.max(i) int)
>   1 | 1 | 2 | 1 | 2
>   2 | 1 | 1 | 2 | 2147483647
>   3 | 5 | 5 | 1 | 7
SELECT k, a, b, w FROM t GROUP BY k, a
> rows (k int | a int | b int | w text)
>   1 | 1 | 1 | 'pear'
>   1 | 2 | 1 | null
>   1 | 3 | 1 | null
>   2 | 1 | 1 | 'fig'
>   3 | 5 | 5 | null
SELECT DISTINCT k FROM t GROUP BY k
> rows (k int)
>   1
>   2
>   3
SELECT DISTINCT k FROM t GROUP BY k, a
> error 0x2200 invalid
SELECT k, a, count(*) FROM t WHERE k IN (1, 2) GROUP BY k, a ORDER BY a DESC
> rows (k int | a int | count bigint)
>   1 | 3 | 1
>   1 | 2 | 1
>   1 | 1 | 2
>   2 | 1 | 2
SELECT count(*) FROM t GROUP BY a
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY k, b
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY a, k
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY i
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY z
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY k, k
> error 0x2200 invalid
SELECT count(*) FROM t GROUP BY token(k)
> error 0x2200 invalid
SELECT k FROM t GROUP BY k HAVING count(*) > 1
> error 0x2000 syntax
CREATE TABLE series (k int, at timestamp, v int, PRIMARY KEY (k, at))
> schema CREATED TABLE cql_aggregates.series
UPDATE series SET v = 1 WHERE k = 1 AND at IN ('2024-05-01 10:05Z', '2024-05-01 10:55Z', '2024-05-01 12:00Z')
> void
SELECT floor(at, 1h), count(*) FROM series GROUP BY k, floor(at, 1h)
> rows (system.floor(at, 1h) timestamp | count bigint)
>   '2024-05-01T10:00:00.000Z' | 2
>   '2024-05-01T12:00:00.000Z' | 1
