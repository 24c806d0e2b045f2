-- Conditions around outer joins.
CREATE TABLE t (k int, a int, b int);
CREATE TABLE u (k int, c int, s text);
CREATE TABLE v (k int PRIMARY KEY, d int NOT NULL, n numeric);
INSERT INTO t VALUES (1, 10, 1), (2, 20, 0), (2, NULL, 2), (3, 30, NULL), (NULL, 10, 3), (5, 0, 5);
--> INSERT 0 6
INSERT INTO u VALUES (1, 10, 'a'), (1, 11, 'b'), (2, NULL, 'c'), (3, 31, NULL), (4, 0, 'x'), (4, 0, 'y'), (NULL, 10, 'n');
--> INSERT 0 7
INSERT INTO v VALUES (1, 1, 1.0), (2, 2, 1.00), (4, 0, NULL);
--> INSERT 0 3

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k AND a = 10;
--> k int4 | c int4
--> 1 | 10
--> 1 | 11
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE c IS NULL;
--> k int4 | c int4
--> 2 | NULL
--> 2 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE u.k IS NULL;
--> k int4 | c int4
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k IS NOT DISTINCT FROM t.k WHERE u.k IS NULL;
--> k int4 | c int4
--> 5 | NULL
--> NULL | 10

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE (c > 10) IS NOT TRUE;
--> k int4 | c int4
--> 1 | 10
--> 2 | NULL
--> 2 | NULL
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE c <> ALL ('{}'::int[]);
--> k int4 | c int4
--> 1 | 10
--> 1 | 11
--> 2 | NULL
--> 2 | NULL
--> 3 | 31
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE c NOT IN (SELECT d FROM v WHERE d > 9);
--> k int4 | c int4
--> 1 | 10
--> 1 | 11
--> 2 | NULL
--> 2 | NULL
--> 3 | 31
--> 5 | NULL
--> NULL | NULL

SELECT t.k, c FROM t LEFT JOIN u ON u.k = t.k WHERE NOT (c = 10 AND a = 10);
--> k int4 | c int4
--> 1 | 11
--> 2 | NULL
--> 3 | 31
--> 5 | NULL

SELECT t.k, u.k FROM t FULL JOIN u ON u.k = t.k AND c = 10 WHERE a IS NULL OR a > 10;
--> k int4 | k int4
--> 2 | NULL
--> 2 | NULL
--> 3 | NULL
--> NULL | 1
--> NULL | 2
--> NULL | 3
--> NULL | 4
--> NULL | 4
--> NULL | NULL

SELECT t.k, u.k FROM t FULL JOIN u ON u.k = t.k WHERE s > 'b';
--> k int4 | k int4
--> 2 | 2
--> 2 | 2
--> NULL | 4
--> NULL | 4
--> NULL | NULL

SELECT k FROM t FULL JOIN u USING (k) WHERE k >= 4;
--> k int4
--> 4
--> 4
--> 5

SELECT t.k, u.k, v.k FROM t RIGHT JOIN u ON u.k = t.k LEFT JOIN v ON v.k = t.k WHERE u.k = 4;
--> k int4 | k int4 | k int4
--> NULL | 4 | NULL
--> NULL | 4 | NULL

-- What a subquery computes is NULL for a missing row.
SELECT t.k, flag, z FROM t LEFT JOIN (SELECT k, 1 AS flag, coalesce(c, 0) AS z FROM u) s ON s.k = t.k;
--> k int4 | flag int4 | z int4
--> 1 | 1 | 10
--> 1 | 1 | 11
--> 2 | 1 | 0
--> 2 | 1 | 0
--> 3 | 1 | 31
--> 5 | NULL | NULL
--> NULL | NULL | NULL

SELECT t.k FROM t LEFT JOIN (SELECT k, 1 AS flag FROM u) s ON s.k = t.k WHERE flag IS NULL;
--> k int4
--> 5
--> NULL

-- A join that nothing reads still repeats rows.
SELECT count(*) FROM t LEFT JOIN u ON u.k = t.k LEFT JOIN v ON v.k = t.k;
--> count int8
--> 7
