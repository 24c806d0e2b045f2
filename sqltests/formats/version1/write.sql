-- What made ./data: each layout, encoding and kind of object that docs/format.md describes.

-- Direct segments, with dense and sparse blocks in two groups.
CREATE TABLE profiles (
  uid int PRIMARY KEY, gender text, city text NOT NULL DEFAULT 'nowhere', age smallint CHECK (age < 130),
  spend numeric(10, 2), joined date, interests text[], doomed int);
INSERT INTO profiles
SELECT uid, (ARRAY['f', 'm', NULL])[i % 3 + 1], 'city ' || i % 300, i % 97, i * 7 % 5000 / 100.0, date '2020-01-01' + i % 2000,
  CASE WHEN i % 11 > 0 THEN ARRAY['golf', (ARRAY['jazz', 'chess', NULL])[i % 3 + 1]] END, i % 2
FROM generate_series(0, 6999) i, LATERAL (SELECT CASE WHEN i < 6900 THEN i ELSE 1048576 + i * 100 END) u (uid);
--> INSERT 0 7000
COMMENT ON TABLE profiles IS 'one row a user';
COMMENT ON COLUMN profiles.city IS 'where they live';

-- Sorted segments, with frequent users, a pair index and rows of no user.
CREATE TABLE traits (uid bigint, code text, value int);
CREATE INDEX traits_pair ON traits (code, value);
INSERT INTO traits SELECT nullif(i / 3, 5), 'c' || i % 3, i % 7 FROM generate_series(0, 5999) i;
--> INSERT 0 6000

-- Dictionaries of each class.
CREATE TABLE hashed (uid bigint PRIMARY KEY, tag int);
INSERT INTO hashed SELECT (i - 600) * 7000000000003, i % 4 FROM generate_series(0, 1199) i;
--> INSERT 0 1200
CREATE TABLE named (user_id text, tag boolean);
INSERT INTO named SELECT 'user ' || i, i % 2 = 0 FROM generate_series(1, 300) i;
--> INSERT 0 300
CREATE TABLE devices (uid uuid PRIMARY KEY, seen timestamptz);
INSERT INTO devices SELECT md5(i::text)::uuid, timestamptz '2024-02-29 12:00+00' + i * interval '1 hour' FROM generate_series(1, 50) i;
--> INSERT 0 50

-- An unkeyed segment, with a key index, sequences and a value of each type.
CREATE SCHEMA crm;
CREATE TABLE crm.things (
  n serial, id bigint GENERATED ALWAYS AS IDENTITY (START 100 INCREMENT 5), code varchar(12) UNIQUE,
  a float4, b float8, c numeric, d char(3), e bytea, f time, g timestamp, h interval, i json, j jsonb, k bit(4), l varbit, m int[],
  o uuid, p boolean);
INSERT INTO crm.things (code, a, b, c, d, e, f, g, h, i, j, k, l, m, o, p)
SELECT 'k' || i, i / 4.0, i / 8.0, (i || '.50')::numeric * 1e30, 'x', decode(to_hex(i + 16), 'hex'), time '10:00' + i * interval '1 min',
  timestamp '1999-12-31' + i * interval '1 day', i * interval '1 month 1 day 1 s', ('{"n":  ' || i || '}')::json,
  jsonb_build_object('n', i, 'l', ARRAY[1, 2]), i::bit(4), i::bit(7), ARRAY[i, NULL], md5(i::text)::uuid, i % 2 = 0
FROM generate_series(1, 40) i;
--> INSERT 0 40
INSERT INTO crm.things (code, b, c) VALUES ('nan', 'NaN', 'NaN'), ('one', '-Infinity', 1.0), ('uno', -0.0, 1.00);
--> INSERT 0 3

-- Bitmap values, plain and encoded.
-- @pgvenn
CREATE TABLE sets (tag text, narrow roaringbitmap, wide bitmap64) WITH (encode_bitmaps = 'wide', user_dictionary = 'wide_ids');
-- @pgvenn
INSERT INTO sets VALUES ('a', ARRAY[1, 2, 70000], ARRAY[5, 9000000000000]), ('b', ARRAY[2, 3], ARRAY[9000000000000]), ('c', NULL, NULL);
--> INSERT 0 3

-- @pgvenn
CREATE FOREIGN TABLE outside (uid int) SERVER files OPTIONS (url 's3://formats/tags/', format 'parquet');

CREATE VIEW crm.adults AS SELECT uid, city FROM profiles WHERE age >= 18;
CREATE MATERIALIZED VIEW golfers AS SELECT uid FROM profiles WHERE 'jazz' = ANY (interests) AND age < 10;
--> SELECT 219

CREATE ROLE format1_readers;
CREATE ROLE format1_ann LOGIN CONNECTION LIMIT 3 IN ROLE format1_readers;
GRANT USAGE ON SCHEMA crm TO format1_readers;
GRANT SELECT ON golfers, crm.adults TO format1_readers;
ALTER DEFAULT PRIVILEGES IN SCHEMA crm GRANT SELECT ON TABLES TO format1_readers;

CHECKPOINT;

-- The rest is only in the log.
CREATE DATABASE format1_other;
CREATE TABLE gone (uid int);
DROP TABLE gone;
ALTER TABLE profiles DROP COLUMN doomed;
ALTER TABLE profiles RENAME COLUMN city TO town;
ALTER TABLE profiles ADD COLUMN note text;
DELETE FROM profiles WHERE uid IN (3, 300);
--> DELETE 2
UPDATE profiles SET age = 1, note = 'patched' WHERE uid = 15;
--> UPDATE 1
DELETE FROM traits WHERE uid = 7 AND code = 'c1';
--> DELETE 1
INSERT INTO hashed VALUES (-9223372036854775808, 9);
--> INSERT 0 1
REFRESH MATERIALIZED VIEW golfers;
-- @pgvenn
SELECT pgvenn.erase_user('user 7');
--> erase_user int8
--> 1
-- @postgres
DELETE FROM named WHERE user_id = 'user 7';
--> DELETE 1
