-- What INSERT makes of its values.
CREATE TABLE t (uid bigint, n int DEFAULT 7, label text, day date DEFAULT '2024-02-29', tags text[]);
INSERT INTO t DEFAULT VALUES;
--> INSERT 0 1
INSERT INTO t VALUES (1, 2.5, 3), (2, '4', true), (3, DEFAULT, NULL);
--> INSERT 0 3
INSERT INTO t (tags, uid) VALUES ('{a,b}', 4), (ARRAY['c'], 5);
--> INSERT 0 2
INSERT INTO t (uid, day) SELECT 6, '2020-01-01';
--> INSERT 0 1
INSERT INTO t (uid) VALUES (generate_series(7, 8));
--> INSERT 0 2
INSERT INTO t (uid, n) VALUES (9, (SELECT max(uid) FROM t));
--> INSERT 0 1
WITH more AS (SELECT uid + 100 AS uid FROM t WHERE uid < 3) INSERT INTO t (uid) SELECT * FROM more;
--> INSERT 0 2
INSERT INTO t (uid) VALUES (12), (11), (13) ORDER BY 1 LIMIT 1;
--> INSERT 0 1
SELECT * FROM t;
--> uid int8 | n int4 | label text | day date | tags text[]
--> 1 | 3 | 3 | 2024-02-29 | NULL
--> 2 | 4 | true | 2024-02-29 | NULL
--> 3 | 7 | NULL | 2024-02-29 | NULL
--> 4 | 7 | NULL | 2024-02-29 | {a,b}
--> 5 | 7 | NULL | 2024-02-29 | {c}
--> 6 | 7 | NULL | 2020-01-01 | NULL
--> 7 | 7 | NULL | 2024-02-29 | NULL
--> 8 | 7 | NULL | 2024-02-29 | NULL
--> 9 | 8 | NULL | 2024-02-29 | NULL
--> 11 | 7 | NULL | 2024-02-29 | NULL
--> 101 | 7 | NULL | 2024-02-29 | NULL
--> 102 | 7 | NULL | 2024-02-29 | NULL
--> NULL | 7 | NULL | 2024-02-29 | NULL

INSERT INTO nothing VALUES (1);
--> ERROR 42P01: relation "nothing" does not exist
INSERT INTO t (nothing) VALUES (1);
--> ERROR 42703: column "nothing" of relation "t" does not exist
INSERT INTO t (uid, uid) VALUES (1, 1);
--> ERROR 42701: column "uid" specified more than once
INSERT INTO t (uid) VALUES (1, 2);
--> ERROR 42601: INSERT has more expressions than target columns
INSERT INTO t (uid, n) VALUES (1);
--> ERROR 42601: INSERT has more target columns than expressions
INSERT INTO t VALUES (1), (1, 2);
--> ERROR 42601: VALUES lists must all be the same length
INSERT INTO t (n) VALUES ('x');
--> ERROR 22P02: invalid input syntax for type integer: "x"
INSERT INTO t (n) VALUES (true);
--> ERROR 42804: column "n" is of type integer but expression is of type boolean
INSERT INTO t (n) SELECT label FROM t;
--> ERROR 42804: column "n" is of type integer but expression is of type text
INSERT INTO t (n) VALUES (1), (3000000000);
--> ERROR 22003: integer out of range
INSERT INTO t (n) VALUES (count(*));
--> ERROR 42803: aggregate functions are not allowed in VALUES
INSERT INTO t (n) VALUES (DEFAULT + 1);
--> ERROR 42601: DEFAULT is not allowed in this context
INSERT INTO t (n) VALUES (uid);
--> ERROR 42703: column "uid" does not exist
SELECT count(*) FROM t;
--> count int8
--> 13

-- A volatile default is worked out for each row.
CREATE TABLE draws (n int, r float8 DEFAULT random());
INSERT INTO draws (n) SELECT generate_series(1, 50);
--> INSERT 0 50
INSERT INTO draws VALUES (51, DEFAULT), (52, DEFAULT);
--> INSERT 0 2
COPY draws (n) FROM STDIN WHERE n > 53;
53
54
55
\.
--> COPY 2
SELECT count(*), count(DISTINCT r) FROM draws;
--> count int8 | count int8
--> 54 | 54
