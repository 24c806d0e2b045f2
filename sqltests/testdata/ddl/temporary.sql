-- Temporary tables.
CREATE TABLE picked (uid int);
INSERT INTO picked VALUES (1), (2), (3);
--> INSERT 0 3
BEGIN;
CREATE TEMP TABLE gone (n int);
--> CREATE TABLE
ROLLBACK;
SELECT * FROM gone;
--> ERROR 42P01: relation "gone" does not exist

-- One hides a permanent table of its name.
CREATE TEMP TABLE picked AS SELECT uid FROM picked WHERE uid > 1;
--> SELECT 2
-- @set
SELECT count(*) FROM picked a JOIN public.picked b USING (uid);
--> count int8
--> 2
SELECT count(*) FROM pg_temp.picked;
--> count int8
--> 2
SELECT relpersistence FROM pg_class WHERE oid = 'picked'::regclass;
--> relpersistence char
--> t
CREATE VIEW seen AS SELECT * FROM picked;
SELECT count(*) FROM pg_temp.seen;
--> count int8
--> 2
CREATE MATERIALIZED VIEW bad AS SELECT * FROM picked;
--> ERROR 0A000: materialized views must not use temporary tables or views
CREATE TEMP TABLE public.bad (n int);
--> ERROR 42P16: cannot create temporary relation in non-temporary schema
DROP TABLE picked CASCADE;
SELECT count(*) FROM picked;
--> count int8
--> 3

CREATE TEMP TABLE scratch (id serial, n int) ON COMMIT DELETE ROWS;
--> CREATE TABLE
BEGIN;
CREATE TEMP TABLE brief ON COMMIT DROP AS SELECT 1 AS n;
--> SELECT 1
CREATE VIEW on_brief AS SELECT * FROM brief;
INSERT INTO scratch (n) SELECT n FROM brief;
--> INSERT 0 1
SELECT * FROM scratch;
--> id int4 | n int4
--> 1 | 1
COMMIT;
SELECT * FROM scratch;
--> id int4 | n int4
SELECT * FROM brief;
--> ERROR 42P01: relation "brief" does not exist
SELECT * FROM on_brief;
--> ERROR 42P01: relation "on_brief" does not exist

DISCARD TEMP;
SELECT * FROM scratch;
--> ERROR 42P01: relation "scratch" does not exist
CREATE TABLE pg_temp.scratch (n int);
DISCARD ALL;
SELECT * FROM scratch;
--> ERROR 42P01: relation "scratch" does not exist
