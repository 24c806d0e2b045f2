-- How a table gets its user key. A join on keys has a set plan.
CREATE TABLE base (uid int);
INSERT INTO base VALUES (1), (2), (3);
--> INSERT 0 3

CREATE TABLE by_name (n int, user_id bigint);
CREATE TABLE by_guess (id int PRIMARY KEY);
SET pgvenn.user_key = 'member';
CREATE TABLE by_setting (uid text, member int);
CREATE TABLE by_query AS SELECT uid::bigint AS person FROM base;
--> SELECT 3
CREATE TABLE by_likeness (LIKE by_name);
RESET pgvenn.user_key;
CREATE TABLE by_later_key AS SELECT generate_series(2, 5) AS id;
--> SELECT 4
ALTER TABLE by_later_key ADD PRIMARY KEY (id);
INSERT INTO by_name VALUES (0, 1);
--> INSERT 0 1
INSERT INTO by_guess VALUES (1), (2);
--> INSERT 0 2
INSERT INTO by_setting VALUES ('x', 3);
--> INSERT 0 1
INSERT INTO by_likeness VALUES (0, 2);
--> INSERT 0 1

-- @set
SELECT count(*) FROM base JOIN by_name ON user_id = uid;
--> count int8
--> 1
-- @set
SELECT count(*) FROM base JOIN by_guess ON id = uid;
--> count int8
--> 2
-- @set
SELECT count(*) FROM base JOIN by_setting ON member = base.uid;
--> count int8
--> 1
-- @set
SELECT count(*) FROM by_query a JOIN by_query b USING (person);
--> count int8
--> 3
-- @set
SELECT count(*) FROM by_likeness a JOIN by_likeness b USING (user_id);
--> count int8
--> 1
-- @set
SELECT count(*) FROM by_later_key a JOIN by_later_key b USING (id);
--> count int8
--> 4

-- @pgvenn
CREATE TABLE by_option (uid int, device text) WITH (user_key = device, user_dictionary = 'devices');
-- @postgres
CREATE TABLE by_option (uid int, device text);
INSERT INTO by_option VALUES (1, 'a'), (2, 'a'), (2, NULL);
--> INSERT 0 3
-- @set
SELECT count(*) FROM by_option a JOIN by_option b USING (device);
--> count int8
--> 4
-- @pgvenn
ALTER TABLE by_option SET (user_key = 'uid');
-- @set
SELECT count(*) FROM by_option a JOIN by_option b USING (uid);
--> count int8
--> 5

-- @pgvenn
CREATE TABLE bad (id int) WITH (user_key = 'uid');
--> ERROR 42703: column "uid" of relation "bad" does not exist

-- @pgvenn
CREATE TABLE bad (id date) WITH (user_key = 'id');
--> ERROR 42804: column "id" of type date cannot be a user key

-- @pgvenn
CREATE TABLE bad (id int) WITH (user_dictionary = 'devices');
--> ERROR 22023: table "bad" has no user key for user_dictionary
