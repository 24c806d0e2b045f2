-- Subqueries of every kind, with SQL's NULL logic.
CREATE TABLE s (a int, b int);
INSERT INTO s VALUES (1, 1), (1, 2), (2, NULL), (NULL, 3), (4, 4);
--> INSERT 0 5

SELECT x, x IN (SELECT a FROM s), x IN (SELECT a FROM s WHERE a > 0), x IN (SELECT a FROM s WHERE a > 9) FROM (VALUES (1), (7), (NULL)) v(x);
--> x int4 | ?column? bool | ?column? bool | ?column? bool
--> 1 | t | t | f
--> 7 | NULL | f | f
--> NULL | NULL | NULL | f
SELECT x, y, (x, y) IN (SELECT a, b FROM s), (x, y) NOT IN (SELECT a, b FROM s WHERE a + b > 0)
FROM (VALUES (1, 1), (1, 3), (2, 9), (7, 7), (NULL, 1), (7, NULL), (NULL, NULL)) v(x, y);
--> x int4 | y int4 | ?column? bool | ?column? bool
--> 1 | 1 | t | f
--> 1 | 3 | NULL | t
--> 2 | 9 | NULL | t
--> 7 | 7 | f | t
--> 7 | NULL | NULL | t
--> NULL | 1 | NULL | NULL
--> NULL | NULL | NULL | NULL
SELECT a, b, b IN (SELECT i.b FROM s i WHERE i.a <> o.a), b > ALL (SELECT i.b FROM s i WHERE i.a < o.a) FROM s o;
--> a int4 | b int4 | ?column? bool | ?column? bool
--> 1 | 1 | NULL | t
--> 1 | 2 | NULL | t
--> 2 | NULL | NULL | NULL
--> 4 | 4 | NULL | NULL
--> NULL | 3 | f | t
SELECT a, (SELECT i.b FROM s i WHERE i.a >= o.a ORDER BY i.b DESC NULLS LAST LIMIT 1 OFFSET 1) FROM s o;
--> a int4 | b int4
--> 1 | 2
--> 1 | 2
--> 2 | NULL
--> 4 | NULL
--> NULL | NULL
SELECT a, ARRAY(SELECT i.b FROM s i WHERE i.a = o.a ORDER BY i.b DESC) FROM s o;
--> a int4 | array int4[]
--> 1 | {2,1}
--> 1 | {2,1}
--> 2 | {NULL}
--> 4 | {4}
--> NULL | {}
SELECT ARRAY(SELECT ARRAY[a, b] FROM s ORDER BY a, b), ARRAY(SELECT ARRAY[a] FROM s WHERE a > 9);
--> array int4[] | array int4[]
--> {{1,1},{1,2},{2,NULL},{4,4},{NULL,3}} | {}
SELECT a, (SELECT (SELECT o.a + m.b FROM s LIMIT 1) FROM s m WHERE m.b > o.a ORDER BY 1 LIMIT 1) FROM s o;
--> a int4 | ?column? int4
--> 1 | 3
--> 1 | 3
--> 2 | 5
--> 4 | NULL
--> NULL | NULL
SELECT (SELECT a FROM s);
--> ERROR 21000: more than one row returned by a subquery used as an expression
SELECT (SELECT a FROM s WHERE a > 9);
--> a int4
--> NULL
SELECT CASE WHEN a > 9 THEN (SELECT a FROM s) END FROM s;
--> case int4
--> NULL
--> NULL
--> NULL
--> NULL
--> NULL

-- Outer rows that are equal but print differently do not share an answer, and volatile subqueries share none.
SELECT (SELECT n::text FROM s LIMIT 1) FROM (VALUES (1.0), (1.00)) v(n);
--> n text
--> 1.0
--> 1.00
SELECT count(DISTINCT (SELECT random() + n FROM s LIMIT 1)), count(DISTINCT (SELECT random())) FROM (VALUES (1), (1), (1)) v(n);
--> count int8 | count int8
--> 3 | 1
