-- Frames of every unit, bound and exclusion.
CREATE TABLE w (p int, o int, v int, id int);
INSERT INTO w VALUES (1, 1, 10, 1), (1, 2, 20, 2), (1, 2, NULL, 3), (1, 5, 50, 4), (1, NULL, 60, 5), (2, 7, 70, 6), (NULL, 1, 1, 7), (NULL, 1, 2, 8);
--> INSERT 0 8

SELECT id, rank() OVER x, dense_rank() OVER x, cume_dist() OVER x, sum(v) OVER x, count(*) OVER () FROM w WINDOW x AS (PARTITION BY p ORDER BY o);
--> id int4 | rank int8 | dense_rank int8 | cume_dist float8 | sum int8 | count int8
--> 1 | 1 | 1 | 0.2 | 10 | 8
--> 2 | 2 | 2 | 0.6 | 30 | 8
--> 3 | 2 | 2 | 0.6 | 30 | 8
--> 4 | 4 | 3 | 0.8 | 80 | 8
--> 5 | 5 | 4 | 1 | 140 | 8
--> 6 | 1 | 1 | 1 | 70 | 8
--> 7 | 1 | 1 | 1 | 3 | 8
--> 8 | 1 | 1 | 1 | 3 | 8
SELECT id, lag(v) OVER x, lead(v, 2, -1) OVER x, ntile(3) OVER x, nth_value(v, 2) OVER x FROM w WINDOW x AS (ORDER BY id DESC);
--> id int4 | lag int4 | lead int4 | ntile int4 | nth_value int4
--> 1 | 20 | -1 | 3 | 1
--> 2 | NULL | -1 | 3 | 1
--> 3 | 50 | 10 | 2 | 1
--> 4 | 60 | 20 | 2 | 1
--> 5 | 70 | NULL | 2 | 1
--> 6 | 1 | 50 | 1 | 1
--> 7 | 2 | 60 | 1 | 1
--> 8 | NULL | 70 | 1 | NULL
SELECT id, array_agg(id) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 PRECEDING) a,
  array_agg(id) OVER (PARTITION BY p ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 9223372036854775806 FOLLOWING) b,
  array_agg(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) c FROM w;
--> id int4 | a int4[] | b int4[] | c int4[]
--> 1 | NULL | {2,3,4,5} | {2}
--> 2 | {1} | {3,4,5} | {1,3}
--> 3 | {1,2} | {4,5} | {2,4}
--> 4 | {2,3} | {5} | {3,5}
--> 5 | {3,4} | NULL | {4,6}
--> 6 | NULL | NULL | {5,7}
--> 7 | NULL | {8} | {6,8}
--> 8 | {7} | NULL | {7}
SELECT id, sum(id) OVER (ORDER BY o GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE GROUP) a,
  sum(id) OVER (ORDER BY o GROUPS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) b,
  sum(id) OVER (PARTITION BY p ORDER BY o GROUPS BETWEEN 1 FOLLOWING AND 2 FOLLOWING EXCLUDE TIES) c,
  last_value(o) OVER (ORDER BY o RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW EXCLUDE GROUP) d FROM w;
--> id int4 | a int8 | b int8 | c int8 | d int4
--> 1 | 5 | 1 | 9 | NULL
--> 2 | 20 | 18 | 9 | 1
--> 3 | 20 | 19 | 9 | 1
--> 4 | 11 | 9 | 5 | 2
--> 5 | 6 | 11 | NULL | 7
--> 6 | 9 | 10 | NULL | 5
--> 7 | 5 | 7 | NULL | NULL
--> 8 | 5 | 8 | NULL | NULL
SELECT id, sum(id) OVER (ORDER BY o RANGE BETWEEN 1 PRECEDING AND 2 FOLLOWING) a,
  sum(id) OVER (ORDER BY o DESC RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING) b,
  sum(id) OVER (ORDER BY o NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) c,
  sum(id) OVER (ORDER BY o RANGE BETWEEN 9223372036854775807 PRECEDING AND 9223372036854775807 FOLLOWING) d FROM w;
--> id int4 | a int8 | b int8 | c int8 | d int8
--> 1 | 21 | 5 | 15 | 31
--> 2 | 21 | 4 | 10 | 31
--> 3 | 21 | 4 | 10 | 31
--> 4 | 10 | 6 | 6 | 31
--> 5 | 5 | 5 | 36 | 5
--> 6 | 6 | NULL | NULL | 31
--> 7 | 21 | 5 | 15 | 31
--> 8 | 21 | 5 | 15 | 31
SELECT id, sum(id) OVER (ORDER BY o / 2.0 RANGE 0.5 PRECEDING) a, sum(id) OVER (ORDER BY o::float8 RANGE 'Infinity' PRECEDING) b,
  sum(id) OVER (ORDER BY date '2024-01-28' + o RANGE '3 days' PRECEDING) c,
  sum(id) OVER (ORDER BY time '00:00' + o * interval '1 hour' RANGE '2 hours' PRECEDING) d,
  sum(id) OVER (ORDER BY o * interval '1 day' RANGE BETWEEN CURRENT ROW AND '24 hours' FOLLOWING) e FROM w;
--> id int4 | a int8 | b int8 | c int8 | d int8 | e int8
--> 1 | 16 | 16 | 16 | 16 | 21
--> 2 | 21 | 21 | 21 | 21 | 5
--> 3 | 21 | 21 | 21 | 21 | 5
--> 4 | 4 | 25 | 9 | 4 | 4
--> 5 | 5 | 5 | 5 | 5 | 5
--> 6 | 6 | 31 | 10 | 10 | 6
--> 7 | 16 | 16 | 16 | 16 | 21
--> 8 | 16 | 16 | 16 | 16 | 21
SELECT id, sum(100 / (id - 3)) FILTER (WHERE id <> 3) OVER (ORDER BY id ROWS 1 PRECEDING), count(*) FILTER (WHERE id < 0) OVER () FROM w;
--> id int4 | sum int8 | count int8
--> 1 | -50 | 0
--> 2 | -150 | 0
--> 3 | -100 | 0
--> 4 | 100 | 0
--> 5 | 150 | 0
--> 6 | 83 | 0
--> 7 | 58 | 0
--> 8 | 45 | 0
SELECT sum(v) OVER () FROM w WHERE id < 0;
--> sum int8

SELECT sum(v) OVER (ORDER BY o ROWS -1 PRECEDING) FROM w;
--> ERROR 22013: frame starting offset must not be negative
SELECT sum(v) OVER (ORDER BY o ROWS NULL PRECEDING) FROM w;
--> ERROR 22004: frame starting offset must not be null
SELECT sum(v) OVER (ORDER BY o RANGE -1 PRECEDING) FROM w;
--> ERROR 22013: invalid preceding or following size in window function

-- Wide frames are put together from the states of their neighbours, and must keep the order of their rows.
SELECT md5(string_agg(concat_ws('/', a, b, c, d), ',' ORDER BY i)) FROM (
  SELECT i, string_agg(i::text, ' ') OVER (ORDER BY i ROWS BETWEEN 100 PRECEDING AND 37 FOLLOWING) a,
    string_agg(i::text, ' ') OVER (PARTITION BY i % 3 ORDER BY i) b,
    array_agg(i) FILTER (WHERE i % 7 > 0) OVER (ORDER BY i ROWS BETWEEN 5 FOLLOWING AND UNBOUNDED FOLLOWING) c,
    array_agg(i) OVER (ORDER BY i ROWS BETWEEN 150 PRECEDING AND 150 FOLLOWING EXCLUDE CURRENT ROW) d
  FROM generate_series(1, 701) i) s;
--> md5 text
--> 2b8eb478f3d0526ea9707c8ed7bb596a
SELECT sum(a), sum(b), sum(c), sum(d * i) FROM (
  SELECT i, sum(i) OVER (ORDER BY i ROWS 30000 PRECEDING) a, max(i % 9973) OVER (ORDER BY i) b,
    count(*) OVER (PARTITION BY i % 1000 ORDER BY i RANGE 5000 PRECEDING) c, row_number() OVER (PARTITION BY i % 7 ORDER BY -i) d
  FROM generate_series(1, 70000) i) s;
--> sum numeric | sum int8 | sum numeric | sum numeric
--> 46502450030000 | 648324594 | 405000 | 8168066725000
