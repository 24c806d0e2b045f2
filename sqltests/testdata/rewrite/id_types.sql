-- Text, uuid and 64-bit ids go through the dictionary, and come back as they were.
CREATE TABLE a (uid text PRIMARY KEY, x int);
CREATE TABLE b (uid varchar(12), y int);
INSERT INTO a SELECT 'u' || n, n % 3 FROM generate_series(20, 1, -1) n;
--> INSERT 0 20
INSERT INTO b SELECT 'u' || n, n % 2 FROM generate_series(11, 30) n;
--> INSERT 0 20

-- @plan
SELECT uid FROM a JOIN b USING (uid) WHERE x > 0 AND y = 1 ORDER BY uid LIMIT 3;
--> uid text
--> u11
--> u13
--> u17
--| Limit
--|   ->  Sort
--|         Sort Key: a.uid
--|         Top Rows: 3
--|         ->  rb_iterate
--|               Groups: 1
--|               ->  rb_and
--|                     ->  rb_or_agg on a
--|                           Filter: (x > 0)
--|                     ->  rb_or_agg on b
--|                           Filter: (y = 1)

-- @set
SELECT uid FROM a WHERE uid IN ('u3', 'nobody') UNION SELECT 'somebody' UNION SELECT uid FROM b WHERE uid > 'u28';
--> uid text
--> somebody
--> u29
--> u3
--> u30

CREATE TABLE c (user_id uuid, x int);
CREATE TABLE d (user_id uuid, y int);
INSERT INTO c SELECT md5(n::text)::uuid, n FROM generate_series(1, 6) n;
--> INSERT 0 6
INSERT INTO d SELECT md5(n::text)::uuid, n FROM generate_series(4, 9) n;
--> INSERT 0 6

-- @set
SELECT user_id, x, y FROM c FULL JOIN d USING (user_id) ORDER BY 1;
--> user_id uuid | x int4 | y int4
--> 1679091c-5a88-0faf-6fb5-e6087eb1b2dc | 6 | 6
--> 45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26 | NULL | 9
--> 8f14e45f-ceea-167a-5a36-dedd4bea2543 | NULL | 7
--> a87ff679-a2f3-e71d-9181-a67b7542122c | 4 | 4
--> c4ca4238-a0b9-2382-0dcc-509a6f75849b | 1 | NULL
--> c81e728d-9d4c-2f63-6f06-7f89cc14862c | 2 | NULL
--> c9f0f895-fb98-ab91-59f5-1fd0297e236d | NULL | 8
--> e4da3b7f-bbce-2345-d777-2b0674a318d5 | 5 | 5
--> eccbc87e-4b5c-e2fe-2830-8fd9f2a7baf3 | 3 | NULL

CREATE TABLE e (uid bigint, x int);
INSERT INTO e VALUES (9223372036854775807, 1), (-9223372036854775808, 2), (4294967296, 3), (4294967295, 4), (0, 5), (-1, 6);
--> INSERT 0 6

-- @set
SELECT uid FROM e WHERE x <> 5 ORDER BY uid DESC;
--> uid int8
--> 9223372036854775807
--> 4294967296
--> 4294967295
--> -1
--> -9223372036854775808

-- @set
SELECT count(*), min(uid), max(uid) FROM e WHERE uid < 4294967296;
--> count int8 | min int8 | max int8
--> 4 | -9223372036854775808 | 4294967295

-- @pgvenn
CREATE TABLE f (uid bigint, x int) WITH (user_dictionary = 'partners');
-- @postgres
CREATE TABLE f (uid bigint, x int);
INSERT INTO f VALUES (0, 1), (-1, 2), (12, 3);
--> INSERT 0 3

-- @plan Ids in another space are other ordinals, so they are mapped again.
SELECT uid, e.x, f.x FROM e JOIN f USING (uid);
--> uid int8 | x int4 | x int4
--> 0 | 5 | 1
--> -1 | 6 | 2
--| rb_fetch
--|   Groups: 3
--|   ->  rb_and
--|         ->  rb_users on e
--|         ->  rb_build_agg
--|               ->  Seq Scan on f
