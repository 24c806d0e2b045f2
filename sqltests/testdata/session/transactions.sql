-- Blocks, savepoints and the failed state, over data and DDL.
CREATE TABLE t (uid int PRIMARY KEY);

BEGIN;
INSERT INTO t VALUES (1);
--> INSERT 0 1
SAVEPOINT a;
INSERT INTO t VALUES (2);
--> INSERT 0 1
SAVEPOINT b;
CREATE TABLE u (x int);
INSERT INTO t VALUES (3), (1);
--> ERROR 23505: duplicate key value violates unique constraint "t_pkey"
SELECT 1;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
SELECT FROM nowhere;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
RELEASE b;
--> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK TO nowhere;
--> ERROR 3B001: savepoint "nowhere" does not exist
ROLLBACK TO b;
SELECT * FROM t;
--> uid int4
--> 1
--> 2
SELECT * FROM u;
--> ERROR 42P01: relation "u" does not exist
ROLLBACK TO a;
ROLLBACK TO b;
--> ERROR 3B001: savepoint "b" does not exist
ROLLBACK TO a;
SAVEPOINT a;
INSERT INTO t VALUES (4);
--> INSERT 0 1
RELEASE a;
SELECT * FROM t;
--> uid int4
--> 1
--> 4
ROLLBACK TO a;
COMMIT;
SELECT * FROM t;
--> uid int4
--> 1

-- COMMIT of a failed block rolls back, and says so.
BEGIN;
DROP TABLE t;
SELECT 1 / 0;
--> ERROR 22012: division by zero
COMMIT;
--> ROLLBACK
SELECT * FROM t;
--> uid int4
--> 1

-- The statements of one message are one transaction, unless they say otherwise.
INSERT INTO t VALUES (5); SELECT 1 / 0;
--> INSERT 0 1
--> ERROR 22012: division by zero
INSERT INTO t VALUES (6); COMMIT; INSERT INTO t VALUES (7); SELECT 1 / 0;
--> INSERT 0 1
--> COMMIT
--> INSERT 0 1
--> ERROR 22012: division by zero
INSERT INTO t VALUES (8); BEGIN; INSERT INTO t VALUES (9);
--> INSERT 0 1
--> BEGIN
--> INSERT 0 1
ROLLBACK;
INSERT INTO t VALUES (10); SELEC;
--> ERROR 42601: syntax error at or near "SELEC"
SELECT * FROM t;
--> uid int4
--> 1
--> 6

COMMIT;
ROLLBACK;
-- @message
SAVEPOINT a;
--> ERROR 25P01: SAVEPOINT can only be used in transaction blocks
-- @message
RELEASE a;
--> ERROR 25P01: RELEASE SAVEPOINT can only be used in transaction blocks
-- @message
ROLLBACK TO a;
--> ERROR 25P01: ROLLBACK TO SAVEPOINT can only be used in transaction blocks
-- @message
COMMIT AND CHAIN;
--> ERROR 25P01: COMMIT AND CHAIN can only be used in transaction blocks

START TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SHOW transaction_isolation;
--> transaction_isolation text
--> repeatable read
SAVEPOINT a;
-- @message
INSERT INTO t VALUES (11);
--> ERROR 25006: cannot execute INSERT in a read-only transaction
ROLLBACK TO a;
-- @message
CREATE TABLE u (x int);
--> ERROR 25006: cannot execute CREATE TABLE in a read-only transaction
ROLLBACK AND CHAIN;
SHOW transaction_read_only;
--> transaction_read_only text
--> on
SELECT count(*) FROM t;
--> count int8
--> 2
-- @message
SET TRANSACTION READ WRITE;
--> ERROR 25001: transaction read-write mode must be set before any query
ROLLBACK;
SHOW transaction_read_only;
--> transaction_read_only text
--> off

BEGIN;
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;
SELECT 1;
--> ?column? int4
--> 1
-- @message
SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
--> ERROR 25001: SET TRANSACTION ISOLATION LEVEL must be called before any query
ROLLBACK;

SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY;
DROP TABLE t;
--> ERROR 25006: cannot execute DROP TABLE in a read-only transaction
BEGIN READ WRITE;
INSERT INTO t VALUES (12);
--> INSERT 0 1
COMMIT;
RESET default_transaction_read_only;

-- @pgvenn
BEGIN ISOLATION LEVEL SERIALIZABLE;
--> ERROR 0A000: isolation level SERIALIZABLE is not supported

BEGIN;
-- @message
CREATE DATABASE never_made;
--> ERROR 25001: CREATE DATABASE cannot run inside a transaction block
ROLLBACK;
SELECT 1; DROP DATABASE never_made;
--> ?column? int4
--> 1
--> ERROR 25001: DROP DATABASE cannot run inside a transaction block
-- @message
DROP DATABASE never_made;
--> ERROR 3D000: database "never_made" does not exist
DROP DATABASE IF EXISTS never_made;
