-- Look-ups by key, and the plans that prepared statements keep.
CREATE TABLE person (uid int PRIMARY KEY, email varchar(20) UNIQUE, a numeric, b text, UNIQUE (a, b));
INSERT INTO person SELECT n, 'e' || n, n % 10, n / 10 FROM generate_series(-50, 3000) n WHERE n >= 0 OR n = -7;
--> INSERT 0 3002
CREATE TABLE visit (uid text, page int);
INSERT INTO visit SELECT 'u' || n % 100, n FROM generate_series(1, 300) n;
--> INSERT 0 300
CREATE TABLE vip (uid bigint);
INSERT INTO vip VALUES (7), (7), (9), (NULL);
--> INSERT 0 4
UPDATE person SET email = 'moved' WHERE uid = 8;
--> UPDATE 1
DELETE FROM person WHERE uid = 9;
--> DELETE 1

-- @plan
SELECT * FROM person JOIN vip USING (uid) WHERE uid = 7;
--> uid int8 | email varchar(20) | a numeric | b text
--> 7 | e7 | 7 | 0
--> 7 | e7 | 7 | 0
--| Hash Join
--|   Hash Cond: (person.uid = vip.uid)
--|   ->  User Scan on person
--|         Filter: (uid = 7)
--|   ->  Hash
--|         ->  User Scan on vip
--|               Filter: (uid = 7)
-- @plan
SELECT uid FROM person WHERE 'moved' = email;
--> uid int4
--> 8
--| Index Scan using person_email_key on person
--|   Filter: ('moved'::text = (email)::text)
-- @plan
SELECT uid FROM person WHERE b = '12' AND a = 3.00;
--> uid int4
--> 123
--| Index Scan using person_a_b_key on person
--|   Filter: ((b = '12'::text) AND (a = 3.00))
-- @plan
UPDATE visit SET page = -page WHERE uid = 'u5' AND page > 5 RETURNING *;
--> uid text | page int4
--> u5 | -105
--> u5 | -205
--| Update on visit
--|   ->  User Scan on visit
--|         Filter: ((uid = 'u5'::text) AND (page > 5))
-- @plan
INSERT INTO person VALUES (7, 'seven') ON CONFLICT (uid) DO UPDATE SET email = excluded.email WHERE person.a > 0;
--> INSERT 0 1
--| Insert on person
--|   Conflict Resolution: UPDATE
--|   Conflict Arbiter Indexes: person_pkey
--|   Conflict Filter: (a > '0'::numeric)
--|   ->  Result
-- @plan
SELECT uid FROM person WHERE uid = 7 FOR UPDATE;
--> uid int4
--> 7
--| LockRows
--|   ->  User Scan on person
--|         Filter: (uid = 7)
-- @plan A part of a key is no look-up.
SELECT count(*) FROM person WHERE a = 3;
--> count int8
--> 300
--| rb_cardinality
--|   Groups: 2
--|   ->  rb_or_agg on person
--|         Filter: (a = '3'::numeric)
SELECT uid FROM person WHERE email = 'e8' OR uid = 9;
--> uid int4
SELECT (SELECT count(*) FROM person WHERE uid = 5000000000), (SELECT count(*) FROM person WHERE uid = -7),
  (SELECT count(*) FROM person WHERE uid = 7.0), (SELECT count(*) FROM visit WHERE uid = 'nobody');
--> count int8 | count int8 | count int8 | count int8
--> 0 | 1 | 1 | 0

PREPARE tags AS SELECT p.email, count(v.uid) FROM person p LEFT JOIN vip v ON v.uid = p.uid WHERE p.uid = $1 GROUP BY 1;
EXECUTE tags(7);
--> email varchar(20) | count int8
--> seven | 2
EXECUTE tags(8);
--> email varchar(20) | count int8
--> moved | 0
EXECUTE tags(9);
--> email varchar(20) | count int8
EXECUTE tags(NULL);
--> email varchar(20) | count int8
BEGIN;
INSERT INTO person VALUES (9, 'back');
--> INSERT 0 1
EXECUTE tags(9);
--> email varchar(20) | count int8
--> back | 1
DROP TABLE vip;
CREATE TABLE vip (uid int);
EXECUTE tags(9);
--> email varchar(20) | count int8
--> back | 0
EXECUTE tags(7);
--> email varchar(20) | count int8
--> seven | 0
ROLLBACK;
EXECUTE tags(7);
--> email varchar(20) | count int8
--> seven | 2

-- A kept plan holds nothing of one execution.
CREATE TABLE stamp (uid int PRIMARY KEY, at timestamptz DEFAULT now(), n int);
PREPARE touch AS INSERT INTO stamp (uid, n) VALUES ($1, $2) ON CONFLICT (uid) DO UPDATE SET n = stamp.n + $2, at = now()
RETURNING n, at = now() AS fresh;
EXECUTE touch(1, 1);
--> n int4 | fresh bool
--> 1 | t
EXECUTE touch(2, 2);
--> n int4 | fresh bool
--> 2 | t
EXECUTE touch(3, 3);
--> n int4 | fresh bool
--> 3 | t
EXECUTE touch(1, 4);
--> n int4 | fresh bool
--> 5 | t
SELECT count(DISTINCT at) FROM stamp;
--> count int8
--> 3

CREATE SCHEMA other;
CREATE TABLE other.stamp (uid int PRIMARY KEY, at timestamptz, n int);
SET search_path = other;
EXECUTE touch(1, 5);
--> n int4 | fresh bool
--> 5 | NULL
RESET search_path;
EXECUTE touch(1, 6);
--> n int4 | fresh bool
--> 11 | t
