# Durations, and arithmetic on dates.
CREATE TABLE t (k int, c int, d duration, l list<duration>, ts timestamp, day date, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_durations.t
INSERT INTO t (k, c, d) VALUES (0, 1, 1y2mo3w4d5h6m7s8ms9us10ns)
> void
INSERT INTO t (k, c, d) VALUES (0, 2, -1h30m)
> void
INSERT INTO t (k, c, d) VALUES (0, 3, 0s)
> void
INSERT INTO t (k, c, d) VALUES (0, 4, P1Y2M3DT4H5M6S)
> void
INSERT INTO t (k, c, d) VALUES (0, 5, P2W)
> void
INSERT INTO t (k, c, d) VALUES (0, 6, P0001-02-03T04:05:06)
> void
INSERT INTO t (k, c, d) VALUES (0, 7, 90M)
> void
INSERT INTO t (k, c, d) VALUES (0, 8, 5µs)
> void
INSERT INTO t (k, c, d) VALUES (0, 9, '3d')
> error 0x2200 invalid
INSERT INTO t (k, c, d) VALUES (0, 10, -PT10S)
> void
INSERT INTO t (k, c, d) VALUES (0, 11, 2147483647mo2147483647d9223372036854775807ns)
> void
INSERT INTO t (k, c, d) VALUES (0, 12, 2147483648d)
> error 0x2200 invalid
INSERT INTO t (k, c, d) VALUES (0, 12, 1s1h)
> error 0x2200 invalid
INSERT INTO t (k, c, d) VALUES (0, 12, 1h1h)
> error 0x2200 invalid
INSERT INTO t (k, c, d) VALUES (0, 12, 1.5)
> error 0x2200 invalid
INSERT INTO t (k, c, d) VALUES (0, 12, 'soon')
> error 0x2200 invalid
SELECT c, d, toJson(d) FROM t WHERE k = 0
> rows (c int | d '~DurationType' | system.tojson(d) text)
>   1 | 14mo25d18367008009010ns | '"1y2mo25d5h6m7s8ms9us10ns"'
>   2 | -0mo0d5400000000000ns | '"-1h30m"'
>   3 | 0mo0d0ns | '""'
>   4 | 14mo3d14706000000000ns | '"1y2mo3d4h5m6s"'
>   5 | 0mo14d0ns | '"14d"'
>   6 | 14mo3d14706000000000ns | '"1y2mo3d4h5m6s"'
>   7 | 0mo0d5400000000000ns | '"1h30m"'
>   8 | 0mo0d5000ns | '"5us"'
>   10 | -0mo0d10000000000ns | '"-10s"'
>   11 | 2147483647mo2147483647d9223372036854775807ns | '"178956970y7mo2147483647d2562047h47m16s854ms775us807ns"'
SELECT c FROM t WHERE d = 1h30m ALLOW FILTERING
> rows (c int)
>   7
SELECT c FROM t WHERE d > 1h ALLOW FILTERING
> error 0x2200 invalid
UPDATE t SET l = [1d, 24h] WHERE k = 1 AND c = 1
> void
SELECT l FROM t WHERE l CONTAINS 24h ALLOW FILTERING
> rows (l list<'~DurationType'>)
>   [0mo1d0ns, 0mo0d86400000000000ns]
UPDATE t SET d = 1d WHERE k = 0 AND c = 9 IF d = 3d
> rows ([applied] boolean)
>   false
UPDATE t SET d = 2d WHERE k = 0 AND c = 9 IF d < 3d
> error 0x2200 invalid
CREATE TABLE bad (k duration PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE bad (k int, c duration, PRIMARY KEY (k, c))
> error 0x2200 invalid
CREATE TABLE bad (k int, c frozen<list<duration>>, PRIMARY KEY (k, c))
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, s set<duration>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, m map<duration, int>)
> error 0x2200 invalid
CREATE INDEX ON t (d)
> error 0x2200 invalid
INSERT INTO t (k, c, ts, day) VALUES (2, 1, '2024-01-31 12:00:00Z', '2024-01-31')
> void
SELECT ts + 1mo, ts - 1y, ts + 36h, ts - 1ms FROM t WHERE k = 2
> rows (ts + 1mo timestamp | ts - 1y timestamp | ts + 36h timestamp | ts - 1ms timestamp)
>   '2024-02-29T12:00:00.000Z' | '2023-01-31T12:00:00.000Z' | '2024-02-02T00:00:00.000Z' | '2024-01-31T11:59:59.999Z'
SELECT day + 1mo, day - 31d, day + 1y1mo FROM t WHERE k = 2
> rows (day + 1mo date | day - 31d date | day + 1y1mo date)
>   '2024-02-29' | '2023-12-31' | '2025-02-28'
SELECT day + 1h FROM t WHERE k = 2
> error 0x1400 function failure
SELECT ts + 1ns FROM t WHERE k = 2
> error 0x1400 function failure
SELECT ts * 2d FROM t WHERE k = 2
> error 0x2200 invalid
SELECT c FROM t WHERE k = 2 AND ts > '2024-02-01' - 2d ALLOW FILTERING
> rows (c int)
>   1
SELECT floor(ts, 1d), floor(ts, 5h, '2024-01-01'), floor(day, 1mo, '2023-12-15') FROM t WHERE k = 2
> rows (system.floor(ts, 1d) timestamp | system.floor(ts, 5h, '2024-01-01') timestamp | system.floor(day, 1mo, '2023-12-15') date)
>   '2024-01-31T00:00:00.000Z' | '2024-01-31T10:00:00.000Z' | '2024-01-15'
@bind 3, 1mo2d3ns
@bind 4, -5h
@bind 5, 0x020100
INSERT INTO t (k, c, d) VALUES (3, ?, ?)
> prepared (c int | d '~DurationType') key [] returns ()
> void
> void
> error 0x2200 invalid
SELECT c, d FROM t WHERE k = 3
> rows (c int | d '~DurationType')
>   3 | 1mo2d3ns
>   4 | -0mo0d18000000000000ns
