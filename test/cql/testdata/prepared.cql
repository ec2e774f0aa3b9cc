# Markers: their names and types, the partition key's indexes, and null and unset values.
CREATE TYPE point (x int, y int)
> schema CREATED TYPE cql_prepared.point
CREATE TABLE t (a int, b text, c int, d int, v int, l list<int>, s set<text>, m map<text, int>, p point, PRIMARY KEY ((a, b), c, d))
> schema CREATED TABLE cql_prepared.t
@bind 1, 'x', 1, 1, 10
@bind 1, 'x', 1, 2, null
@bind 1, 'x', 2, 1, unset
@bind 1, 'x', 1, 1, unset
@bind null, 'x', 1, 1, 1
@bind unset, 'x', 1, 1, 1
@bind 1, 'x', null, 1, 1
@bind 1, 'x', 1, unset, 1
@bind 1, 'x', 1, 1
@bind 1, 'x', 1, 1, 1, 0x00
@bind 1, 'x', 1, 1, 0x0001
@bind 1, 0xff, 1, 1, 1
INSERT INTO t (a, b, c, d, v) VALUES (?, ?, ?, ?, ?)
> prepared (a int | b text | c int | d int | v int) key [0 1] returns ()
> void
> void
> void
> void
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
@bind 'x', 1
@bind 'y', 1
@bind null, 1
@bind unset, 1
SELECT c, d, v FROM t WHERE b = ? AND a = ?
> prepared (b text | a int) key [1 0] returns (c int | d int | v int)
> rows (c int | d int | v int)
>   1 | 1 | 10
>   1 | 2 | null
>   2 | 1 | null
> rows (c int | d int | v int)
> error 0x2200 invalid
> error 0x2200 invalid
@bind 1, 'x', 1
@bind first = 1, second = 'x', most = 2
@bind most = 1, second = 'x', first = 1
@values second = 'x', most = 1, first = 1
@values 1, 'x', 2
@values 1
@bind 1, 'x', unset
@bind 1, 'x', null
@bind 1, 'x', 0
SELECT c, d FROM t WHERE a = :first AND b = :second LIMIT :most
> prepared (first int | second text | most int) key [0 1] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
> rows (c int | d int)
>   1 | 1
>   1 | 2
> rows (c int | d int)
>   1 | 1
> rows (c int | d int)
>   1 | 1
> rows (c int | d int)
>   1 | 1
>   1 | 2
> error 0x2200 invalid
> rows (c int | d int)
>   1 | 1
>   1 | 2
>   2 | 1
> error 0x2200 invalid
> error 0x2200 invalid
@bind 1, 1
@values n = 1
SELECT d FROM t WHERE a = :n AND b = 'x' AND c = :n
> prepared (n int | n int) key [] returns (d int)
> rows (d int)
>   1
>   2
> rows (d int)
>   1
>   2
@bind [1, 2], [2, 1]
@bind [], [1]
@bind null, [1]
@bind [1], unset
SELECT c, d FROM t WHERE a IN ? AND b = 'x' AND c IN ?
> prepared (in(a) list<int> | in(c) list<int>) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
>   1 | 2
>   2 | 1
> rows (c int | d int)
> error 0x2200 invalid
> error 0x2200 invalid
@page 1
@bind 1, 'x', 2, 1
SELECT c, d FROM t WHERE a = ? AND b = ? AND c IN (?, ?)
> prepared (a int | b text | c int | c int) key [0 1] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
>   1 | 2
>   2 | 1
@bind (1, 1)
@bind (1, null)
SELECT c, d FROM t WHERE a = 1 AND b = 'x' AND (c, d) > ?
> prepared ((c,d) tuple<int, int>) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 2
>   2 | 1
> error 0x2200 invalid
@bind 1, 2
SELECT c, d FROM t WHERE a = 1 AND b = 'x' AND (c, d) <= (?, ?)
> prepared (c int | d int) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
>   1 | 2
@bind [(2, 1), (1, 1)]
SELECT c, d FROM t WHERE a = 1 AND b = 'x' AND (c, d) IN ?
> prepared (in(c,d) list<tuple<int, int>>) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
>   2 | 1
@bind (2, 1), (1, 2)
SELECT c, d FROM t WHERE a = 1 AND b = 'x' AND (c, d) IN (?, ?)
> prepared ((c,d) tuple<int, int> | (c,d) tuple<int, int>) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 2
>   2 | 1
@bind -9223372036854775808, 1, 'x', 1
SELECT c, d FROM t WHERE token(a, b) > ? AND token(a, b) <= token(?, ?) PER PARTITION LIMIT ?
> prepared (partition key token bigint | arg0(system.token) int | arg1(system.token) text | [per_partition_limit] int) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
@bind 10
@bind null
@bind unset
SELECT c, d FROM t WHERE v = ? ALLOW FILTERING
> prepared (v int) key [] returns (c int | d int)
> rows (c int | d int)
>   1 | 1
> error 0x2200 invalid
> error 0x2200 invalid
@bind [1, 2], {'b', 'a', 'b'}, {'z': 1, 'y': 2}, {x: 1, y: 2}
@bind unset, unset, unset, unset
@bind 0x00000002, unset, unset, unset
UPDATE t SET l = ?, s = ?, m = ?, p = ? WHERE a = 2 AND b = 'x' AND c = 1 AND d = 1
> prepared (l list<int> | s set<text> | m map<text, int> | p cql_prepared.point{x int, y int}) key [] returns ()
> void
> void
> error 0x2200 invalid
@bind [3], {'a'}, {'z'}, 5
@bind null, null, null, unset
UPDATE t SET l = l + ?, s = s - ?, m = m - ?, p.x = ? WHERE a = 2 AND b = 'x' AND c = 1 AND d = 1
> prepared (l list<int> | s set<text> | m set<text> | p.x int) key [] returns ()
> void
> void
@bind 0, 9, 'k', 7
@bind 1, unset, 'y', unset
@bind unset, 1, 'k', 1
@bind 0, 1, unset, 1
@bind 0, 1, null, 1
UPDATE t SET l[?] = ?, m[?] = ? WHERE a = 2 AND b = 'x' AND c = 1 AND d = 1
> prepared (idx(l) int | value(l) int | key(m) text | value(m) int) key [] returns ()
> void
> void
> error 0x2200 invalid
> error 0x2200 invalid
> error 0x2200 invalid
SELECT l, s, m, p FROM t WHERE a = 2 AND b = 'x'
> rows (l list<int> | s set<text> | m map<text, int> | p cql_prepared.point{x int, y int})
>   [9, 2, 3] | {'b'} | {'k': 7, 'y': 2} | {x: 5, y: 2}
@bind 4, 'q', 'r', 5, 6
@bind null, 'q', 'r', 5, 6
@bind unset, 'q', 'r', 5, 6
@bind 4, 'q', 'r', 5, unset
UPDATE t SET l = [?, 0], s = {?}, m = {?: ?}, p = {y: ?} WHERE a = 3 AND b = 'x' AND c = 1 AND d = 1
> error 0x2200 invalid
@bind 'r', 'a', 'z'
SELECT l, s, p, m[?], m[?..?] FROM t WHERE a = 3 AND b = 'x'
> prepared (key(m) text | key(m) text | key(m) text) key [] returns (l list<int> | s set<text> | p cql_prepared.point{x int, y int} | m[?] int | m[?..?] map<text, int>)
> rows (l list<int> | s set<text> | p cql_prepared.point{x int, y int} | m[?] int | m[?..?] map<text, int>)
@bind 4, 'r', 'r', 5
SELECT a FROM t WHERE l CONTAINS ? AND m CONTAINS KEY ? AND m[?] = ? ALLOW FILTERING
> prepared (value(l) int | key(m) text | key(m) text | value(m) int) key [] returns (a int)
> rows (a int)
@bind 0, 'r', 3, 'x'
DELETE l[?], m[?] FROM t WHERE a = ? AND b = ? AND c = 1 AND d = 1
> prepared (idx(l) int | key(m) text | a int | b text) key [2 3] returns ()
> error 0x2200 invalid
@bind 11, 1, 'x', 10
@bind 12, 1, 'x', 10
@bind 12, 1, 'x', null
@bind 12, 1, 'x', unset
UPDATE t SET v = ? WHERE a = ? AND b = ? AND c = 1 AND d = 1 IF v = ?
> prepared (v int | a int | b text | v int) key [1 2] returns ()
> rows ([applied] boolean)
>   true
> rows ([applied] boolean | v int)
>   false | 11
> rows ([applied] boolean | v int)
>   false | 11
> error 0x2200 invalid
@bind [1, 11], 'k', null, 3
UPDATE t SET v = 0 WHERE a = 1 AND b = 'x' AND c = 1 AND d = 1 IF v IN ? AND m[?] = ? AND p.x != ?
> prepared (in(v) list<int> | key(m) text | value(m) int | p.x int) key [] returns ()
> rows ([applied] boolean)
>   true
@bind 1, 'x'
@bind 4, 'x'
INSERT INTO t (a, b, c, d) VALUES (?, ?, 1, 1) IF NOT EXISTS
> prepared (a int | b text) key [0 1] returns ()
> rows ([applied] boolean | a int | b text | c int | d int | l list<int> | m map<text, int> | p cql_prepared.point{x int, y int} | s set<text> | v int)
>   false | 1 | 'x' | 1 | 1 | null | null | null | null | 0
> rows ([applied] boolean)
>   true
@bind 5, 1
SELECT v + ?, (int)? FROM t WHERE a = 1 AND b = 'x' LIMIT 1
> error 0x2200 invalid
@bind 0x00000001, 'x'
SELECT count(*) FROM t WHERE a = blobAsInt(?) AND b = ?
> prepared (arg0(system.blobasint) blob | b text) key [] returns (count bigint)
> rows (count bigint)
>   3
@bind
SELECT a, b, c, d, v FROM t
> prepared () key [] returns (a int | b text | c int | d int | v int)
> rows (a int | b text | c int | d int | v int)
>   2 | 'x' | 1 | 1 | null
>   4 | 'x' | 1 | 1 | null
>   1 | 'x' | 1 | 1 | 0
>   1 | 'x' | 1 | 2 | null
>   1 | 'x' | 2 | 1 | null
@prepare
SELECT * FROM t WHERE a = ? AND b = 'x'
> prepared (a int) key [] returns (a int | b text | c int | d int | l list<int> | m map<text, int> | p cql_prepared.point{x int, y int} | s set<text> | v int)
@prepare
SELECT v FROM t WHERE a IN (?) AND b = ?
> prepared (a int | b text) key [0 1] returns (v int)
@prepare
SELECT v FROM t WHERE a = ? AND b IN (?, ?)
> prepared (a int | b text | b text) key [0 2] returns (v int)
@prepare
SELECT v FROM t WHERE a = :"Mixed" AND b = :LOWER
> prepared (Mixed int | lower text) key [0 1] returns (v int)
@prepare
SELECT JSON v FROM t WHERE a = ? AND b = ? AND c > ? AND c <= ?
> prepared (a int | b text | c int | c int) key [0 1] returns ([json] text)
@prepare
UPDATE t USING TTL ? SET v = ? WHERE c = ? AND d = ? AND b = ? AND a = ?
> prepared ([ttl] int | v int | c int | d int | b text | a int) key [5 4] returns ()
@prepare
DELETE FROM t WHERE a = ? AND b = ? AND c >= ?
> prepared (a int | b text | c int) key [0 1] returns ()
@prepare
INSERT INTO t JSON :doc
> prepared (doc text) key [] returns ()
@prepare
SELECT ? FROM t
> error 0x2200 invalid
@prepare
SELECT * FROM t WHERE ? = 1
> error 0x2000 syntax
@prepare
SELECT * FROM ?
> error 0x2000 syntax
@prepare
SELECT * FROM missing WHERE k = ?
> error 0x2200 invalid
@prepare
SELECT * FROM t WHERE z = ?
> error 0x2200 invalid
@prepare
SELECT * FROM t WHERE v = ?
> error 0x2200 invalid
@prepare
INSERT INTO t (a, b) VALUES (?, ?)
> error 0x2200 invalid
@prepare
TRUNCATE t
> prepared () key [] returns ()
@prepare
CREATE TABLE later (k int PRIMARY KEY)
> prepared () key [] returns ()
SELECT * FROM t WHERE a = ? AND b = ?
> error 0x2200 invalid
