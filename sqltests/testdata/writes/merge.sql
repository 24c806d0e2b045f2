CREATE TABLE score (uid int PRIMARY KEY, points int NOT NULL DEFAULT 7, note text);
INSERT INTO score SELECT n, n * 10 FROM generate_series(1, 5) n;
--> INSERT 0 5
CREATE TABLE delta (uid int, points int);
INSERT INTO delta VALUES (1, 5), (2, -20), (3, 0), (6, 1), (7, NULL), (8, -1);
--> INSERT 0 6

-- @set
MERGE INTO score s USING delta d ON s.uid = d.uid
WHEN MATCHED AND s.points + d.points = 0 THEN DELETE
WHEN MATCHED AND d.points = 0 THEN DO NOTHING
WHEN MATCHED THEN UPDATE SET points = s.points + d.points, note = 'changed'
WHEN NOT MATCHED AND points > 0 THEN INSERT VALUES (uid, points, 'new')
WHEN NOT MATCHED AND points IS NULL THEN INSERT (note, uid) VALUES (DEFAULT, d.uid);
--> MERGE 4
SELECT * FROM score;
--> uid int4 | points int4 | note text
--> 1 | 15 | changed
--> 3 | 30 | NULL
--> 4 | 40 | NULL
--> 5 | 50 | NULL
--> 6 | 1 | new
--> 7 | 7 | NULL

MERGE INTO score USING (VALUES (4, 'four'), (40, 'forty')) v (id, word) ON uid = id WHEN MATCHED THEN UPDATE SET note = word;
--> MERGE 1
MERGE INTO score USING (SELECT 41 AS id) v ON uid = id WHEN NOT MATCHED THEN INSERT (uid) VALUES (id);
--> MERGE 1
WITH low AS (SELECT uid FROM score WHERE points < 5) MERGE INTO score USING low ON low.uid = score.uid WHEN MATCHED THEN DELETE;
--> MERGE 1
MERGE INTO score s USING delta d JOIN score o USING (uid) ON s.uid = d.uid + 2
WHEN MATCHED THEN UPDATE SET (points, note) = (SELECT o.points, count(*) FROM delta e WHERE e.uid < s.uid);
--> MERGE 2
MERGE INTO score USING delta ON false WHEN MATCHED THEN DELETE;
--> MERGE 0
MERGE INTO score USING delta ON score.uid = delta.uid WHEN MATCHED THEN DO NOTHING WHEN NOT MATCHED THEN DO NOTHING;
--> MERGE 0
SELECT * FROM score;
--> uid int4 | points int4 | note text
--> 1 | 15 | changed
--> 3 | 15 | 2
--> 4 | 40 | four
--> 5 | 30 | 3
--> 7 | 7 | NULL
--> 41 | 7 | NULL

-- Only the chosen action's expressions run.
MERGE INTO score s USING delta d ON s.uid = d.uid
WHEN MATCHED AND d.points <> 0 THEN UPDATE SET points = 100 / d.points
WHEN MATCHED THEN UPDATE SET points = DEFAULT;
--> MERGE 3

INSERT INTO delta VALUES (1, 6), (9, 1), (9, 2);
--> INSERT 0 3
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN UPDATE SET points = 0;
--> ERROR 21000: MERGE command cannot affect row a second time
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN DELETE;
--> ERROR 21000: MERGE command cannot affect row a second time
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED AND d.points = 6 THEN UPDATE SET points = 6;
--> MERGE 1
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN NOT MATCHED THEN INSERT VALUES (d.uid);
--> ERROR 23505: duplicate key value violates unique constraint "score_pkey"
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN NOT MATCHED THEN INSERT DEFAULT VALUES;
--> ERROR 23502: null value in column "uid" of relation "score" violates not-null constraint

MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN DELETE WHEN MATCHED AND true THEN DELETE;
--> ERROR 42601: unreachable WHEN clause specified after unconditional WHEN clause
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN NOT MATCHED THEN INSERT VALUES (s.uid);
--> ERROR 42P01: invalid reference to FROM-clause entry for table "s"
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN NOT MATCHED THEN INSERT (uid) VALUES (1, 2);
--> ERROR 42601: INSERT has more expressions than target columns
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED AND count(*) > 1 THEN DELETE;
--> ERROR 42803: aggregate functions are not allowed in MERGE WHEN conditions
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED AND 1 THEN DELETE;
--> ERROR 42804: argument of WHEN must be type boolean, not type integer
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN UPDATE SET points = points;
--> ERROR 42702: column reference "points" is ambiguous
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN DELETE RETURNING *;
--> ERROR 42601: syntax error at or near "RETURNING"
MERGE INTO score s USING delta d ON s.uid = d.uid WHEN NOT MATCHED BY SOURCE THEN DELETE;
--> ERROR 42601: syntax error at or near "BY"
MERGE INTO score USING score ON true WHEN MATCHED THEN DELETE;
--> ERROR 42712: name "score" specified more than once
WITH m AS (MERGE INTO score s USING delta d ON s.uid = d.uid WHEN MATCHED THEN DELETE) SELECT 1;
--> ERROR 0A000: MERGE not supported in WITH query
SELECT * FROM score;
--> uid int4 | points int4 | note text
--> 1 | 6 | changed
--> 3 | 7 | 2
--> 4 | 40 | four
--> 5 | 30 | 3
--> 7 | 7 | NULL
--> 41 | 7 | NULL
