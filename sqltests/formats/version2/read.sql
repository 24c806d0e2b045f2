-- Reads and changes what write.sql left.

SELECT count(*) FROM notes n JOIN small a USING (uid) JOIN smaller b USING (uid)
WHERE n.note = md5(uid::text) AND a.note = md5(uid || 'a') AND b.note = md5(uid || 'b');
--> count int8
--> 1890

-- @pgvenn
SELECT number * 10 + count AS shard FROM pgvenn.shard;
--> shard int4
--> 3
-- @pgvenn
INSERT INTO notes VALUES (1048576, 'of shard 1');
--> ERROR 23514: a row of relation "notes" does not belong on shard 0 of 3

UPDATE notes SET note = '' WHERE uid > 4000;
--> UPDATE 500
VACUUM;
SELECT count(*) FROM notes WHERE note <> '';
--> count int8
--> 4000
