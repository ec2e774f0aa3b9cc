# The literals, limits, order, tokens and JSON of boolean, ascii, text, blob, inet.

CREATE TABLE of_boolean (k int, c boolean, v boolean, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_strings.of_boolean
INSERT INTO of_boolean (k, c, v) VALUES (0, true, true)
> void
INSERT INTO of_boolean (k, c, v) VALUES (0, FALSE, FALSE)
> void
UPDATE of_boolean SET v = 1 WHERE k = 1 AND c = true
> error 0x2200 invalid
UPDATE of_boolean SET v = 'true' WHERE k = 1 AND c = true
> error 0x2200 invalid
SELECT c, v FROM of_boolean WHERE k = 0
> rows (c boolean | v boolean)
>   false | false
>   true | true
@page 2
SELECT c FROM of_boolean WHERE k = 0 AND c >= FALSE ORDER BY c DESC
> rows (c boolean)
>   true
>   false
SELECT c FROM of_boolean WHERE v < FALSE ALLOW FILTERING
> rows (c boolean)
SELECT min(v), max(v), count(v) FROM of_boolean WHERE k = 0
> rows (system.min(v) boolean | system.max(v) boolean | system.count(v) bigint)
>   false | true | 2
SELECT toJson(v) FROM of_boolean WHERE k = 0
> rows (system.tojson(v) text)
>   'false'
>   'true'
SELECT CAST(v AS text) FROM of_boolean WHERE k = 0
> rows (cast(v as text) text)
>   'false'
>   'true'
CREATE TABLE by_boolean (k boolean PRIMARY KEY)
> schema CREATED TABLE cql_strings.by_boolean
INSERT INTO by_boolean (k) VALUES (true)
> void
INSERT INTO by_boolean (k) VALUES (FALSE)
> void
SELECT k, token(k) FROM by_boolean
> rows (k boolean | system.token(k) bigint)
>   false | 5048724184180415669
>   true | 8849112093580131862

CREATE TABLE of_ascii (k int, c ascii, v ascii, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_strings.of_ascii
INSERT INTO of_ascii (k, c, v) VALUES (0, '', '')
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, 'a', 'a')
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, 'B', 'B')
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, 'a b', 'a b')
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, 'it''s', 'it''s')
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, $$d'q$$, $$d'q$$)
> void
INSERT INTO of_ascii (k, c, v) VALUES (0, '~', '~')
> void
UPDATE of_ascii SET v = 'é' WHERE k = 1 AND c = ''
> error 0x2200 invalid
UPDATE of_ascii SET v = 1 WHERE k = 1 AND c = ''
> error 0x2200 invalid
UPDATE of_ascii SET v = 0x61 WHERE k = 1 AND c = ''
> error 0x2200 invalid
SELECT c, v FROM of_ascii WHERE k = 0
> rows (c ascii | v ascii)
>   '' | ''
>   'B' | 'B'
>   'a' | 'a'
>   'a b' | 'a b'
>   'd''q' | 'd''q'
>   'it''s' | 'it''s'
>   '~' | '~'
@page 2
SELECT c FROM of_ascii WHERE k = 0 AND c >= 'a' ORDER BY c DESC
> rows (c ascii)
>   '~'
>   'it''s'
>   'd''q'
>   'a b'
>   'a'
SELECT c FROM of_ascii WHERE v < 'a' ALLOW FILTERING
> rows (c ascii)
>   ''
>   'B'
SELECT min(v), max(v), count(v) FROM of_ascii WHERE k = 0
> rows (system.min(v) ascii | system.max(v) ascii | system.count(v) bigint)
>   '' | '~' | 7
SELECT toJson(v) FROM of_ascii WHERE k = 0
> rows (system.tojson(v) text)
>   '""'
>   '"B"'
>   '"a"'
>   '"a b"'
>   '"d''q"'
>   '"it''s"'
>   '"~"'
SELECT CAST(v AS text) FROM of_ascii WHERE k = 0
> rows (cast(v as text) text)
>   ''
>   'B'
>   'a'
>   'a b'
>   'd''q'
>   'it''s'
>   '~'
CREATE TABLE by_ascii (k ascii PRIMARY KEY)
> schema CREATED TABLE cql_strings.by_ascii
INSERT INTO by_ascii (k) VALUES ('')
> error 0x2200 invalid
INSERT INTO by_ascii (k) VALUES ('a')
> void
INSERT INTO by_ascii (k) VALUES ('B')
> void
INSERT INTO by_ascii (k) VALUES ('a b')
> void
SELECT k, token(k) FROM by_ascii
> rows (k ascii | system.token(k) bigint)
>   'a' | -8839064797231613815
>   'B' | -4837624800923759386
>   'a b' | 3293889103043283305

CREATE TABLE of_text (k int, c text, v text, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_strings.of_text
INSERT INTO of_text (k, c, v) VALUES (0, '', '')
> void
INSERT INTO of_text (k, c, v) VALUES (0, 'a', 'a')
> void
INSERT INTO of_text (k, c, v) VALUES (0, 'Z', 'Z')
> void
INSERT INTO of_text (k, c, v) VALUES (0, 'ab', 'ab')
> void
INSERT INTO of_text (k, c, v) VALUES (0, 'é', 'é')
> void
INSERT INTO of_text (k, c, v) VALUES (0, '日本', '日本')
> void
INSERT INTO of_text (k, c, v) VALUES (0, '～', '～')
> void
INSERT INTO of_text (k, c, v) VALUES (0, '😀', '😀')
> void
INSERT INTO of_text (k, c, v) VALUES (0, 'back\slash', 'back\slash')
> void
INSERT INTO of_text (k, c, v) VALUES (0, '"quoted"', '"quoted"')
> void
INSERT INTO of_text (k, c, v) VALUES (0, $$two '' quotes$$, $$two '' quotes$$)
> void
INSERT INTO of_text (k, c, v) VALUES (0, ' ', ' ')
> void
UPDATE of_text SET v = 1 WHERE k = 1 AND c = ''
> error 0x2200 invalid
UPDATE of_text SET v = true WHERE k = 1 AND c = ''
> error 0x2200 invalid
UPDATE of_text SET v = 0x61 WHERE k = 1 AND c = ''
> error 0x2200 invalid
UPDATE of_text SET v = 1.5 WHERE k = 1 AND c = ''
> error 0x2200 invalid
SELECT c, v FROM of_text WHERE k = 0
> rows (c text | v text)
>   '' | ''
>   ' ' | ' '
>   '"quoted"' | '"quoted"'
>   'Z' | 'Z'
>   'a' | 'a'
>   'ab' | 'ab'
>   'back\slash' | 'back\slash'
>   'two '''' quotes' | 'two '''' quotes'
>   'é' | 'é'
>   '日本' | '日本'
>   '～' | '～'
>   '😀' | '😀'
@page 2
SELECT c FROM of_text WHERE k = 0 AND c >= 'a' ORDER BY c DESC
> rows (c text)
>   '😀'
>   '～'
>   '日本'
>   'é'
>   'two '''' quotes'
>   'back\slash'
>   'ab'
>   'a'
SELECT c FROM of_text WHERE v < 'a' ALLOW FILTERING
> rows (c text)
>   ''
>   ' '
>   '"quoted"'
>   'Z'
SELECT min(v), max(v), count(v) FROM of_text WHERE k = 0
> rows (system.min(v) text | system.max(v) text | system.count(v) bigint)
>   '' | '😀' | 12
SELECT toJson(v) FROM of_text WHERE k = 0
> rows (system.tojson(v) text)
>   '""'
>   '" "'
>   '"\"quoted\""'
>   '"Z"'
>   '"a"'
>   '"ab"'
>   '"back\\slash"'
>   '"two '''' quotes"'
>   '"é"'
>   '"日本"'
>   '"～"'
>   '"😀"'
SELECT CAST(v AS text) FROM of_text WHERE k = 0
> rows (v text)
>   ''
>   ' '
>   '"quoted"'
>   'Z'
>   'a'
>   'ab'
>   'back\slash'
>   'two '''' quotes'
>   'é'
>   '日本'
>   '～'
>   '😀'
CREATE TABLE by_text (k text PRIMARY KEY)
> schema CREATED TABLE cql_strings.by_text
INSERT INTO by_text (k) VALUES ('')
> error 0x2200 invalid
INSERT INTO by_text (k) VALUES ('a')
> void
INSERT INTO by_text (k) VALUES ('Z')
> void
INSERT INTO by_text (k) VALUES ('ab')
> void
SELECT k, token(k) FROM by_text
> rows (k text | system.token(k) bigint)
>   'a' | -8839064797231613815
>   'ab' | -7815133031266706642
>   'Z' | 8086064298967168788

CREATE TABLE of_blob (k int, c blob, v blob, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_strings.of_blob
INSERT INTO of_blob (k, c, v) VALUES (0, 0x, 0x)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0x00, 0x00)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0x0000, 0x0000)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0x7f, 0x7f)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0x80, 0x80)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0XFF, 0XFF)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0xCafe, 0xCafe)
> void
INSERT INTO of_blob (k, c, v) VALUES (0, 0x00ff, 0x00ff)
> void
UPDATE of_blob SET v = 0xabc WHERE k = 1 AND c = 0x
> error 0x2200 invalid
UPDATE of_blob SET v = '00' WHERE k = 1 AND c = 0x
> error 0x2200 invalid
UPDATE of_blob SET v = 1 WHERE k = 1 AND c = 0x
> error 0x2200 invalid
SELECT c, v FROM of_blob WHERE k = 0
> rows (c blob | v blob)
>   0x | 0x
>   0x00 | 0x00
>   0x0000 | 0x0000
>   0x00ff | 0x00ff
>   0x7f | 0x7f
>   0x80 | 0x80
>   0xcafe | 0xcafe
>   0xff | 0xff
@page 2
SELECT c FROM of_blob WHERE k = 0 AND c >= 0x00 ORDER BY c DESC
> rows (c blob)
>   0xff
>   0xcafe
>   0x80
>   0x7f
>   0x00ff
>   0x0000
>   0x00
SELECT c FROM of_blob WHERE v < 0x00 ALLOW FILTERING
> rows (c blob)
>   0x
SELECT min(v), max(v), count(v) FROM of_blob WHERE k = 0
> rows (system.min(v) blob | system.max(v) blob | system.count(v) bigint)
>   0x | 0xff | 8
SELECT toJson(v) FROM of_blob WHERE k = 0
> rows (system.tojson(v) text)
>   '"0x"'
>   '"0x00"'
>   '"0x0000"'
>   '"0x00ff"'
>   '"0x7f"'
>   '"0x80"'
>   '"0xcafe"'
>   '"0xff"'
CREATE TABLE by_blob (k blob PRIMARY KEY)
> schema CREATED TABLE cql_strings.by_blob
INSERT INTO by_blob (k) VALUES (0x)
> error 0x2200 invalid
INSERT INTO by_blob (k) VALUES (0x00)
> void
INSERT INTO by_blob (k) VALUES (0x0000)
> void
INSERT INTO by_blob (k) VALUES (0x7f)
> void
SELECT k, token(k) FROM by_blob
> rows (k blob | system.token(k) bigint)
>   0x0000 | 3478107235931676136
>   0x00 | 5048724184180415669
>   0x7f | 5072634478945617755

CREATE TABLE of_inet (k int, c inet, v inet, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_strings.of_inet
INSERT INTO of_inet (k, c, v) VALUES (0, '0.0.0.0', '0.0.0.0')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '127.0.0.1', '127.0.0.1')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '192.0.2.255', '192.0.2.255')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '::', '::')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '::1', '::1')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '2001:DB8:0:0:0:0:0:1', '2001:DB8:0:0:0:0:0:1')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, '::ffff:192.0.2.1', '::ffff:192.0.2.1')
> void
INSERT INTO of_inet (k, c, v) VALUES (0, 'fe80::1:2', 'fe80::1:2')
> void
UPDATE of_inet SET v = 1 WHERE k = 1 AND c = '0.0.0.0'
> error 0x2200 invalid
UPDATE of_inet SET v = 0x7f000001 WHERE k = 1 AND c = '0.0.0.0'
> error 0x2200 invalid
UPDATE of_inet SET v = true WHERE k = 1 AND c = '0.0.0.0'
> error 0x2200 invalid
SELECT c, v FROM of_inet WHERE k = 0
> rows (c inet | v inet)
>   '0.0.0.0' | '0.0.0.0'
>   '::' | '::'
>   '::1' | '::1'
>   '2001:db8::1' | '2001:db8::1'
>   '127.0.0.1' | '127.0.0.1'
>   '192.0.2.1' | '192.0.2.1'
>   '192.0.2.255' | '192.0.2.255'
>   'fe80::1:2' | 'fe80::1:2'
@page 2
SELECT c FROM of_inet WHERE k = 0 AND c >= '127.0.0.1' ORDER BY c DESC
> rows (c inet)
>   'fe80::1:2'
>   '192.0.2.255'
>   '192.0.2.1'
>   '127.0.0.1'
SELECT c FROM of_inet WHERE v < '127.0.0.1' ALLOW FILTERING
> rows (c inet)
>   '0.0.0.0'
>   '::'
>   '::1'
>   '2001:db8::1'
SELECT min(v), max(v), count(v) FROM of_inet WHERE k = 0
> rows (system.min(v) inet | system.max(v) inet | system.count(v) bigint)
>   '0.0.0.0' | 'fe80::1:2' | 8
SELECT toJson(v) FROM of_inet WHERE k = 0
> rows (system.tojson(v) text)
>   '"0.0.0.0"'
>   '"0:0:0:0:0:0:0:0"'
>   '"0:0:0:0:0:0:0:1"'
>   '"2001:db8:0:0:0:0:0:1"'
>   '"127.0.0.1"'
>   '"192.0.2.1"'
>   '"192.0.2.255"'
>   '"fe80:0:0:0:0:0:1:2"'
SELECT CAST(v AS text) FROM of_inet WHERE k = 0
> rows (cast(v as text) text)
>   '0.0.0.0'
>   '0:0:0:0:0:0:0:0'
>   '0:0:0:0:0:0:0:1'
>   '2001:db8:0:0:0:0:0:1'
>   '127.0.0.1'
>   '192.0.2.1'
>   '192.0.2.255'
>   'fe80:0:0:0:0:0:1:2'
CREATE TABLE by_inet (k inet PRIMARY KEY)
> schema CREATED TABLE cql_strings.by_inet
INSERT INTO by_inet (k) VALUES ('0.0.0.0')
> void
INSERT INTO by_inet (k) VALUES ('127.0.0.1')
> void
INSERT INTO by_inet (k) VALUES ('192.0.2.255')
> void
INSERT INTO by_inet (k) VALUES ('::')
> void
SELECT k, token(k) FROM by_inet
> rows (k inet | system.token(k) bigint)
>   '0.0.0.0' | -3485513579396041028
>   '192.0.2.255' | -1212595045266599778
>   '127.0.0.1' | 3370802529007389742
>   '::' | 5457549051747178710
