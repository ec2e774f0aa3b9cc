# Sets and maps: whole, by element, and selected by key.
CREATE TABLE t (k int PRIMARY KEY, s set<int>, m map<text, int>, n int)
> schema CREATED TABLE cql_sets_and_maps.t
INSERT INTO t (k, s, m) VALUES (1, {3, -1, 3, 2}, {'b': 2, 'a': 1, '': 0})
> void
SELECT * FROM t
> rows (k int | m map<text, int> | n int | s set<int>)
>   1 | {'': 0, 'a': 1, 'b': 2} | null | {-1, 2, 3}
UPDATE t SET s = s + {7, 2}, m = m + {'c': 3, 'a': 10} WHERE k = 1
> void
SELECT s, m FROM t WHERE k = 1
> rows (s set<int> | m map<text, int>)
>   {-1, 2, 3, 7} | {'': 0, 'a': 10, 'b': 2, 'c': 3}
UPDATE t SET s = s - {3, 100}, m = m - {'', 'zz'} WHERE k = 1
> void
UPDATE t SET s += {4, 5}, m += {'e': 5} WHERE k = 1
> void
UPDATE t SET s -= {4}, m -= {'b'} WHERE k = 1
> void
UPDATE t SET m['d'] = 4, m['f'] = 6 WHERE k = 1
> void
SELECT s, m FROM t WHERE k = 1
> rows (s set<int> | m map<text, int>)
>   {-1, 2, 5, 7} | {'a': 10, 'c': 3, 'd': 4, 'e': 5, 'f': 6}
SELECT m['a'], m['nothing'], s[2], s[3] FROM t WHERE k = 1
> rows (m['a'] int | m['nothing'] int | s[2] int | s[3] int)
>   10 | null | 2 | null
SELECT m['c'..'e'], m[..'c'], m['e'..], m['x'..'z'], m['e'..'a'] FROM t WHERE k = 1
> rows (m['c'..'e'] map<text, int> | m[..'c'] map<text, int> | m['e'..] map<text, int> | m['x'..'z'] map<text, int> | m['e'..'a'] map<text, int>)
>   {'c': 3, 'd': 4, 'e': 5} | {'a': 10, 'c': 3} | {'e': 5, 'f': 6} | null | null
SELECT s[0..5], s[..0], s[6..], s[8..9] FROM t WHERE k = 1
> rows (s[0..5] set<int> | s[..0] set<int> | s[6..] set<int> | s[8..9] set<int>)
>   {2, 5} | {-1} | {7} | null
SELECT m['a'] AS first, m['c'..]['d'] FROM t WHERE k = 1
> rows (first int | m['c'..]['d'] int)
>   10 | 4
SELECT m[1] FROM t
> error 0x2200 invalid
SELECT n[1] FROM t
> error 0x2200 invalid
UPDATE t SET m['f'] = null WHERE k = 1
> void
DELETE m['e'], m['absent'], s[5] FROM t WHERE k = 1
> void
SELECT s, m FROM t WHERE k = 1
> rows (s set<int> | m map<text, int>)
>   {-1, 2, 7} | {'a': 10, 'c': 3, 'd': 4}
UPDATE t SET s = s + {1}, s = s - {1} WHERE k = 2
> void
UPDATE t SET m['a'] = 1, m['a'] = 2 WHERE k = 2
> void
UPDATE t SET m['b'] = 2, m['b'] = 1 WHERE k = 2
> void
SELECT * FROM t WHERE k = 2
> rows (k int | m map<text, int> | n int | s set<int>)
>   2 | {'a': 2, 'b': 2} | null | null
UPDATE t SET m = {'x': 2, 'x': 2} WHERE k = 2
> void
SELECT m FROM t WHERE k = 2
> rows (m map<text, int>)
>   {'x': 2}
UPDATE t SET m = m - {'x'} WHERE k = 2
> void
SELECT * FROM t WHERE k = 2
> rows (k int | m map<text, int> | n int | s set<int>)
INSERT INTO t (k, s, m) VALUES (3, {}, {})
> void
UPDATE t SET s = s + {}, m = m + {}, m = m - {} WHERE k = 3
> void
UPDATE t SET s = s - null, m = m + null WHERE k = 3
> void
SELECT * FROM t WHERE k = 3
> rows (k int | m map<text, int> | n int | s set<int>)
>   3 | null | null | null
UPDATE t SET s = {1} + s WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {'a': 1} + m WHERE k = 3
> error 0x2200 invalid
UPDATE t SET s[1] = 1 WHERE k = 3
> error 0x2200 invalid
UPDATE t SET s = {null} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET s = [1] WHERE k = 3
> error 0x2200 invalid
UPDATE t SET s = {1: 2} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET s = {'a'} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {'a'} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {'a': null} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {null: 1} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {1: 1} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = m - {'a': 1} WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m[null] = 1 WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m['a'] = 'b' WHERE k = 3
> error 0x2200 invalid
UPDATE t SET m = {}, m['a'] = 1 WHERE k = 3
> error 0x2000 syntax
DELETE m[null] FROM t WHERE k = 3
> error 0x2200 invalid
INSERT INTO t (k, s, m) VALUES (4, {2, 9}, {'a': 3, 'z': 10})
> void
SELECT k FROM t WHERE s CONTAINS 2 ALLOW FILTERING
> rows (k int)
>   1
>   4
SELECT k FROM t WHERE s CONTAINS 2 AND s CONTAINS 9 ALLOW FILTERING
> rows (k int)
>   4
SELECT k FROM t WHERE m CONTAINS 10 ALLOW FILTERING
> rows (k int)
>   1
>   4
SELECT k FROM t WHERE m CONTAINS KEY 'z' ALLOW FILTERING
> rows (k int)
>   4
SELECT k FROM t WHERE m['a'] = 3 ALLOW FILTERING
> rows (k int)
>   4
SELECT k FROM t WHERE m['a'] = 10 AND m CONTAINS KEY 'c' AND m CONTAINS 4 ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE m['a'] > 3 ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE m['a'] = null ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE s CONTAINS KEY 2 ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE s = {2, 9} ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE s IN ({2, 9}) ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE n CONTAINS 1 ALLOW FILTERING
> error 0x2200 invalid
SELECT k, map_keys(m), map_values(m), collection_count(m), collection_count(s) FROM t
> rows (k int | system.map_keys(m) set<text> | system.map_values(m) list<int> | system.collection_count(m) int | system.collection_count(s) int)
>   1 | {'a', 'c', 'd'} | [10, 3, 4] | 3 | 3
>   4 | {'a', 'z'} | [3, 10] | 2 | 2
>   3 | null | null | null | null
SELECT collection_min(s), collection_max(s), collection_sum(s), collection_avg(s) FROM t WHERE k IN (3, 4)
> rows (system.collection_min(s) int | system.collection_max(s) int | system.collection_sum(s) int | system.collection_avg(s) int)
>   null | null | null | null
>   2 | 9 | 11 | 5
SELECT collection_sum(map_values(m)), collection_max(map_keys(m)) FROM t WHERE k = 1
> rows (system.collection_sum(system.map_values(m)) int | system.collection_max(system.map_keys(m)) text)
>   17 | 'd'
SELECT collection_sum(m) FROM t
> error 0x2200 invalid
SELECT map_keys(s) FROM t
> error 0x2200 invalid
INSERT INTO t (k, s) VALUES (4, {1})
> void
DELETE m FROM t WHERE k = 1
> void
SELECT * FROM t
> rows (k int | m map<text, int> | n int | s set<int>)
>   1 | null | null | {-1, 2, 7}
>   4 | {'a': 3, 'z': 10} | null | {1}
>   3 | null | null | null
