-- Grouping sets, and aggregates with DISTINCT, ORDER BY, FILTER and WITHIN GROUP.
CREATE TABLE g (a int, b text, v numeric);
INSERT INTO g VALUES (1, 'x', 1.5), (1, 'y', 2), (1, 'y', 2), (2, 'x', NULL), (NULL, 'x', 7), (NULL, NULL, 8);
--> INSERT 0 6

SELECT a, b, grouping(a, b), count(*), sum(v), count(DISTINCT v) FROM g GROUP BY ROLLUP (a, b);
--> a int4 | b text | grouping int4 | count int8 | sum numeric | count int8
--> 1 | NULL | 1 | 3 | 5.5 | 2
--> 1 | x | 0 | 1 | 1.5 | 1
--> 1 | y | 0 | 2 | 4 | 1
--> 2 | NULL | 1 | 1 | NULL | 0
--> 2 | x | 0 | 1 | NULL | 0
--> NULL | NULL | 0 | 1 | 8 | 1
--> NULL | NULL | 1 | 2 | 15 | 2
--> NULL | NULL | 3 | 6 | 20.5 | 4
--> NULL | x | 0 | 1 | 7 | 1
SELECT a, b, array_agg(v ORDER BY v DESC) FROM g GROUP BY CUBE (a, b);
--> a int4 | b text | array_agg numeric[]
--> 1 | NULL | {2,2,1.5}
--> 1 | x | {1.5}
--> 1 | y | {2,2}
--> 2 | NULL | {NULL}
--> 2 | x | {NULL}
--> NULL | NULL | {8,7}
--> NULL | NULL | {8}
--> NULL | NULL | {8}
--> NULL | NULL | {NULL,8,7,2,2,1.5}
--> NULL | x | {7}
--> NULL | x | {NULL,7,1.5}
--> NULL | y | {2,2}
SELECT a, b, min(v) FILTER (WHERE v > 1.5) FROM g GROUP BY GROUPING SETS ((a), (b), (), ());
--> a int4 | b text | min numeric
--> 1 | NULL | 2
--> 2 | NULL | NULL
--> NULL | NULL | 2
--> NULL | NULL | 2
--> NULL | NULL | 7
--> NULL | NULL | 8
--> NULL | x | 7
--> NULL | y | 2
SELECT a, b, count(*) FROM g GROUP BY GROUPING SETS ((b, a), (a, b));
--> a int4 | b text | count int8
--> 1 | x | 1
--> 1 | x | 1
--> 1 | y | 2
--> 1 | y | 2
--> 2 | x | 1
--> 2 | x | 1
--> NULL | NULL | 1
--> NULL | NULL | 1
--> NULL | x | 1
--> NULL | x | 1
SELECT a, count(*), count(DISTINCT b) FROM g WHERE v > 100 GROUP BY ROLLUP (a);
--> a int4 | count int8 | count int8
--> NULL | 0 | 0
SELECT a, count(*) FROM g WHERE v > 100 GROUP BY a;
--> a int4 | count int8
SELECT count(*), sum(v), array_agg(DISTINCT b), mode() WITHIN GROUP (ORDER BY a) FROM g WHERE v > 100;
--> count int8 | sum numeric | array_agg text[] | mode int4
--> 0 | NULL | NULL | NULL
SELECT array_agg(DISTINCT b), string_agg(DISTINCT b, ',' ORDER BY b DESC), sum(DISTINCT v), string_agg(b, '' ORDER BY v, a) FROM g;
--> array_agg text[] | string_agg text | sum numeric | string_agg text
--> {x,y,NULL} | y,x | 18.5 | xyyxx
SELECT b, percentile_cont(0.5) WITHIN GROUP (ORDER BY v), percentile_disc(ARRAY[0, 1]) WITHIN GROUP (ORDER BY v DESC) FROM g GROUP BY b;
--> b text | percentile_cont float8 | percentile_disc numeric[]
--> NULL | 8 | {8,8}
--> x | 4.25 | {7,1.5}
--> y | 2 | {2,2}
SELECT sum(10 / (a - 1)) FILTER (WHERE a <> 1) FROM g;
--> sum int8
--> 10
SELECT string_agg(b, ',') FROM (SELECT b FROM g ORDER BY v DESC) s;
--> string_agg text
--> x,x,y,y,x
SELECT DISTINCT a, b FROM g;
--> a int4 | b text
--> 1 | x
--> 1 | y
--> 2 | x
--> NULL | NULL
--> NULL | x
SELECT DISTINCT ON (a) a, v FROM g ORDER BY a, v DESC;
--> a int4 | v numeric
--> 1 | 2
--> 2 | NULL
--> NULL | 8
