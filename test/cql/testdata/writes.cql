# INSERT, UPDATE and DELETE of single rows, and what keeps a row alive.
CREATE TABLE t (k int, c int, a int, b text, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_writes.t
INSERT INTO t (k, c) VALUES (1, 1)
> void
UPDATE t SET a = 1 WHERE k = 1 AND c = 2
> void
UPDATE t SET a = null WHERE k = 1 AND c = 3
> void
INSERT INTO t (b, c, a, k) VALUES ('x', 4, 4, 1)
> void
SELECT * FROM t
> rows (k int | c int | a int | b text)
>   1 | 1 | null | null
>   1 | 2 | 1 | null
>   1 | 4 | 4 | 'x'
DELETE a, b FROM t WHERE k = 1 AND c IN (1, 2, 4)
> void
SELECT * FROM t
> rows (k int | c int | a int | b text)
>   1 | 1 | null | null
>   1 | 4 | null | null
INSERT INTO t (k, c, a, b) VALUES (1, 1, 5, 'y')
> void
INSERT INTO t (k, c, a) VALUES (1, 1, null)
> void
SELECT * FROM t WHERE k = 1 AND c = 1
> rows (k int | c int | a int | b text)
>   1 | 1 | null | 'y'
DELETE FROM t WHERE k = 1 AND c = 1
> void
UPDATE t SET a = 2 WHERE k = 1 AND c = 1
> void
SELECT b FROM t WHERE k = 1
> rows (b text)
>   null
>   null
UPDATE t SET a = null WHERE k = 1 AND c = 1
> void
SELECT * FROM t
> rows (k int | c int | a int | b text)
>   1 | 4 | null | null
UPDATE t SET a = 7, b = 'many' WHERE k IN (2, 3, 2) AND c IN (1, 2)
> void
UPDATE t SET a = 8 WHERE k IN () AND c = 1
> void
UPDATE t SET a = 8 WHERE k = 2 AND c IN ()
> void
UPDATE t SET a = 9 WHERE k = 2 AND (c) = (2)
> void
UPDATE t SET a = 10 WHERE k = 3 AND (c) IN ((2), (3))
> void
SELECT * FROM t
> rows (k int | c int | a int | b text)
>   1 | 4 | null | null
>   2 | 1 | 7 | 'many'
>   2 | 2 | 9 | 'many'
>   3 | 1 | 7 | 'many'
>   3 | 2 | 10 | 'many'
>   3 | 3 | 10 | null
DELETE FROM t WHERE k IN (1, 2)
> void
DELETE FROM t WHERE k = 99
> void
SELECT * FROM t
> rows (k int | c int | a int | b text)
>   3 | 1 | 7 | 'many'
>   3 | 2 | 10 | 'many'
>   3 | 3 | 10 | null
INSERT INTO t (k, a) VALUES (1, 1)
> error 0x2200 invalid
INSERT INTO t (c, a) VALUES (1, 1)
> error 0x2200 invalid
INSERT INTO t (k, c) VALUES (null, 1)
> error 0x2200 invalid
INSERT INTO t (k, c) VALUES (1, null)
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (1, 1)
> error 0x2200 invalid
INSERT INTO t (k, c) VALUES (1, 1, 1)
> error 0x2200 invalid
INSERT INTO t (k, c, a, a) VALUES (1, 1, 1, 2)
> error 0x2200 invalid
INSERT INTO t (k, c, z) VALUES (1, 1, 1)
> error 0x2200 invalid
INSERT INTO t (k, c, a) VALUES (1, 1, c)
> error 0x2000 syntax
INSERT INTO t VALUES (1, 1, 1, 'a')
> error 0x2000 syntax
INSERT INTO missing (k) VALUES (1)
> error 0x2200 invalid
INSERT INTO nowhere.t (k) VALUES (1)
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE k = 1
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE c = 1
> error 0x2200 invalid
UPDATE t SET a = 1
> error 0x2000 syntax
UPDATE t SET c = 1 WHERE k = 1 AND c = 2
> error 0x2200 invalid
UPDATE t SET a = 1, a = 2 WHERE k = 1 AND c = 1
> error 0x2000 syntax
UPDATE t SET a = 1 WHERE k = 1 AND c > 1
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE k = 1 AND c = 1 AND b = 'x'
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE k = 1 AND c = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE token(k) = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET a = 1 WHERE k = 1 AND c = null
> error 0x2200 invalid
UPDATE t SET z = 1 WHERE k = 1 AND c = 1
> error 0x2200 invalid
UPDATE t SET a = b WHERE k = 1 AND c = 1
> error 0x2000 syntax
DELETE FROM t
> error 0x2000 syntax
DELETE FROM t WHERE c = 1
> error 0x2200 invalid
DELETE FROM t WHERE k > 1
> error 0x2200 invalid
DELETE FROM t WHERE k = null
> error 0x2200 invalid
DELETE FROM t WHERE k = 1 AND a = 1
> error 0x2200 invalid
DELETE a FROM t WHERE k = 1
> error 0x2200 invalid
DELETE a FROM t WHERE k = 1 AND c > 1
> error 0x2200 invalid
DELETE c FROM t WHERE k = 1 AND c = 1
> error 0x2200 invalid
DELETE z FROM t WHERE k = 1 AND c = 1
> error 0x2200 invalid
DELETE * FROM t WHERE k = 1
> error 0x2000 syntax
DELETE FROM t USING TTL 5 WHERE k = 1
> error 0x2000 syntax
CREATE TABLE pair (a text, b text, c text, v int, PRIMARY KEY ((a, b), c))
> schema CREATED TABLE cql_writes.pair
INSERT INTO pair (a, b, c, v) VALUES ('', '', '', 1)
> void
INSERT INTO pair (a, b, c, v) VALUES ('a', '', 'c', 2)
> void
INSERT INTO pair (a, b, c, v) VALUES ('', 'a', 'c', 3)
> void
INSERT INTO pair (a, c, v) VALUES ('a', 'c', 4)
> error 0x2200 invalid
DELETE FROM pair WHERE a = 'a'
> error 0x2200 invalid
SELECT token(a, b), a, b, c, v FROM pair
> rows (system.token(a, b) bigint | a text | b text | c text | v int)
>   -7005710260653943986 | 'a' | '' | 'c' | 2
>   -3901752403867371625 | '' | 'a' | 'c' | 3
>   9027482631457916009 | '' | '' | '' | 1
TRUNCATE pair
> void
SELECT * FROM pair
> rows (a text | b text | c text | v int)
INSERT INTO pair (a, b, c) VALUES ('after', 'the', 'truncate')
> void
SELECT * FROM pair
> rows (a text | b text | c text | v int)
>   'after' | 'the' | 'truncate' | null
TRUNCATE TABLE cql_writes.pair
> void
SELECT count(*) FROM pair
> rows (count bigint)
>   0
TRUNCATE missing
> error 0x2200 invalid
TRUNCATE nowhere.t
> error 0x2200 invalid
