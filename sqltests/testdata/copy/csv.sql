-- COPY's CSV format: quotes, NULLs, headers and constraints.
CREATE TABLE t (uid int PRIMARY KEY, a text, b varchar(3));

COPY t FROM STDIN (FORMAT csv);
1,,""
"2","a ""quoted"" word","x,y"
3,"two
lines",\N
4,mid"dle, of"it," z "
5,"\.","abc   "
\.
--> COPY 5
SELECT * FROM t;
--> uid int4 | a text | b varchar(3)
--> 1 | NULL | ""
--> 2 | a "quoted" word | x,y
--> 3 | "two\nlines" | \N
--> 4 | middle, ofit | " z "
--> 5 | \. | abc

COPY t FROM STDIN (FORMAT csv, FORCE_NOT_NULL (a), FORCE_NULL (b));
10,,""
11,"",
\.
--> COPY 2
COPY t FROM STDIN (FORMAT csv, DELIMITER ';', QUOTE '''', ESCAPE '\', NULL 'NA');
12;'it\'s \\ \n';NA
13;"NA";'NA'
14;'a''b';
\.
--> COPY 3
COPY t FROM STDIN (FORMAT csv, HEADER match);
uid,"a",b
15,x,y
\.
--> COPY 1
SELECT * FROM t WHERE uid >= 10;
--> uid int4 | a text | b varchar(3)
--> 10 | "" | NULL
--> 11 | "" | NULL
--> 12 | it's \ \n | NULL
--> 13 | "\"NA\"" | NA
--> 14 | ab | ""
--> 15 | x | y

-- A NULL that is spelt like a number.
CREATE TABLE n (a int, b bigint);
COPY n FROM STDIN (FORMAT csv, NULL '0');
0,9223372036854775807
"0",-9223372036854775808
00,000000000000000000000012
\.
--> COPY 3
SELECT * FROM n;
--> a int4 | b int8
--> 0 | 12
--> 0 | -9223372036854775808
--> NULL | 9223372036854775807

-- @message
COPY t FROM STDIN (FORMAT csv, HEADER match);
uid,b,a
\.
--> ERROR 22P04: column name mismatch in header line field 2: got "b", expected "a"
-- @message
COPY t FROM STDIN (FORMAT csv, HEADER match);
uid,a
\.
--> ERROR 22P04: wrong number of fields in header line: got 2, expected 3
-- @message
COPY t FROM STDIN (FORMAT csv, HEADER match);
uid,a,b,c,d
\.
--> ERROR 22P04: wrong number of fields in header line: got 5, expected 3
-- @message
COPY t FROM STDIN (FORMAT csv, HEADER match);
uid,,b
\.
--> ERROR 22P04: column name mismatch in header line field 2: got null value (""), expected "a"
-- @message
COPY t FROM STDIN (FORMAT csv);
20,a,"open
\.
--> ERROR 22P04: unterminated CSV quoted field
-- @message
COPY t FROM STDIN (FORMAT csv);
20,a,long
\.
--> ERROR 22001: value too long for type character varying(3)
-- @message
COPY t FROM STDIN (FORMAT csv);
"",a,b
\.
--> ERROR 22P02: invalid input syntax for type integer: ""
-- The first bad line decides, though the second is the one that does not parse.
-- @message
COPY t FROM STDIN (FORMAT csv);
,a,b
x,a,b
\.
--> ERROR 23502: null value in column "uid" of relation "t" violates not-null constraint
-- @message
COPY t FROM STDIN (FORMAT csv);
20,a,b
1,a,b
\.
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
SELECT count(*) FROM t;
--> count int8
--> 11

BEGIN;
COPY t (uid) FROM STDIN (FORMAT csv);
30
\.
--> COPY 1
SELECT count(*) FROM t;
--> count int8
--> 12
ROLLBACK;
SELECT count(*) FROM t;
--> count int8
--> 11
