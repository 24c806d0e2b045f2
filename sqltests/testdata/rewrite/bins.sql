-- Aggregates in bins: keys with many values, and a table with many rows a user. The users lie in two groups, whose
-- columns differ in their values, bounds and scales.
CREATE TABLE people (uid int, few text, city int, model text, spend int, price numeric, day date, big bigint, loose numeric);
INSERT INTO people
SELECT n + CASE WHEN n > 70000 THEN 1000000 ELSE 0 END,
       CASE WHEN n % 97 = 0 THEN 'rare' || n % 5 WHEN n % 9 > 0 THEN 'f' || n % 7 END,
       nullif(n % 301 + CASE WHEN n > 70000 THEN 150 ELSE 0 END, 7),
       'm' || n * 7 % 41,
       nullif(n * 7919::bigint % 30011 - CASE WHEN n > 70000 THEN 9000 ELSE 0 END, 17),
       CASE WHEN n % 11 = 0 THEN NULL WHEN n > 70000 THEN round(n % 50 / 10.0, 1) ELSE round(n * 31 % 29989 / 100.0, 2) END,
       DATE '1950-01-01' + n % 30000,
       n * 40503::bigint % 4000000007 + CASE WHEN n > 70000 THEN 9000000000000000000 ELSE 0 END,
       CASE WHEN n % 2 = 0 THEN n % 40 * 1.0 ELSE n % 80 / 2 * 1.00 END
FROM generate_series(1, 100000) n;
--> INSERT 0 100000

CREATE TABLE flags (uid int, flag boolean, score int);
INSERT INTO flags SELECT n, n % 3 = 0, n % 53 FROM generate_series(2, 80000, 2) n UNION ALL SELECT n, n % 3 = 0, n % 59 FROM generate_series(1070000, 1110000, 3) n;
--> INSERT 0 53334

-- Users have no rows or up to six, and one has more than a block of them.
CREATE TABLE orders (uid int, kind text, shop int, amount int, note text);
INSERT INTO orders
SELECT u + CASE WHEN u > 70000 THEN 1000000 ELSE 0 END, 'k' || (u * 13 + i * i) % 6, nullif((u + i * 37) % 211, 5),
       nullif((u * 613 + i * 7001) % 40009, 3), CASE WHEN i % 2 = 0 THEN 'even' END
FROM generate_series(1, 80000) u, generate_series(1, 6) i WHERE i <= u * 31 % 7
UNION ALL SELECT 30002, CASE WHEN i = 3 THEN 'k0' ELSE 'k1' END, 1, i, NULL FROM generate_series(1, 70000) i;
--> INSERT 0 310004

-- Two keys with many values. The outer query keeps the answer short.
-- @set
SELECT count(*), sum(n), sum(n * coalesce(city, -1) * length(model)), sum(n * n), count(city)
FROM (SELECT city, model, count(*) n FROM people JOIN flags USING (uid) GROUP BY 1, 2) t;
--> count int8 | sum numeric | sum numeric | sum numeric | count int8
--> 17335 | 45000 | 22722062 | 138990 | 17294

-- @set
SELECT city % 4, few, score % 2, count(*) FROM people JOIN flags USING (uid) WHERE few IS NULL OR few < 'f2' GROUP BY 1, 2, 3;
--> ?column? int4 | few text | ?column? int4 | count int8
--> 0 | NULL | 0 | 497
--> 0 | NULL | 1 | 476
--> 0 | f0 | 0 | 762
--> 0 | f0 | 1 | 728
--> 0 | f1 | 0 | 738
--> 0 | f1 | 1 | 718
--> 1 | NULL | 0 | 486
--> 1 | NULL | 1 | 471
--> 1 | f0 | 0 | 711
--> 1 | f0 | 1 | 670
--> 1 | f1 | 0 | 754
--> 1 | f1 | 1 | 729
--> 2 | NULL | 0 | 490
--> 2 | NULL | 1 | 471
--> 2 | f0 | 0 | 754
--> 2 | f0 | 1 | 735
--> 2 | f1 | 0 | 712
--> 2 | f1 | 1 | 675
--> 3 | NULL | 0 | 481
--> 3 | NULL | 1 | 464
--> 3 | f0 | 0 | 683
--> 3 | f0 | 1 | 668
--> 3 | f1 | 0 | 757
--> 3 | f1 | 1 | 728
--> NULL | NULL | 0 | 7
--> NULL | NULL | 1 | 5
--> NULL | f0 | 0 | 51
--> NULL | f0 | 1 | 51

-- Measures of sliced and coded columns by a coded key.
-- @set
SELECT city % 5, count(*), count(DISTINCT uid), avg(spend), sum(price), min(day), max(spend), min(score), sum(score), count(price)
FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | count int8 | count int8 | avg numeric | sum numeric | min date | max int4 | min int4 | sum int8 | count int8
--> 0 | 9119 | 9119 | 12999.312205285667 | 969080.32 | 1950-01-05 | 30006 | 0 | 243251 | 8292
--> 1 | 8970 | 8970 | 13008.722934552347 | 951565.42 | 1950-01-01 | 30009 | 0 | 239196 | 8154
--> 2 | 8855 | 8855 | 12972.666403162055 | 936311.51 | 1950-01-02 | 30008 | 0 | 236101 | 8051
--> 3 | 8970 | 8970 | 13011.306611662393 | 952566.29 | 1950-01-03 | 30007 | 0 | 239207 | 8154
--> 4 | 8970 | 8970 | 13008.313266443701 | 952874.99 | 1950-01-05 | 30010 | 0 | 239174 | 8154
--> NULL | 116 | 116 | 14996.767241379310 | 15788.75 | 1950-11-05 | 29968 | 0 | 3034 | 105

-- @set
SELECT city % 3, sum(spend) FILTER (WHERE flag), count(*) FILTER (WHERE few = 'f1' OR score > 40), max(price) FILTER (WHERE city = 9 AND spend > 0)
FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | sum int8 | count int8 | max numeric
--> 0 | 59135983 | 5115 | 297.66
--> 1 | 57178255 | 5143 | NULL
--> 2 | 58233861 | 5073 | NULL
--> NULL | 567290 | 27 | NULL

-- Sums that 64 bits do not hold, and numerics that are equal but print differently.
-- @set
SELECT city % 2, sum(big), min(big), max(big) FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | sum numeric | min int8 | max int8
--> 0 | 45153000041345884550377 | 81006 | 9000000003999995274
--> 1 | 44847000040879785189521 | 12231906 | 9000000003999873765
--> NULL | 164080407204 | 12474924 | 2816497614

-- @set
SELECT loose, score % 2, count(*) FROM people JOIN flags USING (uid) WHERE uid % 40 IN (2, 4) AND uid < 70000 GROUP BY 1, 2;
--> loose numeric | ?column? int4 | count int8
--> 2.0 | 0 | 892
--> 2.0 | 1 | 858
--> 4.0 | 0 | 892
--> 4.0 | 1 | 858

-- @set
SELECT loose * 0, city % 2, count(*) FROM people WHERE uid % 2 = 1 GROUP BY 1, 2;
--> ?column? numeric | ?column? int4 | count int8
--> 0.00 | 0 | 25066
--> 0.00 | 1 | 24817
--> 0.00 | NULL | 117

-- Expressions of sliced columns, and such a column itself.
-- @set
SELECT spend / 5000, count(*), sum(city) FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | count int8 | sum int8
--> 0 | 9163 | 1873778
--> 1 | 7498 | 1373765
--> 2 | 7494 | 1373063
--> 3 | 7498 | 1373529
--> 4 | 6166 | 973975
--> 5 | 5831 | 873875
--> 6 | 13 | 1824
--> -1 | 1335 | 400617
--> NULL | 2 | 419

-- @set
SELECT floor(price / 100), count(*) FROM people JOIN flags USING (uid) GROUP BY 1;
--> floor numeric | count int8
--> 0 | 19795
--> 1 | 10569
--> 2 | 10546
--> NULL | 4090

-- @set
SELECT extract(year FROM day)::int / 20, flag, count(*) FROM people JOIN flags USING (uid) GROUP BY 1, 2;
--> ?column? int4 | flag bool | count int8
--> 97 | f | 4868
--> 97 | t | 1826
--> 98 | f | 9422
--> 98 | t | 3494
--> 99 | f | 7305
--> 99 | t | 2434
--> 100 | f | 7305
--> 100 | t | 2436
--> 101 | f | 4434
--> 101 | t | 1476

-- @set
SELECT count(*), sum(n * spend), max(n) FROM (SELECT spend, count(*) n FROM people JOIN flags USING (uid) GROUP BY 1) t;
--> count int8 | sum numeric | max int8
--> 33013 | 585211529 | 3

-- A key fails only if a row that passes has the value.
-- @set
SELECT 10000 / (spend - 17) / 5000, count(*) FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | count int8
--> 0 | 44992
--> 1 | 2
--> 2 | 1
--> -1 | 1
--> -2 | 2
--> NULL | 2

-- @set
SELECT 100 / (city - 20) / 50, model < 'm2', sum(spend) FROM people JOIN flags USING (uid) WHERE city <> 20 GROUP BY 1, 2;
--> ?column? int4 | ?column? bool | sum int8
--> 0 | f | 406275830
--> 0 | t | 168370188
--> 1 | f | 1275052
--> 1 | t | 501208
--> 2 | f | 1284370
--> 2 | t | 501014
--> -1 | f | 1283822
--> -1 | t | 507710
--> -2 | f | 1217417
--> -2 | t | 501408

SELECT 100 / (city - 20), sum(spend) FROM people JOIN flags USING (uid) GROUP BY 1;
--> ERROR 22012: division by zero

-- A missing row is one of NULLs.
-- @set
SELECT coalesce(city % 2, -1), score % 2, count(*), sum(spend), count(spend)
FROM flags LEFT JOIN people ON people.uid = flags.uid AND few <> 'f3' GROUP BY 1, 2;
--> coalesce int4 | ?column? int4 | count int8 | sum int8 | count int8
--> 0 | 0 | 9082 | 116497511 | 9081
--> 0 | 1 | 8758 | 111997766 | 8758
--> 1 | 0 | 8867 | 112861146 | 8866
--> 1 | 1 | 8527 | 109389224 | 8527
--> -1 | 0 | 9215 | 763392 | 51
--> -1 | 1 | 8885 | 765620 | 53

-- Many rows a user.
-- @set
SELECT kind, count(DISTINCT uid) FROM orders JOIN flags USING (uid) WHERE flag GROUP BY 1;
--> kind text | count int8
--> k0 | 1666
--> k1 | 10000
--> k3 | 6666
--> k4 | 8333

-- @set
SELECT kind < 'k4', left(kind, 1), count(DISTINCT uid) FROM orders JOIN flags USING (uid) GROUP BY 1, 2;
--> ?column? bool | left text | count int8
--> f | k | 27619
--> t | k | 30954

-- @set
SELECT translate(kind, '123', '000'), count(DISTINCT uid) FROM orders JOIN flags USING (uid) GROUP BY 1;
--> translate text | count int8
--> k0 | 30954
--> k4 | 11190
--> k5 | 19286

-- @set
SELECT kind, count(DISTINCT uid), count(*), avg(amount), min(shop), max(amount), count(note) FROM orders JOIN flags USING (uid) GROUP BY 1;
--> kind text | count int8 | count int8 | avg numeric | min int4 | max int4 | count int8
--> k0 | 10000 | 15000 | 19999.492333333333 | 0 | 40007 | 14999
--> k1 | 17858 | 91189 | 31515.174966278827 | 0 | 70000 | 238
--> k2 | 12620 | 18810 | 20001.352278164708 | 0 | 40008 | 16905
--> k3 | 16666 | 19999 | 19999.736473647365 | 0 | 40008 | 0
--> k4 | 11190 | 16190 | 19996.464883562913 | 0 | 40004 | 15238
--> k5 | 19286 | 23810 | 20006.451215926750 | 0 | 40007 | 1905

-- @set
SELECT shop % 3, city % 2, count(DISTINCT uid), sum(spend), count(*) FILTER (WHERE flag), count(DISTINCT uid) FILTER (WHERE amount > 30000 AND kind = 'k1')
FROM orders JOIN people USING (uid) JOIN flags USING (uid) WHERE kind <> 'k2' GROUP BY 1, 2;
--> ?column? int4 | ?column? int4 | count int8 | sum int8 | count int8 | count int8
--> 0 | 0 | 12046 | 235740307 | 5921 | 863
--> 0 | 1 | 11932 | 231403504 | 5855 | 927
--> 1 | 0 | 12009 | 232573724 | 5861 | 903
--> 1 | 1 | 11838 | 1540839658 | 5762 | 862
--> 2 | 0 | 12007 | 230168329 | 5849 | 880
--> 2 | 1 | 11701 | 223371881 | 5585 | 844
--> NULL | 0 | 233 | 3487266 | 84 | 10
--> NULL | 1 | 223 | 3302354 | 81 | 11

-- @set
SELECT amount / 20000, count(*), count(*) FILTER (WHERE amount > score * 500) FROM orders JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | count int8 | count int8
--> 0 | 77502 | 40104
--> 1 | 77466 | 75141
--> 2 | 20025 | 20025
--> 3 | 10001 | 10001
--> NULL | 4 | 0

-- @set
SELECT flag, count(*), count(DISTINCT uid) FROM orders JOIN flags USING (uid) WHERE shop < 100 GROUP BY 1;
--> flag bool | count int8 | count int8
--> f | 107539 | 18780
--> t | 16415 | 8212

-- @set
SELECT count(*), sum(amount) FROM orders WHERE uid IN (SELECT uid FROM flags WHERE score = 4);
--> count int8 | sum int8
--> 72154 | 2493010212

-- @set
SELECT count(DISTINCT uid), sum(DISTINCT uid) FROM flags WHERE uid IN (SELECT uid FROM orders WHERE kind = 'k0' AND amount < 9000);
--> count int8 | sum int8
--> 3379 | 118270452

-- @set
SELECT count(*) FROM flags WHERE uid IN (SELECT uid FROM orders WHERE amount = 65000 AND kind = 'k1');
--> count int8
--> 1

-- @set
SELECT count(*) FROM flags WHERE uid IN (SELECT uid FROM orders WHERE amount % 10 = shop % 10);
--> count int8
--> 10774

-- @set
SELECT n, count(*) FROM (SELECT uid, count(*) n FROM orders WHERE kind <> 'k3' GROUP BY uid) t JOIN flags USING (uid) GROUP BY 1;
--> n int8 | count int8
--> 1 | 5475
--> 2 | 7144
--> 3 | 7143
--> 4 | 5476
--> 5 | 3809
--> 6 | 2143
--> 70000 | 1

-- @set
SELECT count(*) FROM (SELECT uid FROM orders WHERE uid IN (SELECT uid FROM flags WHERE flag) GROUP BY uid HAVING count(*) >= 3) t;
--> count int8
--> 6666

-- A column that is searched often gets a bitmap for each value.
CREATE TABLE brands AS SELECT n AS uid, CASE WHEN n % 16 = 0 THEN 50 ELSE n % 101 END AS brand FROM generate_series(1, 131000) n;
--> SELECT 131000

-- @set
SELECT count(*) FILTER (WHERE brand = 0), count(*) FILTER (WHERE brand = 1), count(*) FILTER (WHERE brand = 2), count(*) FILTER (WHERE brand = 3),
       count(*) FILTER (WHERE brand = 4), count(*) FILTER (WHERE brand = 5), count(*) FILTER (WHERE brand = 6), count(*) FILTER (WHERE brand = 100),
       count(*) FILTER (WHERE brand = 50), count(*) FILTER (WHERE brand IN (49, 50)), count(*) FILTER (WHERE brand BETWEEN 60 AND 90)
FROM brands JOIN flags USING (uid);
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 347 | 346 | 347 | 347 | 348 | 347 | 347 | 347 | 5346 | 5692 | 10742

-- @set
SELECT count(*) FILTER (WHERE city = 0), count(*) FILTER (WHERE city = 1), count(*) FILTER (WHERE city = 2), count(*) FILTER (WHERE city = 160),
       count(*) FILTER (WHERE city = 161), count(*) FILTER (WHERE city = 162), count(*) FILTER (WHERE city = 163), count(*) FILTER (WHERE city = 164)
FROM people JOIN flags USING (uid);
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 116 | 116 | 117 | 150 | 150 | 150 | 149 | 151

-- @set
SELECT count(*) FILTER (WHERE city = 0), count(*) FILTER (WHERE city = 150), count(*) FILTER (WHERE city IN (3, 200, 450)), count(*) FILTER (WHERE city <> 170),
       count(*) FILTER (WHERE city NOT IN (0, 290)), count(*) FILTER (WHERE city BETWEEN 160 AND 180), count(*) FILTER (WHERE city > 200),
       count(*) FILTER (WHERE city = 300), count(*) FILTER (WHERE city = 299 OR city IS NULL)
FROM people JOIN flags USING (uid);
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 116 | 150 | 300 | 44734 | 44619 | 3141 | 19900 | 149 | 265

-- Eight groups, so that a worker meets several: the bounds of spread widen and those of rising move, code gains values, and
-- each group's cost has its own scale. Half of the rows have one code.
CREATE TABLE groups (uid int, spread int, rising int, code int, cost numeric, unset int, note text);
INSERT INTO groups
SELECT g * 1048576 + n, n * 7 % (3000 + 200 * g) - 100 * g, g * 20000 + n, CASE WHEN n % 2 = 0 THEN 5 ELSE n / 2 % (40 + 9 * g) END,
       round(n % 70 / 7.0, g % 3), NULL, md5(n::text)
FROM generate_series(0, 7) g, generate_series(1, 5000) n;
--> INSERT 0 40000

-- @set
SELECT spread / 500, count(*), sum(spread), sum(cost), max(unset) FROM groups WHERE uid IN (SELECT uid FROM groups WHERE code <> 7) GROUP BY 1;
--> ?column? int4 | count int8 | sum int8 | sum numeric | max int4
--> 0 | 8956 | 733102 | 44130.32 | NULL
--> 1 | 5536 | 4141199 | 27124.21 | NULL
--> 2 | 5459 | 6820570 | 26856.16 | NULL
--> 3 | 5456 | 9544003 | 26853.82 | NULL
--> 4 | 5357 | 12047149 | 26333.74 | NULL
--> 5 | 5234 | 14388089 | 25771.81 | NULL
--> 6 | 3021 | 9681517 | 14670.06 | NULL
--> 7 | 309 | 1106462 | 1968.4 | NULL
--> -1 | 362 | -210379 | 1293.73 | NULL

-- @set
SELECT rising / 30000, code / 50, unset, count(*), max(rising) FROM groups WHERE uid IN (SELECT uid FROM groups WHERE code <> 7) GROUP BY 1, 2, 3;
--> ?column? int4 | ?column? int4 | unset int4 | count int8 | max int4
--> 0 | 0 | NULL | 9886 | 25000
--> 1 | 0 | NULL | 4613 | 45000
--> 1 | 1 | NULL | 344 | 44987
--> 2 | 0 | NULL | 8450 | 85000
--> 2 | 1 | NULL | 1479 | 84999
--> 3 | 0 | NULL | 3955 | 105000
--> 3 | 1 | NULL | 1015 | 104929
--> 4 | 0 | NULL | 7526 | 145000
--> 4 | 1 | NULL | 2350 | 144937
--> 4 | 2 | NULL | 72 | 144943

-- Bins leave these to the rows: too many of them for so few users, a column that is not coded, and a key from two columns.
-- @set
SELECT count(*), sum(n * spread), sum(n * code) FROM (SELECT spread, code, count(*) n FROM groups WHERE uid IN (SELECT uid FROM groups WHERE code = 9) GROUP BY 1, 2) t;
--> count int8 | sum numeric | sum numeric
--> 238 | 467168 | 2790

-- @set
SELECT note < '8', left(note, 1) || '' IN ('a'), ascii(note) / 50, sum(spread) FROM groups WHERE uid IN (SELECT uid FROM groups WHERE code <> 7) GROUP BY 1, 2, 3;
--> ?column? bool | ?column? bool | ?column? int4 | sum int8
--> f | f | 1 | 14191821
--> f | f | 2 | 11370131
--> f | t | 1 | 3755328
--> t | f | 0 | 7635626
--> t | f | 1 | 21298806

-- @set
SELECT CASE WHEN flag THEN city % 2 ELSE 7 END, sum(spend) FROM people JOIN flags USING (uid) GROUP BY 1;
--> case int4 | sum int8
--> 0 | 88011275
--> 1 | 86536824
--> 7 | 410096140
--> NULL | 567290

-- @set
SELECT kind, count(*) FILTER (WHERE shop = 1 OR flag) FROM orders JOIN flags USING (uid) GROUP BY 1;
--> kind text | count int8
--> k0 | 1729
--> k1 | 83369
--> k2 | 89
--> k3 | 6729
--> k4 | 13347
--> k5 | 112

-- @set
SELECT count(*) FILTER (WHERE code = 0), count(*) FILTER (WHERE code = 1), count(*) FILTER (WHERE code = 2), count(*) FILTER (WHERE code = 3),
       count(*) FILTER (WHERE code = 4), count(*) FILTER (WHERE code = 5), count(*) FILTER (WHERE code = 6), count(*) FILTER (WHERE code = 100)
FROM groups WHERE uid IN (SELECT uid FROM groups WHERE spread > 0);
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 288 | 287 | 287 | 288 | 288 | 18438 | 287 | 24

-- Columns that are patched, since their encodings can take the new values.
BEGIN;
UPDATE people SET city = 160, spend = 20 WHERE uid % 1000 = 3;
--> UPDATE 100
UPDATE people SET city = NULL, spend = NULL WHERE uid % 1000 = 4;
--> UPDATE 100
DELETE FROM people WHERE uid % 1000 = 5;
--> DELETE 100

-- @set
SELECT sum(city * users), sum(city * total), sum(users) FILTER (WHERE city IS NULL)
FROM (SELECT city, count(*) AS users, sum(spend) AS total FROM people JOIN flags USING (uid) GROUP BY 1) bars;
--> sum numeric | sum numeric | sum numeric
--> 8226741 | 96465865316 | 196
ROLLBACK;

-- The same ways, with rows deleted and rows outside the base segments.
DELETE FROM orders WHERE amount % 13 = 0 AND uid < 9000;
--> DELETE 2078
INSERT INTO orders SELECT n, 'k9', 500, n, NULL FROM generate_series(9000, 9100) n;
--> INSERT 0 101
UPDATE people SET city = 1000, spend = -70000 WHERE uid % 1000 = 2;
--> UPDATE 100
INSERT INTO flags VALUES (4, true, 1), (NULL, true, 1);
--> INSERT 0 2

-- @set
SELECT kind, count(DISTINCT uid) FROM orders JOIN flags USING (uid) WHERE flag GROUP BY 1;
--> kind text | count int8
--> k0 | 1649
--> k1 | 9936
--> k2 | 1
--> k3 | 6601
--> k4 | 8299
--> k5 | 1
--> k9 | 17

-- @set
SELECT kind, count(*), count(DISTINCT uid), sum(amount), sum(spend) FROM orders JOIN people USING (uid) JOIN flags USING (uid) GROUP BY 1;
--> kind text | count int8 | count int8 | sum int8 | sum int8
--> k0 | 14851 | 9950 | 296973369 | 220178350
--> k1 | 90990 | 17725 | 2869796997 | -4598926806
--> k2 | 18665 | 12573 | 373346195 | 242903950
--> k3 | 19802 | 16535 | 396029471 | 293954230
--> k4 | 16041 | 11140 | 320758692 | 227487961
--> k5 | 23614 | 19154 | 472410996 | 316060810
--> k9 | 51 | 51 | 461550 | 704344

-- @set
SELECT city % 3, avg(spend), count(*) FILTER (WHERE city = 160) FROM people JOIN flags USING (uid) GROUP BY 1;
--> ?column? int4 | avg numeric | count int8
--> 0 | 13006.8327039024713443 | 0
--> 1 | 12549.3938109653548604 | 150
--> 2 | 12991.6289447236180905 | 0
--> NULL | 14996.767241379310 | 0

-- @set
SELECT n, count(*) FROM (SELECT uid, count(*) n FROM orders GROUP BY uid) t GROUP BY 1;
--> n int8 | count int8
--> 1 | 11527
--> 2 | 11583
--> 3 | 11526
--> 4 | 11524
--> 5 | 11322
--> 6 | 10992
--> 7 | 14
--> 70000 | 1

-- Values collected in bitmaps, by several keys.
-- @pgvenn
CREATE VIEW collected AS
SELECT few, rb_cardinality(rb_build_agg(spend)) AS members FROM people WHERE uid IN (SELECT uid FROM flags WHERE flag) AND few < 'g' GROUP BY 1;

-- @postgres
CREATE VIEW collected AS
SELECT few, count(DISTINCT spend) AS members FROM people WHERE uid IN (SELECT uid FROM flags WHERE flag) AND few < 'g' GROUP BY 1;

-- @set
SELECT few, members::int FROM collected;
--> few text | members int4
--> f0 | 1098
--> f1 | 1095
--> f2 | 1099
--> f3 | 1100
--> f4 | 1099
--> f5 | 1098
--> f6 | 1100

-- Bins decline these, and the rows are fetched: too many combinations, a computed argument, and mixed scales.
-- @set
SELECT count(*), sum(n * n) FROM (SELECT spend, day, city, count(*) n FROM people JOIN flags USING (uid) GROUP BY 1, 2, 3) t;
--> count int8 | sum numeric
--> 44950 | 45149

-- @set
SELECT sum(s * coalesce(city, -1)) FROM (SELECT city, sum(spend * 2) s FROM people JOIN flags USING (uid) GROUP BY 1) t;
--> sum numeric
--> 181812289766

-- @set
SELECT sum(s * coalesce(city, -1)) FROM (SELECT city, sum(loose) s FROM people JOIN flags USING (uid) GROUP BY 1) t;
--> sum numeric
--> 157523739.00

-- A key that fails on NULL alone, where no row that is counted has one.
-- @set
SELECT count(*), sum(k * n) FROM (
    SELECT 100000 / coalesce(city + 1, 0) k, model, count(*) n FROM people JOIN flags USING (uid) WHERE city > 0 GROUP BY 1, 2) t;
--> count int8 | sum numeric
--> 16260 | 63614786

-- Values of four bytes, read so often that they are kept unpacked, and then changed.
CREATE TABLE totals AS SELECT n uid, n % 300 shop, n * 40503::bigint % 4000000007 cents FROM generate_series(1, 99000) n;
--> SELECT 99000

CREATE VIEW by_shop AS SELECT shop, sum(cents) s, min(cents) least, count(*) n FROM totals JOIN flags USING (uid) GROUP BY 1;

SELECT sum(s * shop), sum(least), sum(n) FROM by_shop UNION ALL SELECT sum(s), max(least), max(n) FROM by_shop
UNION ALL SELECT max(s), min(least), min(n) FROM by_shop UNION ALL SELECT min(s), count(least), count(n) FROM by_shop;
--> sum numeric | sum numeric | sum numeric
--> 430434777696 | 150 | 150
--> 433653470100 | 81006 | 266
--> 64806420282012 | 12150900 | 268
--> 9652274588493048 | 917392950 | 40001

-- @set
SELECT sum(s * shop), sum(least), sum(n) FROM by_shop;
--> sum numeric | sum numeric | sum numeric
--> 9652274588493048 | 917392950 | 40001

UPDATE totals SET cents = cents / 2 WHERE uid % 1000 = 0;
--> UPDATE 99

-- @set
SELECT sum(s * shop), sum(least), sum(n) FROM by_shop;
--> sum numeric | sum numeric | sum numeric
--> 9645603744393048 | 917392950 | 40001
