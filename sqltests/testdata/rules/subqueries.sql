-- Correlated subqueries, which run as joins.
CREATE TABLE t (k int, a int, b int);
CREATE TABLE u (k int, c int, s text);
CREATE TABLE v (k int PRIMARY KEY, d int NOT NULL, n numeric);
INSERT INTO t VALUES (1, 10, 1), (2, 20, 0), (2, NULL, 2), (3, 30, NULL), (NULL, 10, 3), (5, 0, 5);
--> INSERT 0 6
INSERT INTO u VALUES (1, 10, 'a'), (1, 11, 'b'), (2, NULL, 'c'), (3, 31, NULL), (4, 0, 'x'), (4, 0, 'y'), (NULL, 10, 'n');
--> INSERT 0 7
INSERT INTO v VALUES (1, 1, 1.0), (2, 2, 1.00), (4, 0, NULL);
--> INSERT 0 3

-- NULLs in IN and NOT IN.
SELECT k, a FROM t WHERE a IN (SELECT c FROM u WHERE u.k = t.k);
--> k int4 | a int4
--> 1 | 10

SELECT k, a FROM t WHERE a NOT IN (SELECT c FROM u WHERE u.k = t.k);
--> k int4 | a int4
--> 3 | 30
--> 5 | 0
--> NULL | 10

SELECT k, a FROM t WHERE (a, b) NOT IN (SELECT c, 1 FROM u WHERE u.k = t.k);
--> k int4 | a int4
--> 2 | 20
--> 2 | NULL
--> 3 | 30
--> 5 | 0
--> NULL | 10

SELECT k, a, a IN (SELECT c FROM u WHERE u.k = t.k) FROM t;
--> k int4 | a int4 | ?column? bool
--> 1 | 10 | t
--> 2 | 20 | NULL
--> 2 | NULL | NULL
--> 3 | 30 | f
--> 5 | 0 | f
--> NULL | 10 | f

SELECT k, a FROM t WHERE NOT EXISTS (SELECT FROM u WHERE u.k = t.k AND t.a > 10);
--> k int4 | a int4
--> 1 | 10
--> 2 | NULL
--> 5 | 0
--> NULL | 10

SELECT k, a FROM t WHERE b = 5 OR EXISTS (SELECT FROM u WHERE u.k = t.k AND c > a);
--> k int4 | a int4
--> 1 | 10
--> 3 | 30
--> 5 | 0

-- An aggregate has a row even for no input.
SELECT k, (SELECT count(*) FROM u WHERE u.k = t.k), (SELECT coalesce(sum(c), -1) + t.b FROM u WHERE u.k = t.k) FROM t;
--> k int4 | count int8 | ?column? int8
--> 1 | 2 | 22
--> 2 | 1 | 1
--> 2 | 1 | -1
--> 3 | 1 | NULL
--> 5 | 0 | 4
--> NULL | 0 | 2

SELECT k FROM t WHERE (SELECT count(c) FROM u WHERE u.k = t.k) = 0;
--> k int4
--> 2
--> 2
--> 5
--> NULL

SELECT k, (SELECT count(*) FROM u WHERE u.k = t.k HAVING count(*) <> 1) FROM t;
--> k int4 | count int8
--> 1 | 2
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | 0
--> NULL | 0

SELECT k, (SELECT count(*) FROM u WHERE u.k = t.k GROUP BY u.k) FROM t;
--> k int4 | count int8
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | 1
--> 5 | NULL
--> NULL | NULL

SELECT k FROM t WHERE EXISTS (SELECT count(*) FROM u WHERE u.k = t.k);
--> k int4
--> 1
--> 2
--> 2
--> 3
--> 5
--> NULL

SELECT k, (SELECT count(*) FROM u WHERE u.k < t.k) FROM t;
--> k int4 | count int8
--> 1 | 0
--> 2 | 2
--> 2 | 2
--> 3 | 3
--> 5 | 6
--> NULL | 0

SELECT k, (SELECT count(*) FROM u WHERE u.k IS NOT DISTINCT FROM t.k) FROM t;
--> k int4 | count int8
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | 1
--> 5 | 0
--> NULL | 1

SELECT n, (SELECT count(*) FROM v w WHERE w.n::text < v.n::text) FROM v;
--> n numeric | count int8
--> 1.0 | 0
--> 1.00 | 1
--> NULL | 0

-- A second row is an error only where the value is read.
SELECT k, (SELECT s FROM u WHERE u.k = t.k) FROM t;
--> ERROR 21000: more than one row returned by a subquery used as an expression

SELECT k, (SELECT s FROM u WHERE u.k = t.k) FROM t WHERE k > 1;
--> k int4 | s text
--> 2 | c
--> 2 | c
--> 3 | NULL
--> 5 | NULL

SELECT k, CASE WHEN k <> 1 THEN (SELECT s FROM u WHERE u.k = t.k) END FROM t;
--> k int4 | case text
--> 1 | NULL
--> 2 | c
--> 2 | c
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT k, (SELECT 7 FROM v WHERE v.k = t.k) FROM t;
--> k int4 | ?column? int4
--> 1 | 7
--> 2 | 7
--> 2 | 7
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

-- No row of t asks for the group that divides by zero.
SELECT k, (SELECT sum(100 / c) FROM u WHERE u.k = t.k) FROM t;
--> k int4 | sum int8
--> 1 | 19
--> 2 | NULL
--> 2 | NULL
--> 3 | 3
--> 5 | NULL
--> NULL | NULL

SELECT k, (SELECT 100 / d FROM v WHERE v.k = t.k) FROM t;
--> k int4 | ?column? int4
--> 1 | 100
--> 2 | 50
--> 2 | 50
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT k, CASE WHEN k <> 4 THEN (SELECT sum(100 / c) FROM u WHERE u.k = v.k) END FROM v;
--> k int4 | case int8
--> 1 | 19
--> 2 | NULL
--> 4 | NULL

SELECT k, CASE WHEN b <> 0 THEN EXISTS (SELECT FROM u WHERE u.k = t.k / t.b) END FROM t;
--> k int4 | case bool
--> 1 | t
--> 2 | NULL
--> 2 | t
--> 3 | NULL
--> 5 | t
--> NULL | f

-- LIMIT, DISTINCT ON and windows work on each outer row's share.
SELECT k, (SELECT s FROM u WHERE u.k = t.k ORDER BY c DESC LIMIT 1) FROM t;
--> k int4 | s text
--> 1 | b
--> 2 | c
--> 2 | c
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT k, (SELECT s FROM u WHERE u.k = t.k ORDER BY c LIMIT 1 OFFSET 1) FROM t;
--> k int4 | s text
--> 1 | b
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT k, s FROM t LEFT JOIN LATERAL (SELECT s FROM u WHERE u.k <= t.k ORDER BY s DESC LIMIT 2) l ON true;
--> k int4 | s text
--> 1 | a
--> 1 | b
--> 2 | b
--> 2 | b
--> 2 | c
--> 2 | c
--> 3 | NULL
--> 3 | c
--> 5 | NULL
--> 5 | y
--> NULL | NULL

SELECT k, c FROM t, LATERAL (SELECT DISTINCT ON (c IS NULL) c FROM u WHERE u.k = t.k ORDER BY c IS NULL, c) l;
--> k int4 | c int4
--> 1 | 10
--> 2 | NULL
--> 2 | NULL
--> 3 | 31

SELECT k, r FROM t, LATERAL (SELECT rank() OVER (ORDER BY s) AS r FROM u WHERE u.k = t.k) l;
--> k int4 | r int8
--> 1 | 1
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 3 | 1

SELECT k, n FROM t LEFT JOIN LATERAL (SELECT count(*) AS n FROM u WHERE u.k = t.k) l ON n < 2;
--> k int4 | n int8
--> 1 | NULL
--> 2 | 1
--> 2 | 1
--> 3 | 1
--> 5 | 0
--> NULL | 0

SELECT k, x FROM t LEFT JOIN LATERAL (SELECT t.a AS x FROM u WHERE u.k = t.k) l ON true;
--> k int4 | x int4
--> 1 | 10
--> 1 | 10
--> 2 | 20
--> 2 | NULL
--> 3 | 30
--> 5 | NULL
--> NULL | NULL

-- Two levels.
SELECT k FROM t WHERE EXISTS (SELECT FROM u WHERE u.k = t.k AND NOT EXISTS (SELECT FROM v WHERE v.k = u.k AND d = t.b));
--> k int4
--> 2
--> 3
