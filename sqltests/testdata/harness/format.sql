-- Each part of the script format, as sqltests/README.md describes it.
CREATE TABLE members (uid int PRIMARY KEY, name varchar(20), spend numeric(8,2), score float8);
COPY members FROM STDIN (FORMAT csv);
10,Ada,12.5,0.1
9,"",,0.2
2,NULL,3,0.3
1,a | b,0,
\.
--> COPY 4

SELECT uid, name, spend FROM members;
--> uid int4 | name varchar(20) | spend numeric(8,2)
--> 1 | "a | b" | 0.00
--> 2 | "NULL" | 3.00
--> 9 | "" | NULL
--> 10 | Ada | 12.50

SELECT uid FROM members ORDER BY uid DESC;
--> uid int4
--> 10
--> 9
--> 2
--> 1

-- @unordered The sort key has ties.
SELECT uid FROM members ORDER BY spend IS NULL;
--> uid int4
--> 1
--> 2
--> 9
--> 10

-- @approx
SELECT sum(score) FROM members;
--> sum float8
--> 0.6

COPY (SELECT uid, name FROM members ORDER BY uid) TO STDOUT;
--> 1	a | b
--> 2	NULL
--> 9	
--> 10	Ada
--> COPY 4

-- @message
SELECT uid / 0 FROM members;
--> ERROR 22012: division by zero

-- @pgvenn
CREATE TABLE visits (member int, page text) WITH (user_key = 'member');
-- @postgres
CREATE TABLE visits (member int, page text);
INSERT INTO visits VALUES (1, 'home'), (1, 'cart'), (3, 'home');
--> INSERT 0 3

-- @set
SELECT count(*) FROM members WHERE uid IN (SELECT member FROM visits);
--> count int8
--> 1
