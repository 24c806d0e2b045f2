-- A partner is given one audience and one view, and must learn nothing else.
CREATE TABLE tags (uid int, tag text);
INSERT INTO tags VALUES (1, 'golf'), (2, 'golf'), (3, 'a secret');
--> INSERT 0 3
CREATE TABLE consent (uid int);
INSERT INTO consent VALUES (1);
--> INSERT 0 1
CREATE MATERIALIZED VIEW golfers AS SELECT uid FROM tags WHERE tag = 'golf';
--> SELECT 2
CREATE MATERIALIZED VIEW everyone AS SELECT uid FROM tags;
--> SELECT 3
REFRESH MATERIALIZED VIEW golfers;
CREATE VIEW shared AS SELECT uid, tag FROM tags JOIN consent USING (uid);
CREATE ROLE partner;
GRANT SELECT ON golfers, shared TO partner;
GRANT CREATE ON SCHEMA public TO partner;

SET ROLE partner;
-- @set
SELECT count(*) FROM golfers a JOIN golfers b USING (uid);
--> count int8
--> 2
SELECT * FROM shared;
--> uid int4 | tag text
--> 1 | golf
SELECT * FROM tags;
--> ERROR 42501: permission denied for table tags
-- @pgvenn
SELECT pgvenn.user_id(4294967296);
--> ERROR 42501: must be owner of database postgres to read its user dictionaries
-- @pgvenn
SELECT pgvenn.user_ordinal('ann'::text);
--> ERROR 42501: must be owner of database postgres to read its user dictionaries
-- @pgvenn
SELECT count(*) FROM pgvenn.tags;
--> count int8
--> 0
SELECT * FROM everyone;
--> ERROR 42501: permission denied for materialized view everyone
SELECT count(*) FROM golfers JOIN tags USING (uid);
--> ERROR 42501: permission denied for table tags
REFRESH MATERIALIZED VIEW golfers;
--> ERROR 42501: must be owner of materialized view golfers
CREATE MATERIALIZED VIEW mine AS SELECT * FROM tags;
--> ERROR 42501: permission denied for table tags
CREATE OR REPLACE VIEW shared AS SELECT uid, tag FROM tags;
--> ERROR 42501: must be owner of view shared

-- A condition cannot fail on a row that the view leaves out.
-- @pgvenn
SELECT uid FROM shared WHERE CASE WHEN tag = 'golf' THEN true ELSE tag::int > 0 END;
--> uid int4
--> 1

-- @pgvenn
EXPLAIN SELECT * FROM shared;
--> ERROR 42501: permission denied to explain a statement that involves rows that the role may not read

PREPARE peek AS SELECT * FROM shared;
-- @pgvenn
EXPLAIN ANALYZE EXECUTE peek;
--> ERROR 42501: permission denied to explain a statement that involves rows that the role may not read

-- @pgvenn
SELECT * FROM "everyone@1";
--> ERROR 42501: permission denied for audience version everyone@1

-- @pgvenn
SELECT * FROM "golfers@1";
--> ERROR 42501: permission denied for audience version golfers@1

-- @pgvenn
SELECT name FROM pgvenn.audiences_of(1);
--> name name
--> golfers

-- @pgvenn
SELECT name, users FROM pgvenn.audiences UNION ALL SELECT name, users FROM pgvenn.versions;
--> name name | users int8
--> golfers | 2

-- @pgvenn
SELECT pgvenn.erase_user(3);
--> ERROR 42501: must be owner of database postgres

-- @pgvenn
INSERT OVERWRITE tags VALUES (1, 'mine');
--> ERROR 42501: permission denied for table tags

-- @pgvenn
SELECT count(*) FROM pg_class WHERE relname IN ('tags', 'everyone') AND (reltuples > 0 OR relpages > 0);
--> count int8
--> 0

-- A refresh runs as the audience's owner, whoever asks for it.
CREATE MATERIALIZED VIEW whoami AS SELECT current_user::text;
--> SELECT 1
CREATE MATERIALIZED VIEW borrowed AS SELECT uid FROM shared;
--> SELECT 1
RESET ROLE;
REFRESH MATERIALIZED VIEW whoami;
SELECT * FROM whoami;
--> current_user text
--> partner
REVOKE SELECT ON shared FROM partner;
REFRESH MATERIALIZED VIEW borrowed;
--> ERROR 42501: permission denied for view shared

-- REFERENCES opens an audience's earlier versions.
GRANT REFERENCES ON golfers TO partner;
SET ROLE partner;
-- @pgvenn
SELECT count(*) FROM "golfers@1";
--> count int8
--> 2

RESET ROLE;
DROP OWNED BY partner;
DROP ROLE partner;
