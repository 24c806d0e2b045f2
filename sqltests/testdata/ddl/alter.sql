-- ALTER TABLE on a table that has rows.
CREATE TABLE t (uid int, tag text, score text DEFAULT '0');
CREATE TABLE other (uid int);
INSERT INTO t SELECT n * 1000, 'tag' || n % 3, n::text FROM generate_series(1, 2000) n;
--> INSERT 0 2000
INSERT INTO other SELECT n * 2000 FROM generate_series(1, 1000) n;
--> INSERT 0 1000

ALTER TABLE t ADD COLUMN note text, ADD vip boolean NOT NULL DEFAULT false, ADD r float8 DEFAULT random();
ALTER TABLE t ADD COLUMN note text;
--> ERROR 42701: column "note" of relation "t" already exists
ALTER TABLE t ADD COLUMN IF NOT EXISTS note text;
ALTER TABLE t ADD COLUMN needed int NOT NULL;
--> ERROR 23502: column "needed" of relation "t" contains null values
ALTER TABLE t ADD COLUMN low int DEFAULT 0 CHECK (low > 0);
--> ERROR 23514: check constraint "t_low_check" of relation "t" is violated by some row
ALTER TABLE t ADD COLUMN same int DEFAULT 0 UNIQUE;
--> ERROR 23505: could not create unique index "t_same_key"
-- @set
SELECT vip, count(note), count(*) FROM t JOIN other USING (uid) GROUP BY 1;
--> vip bool | count int8 | count int8
--> f | 0 | 1000
SELECT count(DISTINCT r) FROM t;
--> count int8
--> 2000
ALTER TABLE t DROP COLUMN r, DROP COLUMN IF EXISTS nothing, DROP vip;
ALTER TABLE t DROP COLUMN vip;
--> ERROR 42703: column "vip" of relation "t" does not exist
ALTER TABLE t ADD vip boolean;
SELECT * FROM t WHERE uid = 1000;
--> uid int4 | tag text | score text | note text | vip bool
--> 1000 | tag1 | 1 | NULL | NULL

-- Types.
ALTER TABLE t ALTER score TYPE int;
--> ERROR 42804: column "score" cannot be cast automatically to type integer
ALTER TABLE t ALTER score TYPE int USING score::int;
--> ERROR 42804: default for column "score" cannot be cast automatically to type integer
ALTER TABLE t ALTER score SET DEFAULT (2 + 3), ALTER score TYPE int USING score::int + uid / 1000, ALTER score DROP DEFAULT;
ALTER TABLE t ALTER tag TYPE varchar(3);
--> ERROR 22001: value too long for type character varying(3)
ALTER TABLE t ALTER uid TYPE smallint;
--> ERROR 22003: smallint out of range
ALTER TABLE t ALTER uid TYPE text, ALTER note TYPE bigint USING uid;
INSERT INTO t (uid) VALUES ('x');
--> INSERT 0 1
SELECT * FROM t WHERE uid IN ('2000', 'x');
--> uid text | tag text | score int4 | note int8 | vip bool
--> 2000 | tag2 | 4 | 2000 | NULL
--> x | NULL | 5 | NULL | NULL
DELETE FROM t WHERE uid = 'x';
--> DELETE 1
ALTER TABLE t ALTER uid TYPE numeric USING uid::numeric;
ALTER TABLE t ALTER uid TYPE bigint;
SELECT count(*), sum(score) FROM t JOIN other USING (uid);
--> count int8 | sum int8
--> 1000 | 2002000

-- NOT NULL and constraints look at the rows that are there.
-- @message
ALTER TABLE t ALTER vip SET NOT NULL;
--> ERROR 23502: column "vip" of relation "t" contains null values
ALTER TABLE t ALTER tag SET NOT NULL;
INSERT INTO t (uid) VALUES (1);
--> ERROR 23502: null value in column "tag" of relation "t" violates not-null constraint
ALTER TABLE t ALTER tag DROP NOT NULL, ADD PRIMARY KEY (uid);
ALTER TABLE t ALTER uid DROP NOT NULL;
--> ERROR 42P16: column "uid" is in a primary key
ALTER TABLE t ADD PRIMARY KEY (score);
--> ERROR 42P16: multiple primary keys for table "t" are not allowed
ALTER TABLE t ADD UNIQUE (tag);
--> ERROR 23505: could not create unique index "t_tag_key"
ALTER TABLE t ADD CONSTRAINT one_score UNIQUE (score);
-- @message
INSERT INTO t (uid, score) VALUES (1, 4);
--> ERROR 23505: duplicate key value violates unique constraint "one_score"
-- @message
ALTER TABLE t ADD CHECK (score < 4000);
--> ERROR 23514: check constraint "t_score_check" of relation "t" is violated by some row
ALTER TABLE t ADD CONSTRAINT small CHECK (t.score < 4000) NOT VALID;
INSERT INTO t (uid, score) VALUES (1, 4001);
--> ERROR 23514: new row for relation "t" violates check constraint "small"
ALTER TABLE t VALIDATE CONSTRAINT small;
--> ERROR 23514: check constraint "small" of relation "t" is violated by some row
DELETE FROM t WHERE score >= 4000;
--> DELETE 1
ALTER TABLE t VALIDATE CONSTRAINT small;
ALTER TABLE t ALTER score TYPE bigint USING score * 2;
--> ERROR 23514: check constraint "small" of relation "t" is violated by some row
-- @set
SELECT count(*), sum(score) FROM t JOIN other USING (uid);
--> count int8 | sum int8
--> 999 | 1998000

-- Constraints follow renames, and go with their columns.
ALTER TABLE t RENAME TO u;
ALTER TABLE u RENAME score TO points;
ALTER TABLE u RENAME CONSTRAINT small TO modest;
ALTER INDEX one_score RENAME TO one_total;
ALTER TABLE u RENAME points TO tag;
--> ERROR 42701: column "tag" of relation "u" already exists
ALTER TABLE u RENAME TO other;
--> ERROR 42P07: relation "other" already exists
ALTER TABLE u RENAME TO one_total;
--> ERROR 42P07: relation "one_total" already exists
ALTER TABLE IF EXISTS t RENAME TO v;
-- @message
INSERT INTO u (uid, points) VALUES (1, 4001);
--> ERROR 23514: new row for relation "u" violates check constraint "modest"
-- @message
INSERT INTO u (uid, points) VALUES (1, 4);
--> ERROR 23505: duplicate key value violates unique constraint "one_total"
ALTER TABLE u DROP CONSTRAINT one_total, DROP CONSTRAINT IF EXISTS nothing;
ALTER TABLE u DROP CONSTRAINT one_total;
--> ERROR 42704: constraint "one_total" of relation "u" does not exist
INSERT INTO u (uid, points) VALUES (1, 4);
--> INSERT 0 1
ALTER TABLE u DROP COLUMN points;
SELECT conname FROM pg_constraint WHERE conrelid = 'u'::regclass;
--> conname name
--> t_pkey
ALTER TABLE u DROP COLUMN uid;
SELECT tag, count(*) FROM u GROUP BY 1;
--> tag text | count int8
--> NULL | 1
--> tag0 | 666
--> tag1 | 667
--> tag2 | 666

-- A transaction's own rows go through its changes, and a rollback undoes both.
BEGIN;
INSERT INTO other VALUES (1);
--> INSERT 0 1
DELETE FROM other WHERE uid > 2000;
--> DELETE 999
ALTER TABLE other ADD level int DEFAULT 3, ALTER uid TYPE bigint;
INSERT INTO other VALUES (5000000000, 4);
--> INSERT 0 1
SELECT * FROM other;
--> uid int8 | level int4
--> 1 | 3
--> 2000 | 3
--> 5000000000 | 4
ROLLBACK;
SELECT count(*), max(uid) FROM other;
--> count int8 | max int4
--> 1000 | 2000000
