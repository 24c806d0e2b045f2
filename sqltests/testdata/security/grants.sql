CREATE ROLE maker;
CREATE ROLE clerk;
CREATE ROLE guest;
CREATE SCHEMA crm AUTHORIZATION maker;
SET ROLE maker;
CREATE TABLE public.t (uid int);
--> ERROR 42501: permission denied for schema public
CREATE SCHEMA more;
--> ERROR 42501: permission denied for database postgres
CREATE TABLE crm.tags (uid int PRIMARY KEY, tag text CHECK (tag <> 'bad'));
CREATE TABLE crm.log (id serial, n int GENERATED ALWAYS AS IDENTITY, note text);
INSERT INTO crm.tags VALUES (1, 'golf'), (2, 'chess');
--> INSERT 0 2

-- A schema needs USAGE, and the search path passes over one that lacks it.
SET ROLE clerk;
SET search_path = crm, public;
SELECT * FROM crm.tags;
--> ERROR 42501: permission denied for schema crm
SELECT * FROM tags;
--> ERROR 42P01: relation "tags" does not exist
SELECT current_schema();
--> current_schema name
--> public
SET ROLE maker;
GRANT USAGE ON SCHEMA crm TO PUBLIC;

-- With no grant, nothing works.
SET ROLE clerk;
SELECT count(*) FROM tags;
--> ERROR 42501: permission denied for table tags
SELECT 1 WHERE EXISTS (SELECT FROM tags);
--> ERROR 42501: permission denied for table tags
EXPLAIN SELECT * FROM tags;
--> ERROR 42501: permission denied for table tags
COPY tags TO STDOUT;
--> ERROR 42501: permission denied for table tags
COPY tags FROM STDIN;
9	x
\.
--> ERROR 42501: permission denied for table tags
INSERT INTO tags VALUES (3, 'tea');
--> ERROR 42501: permission denied for table tags
UPDATE tags SET tag = 'tea';
--> ERROR 42501: permission denied for table tags
WITH d AS (DELETE FROM tags) SELECT 1;
--> ERROR 42501: permission denied for table tags
TRUNCATE tags;
--> ERROR 42501: permission denied for table tags
BEGIN; LOCK tags IN ACCESS SHARE MODE;
--> ERROR 42501: permission denied for table tags
ROLLBACK;
CREATE TEMP TABLE copied (LIKE tags);
--> ERROR 42501: permission denied for table tags
CREATE TEMP TABLE copied AS SELECT * FROM tags;
--> ERROR 42501: permission denied for table tags
SELECT nextval('log_id_seq');
--> ERROR 42501: permission denied for sequence log_id_seq
SELECT setval('log_id_seq', 5);
--> ERROR 42501: permission denied for sequence log_id_seq
GRANT SELECT ON tags TO clerk;
--> ERROR 42501: permission denied for table tags
CREATE TABLE crm.mine (uid int);
--> ERROR 42501: permission denied for schema crm
CREATE TEMP VIEW peek AS SELECT * FROM tags;
--> CREATE VIEW
SELECT * FROM peek;
--> ERROR 42501: permission denied for table tags
DROP VIEW peek;

-- A write needs SELECT only if it reads.
SET ROLE maker;
GRANT INSERT, UPDATE, DELETE ON tags, log TO clerk;
SET ROLE clerk;
INSERT INTO tags VALUES (3, 'tea') ON CONFLICT DO NOTHING;
--> INSERT 0 1
INSERT INTO tags VALUES (4, 'tea') RETURNING uid;
--> ERROR 42501: permission denied for table tags
INSERT INTO tags VALUES (3, 'tea') ON CONFLICT (uid) DO UPDATE SET tag = 'x';
--> ERROR 42501: permission denied for table tags
UPDATE tags SET tag = 'tea';
--> UPDATE 3
UPDATE tags SET tag = tag || '!';
--> ERROR 42501: permission denied for table tags
DELETE FROM tags WHERE uid = 3;
--> ERROR 42501: permission denied for table tags
DELETE FROM tags RETURNING *;
--> ERROR 42501: permission denied for table tags
MERGE INTO tags USING (VALUES (1)) v(uid) ON tags.uid = v.uid WHEN MATCHED THEN DELETE;
--> ERROR 42501: permission denied for table tags
INSERT INTO log (id, note) VALUES (0, 'an identity needs no grant');
--> INSERT 0 1
INSERT INTO log (note) VALUES ('a serial does');
--> ERROR 42501: permission denied for sequence log_id_seq
SET ROLE maker;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA crm TO clerk;
GRANT ALL ON ALL TABLES IN SCHEMA crm TO clerk;
SET ROLE clerk;
INSERT INTO log (note) VALUES ('a serial does') RETURNING id;
--> id int4
--> 1
SELECT setval('log_id_seq', 5);
--> ERROR 42501: permission denied for sequence log_id_seq
TRUNCATE log;
--> TRUNCATE TABLE
TRUNCATE log RESTART IDENTITY;
--> ERROR 42501: must be owner of sequence log_id_seq

-- No grant makes an owner.
ALTER TABLE tags ADD COLUMN x int;
--> ERROR 42501: must be owner of table tags
ALTER TABLE tags RENAME TO x;
--> ERROR 42501: must be owner of table tags
ALTER INDEX tags_pkey RENAME TO x;
--> ERROR 42501: must be owner of index tags_pkey
ALTER TABLE tags OWNER TO clerk;
--> ERROR 42501: must be owner of table tags
ALTER SEQUENCE log_id_seq RESTART;
--> ERROR 42501: must be owner of sequence log_id_seq
CREATE INDEX ON tags (tag);
--> ERROR 42501: must be owner of table tags
COMMENT ON TABLE tags IS 'mine';
--> ERROR 42501: must be owner of table tags
COMMENT ON INDEX tags_pkey IS 'mine';
--> ERROR 42501: must be owner of index tags_pkey
DROP TABLE tags;
--> ERROR 42501: must be owner of table tags
DROP SCHEMA crm CASCADE;
--> ERROR 42501: must be owner of schema crm
ALTER SCHEMA crm RENAME TO mine;
--> ERROR 42501: must be owner of schema crm
ALTER SCHEMA crm OWNER TO clerk;
--> ERROR 42501: must be owner of schema crm
GRANT SELECT ON tags TO guest;
SET ROLE guest;
SELECT count(*) FROM tags;
--> ERROR 42501: permission denied for table tags

-- What was granted with an option goes with that option.
SET ROLE maker;
GRANT SELECT ON tags TO clerk WITH GRANT OPTION;
SET ROLE clerk;
GRANT SELECT ON tags TO guest;
SET ROLE guest;
PREPARE counted AS SELECT count(*) FROM tags;
EXECUTE counted;
--> count int8
--> 3
SELECT * FROM tags FOR UPDATE;
--> ERROR 42501: permission denied for table tags
SET ROLE maker;
REVOKE GRANT OPTION FOR SELECT ON tags FROM clerk;
--> ERROR 2BP01: dependent privileges exist
REVOKE GRANT OPTION FOR SELECT ON tags FROM clerk CASCADE;
SET ROLE clerk;
EXECUTE counted;
--> count int8
--> 3
SET ROLE guest;
EXECUTE counted;
--> ERROR 42501: permission denied for table tags

SET ROLE maker;
GRANT USAGE ON tags TO guest;
--> ERROR 0LP01: invalid privilege type USAGE for table
GRANT FLY ON tags TO guest;
--> ERROR 42601: unrecognized privilege type "fly"
GRANT SELECT ON tags TO nobody;
--> ERROR 42704: role "nobody" does not exist
GRANT SELECT ON tags TO PUBLIC WITH GRANT OPTION;
--> ERROR 0LP01: grant options can only be granted to roles
GRANT SELECT ON SEQUENCE tags TO guest;
--> ERROR 42809: "tags" is not a sequence

-- Defaults apply to what a role creates from then on.
ALTER DEFAULT PRIVILEGES IN SCHEMA crm GRANT SELECT ON TABLES TO guest;
ALTER DEFAULT PRIVILEGES FOR ROLE clerk GRANT SELECT ON TABLES TO guest;
--> ERROR 42501: must be member of role "clerk"
CREATE TABLE later AS SELECT 1 AS uid;
--> SELECT 1
ALTER TABLE later SET SCHEMA public;
--> ERROR 42501: permission denied for schema public
ALTER TABLE later OWNER TO guest;
--> ERROR 42501: must be member of role "guest"
SET ROLE guest;
SELECT * FROM later;
--> uid int4
--> 1

RESET ROLE;
REVOKE TEMP ON DATABASE postgres FROM PUBLIC;
ALTER TABLE log OWNER TO guest;
SET ROLE guest;
CREATE TEMP TABLE scratch (uid int);
--> ERROR 42501: permission denied for schema pg_temp_2
ALTER SEQUENCE log_id_seq RESTART;
SET ROLE maker;
SELECT * FROM log;
--> ERROR 42501: permission denied for table log
DROP TABLE log;

RESET ROLE;
DROP ROLE maker;
--> ERROR 2BP01: role "maker" cannot be dropped because some objects depend on it
REASSIGN OWNED BY maker TO clerk;
DROP OWNED BY maker;
DROP OWNED BY guest;
DROP ROLE maker, guest;
SELECT count(*) FROM tags;
--> count int8
--> 3
DROP OWNED BY clerk;
SELECT count(*) FROM tags;
--> ERROR 42P01: relation "tags" does not exist
DROP ROLE clerk;
