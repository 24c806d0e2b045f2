-- What every build must find in ./data.

SELECT count(*), md5(string_agg(concat_ws('|', uid, gender, town, age, spend, joined, interests, note), ',' ORDER BY uid)) FROM profiles;
--> count int8 | md5 text
--> 6998 | 59b82eab063bba7216e2bd5cf3c8d9e0
SELECT count(*), md5(string_agg(concat_ws('|', uid, code, value), ',' ORDER BY uid, code)) FROM traits;
--> count int8 | md5 text
--> 5999 | 7b9951b23ea65814563c35a691e912df
SELECT count(*), md5(string_agg(concat_ws('|', uid, tag), ',' ORDER BY uid)) FROM hashed;
--> count int8 | md5 text
--> 1201 | d8d2ccf9cd81fd027b3aa6c32a403021
SELECT count(*), md5(string_agg(concat_ws('|', user_id, tag), ',' ORDER BY user_id)) FROM named;
--> count int8 | md5 text
--> 299 | 6a6cd3aebdaed760ea7e8a3ba2c7ffa8
SELECT count(*), md5(string_agg(concat_ws('|', uid, seen), ',' ORDER BY uid)) FROM devices;
--> count int8 | md5 text
--> 50 | 0f423dfb0ca6dac1552bcc14b293b3aa
SELECT count(*), md5(string_agg(concat_ws('|', n, id, code, a, b, c, d, e, f, g, h, i, j, k, l, m, o, p), ',' ORDER BY n)) FROM crm.things;
--> count int8 | md5 text
--> 43 | 5e39ba2837a8f6621e5e850f69fb3038

-- @set
SELECT gender, count(*), sum(spend) FROM profiles JOIN traits USING (uid)
WHERE code = 'c1' AND value = 3 AND 'golf' = ANY (interests) AND town > 'city 2' AND joined < '2024-01-01' GROUP BY 1;
--> gender text | count int8 | sum numeric
--> NULL | 39 | 1022.09
--> f | 36 | 889.18
--> m | 40 | 956.58
-- @set
SELECT count(*) FROM crm.adults WHERE uid NOT IN (SELECT uid FROM traits WHERE value = 2 AND uid IS NOT NULL);
--> count int8
--> 4993

-- Ids lead to their ordinals.
SELECT * FROM hashed WHERE uid IN (-9223372036854775808, 7000000000003, 0);
--> uid int8 | tag int4
--> 0 | 0
--> 7000000000003 | 1
--> -9223372036854775808 | 9
SELECT * FROM named WHERE user_id IN ('user 7', 'user 8');
--> user_id text | tag bool
--> user 8 | t
SELECT * FROM devices WHERE uid = md5('9')::uuid;
--> uid uuid | seen timestamptz
--> 45c48cce-2e2d-7fbd-ea1a-fc51c7c6ad26 | 2024-02-29 21:00:00+00

-- @pgvenn
SELECT tag, rb_to_array(narrow) AS narrow, rb64_to_array(wide) AS wide FROM sets;
--> tag text | narrow int4[] | wide int8[]
--> a | {1,2,70000} | {5,9000000000000}
--> b | {2,3} | {9000000000000}
--> c | NULL | NULL

SELECT count(*), sum(uid) FROM golfers;
--> count int8 | sum int8
--> 218 | 7729138
-- @pgvenn
(SELECT uid FROM golfers EXCEPT SELECT uid FROM "golfers@1") UNION ALL (SELECT -uid FROM "golfers@1" EXCEPT SELECT -uid FROM golfers);
--> uid int4
--> 15
--> -3
--> -300

-- @pgvenn
SELECT ftoptions FROM pg_foreign_table;
--> ftoptions text[]
--> {url=s3://formats/tags/,format=parquet}

SELECT obj_description('profiles'::regclass, 'pg_class'), col_description('profiles'::regclass, 3);
--> obj_description text | col_description text
--> one row a user | where they live
SELECT indexname FROM pg_indexes WHERE schemaname IN ('public', 'crm');
--> indexname name
--> devices_pkey
--> hashed_pkey
--> profiles_pkey
--> things_code_key
--> traits_pair
SELECT datname FROM pg_database WHERE datname LIKE 'format1%';
--> datname name
--> format1_other
SELECT rolname, rolcanlogin, rolconnlimit, pg_has_role(rolname, 'format1_readers', 'member') FROM pg_roles WHERE rolname LIKE 'format1%';
--> rolname name | rolcanlogin bool | rolconnlimit int4 | pg_has_role bool
--> format1_ann | t | 3 | t
--> format1_readers | f | -1 | t

-- Constraints, defaults and sequences still hold.
INSERT INTO profiles (uid) VALUES (4);
--> ERROR 23505: duplicate key value violates unique constraint "profiles_pkey"
INSERT INTO profiles (uid, age) VALUES (3, 200);
--> ERROR 23514: new row for relation "profiles" violates check constraint "profiles_age_check"
INSERT INTO profiles (uid) VALUES (3) RETURNING town;
--> town text
--> nowhere
INSERT INTO crm.things (code) VALUES ('new') RETURNING n, id;
--> n int4 | id int8
--> 44 | 315
INSERT INTO crm.things (code) VALUES ('k17');
--> ERROR 23505: duplicate key value violates unique constraint "things_code_key"
INSERT INTO named VALUES ('user 301', true);
--> INSERT 0 1
CREATE TABLE crm.later (x int);
REFRESH MATERIALIZED VIEW golfers;
VACUUM;
SELECT count(*), count(DISTINCT user_id) FROM named;
--> count int8 | count int8
--> 300 | 300

SET ROLE format1_ann;
SELECT count(*) FROM golfers FULL JOIN crm.adults USING (uid);
--> count int8
--> 5906
SELECT * FROM crm.later;
--> x int4
SELECT count(*) FROM profiles;
--> ERROR 42501: permission denied for table profiles
RESET ROLE;

-- Roles and databases outlive the test's own database in PostgreSQL.
-- @postgres
DROP OWNED BY format1_readers;
-- @postgres
DROP ROLE format1_ann, format1_readers;
-- @postgres
DROP DATABASE format1_other;
