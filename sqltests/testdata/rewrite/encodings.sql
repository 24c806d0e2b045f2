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
--> INSERT 0 140000

CREATE TABLE flags (uid int PRIMARY KEY, flag boolean);
INSERT INTO flags SELECT n, n % 3 = 0 FROM generate_series(2, 1100000, 2) n;
--> INSERT 0 550000

CREATE TABLE events (uid int, code text, value int);
INSERT INTO events SELECT n / 3, 'c' || n % 5, n % 7 FROM generate_series(1, 250000) n;
--> INSERT 0 250000
CREATE INDEX ON events (code, value);

INSERT INTO tags (uid, few, coded, wide) VALUES (6, 'z', 1000, 9000000000000000000), (NULL, 'a', 1, 1), (200000, 'a', 2, 2);
--> INSERT 0 3

-- @plan
SELECT few, flag, count(*) FROM tags JOIN flags USING (uid) GROUP BY 1, 2;
--> few text | flag bool | count int8
--> a | f | 23335
--> a | t | 11666
--> c | f | 23333
--> c | t | 11667
--> z | t | 1
--| rb_cardinality by tags.few, flags.flag
--|   Groups: 3
--|   ->  rb_and
--|         ->  rb_users on tags
--|         ->  rb_users on flags

-- @set
SELECT coded % 5, count(*), count(*) FILTER (WHERE flag) FROM tags JOIN flags USING (uid) WHERE few <> 'b' GROUP BY 1;
--> ?column? int4 | count int8 | count int8
--> 0 | 14187 | 4729
--> 1 | 13954 | 4651
--> 2 | 13721 | 4574
--> 3 | 13954 | 4652
--> 4 | 13953 | 4651
--> NULL | 233 | 77

-- @plan
SELECT few, sum(wide), avg(money), min(wide), max(money), min(day), sum(coded), max(coded)
FROM tags JOIN flags USING (uid) WHERE flag GROUP BY 1;
--> few text | sum numeric | avg numeric | min int8 | max numeric | min date | sum int8 | max int4
--> a | 162670 | 497.1836658495191401 | -499918 | 999.79 | 1950-01-01 | 1749672 | 300
--> c | 6846 | 497.2772421270978691 | -499959 | 999.86 | 1950-01-07 | 1749247 | 300
--> z | 9000000000000000000 | NULL | 9000000000000000000 | NULL | NULL | 1000 | 1000
--| rb_aggregate by tags.few
--|   Measures: sum(tags.wide), sum(tags.money), count(*) FILTER (WHERE (tags.money IS NOT NULL)), min(tags.wide), max(tags.money), min(tags.day), sum(tags.coded), max(tags.coded)
--|   Groups: 3
--|   ->  rb_and
--|         ->  rb_users on tags
--|         ->  rb_or_agg on flags
--|               Filter: flag

-- @set
SELECT count(*) FILTER (WHERE wide BETWEEN -1000 AND 250000), count(*) FILTER (WHERE wide NOT IN (5, -492081)),
       count(*) FILTER (WHERE money > 499.995), count(*) FILTER (WHERE money = 0.31), count(*) FILTER (WHERE wide < 0.5),
       count(*) FILTER (WHERE day < TIMESTAMP '1960-01-01 12:00'), count(*) FILTER (WHERE wide % 10 = 3),
       count(*) FILTER (WHERE coded > 150), count(*) FILTER (WHERE coded % 2 = 0), count(*) FILTER (WHERE coded IS NULL),
       count(*) FILTER (WHERE note LIKE 'ab%'), count(note), count(*) FILTER (WHERE wide > coded)
FROM tags;
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 35141 | 140002 | 63041 | 2 | 70018 | 18264 | 6997 | 69751 | 70234 | 466 | 443 | 112000 | 69729

-- @set
SELECT count(*) FILTER (WHERE 't1' = ANY (list)), count(*) FILTER (WHERE NOT 'u2' = ANY (list)),
       count(*) FILTER (WHERE list @> '{t0,u4}'), count(*) FILTER (WHERE NOT list && '{t0,u4}'),
       count(*) FILTER (WHERE 'u2' <> ALL (list)), count(*) FILTER (WHERE (list @> '{t2}') IS NOT TRUE),
       count(*) FILTER (WHERE list @> '{}'), count(*) FILTER (WHERE list <@ '{t1,u1}')
FROM tags;
--> count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8 | count int8
--> 43077 | 88615 | 7384 | 71385 | 88615 | 96926 | 129231 | 7386

-- @set
SELECT CASE WHEN wide < 0 THEN 'low' WHEN flag THEN 'flagged' ELSE few END, count(*), sum(CASE WHEN flag THEN money ELSE 1 END)
FROM tags LEFT JOIN flags USING (uid) GROUP BY 1;
--> few text | count int8 | sum numeric
--> NULL | 17494 | 17494
--> a | 11665 | 11665
--> b | 17496 | 17496
--> c | 11661 | 11661
--> flagged | 11669 | 5271107.75
--> low | 70018 | 5334497.64

-- @set
SELECT few, flag, count(*), sum(coded) FROM tags JOIN flags USING (uid) GROUP BY ROLLUP (few, flag);
--> few text | flag bool | count int8 | sum int8
--> NULL | NULL | 70002 | 10497145
--> a | NULL | 35001 | 5248154
--> a | f | 23335 | 3498482
--> a | t | 11666 | 1749672
--> c | NULL | 35000 | 5247991
--> c | f | 23333 | 3498744
--> c | t | 11667 | 1749247
--> z | NULL | 1 | 1000
--> z | t | 1 | 1000

-- @plan
SELECT count(*) FROM flags WHERE uid IN (SELECT uid FROM events WHERE code = 'c1' AND value IN (2, 3));
--> count int8
--> 7143
--| rb_cardinality
--|   Groups: 2
--|   ->  rb_and
--|         ->  rb_users on flags
--|         ->  rb_or_agg on events
--|               Filter: ((code = 'c1'::text) AND (value = ANY ('{2,3}'::integer[])))

-- @set
SELECT code, count(*), count(DISTINCT uid), sum(wide) FROM events JOIN tags USING (uid) WHERE value < 5 GROUP BY 1;
--> code text | count int8 | count int8 | sum numeric
--> c0 | 35714 | 35714 | -3424719
--> c1 | 35713 | 35713 | -4836772
--> c2 | 35713 | 35713 | -2844685
--> c3 | 35716 | 35715 | 9000000000000075293
--> c4 | 35715 | 35715 | 75293

-- @plan
SELECT uid, few FROM tags JOIN flags USING (uid) WHERE flag ORDER BY uid DESC LIMIT 3 OFFSET 5000;
--> uid int4 | few text
--> 1039998 | c
--> 1039992 | a
--> 1039986 | c
--| Limit
--|   ->  rb_fetch
--|         Sort Key: tags.uid DESC
--|         Groups: 3
--|         ->  rb_and
--|               ->  rb_users on tags
--|               ->  rb_or_agg on flags
--|                     Filter: flag

-- @set
SELECT uid FROM tags WHERE few = 'a' ORDER BY uid NULLS FIRST LIMIT 3;
--> uid int4
--> NULL
--> 4
--> 8
