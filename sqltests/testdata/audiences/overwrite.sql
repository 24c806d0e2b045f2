-- INSERT OVERWRITE. The answers follow from the data.
CREATE TABLE score (uid int PRIMARY KEY, score int DEFAULT 1 CHECK (score > 0));
INSERT INTO score SELECT n, n FROM generate_series(1, 10) n;
--> INSERT 0 10
SELECT 'insert overwrite score' AS insert, 1 overwrite;
--> insert text | overwrite int4
--> insert overwrite score | 1

-- @pgvenn
INSERT OVERWRITE score SELECT uid + 1, score * 2 FROM score WHERE uid < 4;
--> INSERT 0 3

-- @pgvenn
INSERT OVERWRITE score VALUES (1, 1), (1, 2);
--> ERROR 23505: duplicate key value violates unique constraint "score_pkey"

-- @pgvenn
INSERT OVERWRITE INTO score VALUES (1, 0);
--> ERROR 23514: check constraint "score_score_check" of relation "score" is violated by some row

-- @pgvenn
SELECT sum(uid), sum(score) FROM score;
--> sum int8 | sum int8
--> 9 | 12

-- @pgvenn
WITH ids AS (SELECT 7) insert /* all */ Overwrite TABLE public.score (uid) TABLE ids;
--> INSERT 0 1

-- @pgvenn
TABLE score;
--> uid int4 | score int4
--> 7 | 1

-- @pgvenn
WITH w AS (INSERT OVERWRITE score VALUES (1)) SELECT 1;
--> ERROR 0A000: INSERT OVERWRITE in this place is not supported
