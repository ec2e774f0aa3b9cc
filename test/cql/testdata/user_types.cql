# User types, frozen and not, and changes to them.
CREATE TYPE point (x int, y int)
CREATE TYPE place (name text, at frozen<point>, tags frozen<set<text>>)
CREATE TYPE point (z int)
CREATE TYPE IF NOT EXISTS point (z int)
CREATE TYPE bad (a int, a text)
CREATE TYPE bad (a counter)
CREATE TYPE bad (a point)
CREATE TYPE bad (a frozen<missing>)
CREATE TYPE bad ()
CREATE TYPE int (a int)
CREATE TYPE nowhere.bad (a int)
CREATE TYPE holder (items list<int>)
CREATE TABLE bad (k int PRIMARY KEY, h holder)
CREATE TABLE bad (k point PRIMARY KEY)
CREATE TABLE bad (k int PRIMARY KEY, l list<point>)
CREATE TABLE bad (k int PRIMARY KEY, v missing)
CREATE TABLE t (k int PRIMARY KEY, p point, f frozen<point>, pl place, l list<frozen<point>>, h frozen<holder>)
INSERT INTO t (k, p, f) VALUES (1, {x: 1, y: 2}, {y: 4, x: 3})
INSERT INTO t (k, p, f) VALUES (2, {x: 1}, {x: 3})
INSERT INTO t (k, p, f) VALUES (3, {y: null}, {y: null})
INSERT INTO t (k, p, f) VALUES (4, {x: 5, y: 6}, (7, 8))
SELECT k, p, f FROM t
SELECT k, p.x, p.y, f.y AS fy FROM t
INSERT INTO t (k, p) VALUES (5, {z: 1})
INSERT INTO t (k, p) VALUES (5, {x: 'a'})
INSERT INTO t (k, p) VALUES (5, {'x': 1})
INSERT INTO t (k, p) VALUES (5, 1)
SELECT p.z FROM t
SELECT k.x FROM t
UPDATE t SET p.y = 20 WHERE k = 2
UPDATE t SET p.x = 7, p.y = 8 WHERE k = 5
UPDATE t SET p.x = null WHERE k = 1
SELECT k, p FROM t WHERE k IN (1, 2, 5)
DELETE p.x FROM t WHERE k = 5
SELECT k, p FROM t WHERE k = 5
DELETE p.y FROM t WHERE k = 5
SELECT k, p FROM t WHERE k = 5
UPDATE t SET p = {x: 9} WHERE k = 2
SELECT p FROM t WHERE k = 2
UPDATE t SET f.x = 1 WHERE k = 1
DELETE f.x FROM t WHERE k = 1
UPDATE t SET p.z = 1 WHERE k = 1
DELETE p.z FROM t WHERE k = 1
UPDATE t SET p = {x: 1}, p.y = 2 WHERE k = 1
UPDATE t SET pl = {name: 'pier', at: {x: 1, y: 1}, tags: {'b', 'a'}}, l = [{x: 1}, {y: 2}], h = {items: [1, 2]} WHERE k = 1
UPDATE t SET pl.at = {y: 5} WHERE k = 1
SELECT pl, pl.at.y, pl.tags['a'], l, h.items FROM t WHERE k = 1
SELECT JSON p, f, pl, l FROM t WHERE k = 1
SELECT k FROM t WHERE f = {x: 3, y: 4} ALLOW FILTERING
SELECT k FROM t WHERE f > {x: 3} ALLOW FILTERING
SELECT k FROM t WHERE p = {x: 9} ALLOW FILTERING
SELECT k FROM t WHERE l CONTAINS {y: 2} ALLOW FILTERING
SELECT (point){x: k, y: 0} FROM t WHERE k = 1
UPDATE t SET p.y = 1 WHERE k = 2 IF p.x = 9
UPDATE t SET p.y = 2 WHERE k = 2 IF p.x > 9
UPDATE t SET p.y = 3 WHERE k = 2 IF p = {x: 9, y: 1}
UPDATE t SET p.y = 4 WHERE k = 2 IF f.y = null AND f.x IN (2, 3)
UPDATE t SET p.y = 5 WHERE k = 2 IF p.z = 1
CREATE TABLE keyed (k frozen<point>, c frozen<point>, PRIMARY KEY (k, c))
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {x: 2, y: -1})
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {x: 2})
INSERT INTO keyed (k, c) VALUES ({x: 1, y: 1}, {y: 9})
SELECT token(k), c, c.x FROM keyed
ALTER TYPE point ADD z text
DROP TABLE keyed
ALTER TYPE point ADD label text
ALTER TYPE point ADD label int
ALTER TYPE point ADD IF NOT EXISTS label int
ALTER TYPE point ADD inner frozen<place>
ALTER TYPE point ADD n counter
SELECT p, f, pl, l, f.label FROM t WHERE k = 1
UPDATE t SET p.label = 'new', f = {x: 0, label: 'cold'} WHERE k = 2
SELECT JSON k, p, f FROM t WHERE k IN (1, 2)
ALTER TYPE point RENAME x TO east AND y TO north
ALTER TYPE point RENAME east TO north
ALTER TYPE point RENAME x TO west
ALTER TYPE point RENAME IF EXISTS x TO west
ALTER TYPE point ALTER east TYPE bigint
ALTER TYPE missing ADD a int
ALTER TYPE IF EXISTS missing ADD a int
SELECT p, f.east, pl.at FROM t WHERE k IN (1, 2)
SELECT p.x FROM t
DROP TYPE point
DROP TYPE place
DROP TYPE missing
DROP TYPE IF EXISTS missing
DROP TABLE t
DROP TYPE point
DROP TYPE place
DROP TYPE point
CREATE TYPE "Mixed" ("Upper" int, lower int)
CREATE TABLE t (k int PRIMARY KEY, m "Mixed")
INSERT INTO t (k, m) VALUES (1, {"Upper": 1, LOWER: 2})
INSERT INTO t (k, m) VALUES (2, {upper: 1})
SELECT m."Upper", toJson(m) FROM t
