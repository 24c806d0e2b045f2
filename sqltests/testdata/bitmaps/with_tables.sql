-- Bitmap values together with plain tables. On PostgreSQL, arrays of distinct members stand in for the bitmaps.

-- @postgres
CREATE DOMAIN roaringbitmap AS int[]; CREATE DOMAIN bitmap64 AS bigint[];

-- @postgres
DO $$ DECLARE p text; t text; BEGIN FOR p, t IN VALUES ('rb', 'int'), ('rb64', 'bigint') LOOP EXECUTE format($f$
  CREATE FUNCTION %1$s_iterate(%2$s[]) RETURNS SETOF %2$s LANGUAGE sql AS 'SELECT unnest($1)'
  ; CREATE FUNCTION %1$s_contains(%2$s[], %2$s) RETURNS bool STRICT LANGUAGE sql AS 'SELECT $2 = ANY ($1)'
  ; CREATE FUNCTION %1$s_cardinality(%2$s[]) RETURNS bigint LANGUAGE sql AS 'SELECT cardinality($1)'
  ; CREATE FUNCTION %1$s_and(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) INTERSECT SELECT unnest($2))'
  ; CREATE FUNCTION %1$s_or(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) UNION SELECT unnest($2))'
  ; CREATE FUNCTION %1$s_andnot(%2$s[], %2$s[]) RETURNS %2$s[] STRICT LANGUAGE sql AS 'SELECT ARRAY(SELECT unnest($1) EXCEPT SELECT unnest($2))'
  ; CREATE FUNCTION %1$s_set(%2$s[]) RETURNS %2$s[] LANGUAGE sql AS 'SELECT array_agg(DISTINCT x) FROM unnest($1) x WHERE x IS NOT NULL'
  ; CREATE AGGREGATE %1$s_build_agg(%2$s) (sfunc = array_append, stype = %2$s[], finalfunc = %1$s_set)
  ; CREATE AGGREGATE %1$s_or_agg(%2$s[]) (sfunc = %1$s_or, stype = %2$s[]) $f$, p, t); END LOOP; END $$;

CREATE TABLE people (uid int, city text, score int, visits int);
INSERT INTO people SELECT n * 9, 'c' || n % 3, n * 7 % 5003 - 9, nullif(n % 50, 7) FROM generate_series(-3, 8000) n;
--> INSERT 0 8004
INSERT INTO people VALUES (NULL, 'c0', 1, 1), (18, 'c1', 2, 2), (2000000, NULL, 3, 3);
--> INSERT 0 3

CREATE TABLE saved (name text, rb roaringbitmap);
INSERT INTO saved SELECT 'even', rb_build_agg(n * 2) FROM generate_series(-9, 4000) n;
--> INSERT 0 1
INSERT INTO saved SELECT 'late', rb_build_agg(n) FROM generate_series(65000, 66000) n;
--> INSERT 0 1
INSERT INTO saved VALUES ('few', ARRAY[-27, 0, 18, 19, 2000000]), ('none', '{}'), ('unknown', NULL);
--> INSERT 0 3

-- Members as a list of ids.

-- @plan
SELECT city, count(*) FROM people WHERE uid IN (SELECT rb_iterate(rb) FROM saved WHERE name <> 'late') GROUP BY 1;
--> city text | count int8
--> NULL | 1
--> c-2 | 1
--> c0 | 150
--> c1 | 149
--> c2 | 148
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
--> 7559

-- @set An empty list lets a NULL id pass.
SELECT count(*) FROM people WHERE uid NOT IN (SELECT rb_iterate(rb) FROM saved WHERE name IN ('none', 'unknown'));
--> count int8
--> 8007

-- @set
SELECT count(*) FROM (SELECT uid FROM people WHERE city = 'c1' UNION SELECT rb_iterate(rb) FROM saved) t;
--> count int8
--> 7496

-- @set
SELECT uid FROM people INTERSECT SELECT rb_iterate(rb) FROM saved WHERE name = 'few';
--> uid int4
--> 0
--> 18
--> 2000000
--> -27

-- A join has a row for each bitmap that holds the user.

-- @plan
SELECT count(*) FROM people JOIN (SELECT unnest(rb) AS uid FROM saved) m USING (uid);
--> count int8
--> 563
--| rb_cardinality
--|   Groups: 4
--|   ->  rb_and
--|         ->  rb_users on people
--|         ->  rb_members
--|               ->  Seq Scan on saved

-- @set
SELECT name, city, count(*), sum(m) FROM saved, unnest(rb) m, people WHERE uid = m AND m > -10 GROUP BY 1, 2;
--> name text | city text | count int8 | sum int8
--> even | c0 | 149 | 595404
--> even | c1 | 149 | 592758
--> even | c2 | 148 | 590076
--> few | NULL | 1 | 2000000
--> few | c0 | 1 | 0
--> few | c1 | 1 | 18
--> few | c2 | 1 | 18
--> late | c0 | 37 | 2423574
--> late | c1 | 37 | 2423907
--> late | c2 | 37 | 2423241

-- @set
SELECT name, count(*), count(uid) FROM people FULL JOIN (SELECT name, unnest(rb) AS uid FROM saved) m USING (uid) GROUP BY 1;
--> name text | count int8 | count int8
--> NULL | 7447 | 7446
--> even | 4011 | 4011
--> few | 6 | 6
--> late | 1001 | 1001

-- @set
SELECT count(*), count(m) FROM people LEFT JOIN unnest((SELECT rb FROM saved WHERE name = 'even')) m ON m = uid;
--> count int8 | count int8
--> 8007 | 447

-- Members that are numbered or computed on stay rows.
SELECT sum(n) > 0 FROM people JOIN (SELECT m, n FROM saved, unnest(rb) WITH ORDINALITY u(m, n)) t ON m = uid;
--> ?column? bool
--> t
SELECT count(*) FROM people WHERE uid IN (SELECT rb_iterate(rb) + 1 FROM saved);
--> count int8
--> 557

-- Tests of membership.

-- @plan
SELECT count(*) FROM people WHERE rb_contains((SELECT rb FROM saved WHERE name = 'even'), uid) AND city = 'c1';
--> count int8
--> 149
--| rb_cardinality
--|   Groups: 4
--|   InitPlan 1 (returns $0)
--|     ->  Seq Scan on saved
--|           Filter: (name = 'even'::text)
--|   ->  rb_and
--|         ->  rb_or_agg on people
--|               Filter: (city = 'c1'::text)
--|         ->  rb_members
--|               Ids: $0

-- @set
SELECT rb_contains((SELECT rb FROM saved WHERE name = 'few'), uid) AS few,
       rb_contains((SELECT rb FROM saved WHERE name = 'unknown'), uid) AS unknown, count(*)
FROM people GROUP BY 1, 2;
--> few bool | unknown bool | count int8
--> NULL | NULL | 1
--> f | NULL | 8001
--> t | NULL | 5

-- @set
SELECT count(*) FROM people WHERE NOT rb_contains((SELECT rb FROM saved WHERE name = 'unknown'), uid);
--> count int8
--> 0

-- @plan
SELECT name, count(*) FROM people JOIN saved ON rb_contains(rb, uid) WHERE city <> 'c2' GROUP BY 1;
--> name text | count int8
--> even | 299
--> few | 3
--> late | 74
--| rb_cardinality by saved.name
--|   Groups: 4
--|   ->  rb_and
--|         ->  rb_or_agg on people
--|               Filter: (city <> 'c2'::text)
--|         ->  rb_members
--|               ->  Seq Scan on saved

-- @plan
SELECT count(*) FROM people WHERE NOT EXISTS (SELECT FROM saved WHERE rb_contains(rb, uid) AND name <> 'late');
--> count int8
--> 7558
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
--> city text | rb_cardinality int8
--> NULL | 1
--> c-1 | 1
--> c-2 | 1
--> c0 | 2148
--> c1 | 2146
--> c2 | 2147
--| rb_aggregate by people.city
--|   Measures: rb_build_agg(user)
--|   Groups: 4
--|   ->  rb_or_agg on people
--|         Filter: (score < 4000)

-- @set
SELECT city, count(*), sum(m) FROM (SELECT city, rb_build_agg(score) AS rb FROM people GROUP BY 1) t, unnest(rb) m GROUP BY 1;
--> city text | count int8 | sum int8
--> NULL | 1 | 3
--> c-1 | 1 | -16
--> c-2 | 1 | -23
--> c0 | 2669 | 6552475
--> c1 | 2668 | 6556166
--> c2 | 2667 | 6549818

-- @set
SELECT rb64_cardinality(rb64_build_agg(visits)) AS coded, rb_cardinality(rb_build_agg(length(city))) AS computed,
       rb_cardinality(rb_build_agg(uid) FILTER (WHERE visits > 40)) AS filtered, rb_build_agg(uid) FILTER (WHERE false) IS NULL AS none
FROM people;
--> coded int8 | computed int8 | filtered int8 | none bool
--> 52 | 2 | 1440 | t

-- @set
SELECT sum(rb_cardinality(rb) * visits) FROM (SELECT visits, rb_build_agg(uid) AS rb FROM people GROUP BY 1) t;
--> sum numeric
--> 194877

SELECT city, rb_cardinality(rb_build_agg(uid)) FROM people GROUP BY ROLLUP (city);
--> city text | rb_cardinality int8
--> NULL | 1
--> NULL | 8005
--> c-1 | 1
--> c-2 | 1
--> c0 | 2668
--> c1 | 2668
--> c2 | 2667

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
--> INSERT 0 2
INSERT INTO plain VALUES ('small', ARRAY[0, 7, 1800000000014]), ('unknown', NULL);
--> INSERT 0 2
INSERT INTO own SELECT * FROM plain;
--> INSERT 0 4
INSERT INTO named SELECT * FROM own;
--> INSERT 0 4
CREATE VIEW everywhere AS
SELECT 'plain' AS kept, * FROM plain UNION ALL SELECT 'own', * FROM own UNION ALL SELECT 'named', * FROM named;

SELECT kept, count(*), sum(m), min(m) FROM everywhere, rb64_iterate(users) m GROUP BY 1;
--> kept text | count int8 | sum numeric | min int8
--> named | 762 | 304527600002368555 | -8100000000063
--> own | 762 | 304527600002368555 | -8100000000063
--> plain | 762 | 304527600002368555 | -8100000000063

SELECT a.kept, b.kept, (SELECT sum(m) FROM rb64_iterate(rb64_and(a.users, b.users)) m) AS both,
       rb64_cardinality(rb64_or(a.users, b.users)) AS either, rb64_cardinality(rb64_andnot(a.users, b.users)) AS first
FROM everywhere a, everywhere b WHERE a.tag = 't2' AND b.tag = 't3';
--> kept text | kept text | both numeric | either int8 | first int8
--> named | named | 61149600000475608 | 607 | 303
--> named | own | 61149600000475608 | 607 | 303
--> named | plain | 61149600000475608 | 607 | 303
--> own | named | 61149600000475608 | 607 | 303
--> own | own | 61149600000475608 | 607 | 303
--> own | plain | 61149600000475608 | 607 | 303
--> plain | named | 61149600000475608 | 607 | 303
--> plain | own | 61149600000475608 | 607 | 303
--> plain | plain | 61149600000475608 | 607 | 303

SELECT rb64_cardinality(rb64_or_agg(users)), count(*) FILTER (WHERE rb64_contains(users, 1800000000014)) AS known,
       count(*) FILTER (WHERE rb64_contains(users, 1800000000015)) AS unseen
FROM everywhere;
--> rb64_cardinality int8 | known int8 | unseen int8
--> 608 | 6 | 0

-- @set
SELECT kept, os, count(*) FROM devices JOIN everywhere ON rb64_contains(users, uid) GROUP BY 1, 2;
--> kept text | os text | count int8
--> named | os-1 | 1
--> named | os0 | 406
--> named | os1 | 100
--> own | os-1 | 1
--> own | os0 | 406
--> own | os1 | 100
--> plain | os-1 | 1
--> plain | os0 | 406
--> plain | os1 | 100

-- @set
SELECT count(*), sum(uid) FROM (SELECT uid FROM devices UNION SELECT rb64_iterate(users) FROM own) t;
--> count int8 | sum numeric
--> 810 | 297370800002312891

-- @set
SELECT os, (SELECT sum(m) FROM rb64_iterate(rb) m) FROM (SELECT os, rb64_build_agg(uid) AS rb FROM devices GROUP BY 1) t;
--> os text | sum numeric
--> os-1 | -8100000000063
--> os0 | 81264600000632058
--> os1 | 81000000000630000

UPDATE named SET users = rb64_or(users, '{5,77000000000}') WHERE tag <> 't3';
--> UPDATE 3
SELECT tag, count(*), sum(m) FROM named, rb64_iterate(users) m GROUP BY 1;
--> tag text | count int8 | sum numeric
--> small | 5 | 1877000000026
--> t2 | 457 | 182637077001420515
--> t3 | 304 | 121888800000948024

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
