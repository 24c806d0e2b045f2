-- Every kind of join, by hash and by nested loop, with NULL keys, duplicates and residual conditions.
CREATE TABLE l (k int, a text);
CREATE TABLE r (k bigint, b int);
CREATE TABLE empty (k int, c int);
INSERT INTO l VALUES (1, 'one'), (2, 'two'), (2, 'deux'), (3, 'three'), (NULL, 'none');
--> INSERT 0 5
INSERT INTO r VALUES (2, 20), (2, 21), (3, NULL), (4, 40), (NULL, 0);
--> INSERT 0 5

SELECT * FROM l JOIN r ON l.k = r.k;
--> k int4 | a text | k int8 | b int4
--> 2 | deux | 2 | 20
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 2 | two | 2 | 21
--> 3 | three | 3 | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k;
--> k int4 | a text | k int8 | b int4
--> 1 | one | NULL | NULL
--> 2 | deux | 2 | 20
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 2 | two | 2 | 21
--> 3 | three | 3 | NULL
--> NULL | none | NULL | NULL
SELECT * FROM l RIGHT JOIN r ON l.k = r.k;
--> k int4 | a text | k int8 | b int4
--> 2 | deux | 2 | 20
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 2 | two | 2 | 21
--> 3 | three | 3 | NULL
--> NULL | NULL | 4 | 40
--> NULL | NULL | NULL | 0
SELECT * FROM l FULL JOIN r USING (k);
--> k int8 | a text | b int4
--> 1 | one | NULL
--> 2 | deux | 20
--> 2 | deux | 21
--> 2 | two | 20
--> 2 | two | 21
--> 3 | three | NULL
--> 4 | NULL | 40
--> NULL | NULL | 0
--> NULL | none | NULL
SELECT * FROM l LEFT JOIN r ON l.k = r.k AND length(a) + 17 = b;
--> k int4 | a text | k int8 | b int4
--> 1 | one | NULL | NULL
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 3 | three | NULL | NULL
--> NULL | none | NULL | NULL
SELECT * FROM l FULL JOIN r ON l.k = r.k AND length(a) + 17 = b;
--> k int4 | a text | k int8 | b int4
--> 1 | one | NULL | NULL
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 3 | three | NULL | NULL
--> NULL | NULL | 3 | NULL
--> NULL | NULL | 4 | 40
--> NULL | NULL | NULL | 0
--> NULL | none | NULL | NULL
SELECT * FROM l JOIN r ON l.k > r.k;
--> k int4 | a text | k int8 | b int4
--> 3 | three | 2 | 20
--> 3 | three | 2 | 21
SELECT * FROM l LEFT JOIN r ON l.k > r.k;
--> k int4 | a text | k int8 | b int4
--> 1 | one | NULL | NULL
--> 2 | deux | NULL | NULL
--> 2 | two | NULL | NULL
--> 3 | three | 2 | 20
--> 3 | three | 2 | 21
--> NULL | none | NULL | NULL
SELECT * FROM l FULL JOIN r ON false;
--> k int4 | a text | k int8 | b int4
--> 1 | one | NULL | NULL
--> 2 | deux | NULL | NULL
--> 2 | two | NULL | NULL
--> 3 | three | NULL | NULL
--> NULL | NULL | 2 | 20
--> NULL | NULL | 2 | 21
--> NULL | NULL | 3 | NULL
--> NULL | NULL | 4 | 40
--> NULL | NULL | NULL | 0
--> NULL | none | NULL | NULL
SELECT * FROM l JOIN r ON l.k IS NOT DISTINCT FROM r.k;
--> k int4 | a text | k int8 | b int4
--> 2 | deux | 2 | 20
--> 2 | deux | 2 | 21
--> 2 | two | 2 | 20
--> 2 | two | 2 | 21
--> 3 | three | 3 | NULL
--> NULL | none | NULL | 0
SELECT * FROM l WHERE EXISTS (SELECT FROM r WHERE r.k = l.k);
--> k int4 | a text
--> 2 | deux
--> 2 | two
--> 3 | three
SELECT * FROM l WHERE NOT EXISTS (SELECT FROM r WHERE r.k = l.k);
--> k int4 | a text
--> 1 | one
--> NULL | none
SELECT * FROM l WHERE EXISTS (SELECT FROM r WHERE r.k = l.k AND b > length(a) + 17);
--> k int4 | a text
--> 2 | two
SELECT * FROM l WHERE NOT EXISTS (SELECT FROM r WHERE r.k < l.k);
--> k int4 | a text
--> 1 | one
--> 2 | deux
--> 2 | two
--> NULL | none
SELECT a, EXISTS (SELECT FROM r WHERE r.k = l.k) FROM l;
--> a text | exists bool
--> deux | t
--> none | f
--> one | f
--> three | t
--> two | t

-- Empty sides.
SELECT * FROM l LEFT JOIN empty USING (k);
--> k int4 | a text | c int4
--> 1 | one | NULL
--> 2 | deux | NULL
--> 2 | two | NULL
--> 3 | three | NULL
--> NULL | none | NULL
SELECT * FROM empty FULL JOIN r USING (k);
--> k int8 | c int4 | b int4
--> 2 | NULL | 20
--> 2 | NULL | 21
--> 3 | NULL | NULL
--> 4 | NULL | 40
--> NULL | NULL | 0
SELECT * FROM l FULL JOIN empty USING (k);
--> k int4 | a text | c int4
--> 1 | one | NULL
--> 2 | deux | NULL
--> 2 | two | NULL
--> 3 | three | NULL
--> NULL | none | NULL
SELECT count(*) FROM l, empty;
--> count int8
--> 0
SELECT count(*) FROM l, r;
--> count int8
--> 25

-- Keys that are equal without being identical.
SELECT * FROM (VALUES (1.0), (2.50), ('NaN')) x(n) JOIN (VALUES (1.000), (2.5), ('NaN')) y(m) ON n = m;
--> n numeric | m numeric
--> 1.0 | 1.000
--> 2.50 | 2.5
--> NaN | NaN
SELECT * FROM (VALUES (0::float8), ('NaN')) x(n) JOIN (VALUES ('-0'::float8), ('NaN')) y(m) ON n = m;
--> n float8 | m float8
--> 0 | -0
--> NaN | NaN
SELECT * FROM (VALUES (interval '1 day')) x(n) JOIN (VALUES (interval '24 hours')) y(m) ON n = m;
--> n interval | m interval
--> 1 day | 24:00:00
SELECT * FROM (VALUES (ARRAY[1, NULL], 'a'), (ARRAY[2], NULL)) x(n, s) JOIN (VALUES (ARRAY[1, NULL], 'a'), (ARRAY[2], NULL)) y(m, t) ON n = m AND s = t;
--> n int4[] | s text | m int4[] | t text
--> {1,NULL} | a | {1,NULL} | a

-- Lateral joins and set-returning functions.
SELECT * FROM l, LATERAL (SELECT b FROM r WHERE r.k >= l.k ORDER BY b LIMIT 1) x;
--> k int4 | a text | b int4
--> 1 | one | 20
--> 2 | deux | 20
--> 2 | two | 20
--> 3 | three | 40
SELECT * FROM l LEFT JOIN LATERAL (SELECT b FROM r WHERE r.k = l.k ORDER BY b OFFSET 1) x ON b > length(a) + 17;
--> k int4 | a text | b int4
--> 1 | one | NULL
--> 2 | deux | NULL
--> 2 | two | 21
--> 3 | three | NULL
--> NULL | none | NULL
SELECT * FROM l LEFT JOIN generate_series(2, l.k) WITH ORDINALITY g ON true;
--> k int4 | a text | g int4 | ordinality int8
--> 1 | one | NULL | NULL
--> 2 | deux | 2 | 1
--> 2 | two | 2 | 1
--> 3 | three | 2 | 1
--> 3 | three | 3 | 2
--> NULL | none | NULL | NULL
SELECT a, generate_series(1, k), unnest(ARRAY['x', 'y']) FROM l;
--> a text | generate_series int4 | unnest text
--> deux | 1 | x
--> deux | 2 | y
--> none | NULL | x
--> none | NULL | y
--> one | 1 | x
--> one | NULL | y
--> three | 1 | x
--> three | 2 | y
--> three | 3 | NULL
--> two | 1 | x
--> two | 2 | y
SELECT * FROM ROWS FROM (generate_series(1, 3), unnest(ARRAY['a']), generate_series(1, NULL)) WITH ORDINALITY;
--> generate_series int4 | unnest text | generate_series int4 | ordinality int8
--> 1 | a | NULL | 1
--> 2 | NULL | NULL | 2
--> 3 | NULL | NULL | 3
