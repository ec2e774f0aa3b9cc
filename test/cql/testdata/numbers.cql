# The literals, limits, order, tokens and JSON of tinyint, smallint, int, bigint, varint, decimal, float, double.

CREATE TABLE of_tinyint (k int, c tinyint, v tinyint, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_tinyint
INSERT INTO of_tinyint (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_tinyint (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_tinyint (k, c, v) VALUES (0, 127, 127)
> void
INSERT INTO of_tinyint (k, c, v) VALUES (0, -128, -128)
> void
INSERT INTO of_tinyint (k, c, v) VALUES (0, 5, 5)
> void
UPDATE of_tinyint SET v = 128 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_tinyint SET v = -129 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_tinyint SET v = 1.0 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_tinyint SET v = '1' WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_tinyint WHERE k = 0
> rows (c tinyint | v tinyint)
>   -128 | -128
>   -1 | -1
>   0 | 0
>   5 | 5
>   127 | 127
@page 2
SELECT c FROM of_tinyint WHERE k = 0 AND c >= -1 ORDER BY c DESC
> rows (c tinyint)
>   127
>   5
>   0
>   -1
SELECT c FROM of_tinyint WHERE v < -1 ALLOW FILTERING
> rows (c tinyint)
>   -128
SELECT min(v), max(v), count(v) FROM of_tinyint WHERE k = 0
> rows (system.min(v) tinyint | system.max(v) tinyint | system.count(v) bigint)
>   -128 | 127 | 5
SELECT toJson(v) FROM of_tinyint WHERE k = 0
> rows (system.tojson(v) text)
>   '-128'
>   '-1'
>   '0'
>   '5'
>   '127'
SELECT CAST(v AS text) FROM of_tinyint WHERE k = 0
> rows (cast(v as text) text)
>   '-128'
>   '-1'
>   '0'
>   '5'
>   '127'
CREATE TABLE by_tinyint (k tinyint PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_tinyint
INSERT INTO by_tinyint (k) VALUES (0)
> void
INSERT INTO by_tinyint (k) VALUES (-1)
> void
INSERT INTO by_tinyint (k) VALUES (127)
> void
INSERT INTO by_tinyint (k) VALUES (-128)
> void
SELECT k, token(k) FROM by_tinyint
> rows (k tinyint | system.token(k) bigint)
>   -128 | -5284281814142962636
>   -1 | -4442228696663692417
>   0 | 5048724184180415669
>   127 | 5072634478945617755

CREATE TABLE of_smallint (k int, c smallint, v smallint, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_smallint
INSERT INTO of_smallint (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_smallint (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_smallint (k, c, v) VALUES (0, 32767, 32767)
> void
INSERT INTO of_smallint (k, c, v) VALUES (0, -32768, -32768)
> void
INSERT INTO of_smallint (k, c, v) VALUES (0, 256, 256)
> void
UPDATE of_smallint SET v = 32768 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_smallint SET v = -32769 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_smallint SET v = 1e2 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_smallint SET v = true WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_smallint WHERE k = 0
> rows (c smallint | v smallint)
>   -32768 | -32768
>   -1 | -1
>   0 | 0
>   256 | 256
>   32767 | 32767
@page 2
SELECT c FROM of_smallint WHERE k = 0 AND c >= -1 ORDER BY c DESC
> rows (c smallint)
>   32767
>   256
>   0
>   -1
SELECT c FROM of_smallint WHERE v < -1 ALLOW FILTERING
> rows (c smallint)
>   -32768
SELECT min(v), max(v), count(v) FROM of_smallint WHERE k = 0
> rows (system.min(v) smallint | system.max(v) smallint | system.count(v) bigint)
>   -32768 | 32767 | 5
SELECT toJson(v) FROM of_smallint WHERE k = 0
> rows (system.tojson(v) text)
>   '-32768'
>   '-1'
>   '0'
>   '256'
>   '32767'
SELECT CAST(v AS text) FROM of_smallint WHERE k = 0
> rows (cast(v as text) text)
>   '-32768'
>   '-1'
>   '0'
>   '256'
>   '32767'
CREATE TABLE by_smallint (k smallint PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_smallint
INSERT INTO by_smallint (k) VALUES (0)
> void
INSERT INTO by_smallint (k) VALUES (-1)
> void
INSERT INTO by_smallint (k) VALUES (32767)
> void
INSERT INTO by_smallint (k) VALUES (-32768)
> void
SELECT k, token(k) FROM by_smallint
> rows (k smallint | system.token(k) bigint)
>   -32768 | -1753184955657554102
>   32767 | -390981957122816946
>   0 | 3478107235931676136
>   -1 | 6163071069786142063

CREATE TABLE of_int (k int, c int, v int, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_int
INSERT INTO of_int (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_int (k, c, v) VALUES (0, -0, -0)
> void
INSERT INTO of_int (k, c, v) VALUES (0, 007, 007)
> void
INSERT INTO of_int (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_int (k, c, v) VALUES (0, 2147483647, 2147483647)
> void
INSERT INTO of_int (k, c, v) VALUES (0, -2147483648, -2147483648)
> void
UPDATE of_int SET v = 2147483648 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_int SET v = 1.5 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_int SET v = '7' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_int SET v = 0x00000001 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_int SET v = NaN WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_int WHERE k = 0
> rows (c int | v int)
>   -2147483648 | -2147483648
>   -1 | -1
>   0 | 0
>   7 | 7
>   2147483647 | 2147483647
@page 2
SELECT c FROM of_int WHERE k = 0 AND c >= -0 ORDER BY c DESC
> rows (c int)
>   2147483647
>   7
>   0
SELECT c FROM of_int WHERE v < -0 ALLOW FILTERING
> rows (c int)
>   -2147483648
>   -1
SELECT min(v), max(v), count(v) FROM of_int WHERE k = 0
> rows (system.min(v) int | system.max(v) int | system.count(v) bigint)
>   -2147483648 | 2147483647 | 5
SELECT toJson(v) FROM of_int WHERE k = 0
> rows (system.tojson(v) text)
>   '-2147483648'
>   '-1'
>   '0'
>   '7'
>   '2147483647'
SELECT CAST(v AS text) FROM of_int WHERE k = 0
> rows (cast(v as text) text)
>   '-2147483648'
>   '-1'
>   '0'
>   '7'
>   '2147483647'
CREATE TABLE by_int (k int PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_int
INSERT INTO by_int (k) VALUES (0)
> void
INSERT INTO by_int (k) VALUES (-0)
> void
INSERT INTO by_int (k) VALUES (007)
> void
INSERT INTO by_int (k) VALUES (-1)
> void
SELECT k, token(k) FROM by_int
> rows (k int | system.token(k) bigint)
>   0 | -3485513579396041028
>   7 | 1634052884888577606
>   -1 | 7297452126230313552

CREATE TABLE of_bigint (k int, c bigint, v bigint, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_bigint
INSERT INTO of_bigint (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_bigint (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_bigint (k, c, v) VALUES (0, 4294967296, 4294967296)
> void
INSERT INTO of_bigint (k, c, v) VALUES (0, 9223372036854775807, 9223372036854775807)
> void
INSERT INTO of_bigint (k, c, v) VALUES (0, -9223372036854775808, -9223372036854775808)
> void
UPDATE of_bigint SET v = 9223372036854775808 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_bigint SET v = 2.0 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_bigint SET v = '2' WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_bigint WHERE k = 0
> rows (c bigint | v bigint)
>   -9223372036854775808 | -9223372036854775808
>   -1 | -1
>   0 | 0
>   4294967296 | 4294967296
>   9223372036854775807 | 9223372036854775807
@page 2
SELECT c FROM of_bigint WHERE k = 0 AND c >= -1 ORDER BY c DESC
> rows (c bigint)
>   9223372036854775807
>   4294967296
>   0
>   -1
SELECT c FROM of_bigint WHERE v < -1 ALLOW FILTERING
> rows (c bigint)
>   -9223372036854775808
SELECT min(v), max(v), count(v) FROM of_bigint WHERE k = 0
> rows (system.min(v) bigint | system.max(v) bigint | system.count(v) bigint)
>   -9223372036854775808 | 9223372036854775807 | 5
SELECT toJson(v) FROM of_bigint WHERE k = 0
> rows (system.tojson(v) text)
>   '-9223372036854775808'
>   '-1'
>   '0'
>   '4294967296'
>   '9223372036854775807'
SELECT CAST(v AS text) FROM of_bigint WHERE k = 0
> rows (cast(v as text) text)
>   '-9223372036854775808'
>   '-1'
>   '0'
>   '4294967296'
>   '9223372036854775807'
CREATE TABLE by_bigint (k bigint PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_bigint
INSERT INTO by_bigint (k) VALUES (0)
> void
INSERT INTO by_bigint (k) VALUES (-1)
> void
INSERT INTO by_bigint (k) VALUES (4294967296)
> void
INSERT INTO by_bigint (k) VALUES (9223372036854775807)
> void
SELECT k, token(k) FROM by_bigint
> rows (k bigint | system.token(k) bigint)
>   4294967296 | -9035642208320235060
>   9223372036854775807 | -1722304415079482439
>   0 | 2945182322382062539
>   -1 | 7071048584287372947

CREATE TABLE of_varint (k int, c varint, v varint, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_varint
INSERT INTO of_varint (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, 127, 127)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, 128, 128)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, -128, -128)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, -129, -129)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, 255, 255)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, 256, 256)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, 123456789012345678901234567890, 123456789012345678901234567890)
> void
INSERT INTO of_varint (k, c, v) VALUES (0, -123456789012345678901234567890, -123456789012345678901234567890)
> void
UPDATE of_varint SET v = 1.5 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_varint SET v = 1e3 WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_varint SET v = '1' WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_varint WHERE k = 0
> rows (c varint | v varint)
>   -123456789012345678901234567890 | -123456789012345678901234567890
>   -129 | -129
>   -128 | -128
>   -1 | -1
>   0 | 0
>   127 | 127
>   128 | 128
>   255 | 255
>   256 | 256
>   123456789012345678901234567890 | 123456789012345678901234567890
@page 2
SELECT c FROM of_varint WHERE k = 0 AND c >= -1 ORDER BY c DESC
> rows (c varint)
>   123456789012345678901234567890
>   256
>   255
>   128
>   127
>   0
>   -1
SELECT c FROM of_varint WHERE v < -1 ALLOW FILTERING
> rows (c varint)
>   -123456789012345678901234567890
>   -129
>   -128
SELECT min(v), max(v), count(v) FROM of_varint WHERE k = 0
> rows (system.min(v) varint | system.max(v) varint | system.count(v) bigint)
>   -123456789012345678901234567890 | 123456789012345678901234567890 | 10
SELECT toJson(v) FROM of_varint WHERE k = 0
> rows (system.tojson(v) text)
>   '-123456789012345678901234567890'
>   '-129'
>   '-128'
>   '-1'
>   '0'
>   '127'
>   '128'
>   '255'
>   '256'
>   '123456789012345678901234567890'
SELECT CAST(v AS text) FROM of_varint WHERE k = 0
> rows (cast(v as text) text)
>   '-123456789012345678901234567890'
>   '-129'
>   '-128'
>   '-1'
>   '0'
>   '127'
>   '128'
>   '255'
>   '256'
>   '123456789012345678901234567890'
CREATE TABLE by_varint (k varint PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_varint
INSERT INTO by_varint (k) VALUES (0)
> void
INSERT INTO by_varint (k) VALUES (-1)
> void
INSERT INTO by_varint (k) VALUES (127)
> void
INSERT INTO by_varint (k) VALUES (128)
> void
SELECT k, token(k) FROM by_varint
> rows (k varint | system.token(k) bigint)
>   128 | -5553052187789492088
>   -1 | -4442228696663692417
>   0 | 5048724184180415669
>   127 | 5072634478945617755

CREATE TABLE of_decimal (k int, c decimal, v decimal, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_decimal
INSERT INTO of_decimal (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 1.50, 1.50)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, -1.5, -1.5)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 1e3, 1e3)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, -2.5E-7, -2.5E-7)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 100, 100)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 0.001, 0.001)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 12345678901234567890.0123456789, 12345678901234567890.0123456789)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, 1E+100, 1E+100)
> void
INSERT INTO of_decimal (k, c, v) VALUES (0, -99., -99.)
> void
UPDATE of_decimal SET v = NaN WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_decimal SET v = Infinity WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_decimal SET v = '1.5' WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_decimal WHERE k = 0
> rows (c decimal | v decimal)
>   -99 | -99
>   -1.5 | -1.5
>   -0.00000025 | -0.00000025
>   0 | 0
>   0.001 | 0.001
>   1.50 | 1.50
>   100 | 100
>   1e3 | 1e3
>   12345678901234567890.0123456789 | 12345678901234567890.0123456789
>   1e100 | 1e100
@page 2
SELECT c FROM of_decimal WHERE k = 0 AND c >= 1.50 ORDER BY c DESC
> rows (c decimal)
>   1e100
>   12345678901234567890.0123456789
>   1e3
>   100
>   1.50
SELECT c FROM of_decimal WHERE v < 1.50 ALLOW FILTERING
> rows (c decimal)
>   -99
>   -1.5
>   -0.00000025
>   0
>   0.001
SELECT min(v), max(v), count(v) FROM of_decimal WHERE k = 0
> rows (system.min(v) decimal | system.max(v) decimal | system.count(v) bigint)
>   -99 | 1e100 | 10
SELECT toJson(v) FROM of_decimal WHERE k = 0
> rows (system.tojson(v) text)
>   '-99'
>   '-1.5'
>   '-2.5E-7'
>   '0'
>   '0.001'
>   '1.50'
>   '100'
>   '1E+3'
>   '12345678901234567890.0123456789'
>   '1E+100'
SELECT CAST(v AS text) FROM of_decimal WHERE k = 0
> rows (cast(v as text) text)
>   '-99'
>   '-1.5'
>   '-2.5E-7'
>   '0'
>   '0.001'
>   '1.50'
>   '100'
>   '1E+3'
>   '12345678901234567890.0123456789'
>   '1E+100'
CREATE TABLE by_decimal (k decimal PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_decimal
INSERT INTO by_decimal (k) VALUES (0)
> void
INSERT INTO by_decimal (k) VALUES (1.50)
> void
INSERT INTO by_decimal (k) VALUES (-1.5)
> void
INSERT INTO by_decimal (k) VALUES (1e3)
> void
SELECT k, token(k) FROM by_decimal
> rows (k decimal | system.token(k) bigint)
>   1.50 | -3749625865083483744
>   1e3 | -2607473706957718374
>   -1.5 | 2748736155642705624
>   0 | 4464299780005672250

CREATE TABLE of_float (k int, c float, v float, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_float
INSERT INTO of_float (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_float (k, c, v) VALUES (0, -0.0, -0.0)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 1.5, 1.5)
> void
INSERT INTO of_float (k, c, v) VALUES (0, -1, -1)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 3.4028235e38, 3.4028235e38)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 1.4e-45, 1.4e-45)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 0.1, 0.1)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 16777217, 16777217)
> void
INSERT INTO of_float (k, c, v) VALUES (0, NaN, NaN)
> void
INSERT INTO of_float (k, c, v) VALUES (0, Infinity, Infinity)
> void
INSERT INTO of_float (k, c, v) VALUES (0, -Infinity, -Infinity)
> void
INSERT INTO of_float (k, c, v) VALUES (0, 1e-3, 1e-3)
> void
UPDATE of_float SET v = '1.5' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_float SET v = true WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_float WHERE k = 0
> rows (c float | v float)
>   -Inf | -Inf
>   -1 | -1
>   -0 | -0
>   0 | 0
>   1e-45 | 1e-45
>   0.001 | 0.001
>   0.1 | 0.1
>   1.5 | 1.5
>   1.6777216e+07 | 1.6777216e+07
>   3.4028235e+38 | 3.4028235e+38
>   +Inf | +Inf
>   NaN | NaN
@page 2
SELECT c FROM of_float WHERE k = 0 AND c >= -0.0 ORDER BY c DESC
> rows (c float)
>   NaN
>   +Inf
>   3.4028235e+38
>   1.6777216e+07
>   1.5
>   0.1
>   0.001
>   1e-45
>   0
>   -0
SELECT c FROM of_float WHERE v < -0.0 ALLOW FILTERING
> rows (c float)
>   -Inf
>   -1
SELECT min(v), max(v), count(v) FROM of_float WHERE k = 0
> rows (system.min(v) float | system.max(v) float | system.count(v) bigint)
>   -Inf | NaN | 12
SELECT toJson(v) FROM of_float WHERE k = 0
> rows (system.tojson(v) text)
>   'null'
>   '-1.0'
>   '-0.0'
>   '0.0'
>   '1.4E-45'
>   '0.001'
>   '0.1'
>   '1.5'
>   '1.6777216E7'
>   '3.4028235E38'
>   'null'
>   'null'
SELECT CAST(v AS text) FROM of_float WHERE k = 0
> rows (cast(v as text) text)
>   '-Infinity'
>   '-1.0'
>   '-0.0'
>   '0.0'
>   '1.4E-45'
>   '0.001'
>   '0.1'
>   '1.5'
>   '1.6777216E7'
>   '3.4028235E38'
>   'Infinity'
>   'NaN'
CREATE TABLE by_float (k float PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_float
INSERT INTO by_float (k) VALUES (0)
> void
INSERT INTO by_float (k) VALUES (-0.0)
> void
INSERT INTO by_float (k) VALUES (1.5)
> void
INSERT INTO by_float (k) VALUES (-1)
> void
SELECT k, token(k) FROM by_float
> rows (k float | system.token(k) bigint)
>   0 | -3485513579396041028
>   -1 | -2550197957154522585
>   -0 | -420533958509279465
>   1.5 | 731613433076368549

CREATE TABLE of_double (k int, c double, v double, PRIMARY KEY (k, c))
> schema CREATED TABLE cql_numbers.of_double
INSERT INTO of_double (k, c, v) VALUES (0, 0, 0)
> void
INSERT INTO of_double (k, c, v) VALUES (0, -0.0, -0.0)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 0.1, 0.1)
> void
INSERT INTO of_double (k, c, v) VALUES (0, -7, -7)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 1.7976931348623157e308, 1.7976931348623157e308)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 4.9e-324, 4.9e-324)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 1e7, 1e7)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 9999999, 9999999)
> void
INSERT INTO of_double (k, c, v) VALUES (0, 0.0001, 0.0001)
> void
INSERT INTO of_double (k, c, v) VALUES (0, nan, nan)
> void
INSERT INTO of_double (k, c, v) VALUES (0, infinity, infinity)
> void
INSERT INTO of_double (k, c, v) VALUES (0, -INFINITY, -INFINITY)
> void
UPDATE of_double SET v = '0.1' WHERE k = 1 AND c = 0
> error 0x2200 invalid
UPDATE of_double SET v = 0x00 WHERE k = 1 AND c = 0
> error 0x2200 invalid
SELECT c, v FROM of_double WHERE k = 0
> rows (c double | v double)
>   -Inf | -Inf
>   -7 | -7
>   -0 | -0
>   0 | 0
>   5e-324 | 5e-324
>   0.0001 | 0.0001
>   0.1 | 0.1
>   9.999999e+06 | 9.999999e+06
>   1e+07 | 1e+07
>   1.7976931348623157e+308 | 1.7976931348623157e+308
>   +Inf | +Inf
>   NaN | NaN
@page 2
SELECT c FROM of_double WHERE k = 0 AND c >= -0.0 ORDER BY c DESC
> rows (c double)
>   NaN
>   +Inf
>   1.7976931348623157e+308
>   1e+07
>   9.999999e+06
>   0.1
>   0.0001
>   5e-324
>   0
>   -0
SELECT c FROM of_double WHERE v < -0.0 ALLOW FILTERING
> rows (c double)
>   -Inf
>   -7
SELECT min(v), max(v), count(v) FROM of_double WHERE k = 0
> rows (system.min(v) double | system.max(v) double | system.count(v) bigint)
>   -Inf | NaN | 12
SELECT toJson(v) FROM of_double WHERE k = 0
> rows (system.tojson(v) text)
>   'null'
>   '-7.0'
>   '-0.0'
>   '0.0'
>   '4.9E-324'
>   '1.0E-4'
>   '0.1'
>   '9999999.0'
>   '1.0E7'
>   '1.7976931348623157E308'
>   'null'
>   'null'
SELECT CAST(v AS text) FROM of_double WHERE k = 0
> rows (cast(v as text) text)
>   '-Infinity'
>   '-7.0'
>   '-0.0'
>   '0.0'
>   '4.9E-324'
>   '1.0E-4'
>   '0.1'
>   '9999999.0'
>   '1.0E7'
>   '1.7976931348623157E308'
>   'Infinity'
>   'NaN'
CREATE TABLE by_double (k double PRIMARY KEY)
> schema CREATED TABLE cql_numbers.by_double
INSERT INTO by_double (k) VALUES (0)
> void
INSERT INTO by_double (k) VALUES (-0.0)
> void
INSERT INTO by_double (k) VALUES (0.1)
> void
INSERT INTO by_double (k) VALUES (-7)
> void
SELECT k, token(k) FROM by_double
> rows (k double | system.token(k) bigint)
>   0.1 | -1975584318260838709
>   -7 | -503215131179666488
>   0 | 2945182322382062539
>   -0 | 9204767954415360687
