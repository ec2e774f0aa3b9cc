# Tuples, and vectors as values.
CREATE TABLE t (k int PRIMARY KEY, p tuple<int, text, boolean>, n tuple<int, tuple<text, list<int>>>, l list<tuple<int, int>>)
> schema CREATED TABLE cql_tuples_and_vectors.t
INSERT INTO t (k, p) VALUES (1, (1, 'a', true))
> void
INSERT INTO t (k, p) VALUES (2, (1, null, false))
> void
INSERT INTO t (k, p) VALUES (3, (1, 'a'))
> void
INSERT INTO t (k, p) VALUES (4, (null, null, null))
> void
INSERT INTO t (k, p) VALUES (5, (7))
> void
INSERT INTO t (k, p) VALUES (6, (1, 'a', true, 2))
> error 0x2200 invalid
INSERT INTO t (k, p) VALUES (6, ('a', 1, true))
> error 0x2200 invalid
INSERT INTO t (k, p) VALUES (6, ())
> error 0x2000 syntax
INSERT INTO t (k, p) VALUES (6, [1])
> error 0x2200 invalid
SELECT k, p FROM t
> rows (k int | p tuple<int, text, boolean>)
>   5 | (7)
>   1 | (1, 'a', true)
>   2 | (1, null, false)
>   4 | (null, null, null)
>   3 | (1, 'a')
SELECT k, toJson(p) FROM t WHERE k IN (1, 2, 4)
> rows (k int | system.tojson(p) text)
>   1 | '[1, "a", true]'
>   2 | '[1, null, false]'
>   4 | '[null, null, null]'
SELECT k FROM t WHERE p = (1, 'a', true) ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE p > (1, null, true) ALLOW FILTERING
> rows (k int)
>   5
>   1
>   3
UPDATE t SET n = (1, ('x', [1, 2])), l = [(1, 2), (3, null)] WHERE k = 1
> void
UPDATE t SET l = l - [(1, 2)] WHERE k = 1
> void
SELECT n, l FROM t WHERE k = 1
> rows (n tuple<int, tuple<text, list<int>>> | l list<tuple<int, int>>)
>   (1, ('x', [1, 2])) | [(3, null)]
UPDATE t SET p[0] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET p.a = 1 WHERE k = 1
> error 0x2200 invalid
SELECT {k: p} FROM t WHERE k = 1
> error 0x2200 invalid
SELECT (k, p), [k, k], {k} FROM t WHERE k = 1
> rows ((k, p) tuple<int, tuple<int, text, boolean>> | [k, k] list<int> | {k} set<int>)
>   (1, (1, 'a', true)) | [1, 1] | {1}
SELECT (tuple<int, text>)(1, 'a') FROM t WHERE k = 1
> rows ((tuple<int, text>)(1, 'a') tuple<int, text>)
>   (1, 'a')
UPDATE t SET p = (2, 'b', false) WHERE k = 1 IF p = (1, 'a', true)
> rows ([applied] boolean)
>   true
UPDATE t SET p = null WHERE k = 1 IF p < (2, 'a', true)
> rows ([applied] boolean | p tuple<int, text, boolean>)
>   false | (2, 'b', false)
CREATE TABLE keyed (k tuple<int, text>, c frozen<tuple<int, text>>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_tuples_and_vectors.keyed
INSERT INTO keyed (k, c) VALUES ((1, 'a'), (2, 'b'))
> void
INSERT INTO keyed (k, c) VALUES ((1, 'a'), (2, ''))
> void
INSERT INTO keyed (k, c) VALUES ((1, 'a'), (2, null))
> void
INSERT INTO keyed (k, c) VALUES ((1, 'a'), (null, 'z'))
> void
INSERT INTO keyed (k, c) VALUES ((1, 'a'), (-2, 'z'))
> void
INSERT INTO keyed (k, c) VALUES ((1, null), (0, 'z'))
> void
SELECT token(k), k, c FROM keyed
> rows (system.token(k) bigint | k tuple<int, text> | c tuple<int, text>)
>   1583418842536811635 | (1, null) | (0, 'z')
>   4683857440215150441 | (1, 'a') | (null, 'z')
>   4683857440215150441 | (1, 'a') | (-2, 'z')
>   4683857440215150441 | (1, 'a') | (2, null)
>   4683857440215150441 | (1, 'a') | (2, '')
>   4683857440215150441 | (1, 'a') | (2, 'b')
SELECT c FROM keyed WHERE k = (1, 'a') AND c > (2, null)
> rows (c tuple<int, text>)
>   (2, '')
>   (2, 'b')
SELECT c FROM keyed WHERE k = (1, 'a') AND (c) <= ((2, '')) ORDER BY c DESC
> rows (c tuple<int, text>)
>   (2, '')
>   (2, null)
>   (-2, 'z')
>   (null, 'z')
SELECT c FROM keyed WHERE k = (1, 'a') AND c IN ((2, 'b'), (-2, 'z'))
> rows (c tuple<int, text>)
>   (-2, 'z')
>   (2, 'b')
CREATE TABLE bad (k int PRIMARY KEY, v tuple<>)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, v tuple<int, counter>)
> error 0x2200 invalid
CREATE TABLE vectors (k int PRIMARY KEY, f vector<float, 3>, i vector<int, 2>, w vector<text, 2>, l list<vector<double, 1>>)
> schema CREATED TABLE cql_tuples_and_vectors.vectors
INSERT INTO vectors (k, f, i, w) VALUES (1, [1, 2.5, -3e2], [1, -1], ['a', 'bc'])
> void
INSERT INTO vectors (k, l) VALUES (2, [[0.5], [1.5]])
> void
SELECT * FROM vectors
> rows (k int | f '~VectorType(~FloatType , 3)' | i '~VectorType(~Int32Type , 2)' | l list<'~VectorType(~DoubleType , 1)'> | w '~VectorType(~UTF8Type , 2)')
>   1 | [1, 2.5, -300] | [1, -1] | null | 0x0161026263
>   2 | null | null | [[0.5], [1.5]] | null
SELECT JSON * FROM vectors
> rows ([json] text)
>   '{"k": 1, "f": [1.0, 2.5, -300.0], "i": [1, -1], "l": null, "w": ["a", "bc"]}'
>   '{"k": 2, "f": null, "i": null, "l": [[0.5], [1.5]], "w": null}'
INSERT INTO vectors (k, f) VALUES (3, [1, 2])
> error 0x2200 invalid
INSERT INTO vectors (k, f) VALUES (3, [1, 2, 3, 4])
> error 0x2200 invalid
INSERT INTO vectors (k, f) VALUES (3, [])
> error 0x2200 invalid
INSERT INTO vectors (k, f) VALUES (3, [1, null, 3])
> error 0x2200 invalid
INSERT INTO vectors (k, i) VALUES (3, [1.5, 2])
> error 0x2200 invalid
INSERT INTO vectors (k, i) VALUES (3, {1, 2})
> error 0x2200 invalid
INSERT INTO vectors JSON '{"k": 3, "f": [0.25, 0, 1], "w": ["x", "y"]}'
> void
INSERT INTO vectors JSON '{"k": 3, "f": [0.25]}'
> error 0x2200 invalid
UPDATE vectors SET f[0] = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE vectors SET i = i + [1, 2] WHERE k = 1
> error 0x2200 invalid
SELECT k FROM vectors WHERE i = [1, -1] ALLOW FILTERING
> rows (k int)
>   1
@bind 4, [0.5, 1, 2], [7, 8]
@bind 5, 0x3f800000, [7, 8]
INSERT INTO vectors (k, f, i) VALUES (?, ?, ?)
> prepared (k int | f '~VectorType(~FloatType , 3)' | i '~VectorType(~Int32Type , 2)') key [0] returns ()
> void
> error 0x2200 invalid
UPDATE vectors SET f = null WHERE k = 1
> void
SELECT k, f, i, w FROM vectors
> rows (k int | f '~VectorType(~FloatType , 3)' | i '~VectorType(~Int32Type , 2)' | w '~VectorType(~UTF8Type , 2)')
>   1 | null | [1, -1] | 0x0161026263
>   2 | null | null | null
>   4 | [0.5, 1, 2] | [7, 8] | null
>   3 | [0.25, 0, 1] | null | 0x01780179
CREATE TABLE bad (k int PRIMARY KEY, v vector<float, 0>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v vector<float>)
> error 0x2000 syntax
