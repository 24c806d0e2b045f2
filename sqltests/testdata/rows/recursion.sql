-- Common table expressions, recursive ones, and the set operations.
CREATE TABLE edges (src int, dst int);
INSERT INTO edges VALUES (1, 2), (2, 3), (3, 1), (3, 4), (5, 6), (4, NULL);
--> INSERT 0 6

WITH RECURSIVE reach(n) AS (SELECT 1 UNION SELECT dst FROM reach JOIN edges ON src = n) SELECT * FROM reach;
--> n int4
--> 1
--> 2
--> 3
--> 4
--> NULL
WITH RECURSIVE walk(n, path) AS (
  SELECT 1, ARRAY[1] UNION ALL SELECT dst, path || dst FROM edges JOIN walk ON src = n WHERE dst <> ALL (path))
SELECT * FROM walk;
--> n int4 | path int4[]
--> 1 | {1}
--> 2 | {1,2}
--> 3 | {1,2,3}
--> 4 | {1,2,3,4}
WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT * FROM endless WHERE n % 1000 = 0 LIMIT 3;
--> n int4
--> 1000
--> 2000
--> 3000
WITH RECURSIVE endless(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM endless) SELECT EXISTS (SELECT FROM endless WHERE n = 50);
--> exists bool
--> t
WITH RECURSIVE none(n) AS (SELECT 1 WHERE false UNION ALL SELECT n + 1 FROM none) SELECT count(*) FROM none;
--> count int8
--> 0
SELECT src, (WITH RECURSIVE reach(n) AS (SELECT e.src UNION SELECT dst FROM edges JOIN reach ON src = n) SELECT count(n) FROM reach) FROM edges e;
--> src int4 | count int8
--> 1 | 4
--> 2 | 4
--> 3 | 4
--> 3 | 4
--> 4 | 1
--> 5 | 2
SELECT src, (WITH c AS MATERIALIZED (SELECT dst FROM edges WHERE src = e.src) SELECT (SELECT sum(dst) FROM c) + count(*) FROM c) FROM edges e;
--> src int4 | ?column? int8
--> 1 | 3
--> 2 | 4
--> 3 | 7
--> 3 | 7
--> 4 | NULL
--> 5 | 7
WITH once AS (SELECT random() r FROM generate_series(1, 3000)) SELECT count(*) FROM once a JOIN once b USING (r);
--> count int8
--> 3000
WITH unused AS MATERIALIZED (SELECT 1 / (src - src) FROM edges) SELECT 1;
--> ?column? int4
--> 1

SELECT src FROM edges UNION SELECT dst FROM edges;
--> src int4
--> 1
--> 2
--> 3
--> 4
--> 5
--> 6
--> NULL
SELECT src FROM edges INTERSECT SELECT dst FROM edges;
--> src int4
--> 1
--> 2
--> 3
--> 4
SELECT src FROM edges EXCEPT SELECT dst FROM edges;
--> src int4
--> 5
SELECT dst FROM edges INTERSECT SELECT NULL::int;
--> dst int4
--> NULL
SELECT src FROM edges EXCEPT ALL SELECT dst FROM edges EXCEPT ALL SELECT 5;
--> src int4
--> 3
SELECT src % 2 FROM edges INTERSECT ALL SELECT dst % 2 FROM edges;
--> ?column? int4
--> 0
--> 0
--> 1
--> 1
SELECT FROM edges UNION SELECT FROM edges;
--> 
--> 
SELECT string_agg(x, '') FROM (SELECT 'a' UNION ALL SELECT 'b' UNION ALL SELECT 'c') s(x);
--> string_agg text
--> abc
