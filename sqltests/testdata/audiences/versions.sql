-- Versions of audiences. PostgreSQL has none, so the answers follow from the data: user n has score n.
CREATE TABLE score (uid int PRIMARY KEY, score int);
INSERT INTO score SELECT n, n FROM generate_series(1, 10) n;
--> INSERT 0 10

-- @pgvenn
CREATE MATERIALIZED VIEW best WITH (keep_versions = 2) AS SELECT uid FROM score WHERE 100 / score <= 12;
--> SELECT 3

-- @pgvenn
CREATE MATERIALIZED VIEW later AS SELECT score % 2 AS odd FROM score WITH NO DATA;

-- @pgvenn
UPDATE score SET score = 11 - score WHERE uid IN (1, 10);
--> UPDATE 2

-- @pgvenn
REFRESH MATERIALIZED VIEW best;

-- @pgvenn @set
SELECT uid FROM best EXCEPT SELECT uid FROM "best@1";
--> uid int4
--> 1

-- @pgvenn @set
SELECT uid FROM "best@1" EXCEPT SELECT uid FROM "best@2";
--> uid int4
--> 10

-- A refresh that fails leaves the last version in service, and its error on show until one succeeds.

-- @pgvenn
UPDATE score SET score = 0 WHERE uid = 2;
--> UPDATE 1

-- @pgvenn
REFRESH MATERIALIZED VIEW best;
--> ERROR 22012: division by zero

-- @pgvenn
SELECT name, version, users, refreshed_at <= now() AS dated, last_error FROM pgvenn.audiences ORDER BY 1;
--> name name | version int4 | users int8 | dated bool | last_error text
--> best | 2 | 3 | t | division by zero
--> later | NULL | NULL | NULL | NULL

-- @pgvenn
UPDATE score SET score = 50 WHERE uid = 2;
--> UPDATE 1

-- @pgvenn
BEGIN; REFRESH MATERIALIZED VIEW best; REFRESH MATERIALIZED VIEW best; ROLLBACK;
--> REFRESH MATERIALIZED VIEW
--> REFRESH MATERIALIZED VIEW
--> ROLLBACK

-- @pgvenn
REFRESH MATERIALIZED VIEW best;

-- @pgvenn
SELECT version, last_error FROM pgvenn.audiences WHERE name = 'best';
--> version int4 | last_error text
--> 3 | NULL

-- @pgvenn
SELECT name, version, users FROM pgvenn.versions ORDER BY 2;
--> name name | version int4 | users int8
--> best | 2 | 3
--> best | 3 | 4

-- @pgvenn
SELECT * FROM "best@1";
--> ERROR 42P01: relation "best@1" does not exist

-- @pgvenn
SELECT name FROM pgvenn.audiences_of(2);
--> name name
--> best

-- @pgvenn
SELECT name FROM pgvenn.audiences_of('2');
--> name name
--> best

-- @pgvenn
SELECT name FROM pgvenn.audiences_of(10);
--> name name

-- Versions are read-only, and follow their audience.

-- @pgvenn
DELETE FROM "best@2";
--> ERROR 42809: cannot change audience version "best@2"

-- @pgvenn
DROP TABLE "best@2";
--> ERROR 42809: cannot change audience version "best@2"

-- @pgvenn
CREATE VIEW old AS SELECT * FROM "best@2";
--> ERROR 0A000: a view of one version of an audience is not supported

-- @pgvenn
ALTER MATERIALIZED VIEW best RENAME TO top;

-- @pgvenn
SELECT count(*) FROM "top@2";
--> count int8
--> 3

-- @pgvenn
ALTER MATERIALIZED VIEW top SET (keep_versions = 1);

-- @pgvenn
SELECT name, version FROM pgvenn.versions;
--> name name | version int4
--> top | 3

-- @pgvenn
ALTER MATERIALIZED VIEW top SET (keep_versions = 0);
--> ERROR 22023: invalid value for option "keep_versions": 0

-- @pgvenn
DROP MATERIALIZED VIEW top;

-- @pgvenn
SELECT * FROM "top@3";
--> ERROR 42P01: relation "top@3" does not exist

-- A name has 63 bytes. Cut short, that of a version could be another version's or the audience's.
-- @pgvenn
CREATE MATERIALIZED VIEW golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx AS SELECT uid FROM score WHERE uid <= 2;
--> SELECT 2

-- @pgvenn
SELECT count(*), '"golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx@12"' = '' AS is_text FROM "golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx@1";
--> count int8 | is_text bool
--> 2 | f

-- @pgvenn
SELECT count(*) FROM "golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx@12";
--> ERROR 42622: the name of the version "golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx@12" is longer than 63 bytes

-- @pgvenn
ALTER MATERIALIZED VIEW golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx RENAME TO golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2;

-- @pgvenn
SELECT count(*) FROM public."golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2@1";
--> ERROR 42622: the name of the version "golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2@1" is longer than 63 bytes

-- @pgvenn
SELECT * FROM pgvenn.overlap('golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2@1', 'score');
--> ERROR 42622: the name of the version "golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2@1" is longer than 63 bytes

-- @pgvenn
SELECT count(*) FROM pgvenn.changes('golfers_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx_2', 0, 1);
--> count int8
--> 2
