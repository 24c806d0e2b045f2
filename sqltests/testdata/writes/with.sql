CREATE TABLE live (uid int PRIMARY KEY, points int);
INSERT INTO live SELECT n, n FROM generate_series(1, 8) n;
--> INSERT 0 8
CREATE TABLE archive (uid int, points int);

WITH moved AS (DELETE FROM live WHERE points < 3 RETURNING *) INSERT INTO archive SELECT * FROM moved;
--> INSERT 0 2
-- All parts see one snapshot.
WITH raised AS (UPDATE live SET points = points + 10 RETURNING points)
SELECT (SELECT sum(points) FROM raised) AS after, (SELECT sum(points) FROM live) AS before;
--> after int8 | before int8
--> 93 | 33
-- A write runs once and to its end, however it is read.
WITH a AS (INSERT INTO archive VALUES (20, 0)), b AS (DELETE FROM live WHERE uid = 3 RETURNING uid) SELECT 1 AS one WHERE false;
--> one int4
WITH a AS (INSERT INTO archive SELECT n, n FROM generate_series(30, 32) n RETURNING uid) SELECT FROM a LIMIT 0;
--> 
WITH a AS NOT MATERIALIZED (UPDATE live SET points = points + 1 WHERE uid = 4 RETURNING uid) SELECT * FROM a, a b;
--> uid int4 | uid int4
--> 4 | 4
WITH wanted AS (SELECT uid FROM live WHERE uid > 6), d (id) AS (DELETE FROM live USING wanted WHERE live.uid = wanted.uid RETURNING live.uid),
  i AS (INSERT INTO live SELECT id, 0 FROM d RETURNING *)
SELECT * FROM i;
--> uid int4 | points int4
--> 7 | 0
--> 8 | 0
-- A row changes once.
WITH u AS (UPDATE live SET points = 1 WHERE uid = 5 RETURNING uid) UPDATE live SET points = 2 WHERE uid IN (SELECT uid FROM u);
--> UPDATE 0
WITH u AS (UPDATE live SET points = 3 WHERE uid = 6 RETURNING uid)
INSERT INTO live SELECT uid, 0 FROM u ON CONFLICT (uid) DO UPDATE SET points = 4;
--> ERROR 21000: ON CONFLICT DO UPDATE command cannot affect row a second time
WITH RECURSIVE r (n) AS (SELECT 4 UNION ALL SELECT n + 1 FROM r WHERE n < 5) UPDATE live SET points = -points WHERE uid IN (TABLE r);
--> UPDATE 2
WITH a AS (DELETE FROM archive RETURNING uid) SELECT 1 / (uid - 20) FROM a;
--> ERROR 22012: division by zero
SELECT * FROM live;
--> uid int4 | points int4
--> 4 | -15
--> 5 | -1
--> 6 | 16
--> 7 | 0
--> 8 | 0
SELECT * FROM archive;
--> uid int4 | points int4
--> 1 | 1
--> 2 | 2
--> 20 | 0
--> 30 | 30
--> 31 | 31
--> 32 | 32

COPY (DELETE FROM archive WHERE uid >= 30 RETURNING uid) TO STDOUT;
--> 30
--> 31
--> 32
--> COPY 3
CREATE TABLE kept AS WITH d AS (DELETE FROM archive RETURNING *) SELECT * FROM d;
--> SELECT 3
SELECT (SELECT count(*) FROM archive) AS archive, (SELECT count(*) FROM kept) AS kept;
--> archive int8 | kept int8
--> 0 | 3

WITH a AS (DELETE FROM live) SELECT * FROM a;
--> ERROR 0A000: WITH query "a" does not have a RETURNING clause
SELECT * FROM (WITH a AS (DELETE FROM live RETURNING *) SELECT * FROM a) s;
--> ERROR 0A000: WITH clause containing a data-modifying statement must be at the top level
WITH RECURSIVE a AS (DELETE FROM live USING a RETURNING live.*) SELECT * FROM a;
--> ERROR 42P19: recursive query "a" must not contain data-modifying statements
CREATE VIEW v AS WITH a AS (DELETE FROM live RETURNING *) SELECT * FROM a;
--> ERROR 0A000: views must not contain data-modifying statements in WITH
COPY (DELETE FROM live) TO STDOUT;
--> ERROR 0A000: COPY query must have a RETURNING clause
BEGIN;
DECLARE c CURSOR FOR WITH a AS (DELETE FROM live RETURNING *) SELECT * FROM a;
--> ERROR 0A000: DECLARE CURSOR must not contain data-modifying statements in WITH
ROLLBACK;
BEGIN READ ONLY;
WITH a AS (DELETE FROM live) SELECT 1;
--> ERROR 25006: cannot execute SELECT in a read-only transaction
ROLLBACK;
SELECT count(*) FROM live;
--> count int8
--> 5

-- A subquery names its result in RETURNING too.
CREATE TABLE tally (n int);
INSERT INTO tally VALUES (1) RETURNING (SELECT max(n) FROM tally), (SELECT 1 AS one)::text;
--> max int4 | one text
--> NULL | 1
