# JSON in and out.
CREATE TYPE pair (a int, "B" text)
> schema CREATED TYPE cql_json.pair
CREATE TABLE t (k int PRIMARY KEY, w text, "Cap" int, g bigint, n varint, d decimal, f float, e double, o boolean, b blob, ip inet, id uuid, ts timestamp, day date, at time, span duration, l list<int>, s set<text>, m map<int, text>, mm map<frozen<list<int>>, boolean>, p tuple<int, text>, u pair)
> schema CREATED TABLE cql_json.t
INSERT INTO t JSON '{"k": 1, "w": "a\"b\\c\n\t\u00e9\u0001/"}'
> void
SELECT w, toJson(w) FROM t WHERE k = 1
> rows (w text | system.tojson(w) text)
>   "a\"b\\c\n\té\x01/" | '"a\"b\\c\n\té\u0001/"'
INSERT INTO t JSON '{"k": 2, "w": "it''s 😀"}'
> void
SELECT w, toJson(w) FROM t WHERE k = 2
> rows (w text | system.tojson(w) text)
>   'it''s 😀' | '"it''s 😀"'
INSERT INTO t JSON '{"k": 3, "w": 5}'
> error 0x2200 invalid
SELECT w, toJson(w) FROM t WHERE k = 3
> rows (w text | system.tojson(w) text)
INSERT INTO t JSON '{"k": 4, "g": 9223372036854775807}'
> void
SELECT g, toJson(g) FROM t WHERE k = 4
> rows (g bigint | system.tojson(g) text)
>   9223372036854775807 | '9223372036854775807'
INSERT INTO t JSON '{"k": 5, "g": "-12"}'
> void
SELECT g, toJson(g) FROM t WHERE k = 5
> rows (g bigint | system.tojson(g) text)
>   -12 | '-12'
INSERT INTO t JSON '{"k": 6, "g": 1.5}'
> error 0x2200 invalid
SELECT g, toJson(g) FROM t WHERE k = 6
> rows (g bigint | system.tojson(g) text)
INSERT INTO t JSON '{"k": 7, "g": 9223372036854775808}'
> error 0x2200 invalid
SELECT g, toJson(g) FROM t WHERE k = 7
> rows (g bigint | system.tojson(g) text)
INSERT INTO t JSON '{"k": 8, "g": true}'
> error 0x2200 invalid
SELECT g, toJson(g) FROM t WHERE k = 8
> rows (g bigint | system.tojson(g) text)
INSERT INTO t JSON '{"k": 9, "n": 123456789012345678901234567890}'
> void
SELECT n, toJson(n) FROM t WHERE k = 9
> rows (n varint | system.tojson(n) text)
>   123456789012345678901234567890 | '123456789012345678901234567890'
INSERT INTO t JSON '{"k": 10, "d": 1.5}'
> void
SELECT d, toJson(d) FROM t WHERE k = 10
> rows (d decimal | system.tojson(d) text)
>   1.5 | '1.5'
INSERT INTO t JSON '{"k": 11, "d": "1e-30"}'
> void
SELECT d, toJson(d) FROM t WHERE k = 11
> rows (d decimal | system.tojson(d) text)
>   0.000000000000000000000000000001 | '1E-30'
INSERT INTO t JSON '{"k": 12, "d": 7}'
> void
SELECT d, toJson(d) FROM t WHERE k = 12
> rows (d decimal | system.tojson(d) text)
>   7 | '7'
INSERT INTO t JSON '{"k": 13, "f": 0.1}'
> void
SELECT f, toJson(f) FROM t WHERE k = 13
> rows (f float | system.tojson(f) text)
>   0.1 | '0.1'
INSERT INTO t JSON '{"k": 14, "f": "NaN"}'
> void
SELECT f, toJson(f) FROM t WHERE k = 14
> rows (f float | system.tojson(f) text)
>   NaN | 'null'
INSERT INTO t JSON '{"k": 15, "e": 1e21}'
> void
SELECT e, toJson(e) FROM t WHERE k = 15
> rows (e double | system.tojson(e) text)
>   1e+21 | '1.0E21'
INSERT INTO t JSON '{"k": 16, "e": 3}'
> void
SELECT e, toJson(e) FROM t WHERE k = 16
> rows (e double | system.tojson(e) text)
>   3 | '3.0'
INSERT INTO t JSON '{"k": 17, "e": "x"}'
> error 0x2200 invalid
SELECT e, toJson(e) FROM t WHERE k = 17
> rows (e double | system.tojson(e) text)
INSERT INTO t JSON '{"k": 18, "o": true}'
> void
SELECT o, toJson(o) FROM t WHERE k = 18
> rows (o boolean | system.tojson(o) text)
>   true | 'true'
INSERT INTO t JSON '{"k": 19, "o": "false"}'
> void
SELECT o, toJson(o) FROM t WHERE k = 19
> rows (o boolean | system.tojson(o) text)
>   false | 'false'
INSERT INTO t JSON '{"k": 20, "o": 1}'
> error 0x2200 invalid
SELECT o, toJson(o) FROM t WHERE k = 20
> rows (o boolean | system.tojson(o) text)
INSERT INTO t JSON '{"k": 21, "b": "0x00FF"}'
> void
SELECT b, toJson(b) FROM t WHERE k = 21
> rows (b blob | system.tojson(b) text)
>   0x00ff | '"0x00ff"'
INSERT INTO t JSON '{"k": 22, "b": "00ff"}'
> error 0x2200 invalid
SELECT b, toJson(b) FROM t WHERE k = 22
> rows (b blob | system.tojson(b) text)
INSERT INTO t JSON '{"k": 23, "b": "0xf"}'
> error 0x2200 invalid
SELECT b, toJson(b) FROM t WHERE k = 23
> rows (b blob | system.tojson(b) text)
INSERT INTO t JSON '{"k": 24, "ip": "2001:db8::1"}'
> void
SELECT ip, toJson(ip) FROM t WHERE k = 24
> rows (ip inet | system.tojson(ip) text)
>   '2001:db8::1' | '"2001:db8:0:0:0:0:0:1"'
INSERT INTO t JSON '{"k": 25, "id": "7fffffff-0000-4000-8000-000000000000"}'
> void
SELECT id, toJson(id) FROM t WHERE k = 25
> rows (id uuid | system.tojson(id) text)
>   7fffffff-0000-4000-8000-000000000000 | '"7fffffff-0000-4000-8000-000000000000"'
INSERT INTO t JSON '{"k": 26, "id": "nope"}'
> error 0x2200 invalid
SELECT id, toJson(id) FROM t WHERE k = 26
> rows (id uuid | system.tojson(id) text)
INSERT INTO t JSON '{"k": 27, "ts": "2020-01-02T03:04:05.006+01:00"}'
> void
SELECT ts, toJson(ts) FROM t WHERE k = 27
> rows (ts timestamp | system.tojson(ts) text)
>   '2020-01-02T02:04:05.006Z' | '"2020-01-02 02:04:05.006Z"'
INSERT INTO t JSON '{"k": 28, "ts": 1000000000000}'
> void
SELECT ts, toJson(ts) FROM t WHERE k = 28
> rows (ts timestamp | system.tojson(ts) text)
>   '2001-09-09T01:46:40.000Z' | '"2001-09-09 01:46:40.000Z"'
INSERT INTO t JSON '{"k": 29, "day": "2020-02-29"}'
> void
SELECT day, toJson(day) FROM t WHERE k = 29
> rows (day date | system.tojson(day) text)
>   '2020-02-29' | '"2020-02-29"'
INSERT INTO t JSON '{"k": 30, "day": 5}'
> error 0x2200 invalid
SELECT day, toJson(day) FROM t WHERE k = 30
> rows (day date | system.tojson(day) text)
INSERT INTO t JSON '{"k": 31, "at": "01:02:03.5"}'
> void
SELECT at, toJson(at) FROM t WHERE k = 31
> rows (at time | system.tojson(at) text)
>   '01:02:03.500000000' | '"01:02:03.500000000"'
INSERT INTO t JSON '{"k": 32, "span": "1h30m"}'
> void
SELECT span, toJson(span) FROM t WHERE k = 32
> rows (span '~DurationType' | system.tojson(span) text)
>   0mo0d5400000000000ns | '"1h30m"'
INSERT INTO t JSON '{"k": 33, "l": [3, "1", 3]}'
> void
SELECT l, toJson(l) FROM t WHERE k = 33
> rows (l list<int> | system.tojson(l) text)
>   [3, 1, 3] | '[3, 1, 3]'
INSERT INTO t JSON '{"k": 34, "l": []}'
> void
SELECT l, toJson(l) FROM t WHERE k = 34
> rows (l list<int> | system.tojson(l) text)
>   null | 'null'
INSERT INTO t JSON '{"k": 35, "l": [null]}'
> error 0x2200 invalid
SELECT l, toJson(l) FROM t WHERE k = 35
> rows (l list<int> | system.tojson(l) text)
INSERT INTO t JSON '{"k": 36, "l": "[4]"}'
> void
SELECT l, toJson(l) FROM t WHERE k = 36
> rows (l list<int> | system.tojson(l) text)
>   [4] | '[4]'
INSERT INTO t JSON '{"k": 37, "l": {}}'
> error 0x2200 invalid
SELECT l, toJson(l) FROM t WHERE k = 37
> rows (l list<int> | system.tojson(l) text)
INSERT INTO t JSON '{"k": 38, "s": ["b", "a", "b"]}'
> void
SELECT s, toJson(s) FROM t WHERE k = 38
> rows (s set<text> | system.tojson(s) text)
>   {'a', 'b'} | '["a", "b"]'
INSERT INTO t JSON '{"k": 39, "m": {"2": "b", "-1": "a"}}'
> void
SELECT m, toJson(m) FROM t WHERE k = 39
> rows (m map<int, text> | system.tojson(m) text)
>   {-1: 'a', 2: 'b'} | '{"-1": "a", "2": "b"}'
INSERT INTO t JSON '{"k": 40, "m": {"x": "a"}}'
> error 0x2200 invalid
SELECT m, toJson(m) FROM t WHERE k = 40
> rows (m map<int, text> | system.tojson(m) text)
INSERT INTO t JSON '{"k": 41, "m": {"1": null}}'
> error 0x2200 invalid
SELECT m, toJson(m) FROM t WHERE k = 41
> rows (m map<int, text> | system.tojson(m) text)
INSERT INTO t JSON '{"k": 42, "mm": {"[1, 2]": true}}'
> void
SELECT mm, toJson(mm) FROM t WHERE k = 42
> rows (mm map<list<int>, boolean> | system.tojson(mm) text)
>   {[1, 2]: true} | '{"[1, 2]": true}'
INSERT INTO t JSON '{"k": 43, "p": [1, "a"]}'
> void
SELECT p, toJson(p) FROM t WHERE k = 43
> rows (p tuple<int, text> | system.tojson(p) text)
>   (1, 'a') | '[1, "a"]'
INSERT INTO t JSON '{"k": 44, "p": [null, null]}'
> void
SELECT p, toJson(p) FROM t WHERE k = 44
> rows (p tuple<int, text> | system.tojson(p) text)
>   (null, null) | '[null, null]'
INSERT INTO t JSON '{"k": 45, "p": [1]}'
> error 0x2200 invalid
SELECT p, toJson(p) FROM t WHERE k = 45
> rows (p tuple<int, text> | system.tojson(p) text)
INSERT INTO t JSON '{"k": 46, "p": [1, "a", 2]}'
> error 0x2200 invalid
SELECT p, toJson(p) FROM t WHERE k = 46
> rows (p tuple<int, text> | system.tojson(p) text)
INSERT INTO t JSON '{"k": 47, "u": {"A": 1, "\"B\"": "x"}}'
> void
SELECT u, toJson(u) FROM t WHERE k = 47
> rows (u cql_json.pair{a int, B text} | system.tojson(u) text)
>   {a: 1, B: 'x'} | '{"a": 1, "\"B\"": "x"}'
INSERT INTO t JSON '{"k": 48, "u": {"a": 1}}'
> void
SELECT u, toJson(u) FROM t WHERE k = 48
> rows (u cql_json.pair{a int, B text} | system.tojson(u) text)
>   {a: 1, B: null} | '{"a": 1, "\"B\"": null}'
INSERT INTO t JSON '{"k": 49, "u": {"c": 1}}'
> error 0x2200 invalid
SELECT u, toJson(u) FROM t WHERE k = 49
> rows (u cql_json.pair{a int, B text} | system.tojson(u) text)
INSERT INTO t JSON '{"K": 100, "W": "x", "\"Cap\"": 1, "g": 2}'
> void
SELECT JSON * FROM t WHERE k = 100
> rows ([json] text)
>   '{"k": 100, "\"Cap\"": 1, "at": null, "b": null, "d": null, "day": null, "e": null, "f": null, "g": 2, "id": null, "ip": null, "l": null, "m": null, "mm": null, "n": null, "o": null, "p": null, "s": null, "span": null, "ts": null, "u": null, "w": "x"}'
INSERT INTO t JSON '{"k": 100, "g": null, "o": true}' DEFAULT UNSET
> void
SELECT JSON k, w, "Cap", g, o FROM t WHERE k = 100
> rows ([json] text)
>   '{"k": 100, "w": "x", "\"Cap\"": 1, "g": null, "o": true}'
INSERT INTO t JSON '{"k": 100, "g": 3}' DEFAULT NULL
> void
SELECT JSON k AS "Key", w AS word, g + 1, ttl(g), toJson(g) FROM t WHERE k = 100
> rows ([json] text)
>   '{"\"Key\"": 100, "word": null, "g + 1": 4, "ttl(g)": null, "system.tojson(g)": "3"}'
INSERT INTO t JSON '{"k": 101}' IF NOT EXISTS
> rows ([applied] boolean)
>   true
SELECT JSON DISTINCT k FROM t WHERE k IN (100, 101)
> rows ([json] text)
>   '{"k": 100}'
>   '{"k": 101}'
SELECT JSON k FROM t WHERE k = 102
> rows ([json] text)
INSERT INTO t JSON '{"w": "no key"}'
> error 0x2200 invalid
INSERT INTO t JSON '{"k": null}'
> error 0x2200 invalid
INSERT INTO t JSON '{"k": 1, "zz": 1}'
> error 0x2200 invalid
INSERT INTO t JSON '{"k": 1, "Cap": 1}'
> error 0x2200 invalid
INSERT INTO t JSON '{"k": 1'
> error 0x2200 invalid
INSERT INTO t JSON '[1]'
> error 0x2200 invalid
INSERT INTO t JSON 'null'
> error 0x2200 invalid
INSERT INTO t JSON ''
> error 0x2200 invalid
INSERT INTO t JSON '{k: 1}'
> error 0x2200 invalid
INSERT INTO t (k) JSON '{"k": 1}'
> error 0x2000 syntax
INSERT INTO t JSON 5
> error 0x2000 syntax
INSERT INTO t (k, l, u, w) VALUES (fromJson('103'), fromJson('[1, 2]'), from_json('{"a": 4}'), fromJson('null'))
> void
UPDATE t SET m[fromJson('1')] = fromJson('"one"'), s = s + fromJson('["z"]') WHERE k = fromJson('103')
> void
UPDATE t SET g = fromJson('"x"') WHERE k = 103
> error 0x1400 function failure
UPDATE t SET g = fromJson('{') WHERE k = 103
> error 0x1400 function failure
SELECT l, u, w, m, s FROM t WHERE k = fromJson('103')
> rows (l list<int> | u cql_json.pair{a int, B text} | w text | m map<int, text> | s set<text>)
>   [1, 2] | {a: 4, B: null} | null | {1: 'one'} | {'z'}
@bind '{"k": 104, "w": "bound"}'
@bind '{"k": "x"}'
INSERT INTO t JSON ?
> prepared ([json] text) key [] returns ()
> void
> error 0x2200 invalid
@bind '104'
SELECT JSON k, w FROM t WHERE k = fromJson(?)
> prepared (arg0(system.fromjson) text) key [] returns ([json] text)
> rows ([json] text)
>   '{"k": 104, "w": "bound"}'
