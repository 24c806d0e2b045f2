-- COPY's text format: escapes, options, and what is refused.
CREATE TABLE t (uid int, note text, amount numeric(6, 2) DEFAULT 1.5);

COPY t FROM STDIN;
1	plain	1
2	\N	\N
3	tab\there\nand a line\\	2.345
4	\101\x42\q\xZ	-0.001
 +5 	\\N	1e2
-6		NaN
\N	é\303\251	0
\.
--> COPY 7
SELECT * FROM t;
--> uid int4 | note text | amount numeric(6,2)
--> 1 | plain | 1.00
--> 2 | NULL | NULL
--> 3 | "tab\there\nand a line\\" | 2.35
--> 4 | ABqxZ | 0.00
--> 5 | \N | 100.00
--> -6 | "" | NaN
--> NULL | éé | 0.00

-- Columns that are left out get their defaults.
COPY t (note, uid) FROM STDIN (DELIMITER '|', NULL 'none', HEADER);
anything at all
a\|b|10
none|11
\N|12
\.
--> COPY 3
SELECT * FROM t WHERE uid >= 10;
--> uid int4 | note text | amount numeric(6,2)
--> 10 | "a|b" | 1.50
--> 11 | NULL | 1.50
--> 12 | N | 1.50

COPY t (uid) FROM STDIN WHERE uid % 2 = 0;
21
22
23
\.
--> COPY 1
SELECT uid FROM t WHERE uid > 20;
--> uid int4
--> 22

-- @message
COPY t FROM STDIN;
30	a	1
31	b
\.
--> ERROR 22P04: missing data for column "amount"
-- @message
COPY t FROM STDIN;
30	a	1	more
\.
--> ERROR 22P04: extra data after last expected column
-- @message
COPY t FROM STDIN;
3x	a	1
\.
--> ERROR 22P02: invalid input syntax for type integer: "3x"
-- @message
COPY t FROM STDIN;
2147483648	the largest integer is one less	1
\.
--> ERROR 22003: value "2147483648" is out of range for type integer
-- @message
COPY t FROM STDIN;
30	a	10000
\.
--> ERROR 22003: numeric field overflow
-- @message
COPY t FROM STDIN;
30	\xff	1
\.
--> ERROR 22021: invalid byte sequence for encoding "UTF8": 0xff
-- @message
COPY t FROM STDIN;
30	\0	1
\.
--> ERROR 22021: invalid byte sequence for encoding "UTF8": 0x00
-- @message
COPY t FROM STDIN;
30	a\.b	1
\.
--> ERROR 22P04: end-of-copy marker corrupt
-- An empty line is a row with one empty field.
-- @message
COPY t FROM STDIN;
30	a	1

\.
--> ERROR 22P02: invalid input syntax for type integer: ""
-- None of them has left a row.
SELECT count(*) FROM t WHERE uid >= 30;
--> count int8
--> 0
