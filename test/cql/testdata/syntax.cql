# Identifiers, quoting, comments and syntax errors.
CREATE TABLE Names (K int PRIMARY KEY, "K" int, "a b" int, "q""q" int, "from" int, "é" int, x_1 int)
> schema CREATED TABLE cql_syntax.names
INSERT INTO NAMES (k, "K", "a b", "q""q", "from", "é", X_1) VALUES (1, 2, 3, 4, 5, 6, 7)
> void
SELECT * FROM names
> rows (k int | é int | K int | a b int | from int | q"q int | x_1 int)
>   1 | 6 | 2 | 3 | 5 | 4 | 7
SELECT K, "k", "K" FROM "names"
> rows (k int | k int | K int)
>   1 | 1 | 2
SELECT * FROM "Names"
> error 0x2200 invalid
SELECT JSON * FROM names
> rows ([json] text)
>   '{"k": 1, "é": 6, "\"K\"": 2, "a b": 3, "from": 5, "q\"q": 4, "x_1": 7}'
SELECT "X_1" FROM names
> error 0x2200 invalid
SELECT from FROM names
> error 0x2000 syntax
sElEcT "from" aS "As" FrOm cql_syntax . names wHeRe k=1;
> rows (As int)
>   5
CREATE TABLE words (key int PRIMARY KEY, type int, ttl int, count int, json int, text text, date date, values int, user int, static int, filtering int, distinct int, writetime int, list int, contains int, exists int, like int, group int, partition int, cast int, default int)
> schema CREATED TABLE cql_syntax.words
INSERT INTO words (key, type, ttl, count, json, text, values, distinct, writetime, cast) VALUES (1, 2, 3, 4, 5, 'six', 7, 8, 9, 10)
> void
SELECT key, type, ttl, count, text, values, writetime, cast FROM words
> rows (key int | type int | ttl int | count int | text text | values int | writetime int | cast int)
>   1 | 2 | 3 | 4 | 'six' | 7 | 9 | 10
SELECT json FROM words
> rows (json int)
>   5
SELECT distinct FROM words
> rows (distinct int)
>   8
SELECT json, key FROM words
> rows (json int | key int)
>   5 | 1
SELECT JSON json FROM words
> rows ([json] text)
>   '{"json": 5}'
SELECT count(count), ttl(ttl) FROM words
> rows (system.count(count) bigint | ttl(ttl) int)
>   1 | null
SELECT user, static, filtering, list, contains, exists, like, group, partition, default FROM words
> rows (user int | static int | filtering int | list int | contains int | exists int | like int | group int | partition int | default int)
>   null | null | null | null | null | null | null | null | null | null
CREATE TABLE bad (k int PRIMARY KEY, select int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, table int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, order int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, token int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, index int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, set int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, to int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, null int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, nan int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, 1a int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, _a int)
> error 0x2000 syntax
CREATE TABLE bad (k int PRIMARY KEY, a-b int)
> error 0x2000 syntax
SELECT k /* inside */ FROM names
> rows (k int)
>   1
/* before */ SELECT k FROM/**/names
> rows (k int)
>   1
SELECT k -- to the end of the line
  FROM names // and again
  WHERE k = 1
> rows (k int)
>   1
SELECT k FROM names /* two
  lines; */ WHERE k = 1;
> rows (k int)
>   1
SELECT k FROM names /* never closed
> error 0x2000 syntax
UPDATE words SET text = '-- /* not */ // a comment;' WHERE key = 2
> void
UPDATE words SET text = 'two
  lines' WHERE key = 3
> void
UPDATE words SET text = $$a 'b' "c" $ d$$ WHERE key = 4
> void
UPDATE words SET text = '?:x\' WHERE key = 5
> void
SELECT key, text FROM words
> rows (key int | text text)
>   5 | '?:x\'
>   1 | 'six'
>   2 | '-- /* not */ // a comment;'
>   4 | 'a ''b'' "c" $ d'
>   3 | "two\n  lines"
SELECT k FROM names;;
> rows (k int)
>   1
SELECT k FROM names; SELECT k FROM names
> error 0x2000 syntax
;
> error 0x2000 syntax
SELECT
> error 0x2000 syntax
SELECT FROM names
> error 0x2000 syntax
SELECT k
> error 0x2000 syntax
SELECT k, FROM names
> error 0x2000 syntax
SELECT k names
> error 0x2000 syntax
SELECT * FROM
> error 0x2000 syntax
SELECT * FROM names WHERE
> error 0x2000 syntax
SELECT * FROM names WHERE k
> error 0x2000 syntax
SELECT * FROM names WHERE k =
> error 0x2000 syntax
SELECT * FROM names WHERE k == 1
> error 0x2000 syntax
SELECT * FROM names WHERE k <> 1
> error 0x2000 syntax
SELECT * FROM names WHERE k = 1 AND
> error 0x2000 syntax
SELECT * FROM names WHERE k = 1 OR k = 2
> error 0x2000 syntax
SELECT * FROM names WHERE k IN (1,)
> error 0x2000 syntax
SELECT * FROM names WHERE k IN (1
> error 0x2000 syntax
SELECT * FROM names WHERE k = 'open
> error 0x2000 syntax
SELECT "open FROM names
> error 0x2000 syntax
SELECT * FROM names WHERE k = "1"
> error 0x2000 syntax
SELECT * FROM names WHERE k = +1
> error 0x2000 syntax
SELECT * FROM names WHERE k = .5
> error 0x2000 syntax
SELECT * FROM names WHERE k IS NULL
> error 0x2000 syntax
SELECT * FROM names WHERE k IN (SELECT k FROM names)
> error 0x2000 syntax
SELECT * FROM names, words
> error 0x2000 syntax
SELECT * FROM names n
> error 0x2000 syntax
SELECT * FROM names JOIN words ON k = key
> error 0x2000 syntax
SELECT * FROM a.b.c
> error 0x2000 syntax
SELECT * FROM names ALLOW
> error 0x2000 syntax
SELECT # FROM names
> error 0x2000 syntax
SELECT `k` FROM names
> error 0x2000 syntax
SELEKT 1
> error 0x2000 syntax
INSERT names (k) VALUES (1)
> error 0x2000 syntax
INSERT INTO names (k) VALUES (1), (2)
> error 0x2000 syntax
INSERT INTO names () VALUES ()
> error 0x2000 syntax
INSERT INTO names (k) VALUES (1) USING
> error 0x2000 syntax
UPDATE names WHERE k = 1
> error 0x2000 syntax
UPDATE names SET x_1 WHERE k = 1
> error 0x2000 syntax
UPDATE names SET x_1 = 1 WHERE k = 1 USING TTL 1
> error 0x2000 syntax
UPDATE names SET x_1 = [1 WHERE k = 1
> error 0x2000 syntax
UPDATE names SET x_1 = {1: } WHERE k = 1
> error 0x2000 syntax
DELETE names WHERE k = 1
> error 0x2000 syntax
DELETE FROM names WHERE k = 1 LIMIT 1
> error 0x2000 syntax
CREATE
> error 0x2000 syntax
CREATE VIEW v
> error 0x2000 syntax
DROP names
> error 0x2000 syntax
ALTER TABLE names
> error 0x2000 syntax
TRUNCATE
> error 0x2000 syntax
APPLY BATCH
> error 0x2000 syntax
COMMIT
> error 0x2000 syntax
