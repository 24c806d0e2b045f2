-- Cursors: streaming, scrolling across batches, holding, and their lifetimes.
-- @message
DECLARE c CURSOR FOR SELECT 1;
--> ERROR 25P01: DECLARE CURSOR can only be used in transaction blocks

BEGIN;
DECLARE c SCROLL CURSOR FOR SELECT n FROM generate_series(1, 5000) n ORDER BY n;
--> DECLARE CURSOR
FETCH 2 FROM c;
--> n int4
--> 1
--> 2
FETCH 0 FROM c;
--> n int4
--> 2
FETCH PRIOR FROM c;
--> n int4
--> 1
FETCH PRIOR FROM c;
--> n int4
FETCH PRIOR FROM c;
--> n int4
FETCH 0 FROM c;
--> n int4
MOVE ABSOLUTE 4999 FROM c;
--> MOVE 1
FETCH 3 FROM c;
--> n int4
--> 5000
-- @ordered
FETCH BACKWARD 2 FROM c;
--> n int4
--> 5000
--> 4999
FETCH FIRST FROM c;
--> n int4
--> 1
MOVE 2046 FROM c;
-- @ordered
FETCH FORWARD 3 FROM c;
--> n int4
--> 2048
--> 2049
--> 2050
-- @ordered
FETCH -4 FROM c;
--> n int4
--> 2049
--> 2048
--> 2047
--> 2046
FETCH RELATIVE 10 FROM c;
--> n int4
--> 2056
FETCH RELATIVE -5 FROM c;
--> n int4
--> 2051
FETCH LAST FROM c;
--> n int4
--> 5000
FETCH NEXT FROM c;
--> n int4
FETCH PRIOR FROM c;
--> n int4
--> 5000
FETCH ABSOLUTE -3 FROM c;
--> n int4
--> 4998
FETCH ABSOLUTE 6000 FROM c;
--> n int4
FETCH ABSOLUTE -6000 FROM c;
--> n int4
MOVE ALL FROM c;
--> MOVE 5000
MOVE BACKWARD ALL FROM c;
--> MOVE 5000
MOVE 0 FROM c;
FETCH NEXT FROM c;
--> n int4
--> 1
MOVE 0 FROM c;
--> MOVE 1
-- @message
DECLARE c CURSOR FOR SELECT 1;
--> ERROR 42P03: cursor "c" already exists
ROLLBACK;

-- A cursor makes only the rows that are asked for, and keeps the snapshot of its DECLARE.
CREATE TABLE t (uid int);
INSERT INTO t VALUES (1), (2), (3);
--> INSERT 0 3
BEGIN;
DECLARE endless NO SCROLL CURSOR FOR SELECT generate_series(1, 1000000000000);
--> DECLARE CURSOR
DECLARE c NO SCROLL CURSOR FOR SELECT uid FROM t ORDER BY uid;
--> DECLARE CURSOR
INSERT INTO t VALUES (4);
--> INSERT 0 1
FETCH 2 FROM endless;
--> generate_series int8
--> 1
--> 2
FETCH ABSOLUTE 10000 FROM endless;
--> generate_series int8
--> 10000
FETCH c;
--> uid int4
--> 1
SAVEPOINT a;
DECLARE younger CURSOR FOR SELECT 1;
--> DECLARE CURSOR
-- @message
FETCH PRIOR FROM endless;
--> ERROR 55000: cursor can only scan forward
ROLLBACK TO a;
FETCH ALL FROM c;
--> uid int4
--> 2
--> 3
FETCH ALL FROM c;
--> uid int4
-- @message
FETCH younger;
--> ERROR 34000: cursor "younger" does not exist
ROLLBACK;

BEGIN;
DECLARE held CURSOR WITH HOLD FOR SELECT uid FROM t ORDER BY uid;
--> DECLARE CURSOR
DECLARE brief CURSOR FOR SELECT 1;
--> DECLARE CURSOR
FETCH held;
--> uid int4
--> 1
COMMIT;
DROP TABLE t;
FETCH brief;
--> ERROR 34000: cursor "brief" does not exist
FETCH ALL FROM held;
--> uid int4
--> 2
--> 3
CLOSE held;
--> CLOSE CURSOR
CLOSE held;
--> ERROR 34000: cursor "held" does not exist
DECLARE held CURSOR WITH HOLD FOR SELECT 1;
--> DECLARE CURSOR
CLOSE ALL;
--> CLOSE CURSOR ALL
FETCH held;
--> ERROR 34000: cursor "held" does not exist

-- An error in the rest of a held cursor fails the commit.
BEGIN;
CREATE TABLE u (a int);
DECLARE held CURSOR WITH HOLD FOR SELECT 1 / (5000 - n) FROM generate_series(1, 5000) n;
--> DECLARE CURSOR
COMMIT;
--> ERROR 22012: division by zero
SELECT * FROM u;
--> ERROR 42P01: relation "u" does not exist
FETCH held;
--> ERROR 34000: cursor "held" does not exist
