-- An audience that has copied a report's figure does not keep it once the report has lost it.

-- @pgvenn
CREATE TABLE people AS SELECT n AS uid, 'e' || n AS email, 10 * n AS age FROM generate_series(1, 4) n;
--> SELECT 4

-- @pgvenn
CREATE MATERIALIZED VIEW r WITH (keep_versions = 1) AS SELECT avg(age) AS a FROM people WHERE email = 'e3';
--> SELECT 1

-- @pgvenn
CREATE MATERIALIZED VIEW c AS SELECT a FROM r;
--> SELECT 1

-- @pgvenn
DELETE FROM people WHERE uid = 3;
--> DELETE 1

-- @pgvenn
REFRESH MATERIALIZED VIEW r;

-- @pgvenn
SELECT pgvenn.erase_user(3);
--> ERROR 55000: cannot tell where the user is, so nothing was erased

-- The first version is still kept.

-- @pgvenn
REFRESH MATERIALIZED VIEW c;

-- @pgvenn
SELECT pgvenn.erase_user(3);
--> ERROR 55000: cannot tell where the user is, so nothing was erased

-- @pgvenn
ALTER MATERIALIZED VIEW c SET (keep_versions = 1);

-- @pgvenn
SELECT pgvenn.erase_user(3);
--> erase_user int8
--> 0

-- @pgvenn
TABLE c;
--> a numeric
--> NULL

-- A maximum is one person's value, however many share the group.

-- @pgvenn
CREATE MATERIALIZED VIEW oldest AS SELECT max(age) FROM people;
--> SELECT 1

-- @pgvenn
SELECT pgvenn.erase_user(4);
--> ERROR 55000: cannot tell where the user is, so nothing was erased

-- @pgvenn
SELECT pgvenn.erase_user(1);
--> erase_user int8
--> 1

-- @pgvenn
DELETE FROM people WHERE uid = 4;
--> DELETE 1

-- @pgvenn
CREATE OR REPLACE MATERIALIZED VIEW oldest WITH (keep_versions = 1) AS SELECT max(age) FROM people;
--> SELECT 1

-- @pgvenn
SELECT pgvenn.erase_user(4);
--> erase_user int8
--> 0
