-- CREATE TABLE in its forms, with defaults and constraints.
CREATE TABLE tags (uid int PRIMARY KEY, tag text NOT NULL DEFAULT 'none' COLLATE "C", score numeric(4, 1) DEFAULT (1 + 2) * 1.25 CHECK (score >= 0), code varchar(3) UNIQUE);
CREATE TABLE tags (uid int);
--> ERROR 42P07: relation "tags" already exists
CREATE TABLE IF NOT EXISTS tags (uid int);
INSERT INTO tags (uid) VALUES (1), (2);
--> INSERT 0 2
INSERT INTO tags VALUES (3, DEFAULT, NULL, 'abc'), (4, 'x', 1.26, 'ab   ');
--> INSERT 0 2
SELECT * FROM tags;
--> uid int4 | tag text | score numeric(4,1) | code varchar(3)
--> 1 | none | 3.8 | NULL
--> 2 | none | 3.8 | NULL
--> 3 | none | NULL | abc
--> 4 | x | 1.3 | "ab "
-- @message
INSERT INTO tags VALUES (1);
--> ERROR 23505: duplicate key value violates unique constraint "tags_pkey"
-- @message
INSERT INTO tags VALUES (5, NULL);
--> ERROR 23502: null value in column "tag" of relation "tags" violates not-null constraint
-- @message
INSERT INTO tags VALUES (5, 'x', -1);
--> ERROR 23514: new row for relation "tags" violates check constraint "tags_score_check"
-- @message
INSERT INTO tags VALUES (5, 'x', 1, 'abc');
--> ERROR 23505: duplicate key value violates unique constraint "tags_code_key"
INSERT INTO tags VALUES (5, 'x', 1, 'abcd');
--> ERROR 22001: value too long for type character varying(3)
-- @message
COPY tags (uid, score) FROM STDIN;
6	1
7	-1
\.
--> ERROR 23514: new row for relation "tags" violates check constraint "tags_score_check"
-- @message
UPDATE tags SET score = score - 2;
--> ERROR 23514: new row for relation "tags" violates check constraint "tags_score_check"
SELECT count(*) FROM tags;
--> count int8
--> 4

-- Names are made up as PostgreSQL makes them, and checks run in the order of their names.
CREATE TABLE pairs (a int CHECK (a > 0) CHECK (a > 1), b int, CHECK (pairs.a < b), CONSTRAINT "A first" CHECK (b <> 0), UNIQUE (a, b), UNIQUE (a, b));
CREATE INDEX ON pairs (b);
CREATE INDEX ON pairs (b DESC);
CREATE UNIQUE INDEX one_b ON pairs (b);
--> CREATE INDEX
CREATE UNIQUE INDEX IF NOT EXISTS one_b ON pairs (a);
--> CREATE INDEX
SELECT conname FROM pg_constraint WHERE conrelid = 'pairs'::regclass;
--> conname name
--> A first
--> pairs_a_b_key
--> pairs_a_check
--> pairs_a_check1
--> pairs_check
SELECT indexname FROM pg_indexes WHERE tablename = 'pairs';
--> indexname name
--> one_b
--> pairs_a_b_key
--> pairs_b_idx
--> pairs_b_idx1
-- @message
INSERT INTO pairs VALUES (0, 0);
--> ERROR 23514: new row for relation "pairs" violates check constraint "A first"
-- @message
INSERT INTO pairs VALUES (1, 5);
--> ERROR 23514: new row for relation "pairs" violates check constraint "pairs_a_check1"
INSERT INTO pairs VALUES (2, 5), (2, 6), (NULL, NULL), (NULL, NULL);
--> INSERT 0 4
-- @message
INSERT INTO pairs VALUES (3, 5);
--> ERROR 23505: duplicate key value violates unique constraint "one_b"
CREATE UNIQUE INDEX ON pairs (a);
--> ERROR 23505: could not create unique index "pairs_a_idx"
DROP INDEX pairs_a_b_key;
--> ERROR 2BP01: cannot drop index pairs_a_b_key because constraint pairs_a_b_key on table pairs requires it
DROP INDEX one_b, pairs_b_idx;
DROP INDEX one_b;
--> ERROR 42704: index "one_b" does not exist
INSERT INTO pairs VALUES (3, 5);
--> INSERT 0 1
CREATE TABLE a_table_with_a_name_that_is_long_enough_to_need_cutting_short (and_a_column_whose_name_is_long_too int UNIQUE, b int PRIMARY KEY);
SELECT indexname FROM pg_indexes WHERE tablename LIKE 'a_table%';
--> indexname name
--> a_table_with_a_name_that_is_l_and_a_column_whose_name_is_lo_key
--> a_table_with_a_name_that_is_long_enough_to_need_cutting_sh_pkey

-- Bad definitions.
CREATE TABLE bad (a int, a int);
--> ERROR 42701: column "a" specified more than once
CREATE TABLE bad (a nothing);
--> ERROR 42704: type "nothing" does not exist
CREATE TABLE bad (a record);
--> ERROR 42P16: column "a" has pseudo-type record
CREATE TABLE bad (ctid int);
--> ERROR 42701: column name "ctid" conflicts with a system column name
CREATE TABLE bad (a int PRIMARY KEY, b int PRIMARY KEY);
--> ERROR 42P16: multiple primary keys for table "bad" are not allowed
CREATE TABLE bad (a int, PRIMARY KEY (b));
--> ERROR 42703: column "b" named in key does not exist
CREATE TABLE bad (a int, UNIQUE (a, a));
--> ERROR 42701: column "a" appears twice in unique constraint
CREATE TABLE bad (a json UNIQUE);
--> ERROR 42704: data type json has no default operator class for access method "btree"
CREATE TABLE bad (a int NULL NOT NULL);
--> ERROR 42601: conflicting NULL/NOT NULL declarations for column "a" of table "bad"
CREATE TABLE bad (a int DEFAULT 1 DEFAULT 2);
--> ERROR 42601: multiple default values specified for column "a" of table "bad"
CREATE TABLE bad (a int DEFAULT 'x');
--> ERROR 22P02: invalid input syntax for type integer: "x"
CREATE TABLE bad (a int DEFAULT true);
--> ERROR 42804: column "a" is of type integer but default expression is of type boolean
CREATE TABLE bad (a int, b int DEFAULT a);
--> ERROR 0A000: cannot use column reference in DEFAULT expression
CREATE TABLE bad (a int DEFAULT (SELECT 1));
--> ERROR 0A000: cannot use subquery in DEFAULT expression
CREATE TABLE bad (a int DEFAULT sum(1));
--> ERROR 42803: aggregate functions are not allowed in DEFAULT expressions
CREATE TABLE bad (a int CHECK (a));
--> ERROR 42804: argument of CHECK must be type boolean, not type integer
CREATE TABLE bad (a int CHECK (b > 0));
--> ERROR 42703: column "b" does not exist
CREATE TABLE bad (a int CHECK (a IN (SELECT 1)));
--> ERROR 0A000: cannot use subquery in check constraint
CREATE TABLE bad (a int CONSTRAINT c CHECK (a > 0) CONSTRAINT c CHECK (a < 9));
--> ERROR 42710: check constraint "c" already exists
CREATE TABLE bad (a int) WITH (colour = 'red');
--> ERROR 22023: unrecognized parameter "colour"
CREATE TABLE bad (a int) ON COMMIT DROP;
--> ERROR 42P16: ON COMMIT can only be used on temporary tables
CREATE TABLE nowhere.bad (a int);
--> ERROR 3F000: schema "nowhere" does not exist
CREATE TABLE pg_catalog.bad (a int);
--> ERROR 42501: permission denied to create "pg_catalog.bad"

-- Tables from queries.
CREATE TABLE copied (id, label) AS SELECT uid, tag, score * 2 AS twice FROM tags WHERE uid > 2;
--> SELECT 2
SELECT * FROM copied;
--> id int4 | label text | twice numeric
--> 3 | none | NULL
--> 4 | x | 2.6
CREATE TABLE IF NOT EXISTS copied AS SELECT 1 / 0;
--> CREATE TABLE AS
CREATE TABLE bare WITH (fillfactor = 70) AS SELECT * FROM tags WITH NO DATA;
--> CREATE TABLE AS
SELECT * FROM bare;
--> uid int4 | tag text | score numeric(4,1) | code varchar(3)
CREATE TABLE bad (a, b) AS SELECT 1;
--> ERROR 42601: too many column names were specified
CREATE TABLE bad AS SELECT 1 / (uid - 3) FROM tags;
--> ERROR 22012: division by zero
SELECT * FROM bad;
--> ERROR 42P01: relation "bad" does not exist
SELECT uid, 'x' AS mark INTO marked FROM tags WHERE uid < 3 UNION SELECT 9, 'y';
--> SELECT 3
SELECT * FROM marked;
--> uid int4 | mark text
--> 1 | x
--> 2 | x
--> 9 | y
SELECT * FROM (SELECT 1 INTO bad) s;
--> ERROR 42601: SELECT ... INTO is not allowed here

-- LIKE copies NOT NULL, and the rest on request.
CREATE TABLE plain (first int, LIKE tags);
INSERT INTO plain (uid) VALUES (1);
--> ERROR 23502: null value in column "tag" of relation "plain" violates not-null constraint
INSERT INTO plain VALUES (0, 1, 'x', -1), (0, 1, 'x', -1);
--> INSERT 0 2
CREATE TABLE full_copy (first int, LIKE tags INCLUDING ALL);
INSERT INTO full_copy (uid) VALUES (1);
--> INSERT 0 1
-- @message
INSERT INTO full_copy (uid) VALUES (1);
--> ERROR 23505: duplicate key value violates unique constraint "full_copy_pkey"
-- @message
INSERT INTO full_copy (uid, score) VALUES (2, -1);
--> ERROR 23514: new row for relation "full_copy" violates check constraint "tags_score_check"
SELECT * FROM full_copy;
--> first int4 | uid int4 | tag text | score numeric(4,1) | code varchar(3)
--> NULL | 1 | none | 3.8 | NULL

-- TRUNCATE.
BEGIN;
TRUNCATE tags, copied;
--> TRUNCATE TABLE
INSERT INTO tags VALUES (1);
--> INSERT 0 1
SELECT (SELECT count(*) FROM tags), (SELECT count(*) FROM copied);
--> count int8 | count int8
--> 1 | 0
ROLLBACK;
TRUNCATE copied;
--> TRUNCATE TABLE
SELECT (SELECT count(*) FROM tags), (SELECT count(*) FROM copied);
--> count int8 | count int8
--> 4 | 0

-- Comments.
COMMENT ON TABLE tags IS 'One row a user';
COMMENT ON COLUMN public.tags.tag IS 'The tag';
COMMENT ON CONSTRAINT tags_score_check ON tags IS 'No debts';
COMMENT ON INDEX pairs_b_idx1 IS 'By b';
COMMENT ON SCHEMA public IS 'Ours';
SELECT obj_description('tags'::regclass), col_description('tags'::regclass, 2), obj_description('pairs_b_idx1'::regclass), obj_description('public'::regnamespace, 'pg_namespace');
--> obj_description text | col_description text | obj_description text | obj_description text
--> One row a user | The tag | By b | Ours
SELECT obj_description(oid, 'pg_constraint') FROM pg_constraint WHERE conrelid = 'tags'::regclass AND contype = 'c';
--> obj_description text
--> No debts
COMMENT ON TABLE tags IS NULL;
SELECT obj_description('tags'::regclass);
--> obj_description text
--> NULL
COMMENT ON VIEW tags IS 'no';
--> ERROR 42809: "tags" is not a view
COMMENT ON COLUMN tags.nothing IS 'no';
--> ERROR 42703: column "nothing" of relation "tags" does not exist
