# Logged, unlogged and conditional batches, as text and as messages. Their statements share a timestamp.
CREATE TABLE t (k int, c int, v int, l list<int>, m set<int>, s int STATIC, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_batches.t
CREATE TABLE u (k int PRIMARY KEY, v text)
> schema CREATED TABLE cql_batches.u
BEGIN BATCH INSERT INTO t (k, c, v) VALUES (1, 1, 1); INSERT INTO t (k, c, v) VALUES (2, 1, 2); INSERT INTO u (k, v) VALUES (1, 'a'); APPLY BATCH
> void
BEGIN UNLOGGED BATCH UPDATE t SET v = 3 WHERE k = 1 AND c = 2 DELETE FROM t WHERE k = 2 UPDATE u SET v = 'b' WHERE k IN (2, 3) APPLY BATCH;
> void
SELECT * FROM t
> rows (k int | c int | s int | l list<int> | m set<int> | v int)
>   1 | 1 | null | null | null | 1
>   1 | 2 | null | null | null | 3
SELECT * FROM u
> rows (k int | v text)
>   1 | 'a'
>   2 | 'b'
>   3 | 'b'
BEGIN BATCH APPLY BATCH
> void
BEGIN BATCH UPDATE t SET v = 2 WHERE k = 3 AND c = 1; UPDATE t SET v = 1 WHERE k = 3 AND c = 1; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 1
> rows (v int | l list<int> | m set<int>)
>   2 | null | null
BEGIN BATCH UPDATE t SET v = 1 WHERE k = 3 AND c = 2; UPDATE t SET v = -1 WHERE k = 3 AND c = 2; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 2
> rows (v int | l list<int> | m set<int>)
>   -1 | null | null
BEGIN BATCH DELETE FROM t WHERE k = 3 AND c = 3; UPDATE t SET v = 1 WHERE k = 3 AND c = 3; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 3
> rows (v int | l list<int> | m set<int>)
BEGIN BATCH UPDATE t SET v = 1 WHERE k = 3 AND c = 4; DELETE v FROM t WHERE k = 3 AND c = 4; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 4
> rows (v int | l list<int> | m set<int>)
BEGIN BATCH UPDATE t SET m = {1} WHERE k = 3 AND c = 5; UPDATE t SET m = {2} WHERE k = 3 AND c = 5; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 5
> rows (v int | l list<int> | m set<int>)
>   null | null | {1, 2}
BEGIN BATCH DELETE m FROM t WHERE k = 3 AND c = 6; UPDATE t SET m = m + {1} WHERE k = 3 AND c = 6; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 6
> rows (v int | l list<int> | m set<int>)
BEGIN BATCH UPDATE t SET m = null WHERE k = 3 AND c = 7; UPDATE t SET m = m + {1} WHERE k = 3 AND c = 7; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 7
> rows (v int | l list<int> | m set<int>)
>   null | null | {1}
BEGIN BATCH UPDATE t SET m = m - {1} WHERE k = 3 AND c = 8; UPDATE t SET m = m + {1, 2} WHERE k = 3 AND c = 8; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 8
> rows (v int | l list<int> | m set<int>)
>   null | null | {2}
BEGIN BATCH UPDATE t SET l = l + [2] WHERE k = 3 AND c = 9; UPDATE t SET l = l + [1] WHERE k = 3 AND c = 9; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 9
> rows (v int | l list<int> | m set<int>)
>   null | [2, 1] | null
BEGIN BATCH UPDATE t SET l = [2] + l WHERE k = 3 AND c = 10; UPDATE t SET l = [1] + l WHERE k = 3 AND c = 10; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 10
> rows (v int | l list<int> | m set<int>)
>   null | [1, 2] | null
BEGIN BATCH UPDATE t SET l = [2] WHERE k = 3 AND c = 11; UPDATE t SET l = [1] WHERE k = 3 AND c = 11; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 11
> rows (v int | l list<int> | m set<int>)
>   null | [2, 1] | null
BEGIN BATCH UPDATE t USING TTL 9999 SET v = 1 WHERE k = 3 AND c = 12; UPDATE t SET v = 2 WHERE k = 3 AND c = 12; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 12
> rows (v int | l list<int> | m set<int>)
>   1 | null | null
BEGIN BATCH UPDATE t SET l = [1] WHERE k = 3 AND c = 13; UPDATE t SET l = l - [1] WHERE k = 3 AND c = 13; APPLY BATCH
> void
SELECT v, l, m FROM t WHERE k = 3 AND c = 13
> rows (v int | l list<int> | m set<int>)
>   null | [1] | null
BEGIN BATCH UPDATE t SET l = [1] WHERE k = 3 AND c = 14; UPDATE t SET l[0] = 2 WHERE k = 3 AND c = 14; APPLY BATCH
> error 0x2200 invalid
SELECT v, l, m FROM t WHERE k = 3 AND c = 14
> rows (v int | l list<int> | m set<int>)
BEGIN BATCH DELETE FROM t WHERE k = 1; INSERT INTO t (k, c, s) VALUES (1, 5, 5); APPLY BATCH
> void
BEGIN BATCH INSERT INTO t (k, c) VALUES (4, 1); INSERT INTO t (k, c) VALUES (4, 3); DELETE FROM t WHERE k = 4 AND c < 2; APPLY BATCH
> void
BEGIN BATCH INSERT INTO t (k, c) VALUES (4, 7); INSERT INTO t (k, c) VALUES (4, null); APPLY BATCH
> error 0x2200 invalid
BEGIN BATCH INSERT INTO t (k, c) VALUES (4, 8); INSERT INTO missing (k) VALUES (1); APPLY BATCH
> error 0x2200 invalid
SELECT k, c FROM t WHERE k IN (1, 4)
> rows (k int | c int)
>   4 | 3
BEGIN BATCH SELECT * FROM t; APPLY BATCH
> error 0x2000 syntax
BEGIN BATCH TRUNCATE t; APPLY BATCH
> error 0x2000 syntax
BEGIN BATCH INSERT INTO u (k) VALUES (9)
> error 0x2000 syntax
BEGIN LOGGED BATCH INSERT INTO u (k) VALUES (9); APPLY BATCH
> error 0x2000 syntax
BEGIN BATCH BEGIN BATCH APPLY BATCH APPLY BATCH
> error 0x2000 syntax
BEGIN BATCH INSERT INTO t (k, c, v) VALUES (5, 1, 1) IF NOT EXISTS; INSERT INTO t (k, c, v) VALUES (5, 2, 2); UPDATE t SET s = 0 WHERE k = 5; APPLY BATCH
> rows ([applied] boolean)
>   true
BEGIN BATCH INSERT INTO t (k, c, v) VALUES (5, 1, 9) IF NOT EXISTS; INSERT INTO t (k, c) VALUES (5, 3); APPLY BATCH
> rows ([applied] boolean | k int | c int | s int | l list<int> | m set<int> | v int)
>   false | 5 | 1 | null | null | null | 1
BEGIN BATCH UPDATE t SET v = 9 WHERE k = 5 AND c = 2 IF v = 0; UPDATE t SET v = 9 WHERE k = 5 AND c = 1 IF v = 1; APPLY BATCH
> rows ([applied] boolean | k int | c int | v int)
>   false | 5 | 1 | 1
>   false | 5 | 2 | 2
BEGIN BATCH UPDATE t SET v = 9 WHERE k = 5 AND c = 1 IF v = 1; UPDATE t SET s = 1 WHERE k = 5 IF s = 7; APPLY BATCH
> rows ([applied] boolean | k int | c int | v int | s int)
>   false | 5 | 1 | 1 | 0
BEGIN BATCH UPDATE t SET s = 1 WHERE k = 5 IF s = 7; INSERT INTO t (k, c) VALUES (5, 4); APPLY BATCH
> rows ([applied] boolean | k int | c int | s int)
>   false | 5 | 1 | 0
BEGIN BATCH UPDATE t SET v = 9 WHERE k = 5 AND c = 8 IF EXISTS; UPDATE t SET v = 9 WHERE k = 5 AND c = 1 IF v = 1; APPLY BATCH
> rows ([applied] boolean | k int | c int | s int | l list<int> | m set<int> | v int)
>   false | 5 | 1 | null | null | null | 1
BEGIN BATCH UPDATE t SET v = 9 WHERE k = 6 AND c = 1 IF v = 1; UPDATE t SET v = 9 WHERE k = 6 AND c = 2; APPLY BATCH
> rows ([applied] boolean)
>   false
BEGIN UNLOGGED BATCH UPDATE t SET v = 10 WHERE k = 5 AND c = 1 IF v = 1; DELETE FROM t WHERE k = 5 AND c = 2 IF v = 2; UPDATE t SET s = 1 WHERE k = 5 IF s = 0; APPLY BATCH
> rows ([applied] boolean)
>   true
BEGIN BATCH UPDATE t SET v = 11 WHERE k = 5 AND c = 1 IF v > 1; UPDATE t SET m = {1} WHERE k = 5 AND c = 1 IF v < 5; APPLY BATCH
> rows ([applied] boolean | k int | c int | v int)
>   false | 5 | 1 | 10
SELECT * FROM t WHERE k = 5
> rows (k int | c int | s int | l list<int> | m set<int> | v int)
>   5 | 1 | 1 | null | null | 10
BEGIN BATCH INSERT INTO t (k, c) VALUES (5, 0) IF NOT EXISTS; DELETE FROM t WHERE k = 5 AND c > 0; APPLY BATCH
> rows ([applied] boolean)
>   true
SELECT * FROM t WHERE k = 5
> rows (k int | c int | s int | l list<int> | m set<int> | v int)
>   5 | 0 | 1 | null | null | null
BEGIN BATCH INSERT INTO t (k, c) VALUES (5, 6) IF NOT EXISTS; INSERT INTO t (k, c) VALUES (6, 6); APPLY BATCH
> error 0x2200 invalid
BEGIN BATCH INSERT INTO t (k, c) VALUES (5, 6) IF NOT EXISTS; INSERT INTO u (k) VALUES (5); APPLY BATCH
> error 0x2200 invalid
BEGIN BATCH INSERT INTO t (k, c) VALUES (5, 6) IF NOT EXISTS; UPDATE t SET v = 1 WHERE k = 5 AND c = 6 IF v = 1; APPLY BATCH
> error 0x2200 invalid
BEGIN BATCH INSERT INTO t (k, c) VALUES (5, 6) IF NOT EXISTS; DELETE FROM t WHERE k = 5 AND c = 6 IF EXISTS; APPLY BATCH
> error 0x2200 invalid
@bind 7, 1, 7, 'seven'
BEGIN BATCH INSERT INTO t (k, c) VALUES (?, ?); INSERT INTO u (k, v) VALUES (?, ?); APPLY BATCH
> prepared (k int | c int | k int | v text) key [] returns ()
> void
@bind 7, 2, 7, 3
BEGIN UNLOGGED BATCH INSERT INTO t (k, c) VALUES (?, ?); INSERT INTO t (k, c) VALUES (?, ?); APPLY BATCH
> prepared (k int | c int | k int | c int) key [2] returns ()
> void
@batch logged
INSERT INTO t (k, c, v) VALUES (?, ?, ?) <- 7, 4, 4
  INSERT INTO t (k, c, v) VALUES (?, ?, ?) <- 7, 5, unset
  UPDATE u SET v = 'text' WHERE k = 8
> void
@batch unlogged
DELETE FROM t WHERE k = ? AND c = ? <- 7, 1
  DELETE FROM u WHERE k = 1
> void
@batch logged
INSERT INTO t (k, c) VALUES (7, ?) IF NOT EXISTS <- 4
  INSERT INTO t (k, c) VALUES (7, 9)
> rows ([applied] boolean | k int | c int | s int | l list<int> | m set<int> | v int)
>   false | 7 | 4 | null | null | null | 4
@batch logged
UPDATE t SET v = 5 WHERE k = 7 AND c = 4 IF v = ? <- 4
> rows ([applied] boolean)
>   true
@batch logged
SELECT * FROM t
> error 0x2200 invalid
@batch logged
INSERT INTO t (k, c) VALUES (?, ?) <- 7
> error 0x2200 invalid
@batch counter
INSERT INTO t (k, c) VALUES (7, 10)
> error 0x2200 invalid
SELECT c, v FROM t WHERE k = 7
> rows (c int | v int)
>   2 | null
>   3 | null
>   4 | 5
>   5 | null
SELECT * FROM u
> rows (k int | v text)
>   8 | 'text'
>   2 | 'b'
>   7 | 'seven'
>   3 | 'b'

# With conditions a range's delete goes first, even if the range is one row.
CREATE TABLE firsts (k int, c int, v int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_batches.firsts
BEGIN BATCH INSERT INTO firsts (k, c, v) VALUES (1, 1, 1) INSERT INTO firsts (k, c, v) VALUES (1, 2, 2) INSERT INTO firsts (k, c, v) VALUES (1, 3, 3) APPLY BATCH
> void
BEGIN BATCH INSERT INTO firsts (k, c) VALUES (1, 9) IF NOT EXISTS INSERT INTO firsts (k, c) VALUES (1, 1) INSERT INTO firsts (k, c) VALUES (1, 2)
    DELETE FROM firsts WHERE k = 1 AND c >= 1 AND c <= 1 DELETE FROM firsts WHERE k = 1 AND c = 2 APPLY BATCH
> rows ([applied] boolean)
>   true
SELECT * FROM firsts
> rows (k int | c int | v int)
>   1 | 1 | null
>   1 | 3 | 3
>   1 | 9 | null
BEGIN BATCH UPDATE firsts SET v = 4 WHERE k = 1 AND c = 3 IF v = 3 DELETE FROM firsts WHERE k = 1 APPLY BATCH
> rows ([applied] boolean)
>   true
SELECT * FROM firsts
> rows (k int | c int | v int)
>   1 | 3 | 4
