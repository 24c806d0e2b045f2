CREATE ROLE maker;
CREATE ROLE clerk;
CREATE ROLE guest;
CREATE SCHEMA crm AUTHORIZATION maker;
SET ROLE maker;
CREATE TABLE public.t (uid int);
CREATE SCHEMA more;
CREATE TABLE crm.tags (uid int PRIMARY KEY, tag text CHECK (tag <> 'bad'));
CREATE TABLE crm.log (id serial, n int GENERATED ALWAYS AS IDENTITY, note text);
INSERT INTO crm.tags VALUES (1, 'golf'), (2, 'chess');

-- A schema needs USAGE, and the search path passes over one that lacks it.
SET ROLE clerk;
SET search_path = crm, public;
SELECT * FROM crm.tags;
SELECT * FROM tags;
SELECT current_schema();
SET ROLE maker;
GRANT USAGE ON SCHEMA crm TO PUBLIC;

-- With no grant, nothing works.
SET ROLE clerk;
SELECT count(*) FROM tags;
SELECT 1 WHERE false AND EXISTS (SELECT FROM tags);
EXPLAIN SELECT * FROM tags;
COPY tags TO STDOUT;
COPY tags FROM STDIN;
9	x
\.
INSERT INTO tags VALUES (3, 'tea');
UPDATE tags SET tag = 'tea';
WITH d AS (DELETE FROM tags) SELECT 1;
TRUNCATE tags;
BEGIN; LOCK tags IN ACCESS SHARE MODE;
ROLLBACK;
CREATE TEMP TABLE copied (LIKE tags);
CREATE TEMP TABLE copied AS SELECT * FROM tags;
SELECT nextval('log_id_seq');
SELECT setval('log_id_seq', 5);
GRANT SELECT ON tags TO clerk;
CREATE TABLE crm.mine (uid int);
CREATE TEMP VIEW peek AS SELECT * FROM tags;
SELECT * FROM peek;
DROP VIEW peek;

-- A write needs SELECT only if it reads.
SET ROLE maker;
GRANT INSERT, UPDATE, DELETE ON tags, log TO clerk;
SET ROLE clerk;
INSERT INTO tags VALUES (3, 'tea') ON CONFLICT DO NOTHING;
INSERT INTO tags VALUES (4, 'tea') RETURNING uid;
INSERT INTO tags VALUES (3, 'tea') ON CONFLICT (uid) DO UPDATE SET tag = 'x';
UPDATE tags SET tag = 'tea';
UPDATE tags SET tag = tag || '!';
DELETE FROM tags WHERE uid = 3;
DELETE FROM tags RETURNING *;
MERGE INTO tags USING (VALUES (1)) v(uid) ON tags.uid = v.uid WHEN MATCHED THEN DELETE;
INSERT INTO log (id, note) VALUES (0, 'an identity needs no grant');
INSERT INTO log (note) VALUES ('a serial does');
SET ROLE maker;
GRANT USAGE ON ALL SEQUENCES IN SCHEMA crm TO clerk;
GRANT ALL ON ALL TABLES IN SCHEMA crm TO clerk;
SET ROLE clerk;
INSERT INTO log (note) VALUES ('a serial does') RETURNING id;
SELECT setval('log_id_seq', 5);
TRUNCATE log;
TRUNCATE log RESTART IDENTITY;

-- No grant makes an owner.
ALTER TABLE tags ADD COLUMN x int;
ALTER TABLE tags RENAME TO x;
ALTER INDEX tags_pkey RENAME TO x;
ALTER TABLE tags OWNER TO clerk;
ALTER SEQUENCE log_id_seq RESTART;
CREATE INDEX ON tags (tag);
COMMENT ON TABLE tags IS 'mine';
COMMENT ON INDEX tags_pkey IS 'mine';
DROP TABLE tags;
DROP SCHEMA crm CASCADE;
ALTER SCHEMA crm RENAME TO mine;
ALTER SCHEMA crm OWNER TO clerk;
GRANT SELECT ON tags TO guest;
SET ROLE guest;
SELECT count(*) FROM tags;

-- What was granted with an option goes with that option.
SET ROLE maker;
GRANT SELECT ON tags TO clerk WITH GRANT OPTION;
SET ROLE clerk;
GRANT SELECT ON tags TO guest;
SET ROLE guest;
PREPARE counted AS SELECT count(*) FROM tags;
EXECUTE counted;
SELECT * FROM tags FOR UPDATE;
SET ROLE maker;
REVOKE GRANT OPTION FOR SELECT ON tags FROM clerk;
REVOKE GRANT OPTION FOR SELECT ON tags FROM clerk CASCADE;
SET ROLE clerk;
EXECUTE counted;
SET ROLE guest;
EXECUTE counted;

SET ROLE maker;
GRANT USAGE ON tags TO guest;
GRANT FLY ON tags TO guest;
GRANT SELECT ON tags TO nobody;
GRANT SELECT ON tags TO PUBLIC WITH GRANT OPTION;
GRANT SELECT ON SEQUENCE tags TO guest;

-- Defaults apply to what a role creates from then on.
ALTER DEFAULT PRIVILEGES IN SCHEMA crm GRANT SELECT ON TABLES TO guest;
ALTER DEFAULT PRIVILEGES FOR ROLE clerk GRANT SELECT ON TABLES TO guest;
CREATE TABLE later AS SELECT 1 AS uid;
ALTER TABLE later SET SCHEMA public;
ALTER TABLE later OWNER TO guest;
SET ROLE guest;
SELECT * FROM later;

RESET ROLE;
REVOKE TEMP ON DATABASE postgres FROM PUBLIC;
ALTER TABLE log OWNER TO guest;
SET ROLE guest;
CREATE TEMP TABLE scratch (uid int);
ALTER SEQUENCE log_id_seq RESTART;
SET ROLE maker;
SELECT * FROM log;
DROP TABLE log;

RESET ROLE;
DROP ROLE maker;
REASSIGN OWNED BY maker TO clerk;
DROP OWNED BY maker, guest;
DROP ROLE maker, guest;
SELECT count(*) FROM tags;
DROP OWNED BY clerk;
SELECT count(*) FROM tags;
DROP ROLE clerk;
