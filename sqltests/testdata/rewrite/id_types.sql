-- Text, uuid and 64-bit ids go through the dictionary, and come back as they were.
CREATE TABLE a (uid text PRIMARY KEY, x int);
CREATE TABLE b (uid varchar(12), y int);
INSERT INTO a SELECT 'u' || n, n % 3 FROM generate_series(20, 1, -1) n;
INSERT INTO b SELECT 'u' || n, n % 2 FROM generate_series(11, 30) n;

-- @plan
SELECT uid FROM a JOIN b USING (uid) WHERE x > 0 AND y = 1 ORDER BY uid LIMIT 3;

-- @set
SELECT uid FROM a WHERE uid IN ('u3', 'nobody') UNION SELECT 'somebody' UNION SELECT uid FROM b WHERE uid > 'u28';

CREATE TABLE c (user_id uuid, x int);
CREATE TABLE d (user_id uuid, y int);
INSERT INTO c SELECT md5(n::text)::uuid, n FROM generate_series(1, 6) n;
INSERT INTO d SELECT md5(n::text)::uuid, n FROM generate_series(4, 9) n;

-- @set
SELECT user_id, x, y FROM c FULL JOIN d USING (user_id) ORDER BY 1;

CREATE TABLE e (uid bigint, x int);
INSERT INTO e VALUES (9223372036854775807, 1), (-9223372036854775808, 2), (4294967296, 3), (4294967295, 4), (0, 5), (-1, 6);

-- @set
SELECT uid FROM e WHERE x <> 5 ORDER BY uid DESC;

-- @set
SELECT count(*), min(uid), max(uid) FROM e WHERE uid < 4294967296;

-- @pgvenn
CREATE TABLE f (uid bigint, x int) WITH (user_dictionary = 'partners');
-- @postgres
CREATE TABLE f (uid bigint, x int);
INSERT INTO f VALUES (0, 1), (-1, 2), (12, 3);

-- @plan Ids in another space are other ordinals, so they are mapped again.
SELECT uid, e.x, f.x FROM e JOIN f USING (uid);
