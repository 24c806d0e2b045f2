CREATE TABLE tier (uid bigint PRIMARY KEY, tier text NOT NULL DEFAULT 'basic', points int, tags text[]);
INSERT INTO tier SELECT n, (ARRAY['basic', 'gold', 'silver'])[n % 3 + 1], n * 10 FROM generate_series(1, 9) n;
--> INSERT 0 9
CREATE TABLE optout (uid bigint, channel text);
INSERT INTO optout VALUES (2, 'mail'), (2, 'sms'), (3, 'mail'), (NULL, 'mail'), (77, 'push');
--> INSERT 0 5

-- @set
UPDATE tier SET tier = 'gold' WHERE tier = 'silver' AND points >= 50;
--> UPDATE 2
SELECT tier, count(*) FROM tier GROUP BY 1;
--> tier text | count int8
--> basic | 3
--> gold | 5
--> silver | 1
UPDATE tier SET points = 0 WHERE false;
--> UPDATE 0
UPDATE tier t SET points = t.points + 1, tier = DEFAULT WHERE uid = 1 RETURNING *, t.points * 2 AS twice, t::text;
--> uid int8 | tier text | points int4 | tags text[] | twice int4 | t text
--> 1 | basic | 11 | NULL | 22 | (1,basic,11,)
UPDATE tier SET (points, tier) = (5, 'row') WHERE uid = 4 RETURNING uid, tier, points;
--> uid int8 | tier text | points int4
--> 4 | row | 5
UPDATE tier SET (points, tier) = ROW(6, DEFAULT) WHERE uid = 4 RETURNING uid, tier, points;
--> uid int8 | tier text | points int4
--> 4 | basic | 6
UPDATE tier SET (points, tier) = (SELECT count(*), max(channel) FROM optout o WHERE o.uid = tier.uid) WHERE uid IN (2, 3)
RETURNING uid, tier, points;
--> uid int8 | tier text | points int4
--> 2 | sms | 2
--> 3 | mail | 1
UPDATE tier SET (points, tags) = (SELECT 1, ARRAY['a'] WHERE false) WHERE uid = 9 RETURNING *;
--> uid int8 | tier text | points int4 | tags text[]
--> 9 | basic | NULL | NULL
UPDATE tier SET points = (SELECT max(points) FROM tier) + 1 WHERE uid > 6 RETURNING uid, points;
--> uid int8 | points int4
--> 7 | 81
--> 8 | 81
--> 9 | 81
UPDATE tier SET points = '12' WHERE uid = 9 RETURNING points, 'done', NULL;
--> points int4 | ?column? text | ?column? text
--> 12 | done | NULL
UPDATE tier SET points = 2.6 WHERE uid = 9 RETURNING points;
--> points int4
--> 3

-- A row that joins twice changes once.
-- @set
UPDATE tier SET points = points + 100 FROM optout WHERE optout.uid = tier.uid RETURNING tier.uid, points;
--> uid int8 | points int4
--> 2 | 102
--> 3 | 101
-- @set
UPDATE tier t SET tier = o.channel FROM optout o WHERE o.uid = t.uid AND o.channel = 'mail' RETURNING *;
--> uid int8 | tier text | points int4 | tags text[] | uid int8 | channel text
--> 2 | mail | 102 | NULL | 2 | mail
--> 3 | mail | 101 | NULL | 3 | mail
-- @set
UPDATE tier SET points = -1 WHERE NOT EXISTS (SELECT FROM optout o WHERE o.uid = tier.uid) AND points < 55;
--> UPDATE 4
UPDATE tier SET points = v.points FROM (VALUES (1, 11), (5, 55), (99, 0)) v (uid, points) WHERE v.uid = tier.uid;
--> UPDATE 2
UPDATE tier a SET points = b.points FROM tier b WHERE b.uid = a.uid + 1 AND a.uid < 3
RETURNING a.uid, a.points, (SELECT points FROM tier c WHERE c.uid = a.uid) AS before;
--> uid int8 | points int4 | before int4
--> 1 | 102 | 11
--> 2 | 101 | 102
SELECT * FROM tier;
--> uid int8 | tier text | points int4 | tags text[]
--> 1 | basic | 102 | NULL
--> 2 | mail | 101 | NULL
--> 3 | mail | 101 | NULL
--> 4 | basic | -1 | NULL
--> 5 | gold | 55 | NULL
--> 6 | basic | 60 | NULL
--> 7 | gold | 81 | NULL
--> 8 | gold | 81 | NULL
--> 9 | basic | -1 | NULL

-- The user id may change, and may be NULL.
UPDATE tier SET uid = uid + 5000000000 WHERE uid < 3 RETURNING uid;
--> uid int8
--> 5000000001
--> 5000000002
UPDATE optout SET uid = 4 WHERE uid IS NULL RETURNING *;
--> uid int8 | channel text
--> 4 | mail
UPDATE optout SET uid = NULL WHERE channel = 'sms' RETURNING *;
--> uid int8 | channel text
--> NULL | sms
SELECT uid, channel FROM tier JOIN optout USING (uid);
--> uid int8 | channel text
--> 3 | mail
--> 4 | mail
UPDATE optout SET channel = upper(channel);
--> UPDATE 5
SELECT * FROM optout;
--> uid int8 | channel text
--> 2 | MAIL
--> 3 | MAIL
--> 4 | MAIL
--> 77 | PUSH
--> NULL | SMS

-- A failed statement leaves nothing.
UPDATE tier SET uid = 3 WHERE uid = 4;
--> ERROR 23505: duplicate key value violates unique constraint "tier_pkey"
UPDATE tier SET uid = 1000;
--> ERROR 23505: duplicate key value violates unique constraint "tier_pkey"
UPDATE tier SET tier = NULL WHERE uid > 5;
--> ERROR 23502: null value in column "tier" of relation "tier" violates not-null constraint
UPDATE tier SET points = 1 / (uid - 8);
--> ERROR 22012: division by zero
UPDATE tier SET points = 1 RETURNING 1 / (uid - 8);
--> ERROR 22012: division by zero
SELECT * FROM tier;
--> uid int8 | tier text | points int4 | tags text[]
--> 3 | mail | 101 | NULL
--> 4 | basic | -1 | NULL
--> 5 | gold | 55 | NULL
--> 6 | basic | 60 | NULL
--> 7 | gold | 81 | NULL
--> 8 | gold | 81 | NULL
--> 9 | basic | -1 | NULL
--> 5000000001 | basic | 102 | NULL
--> 5000000002 | mail | 101 | NULL

UPDATE tier SET missing = 1;
--> ERROR 42703: column "missing" of relation "tier" does not exist
UPDATE tier SET tier.points = 1;
--> ERROR 42804: cannot assign to field "points" of column "tier" because its type text is not a composite type
UPDATE tier SET points = 1, points = 2;
--> ERROR 42601: multiple assignments to same column "points"
UPDATE tier SET points = true;
--> ERROR 42804: column "points" is of type integer but expression is of type boolean
UPDATE tier SET points = 'many';
--> ERROR 22P02: invalid input syntax for type integer: "many"
UPDATE tier SET points = max(points);
--> ERROR 42803: aggregate functions are not allowed in UPDATE
UPDATE tier SET points = rank() OVER ();
--> ERROR 42P20: window functions are not allowed in UPDATE
UPDATE tier SET points = generate_series(1, 2);
--> ERROR 0A000: set-returning functions are not allowed in UPDATE
UPDATE tier SET points = DEFAULT + 1;
--> ERROR 42601: DEFAULT is not allowed in this context
UPDATE tier SET (points, tier) = (1, 'a', 2);
--> ERROR 42601: number of columns does not match number of values
UPDATE tier SET (points, tier) = (SELECT 1);
--> ERROR 42601: number of columns does not match number of values
UPDATE tier SET (points, tier) = (SELECT 1, channel FROM optout);
--> ERROR 21000: more than one row returned by a subquery used as an expression
UPDATE tier SET (points) = (1);
--> ERROR 0A000: source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression
UPDATE tier SET ctid = '(0,1)';
--> ERROR 0A000: cannot assign to system column "ctid"
UPDATE tier SET points = 1 WHERE points;
--> ERROR 42804: argument of WHERE must be type boolean, not type integer
UPDATE tier SET points = 1 FROM tier;
--> ERROR 42712: table name "tier" specified more than once
UPDATE tier SET points = 1 FROM optout WHERE uid = 1;
--> ERROR 42702: column reference "uid" is ambiguous
UPDATE tier SET points = 1 FROM LATERAL (SELECT tier.uid) l;
--> ERROR 42P10: invalid reference to FROM-clause entry for table "tier"
UPDATE tier t SET points = 1 WHERE tier.uid = 1;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "tier"
UPDATE tier SET points = 1 RETURNING count(*);
--> ERROR 42803: aggregate functions are not allowed in RETURNING
UPDATE tier SET points = 1 RETURNING generate_series(1, 2);
--> ERROR 0A000: set-returning functions are not allowed in RETURNING
UPDATE nowhere SET points = 1;
--> ERROR 42P01: relation "nowhere" does not exist

-- A table with no user key, and rows that are alike.
CREATE TABLE plain (code text, n int);
INSERT INTO plain VALUES ('a', 1), ('a', 1), ('b', 2), (NULL, NULL);
--> INSERT 0 4
UPDATE plain SET n = n + 1 WHERE code = 'a';
--> UPDATE 2
BEGIN;
INSERT INTO plain VALUES ('c', 3);
--> INSERT 0 1
UPDATE plain SET n = n * 10;
--> UPDATE 5
UPDATE plain SET n = n + 1 WHERE code = 'c';
--> UPDATE 1
SAVEPOINT s;
UPDATE plain SET n = 0;
--> UPDATE 5
ROLLBACK TO s;
COMMIT;
SELECT * FROM plain;
--> code text | n int4
--> NULL | NULL
--> a | 20
--> a | 20
--> b | 20
--> c | 31

PREPARE bump AS UPDATE plain SET n = n + $1 WHERE code = $2 RETURNING n;
EXECUTE bump(5, 'b');
--> n int4
--> 25
EXECUTE bump(5, 'b');
--> n int4
--> 30
BEGIN READ ONLY;
UPDATE plain SET n = 1;
--> ERROR 25006: cannot execute UPDATE in a read-only transaction
ROLLBACK;
