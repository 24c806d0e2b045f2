-- Each consumer over each encoding, in several blocks and groups, with rows outside the base segments.
CREATE TABLE tags (uid int, few text, coded int, wide bigint, money numeric(12, 2), day date, note text, list text[]);
INSERT INTO tags
SELECT n + CASE WHEN n > 100000 THEN 930000 ELSE 0 END,
       (ARRAY['a', 'b', 'c', NULL])[n % 4 + 1],
       nullif(n % 301, 7),
       nullif((n * 7919::bigint) % 1000003 - 500000, 17),
       CASE WHEN n % 11 > 0 THEN (n * 31 % 99991) / 100.0 END,
       DATE '1950-01-01' + n % 30000,
       CASE WHEN n % 5 > 0 THEN md5(n::text) END,
       CASE WHEN n % 13 > 0 THEN ARRAY['t' || n % 3, CASE WHEN n % 7 > 0 THEN 'u' || n % 5 END] END
FROM generate_series(1, 140000) n;

CREATE TABLE flags (uid int PRIMARY KEY, flag boolean);
INSERT INTO flags SELECT n, n % 3 = 0 FROM generate_series(2, 1100000, 2) n;

CREATE TABLE events (uid int, code text, value int);
INSERT INTO events SELECT n / 3, 'c' || n % 5, n % 7 FROM generate_series(1, 250000) n;
CREATE INDEX ON events (code, value);

INSERT INTO tags (uid, few, coded, wide) VALUES (6, 'z', 1000, 9000000000000000000), (NULL, 'a', 1, 1), (200000, 'a', 2, 2);

-- @plan
SELECT few, flag, count(*) FROM tags JOIN flags USING (uid) GROUP BY 1, 2;

-- @set
SELECT coded % 5, count(*), count(*) FILTER (WHERE flag) FROM tags JOIN flags USING (uid) WHERE few <> 'b' GROUP BY 1;

-- @plan
SELECT few, sum(wide), avg(money), min(wide), max(money), min(day), sum(coded), max(coded)
FROM tags JOIN flags USING (uid) WHERE flag GROUP BY 1;

-- @set
SELECT count(*) FILTER (WHERE wide BETWEEN -1000 AND 250000), count(*) FILTER (WHERE wide NOT IN (5, -492081)),
       count(*) FILTER (WHERE money > 499.995), count(*) FILTER (WHERE money = 0.31), count(*) FILTER (WHERE wide < 0.5),
       count(*) FILTER (WHERE day < TIMESTAMP '1960-01-01 12:00'), count(*) FILTER (WHERE wide % 10 = 3),
       count(*) FILTER (WHERE coded > 150), count(*) FILTER (WHERE coded % 2 = 0), count(*) FILTER (WHERE coded IS NULL),
       count(*) FILTER (WHERE note LIKE 'ab%'), count(note), count(*) FILTER (WHERE wide > coded)
FROM tags;

-- @set
SELECT count(*) FILTER (WHERE 't1' = ANY (list)), count(*) FILTER (WHERE NOT 'u2' = ANY (list)),
       count(*) FILTER (WHERE list @> '{t0,u4}'), count(*) FILTER (WHERE NOT list && '{t0,u4}'),
       count(*) FILTER (WHERE 'u2' <> ALL (list)), count(*) FILTER (WHERE (list @> '{t2}') IS NOT TRUE),
       count(*) FILTER (WHERE list @> '{}'), count(*) FILTER (WHERE list <@ '{t1,u1}')
FROM tags;

-- @set
SELECT CASE WHEN wide < 0 THEN 'low' WHEN flag THEN 'flagged' ELSE few END, count(*), sum(CASE WHEN flag THEN money ELSE 1 END)
FROM tags LEFT JOIN flags USING (uid) GROUP BY 1;

-- @set
SELECT few, flag, count(*), sum(coded) FROM tags JOIN flags USING (uid) GROUP BY ROLLUP (few, flag);

-- @plan
SELECT count(*) FROM flags WHERE uid IN (SELECT uid FROM events WHERE code = 'c1' AND value IN (2, 3));

-- @set
SELECT code, count(*), count(DISTINCT uid), sum(wide) FROM events JOIN tags USING (uid) WHERE value < 5 GROUP BY 1;

-- @plan
SELECT uid, few FROM tags JOIN flags USING (uid) WHERE flag ORDER BY uid DESC LIMIT 3 OFFSET 5000;

-- @set
SELECT uid FROM tags WHERE few = 'a' ORDER BY uid NULLS FIRST LIMIT 3;
