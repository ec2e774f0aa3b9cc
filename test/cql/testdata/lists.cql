# Lists: whole, appended to, prepended to, and by index.
CREATE TABLE t (k int PRIMARY KEY, l list<int>, w list<text>, n int)
> schema CREATED TABLE cql_lists.t
INSERT INTO t (k, l) VALUES (1, [3, 1, 3, 2])
> void
SELECT * FROM t
> rows (k int | l list<int> | n int | w list<text>)
>   1 | [3, 1, 3, 2] | null | null
UPDATE t SET l = l + [9, 8] WHERE k = 1
> void
UPDATE t SET l = [6, 7] + l WHERE k = 1
> void
UPDATE t SET l = [4, 5] + l WHERE k = 1
> void
UPDATE t SET l += [0] WHERE k = 1
> void
SELECT l FROM t WHERE k = 1
> rows (l list<int>)
>   [4, 5, 6, 7, 3, 1, 3, 2, 9, 8, 0]
UPDATE t SET l[0] = 40, l[2] = 60 WHERE k = 1
> void
SELECT l FROM t WHERE k = 1
> rows (l list<int>)
>   [40, 5, 60, 7, 3, 1, 3, 2, 9, 8, 0]
UPDATE t SET l = l - [3, 99] WHERE k = 1
> void
UPDATE t SET l -= [0] WHERE k = 1
> void
SELECT l FROM t WHERE k = 1
> rows (l list<int>)
>   [40, 5, 60, 7, 1, 2, 9, 8]
DELETE l[1] FROM t WHERE k = 1
> void
DELETE l[0], l[1] FROM t WHERE k = 1
> void
UPDATE t SET l[0] = null WHERE k = 1
> void
SELECT l FROM t WHERE k = 1
> rows (l list<int>)
>   [1, 2, 9, 8]
UPDATE t SET l[4] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l[-1] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l[null] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l['a'] = 1 WHERE k = 1
> error 0x2200 invalid
DELETE l[4] FROM t WHERE k = 1
> error 0x2200 invalid
UPDATE t SET l[0] = 1 WHERE k = 2
> error 0x2200 invalid
DELETE l[0] FROM t WHERE k = 2
> error 0x2200 invalid
UPDATE t SET l = l - [1] WHERE k = 2
> void
UPDATE t SET l = l + [] WHERE k = 2
> void
UPDATE t SET l = l + null WHERE k = 2
> void
SELECT * FROM t WHERE k = 2
> rows (k int | l list<int> | n int | w list<text>)
UPDATE t SET l = l + [1], l = [2] + l WHERE k = 3
> void
UPDATE t SET l = l + [3], l = l + [4] WHERE k = 3
> void
SELECT l FROM t WHERE k = 3
> rows (l list<int>)
>   [2, 1, 3, 4]
UPDATE t SET l = l - [1], l = l + [1] WHERE k = 3
> void
SELECT l FROM t WHERE k = 3
> rows (l list<int>)
>   [2, 3, 4, 1]
UPDATE t SET l = [1], l = l + [2] WHERE k = 3
> error 0x2000 syntax
UPDATE t SET l = [1], l = [2] WHERE k = 3
> error 0x2000 syntax
UPDATE t SET l = [] WHERE k = 3
> void
SELECT * FROM t WHERE k = 3
> rows (k int | l list<int> | n int | w list<text>)
INSERT INTO t (k, l) VALUES (4, [])
> void
SELECT * FROM t WHERE k = 4
> rows (k int | l list<int> | n int | w list<text>)
>   4 | null | null | null
INSERT INTO t (k, l) VALUES (4, [1, null])
> error 0x2200 invalid
INSERT INTO t (k, l) VALUES (4, [1, 'a'])
> error 0x2200 invalid
INSERT INTO t (k, l) VALUES (4, {1})
> error 0x2200 invalid
INSERT INTO t (k, l) VALUES (4, {})
> error 0x2200 invalid
INSERT INTO t (k, l) VALUES (4, 1)
> error 0x2200 invalid
INSERT INTO t (k, n) VALUES (4, [1])
> error 0x2200 invalid
UPDATE t SET l = l + 1 WHERE k = 4
> error 0x2200 invalid
UPDATE t SET l = w + [1] WHERE k = 4
> error 0x2000 syntax
UPDATE t SET l = [1] + w WHERE k = 4
> error 0x2000 syntax
UPDATE t SET l = [1] - l WHERE k = 4
> error 0x2000 syntax
UPDATE t SET n = n + 1 WHERE k = 4
> error 0x2200 invalid
UPDATE t SET n[0] = 1 WHERE k = 4
> error 0x2200 invalid
DELETE n[0] FROM t WHERE k = 4
> error 0x2200 invalid
UPDATE t SET w = ['', 'b', ''] WHERE k IN (4, 5)
> void
UPDATE t SET w = w + ['c'] WHERE k = 5
> void
UPDATE t SET w = w - [''] WHERE k IN (4, 5)
> void
UPDATE t SET w[0] = 'first' WHERE k IN (4, 5)
> void
SELECT k, w FROM t WHERE k IN (4, 5)
> rows (k int | w list<text>)
>   4 | ['first']
>   5 | ['first', 'c']
SELECT k FROM t WHERE w CONTAINS 'c' ALLOW FILTERING
> rows (k int)
>   5
SELECT k FROM t WHERE w CONTAINS 'c' AND w CONTAINS 'first' ALLOW FILTERING
> rows (k int)
>   5
SELECT k FROM t WHERE w CONTAINS 'c'
> error 0x2200 invalid
SELECT k FROM t WHERE w CONTAINS KEY 0 ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE w CONTAINS null ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE w = ['first'] ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE w[0] = 'first' ALLOW FILTERING
> error 0x2200 invalid
SELECT w[0] FROM t
> error 0x2200 invalid
SELECT w[0..1] FROM t
> error 0x2200 invalid
DELETE w FROM t WHERE k IN (4, 5)
> void
SELECT * FROM t
> rows (k int | l list<int> | n int | w list<text>)
>   1 | [1, 2, 9, 8] | null | null
>   4 | null | null | null
