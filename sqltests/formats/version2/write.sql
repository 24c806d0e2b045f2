-- What made ./data: what version 2 adds. Its segments and dictionaries are as in version 1.

-- A data file with an epoch in its name, and small writes that the checkpoint moves to another.
CREATE TABLE notes (uid int PRIMARY KEY, note text);
INSERT INTO notes SELECT i, md5(i::text) FROM generate_series(1, 4500) i;
--> INSERT 0 4500
CREATE TABLE small (uid int, note text);
INSERT INTO small SELECT i, md5(i || 'a') FROM generate_series(1, 2000) i;
--> INSERT 0 2000
CREATE TABLE smaller (uid int, note text);
INSERT INTO smaller SELECT i, md5(i || 'b') FROM generate_series(1, 1900) i;
--> INSERT 0 1900

-- @pgvenn
SELECT pgvenn.set_shard(0, 3) IS NOT NULL AS done;
--> done bool
--> t

-- This raises a boundary.
CHECKPOINT;

-- The rest is only in the log.
DELETE FROM small WHERE uid <= 10;
--> DELETE 10
