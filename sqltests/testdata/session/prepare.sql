-- PREPARE and EXECUTE.
CREATE TABLE t (uid int, tag text);
PREPARE put (int) AS INSERT INTO t VALUES ($1, $2);
EXECUTE put (1, 'a');
--> INSERT 0 1
EXECUTE put (1.6, upper('b'));
--> INSERT 0 1
EXECUTE put (NULL, NULL);
--> INSERT 0 1
EXECUTE put (1);
--> ERROR 42601: wrong number of parameters for prepared statement "put"
EXECUTE put ('x', 'y');
--> ERROR 22P02: invalid input syntax for type integer: "x"
PREPARE get AS SELECT * FROM t WHERE uid = ANY ($1) ORDER BY uid LIMIT $2;
EXECUTE get ('{1,2}', 5);
--> uid int4 | tag text
--> 1 | a
--> 2 | B
EXECUTE get (ARRAY[2], NULL);
--> uid int4 | tag text
--> 2 | B
-- @message
PREPARE get AS SELECT 1;
--> ERROR 42P05: prepared statement "get" already exists
PREPARE broken AS SELECT missing FROM t;
--> ERROR 42703: column "missing" does not exist

-- A rollback does not undo PREPARE.
BEGIN;
PREPARE one AS SELECT 1;
ROLLBACK;
EXECUTE one;
--> ?column? int4
--> 1
DEALLOCATE one;
-- @message
EXECUTE one;
--> ERROR 26000: prepared statement "one" does not exist
DEALLOCATE one;
--> ERROR 26000: prepared statement "one" does not exist

-- A statement outlives its table, but not the shape of its result.
DROP TABLE t;
EXECUTE get ('{1}', 1);
--> ERROR 42P01: relation "t" does not exist
CREATE TABLE t (uid int, tag text);
EXECUTE get ('{1}', 1);
--> uid int4 | tag text
DROP TABLE t;
CREATE TABLE t (uid int, tag varchar);
-- @message
EXECUTE get ('{1}', 1);
--> ERROR 0A000: cached plan must not change result type
DEALLOCATE ALL;
EXECUTE put (1, 'a');
--> ERROR 26000: prepared statement "put" does not exist
