-- Inputs of many batches and parts, so that every operator crosses their boundaries and merges its workers.
CREATE TABLE big (uid int, k int, s text, n numeric, f float8);
INSERT INTO big SELECT i * 17, nullif(i % 1009, 5), 'a common prefix ' || (i * 7919 % 30011), (i % 5003 - 2500) / 10.0, (i % 7001 - 3500) / 8.0
FROM generate_series(1, 140000) i;
--> INSERT 0 140000

SELECT count(*), count(DISTINCT k), count(DISTINCT s), sum(n), min(s) FROM big;
--> count int8 | count int8 | count int8 | sum numeric | min text
--> 140000 | 1008 | 30011 | -6167.90000000000000000000 | a common prefix 0
SELECT count(*), sum(c * c), sum(d), sum(t) FROM (SELECT count(*) c, count(DISTINCT k % 3) d, sum(n) t FROM big GROUP BY s, k % 2) x;
--> count int8 | sum numeric | sum numeric | sum numeric
--> 60161 | 351814 | 111732 | -6167.90000000000000000000
SELECT k % 2, uid % 3, count(*), count(DISTINCT s), percentile_disc(0.3) WITHIN GROUP (ORDER BY uid) FROM big GROUP BY CUBE (k % 2, uid % 3);
--> ?column? int4 | ?column? int4 | count int8 | count int8 | percentile_disc int4
--> 0 | 0 | 23356 | 16915 | 714051
--> 0 | 1 | 23357 | 16915 | 714085
--> 0 | 2 | 23356 | 16915 | 713915
--> 0 | NULL | 70069 | 30011 | 714017
--> 1 | 0 | 23264 | 16857 | 714000
--> 1 | 1 | 23263 | 16855 | 713932
--> 1 | 2 | 23265 | 16855 | 714068
--> 1 | NULL | 69792 | 30011 | 714000
--> NULL | 0 | 46 | 46 | 686205
--> NULL | 0 | 46666 | 30011 | 714000
--> NULL | 1 | 47 | 47 | 720511
--> NULL | 1 | 46667 | 30011 | 714034
--> NULL | 2 | 46 | 46 | 703358
--> NULL | 2 | 46667 | 30011 | 714017
--> NULL | NULL | 139 | 139 | 703358
--> NULL | NULL | 140000 | 30011 | 714000
SELECT count(*), sum(uid) FROM big WHERE k <> 7 AND 1000 / (k - 7) > 3 AND s LIKE '%1';
--> count int8 | sum int8
--> 3474 | 4118800341

SELECT md5(string_agg(uid::text, ',')) FROM (SELECT uid FROM big ORDER BY s DESC, k NULLS FIRST, uid) x;
--> md5 text
--> 52684f4a362f8cb8bcc0cfd876b05f50
SELECT md5(string_agg(uid::text, ',')) FROM (SELECT uid FROM big ORDER BY round(n, k % 3), f DESC, uid) x;
--> md5 text
--> 46f0e3a0a240283d855aa642a1a7966b
SELECT md5(string_agg(uid::text, ',')) FROM (SELECT uid FROM big WHERE k < 100 ORDER BY ARRAY[k % 5], repeat('x', 80) || s, uid) x;
--> md5 text
--> e8cf6317acc551e94337798b22e6447a
SELECT uid, k FROM big ORDER BY k DESC, s, uid LIMIT 3 OFFSET 2047;
--> uid int4 | k int4
--> 411434 | 995
--> 2023816 | 995
--> 119833 | 995
SELECT uid FROM big ORDER BY uid OFFSET 139998;
--> uid int4
--> 2379983
--> 2380000
SELECT count(*) FROM (SELECT FROM big ORDER BY k / 100 FETCH FIRST 2048 ROWS WITH TIES) x;
--> count int8
--> 13760
SELECT count(*) FROM (SELECT FROM big LIMIT 100001 OFFSET 2048) x;
--> count int8
--> 100001
SELECT sum(uid) FROM (SELECT DISTINCT ON (s) uid FROM big ORDER BY s, uid DESC) x;
--> sum int8
--> 63770824065
SELECT uid FROM big LIMIT -1;
--> ERROR 2201W: LIMIT must not be negative
SELECT uid FROM big OFFSET -1;
--> ERROR 2201X: OFFSET must not be negative

SELECT count(*), count(a.uid), count(b.uid) FROM big a FULL JOIN big b ON a.uid = b.uid * 2 AND a.k < b.k;
--> count int8 | count int8 | count int8
--> 245293 | 140000 | 140000
SELECT count(*), count(b.uid), sum(b.uid) FROM generate_series(0, 4) g LEFT JOIN big b ON b.k % 4 = g AND b.uid > g * 900000;
--> count int8 | count int8 | sum int8
--> 65283 | 65281 | 95100788255
SELECT count(*) FROM generate_series(0, 9) g WHERE NOT EXISTS (SELECT FROM big WHERE uid - 2379994 > g);
--> count int8
--> 4
SELECT count(*) FROM (SELECT s FROM big EXCEPT ALL SELECT s FROM big WHERE k < 500) x;
--> count int8
--> 70640
SELECT count(*) FROM (SELECT s FROM big UNION SELECT k::text FROM big) x;
--> count int8
--> 31020
SELECT count(*) FROM big WHERE (uid + 17 IN (SELECT uid FROM big WHERE k < 10)) OR k = 900;
--> count int8
--> 1387
SELECT count(*), count(a), sum(b), sum(o) FROM ROWS FROM (generate_series(1, 2049), generate_series(1, 5000)) WITH ORDINALITY g(a, b, o);
--> count int8 | count int8 | sum int8 | sum numeric
--> 5000 | 2049 | 12502500 | 12502500
SELECT sum(x.uid) FROM generate_series(1, 30) g, LATERAL (SELECT uid FROM big WHERE k = g ORDER BY n, uid LIMIT 2) x;
--> sum int8
--> 59210643

SELECT count(*) BETWEEN 13000 AND 15000 FROM big TABLESAMPLE bernoulli (10);
--> ?column? bool
--> t
SELECT count(*) BETWEEN 50000 AND 90000 FROM big TABLESAMPLE system (50);
--> ?column? bool
--> t
SELECT (SELECT count(*) FROM big TABLESAMPLE system (100)), (SELECT count(*) FROM big TABLESAMPLE bernoulli (0));
--> count int8 | count int8
--> 140000 | 0
SELECT (SELECT sum(uid) FROM big TABLESAMPLE bernoulli (5) REPEATABLE (7)) = (SELECT sum(uid) FROM big TABLESAMPLE bernoulli (5) REPEATABLE (7));
--> ?column? bool
--> t
SELECT count(*) FROM big TABLESAMPLE system (101);
--> ERROR 2202H: sample percentage must be between 0 and 100
SELECT count(*) FROM big TABLESAMPLE system (1) REPEATABLE (NULL);
--> ERROR 2202G: TABLESAMPLE REPEATABLE parameter cannot be null
