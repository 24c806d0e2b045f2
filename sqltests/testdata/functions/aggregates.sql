CREATE TABLE facts (id int, g int, big int8, amount numeric, f float8, word text);
INSERT INTO facts SELECT i, i % 3, 9223372036854775807 - i, CASE WHEN i % 1000 = 0 THEN i * 1e20 WHEN i % 7 = 0 THEN i * 0.001 WHEN i % 5 > 0 THEN i * 0.25 END, i % 97 / 4.0, 'w' || i % 11
FROM generate_series(1, 10000) i;
--> INSERT 0 10000

-- Sums past 64 bits and of mixed scales, over several batches, and merged by ROLLUP.
SELECT g, count(*), count(amount), sum(id), avg(id), sum(big), sum(-big), avg(big), sum(amount), avg(amount), min(amount), max(word) FROM facts GROUP BY ROLLUP (g);
--> g int4 | count int8 | count int8 | sum int8 | avg numeric | sum numeric | sum numeric | avg numeric | sum numeric | avg numeric | min numeric | max text
--> 0 | 3333 | 2765 | 16668333 | 5001.0000000000000000 | 30741498998836951096398 | -30741498998836951096398 | 9223372036854770806 | 1800000000000000002860239.546 | 650994575045207957634.806 | 0.021 | w9
--> 1 | 3334 | 2765 | 16671667 | 5000.5000000000000000 | 30750722370873805868871 | -30750722370873805868871 | 9223372036854770807 | 2200000000000000002860226.632 | 795660036166365281323.771 | 0.007 | w9
--> 2 | 3333 | 2764 | 16665000 | 5000.0000000000000000 | 30741498998836951099731 | -30741498998836951099731 | 9223372036854770807 | 1500000000000000002857739.714 | 542691751085383503204.682 | 0.014 | w9
--> NULL | 10000 | 8294 | 50005000 | 5000.5000000000000000 | 92233720368547708065000 | -92233720368547708065000 | 9223372036854770807 | 5500000000000000008578205.892 | 663129973474801062042.224 | 0.007 | w9
SELECT g, var_pop(id), stddev(id), variance(big), stddev_pop(amount), bit_xor(id), bool_and(id > 1) FROM facts GROUP BY ROLLUP (g);
--> g int4 | var_pop numeric | stddev numeric | variance numeric | stddev_pop numeric | bit_xor int4 | bool_and bool
--> 0 | 8331666.000000000000 | 2886.895651041097 | 8334166.500000000000 | 21337113408212163287689.076944 | 14095 | t
--> 1 | 8336666.250000000000 | 2887.761676454620 | 8339167.500000000000 | 24489356642420205310789.310073 | 10773 | f
--> 2 | 8331666.000000000000 | 2886.895651041097 | 8334166.500000000000 | 18335058531028518412864.021459 | 14858 | t
--> NULL | 8333333.250000000000 | 2886.895679907167 | 8334166.666666666667 | 21534884259513447692548.760880 | 10000 | f
-- @approx
SELECT g, sum(f), avg(f), stddev(f), corr(f, id), covar_samp(f, id), regr_slope(f, id), regr_intercept(f, id), regr_r2(f, id) FROM facts GROUP BY ROLLUP (g);
--> g int4 | sum float8 | avg float8 | stddev float8 | corr float8 | covar_samp float8 | regr_slope float8 | regr_intercept float8 | regr_r2 float8
--> 0 | 39975.75 | 11.993924392 | 7.0047293548 | 0.006216313311 | 125.70580732 | 1.5083188862e-05 | 11.918493365 | 3.864255118e-05
--> 1 | 39960.5 | 11.985752849 | 7.0063234535 | 0.0065528767049 | 132.58168317 | 1.589867132e-05 | 11.906251543 | 4.294019311e-05
--> 2 | 39967 | 11.99129913 | 7.0049903468 | 0.0073356952228 | 148.34738896 | 1.779990704e-05 | 11.902299595 | 5.3812424402e-05
--> NULL | 119903.25 | 11.990325 | 7.0046480393 | 0.0067016160175 | 135.5179893 | 1.6260532663e-05 | 11.909014206 | 4.4911657246e-05
SELECT g, percentile_cont(0.33) WITHIN GROUP (ORDER BY id), percentile_disc(ARRAY[0, 0.5, NULL, 1]) WITHIN GROUP (ORDER BY amount DESC), mode() WITHIN GROUP (ORDER BY word) FROM facts GROUP BY g;
--> g int4 | percentile_cont float8 | percentile_disc numeric[] | mode text
--> 0 | 3301.68 | {900000000000000000000000,991.50,NULL,0.021} | w0
--> 1 | 3300.67 | {1000000000000000000000000,991.75,NULL,0.007} | w1
--> 2 | 3300.68 | {800000000000000000000000,992.00,NULL,0.014} | w0
SELECT g, md5(string_agg(word, id::text ORDER BY id)), md5(array_agg(amount ORDER BY id)::text) FROM facts GROUP BY ROLLUP (g);
--> g int4 | md5 text | md5 text
--> 0 | 8028b10354ee4943db361f654ac522e3 | c5a2117ca604e4263a8141d68b69090f
--> 1 | 15528fd2449dfb54ebe698932a80dff1 | 49db35270a4b1cc3d4ad99c65bb82b97
--> 2 | 7402c7b6121f4bd2f96b990f18414011 | f0267c94a94be3de6bfe65ac34e2cfbe
--> NULL | be8782be2e1c45265c36d22921724e10 | e2ec9f2753404136a726bae717d4e6e7

-- No rows, and one.
SELECT count(id), sum(id), avg(amount), min(word), array_agg(id), string_agg(word, ','), var_pop(f), regr_count(f, f), bool_or(true), mode() WITHIN GROUP (ORDER BY id) FROM facts WHERE id < 0;
--> count int8 | sum int8 | avg numeric | min text | array_agg int4[] | string_agg text | var_pop float8 | regr_count int8 | bool_or bool | mode int4
--> 0 | NULL | NULL | NULL | NULL | NULL | NULL | 0 | NULL | NULL
SELECT var_pop(amount), var_samp(amount), stddev_pop(f), stddev(f), corr(f, f), covar_pop(f, f) FROM facts WHERE id = 1;
--> var_pop numeric | var_samp numeric | stddev_pop float8 | stddev float8 | corr float8 | covar_pop float8
--> 0 | NULL | 0 | NULL | NULL | 0

-- A frame's result must not change when later rows are added.
SELECT x, array_agg(x) OVER w, string_agg(x::text, '-') OVER w, sum(x * 0.5) OVER w, max(x) OVER w, array_agg(ARRAY[x]) OVER w
FROM unnest(ARRAY[3, NULL, 1, 2]) WITH ORDINALITY t(x, n) WINDOW w AS (ORDER BY n) ORDER BY n;
--> x int4 | array_agg int4[] | string_agg text | sum numeric | max int4 | array_agg int4[]
--> 3 | {3} | 3 | 1.5 | 3 | {{3}}
--> NULL | {3,NULL} | 3 | 1.5 | 3 | {{3},{NULL}}
--> 1 | {3,NULL,1} | 3-1 | 2.0 | 3 | {{3},{NULL},{1}}
--> 2 | {3,NULL,1,2} | 3-1-2 | 3.0 | 3 | {{3},{NULL},{1},{2}}
SELECT x, string_agg(x::text, x::text) OVER w, array_agg(x) OVER w, stddev(x) OVER w, first_value(x) OVER w, last_value(x) OVER w, nth_value(x, 2) OVER w
FROM generate_series(1, 5) x WINDOW w AS (ORDER BY x ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW) ORDER BY x;
--> x int4 | string_agg text | array_agg int4[] | stddev numeric | first_value int4 | last_value int4 | nth_value int4
--> 1 | 2 | {2} | NULL | 2 | 2 | NULL
--> 2 | 133 | {1,3} | 1.4142135623730950 | 1 | 3 | 3
--> 3 | 12244 | {1,2,4} | 1.5275252316519467 | 1 | 4 | 2
--> 4 | 23355 | {2,3,5} | 1.5275252316519467 | 2 | 5 | 3
--> 5 | 344 | {3,4} | 0.70710678118654752440 | 3 | 4 | 4
SELECT x, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w FROM unnest(ARRAY[1, 1, 2, NULL, 5, 5]) x WINDOW w AS (ORDER BY x);
--> x int4 | rank int8 | dense_rank int8 | percent_rank float8 | cume_dist float8
--> 1 | 1 | 1 | 0 | 0.3333333333333333
--> 1 | 1 | 1 | 0 | 0.3333333333333333
--> 2 | 3 | 2 | 0.4 | 0.5
--> 5 | 4 | 3 | 0.6 | 0.8333333333333334
--> 5 | 4 | 3 | 0.6 | 0.8333333333333334
--> NULL | 6 | 4 | 1 | 1
SELECT x, ntile(3) OVER w, ntile(20) OVER w, lag(x, x % 3, -x) OVER w, lead(x, -2) OVER w FROM generate_series(1, 8) x WINDOW w AS (ORDER BY x) ORDER BY x;
--> x int4 | ntile int4 | ntile int4 | lag int4 | lead int4
--> 1 | 1 | 1 | -1 | NULL
--> 2 | 1 | 2 | -2 | NULL
--> 3 | 1 | 3 | 3 | 1
--> 4 | 2 | 4 | 3 | 2
--> 5 | 2 | 5 | 3 | 3
--> 6 | 2 | 6 | 6 | 4
--> 7 | 3 | 7 | 6 | 5
--> 8 | 3 | 8 | 6 | 6

SELECT array_agg(a) FROM (VALUES (ARRAY[1]), (ARRAY[1, 2])) t(a);
--> ERROR 2202E: cannot accumulate arrays of different dimensionality
SELECT percentile_cont(1.5) WITHIN GROUP (ORDER BY id) FROM facts;
--> ERROR 22003: percentile value 1.5 is not between 0 and 1
SELECT ntile(0) OVER ();
--> ERROR 22014: argument of ntile must be greater than zero
