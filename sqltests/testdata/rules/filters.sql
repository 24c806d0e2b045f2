-- Where conditions may not move, and what may not be folded or repeated.
CREATE TABLE t (k int, a int, b int);
CREATE TABLE u (k int, c int, s text);
CREATE TABLE v (k int PRIMARY KEY, d int NOT NULL, n numeric);
INSERT INTO t VALUES (1, 10, 1), (2, 20, 0), (2, NULL, 2), (3, 30, NULL), (NULL, 10, 3), (5, 0, 5);
--> INSERT 0 6
INSERT INTO u VALUES (1, 10, 'a'), (1, 11, 'b'), (2, NULL, 'c'), (3, 31, NULL), (4, 0, 'x'), (4, 0, 'y'), (NULL, 10, 'n');
--> INSERT 0 7
INSERT INTO v VALUES (1, 1, 1.0), (2, 2, 1.00), (4, 0, NULL);
--> INSERT 0 3

SELECT k FROM (SELECT k, a / b AS r FROM t WHERE b <> 0) s WHERE r > 3;
--> k int4
--> 1

SELECT k FROM (SELECT k FROM t ORDER BY k LIMIT 2) s WHERE k > 1;
--> k int4
--> 2

SELECT k, r FROM (SELECT k, a, count(*) OVER (PARTITION BY k) AS r FROM t) s WHERE a = 20;
--> k int4 | r int8
--> 2 | 2

SELECT * FROM (SELECT DISTINCT ON (k) k, c FROM u ORDER BY k, c) s WHERE c = 11;
--> k int4 | c int4

SELECT count(*) FROM t HAVING 1 = 0;
--> count int8

SELECT a, count(*) FROM t GROUP BY ROLLUP (a) HAVING a IS NULL;
--> a int4 | count int8
--> NULL | 1
--> NULL | 6

SELECT x FROM (SELECT b AS x FROM t EXCEPT SELECT 0) s WHERE 6 / x > 1;
--> x int4
--> 1
--> 2
--> 3

SELECT count(*) FROM (SELECT DISTINCT k, a FROM t) s;
--> count int8
--> 6

SELECT count(*) FROM (SELECT max(a) FROM t WHERE false) s;
--> count int8
--> 1

SELECT k FROM (SELECT k FROM t WHERE false UNION SELECT k FROM u) s;
--> k int4
--> 1
--> 2
--> 3
--> 4
--> NULL

SELECT CASE WHEN a < 0 THEN 1 / (a - a) ELSE 1 END FROM t WHERE k = 1;
--> case int4
--> 1

-- A volatile expression runs once for each of its own rows.
SELECT bool_and(r = r), count(DISTINCT r) FROM (SELECT random() AS r FROM t) s;
--> bool_and bool | count int8
--> t | 6

SELECT count(DISTINCT r) FROM (SELECT random() AS r) s, t;
--> count int8
--> 1

WITH c AS (SELECT random() AS r FROM t) SELECT count(*) FROM c JOIN c d USING (r);
--> count int8
--> 6

SELECT count(*) BETWEEN 1 AND 999 FROM v, generate_series(1, 1000) WHERE k = 1 AND random() < 0.5;
--> ?column? bool
--> t

SELECT count(DISTINCT (SELECT random() FROM v WHERE v.k = x)) FROM (VALUES (1), (2), (4)) s (x);
--> count int8
--> 3

SELECT set_config('application_name', 'folded', false), current_setting('application_name');
--> set_config text | current_setting text
--> folded | folded
