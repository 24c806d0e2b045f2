-- Overflow at each width.
-- @message
SELECT 32767::int2 + 1::int2;
--> ERROR 22003: smallint out of range
-- @message
SELECT 2147483647 + 1;
--> ERROR 22003: integer out of range
-- @message
SELECT 4294967296 * 4294967296;
--> ERROR 22003: bigint out of range
SELECT (-9223372036854775807 - 1) / -1;
--> ERROR 22003: bigint out of range
SELECT abs(-2147483647 - 1);
--> ERROR 22003: integer out of range
SELECT (-9223372036854775807 - 1) % -1, -4294967296 * 2147483648, 32767::int2 + 1, -7 / 2, -7 % 2;
--> ?column? int8 | ?column? int8 | ?column? int4 | ?column? int4 | ?column? int4
--> 0 | -9223372036854775808 | 32768 | -3 | -1
SELECT 1e308::float8 * 10;
--> ERROR 22003: value out of range: overflow
SELECT 1e-308::float8 * 1e-308::float8;
--> ERROR 22003: value out of range: underflow
SELECT 3e38::float4 + 3e38::float4;
--> ERROR 22003: value out of range: overflow

-- A NULL's slot holds zero, which must not be divided by or overflow.
SELECT a / b, a % b, a::float8 / b, a::numeric / b, b - (-2147483647 - 1) FROM (VALUES (6, NULL), (NULL, NULL), (7, -2)) t(a, b);
--> ?column? int4 | ?column? int4 | ?column? float8 | ?column? numeric | ?column? int4
--> -3 | 1 | -3.5 | -3.5000000000000000 | 2147483646
--> NULL | NULL | NULL | NULL | NULL
--> NULL | NULL | NULL | NULL | NULL
SELECT a / b FROM (VALUES (NULL::int, 0), (4, 2)) t(a, b);
--> ?column? int4
--> 2
--> NULL
SELECT a / b FROM (VALUES (1, 0), (4, 2)) t(a, b);
--> ERROR 22012: division by zero

SELECT round(0.5), round(0.5::float8), round(-1.5::float8), round(1234.5, -2), round(1.5, 4), trunc(-1234.56, -1), ceil(-0.5::float8);
--> round numeric | round float8 | round float8 | round numeric | round numeric | trunc numeric | ceil float8
--> 1 | 0 | -2 | 1200 | 1.5000 | -1230 | -0
SELECT 1 << 32, 1 << 31, 1::int2 << 15, 1::int2 << 16, 1::int8 << 64, -8 >> 1, 1 << -1;
--> ?column? int4 | ?column? int4 | ?column? int2 | ?column? int2 | ?column? int8 | ?column? int4 | ?column? int4
--> 1 | -2147483648 | -32768 | 0 | 1 | -4 | -2147483648
SELECT power(1.1::float8, 100), exp(10::float8), ln(10::float8), log(1000::float8), cbrt(27), sin(100), power(2, -1074);
--> power float8 | exp float8 | ln float8 | log float8 | cbrt float8 | sin float8 | power float8
--> 13780.61233982238 | 22026.465794806718 | 2.302585092994046 | 3 | 3.0000000000000004 | -0.5063656411097588 | 5e-324
SELECT x, sind(x), cosd(x), tand(x), cotd(x) FROM generate_series(-90, 360, 45) x ORDER BY x;
--> x int4 | sind float8 | cosd float8 | tand float8 | cotd float8
--> -90 | -1 | 0 | -Infinity | 0
--> -45 | -0.7071067811865475 | 0.7071067811865475 | -1 | -1
--> 0 | 0 | 1 | 0 | Infinity
--> 45 | 0.7071067811865475 | 0.7071067811865475 | 1 | 1
--> 90 | 1 | 0 | Infinity | 0
--> 135 | 0.7071067811865475 | -0.7071067811865475 | -1 | -1
--> 180 | 0 | -1 | 0 | -Infinity
--> 225 | -0.7071067811865475 | -0.7071067811865475 | 1 | 1
--> 270 | -1 | 0 | -Infinity | 0
--> 315 | -0.7071067811865475 | 0.7071067811865475 | -1 | -1
--> 360 | 0 | 1 | 0 | Infinity
SELECT x, width_bucket(x, 0, 10, 4), width_bucket(x::numeric, 10, 0, 4), width_bucket(x, ARRAY[0, 5, 5, 9]) FROM unnest(ARRAY[-1, 0, 5, 9, 10]) x ORDER BY x;
--> x int4 | width_bucket int4 | width_bucket int4 | width_bucket int4
--> -1 | 0 | 5 | 0
--> 0 | 1 | 5 | 1
--> 5 | 3 | 3 | 3
--> 9 | 4 | 1 | 4
--> 10 | 5 | 1 | 4
SELECT x, pg_size_pretty(x), pg_size_pretty(-x::numeric) FROM unnest(ARRAY[0, 10239, 10240, 10485247, 10485248, 9223372036854775807]) x ORDER BY x;
--> x int8 | pg_size_pretty text | pg_size_pretty text
--> 0 | 0 bytes | 0 bytes
--> 10239 | 10239 bytes | -10239 bytes
--> 10240 | 10 kB | -10 kB
--> 10485247 | 10239 kB | -10239 kB
--> 10485248 | 10 MB | -10 MB
--> 9223372036854775807 | 8192 PB | -8192 PB

SELECT count(*), min(x), max(x) FROM generate_series(9223372036854771712, 9223372036854775807) x;
--> count int8 | min int8 | max int8
--> 4096 | 9223372036854771712 | 9223372036854775807
SELECT count(*), min(x) FROM generate_series(2049, 1, -1) x;
--> count int8 | min int4
--> 2049 | 1
SELECT generate_series(-9223372036854775807 - 1, 9223372036854775807, 9223372036854775807);
--> generate_series int8
--> 9223372036854775806
--> -1
--> -9223372036854775808
SELECT generate_series(1, 2, 0);
--> ERROR 22023: step size cannot equal zero

-- A seed repeats PostgreSQL's sequence.
SELECT setseed(0.42);
--> setseed oid:2278
--> ""
SELECT random() FROM generate_series(1, 3);
--> random float8
--> 0.3624706633115564
--> 0.742944875302392
--> 0.9366048963090146

-- Hold-outs depend on these values. Texts of each length reach every branch of the hash.
SELECT n, hashtext(left('the quick brown fox jumps é', n)), hashtextextended(right('the quick brown fox jumps é', n), n - 3) FROM generate_series(0, 27) n ORDER BY n;
--> n int4 | hashtext int4 | hashtextextended int8
--> 0 | -1477818771 | -243987137913634625
--> 1 | -1881210152 | 6537694355546635428
--> 2 | -1444241630 | -1114792430263297695
--> 3 | 600074762 | -5733189014510327890
--> 4 | 7913492 | -1472901556491265336
--> 5 | 1149411084 | -7585252175805026529
--> 6 | 1697403352 | 5062616014202036041
--> 7 | -1628164279 | 203398720529540616
--> 8 | -1094783329 | -3449081633457679750
--> 9 | -1729394027 | 5936364046618372355
--> 10 | 1889871343 | 8811167376654049032
--> 11 | -1908858520 | -4745762885484993464
--> 12 | 1889281494 | 1873115286877509852
--> 13 | 46570034 | 1196362269959860223
--> 14 | 1844197808 | 3591819647540761794
--> 15 | -699650311 | 7625989640387380201
--> 16 | -1108778844 | 4207167836958321166
--> 17 | -1195212318 | -3048483388855507840
--> 18 | 1943249779 | -6082831456476741198
--> 19 | -716906088 | -5943920458602760464
--> 20 | -788383395 | 4515399376558046516
--> 21 | 177345300 | 9052928536109937363
--> 22 | -577128545 | -7756617197623109983
--> 23 | 1822420587 | 6108141545112375309
--> 24 | 1714565059 | -8024921561600140410
--> 25 | 84238858 | 6830545338163960676
--> 26 | -805606539 | 7739670439937401387
--> 27 | -1341978159 | -3764062406637966663
SELECT x, hashint8(x), hashint8extended(x, -1) FROM unnest(ARRAY[0, 1, -1, 2147483648, -2147483649, 9223372036854775807]) x ORDER BY x;
--> x int8 | hashint8 int4 | hashint8extended int8
--> -2147483649 | -96758253 | 8384907054876656385
--> -1 | 385747274 | 6481520839006961279
--> 0 | -272711505 | -4140905993450701875
--> 1 | -1905060026 | 1505930170527472848
--> 2147483648 | -1524351049 | 6110074166949006181
--> 9223372036854775807 | -1524351049 | 6110074166949006181
