-- The names and types of results.
CREATE TABLE t (k int, v varchar(5), n numeric(6,2), c char(3), tags text[]);
CREATE TABLE u (k bigint, v text);
INSERT INTO t VALUES (1, 'a', 1.5, 'b', '{x,y}');
--> INSERT 0 1
INSERT INTO u VALUES (1, 'a');
--> INSERT 0 1

SELECT 1, 3000000000, 1.0, 1e30, -2147483648, 'a', NULL, true, B'10', date '2024-01-02', interval '1 day';
--> ?column? int4 | ?column? int8 | ?column? numeric | ?column? numeric | ?column? int4 | ?column? text | ?column? text | ?column? bool | ?column? bit | date date | interval interval
--> 1 | 3000000000 | 1.0 | 1000000000000000000000000000000 | -2147483648 | a | NULL | t | 10 | 2024-01-02 | 1 day
SELECT k, t.k, (k), -k, k + 1, k::text, (k + 1)::text, CAST(1 AS double precision), 1::int8::numeric, v COLLATE "C" FROM t;
--> k int4 | k int4 | k int4 | ?column? int4 | ?column? int4 | k text | text text | float8 float8 | numeric numeric | v varchar(5)
--> 1 | 1 | 1 | -1 | 2 | 1 | 2 | 1 | 1 | a
SELECT CASE WHEN true THEN k END, CASE WHEN true THEN 1 ELSE k END, coalesce(v, 'z'), nullif(n, 0), greatest(k, n), least(k, 2) FROM t;
--> case int4 | k int4 | coalesce varchar | nullif numeric(6,2) | greatest numeric | least int4
--> 1 | 1 | a | 1.50 | 1.50 | 1
SELECT tags[1], tags[1:1], ARRAY[k], ROW(k, v), (k, v), t::text, (t).k, (ROW(k)).f1, k IS NULL, k IN (1), k BETWEEN 0 AND 1 FROM t;
--> tags text | tags text[] | array int4[] | row record | row record | t text | k int4 | f1 int4 | ?column? bool | ?column? bool | ?column? bool
--> x | {x} | {1} | (1,a) | (1,a) | (1,a,1.50,"b  ","{x,y}") | 1 | 1 | f | t | t
SELECT (SELECT v FROM u), (SELECT max(k) FROM u), (SELECT 1), EXISTS (SELECT), ARRAY(SELECT k FROM u), 1 IN (SELECT 1), (VALUES (1));
--> v text | max int8 | ?column? int4 | exists bool | array int8[] | ?column? bool | column1 int4
--> a | 1 | 1 | t | {1} | t | 1
SELECT count(*), sum(k), sum(n), avg(k), min(v), max(c), grouping(k), rank() OVER () FROM t GROUP BY k;
--> count int8 | sum int8 | sum numeric | avg numeric | min text | max bpchar | grouping int4 | rank int8
--> 1 | 1 | 1.50 | 1.00000000000000000000 | a | "b  " | 0 | 1
SELECT upper(v), pg_catalog.abs(k), trim(v), substring(v FROM 1), position('a' IN v), v LIKE 'a', extract(day FROM date '2024-01-02') FROM t;
--> upper text | abs int4 | btrim text | substring text | position int4 | ?column? bool | extract numeric
--> A | 1 | a | a | 1 | t | 2
SELECT k AS "Mixed Case", v "select", n AS a_name_that_is_longer_than_the_sixty_three_bytes_that_a_name_may_have FROM t;
--> Mixed Case int4 | select varchar(5) | a_name_that_is_longer_than_the_sixty_three_bytes_that_a_name_ma numeric(6,2)
--> 1 | a | 1.50
SELECT * FROM t JOIN u USING (k);
--> k int8 | v varchar(5) | n numeric(6,2) | c bpchar(3) | tags text[] | v text
--> 1 | a | 1.50 | "b  " | {x,y} | a
SELECT * FROM t NATURAL FULL JOIN u;
--> k int8 | v varchar | n numeric(6,2) | c bpchar(3) | tags text[]
--> 1 | a | 1.50 | "b  " | {x,y}
SELECT j.*, u.k FROM t JOIN u USING (k) AS j;
--> k int8 | k int8
--> 1 | 1
SELECT * FROM (t CROSS JOIN u) x (a, b);
--> a int4 | b varchar(5) | n numeric(6,2) | c bpchar(3) | tags text[] | k int8 | v text
--> 1 | a | 1.50 | "b  " | {x,y} | 1 | a
SELECT (s.r).* FROM (SELECT u AS r FROM u) s;
--> k int8 | v text
--> 1 | a
SELECT * FROM generate_series(1, 1), generate_series(2, 2) g, generate_series(3, 3) h (i), abs(-4), upper('e') e;
--> generate_series int4 | g int4 | i int4 | abs int4 | e text
--> 1 | 2 | 3 | 4 | E
SELECT * FROM unnest('{a,b}'::text[], '{1}'::int[]) WITH ORDINALITY;
--> unnest text | unnest int4 | ordinality int8
--> a | 1 | 1
--> b | NULL | 2
SELECT * FROM ROWS FROM (generate_series(1, 2), unnest('{a}'::text[])) WITH ORDINALITY r (x);
--> x int4 | unnest text | ordinality int8
--> 1 | a | 1
--> 2 | NULL | 2
SELECT generate_series(1, 2), unnest(tags) FROM t;
--> generate_series int4 | unnest text
--> 1 | x
--> 2 | y
VALUES (1, 'a'), (2.5, NULL);
--> column1 numeric | column2 text
--> 1 | a
--> 2.5 | NULL
SELECT k AS first, v FROM t UNION SELECT k AS second, v FROM u;
--> first int8 | v varchar
--> 1 | a
SELECT NULL UNION SELECT 1;
--> ?column? int4
--> 1
--> NULL
SELECT '1' UNION ALL SELECT 2.5;
--> ?column? numeric
--> 1
--> 2.5
WITH c (x) AS (SELECT k, v FROM t) SELECT * FROM c;
--> x int4 | v varchar(5)
--> 1 | a
TABLE u;
--> k int8 | v text
--> 1 | a
SELECT FROM t;
--> 
--> 
