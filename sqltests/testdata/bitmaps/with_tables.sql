-- Bitmap values together with plain tables. On PostgreSQL, arrays of distinct members stand in for the bitmaps.

-- @postgres
CREATE DOMAIN roaringbitmap AS int[]; CREATE DOMAIN bitmap64 AS bigint[];

-- @postgres
DO $$ DECLARE p text; t text; BEGIN FOR p, t IN VALUES ('rb', 'int'), ('rb64', 'bigint') LOOP EXECUTE format($f$
  CREATE FUNCTION %1$s_iterate(%2$s[]) RETURNS SETOF %2$s LANGUAGE sql AS 'SELECT unnest($1)'; --
--> ERROR 42601: unterminated dollar-quoted string at or near "$$ DECLARE p text; t text; BEGIN FOR p, t IN VALUES ('rb', 'int'), ('rb64', 'bigint') LOOP EXECUTE format($f$\n  CREATE FUNCTION %1$s_iterate(%2$s[]) RETURNS SETOF %2$s LANGUAGE sql AS 'SELECT unnest($1)'; --"
  CREATE FUNCTION %1$s_contains(%2$s[], %2$s) RETURNS bool STRICT LANGUAGE sql AS 'SELECT $2 = ANY ($1)'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE FUNCTION %1$s_cardinality(%2$s[]) RETURNS bigint LANGUAGE sql AS 'SELECT cardinality($1)'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE FUNCTION %1$s_and(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) INTERSECT SELECT unnest($2))'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE FUNCTION %1$s_or(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) UNION SELECT unnest($2))'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE FUNCTION %1$s_andnot(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) EXCEPT SELECT unnest($2))'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE FUNCTION %1$s_set(%2$s[]) RETURNS %2$s[] LANGUAGE sql AS 'SELECT array_agg(DISTINCT x) FROM unnest($1) x WHERE x IS NOT NULL'; --
--> ERROR 42601: syntax error at or near "%"
  CREATE AGGREGATE %1$s_build_agg(%2$s) (sfunc = array_append, stype = %2$s[], finalfunc = %1$s_set); --
--> ERROR 42601: syntax error at or near "%"
  CREATE AGGREGATE %1$s_or_agg(%2$s[]) (sfunc = %1$s_or, stype = %2$s[]) $f$, p, t); END LOOP; END $$;
--> ERROR 42601: syntax error at or near "%"

CREATE TABLE people (uid int, city text, score int, visits int);
INSERT INTO people SELECT n * 9, 'c' || n % 3, n * 7 % 5003 - 9, nullif(n % 50, 7) FROM generate_series(-3, 8000) n;
--> INSERT 0 8004
INSERT INTO people VALUES (NULL, 'c0', 1, 1), (18, 'c1', 2, 2), (2000000, NULL, 3, 3);
--> INSERT 0 3

CREATE TABLE saved (name text, rb roaringbitmap);
INSERT INTO saved SELECT 'even', rb_build_agg(n * 2) FROM generate_series(-9, 4000) n;
--> ERROR 42883: function rb_build_agg(integer) does not exist
INSERT INTO saved SELECT 'late', rb_build_agg(n) FROM generate_series(65000, 66000) n;
--> ERROR 42883: function rb_build_agg(integer) does not exist
INSERT INTO saved VALUES ('few', ARRAY[-27, 0, 18, 19, 2000000]), ('none', '{}'), ('unknown', NULL);
--> INSERT 0 3

-- Members as a list of ids.

-- @plan
SELECT city, count(*) FROM people WHERE uid IN (SELECT rb_iterate(rb) FROM saved WHERE name <> 'late') GROUP BY 1;
--> ERROR 42883: function rb_iterate(roaringbitmap) does not exist
--| rb_cardinality by people.city
--|   Groups: 4
--|   ->  rb_and
--|         ->  rb_users on people
--|         ->  rb_members
--|               ->  Seq Scan on saved
--|                     Filter: (name <> 'late'::text)

-- @set
SELECT count(*) FROM people WHERE uid NOT IN (SELECT m FROM saved, unnest(rb) m WHERE name = 'even');
--> count int8
--> 8007

-- @set An empty list lets a NULL id pass.
SELECT count(*) FROM people WHERE uid NOT IN (SELECT rb_iterate(rb) FROM saved WHERE name IN ('none', 'unknown'));
--> ERROR 42883: function rb_iterate(roaringbitmap) does not exist

-- @set
SELECT count(*) FROM (SELECT uid FROM people WHERE city = 'c1' UNION SELECT rb_iterate(rb) FROM saved) t;
--> ERROR 42883: function rb_iterate(roaringbitmap) does not exist

-- @set
SELECT uid FROM people INTERSECT SELECT rb_iterate(rb) FROM saved WHERE name = 'few';
--> ERROR 42883: function rb_iterate(roaringbitmap) does not exist

-- A join has a row for each bitmap that holds the user.

-- @plan
SELECT count(*) FROM people JOIN (SELECT unnest(rb) AS uid FROM saved) m USING (uid);
--> count int8
--> 5
--| rb_cardinality
--|   Groups: 4
--|   ->  rb_and
--|         ->  rb_users on people
--|         ->  rb_members
--|               ->  Seq Scan on saved

-- @set
SELECT name, city, count(*), sum(m) FROM saved, unnest(rb) m, people WHERE uid = m AND m > -10 GROUP BY 1, 2;
--> name text | city text | count int8 | sum int8
--> few | NULL | 1 | 2000000
--> few | c0 | 1 | 0
--> few | c1 | 1 | 18
--> few | c2 | 1 | 18

-- @set
SELECT name, count(*), count(uid) FROM people FULL JOIN (SELECT name, unnest(rb) AS uid FROM saved) m USING (uid) GROUP BY 1;
--> name text | count int8 | count int8
--> NULL | 8002 | 8001
--> few | 6 | 6

-- @set
SELECT count(*), count(m) FROM people LEFT JOIN unnest((SELECT rb FROM saved WHERE name = 'even')) m ON m = uid;
--> count int8 | count int8
--> 8007 | 0

-- Members that are numbered or computed on stay rows.
SELECT sum(n) > 0 FROM people JOIN (SELECT m, n FROM saved, unnest(rb) WITH ORDINALITY u(m, n)) t ON m = uid;
--> ?column? bool
--> t
SELECT count(*) FROM people WHERE uid IN (SELECT rb_iterate(rb) + 1 FROM saved);
--> ERROR 42883: function rb_iterate(roaringbitmap) does not exist

-- Tests of membership.

-- @plan
SELECT count(*) FROM people WHERE rb_contains((SELECT rb FROM saved WHERE name = 'even'), uid) AND city = 'c1';
--> ERROR 42883: function rb_contains(roaringbitmap, integer) does not exist
--| rb_cardinality
--|   Groups: 4
--|   InitPlan 1 (returns $0)
--|     ->  Seq Scan on saved
--|           Filter: (name = 'even'::text)
--|   ->  rb_and
--|         ->  rb_or_agg on people
--|               Filter: (city = 'c1'::text)
--|         ->  rb_or
--|               ->  rb_members
--|                     Ids: $0
--|               ->  rb_select
--|                     Filter: (($0 IS NULL) AND NULL::boolean)

-- @set
SELECT rb_contains((SELECT rb FROM saved WHERE name = 'few'), uid) AS few,
       rb_contains((SELECT rb FROM saved WHERE name = 'unknown'), uid) AS unknown, count(*)
FROM people GROUP BY 1, 2;
--> ERROR 42883: function rb_contains(roaringbitmap, integer) does not exist

-- @set
SELECT count(*) FROM people WHERE NOT rb_contains((SELECT rb FROM saved WHERE name = 'unknown'), uid);
--> ERROR 42883: function rb_contains(roaringbitmap, integer) does not exist

-- @plan
SELECT name, count(*) FROM people JOIN saved ON rb_contains(rb, uid) WHERE city <> 'c2' GROUP BY 1;
--> ERROR 42883: function rb_contains(roaringbitmap, integer) does not exist
--| rb_cardinality by saved.name
--|   Groups: 4
--|   ->  rb_and
--|         ->  rb_or_agg on people
--|               Filter: (city <> 'c2'::text)
--|         ->  rb_members
--|               ->  Seq Scan on saved

-- @plan
SELECT count(*) FROM people WHERE NOT EXISTS (SELECT FROM saved WHERE rb_contains(rb, uid) AND name <> 'late');
--> ERROR 42883: function rb_contains(roaringbitmap, integer) does not exist
--| rb_cardinality
--|   Groups: 4
--|   ->  rb_andnot
--|         ->  rb_users on people
--|         ->  rb_members
--|               ->  Seq Scan on saved
--|                     Filter: (name <> 'late'::text)

-- Collecting ids, and the values of columns in each encoding.

-- @plan
SELECT city, rb_cardinality(rb_build_agg(uid)) FROM people WHERE score < 4000 GROUP BY 1;
--> ERROR 42883: function rb_build_agg(integer) does not exist
--| rb_aggregate by people.city
--|   Measures: rb_build_agg(user)
--|   Groups: 4
--|   ->  rb_or_agg on people
--|         Filter: (score < 4000)

-- @set
SELECT city, count(*), sum(m) FROM (SELECT city, rb_build_agg(score) AS rb FROM people GROUP BY 1) t, unnest(rb) m GROUP BY 1;
--> ERROR 42883: function rb_build_agg(integer) does not exist

-- @set
SELECT rb64_cardinality(rb64_build_agg(visits)) AS coded, rb_cardinality(rb_build_agg(length(city))) AS computed,
       rb_cardinality(rb_build_agg(uid) FILTER (WHERE visits > 40)) AS filtered, rb_build_agg(uid) FILTER (WHERE false) IS NULL AS none
FROM people;
--> ERROR 42883: function rb64_build_agg(integer) does not exist

-- @set
SELECT sum(rb_cardinality(rb) * visits) FROM (SELECT visits, rb_build_agg(uid) AS rb FROM people GROUP BY 1) t;
--> ERROR 42883: function rb_build_agg(integer) does not exist

SELECT city, rb_cardinality(rb_build_agg(uid)) FROM people GROUP BY ROLLUP (city);
--> ERROR 42883: function rb_build_agg(integer) does not exist

-- Sparse ids: plain, in the database's own dictionary, and in a named one that a table has filled.

-- @pgvenn
CREATE TABLE devices (uid bigint, os text) WITH (user_dictionary = 'devices');

-- @pgvenn
CREATE TABLE own (tag text, users bitmap64) WITH (encode_bitmaps = 'users');

-- @pgvenn
CREATE TABLE named (tag text, users bitmap64) WITH (encode_bitmaps = 'users', user_dictionary = 'devices');

-- @postgres
CREATE TABLE devices (uid bigint, os text); CREATE TABLE own (tag text, users bitmap64); CREATE TABLE named (LIKE own);

INSERT INTO devices SELECT n * 900000000007, 'os' || n % 2 FROM generate_series(600, -5, -1) n;
--> INSERT 0 606
CREATE TABLE plain (tag text, users bitmap64);
INSERT INTO plain SELECT 't' || k, rb64_build_agg(n * 900000000007)
FROM generate_series(2, 3) k, generate_series(-9, 900) n WHERE n % k = 0 GROUP BY k;
--> ERROR 42883: function rb64_build_agg(bigint) does not exist
INSERT INTO plain VALUES ('small', ARRAY[0, 7, 1800000000014]), ('unknown', NULL);
--> INSERT 0 2
INSERT INTO own SELECT * FROM plain;
--> INSERT 0 2
INSERT INTO named SELECT * FROM own;
--> INSERT 0 2
CREATE VIEW everywhere AS
SELECT 'plain' AS kept, * FROM plain UNION ALL SELECT 'own', * FROM own UNION ALL SELECT 'named', * FROM named;

SELECT kept, count(*), sum(m), min(m) FROM everywhere, rb64_iterate(users) m GROUP BY 1;
--> ERROR 42883: function rb64_iterate(bitmap64) does not exist

SELECT a.kept, b.kept, (SELECT sum(m) FROM rb64_iterate(rb64_and(a.users, b.users)) m) AS both,
       rb64_cardinality(rb64_or(a.users, b.users)) AS either, rb64_cardinality(rb64_andnot(a.users, b.users)) AS first
FROM everywhere a, everywhere b WHERE a.tag = 't2' AND b.tag = 't3';
--> ERROR 42883: function rb64_and(bitmap64, bitmap64) does not exist

SELECT rb64_cardinality(rb64_or_agg(users)), count(*) FILTER (WHERE rb64_contains(users, 1800000000014)) AS known,
       count(*) FILTER (WHERE rb64_contains(users, 1800000000015)) AS unseen
FROM everywhere;
--> ERROR 42883: function rb64_or_agg(bitmap64) does not exist

-- @set
SELECT kept, os, count(*) FROM devices JOIN everywhere ON rb64_contains(users, uid) GROUP BY 1, 2;
--> ERROR 42883: function rb64_contains(bitmap64, bigint) does not exist

-- @set
SELECT count(*), sum(uid) FROM (SELECT uid FROM devices UNION SELECT rb64_iterate(users) FROM own) t;
--> ERROR 42883: function rb64_iterate(bitmap64) does not exist

-- @set
SELECT os, (SELECT sum(m) FROM rb64_iterate(rb) m) FROM (SELECT os, rb64_build_agg(uid) AS rb FROM devices GROUP BY 1) t;
--> ERROR 42883: function rb64_build_agg(bigint) does not exist

UPDATE named SET users = rb64_or(users, '{5,77000000000}') WHERE tag <> 't3';
--> ERROR 42883: function rb64_or(bitmap64, unknown) does not exist
SELECT tag, count(*), sum(m) FROM named, rb64_iterate(users) m GROUP BY 1;
--> ERROR 42883: function rb64_iterate(bitmap64) does not exist

-- @pgvenn Ordinals start at 2^32, in the order in which the ids came.
SELECT pgvenn.user_ordinal(600 * 900000000007, 'devices') AS first, pgvenn.user_id(4294967297, 'devices') / 900000000007 AS second,
       pgvenn.user_ordinal(7) AS own, pgvenn.user_ordinal(8, 'devices') AS unseen, pgvenn.user_id(7, 'devices') AS unused;
--> first int8 | second int8 | own int8 | unseen int8 | unused int8
--> 4294967296 | 599 | 7 | NULL | NULL

-- @pgvenn
SELECT pgvenn.user_ordinal(1, 'missing');
--> ERROR 42704: user dictionary "missing" does not exist for ids of this type

-- @pgvenn
CREATE TABLE narrow (rb roaringbitmap) WITH (encode_bitmaps = 'rb');
--> ERROR 42804: column "rb" of type roaringbitmap cannot be encoded
