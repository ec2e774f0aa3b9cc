# Conditional writes, and the columns that they answer with.
CREATE TABLE t (k int, c int, v int, w text, s int STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_conditions.t
INSERT INTO t (k, c, v, w) VALUES (1, 1, 5, 'a') IF NOT EXISTS
> rows ([applied] boolean)
>   true
INSERT INTO t (k, c, v) VALUES (1, 1, 6) IF NOT EXISTS
> rows ([applied] boolean | k int | c int | s int | v int | w text)
>   false | 1 | 1 | null | 5 | 'a'
UPDATE t SET v = 6 WHERE k = 1 AND c = 2 IF EXISTS
> rows ([applied] boolean)
>   false
UPDATE t SET w = 'b' WHERE k = 1 AND c = 1 IF EXISTS
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 5
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 4
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v != 5
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v != 4
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v < 5
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v <= 5
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v > 4
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v >= 6
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v IN (4, 5)
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v IN (1, null)
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v IN ()
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = null
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v != null
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v < null
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF w = 'b' AND v = 5
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF w = 'x' AND v = 5
> rows ([applied] boolean | w text | v int)
>   false | 'b' | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v > 1 AND v < 3
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 5 AND v = 6
> rows ([applied] boolean | v int)
>   false | 5
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF s = null
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF s = 1 AND w = 'b'
> rows ([applied] boolean | w text | s int)
>   false | 'b' | null
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 'a'
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF z = 1
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF k = 1
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF c = 1
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 2 + 3
> rows ([applied] boolean)
>   true
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v CONTAINS 1
> error 0x2200 invalid
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF v = 5 OR v = 6
> error 0x2000 syntax
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF NOT EXISTS
> error 0x2000 syntax
UPDATE t SET v = 5 WHERE k = 1 AND c = 1 IF EXISTS AND v = 5
> error 0x2000 syntax
UPDATE t SET v = 1 WHERE k = 2 AND c = 1 IF v = 1
> rows ([applied] boolean)
>   false
UPDATE t SET v = 1 WHERE k = 2 AND c = 1 IF v > 1
> rows ([applied] boolean)
>   false
UPDATE t SET v = 1 WHERE k = 2 AND c = 1 IF v = null
> rows ([applied] boolean)
>   true
UPDATE t SET v = 2 WHERE k = 2 AND c = 2 IF v != 7
> rows ([applied] boolean)
>   true
UPDATE t SET v = 3 WHERE k = 2 AND c = 3 IF v IN (null, 1)
> rows ([applied] boolean)
>   true
DELETE FROM t WHERE k = 2 AND c = 9 IF EXISTS
> rows ([applied] boolean)
>   false
DELETE FROM t WHERE k = 2 AND c = 1 IF EXISTS
> rows ([applied] boolean)
>   true
DELETE FROM t WHERE k = 2 AND c = 2 IF v = 1
> rows ([applied] boolean | v int)
>   false | 2
DELETE v FROM t WHERE k = 2 AND c = 2 IF v = 2
> rows ([applied] boolean)
>   true
SELECT * FROM t
> rows (k int | c int | s int | v int | w text)
>   1 | 1 | null | 5 | 'b'
>   2 | 3 | null | 3 | null
INSERT INTO t (k, s) VALUES (3, 1) IF NOT EXISTS
> rows ([applied] boolean)
>   true
INSERT INTO t (k, s) VALUES (3, 2) IF NOT EXISTS
> rows ([applied] boolean | k int | c int | s int | v int | w text)
>   false | 3 | null | 1 | null | null
INSERT INTO t (k, s) VALUES (1, 2) IF NOT EXISTS
> rows ([applied] boolean)
>   true
INSERT INTO t (k, s) VALUES (1, 3) IF NOT EXISTS
> rows ([applied] boolean | k int | c int | s int | v int | w text)
>   false | 1 | 1 | 2 | null | null
UPDATE t SET v = 1 WHERE k = 3 AND c = 1 IF EXISTS
> rows ([applied] boolean)
>   false
UPDATE t SET v = 1 WHERE k = 3 AND c = 1 IF v = 1
> rows ([applied] boolean)
>   false
UPDATE t SET v = 1 WHERE k = 3 AND c = 1 IF s = 2
> rows ([applied] boolean | s int)
>   false | 1
UPDATE t SET v = 1 WHERE k = 3 AND c = 1 IF s = 2 AND v = 1
> rows ([applied] boolean | v int | s int)
>   false | null | 1
INSERT INTO t (k, c, s) VALUES (3, 1, 4) IF NOT EXISTS
> rows ([applied] boolean)
>   true
UPDATE t SET s = 5 WHERE k = 3 IF s = 4
> rows ([applied] boolean)
>   true
UPDATE t SET s = 6 WHERE k = 3 IF s = 4
> rows ([applied] boolean | s int)
>   false | 5
UPDATE t SET s = 6 WHERE k = 3 IF EXISTS
> rows ([applied] boolean)
>   true
UPDATE t SET s = 6 WHERE k = 2 IF EXISTS
> rows ([applied] boolean)
>   false
UPDATE t SET s = 6 WHERE k = 2 IF s = 1
> rows ([applied] boolean)
>   false
UPDATE t SET s = 6 WHERE k = 4 IF s = 1
> rows ([applied] boolean)
>   false
UPDATE t SET s = 7 WHERE k = 3 IF v = null
> error 0x2200 invalid
UPDATE t SET s = 7 WHERE k = 3 AND c = 1 IF v = null
> rows ([applied] boolean)
>   true
UPDATE t SET s = 8 WHERE k = 3 AND c = 1 IF s = 7
> error 0x2200 invalid
DELETE s FROM t WHERE k = 3 IF s = 0
> rows ([applied] boolean | s int)
>   false | 7
DELETE s FROM t WHERE k = 3 IF EXISTS
> rows ([applied] boolean)
>   true
DELETE FROM t WHERE k = 1 IF EXISTS
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 IF s = 2
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 IF v = 5
> error 0x2200 invalid
UPDATE t SET v = 1 WHERE k IN (1, 2) AND c = 1 IF v = 1
> error 0x2200 invalid
UPDATE t SET v = 1 WHERE k = 1 AND c IN (1, 2) IF v = 1
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND c IN (1, 2) IF EXISTS
> error 0x2200 invalid
INSERT INTO t (k, c) VALUES (1, 1) IF EXISTS
> error 0x2000 syntax
INSERT INTO t (k, c) VALUES (1, 1) IF v = 1
> error 0x2000 syntax
SELECT * FROM t
> rows (k int | c int | s int | v int | w text)
>   1 | 1 | 2 | 5 | 'b'
>   2 | 3 | null | 3 | null
>   3 | 1 | null | null | null
CREATE TABLE u (k int PRIMARY KEY, l list<int>, s set<text>, m map<text, int>, f frozen<list<int>>, n int)
> schema CREATED TABLE cql_conditions.u
INSERT INTO u (k, l, s, m, f) VALUES (1, [1, 2], {'a', 'b'}, {'x': 1}, [3]) IF NOT EXISTS
> rows ([applied] boolean)
>   true
INSERT INTO u (k) VALUES (1) IF NOT EXISTS
> rows ([applied] boolean | k int | f list<int> | l list<int> | m map<text, int> | n int | s set<text>)
>   false | 1 | [3] | [1, 2] | {'x': 1} | null | {'a', 'b'}
UPDATE u SET n = 1 WHERE k = 1 IF l = [1, 2]
> rows ([applied] boolean)
>   true
UPDATE u SET n = 2 WHERE k = 1 IF l = [2, 1]
> rows ([applied] boolean | l list<int>)
>   false | [1, 2]
UPDATE u SET n = 3 WHERE k = 1 IF l > [1]
> rows ([applied] boolean)
>   true
UPDATE u SET n = 4 WHERE k = 1 IF l < [1, 1]
> rows ([applied] boolean | l list<int>)
>   false | [1, 2]
UPDATE u SET n = 5 WHERE k = 1 IF l != []
> rows ([applied] boolean)
>   true
UPDATE u SET n = 6 WHERE k = 1 IF l IN ([1], [1, 2])
> rows ([applied] boolean)
>   true
UPDATE u SET n = 7 WHERE k = 1 IF l[1] = 2
> rows ([applied] boolean)
>   true
UPDATE u SET n = 8 WHERE k = 1 IF l[0] > 1
> rows ([applied] boolean | l list<int>)
>   false | [1, 2]
UPDATE u SET n = 9 WHERE k = 1 IF l[5] = null
> rows ([applied] boolean)
>   true
UPDATE u SET n = 10 WHERE k = 1 IF l[-1] = 1
> error 0x2200 invalid
UPDATE u SET n = 11 WHERE k = 1 IF l[null] = 1
> error 0x2200 invalid
UPDATE u SET n = 12 WHERE k = 1 IF l CONTAINS 2
> rows ([applied] boolean)
>   true
UPDATE u SET n = 13 WHERE k = 1 IF l CONTAINS 3
> rows ([applied] boolean | l list<int>)
>   false | [1, 2]
UPDATE u SET n = 14 WHERE k = 1 IF s = {'b', 'a'}
> rows ([applied] boolean)
>   true
UPDATE u SET n = 15 WHERE k = 1 IF s >= {'b'}
> rows ([applied] boolean | s set<text>)
>   false | {'a', 'b'}
UPDATE u SET n = 16 WHERE k = 1 IF s CONTAINS 'a'
> rows ([applied] boolean)
>   true
UPDATE u SET n = 17 WHERE k = 1 IF s CONTAINS KEY 'a'
> error 0x2200 invalid
UPDATE u SET n = 18 WHERE k = 1 IF s['a'] = 'a'
> error 0x2200 invalid
UPDATE u SET n = 19 WHERE k = 1 IF s = null
> rows ([applied] boolean | s set<text>)
>   false | {'a', 'b'}
UPDATE u SET n = 20 WHERE k = 1 IF m = {'x': 1}
> rows ([applied] boolean)
>   true
UPDATE u SET n = 21 WHERE k = 1 IF m['x'] = 1
> rows ([applied] boolean)
>   true
UPDATE u SET n = 22 WHERE k = 1 IF m['y'] = null
> rows ([applied] boolean)
>   true
UPDATE u SET n = 23 WHERE k = 1 IF m['y'] != 1
> rows ([applied] boolean)
>   true
UPDATE u SET n = 24 WHERE k = 1 IF m['x'] IN (2, 3)
> rows ([applied] boolean | m map<text, int>)
>   false | {'x': 1}
UPDATE u SET n = 25 WHERE k = 1 IF m['y'] < 1
> rows ([applied] boolean | m map<text, int>)
>   false | {'x': 1}
UPDATE u SET n = 26 WHERE k = 1 IF m[null] = 1
> error 0x2200 invalid
UPDATE u SET n = 27 WHERE k = 1 IF m CONTAINS KEY 'x'
> rows ([applied] boolean)
>   true
UPDATE u SET n = 28 WHERE k = 1 IF m CONTAINS 2
> rows ([applied] boolean | m map<text, int>)
>   false | {'x': 1}
UPDATE u SET n = 29 WHERE k = 1 IF m CONTAINS null
> error 0x2200 invalid
UPDATE u SET n = 30 WHERE k = 1 IF f = [3]
> rows ([applied] boolean)
>   true
UPDATE u SET n = 31 WHERE k = 1 IF f[0] = 4
> rows ([applied] boolean | f list<int>)
>   false | [3]
UPDATE u SET n = 32 WHERE k = 1 IF f < [3, 0]
> rows ([applied] boolean)
>   true
UPDATE u SET n = 33 WHERE k = 1 IF m['x'] = 2 AND l[0] = 1 AND m['y'] = 2
> rows ([applied] boolean | m map<text, int> | l list<int>)
>   false | {'x': 1} | [1, 2]
INSERT INTO u (k) VALUES (2)
> void
UPDATE u SET n = 1 WHERE k = 2 IF l = []
> rows ([applied] boolean)
>   true
UPDATE u SET n = 2 WHERE k = 2 IF l = null
> rows ([applied] boolean)
>   true
UPDATE u SET n = 3 WHERE k = 2 IF s != {}
> rows ([applied] boolean | s set<text>)
>   false | null
UPDATE u SET n = 4 WHERE k = 2 IF m['x'] = null
> rows ([applied] boolean)
>   true
UPDATE u SET n = 5 WHERE k = 2 IF l[0] = 1
> rows ([applied] boolean | l list<int>)
>   false | null
UPDATE u SET n = 6 WHERE k = 2 IF f = []
> rows ([applied] boolean | f list<int>)
>   false | null
UPDATE u SET n = 7 WHERE k = 2 IF l < [1]
> rows ([applied] boolean | l list<int>)
>   false | null
UPDATE u SET n = 8 WHERE k = 2 IF l CONTAINS 1
> rows ([applied] boolean | l list<int>)
>   false | null
UPDATE u SET l = l + [3], s = s - {'a'}, m['y'] = 2 WHERE k = 1 IF EXISTS
> rows ([applied] boolean)
>   true
UPDATE u SET l[0] = 9 WHERE k = 1 IF l[0] = 1
> rows ([applied] boolean)
>   true
UPDATE u SET l[7] = 9 WHERE k = 1 IF EXISTS
> error 0x2200 invalid
UPDATE u SET l[7] = 9 WHERE k = 1 IF n = -1
> rows ([applied] boolean | n int)
>   false | 32
DELETE l[1], m['x'] FROM u WHERE k = 1 IF s = {'b'}
> rows ([applied] boolean)
>   true
SELECT * FROM u
> rows (k int | f list<int> | l list<int> | m map<text, int> | n int | s set<text>)
>   1 | [3] | [9, 3] | {'y': 2} | 32 | {'b'}
>   2 | null | null | null | 4 | null

# An empty collection is null, and a row that was only updated is not seen by a write of statics.
CREATE TABLE empties (k int PRIMARY KEY, i int, w text, l list<int>, m map<text,int>, s set<int>, f frozen<list<int>>, u uuid, d duration)
> schema CREATED TABLE cql_conditions.empties
SELECT * FROM empties
> rows (k int | d '~DurationType' | f list<int> | i int | l list<int> | m map<text, int> | s set<int> | u uuid | w text)
UPDATE empties SET i = 1 WHERE k = 1 IF l = []
> rows ([applied] boolean)
>   true
UPDATE empties SET i = 1 WHERE k = 1 IF l != []
> rows ([applied] boolean | l list<int>)
>   false | null
UPDATE empties SET i = 1 WHERE k = 1 IF l != [1]
> rows ([applied] boolean)
>   true
UPDATE empties SET i = 1 WHERE k = 1 IF l <= []
> error 0x2200 invalid
UPDATE empties SET i = 1 WHERE k = 1 IF l >= []
> error 0x2200 invalid
UPDATE empties SET i = 1 WHERE k = 1 IF l IN ([], [1])
> rows ([applied] boolean)
>   true
UPDATE empties SET i = 1 WHERE k = 1 IF s <= {1}
> rows ([applied] boolean | s set<int>)
>   false | null
UPDATE empties SET i = 1 WHERE k = 1 IF m < {'a':1}
> rows ([applied] boolean | m map<text, int>)
>   false | null
UPDATE empties SET l = [1] WHERE k = 1
> void
UPDATE empties SET i = 1 WHERE k = 1 IF l > []
> error 0x2200 invalid
UPDATE empties SET i = 1 WHERE k = 1 IF l != []
> rows ([applied] boolean)
>   true
SELECT m FROM empties
> rows (m map<text, int>)
>   null
SELECT m FROM empties
> rows (m map<text, int>)
>   null
CREATE TABLE marks (k int, c int, s int static, v int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_conditions.marks
INSERT INTO marks (k, c, v) VALUES (1, 1, 1)
> void
UPDATE marks SET v = 1 WHERE k = 2 AND c = 1
> void
UPDATE marks SET s = 6 WHERE k = 1 IF s = 1
> rows ([applied] boolean | s int)
>   false | null
UPDATE marks SET s = 6 WHERE k = 2 IF s = 1
> rows ([applied] boolean)
>   false
UPDATE marks SET s = 6, v = 2 WHERE k = 2 AND c = 5 IF s = 1
> rows ([applied] boolean | s int)
>   false | null
UPDATE marks SET s = 6, v = 2 WHERE k = 1 AND c = 5 IF s = 1
> rows ([applied] boolean | s int)
>   false | null
UPDATE marks SET s = 6 WHERE k IN (1, 2)
> void
INSERT INTO marks (k, s) VALUES (1, 1) IF NOT EXISTS
> rows ([applied] boolean | k int | c int | s int | v int)
>   false | 1 | 1 | 6 | null
INSERT INTO marks (k, s) VALUES (2, 1) IF NOT EXISTS
> rows ([applied] boolean | k int | c int | s int | v int)
>   false | 2 | null | 6 | null
BEGIN BATCH UPDATE marks SET s = 7 WHERE k = 2 IF s = 1 APPLY BATCH
> rows ([applied] boolean | k int | c int | s int)
>   false | 2 | null | 6
BEGIN BATCH UPDATE marks SET s = 7 WHERE k = 1 IF s = 1 APPLY BATCH
> rows ([applied] boolean | k int | c int | s int)
>   false | 1 | 1 | 6
