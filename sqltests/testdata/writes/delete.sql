CREATE TABLE visit (uid text, page text, seconds int);
INSERT INTO visit SELECT 'u' || n % 7, 'p' || n % 3, n FROM generate_series(1, 42) n;
--> INSERT 0 42
INSERT INTO visit VALUES (NULL, 'p0', 0), (NULL, 'p1', 0);
--> INSERT 0 2
CREATE TABLE gone (uid text PRIMARY KEY, reason text);
INSERT INTO gone VALUES ('u1', 'asked'), ('u2', 'bounced'), ('u9', 'asked');
--> INSERT 0 3

-- @set
DELETE FROM visit WHERE page = 'p0' AND seconds < 10 RETURNING *;
--> uid text | page text | seconds int4
--> NULL | p0 | 0
--> u2 | p0 | 9
--> u3 | p0 | 3
--> u6 | p0 | 6
-- @set
DELETE FROM visit v USING gone g WHERE g.uid = v.uid AND g.reason = 'asked' RETURNING v.seconds, g.*;
--> seconds int4 | uid text | reason text
--> 1 | u1 | asked
--> 8 | u1 | asked
--> 15 | u1 | asked
--> 22 | u1 | asked
--> 29 | u1 | asked
--> 36 | u1 | asked
-- @set
DELETE FROM visit WHERE uid IN (SELECT uid FROM gone) AND page <> 'p2';
--> DELETE 3
DELETE FROM visit WHERE uid IS NULL RETURNING page;
--> page text
--> p1
DELETE FROM visit WHERE uid = 'nobody';
--> DELETE 0
SELECT uid, count(*), sum(seconds) FROM visit GROUP BY 1;
--> uid text | count int8 | sum int8
--> u0 | 6 | 147
--> u2 | 2 | 25
--> u3 | 5 | 120
--> u4 | 6 | 129
--> u5 | 6 | 135
--> u6 | 5 | 135

-- A row that joins twice goes once.
DELETE FROM gone USING visit WHERE gone.uid = visit.uid RETURNING gone.uid;
--> uid text
--> u2
INSERT INTO gone VALUES ('u2', 'again');
--> INSERT 0 1

-- ctid tells equal rows apart.
CREATE TABLE twins (uid int, tag text);
INSERT INTO twins VALUES (1, 'a'), (1, 'a'), (1, 'b'), (2, 'a'), (2, 'a'), (2, 'a'), (NULL, 'c'), (NULL, 'c');
--> INSERT 0 8
SELECT count(DISTINCT ctid), pg_typeof(min(ctid)) FROM twins;
--> count int8 | pg_typeof oid:2206
--> 8 | tid
DELETE FROM twins a USING twins b WHERE a.ctid > b.ctid AND a.uid = b.uid AND a.tag = b.tag;
--> DELETE 3
DELETE FROM twins WHERE ctid NOT IN (SELECT min(ctid) FROM twins GROUP BY uid, tag);
--> DELETE 1
UPDATE twins SET tag = 'first' WHERE ctid = (SELECT ctid FROM twins ORDER BY uid, tag LIMIT 1);
--> UPDATE 1
DELETE FROM twins WHERE ctid = ANY (ARRAY(SELECT ctid FROM twins WHERE uid = 2));
--> DELETE 1
SELECT * FROM twins WHERE ctid = '(4000000000,9)';
--> uid int4 | tag text
SELECT * FROM twins;
--> uid int4 | tag text
--> 1 | b
--> 1 | first
--> NULL | c
SELECT '(3,4)'::tid, ' (4294967295,65535)'::tid::text, '(1,2)'::tid < '(2,1)';
--> tid tid | text text | ?column? bool
--> (3,4) | (4294967295,65535) | t
SELECT '(3,65536)'::tid;
--> ERROR 22P02: invalid input syntax for type tid: "(3,65536)"
SELECT '3,4'::tid;
--> ERROR 22P02: invalid input syntax for type tid: "3,4"
SELECT ctid FROM twins, visit;
--> ERROR 42702: column reference "ctid" is ambiguous
SELECT ctid FROM (SELECT * FROM twins) t;
--> ERROR 42703: column "ctid" does not exist

DELETE FROM visit WHERE 1 / (seconds - 40) = 0;
--> ERROR 22012: division by zero
DELETE FROM visit WHERE count(*) > 1;
--> ERROR 42803: aggregate functions are not allowed in WHERE
DELETE FROM visit USING visit;
--> ERROR 42712: table name "visit" specified more than once
DELETE FROM visit RETURNING missing;
--> ERROR 42703: column "missing" does not exist
BEGIN;
DELETE FROM visit;
--> DELETE 30
SELECT count(*) FROM visit;
--> count int8
--> 0
INSERT INTO visit VALUES ('u1', 'new', 1), ('u1', 'newer', 2);
--> INSERT 0 2
DELETE FROM visit WHERE page = 'new';
--> DELETE 1
COMMIT;
SELECT * FROM visit;
--> uid text | page text | seconds int4
--> u1 | newer | 2
