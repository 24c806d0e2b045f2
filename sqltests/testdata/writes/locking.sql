-- What one session sees of locks. The scripts in ../isolation have several.
CREATE TABLE job (id int PRIMARY KEY, state text);
INSERT INTO job VALUES (1, 'new'), (2, 'new'), (3, 'done');
--> INSERT 0 3
CREATE TABLE owner (id int, name text);
INSERT INTO owner VALUES (1, 'ann'), (1, 'bo'), (NULL, 'cy');
--> INSERT 0 3

SELECT * FROM job WHERE state = 'new' ORDER BY id DESC LIMIT 1 FOR UPDATE;
--> id int4 | state text
--> 2 | new
SELECT * FROM job JOIN owner USING (id) FOR SHARE OF job FOR NO KEY UPDATE OF owner NOWAIT;
--> id int4 | state text | name text
--> 1 | new | ann
--> 1 | new | bo
SELECT * FROM job LEFT JOIN owner USING (id) FOR KEY SHARE OF job SKIP LOCKED;
--> id int4 | state text | name text
--> 1 | new | ann
--> 1 | new | bo
--> 2 | new | NULL
--> 3 | done | NULL
SELECT n, state FROM generate_series(1, 2) n, job WHERE id = n FOR UPDATE;
--> n int4 | state text
--> 1 | new
--> 2 | new
SELECT count(*) FROM (SELECT FROM job FOR UPDATE) j;
--> count int8
--> 3
SELECT name, (SELECT state FROM job WHERE job.id = owner.id FOR UPDATE) FROM owner;
--> name text | state text
--> ann | new
--> bo | new
--> cy | NULL
SELECT 1 AS one FOR UPDATE;
--> one int4
--> 1
UPDATE job SET state = 'taken' WHERE id = (SELECT id FROM job WHERE state = 'new' ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
RETURNING *;
--> id int4 | state text
--> 1 | taken

SELECT count(*) FROM job FOR UPDATE;
--> ERROR 0A000: FOR UPDATE is not allowed with aggregate functions
SELECT state FROM job GROUP BY state FOR SHARE;
--> ERROR 0A000: FOR SHARE is not allowed with GROUP BY clause
SELECT DISTINCT state FROM job FOR UPDATE;
--> ERROR 0A000: FOR UPDATE is not allowed with DISTINCT clause
SELECT rank() OVER () FROM job FOR UPDATE;
--> ERROR 0A000: FOR UPDATE is not allowed with window functions
SELECT generate_series(1, id) FROM job FOR UPDATE;
--> ERROR 0A000: FOR UPDATE is not allowed with set-returning functions in the target list
SELECT id FROM job UNION SELECT 1 FOR UPDATE;
--> ERROR 0A000: FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT
VALUES (1) FOR UPDATE;
--> ERROR 0A000: FOR UPDATE cannot be applied to VALUES
SELECT * FROM job LEFT JOIN owner USING (id) FOR UPDATE;
--> ERROR 0A000: FOR UPDATE cannot be applied to the nullable side of an outer join
SELECT * FROM job FOR UPDATE OF owner;
--> ERROR 42P01: relation "owner" in FOR UPDATE clause not found in FROM clause
SELECT * FROM job FOR UPDATE OF public.job;
--> ERROR 42601: FOR UPDATE must specify unqualified relation names
SELECT * FROM generate_series(1, 2) n FOR UPDATE OF n;
--> ERROR 0A000: FOR UPDATE cannot be applied to a function

LOCK TABLE job;
--> ERROR 25P01: LOCK TABLE can only be used in transaction blocks
BEGIN;
LOCK job, owner IN SHARE ROW EXCLUSIVE MODE NOWAIT;
--> LOCK TABLE
UPDATE job SET state = 'again' WHERE id = 1;
--> UPDATE 1
DECLARE c CURSOR FOR SELECT * FROM job ORDER BY id FOR UPDATE;
--> DECLARE CURSOR
FETCH 2 FROM c;
--> id int4 | state text
--> 1 | again
--> 2 | new
LOCK TABLE nowhere;
--> ERROR 42P01: relation "nowhere" does not exist
ROLLBACK;
BEGIN READ ONLY;
LOCK TABLE job IN ACCESS SHARE MODE;
SELECT * FROM job FOR SHARE;
--> ERROR 25006: cannot execute SELECT FOR SHARE in a read-only transaction
ROLLBACK;
SET lock_timeout = '1.5s';
SHOW lock_timeout;
--> lock_timeout text
--> 1500ms
