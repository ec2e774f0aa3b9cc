# User types, frozen and not, and changes to them.
CREATE TYPE point (x int, y int)
> schema CREATED TYPE cql_user_types.point
CREATE TYPE place (name text, at frozen<point>, tags frozen<set<text>>)
> schema CREATED TYPE cql_user_types.place
CREATE TYPE point (z int)
> error 0x2200 invalid
CREATE TYPE IF NOT EXISTS point (z int)
> void
CREATE TYPE bad (a int, a text)
> error 0x2200 invalid
CREATE TYPE bad (a counter)
> error 0x2200 invalid
CREATE TYPE bad (a point)
> error 0x2200 invalid
CREATE TYPE bad (a frozen<missing>)
> error 0x2200 invalid
CREATE TYPE bad ()
> error 0x2000 syntax
CREATE TYPE int (a int)
> error 0x2000 syntax
CREATE TYPE nowhere.bad (a int)
> error 0x2200 invalid
CREATE TYPE holder (items list<int>)
> schema CREATED TYPE cql_user_types.holder
CREATE TABLE bad (k int PRIMARY KEY, h holder)
> error 0x2200 invalid
CREATE TABLE bad (k point PRIMARY KEY)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, l list<point>)
> error 0x2200 invalid
CREATE TABLE bad (k int PRIMARY KEY, v missing)
> error 0x2200 invalid
CREATE TABLE t (k int PRIMARY KEY, p point, f frozen<point>, pl place, l list<frozen<point>>, h frozen<holder>)
> schema CREATED TABLE cql_user_types.t
INSERT INTO t (k, p, f) VALUES (1, {x: 1, y: 2}, {y: 4, x: 3})
> void
INSERT INTO t (k, p, f) VALUES (2, {x: 1}, {x: 3})
> void
INSERT INTO t (k, p, f) VALUES (3, {y: null}, {y: null})
> void
INSERT INTO t (k, p, f) VALUES (4, {x: 5, y: 6}, {x: 7, y: 8})
> void
SELECT k, p, f FROM t
> rows (k int | p cql_user_types.point{x int, y int} | f cql_user_types.point{x int, y int})
>   1 | {x: 1, y: 2} | {x: 3, y: 4}
>   2 | {x: 1, y: null} | {x: 3, y: null}
>   4 | {x: 5, y: 6} | {x: 7, y: 8}
>   3 | null | {x: null, y: null}
SELECT k, p.x, p.y, f.y AS fy FROM t
> rows (k int | p.x int | p.y int | fy int)
>   1 | 1 | 2 | 4
>   2 | 1 | null | null
>   4 | 5 | 6 | 8
>   3 | null | null | null
INSERT INTO t (k, p) VALUES (5, {z: 1})
> error 0x2200 invalid
INSERT INTO t (k, p) VALUES (5, {x: 'a'})
> error 0x2200 invalid
INSERT INTO t (k, p) VALUES (5, {'x': 1})
> error 0x2200 invalid
INSERT INTO t (k, p) VALUES (5, 1)
> error 0x2200 invalid
SELECT p.z FROM t
> error 0x2200 invalid
SELECT k.x FROM t
> error 0x2200 invalid
UPDATE t SET p.y = 20 WHERE k = 2
> void
UPDATE t SET p.x = 7, p.y = 8 WHERE k = 5
> void
UPDATE t SET p.x = null WHERE k = 1
> void
SELECT k, p FROM t WHERE k IN (1, 2, 5)
> rows (k int | p cql_user_types.point{x int, y int})
>   1 | {x: null, y: 2}
>   2 | {x: 1, y: 20}
>   5 | {x: 7, y: 8}
DELETE p.x FROM t WHERE k = 5
> void
SELECT k, p FROM t WHERE k = 5
> rows (k int | p cql_user_types.point{x int, y int})
>   5 | {x: null, y: 8}
DELETE p.y FROM t WHERE k = 5
> void
SELECT k, p FROM t WHERE k = 5
> rows (k int | p cql_user_types.point{x int, y int})
UPDATE t SET p = {x: 9} WHERE k = 2
> void
SELECT p FROM t WHERE k = 2
> rows (p cql_user_types.point{x int, y int})
>   {x: 9, y: null}
UPDATE t SET f.x = 1 WHERE k = 1
> error 0x2200 invalid
DELETE f.x FROM t WHERE k = 1
> error 0x2200 invalid
UPDATE t SET p.z = 1 WHERE k = 1
> error 0x2200 invalid
DELETE p.z FROM t WHERE k = 1
> error 0x2200 invalid
UPDATE t SET p = {x: 1}, p.y = 2 WHERE k = 1
> error 0x2000 syntax
UPDATE t SET pl = {name: 'pier', at: {x: 1, y: 1}, tags: {'b', 'a'}}, l = [{x: 1}, {y: 2}], h = {items: [1, 2]} WHERE k = 1
> void
UPDATE t SET pl.at = {y: 5} WHERE k = 1
> void
SELECT pl, pl.at.y, pl.tags['a'], l, h.items FROM t WHERE k = 1
> rows (pl cql_user_types.place{name text, at cql_user_types.point{x int, y int}, tags set<text>} | pl.at.y int | pl.tags['a'] text | l list<cql_user_types.point{x int, y int}> | h.items list<int>)
>   {name: 'pier', at: {x: null, y: 5}, tags: {'a', 'b'}} | 5 | 'a' | [{x: 1, y: null}, {x: null, y: 2}] | [1, 2]
SELECT JSON p, f, pl, l FROM t WHERE k = 1
> rows ([json] text)
>   '{"p": {"x": null, "y": 2}, "f": {"x": 3, "y": 4}, "pl": {"name": "pier", "at": {"x": null, "y": 5}, "tags": ["a", "b"]}, "l": [{"x": 1, "y": null}, {"x": null, "y": 2}]}'
SELECT k FROM t WHERE f = {x: 3, y: 4} ALLOW FILTERING
> rows (k int)
>   1
SELECT k FROM t WHERE f > {x: 3} ALLOW FILTERING
> rows (k int)
>   1
>   4
SELECT k FROM t WHERE p = {x: 9} ALLOW FILTERING
> error 0x2200 invalid
SELECT k FROM t WHERE l CONTAINS {y: 2} ALLOW FILTERING
> rows (k int)
>   1
SELECT (point){x: k, y: 0} FROM t WHERE k = 1
> rows ((cql_user_types.point){x: k, y: 0} cql_user_types.point{x int, y int})
>   {x: 1, y: 0}
UPDATE t SET p.y = 1 WHERE k = 2 IF p.x = 9
> rows ([applied] boolean)
>   true
UPDATE t SET p.y = 2 WHERE k = 2 IF p.x > 9
> rows ([applied] boolean | p cql_user_types.point{x int, y int})
>   false | {x: 9, y: 1}
UPDATE t SET p.y = 3 WHERE k = 2 IF p = {x: 9, y: 1}
> rows ([applied] boolean)
>   true
UPDATE t SET p.y = 4 WHERE k = 2 IF f.y = null AND f.x IN (2, 3)
> rows ([applied] boolean)
>   true
UPDATE t SET p.y = 5 WHERE k = 2 IF p.z = 1
> error 0x2200 invalid
CREATE TABLE keyed (k frozen<point>, c frozen<point>, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_user_types.keyed
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {x: 2, y: -1})
> void
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {x: 2})
> void
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {y: 9})
> void
SELECT token(k), c, c.x FROM keyed
> rows (system.token(k) bigint | c cql_user_types.point{x int, y int} | c.x int)
>   -5379242922643876467 | {x: null, y: 9} | null
>   -5379242922643876467 | {x: 2, y: null} | 2
>   -5379242922643876467 | {x: 2, y: -1} | 2
ALTER TYPE point ADD z text
> error 0x2200 invalid
DROP TABLE keyed
> schema DROPPED TABLE cql_user_types.keyed
ALTER TYPE point ADD label text
> schema UPDATED TYPE cql_user_types.point
ALTER TYPE point ADD label int
> error 0x2200 invalid
ALTER TYPE point ADD IF NOT EXISTS label int
> void
ALTER TYPE point ADD inner frozen<place>
> error 0x2200 invalid
ALTER TYPE point ADD n counter
> error 0x2200 invalid
SELECT p, f, pl, l, f.label FROM t WHERE k = 1
> rows (p cql_user_types.point{x int, y int, label text} | f cql_user_types.point{x int, y int, label text} | pl cql_user_types.place{name text, at cql_user_types.point{x int, y int, label text}, tags set<text>} | l list<cql_user_types.point{x int, y int, label text}> | f.label text)
>   {x: null, y: 2, label: null} | {x: 3, y: 4} | {name: 'pier', at: {x: null, y: 5}, tags: {'a', 'b'}} | [{x: 1, y: null}, {x: null, y: 2}] | null
UPDATE t SET p.label = 'new', f = {x: 0, label: 'cold'} WHERE k = 2
> void
SELECT JSON k, p, f FROM t WHERE k IN (1, 2)
> rows ([json] text)
>   '{"k": 1, "p": {"x": null, "y": 2, "label": null}, "f": {"x": 3, "y": 4, "label": null}}'
>   '{"k": 2, "p": {"x": 9, "y": 4, "label": "new"}, "f": {"x": 0, "y": null, "label": "cold"}}'
ALTER TYPE point RENAME x TO east AND y TO north
> schema UPDATED TYPE cql_user_types.point
ALTER TYPE point RENAME east TO north
> error 0x2200 invalid
ALTER TYPE point RENAME x TO west
> error 0x2200 invalid
ALTER TYPE point RENAME IF EXISTS x TO west
> void
ALTER TYPE point ALTER east TYPE bigint
> error 0x2200 invalid
ALTER TYPE missing ADD a int
> error 0x2200 invalid
ALTER TYPE IF EXISTS missing ADD a int
> void
SELECT p, f.east, pl.at FROM t WHERE k IN (1, 2)
> rows (p cql_user_types.point{east int, north int, label text} | f.east int | pl.at cql_user_types.point{east int, north int, label text})
>   {east: null, north: 2, label: null} | 3 | {east: null, north: 5}
>   {east: 9, north: 4, label: 'new'} | 0 | null
SELECT p.x FROM t
> error 0x2200 invalid
DROP TYPE point
> error 0x2200 invalid
DROP TYPE place
> error 0x2200 invalid
DROP TYPE missing
> error 0x2200 invalid
DROP TYPE IF EXISTS missing
> void
DROP TABLE t
> schema DROPPED TABLE cql_user_types.t
DROP TYPE point
> error 0x2200 invalid
DROP TYPE place
> schema DROPPED TYPE cql_user_types.place
DROP TYPE point
> schema DROPPED TYPE cql_user_types.point
CREATE TYPE "Mixed" ("Upper" int, lower int)
> schema CREATED TYPE cql_user_types.Mixed
CREATE TABLE t (k int PRIMARY KEY, m "Mixed")
> schema CREATED TABLE cql_user_types.t
INSERT INTO t (k, m) VALUES (1, {"Upper": 1, LOWER: 2})
> void
INSERT INTO t (k, m) VALUES (2, {upper: 1})
> error 0x2200 invalid
SELECT m."Upper", toJson(m) FROM t
> rows (m.Upper int | system.tojson(m) text)
>   1 | '{"\"Upper\"": 1, "lower": 2}'
