# Selectors: aliases, literals, arithmetic and casts.
CREATE TABLE t (k int PRIMARY KEY, y tinyint, s smallint, i int, g bigint, n varint, f float, e double, d decimal, w text, b boolean, z int, ts timestamp, day date, u timeuuid)
> schema CREATED TABLE cql_expressions.t
INSERT INTO t (k, y, s, i, g, n, f, e, d, w, b, ts, day, u) VALUES (1, 100, -300, 7, 5000000000, 12345678901234567890, 2.5, -7.75, 10.250, '12', true, '2020-06-15 13:14:15.678Z', '2020-06-15', 5b6962dd-3f90-11ea-8000-000000000001)
> void
SELECT y + y, y - s, y * i, y + g, y - n, y * f, y + e, y - d FROM t
> rows (y + y tinyint | y - s smallint | y * i int | y + g bigint | y - n varint | y * f float | y + e double | y - d decimal)
>   -56 | 400 | 700 | 5000000100 | -12345678901234567790 | 250 | 92.25 | 89.750
SELECT y / y, y / i, y % i, y / f, y % e, -y FROM t
> rows (y / y tinyint | y / i int | y % i int | y / f float | y % e double | -y tinyint)
>   1 | 14 | 2 | 40 | 7 | -100
SELECT CAST(y AS tinyint), CAST(y AS smallint), CAST(y AS int), CAST(y AS bigint), CAST(y AS varint) FROM t
> rows (y tinyint | cast(y as smallint) smallint | cast(y as int) int | cast(y as bigint) bigint | cast(y as varint) varint)
>   100 | 100 | 100 | 100 | 100
SELECT CAST(y AS float), CAST(y AS double), CAST(y AS decimal), CAST(y AS text), CAST(y AS ascii) FROM t
> rows (cast(y as float) float | cast(y as double) double | cast(y as decimal) decimal | cast(y as text) text | cast(y as ascii) ascii)
>   100 | 100 | 100 | '100' | '100'
SELECT abs(y), round(y) FROM t
> rows (system.abs(y) tinyint | system.round(y) tinyint)
>   100 | 100
SELECT s + y, s - s, s * i, s + g, s - n, s * f, s + e, s - d FROM t
> rows (s + y smallint | s - s smallint | s * i int | s + g bigint | s - n varint | s * f float | s + e double | s - d decimal)
>   -200 | 0 | -2100 | 4999999700 | -12345678901234568190 | -750 | -307.75 | -310.250
SELECT s / y, s / i, s % i, s / f, s % e, -s FROM t
> rows (s / y smallint | s / i int | s % i int | s / f float | s % e double | -s smallint)
>   -3 | -42 | -6 | -120 | -5.5 | 300
SELECT CAST(s AS tinyint), CAST(s AS smallint), CAST(s AS int), CAST(s AS bigint), CAST(s AS varint) FROM t
> rows (cast(s as tinyint) tinyint | s smallint | cast(s as int) int | cast(s as bigint) bigint | cast(s as varint) varint)
>   -44 | -300 | -300 | -300 | -300
SELECT CAST(s AS float), CAST(s AS double), CAST(s AS decimal), CAST(s AS text), CAST(s AS ascii) FROM t
> rows (cast(s as float) float | cast(s as double) double | cast(s as decimal) decimal | cast(s as text) text | cast(s as ascii) ascii)
>   -300 | -300 | -300 | '-300' | '-300'
SELECT abs(s), round(s) FROM t
> rows (system.abs(s) smallint | system.round(s) smallint)
>   300 | -300
SELECT i + y, i - s, i * i, i + g, i - n, i * f, i + e, i - d FROM t
> rows (i + y int | i - s int | i * i int | i + g bigint | i - n varint | i * f float | i + e double | i - d decimal)
>   107 | 307 | 49 | 5000000007 | -12345678901234567883 | 17.5 | -0.75 | -3.250
SELECT i / y, i / i, i % i, i / f, i % e, - i FROM t
> rows (i / y int | i / i int | i % i int | i / f float | i % e double | -i int)
>   0 | 1 | 0 | 2.8 | 7 | -7
SELECT CAST(i AS tinyint), CAST(i AS smallint), CAST(i AS int), CAST(i AS bigint), CAST(i AS varint) FROM t
> rows (cast(i as tinyint) tinyint | cast(i as smallint) smallint | i int | cast(i as bigint) bigint | cast(i as varint) varint)
>   7 | 7 | 7 | 7 | 7
SELECT CAST(i AS float), CAST(i AS double), CAST(i AS decimal), CAST(i AS text), CAST(i AS ascii) FROM t
> rows (cast(i as float) float | cast(i as double) double | cast(i as decimal) decimal | cast(i as text) text | cast(i as ascii) ascii)
>   7 | 7 | 7 | '7' | '7'
SELECT abs(i), round(i) FROM t
> rows (system.abs(i) int | system.round(i) int)
>   7 | 7
SELECT g + y, g - s, g * i, g + g, g - n, g * f, g + e, g - d FROM t
> rows (g + y bigint | g - s bigint | g * i bigint | g + g bigint | g - n varint | g * f double | g + e double | g - d decimal)
>   5000000100 | 5000000300 | 35000000000 | 10000000000 | -12345678896234567890 | 1.25e+10 | 4.99999999225e+09 | 4999999989.750
SELECT g / y, g / i, g % i, g / f, g % e, -g FROM t
> rows (g / y bigint | g / i bigint | g % i bigint | g / f double | g % e double | -g bigint)
>   50000000 | 714285714 | 2 | 2e+09 | 2.5 | -5000000000
SELECT CAST(g AS tinyint), CAST(g AS smallint), CAST(g AS int), CAST(g AS bigint), CAST(g AS varint) FROM t
> rows (cast(g as tinyint) tinyint | cast(g as smallint) smallint | cast(g as int) int | g bigint | cast(g as varint) varint)
>   0 | -3584 | 705032704 | 5000000000 | 5000000000
SELECT CAST(g AS float), CAST(g AS double), CAST(g AS decimal), CAST(g AS text), CAST(g AS ascii) FROM t
> rows (cast(g as float) float | cast(g as double) double | cast(g as decimal) decimal | cast(g as text) text | cast(g as ascii) ascii)
>   5e+09 | 5e+09 | 5000000000 | '5000000000' | '5000000000'
SELECT abs(g), round(g) FROM t
> rows (system.abs(g) bigint | system.round(g) bigint)
>   5000000000 | 5000000000
SELECT n + y, n - s, n * i, n + g, n - n, n * f, n + e, n - d FROM t
> rows (n + y varint | n - s varint | n * i varint | n + g varint | n - n varint | n * f decimal | n + e decimal | n - d decimal)
>   12345678901234567990 | 12345678901234568190 | 86419752308641975230 | 12345678906234567890 | 0 | 30864197253086419725.0 | 12345678901234567882.25 | 12345678901234567879.750
SELECT n / y, n / i, n % i, n / f, n % e, - n FROM t
> rows (n / y varint | n / i varint | n % i varint | n / f decimal | n % e decimal | -n varint)
>   123456789012345678 | 1763668414462081127 | 1 | 4938271560493827156 | 3.75 | -12345678901234567890
SELECT CAST(n AS tinyint), CAST(n AS smallint), CAST(n AS int), CAST(n AS bigint), CAST(n AS varint) FROM t
> rows (cast(n as tinyint) tinyint | cast(n as smallint) smallint | cast(n as int) int | cast(n as bigint) bigint | n varint)
>   -46 | 2770 | -350287150 | -6101065172474983726 | 12345678901234567890
SELECT CAST(n AS float), CAST(n AS double), CAST(n AS decimal), CAST(n AS text), CAST(n AS ascii) FROM t
> rows (cast(n as float) float | cast(n as double) double | cast(n as decimal) decimal | cast(n as text) text | cast(n as ascii) ascii)
>   1.2345679e+19 | 1.2345678901234567e+19 | 12345678901234567890 | '12345678901234567890' | '12345678901234567890'
SELECT abs(n), round(n) FROM t
> rows (system.abs(n) varint | system.round(n) varint)
>   12345678901234567890 | 12345678901234567890
SELECT f + y, f - s, f * i, f + g, f - n, f * f, f + e, f - d FROM t
> rows (f + y float | f - s float | f * i float | f + g double | f - n decimal | f * f float | f + e double | f - d decimal)
>   102.5 | 302.5 | 17.5 | 5.0000000025e+09 | -12345678901234567887.5 | 6.25 | -5.25 | -7.750
SELECT f / y, f / i, f % i, f / f, f % e, -f FROM t
> rows (f / y float | f / i float | f % i float | f / f float | f % e double | -f float)
>   0.025 | 0.35714287 | 2.5 | 1 | 2.5 | -2.5
SELECT CAST(f AS tinyint), CAST(f AS smallint), CAST(f AS int), CAST(f AS bigint), CAST(f AS varint) FROM t
> rows (cast(f as tinyint) tinyint | cast(f as smallint) smallint | cast(f as int) int | cast(f as bigint) bigint | cast(f as varint) varint)
>   2 | 2 | 2 | 2 | 2
SELECT CAST(f AS float), CAST(f AS double), CAST(f AS decimal), CAST(f AS text), CAST(f AS ascii) FROM t
> rows (f float | cast(f as double) double | cast(f as decimal) decimal | cast(f as text) text | cast(f as ascii) ascii)
>   2.5 | 2.5 | 2.5 | '2.5' | '2.5'
SELECT abs(f), round(f) FROM t
> rows (system.abs(f) float | system.round(f) float)
>   2.5 | 3
SELECT e + y, e - s, e * i, e + g, e - n, e * f, e + e, e - d FROM t
> rows (e + y double | e - s double | e * i double | e + g double | e - n decimal | e * f double | e + e double | e - d decimal)
>   92.25 | 292.25 | -54.25 | 4.99999999225e+09 | -12345678901234567897.75 | -19.375 | -15.5 | -18.000
SELECT e / y, e / i, e % i, e / f, e % e, -e FROM t
> rows (e / y double | e / i double | e % i double | e / f double | e % e double | -e double)
>   -0.0775 | -1.1071428571428572 | -0.75 | -3.1 | -0 | 7.75
SELECT CAST(e AS tinyint), CAST(e AS smallint), CAST(e AS int), CAST(e AS bigint), CAST(e AS varint) FROM t
> rows (cast(e as tinyint) tinyint | cast(e as smallint) smallint | cast(e as int) int | cast(e as bigint) bigint | cast(e as varint) varint)
>   -7 | -7 | -7 | -7 | -7
SELECT CAST(e AS float), CAST(e AS double), CAST(e AS decimal), CAST(e AS text), CAST(e AS ascii) FROM t
> rows (cast(e as float) float | e double | cast(e as decimal) decimal | cast(e as text) text | cast(e as ascii) ascii)
>   -7.75 | -7.75 | -7.75 | '-7.75' | '-7.75'
SELECT abs(e), round(e) FROM t
> rows (system.abs(e) double | system.round(e) double)
>   7.75 | -8
SELECT d + y, d - s, d * i, d + g, d - n, d * f, d + e, d - d FROM t
> rows (d + y decimal | d - s decimal | d * i decimal | d + g decimal | d - n decimal | d * f decimal | d + e decimal | d - d decimal)
>   110.250 | 310.250 | 71.7500 | 5000000010.250 | -12345678901234567879.750 | 25.6250 | 2.500 | 0.000
SELECT d / y, d / i, d % i, d / f, d % e, -d FROM t
> rows (d / y decimal | d / i decimal | d % i decimal | d / f decimal | d % e decimal | -d decimal)
>   0.1025 | 1.46428571428571428571428571428571 | 3.250 | 4.1 | 2.500 | -10.250
SELECT CAST(d AS tinyint), CAST(d AS smallint), CAST(d AS int), CAST(d AS bigint), CAST(d AS varint) FROM t
> rows (cast(d as tinyint) tinyint | cast(d as smallint) smallint | cast(d as int) int | cast(d as bigint) bigint | cast(d as varint) varint)
>   10 | 10 | 10 | 10 | 10
SELECT CAST(d AS float), CAST(d AS double), CAST(d AS decimal), CAST(d AS text), CAST(d AS ascii) FROM t
> rows (cast(d as float) float | cast(d as double) double | d decimal | cast(d as text) text | cast(d as ascii) ascii)
>   10.25 | 10.25 | 10.250 | '10.250' | '10.250'
SELECT abs(d), round(d) FROM t
> rows (system.abs(d) decimal | system.round(d) decimal)
>   10.250 | 10
SELECT k AS id, k AS "Id", k FROM t
> rows (id int | Id int | k int)
>   1 | 1 | 1
SELECT i + 1 FROM t
> rows (i + 1 int)
>   8
SELECT i + 1.5 FROM t
> rows (i + 1.5 double)
>   8.5
SELECT 1 + i * 2 FROM t
> rows (1 + i * 2 int)
>   15
SELECT (1 + i) * 2 FROM t
> rows ((1 + i) * 2 int)
>   16
SELECT i - -1 FROM t
> rows (i - -1 int)
>   8
SELECT i - 2 - 3 FROM t
> rows (i - 2 - 3 int)
>   2
SELECT - i / 2 FROM t
> rows (-i / 2 int)
>   -3
SELECT - i % 4 FROM t
> rows (-i % 4 int)
>   -3
SELECT - (i + 1) FROM t
> rows (-(i + 1) int)
>   -8
SELECT y + 1 FROM t
> rows (y + 1 int)
>   101
SELECT y + y FROM t
> rows (y + y tinyint)
>   -56
SELECT i + 2147483647 FROM t
> rows (i + 2147483647 int)
>   -2147483642
SELECT i / 0 FROM t
> error 0x1400 function failure
SELECT i % 0 FROM t
> error 0x1400 function failure
SELECT f / 0 FROM t
> rows (f / 0 float)
>   +Inf
SELECT d / 0 FROM t
> error 0x1400 function failure
SELECT d / 3 FROM t
> rows (d / 3 decimal)
>   3.41666666666666666666666666666667
SELECT d % 3 FROM t
> rows (d % 3 decimal)
>   1.250
SELECT n / 0 FROM t
> error 0x1400 function failure
SELECT i + z FROM t
> rows (i + z int)
>   null
SELECT -z FROM t
> rows (-z int)
>   null
SELECT i + w FROM t
> error 0x2200 invalid
SELECT w + w FROM t
> rows (w + w text)
>   '1212'
SELECT w + 'x' FROM t
> rows (w + 'x' text)
>   '12x'
SELECT b + 1 FROM t
> error 0x2200 invalid
SELECT -w FROM t
> error 0x2200 invalid
SELECT 1 FROM t
> error 0x2200 invalid
SELECT 'a' FROM t
> error 0x2200 invalid
SELECT null FROM t
> error 0x2200 invalid
SELECT (int)1 FROM t
> rows ((int)1 int)
>   1
SELECT (text)'a', (bigint)2 AS two FROM t
> rows ((text)'a' text | two bigint)
>   'a' | 2
SELECT (int)1 + (int)2 FROM t
> rows ((int)1 + (int)2 int)
>   3
SELECT (int)'a' FROM t
> error 0x2200 invalid
SELECT (int)null FROM t
> rows ((int)NULL int)
>   null
SELECT (bigint)i FROM t
> error 0x2200 invalid
SELECT (list<int>)[1, 2] FROM t
> rows ((list<int>)[1, 2] list<int>)
>   [1, 2]
SELECT [i, 1] FROM t
> rows ([i, 1] list<int>)
>   [7, 1]
SELECT {'a': i} FROM t
> error 0x2200 invalid
SELECT (i) FROM t
> error 0x2200 invalid
SELECT (i, w) FROM t
> rows ((i, w) tuple<int, text>)
>   (7, '12')
SELECT CAST(w AS int) FROM t
> error 0x2200 invalid
SELECT CAST(b AS text) FROM t
> rows (cast(b as text) text)
>   'true'
SELECT CAST(b AS int) FROM t
> error 0x2200 invalid
SELECT CAST(i AS boolean) FROM t
> error 0x2200 invalid
SELECT CAST(i AS blob) FROM t
> error 0x2200 invalid
SELECT CAST(z AS text) FROM t
> rows (cast(z as text) text)
>   null
SELECT CAST(w AS varchar) FROM t
> rows (w text)
>   '12'
SELECT CAST(ts AS date), CAST(ts AS text) FROM t
> rows (cast(ts as date) date | cast(ts as text) text)
>   '2020-06-15' | '2020-06-15T13:14:15.678Z'
SELECT CAST(day AS timestamp), CAST(day AS text) FROM t
> rows (cast(day as timestamp) timestamp | cast(day as text) text)
>   '2020-06-15T00:00:00.000Z' | '2020-06-15'
SELECT CAST(u AS timestamp), CAST(u AS date), CAST(u AS text) FROM t
> rows (cast(u as timestamp) timestamp | cast(u as date) date | cast(u as text) text)
>   '2020-01-25T16:33:02.969Z' | '2020-01-25' | '5b6962dd-3f90-11ea-8000-000000000001'
SELECT CAST(ts AS bigint) FROM t
> rows (cast(ts as bigint) bigint)
>   1592226855678
SELECT CAST(CAST(e AS int) AS text) FROM t
> rows (cast(cast(e as int) as text) text)
>   '-7'
SELECT CAST(i AS list<int>) FROM t
> error 0x2000 syntax
SELECT *, k FROM t
> error 0x2000 syntax
SELECT k AS FROM t
> error 0x2000 syntax
SELECT missing FROM t
> error 0x2200 invalid
SELECT t.k FROM t
> error 0x2200 invalid
SELECT k AS id FROM t WHERE id = 1
> error 0x2200 invalid
INSERT INTO t (k, i, e, g) VALUES (1 + 1, 2 * 3 + 4, 1.0 / 4, (bigint)7 % 4)
> void
INSERT INTO t (k, i) VALUES (3, 1 / 0)
> error 0x1400 function failure
INSERT INTO t (k, i) VALUES (3, (text)'a')
> error 0x2200 invalid
INSERT INTO t (k, g) VALUES (3, (int)1)
> error 0x2200 invalid
UPDATE t SET s = -(2 + 3) WHERE k = 4 - 2
> void
SELECT k, i, e, g, s FROM t WHERE k = (int)2
> rows (k int | i int | e double | g bigint | s smallint)
>   2 | 10 | 0.25 | 3 | -5
