# Consistency levels, with one replica. An ordered table has no need of more replicas than a majority.
@tunable
CREATE TABLE t (k int PRIMARY KEY, v int)
> schema CREATED TABLE cql_levels.t
@level ANY
INSERT INTO t (k, v) VALUES (1, 0)
> void
@level ANY
SELECT * FROM t WHERE k = 2
> error 0x2200 invalid
@level ONE
INSERT INTO t (k, v) VALUES (2, 0)
> void
@level ONE
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level TWO
INSERT INTO t (k, v) VALUES (3, 0)
> error 0x1000 unavailable
@level TWO
SELECT * FROM t WHERE k = 2
> error 0x1000 unavailable
@level THREE
INSERT INTO t (k, v) VALUES (4, 0)
> error 0x1000 unavailable
@level THREE
SELECT * FROM t WHERE k = 2
> error 0x1000 unavailable
@level QUORUM
INSERT INTO t (k, v) VALUES (5, 0)
> void
@level QUORUM
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level ALL
INSERT INTO t (k, v) VALUES (6, 0)
> void
@level ALL
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level LOCAL_QUORUM
INSERT INTO t (k, v) VALUES (7, 0)
> void
@level LOCAL_QUORUM
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level EACH_QUORUM
INSERT INTO t (k, v) VALUES (8, 0)
> void
@level EACH_QUORUM
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level SERIAL
INSERT INTO t (k, v) VALUES (9, 0)
> error 0x2200 invalid
@level SERIAL
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level LOCAL_SERIAL
INSERT INTO t (k, v) VALUES (10, 0)
> error 0x2200 invalid
@level LOCAL_SERIAL
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level LOCAL_ONE
INSERT INTO t (k, v) VALUES (11, 0)
> void
@level LOCAL_ONE
SELECT * FROM t WHERE k = 2
> rows (k int | v int)
>   2 | 0
@level SERIAL
UPDATE t SET v = 2 WHERE k = 2 IF v = 1
> error 0x2200 invalid
@level SERIAL
SELECT * FROM t WHERE k IN (1, 2)
> error 0x2200 invalid
@level SERIAL
SELECT * FROM t
> rows (k int | v int)
>   5 | 0
>   11 | 0
>   1 | 0
>   8 | 0
>   2 | 0
>   7 | 0
>   6 | 0
SELECT * FROM t
> rows (k int | v int)
>   5 | 0
>   11 | 0
>   1 | 0
>   8 | 0
>   2 | 0
>   7 | 0
>   6 | 0
