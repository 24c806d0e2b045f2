-- What the names and numbers in GROUP BY and ORDER BY stand for, and the rarer forms of each clause.
CREATE TABLE t (k int PRIMARY KEY, a int, s text);
CREATE TABLE u (k int, b numeric);
INSERT INTO t VALUES (1, 2, 'x'), (2, 2, 'y'), (3, 1, NULL), (4, NULL, 'x');
--> INSERT 0 4
INSERT INTO u VALUES (1, 1.5), (1, 2.5), (3, NULL), (NULL, 4);
--> INSERT 0 4

SELECT -k AS k FROM t ORDER BY k;
--> k int4
--> -4
--> -3
--> -2
--> -1
SELECT -k AS k FROM t ORDER BY k + 0;
--> k int4
--> -1
--> -2
--> -3
--> -4
SELECT a % 2 AS a, count(*) FROM t GROUP BY a;
--> a int4 | count int8
--> 0 | 2
--> 1 | 1
--> NULL | 1
SELECT a % 2 AS parity, count(*) FROM t GROUP BY parity;
--> parity int4 | count int8
--> 0 | 2
--> 1 | 1
--> NULL | 1
SELECT (a + 1) * 2, count(*) FROM t GROUP BY a + 1;
--> ?column? int4 | count int8
--> 4 | 1
--> 6 | 2
--> NULL | 1
SELECT k, s, sum(b) FROM t LEFT JOIN u USING (k) GROUP BY t.k;
--> k int4 | s text | sum numeric
--> 1 | x | 4.0
--> 2 | y | NULL
--> 3 | NULL | NULL
--> 4 | x | NULL
SELECT k, count(*) FROM t FULL JOIN u USING (k) GROUP BY k;
--> k int4 | count int8
--> 1 | 2
--> 2 | 1
--> 3 | 1
--> 4 | 1
--> NULL | 1
SELECT (SELECT max(b) FROM u WHERE u.k = t.a), count(*) FROM t GROUP BY (SELECT max(b) FROM u WHERE u.k = t.a);
--> max numeric | count int8
--> 2.5 | 1
--> NULL | 3
SELECT a, (SELECT sum(t.k) + count(*) FROM u) FROM t GROUP BY a;
--> a int4 | ?column? int8
--> 1 | 7
--> 2 | 7
--> NULL | 8
SELECT (SELECT max(t.k)) FROM t;
--> max int4
--> 4
SELECT 1 FROM t HAVING count(*) = 4;
--> ?column? int4
--> 1
SELECT 1 FROM t WHERE false GROUP BY ();
--> ?column? int4
--> 1
SELECT a, a, count(*) FROM t GROUP BY 1, 2;
--> a int4 | a int4 | count int8
--> 1 | 1 | 1
--> 2 | 2 | 2
--> NULL | NULL | 1
SELECT a, a, count(*) FROM t GROUP BY CUBE (1, 2);
--> a int4 | a int4 | count int8
--> 1 | 1 | 1
--> 1 | NULL | 1
--> 2 | 2 | 2
--> 2 | NULL | 2
--> NULL | 1 | 1
--> NULL | 2 | 2
--> NULL | NULL | 1
--> NULL | NULL | 1
--> NULL | NULL | 1
--> NULL | NULL | 4
SELECT 'all' AS label, 'all', a, count(*) FROM t GROUP BY ROLLUP (1, a);
--> label text | ?column? text | a int4 | count int8
--> NULL | all | NULL | 4
--> all | all | 1 | 1
--> all | all | 2 | 2
--> all | all | NULL | 1
--> all | all | NULL | 4
SELECT a, s, grouping(a, s), count(*) FROM t GROUP BY DISTINCT ROLLUP (a, s), ROLLUP (a);
--> a int4 | s text | grouping int4 | count int8
--> 1 | NULL | 0 | 1
--> 1 | NULL | 1 | 1
--> 2 | NULL | 1 | 2
--> 2 | x | 0 | 1
--> 2 | y | 0 | 1
--> NULL | NULL | 1 | 1
--> NULL | NULL | 3 | 4
--> NULL | x | 0 | 1
SELECT a, s, sum(k) FROM t GROUP BY GROUPING SETS ((a, s), ROLLUP (s), ()) HAVING grouping(s) = 0 OR sum(k) > 9;
--> a int4 | s text | sum int8
--> 1 | NULL | 3
--> 2 | x | 1
--> 2 | y | 2
--> NULL | NULL | 3
--> NULL | NULL | 10
--> NULL | NULL | 10
--> NULL | x | 4
--> NULL | x | 5
--> NULL | y | 2
SELECT a, sum(sum(k)) OVER (ORDER BY a), rank() OVER (ORDER BY count(*) DESC) FROM t GROUP BY a;
--> a int4 | sum numeric | rank int8
--> 1 | 3 | 2
--> 2 | 6 | 1
--> NULL | 10 | 2
SELECT DISTINCT count(*) OVER (PARTITION BY a) FROM t;
--> count int8
--> 1
--> 2
SELECT DISTINCT ON (a % 2) k FROM t ORDER BY a % 2, k DESC;
--> k int4
--> 2
--> 3
--> 4
SELECT k FROM t ORDER BY a USING >, rank() OVER (ORDER BY s), k;
--> k int4
--> 4
--> 1
--> 2
--> 3
SELECT a FROM t ORDER BY a OFFSET 1 FETCH FIRST 1 ROW WITH TIES;
--> a int4
--> 2
--> 2
SELECT k FROM t ORDER BY k LIMIT (SELECT count(b) FROM u) OFFSET 1.4;
--> k int4
--> 2
--> 3
--> 4
SELECT k FROM t ORDER BY k LIMIT NULL OFFSET NULL;
--> k int4
--> 1
--> 2
--> 3
--> 4
SELECT k, ARRAY(SELECT b FROM u ORDER BY b LIMIT t.k - 1) FROM t;
--> k int4 | array numeric[]
--> 1 | {}
--> 2 | {1.5}
--> 3 | {1.5,2.5}
--> 4 | {1.5,2.5,4}
SELECT k, generate_series(1, generate_series(1, a)) FROM t WHERE k < 3 ORDER BY k;
--> k int4 | generate_series int4
--> 1 | 1
--> 1 | 1
--> 1 | 2
--> 2 | 1
--> 2 | 1
--> 2 | 2
SELECT generate_series(1, a) AS g, count(*) FROM t GROUP BY g;
--> g int4 | count int8
--> 1 | 3
--> 2 | 2
(SELECT k FROM t ORDER BY k LIMIT 2) UNION ALL (SELECT k FROM u ORDER BY k DESC LIMIT 2) ORDER BY 1 DESC LIMIT 3;
--> k int4
--> NULL
--> 3
--> 2
SELECT k FROM t EXCEPT SELECT k FROM u INTERSECT SELECT 1;
--> k int4
--> 2
--> 3
--> 4
SELECT FROM t UNION SELECT FROM u;
--> 
--> 
VALUES (2, 'b'), (1, 'a') ORDER BY column2 LIMIT 1;
--> column1 int4 | column2 text
--> 1 | a
SELECT k, x FROM t, LATERAL (VALUES (a), (k * 10)) v (x);
--> k int4 | x int4
--> 1 | 2
--> 1 | 10
--> 2 | 2
--> 2 | 20
--> 3 | 1
--> 3 | 30
--> 4 | 40
--> 4 | NULL
SELECT u::text, u IS NULL, u IS NOT NULL FROM t LEFT JOIN u USING (k);
--> u text | ?column? bool | ?column? bool
--> (1,1.5) | f | t
--> (1,2.5) | f | t
--> (3,) | f | f
--> NULL | t | f
--> NULL | t | f

-- Rows compare field by field.
SELECT k, (a, s) < (2, 'y'), (a, s) >= (2, 'x'), (a, s) = (2, 'x'), (a, s) <> (1, 'z'), (a, s) IS DISTINCT FROM (1, NULL) FROM t;
--> k int4 | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> 1 | t | t | t | t | t
--> 2 | f | t | f | t | t
--> 3 | t | f | f | NULL | f
--> 4 | NULL | NULL | NULL | t | t
SELECT k, (a, s) IN ((2, 'x'), (1, 'q')), (k, a) BETWEEN (1, 3) AND (3, 1), (k, 1.5) NOT IN (SELECT k, b FROM u) FROM t;
--> k int4 | ?column? bool | ?column? bool | ?column? bool
--> 1 | t | f | f
--> 2 | f | t | t
--> 3 | NULL | t | NULL
--> 4 | NULL | f | t
SELECT k, (k, a) > ALL (SELECT k, b FROM u WHERE k > 0), (k, a) <= (SELECT 2, 1), (k, a) = ANY (SELECT 1, 2) FROM t;
--> k int4 | ?column? bool | ?column? bool | ?column? bool
--> 1 | f | t | t
--> 2 | f | f | f
--> 3 | NULL | f | f
--> 4 | t | f | f
SELECT count(DISTINCT (a, s)), array_agg((a, s) ORDER BY (a, s) DESC) FROM t;
--> count int8 | array_agg record[]
--> 4 | {"(,x)","(2,y)","(2,x)","(1,)"}

-- Ordered sets.
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY k), percentile_disc(ARRAY[0.25, NULL, 1]) WITHIN GROUP (ORDER BY s DESC),
  mode() WITHIN GROUP (ORDER BY a) FILTER (WHERE k > 1) FROM t;
--> percentile_cont float8 | percentile_disc text[] | mode int4
--> 2.5 | {y,NULL,x} | 1
SELECT a, percentile_cont(a / 4.0) WITHIN GROUP (ORDER BY k) FROM t GROUP BY a;
--> a int4 | percentile_cont float8
--> 1 | 3
--> 2 | 1.5
--> NULL | NULL
SELECT rank(2) WITHIN GROUP (ORDER BY a), dense_rank(3) WITHIN GROUP (ORDER BY a DESC),
  percent_rank(2, 'y') WITHIN GROUP (ORDER BY a, s), cume_dist(NULL) WITHIN GROUP (ORDER BY s NULLS FIRST) FROM t;
--> rank int8 | dense_rank int8 | percent_rank float8 | cume_dist float8
--> 2 | 2 | 0.5 | 0.4
SELECT a, rank(2.5) WITHIN GROUP (ORDER BY k) FILTER (WHERE k < 4) FROM t GROUP BY a;
--> a int4 | rank int8
--> 1 | 1
--> 2 | 3
--> NULL | 1

SELECT rank(k) WITHIN GROUP (ORDER BY a) FROM t;
--> ERROR 42803: column "t.k" must appear in the GROUP BY clause or be used in an aggregate function
SELECT rank(1, 2) WITHIN GROUP (ORDER BY a) FROM t;
--> ERROR 42883: function rank(integer, integer, integer) does not exist
SELECT percent_rank(1) WITHIN GROUP (ORDER BY a), cume_dist(1) WITHIN GROUP (ORDER BY a) FROM t WHERE false;
--> percent_rank float8 | cume_dist float8
--> 0 | 1

-- A volatile select list runs only for the rows that a LIMIT takes.
SELECT set_config('application_name', g::text, false) FROM generate_series(1, 5) g LIMIT 2;
--> set_config text
--> 1
--> 2
SHOW application_name;
--> application_name text
--> 2
SELECT 10 / (3 - g) FROM generate_series(1, 5) g LIMIT 2;
--> ?column? int4
--> 5
--> 10
SELECT set_config('application_name', g::text, false) FROM generate_series(1, 5) g ORDER BY -g LIMIT 2;
--> set_config text
--> 5
--> 4
SHOW application_name;
--> application_name text
--> 4

SELECT count(*) FROM t TABLESAMPLE bernoulli (100) REPEATABLE (1), u TABLESAMPLE system (100);
--> count int8
--> 16
SELECT count(*) FROM t TABLESAMPLE system (0);
--> count int8
--> 0

CREATE SCHEMA other;
CREATE TABLE other.t (z int);
INSERT INTO other.t VALUES (7);
--> INSERT 0 1
SELECT other.t.z, public.t.k FROM other.t, public.t WHERE k = 1;
--> z int4 | k int4
--> 7 | 1
SET search_path = other, public;
SELECT * FROM t, u WHERE b = 4;
--> z int4 | k int4 | b numeric
--> 7 | NULL | 4
WITH t AS (SELECT 'cte' AS z) SELECT * FROM t, other.t x;
--> z text | z int4
--> cte | 7
