-- Views are bound to tables and columns, not to their names.
CREATE TABLE tags (uid int, tag text, spare int, seen timestamptz);
CREATE TABLE scores (uid int, score int);
INSERT INTO tags VALUES (1, 'golf', 0, '2024-01-01 03:00+00'), (2, 'jazz', 0, '2024-01-01 12:00+00');
--> INSERT 0 2
INSERT INTO scores VALUES (1, 10), (2, 20);
--> INSERT 0 2
CREATE VIEW everything AS SELECT * FROM scores;
CREATE VIEW golfers (id) AS /* é */ SELECT t.uid, score FROM tags t JOIN scores USING (uid) WHERE tag = 'golf';
CREATE VIEW counted AS SELECT count(*) FROM golfers;
ALTER TABLE tags RENAME TO labels;
ALTER TABLE labels RENAME tag TO label;
ALTER TABLE scores ADD COLUMN tag text;
CREATE TABLE tags (uid int, tag text);
SET search_path = pg_catalog;
SELECT * FROM public.golfers, public.counted;
--> id int4 | score int4 | count int8
--> 1 | 10 | 1
RESET search_path;
SELECT * FROM everything;
--> uid int4 | score int4
--> 1 | 10
--> 2 | 20

-- Only the columns that a view refers to are held.
ALTER TABLE labels DROP COLUMN spare;
-- @message
ALTER TABLE labels DROP COLUMN label;
--> ERROR 2BP01: cannot drop column label of table labels because other objects depend on it
ALTER TABLE scores DROP COLUMN uid;
--> ERROR 2BP01: cannot drop column uid of table scores because other objects depend on it
ALTER TABLE labels ALTER label TYPE varchar(9);
--> ERROR 0A000: cannot alter type of a column used by a view or rule
SELECT * FROM golfers;
--> id int4 | score int4
--> 1 | 10

-- A literal keeps the value that it had when the view was made.
SET TIME ZONE 'America/New_York';
CREATE VIEW late AS SELECT uid FROM labels WHERE seen > '2024-01-01';
SET TIME ZONE 'UTC';
SELECT * FROM late;
--> uid int4
--> 2

CREATE OR REPLACE VIEW golfers (id) AS SELECT uid, score, 1 AS one FROM scores;
--> CREATE VIEW
SELECT * FROM golfers, counted;
--> id int4 | score int4 | one int4 | count int8
--> 1 | 10 | 1 | 2
--> 2 | 20 | 1 | 2
CREATE OR REPLACE VIEW golfers (id) AS SELECT uid FROM scores;
--> ERROR 42P16: cannot drop columns from view
CREATE OR REPLACE VIEW golfers AS SELECT uid, score, 1 AS one FROM scores;
--> ERROR 42P16: cannot change name of view column "id" to "uid"
CREATE OR REPLACE VIEW golfers (id) AS SELECT uid::bigint, score, 1 AS one FROM scores;
--> ERROR 42P16: cannot change data type of view column "id" from integer to bigint
CREATE OR REPLACE VIEW scores AS SELECT 1;
--> ERROR 42809: "scores" is not a view
CREATE VIEW golfers AS SELECT 1;
--> ERROR 42P07: relation "golfers" already exists
CREATE VIEW bad (a, b) AS SELECT 1;
--> ERROR 42601: CREATE VIEW specifies more column names than columns
CREATE VIEW bad AS SELECT 1 AS a, 2 AS a;
--> ERROR 42701: column "a" specified more than once
CREATE VIEW bad AS SELECT $1;
--> ERROR 42P02: there is no parameter $1
ALTER VIEW golfers RENAME COLUMN id TO member;
ALTER VIEW scores RENAME TO points;
--> ERROR 42809: "scores" is not a view
SELECT member FROM golfers, counted;
--> member int4
--> 1
--> 2

-- @message
DROP TABLE scores;
--> ERROR 2BP01: cannot drop table scores because other objects depend on it
-- @message
DROP TABLE golfers;
--> ERROR 42809: "golfers" is not a table
DROP VIEW golfers;
--> ERROR 2BP01: cannot drop view golfers because other objects depend on it
DROP VIEW golfers, counted;
DROP VIEW IF EXISTS golfers, nowhere.golfers;
DROP VIEW golfers;
--> ERROR 42P01: view "golfers" does not exist
DROP TABLE scores CASCADE;
SELECT * FROM everything;
--> ERROR 42P01: relation "everything" does not exist

-- Schemas.
CREATE SCHEMA crm;
CREATE SCHEMA crm;
--> ERROR 42P06: schema "crm" already exists
CREATE SCHEMA IF NOT EXISTS crm;
CREATE SCHEMA pg_mine;
--> ERROR 42939: unacceptable schema name "pg_mine"
CREATE TABLE crm.labels (id serial PRIMARY KEY);
ALTER TABLE labels SET SCHEMA crm;
--> ERROR 42P07: relation "labels" already exists in schema "crm"
ALTER TABLE crm.labels RENAME TO ids;
ALTER TABLE labels SET SCHEMA crm;
ALTER SCHEMA crm RENAME TO sales;
SELECT count(*) FROM sales.labels, late;
--> count int8
--> 2
ALTER TABLE sales.ids SET SCHEMA public;
SELECT nextval('public.labels_id_seq');
--> nextval int8
--> 1
-- @message
DROP SCHEMA sales;
--> ERROR 2BP01: cannot drop schema sales because other objects depend on it
DROP SCHEMA sales CASCADE;
DROP SCHEMA sales;
--> ERROR 3F000: schema "sales" does not exist
SELECT * FROM late;
--> ERROR 42P01: relation "late" does not exist
