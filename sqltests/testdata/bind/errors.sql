-- Queries that PostgreSQL refuses, with its SQLSTATE.
CREATE TABLE t (k int, a int, s text, j json);
CREATE TABLE u (k int, b int);
INSERT INTO t VALUES (1, 1, 'x', '1'), (2, 1, 'y', '2');
--> INSERT 0 2
INSERT INTO u VALUES (1, 5), (1, 6);
--> INSERT 0 2

-- Names
SELECT nothing FROM t;
--> ERROR 42703: column "nothing" does not exist
SELECT t.nothing FROM t;
--> ERROR 42703: column t.nothing does not exist
SELECT x.k FROM t;
--> ERROR 42P01: missing FROM-clause entry for table "x"
SELECT t.k FROM t x;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "t"
SELECT k FROM t, u;
--> ERROR 42702: column reference "k" is ambiguous
SELECT 1 FROM t, t;
--> ERROR 42712: table name "t" specified more than once
SELECT 1 FROM nowhere;
--> ERROR 42P01: relation "nowhere" does not exist
SELECT 1 FROM nowhere.t;
--> ERROR 42P01: relation "nowhere.t" does not exist
SELECT *;
--> ERROR 42601: SELECT * with no tables specified is not valid
SELECT 1 FROM t x (c1, c2, c3, c4, c5);
--> ERROR 42P10: table "x" has 4 columns available but 5 columns specified
SELECT 1 FROM (SELECT 1);
--> ERROR 42601: subquery in FROM must have an alias
SELECT 1 FROM t, (SELECT t.k) s;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "t"
SELECT 1 FROM t RIGHT JOIN LATERAL (SELECT t.k) s ON true;
--> ERROR 42P10: invalid reference to FROM-clause entry for table "t"
SELECT 1 FROM t, u JOIN u v ON v.k = t.k;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "t"
SELECT t.k FROM (t JOIN u USING (k)) both_sides;
--> ERROR 42P01: invalid reference to FROM-clause entry for table "t"
SELECT 1 FROM t JOIN u USING (a);
--> ERROR 42703: column "a" specified in USING clause does not exist in right table
SELECT 1 FROM t JOIN u USING (k, k);
--> ERROR 42701: column name "k" appears more than once in USING clause
SELECT 1 FROM t JOIN (SELECT 'a'::text AS k) v USING (k);
--> ERROR 42804: JOIN/USING types integer and text cannot be matched
SELECT $1;
--> ERROR 42P02: there is no parameter $1

-- Types
SELECT 1 FROM t WHERE a;
--> ERROR 42804: argument of WHERE must be type boolean, not type integer
SELECT a + s FROM t;
--> ERROR 42883: operator does not exist: integer + text
SELECT a = s FROM t;
--> ERROR 42883: operator does not exist: integer = text
SELECT a IN (1, 'x') FROM t;
--> ERROR 22P02: invalid input syntax for type integer: "x"
SELECT a IN (SELECT s FROM t) FROM t;
--> ERROR 42883: operator does not exist: integer = text
SELECT CASE WHEN true THEN a ELSE s END FROM t;
--> ERROR 42804: CASE types text and integer cannot be matched
SELECT coalesce(a, s) FROM t;
--> ERROR 42804: COALESCE types integer and text cannot be matched
SELECT ARRAY[a, s] FROM t;
--> ERROR 42804: ARRAY types integer and text cannot be matched
SELECT ARRAY[];
--> ERROR 42P18: cannot determine type of empty array
SELECT a[1] FROM t;
--> ERROR 42804: cannot subscript type integer because it does not support subscripting
SELECT (a).x FROM t;
--> ERROR 42809: column notation .x applied to type integer, which is not a composite type
SELECT a = ANY (a) FROM t;
--> ERROR 42809: op ANY/ALL (array) requires array on right side
SELECT a::date FROM t;
--> ERROR 42846: cannot cast type integer to date
SELECT a::nothing FROM t;
--> ERROR 42704: type "nothing" does not exist
SELECT nothing(a) FROM t;
--> ERROR 42883: function nothing(integer) does not exist
SELECT DISTINCT j FROM t;
--> ERROR 42883: could not identify an equality operator for type json
SELECT j FROM t ORDER BY j;
--> ERROR 42883: could not identify an ordering operator for type json
SELECT j FROM t UNION SELECT j FROM t;
--> ERROR 42883: could not identify an equality operator for type json
SELECT count(DISTINCT j) FROM t;
--> ERROR 42883: could not identify an equality operator for type json
SELECT (1, 2) = (1, 2, 3);
--> ERROR 42601: unequal number of entries in row expressions
VALUES (1), (1, 2);
--> ERROR 42601: VALUES lists must all be the same length
VALUES (1), (true);
--> ERROR 42804: VALUES types integer and boolean cannot be matched

-- Grouping
SELECT a, count(*) FROM t;
--> ERROR 42803: column "t.a" must appear in the GROUP BY clause or be used in an aggregate function
SELECT k FROM t GROUP BY a;
--> ERROR 42803: column "t.k" must appear in the GROUP BY clause or be used in an aggregate function
SELECT a FROM t GROUP BY a + 1;
--> ERROR 42803: column "t.a" must appear in the GROUP BY clause or be used in an aggregate function
SELECT a FROM t GROUP BY a HAVING k > 1;
--> ERROR 42803: column "t.k" must appear in the GROUP BY clause or be used in an aggregate function
SELECT a FROM t GROUP BY a ORDER BY k;
--> ERROR 42803: column "t.k" must appear in the GROUP BY clause or be used in an aggregate function
SELECT (SELECT t.k) FROM t GROUP BY a;
--> ERROR 42803: subquery uses ungrouped column "t.k" from outer query
SELECT 1 FROM t WHERE count(*) > 1;
--> ERROR 42803: aggregate functions are not allowed in WHERE
SELECT 1 FROM t WHERE EXISTS (SELECT max(t.a) FROM u);
--> ERROR 42803: aggregate functions are not allowed in WHERE
SELECT 1 FROM t JOIN u ON sum(b) > 1;
--> ERROR 42803: aggregate functions are not allowed in JOIN conditions
SELECT count(*) FROM t GROUP BY 1;
--> ERROR 42803: aggregate functions are not allowed in GROUP BY
SELECT a FROM t GROUP BY 2;
--> ERROR 42P10: GROUP BY position 2 is not in select list
SELECT a FROM t GROUP BY 'a';
--> ERROR 42601: non-integer constant in GROUP BY
SELECT sum(count(*)) FROM t;
--> ERROR 42803: aggregate function calls cannot be nested
SELECT sum(a) FILTER (WHERE sum(a) > 1) FROM t;
--> ERROR 42803: aggregate functions are not allowed in FILTER
SELECT grouping(k) FROM t GROUP BY ROLLUP (a);
--> ERROR 42803: arguments to GROUPING must be grouping expressions of the associated query level
SELECT count() FROM t;
--> ERROR 42809: count(*) must be used to call a parameterless aggregate function
SELECT abs(DISTINCT a) FROM t;
--> ERROR 42809: DISTINCT specified, but abs is not an aggregate function
SELECT array_agg(DISTINCT a ORDER BY k) FROM t;
--> ERROR 42P10: in an aggregate with DISTINCT, ORDER BY expressions must appear in argument list
SELECT sum(a) WITHIN GROUP (ORDER BY a) FROM t;
--> ERROR 42883: function sum(integer, integer) does not exist
SELECT percentile_disc(k / 10.0) WITHIN GROUP (ORDER BY a) FROM t;
--> ERROR 42803: column "t.k" must appear in the GROUP BY clause or be used in an aggregate function
SELECT percentile_disc(2) WITHIN GROUP (ORDER BY a) FROM t;
--> ERROR 22003: percentile value 2 is not between 0 and 1
SELECT sum(generate_series(1, a)) FROM t;
--> ERROR 0A000: aggregate function calls cannot contain set-returning function calls

-- Windows
SELECT rank() FROM t;
--> ERROR 42809: window function rank requires an OVER clause
SELECT abs(a) OVER () FROM t;
--> ERROR 42809: OVER specified, but abs is not a window function nor an aggregate function
SELECT 1 FROM t WHERE rank() OVER () = 1;
--> ERROR 42P20: window functions are not allowed in WHERE
SELECT 1 FROM t GROUP BY rank() OVER ();
--> ERROR 42P20: window functions are not allowed in GROUP BY
SELECT sum(rank() OVER ()) OVER () FROM t;
--> ERROR 42P20: window function calls cannot be nested
SELECT sum(rank() OVER ()) FROM t;
--> ERROR 42803: aggregate function calls cannot contain window function calls
SELECT rank() OVER w FROM t;
--> ERROR 42704: window "w" does not exist
SELECT 1 FROM t WINDOW w AS (), w AS ();
--> ERROR 42P20: window "w" is already defined
SELECT rank() OVER (w ORDER BY a) FROM t WINDOW w AS (ORDER BY k);
--> ERROR 42P20: cannot override ORDER BY clause of window "w"
SELECT rank() OVER (w PARTITION BY a) FROM t WINDOW w AS ();
--> ERROR 42P20: cannot override PARTITION BY clause of window "w"
SELECT rank() OVER (w) FROM t WINDOW w AS (ROWS CURRENT ROW);
--> ERROR 42P20: cannot copy window "w" because it has a frame clause
SELECT count(DISTINCT a) OVER () FROM t;
--> ERROR 0A000: DISTINCT is not implemented for window functions
SELECT rank() FILTER (WHERE true) OVER () FROM t;
--> ERROR 0A000: FILTER is not implemented for non-aggregate window functions
SELECT sum(a) OVER (ROWS a PRECEDING) FROM t;
--> ERROR 42P10: argument of ROWS must not contain variables
SELECT sum(a) OVER (ROWS -1 PRECEDING) FROM t;
--> ERROR 22013: frame starting offset must not be negative
SELECT sum(a) OVER (ROWS NULL PRECEDING) FROM t;
--> ERROR 22004: frame starting offset must not be null
SELECT sum(a) OVER (RANGE 1 PRECEDING) FROM t;
--> ERROR 42P20: RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column
SELECT sum(a) OVER (ORDER BY s RANGE 1 PRECEDING) FROM t;
--> ERROR 0A000: RANGE with offset PRECEDING/FOLLOWING is not supported for column type text
SELECT sum(a) OVER (GROUPS 1 PRECEDING) FROM t;
--> ERROR 42P20: GROUPS mode requires an ORDER BY clause
SELECT ntile(0) OVER () FROM t;
--> ERROR 22014: argument of ntile must be greater than zero
SELECT nth_value(a, 0) OVER () FROM t;
--> ERROR 22016: argument of nth_value must be greater than zero

-- Order and limits
SELECT a FROM t ORDER BY 2;
--> ERROR 42P10: ORDER BY position 2 is not in select list
SELECT a AS x, k AS x FROM t ORDER BY x;
--> ERROR 42702: ORDER BY "x" is ambiguous
SELECT a AS x FROM t ORDER BY x + 1;
--> ERROR 42703: column "x" does not exist
SELECT DISTINCT a FROM t ORDER BY k;
--> ERROR 42P10: for SELECT DISTINCT, ORDER BY expressions must appear in select list
SELECT DISTINCT ON (a) k FROM t ORDER BY k;
--> ERROR 42P10: SELECT DISTINCT ON expressions must match initial ORDER BY expressions
SELECT a FROM t LIMIT a;
--> ERROR 42P10: argument of LIMIT must not contain variables
SELECT a FROM t LIMIT -1;
--> ERROR 2201W: LIMIT must not be negative
SELECT a FROM t OFFSET -1;
--> ERROR 2201X: OFFSET must not be negative
SELECT a FROM t LIMIT 'x';
--> ERROR 22P02: invalid input syntax for type bigint: "x"
SELECT a FROM t FETCH FIRST 1 ROW WITH TIES;
--> ERROR 42601: WITH TIES cannot be specified without ORDER BY clause

-- Subqueries, set operations and WITH
SELECT (SELECT k, b FROM u);
--> ERROR 42601: subquery must return only one column
SELECT (SELECT b FROM u);
--> ERROR 21000: more than one row returned by a subquery used as an expression
SELECT (SELECT b FROM u WHERE u.k = t.k) FROM t;
--> ERROR 21000: more than one row returned by a subquery used as an expression
SELECT 1 IN (SELECT k, b FROM u);
--> ERROR 42601: subquery has too many columns
SELECT (1, 2) IN (SELECT k FROM u);
--> ERROR 42601: subquery has too few columns
SELECT k FROM t UNION SELECT k, b FROM u;
--> ERROR 42601: each UNION query must have the same number of columns
SELECT s FROM t UNION SELECT b FROM u;
--> ERROR 42804: UNION types text and integer cannot be matched
SELECT NULL UNION SELECT NULL UNION SELECT 1;
--> ERROR 42804: UNION types text and integer cannot be matched
SELECT k FROM t UNION SELECT k FROM u ORDER BY k + 1;
--> ERROR 0A000: invalid UNION/INTERSECT/EXCEPT ORDER BY clause
SELECT k FROM t UNION SELECT k FROM u ORDER BY t.k;
--> ERROR 42P01: missing FROM-clause entry for table "t"
WITH c AS (SELECT 1), c AS (SELECT 2) SELECT 1;
--> ERROR 42712: WITH query name "c" specified more than once
WITH c (x, y) AS (SELECT 1) SELECT 1;
--> ERROR 42P10: WITH query "c" has 1 columns available but 2 columns specified
WITH c AS (SELECT * FROM d), d AS (SELECT 1) SELECT 1;
--> ERROR 42P01: relation "d" does not exist
WITH RECURSIVE c AS (SELECT * FROM c) SELECT 1;
--> ERROR 42P19: recursive query "c" does not have the form non-recursive-term UNION [ALL] recursive-term
WITH RECURSIVE c (n) AS (SELECT n FROM c UNION ALL SELECT 1) SELECT 1;
--> ERROR 42P19: recursive reference to query "c" must not appear within its non-recursive term
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT c.n FROM c, c d) SELECT 1;
--> ERROR 42P19: recursive reference to query "c" must not appear more than once
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT max(n) FROM c) SELECT 1;
--> ERROR 42P19: aggregate functions are not allowed in a recursive query's recursive term
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n FROM t LEFT JOIN c ON true) SELECT 1;
--> ERROR 42P19: recursive reference to query "c" must not appear within an outer join
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT (SELECT n FROM c)) SELECT 1;
--> ERROR 42P19: recursive reference to query "c" must not appear within a subquery
WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 0.5 FROM c) SELECT 1;
--> ERROR 42804: recursive query "c" column 1 has type integer in non-recursive term but type numeric overall

-- Set-returning functions and samples
SELECT 1 FROM t WHERE generate_series(1, 2) = 1;
--> ERROR 0A000: set-returning functions are not allowed in WHERE
SELECT CASE WHEN true THEN generate_series(1, 2) END;
--> ERROR 0A000: set-returning functions are not allowed in CASE
SELECT 1 FROM generate_series(1, generate_series(1, 2));
--> ERROR 0A000: set-returning functions must appear at top level of FROM
SELECT 1 FROM t, generate_series(1, count(*));
--> ERROR 42803: aggregate functions are not allowed in functions in FROM
SELECT 1 FROM t TABLESAMPLE nothing (1);
--> ERROR 42704: tablesample method nothing does not exist
SELECT 1 FROM t TABLESAMPLE bernoulli (101);
--> ERROR 2202H: sample percentage must be between 0 and 100
SELECT 1 FROM t TABLESAMPLE system (NULL);
--> ERROR 2202H: TABLESAMPLE parameter cannot be null
SELECT 1 FROM t TABLESAMPLE system (1) REPEATABLE (NULL);
--> ERROR 2202G: TABLESAMPLE REPEATABLE parameter cannot be null
