-- A worker keeps the ranges that it found for one group's bit slices, and uses them for the next if they cover it.
-- Here the bounds and scales change from group to group: narrower, wider, far off, and the same integers at another scale.
CREATE TABLE amounts (uid int, whole int, price numeric);
INSERT INTO amounts
SELECT grp * 1048576 + i, least + i * step, round((least + i * step) / 10.0 ^ scale, scale)
FROM (VALUES (0, 0, 9, 1), (1, 1000, 3, 1), (2, 5000, 2, 1), (3, 5000, 2, 2), (4, 4000, 7, 2), (5, -90000, 2, 2),
             (6, -90000, 11, 1), (7, 0, 9, 1), (8, 0, 9, 2), (9, 0, 8, 1), (10, 200000, 1, 2), (11, 30000, 1, 1)) AS g (grp, least, step, scale),
     generate_series(0, 19999) AS i;
--> INSERT 0 240000
CREATE TABLE members (uid int);
INSERT INTO members SELECT uid FROM amounts WHERE uid % 3 > 0;
--> INSERT 0 160000

-- @set
SELECT count(*) FROM amounts JOIN members USING (uid) WHERE whole BETWEEN 2000 AND 50000;
--> count int8
--> 72624

-- @set
SELECT count(*) FROM amounts JOIN members USING (uid) WHERE whole < 4500 OR whole > 44998 AND whole <> 200001;
--> count int8
--> 95647

-- @set
SELECT count(*) FROM amounts JOIN members USING (uid) WHERE price BETWEEN 300 AND 1000.5;
--> count int8
--> 22132

-- @set
SELECT count(*) FROM amounts JOIN members USING (uid) WHERE price NOT BETWEEN -600 AND 2100.01;
--> count int8
--> 93722
