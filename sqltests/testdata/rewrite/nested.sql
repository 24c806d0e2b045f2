-- Set plans inside subqueries, which read what the enclosing query defines.
CREATE TABLE tags (uid int, tag text);
INSERT INTO tags SELECT n, 't' || n % 3 FROM generate_series(1, 30) n;
--> INSERT 0 30

-- @set
WITH w AS MATERIALIZED (SELECT uid FROM tags WHERE tag = 't1')
SELECT (SELECT count(*) FROM tags JOIN w USING (uid)), (SELECT count(*) FROM tags WHERE uid NOT IN (TABLE w));
--> count int8 | count int8
--> 10 | 20

-- Each round has another working table under its set plan.
-- @set
WITH RECURSIVE walk (uid) AS (
  VALUES (1)
  UNION ALL
  SELECT next FROM (SELECT uid + 7 AS next FROM tags JOIN walk USING (uid)) step JOIN generate_series(1, 40) n ON n = next
)
TABLE walk;
--> uid int4
--> 1
--> 8
--> 15
--> 22
--> 29
--> 36

-- A volatile subquery runs again for each outer row, even for equal ones.
CREATE SEQUENCE draws;
-- @set
SELECT count(DISTINCT (SELECT max(nextval('draws')) FROM tags a JOIN tags b USING (uid) WHERE a.tag = outside.tag))
FROM tags outside;
--> count int8
--> 30

-- A merged column has a modifier only if both sides agree on it.
CREATE TABLE short_ids (uid varchar(20));
CREATE TABLE long_ids (uid text);
INSERT INTO short_ids VALUES ('a'), ('b');
--> INSERT 0 2
INSERT INTO long_ids VALUES ('b'), ('c');
--> INSERT 0 2
-- @set
SELECT uid FROM short_ids JOIN long_ids USING (uid) JOIN short_ids again USING (uid);
--> uid varchar
--> b
-- @set
SELECT uid FROM short_ids LEFT JOIN long_ids USING (uid);
--> uid varchar
--> a
--> b
