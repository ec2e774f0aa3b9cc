# Frozen and nested collections, as values and as keys.
CREATE TABLE t (k int PRIMARY KEY, l frozen<list<int>>, s frozen<set<text>>, m frozen<map<int, text>>, ll list<frozen<list<int>>>, ms map<frozen<set<int>>, frozen<map<text, list<int>>>>, ss set<frozen<set<int>>>)
> schema CREATED TABLE cql_frozen.t
INSERT INTO t (k, l, s, m) VALUES (1, [2, 1, 2], {'b', 'a', 'b'}, {2: 'two', 1: 'one'})
> void
INSERT INTO t (k, l, s, m) VALUES (2, [], {}, {})
> void
SELECT k, l, s, m FROM t
> rows (k int | l list<int> | s set<text> | m map<int, text>)
>   1 | [2, 1, 2] | {'a', 'b'} | {1: 'one', 2: 'two'}
>   2 | [] | {} | {}
UPDATE t SET l = l + [1] WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l = [1] + l WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l[0] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET s = s - {'a'} WHERE k = 1
> error 0x2200 invalid
UPDATE t SET m[1] = 'x' WHERE k = 1
> error 0x2200 invalid
DELETE m[1] FROM t WHERE k = 1
> error 0x2200 invalid
DELETE l[0] FROM t WHERE k = 1
> error 0x2200 invalid
SELECT k, m[1], m[2..], s['a'], s[..'a'] FROM t
> rows (k int | m[1] text | m[2..] map<int, text> | s['a'] text | s[..'a'] set<text>)
>   1 | 'one' | {2: 'two'} | 'a' | {'a'}
>   2 | null | {} | null | {}
SELECT k FROM t WHERE l = [2, 1, 2] ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE l > [] ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE s = {'b', 'a'} ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE s = {} ALLOW FILTERING
> rows (k int)
>   2
SELECT k FROM t WHERE l CONTAINS 1 ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE m CONTAINS KEY 2 ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE m[1] = 'one' ALLOW FILTERING
> error 0x2200 invalid
UPDATE t SET ll = [[1, 2], [], [3]], ss = {{2, 1}, {}, {1}, {1, 2}, {-1, 5}} WHERE k = 3
> void
UPDATE t SET ms = {{2, 1}: {'b': [1], 'a': []}, {0}: {}} WHERE k = 3
> void
SELECT ll, ss, ms FROM t WHERE k = 3
> rows (ll list<list<int>> | ss set<set<int>> | ms map<set<int>, map<text, list<int>>>)
>   [[1, 2], [], [3]] | {{}, {-1, 5}, {1}, {1, 2}} | {{0}: {}, {1, 2}: {'a': [], 'b': [1]}}
UPDATE t SET ll = ll - [[]], ss = ss - {{2, 1}}, ms[{7}] = {'z': [9, 9]} WHERE k = 3
> void
UPDATE t SET ll[0] = [0] WHERE k = 3
> void
DELETE ms[{0}] FROM t WHERE k = 3
> void
SELECT ll, ss, ms, ms[{1, 2}], ms[{1, 2}]['b'] FROM t WHERE k = 3
> rows (ll list<list<int>> | ss set<set<int>> | ms map<set<int>, map<text, list<int>>> | ms[{1, 2}] map<text, list<int>> | ms[{1, 2}]['b'] list<int>)
>   [[0], [3]] | {{}, {-1, 5}, {1}} | {{1, 2}: {'a': [], 'b': [1]}, {7}: {'z': [9, 9]}} | {'a': [], 'b': [1]} | [1]
SELECT JSON ll, ss, ms FROM t WHERE k = 3
> rows ([json] text)
>   '{"ll": [[0], [3]], "ss": [[], [-1, 5], [1]], "ms": {"[1, 2]": {"a": [], "b": [1]}, "[7]": {"z": [9, 9]}}}'
SELECT k FROM t WHERE ss CONTAINS {5, -1} ALLOW FILTERING
> rows (k int)
>   3
SELECT k FROM t WHERE ms CONTAINS KEY {7} ALLOW FILTERING
> rows (k int)
>   3
UPDATE t SET ll = [[null]] WHERE k = 3
> error 0x2200 invalid
UPDATE t SET ll = [1] WHERE k = 3
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v list<list<int>>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v map<set<int>, int>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v frozen<int>)
> error 0x2000 syntax
CREATE TABLE bad (k list<int> PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE bad (k int, c set<int>, PRIMARY KEY (k, c))
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v list<counter>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v map<int>)
> error 0x2000 syntax
CREATE TABLE keyed (k frozen<set<int>>, l frozen<list<int>>, m frozen<map<text, int>>, PRIMARY KEY (k, l, m)) WITH CLUSTERING ORDER BY (l DESC, m ASC)
> schema CREATED TABLE cql_frozen.keyed
INSERT INTO keyed (k, l, m) VALUES ({2, 1}, [], {})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [1], {'a': 1})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [1], {'a': -1, 'b': 0})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [1], {'': 5})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [1], {})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [1, 0], {})
> void
INSERT INTO keyed (k, l, m) VALUES ({1, 2}, [-1, 7], {})
> void
INSERT INTO keyed (k, l, m) VALUES ({}, [2], {})
> void
SELECT token(k), k, l, m FROM keyed
> rows (system.token(k) bigint | k set<int> | l list<int> | m map<text, int>)
>   -7321538233726735308 | {1, 2} | [1, 0] | {}
>   -7321538233726735308 | {1, 2} | [1] | {}
>   -7321538233726735308 | {1, 2} | [1] | {'': 5}
>   -7321538233726735308 | {1, 2} | [1] | {'a': -1, 'b': 0}
>   -7321538233726735308 | {1, 2} | [1] | {'a': 1}
>   -7321538233726735308 | {1, 2} | [-1, 7] | {}
>   -7321538233726735308 | {1, 2} | [] | {}
>   -3485513579396041028 | {} | [2] | {}
SELECT l, m FROM keyed WHERE k = {1, 2} AND l >= [1]
> rows (l list<int> | m map<text, int>)
>   [1, 0] | {}
>   [1] | {}
>   [1] | {'': 5}
>   [1] | {'a': -1, 'b': 0}
>   [1] | {'a': 1}
SELECT l, m FROM keyed WHERE k = {1, 2} AND l = [1] AND m < {'a': 1} ORDER BY l ASC
> rows (l list<int> | m map<text, int>)
>   [1] | {'a': -1, 'b': 0}
>   [1] | {'': 5}
>   [1] | {}
SELECT l, m FROM keyed WHERE k = {1, 2} AND (l, m) > ([1], {'': 5})
> rows (l list<int> | m map<text, int>)
>   [1, 0] | {}
>   [1] | {'a': -1, 'b': 0}
>   [1] | {'a': 1}
SELECT l FROM keyed WHERE k IN ({}, {1, 2}) AND l IN ([2], [])
> rows (l list<int>)
>   [2]
>   []
SELECT l FROM keyed WHERE k = {1, 2} AND l CONTAINS 7
> error 0x2200 invalid
SELECT l FROM keyed WHERE k CONTAINS 1 AND m CONTAINS KEY 'b' ALLOW FILTERING
> rows (l list<int>)
>   [1]
DELETE FROM keyed WHERE k = {1, 2} AND l < [1, 0]
> void
SELECT * FROM keyed
> rows (k set<int> | l list<int> | m map<text, int>)
>   {1, 2} | [1, 0] | {}
>   {} | [2] | {}
