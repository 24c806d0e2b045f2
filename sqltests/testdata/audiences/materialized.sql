-- Materialized views, as far as PostgreSQL has them.
CREATE TABLE tags (uid bigint, tag text);
CREATE TABLE spend (uid bigint, amount int);
INSERT INTO tags SELECT n * 700, 'tag' || n % 3 FROM generate_series(1, 3000) n UNION ALL VALUES (700, 'tag1'), (NULL, 'tag1'), (-5, 'tag1');
--> INSERT 0 3003
INSERT INTO spend SELECT n * 1400, n FROM generate_series(1, 1500) n UNION ALL VALUES (700, 9), (-5, 1);
--> INSERT 0 1502

-- Repeated ids and NULLs are rows like any other.
CREATE MATERIALIZED VIEW ones AS SELECT uid FROM tags WHERE tag = 'tag1';
--> SELECT 1003
CREATE MATERIALIZED VIEW paying (id) AS SELECT uid FROM tags JOIN spend USING (uid) WHERE amount > 5 WITH DATA;
--> SELECT 1497
CREATE MATERIALIZED VIEW once AS SELECT uid FROM tags EXCEPT SELECT uid FROM spend;
--> SELECT 1500
CREATE MATERIALIZED VIEW totals AS SELECT tag, count(*) AS users FROM tags GROUP BY tag WITH NO DATA;
SELECT count(*), count(uid), count(DISTINCT uid), sum(uid) FROM ones;
--> count int8 | count int8 | count int8 | sum numeric
--> 1003 | 1002 | 1001 | 1049650695
SELECT count(*), count(id), count(DISTINCT id), sum(id) FROM paying;
--> count int8 | count int8 | count int8 | sum numeric
--> 1497 | 1497 | 1496 | 1576030400
SELECT count(*), count(uid), count(DISTINCT uid), sum(uid) FROM once;
--> count int8 | count int8 | count int8 | sum numeric
--> 1500 | 1499 | 1499 | 1574999300
-- @set
SELECT count(*) FROM ones JOIN paying ON id = uid;
--> count int8
--> 502
SELECT * FROM totals;
--> ERROR 55000: materialized view "totals" has not been populated
CREATE VIEW biggest AS SELECT max(users) FROM totals;
REFRESH MATERIALIZED VIEW totals;
DELETE FROM tags WHERE uid > 7000;
--> DELETE 2990
SELECT * FROM totals, biggest;
--> tag text | users int8 | max int8
--> tag0 | 1000 | 1003
--> tag1 | 1003 | 1003
--> tag2 | 1000 | 1003
CREATE UNIQUE INDEX ON totals (tag);
--> CREATE INDEX
REFRESH MATERIALIZED VIEW CONCURRENTLY totals;
SELECT * FROM totals, biggest;
--> tag text | users int8 | max int8
--> tag0 | 3 | 7
--> tag1 | 7 | 7
--> tag2 | 3 | 7
SELECT matviewname, ispopulated, hasindexes FROM pg_matviews;
--> matviewname name | ispopulated bool | hasindexes bool
--> once | t | f
--> ones | t | f
--> paying | t | f
--> totals | t | t

-- A unique index holds for each refresh.
CREATE UNIQUE INDEX ON ones (uid);
--> ERROR 23505: could not create unique index "ones_uid_idx"
CREATE UNIQUE INDEX by_users ON totals (users);
--> ERROR 23505: could not create unique index "by_users"
DELETE FROM tags WHERE tag = 'tag1' AND uid IS NULL OR uid IN (-5, 700);
--> DELETE 4
REFRESH MATERIALIZED VIEW totals;
SELECT * FROM totals;
--> tag text | users int8
--> tag0 | 3
--> tag1 | 3
--> tag2 | 3

INSERT INTO ones VALUES (1);
--> ERROR 42809: cannot change materialized view "ones"
DELETE FROM ones;
--> ERROR 42809: cannot change materialized view "ones"
TRUNCATE ones;
--> ERROR 42809: "ones" is not a table
COPY ones TO STDOUT;
--> ERROR 42809: cannot copy from materialized view "ones"
REFRESH MATERIALIZED VIEW tags;
--> ERROR 0A000: "tags" is not a materialized view
DROP TABLE ones;
--> ERROR 42809: "ones" is not a table
ALTER MATERIALIZED VIEW ones RENAME TO firsts;
ALTER MATERIALIZED VIEW firsts RENAME uid TO member;
REFRESH MATERIALIZED VIEW firsts;
SELECT member FROM firsts;
--> member int8
--> 2800
--> 4900
--> 7000
REFRESH MATERIALIZED VIEW firsts WITH NO DATA;
SELECT member FROM firsts;
--> ERROR 55000: materialized view "firsts" has not been populated
DROP TABLE spend;
--> ERROR 2BP01: cannot drop table spend because other objects depend on it
DROP MATERIALIZED VIEW totals;
--> ERROR 2BP01: cannot drop materialized view totals because other objects depend on it
DROP TABLE tags CASCADE;
SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace;
--> count int8
--> 1

CREATE TABLE visits (uid int);
CREATE MATERIALIZED VIEW visitors AS SELECT uid FROM visits;
--> SELECT 0
CREATE UNIQUE INDEX one_each ON visitors (uid);
--> CREATE INDEX
SELECT * FROM visitors FOR UPDATE;
--> ERROR 42809: cannot lock rows in materialized view "visitors"
INSERT INTO visits VALUES (1), (1);
--> INSERT 0 2
REFRESH MATERIALIZED VIEW visitors;
--> ERROR 23505: could not create unique index "one_each"
-- @pgvenn
SELECT last_error LIKE '%"one_each"' AS names_the_index FROM pgvenn.audiences WHERE name = 'visitors';
--> names_the_index bool
--> t
-- @pgvenn
ALTER MATERIALIZED VIEW visitors SET (keep_versions = 1);
-- @pgvenn
ALTER MATERIALIZED VIEW visitors RESET (keep_versions);
TRUNCATE visits;
--> TRUNCATE TABLE
REFRESH MATERIALIZED VIEW visitors;
-- @pgvenn
SELECT count(*) FROM pgvenn.versions WHERE name = 'visitors';
--> count int8
--> 2
