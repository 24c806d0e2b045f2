-- Types, names and errors of expressions.

-- Constants
SELECT 1, 2147483648, -2147483648, 9223372036854775808, 1.50, 1e3, 'a', NULL, true, B'101', X'1F';
--> ?column? int4 | ?column? int8 | ?column? int4 | ?column? numeric | ?column? numeric | ?column? numeric | ?column? text | ?column? text | ?column? bool | ?column? bit | ?column? bit
--> 1 | 2147483648 | -2147483648 | 9223372036854775808 | 1.50 | 1000 | a | NULL | t | 101 | 00011111
SELECT 'abc'::varchar(2), 'a'::char(3), 1.555::numeric(4, 2), '1 day 02:03:04'::interval day to minute, int '5';
--> varchar varchar(2) | bpchar bpchar(3) | numeric numeric(4,2) | interval interval(201916415) | int4 int4
--> ab | "a  " | 1.56 | 1 day 02:03:00 | 5
SELECT 'x'::int;
--> ERROR 22P02: invalid input syntax for type integer: "x"
SELECT CASE WHEN false THEN 'x'::int END;
--> ERROR 22P02: invalid input syntax for type integer: "x"
SELECT CASE WHEN random() > 2 THEN 1 / (random() * 0)::int END;
--> case int4
--> NULL
SELECT true::date;
--> ERROR 42846: cannot cast type boolean to date
SELECT 1::nosuch;
--> ERROR 42704: type "nosuch" does not exist
SELECT 1::text(3);
--> ERROR 42601: type modifier is not allowed for type "text"
SELECT text(5), date('2024-02-29 10:00'::timestamp), int4('7'), float8(1);
--> text text | date date | int4 int4 | float8 float8
--> 5 | 2024-02-29 | 7 | 1
SELECT $1;
--> ERROR 42P02: there is no parameter $1
SELECT 'b' COLLATE "C" < 'B', 'a'::text COLLATE "POSIX";
--> ?column? bool | text text
--> f | a
SELECT 1 COLLATE "C";
--> ERROR 42804: collations are not supported by type integer
SELECT DEFAULT;
--> ERROR 42601: DEFAULT is not allowed in this context

-- The types in which values are compared
SELECT 1::int2 = 1::int8, 1 = 1.0, 0.1::float4 = 0.1, 0.1::float8 = 0.1, 16777217 = 16777216::float4, '1' = 1, 'a' = 'a';
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | f | t | f | t | t
SELECT 'a '::char(2) = 'a'::varchar, 'a'::char(2) = 'a '::varchar, 'a'::char(2) = 'a '::text, 'a'::char(2) = 'a ', 'a'::name = 'a'::text;
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | f | t | t
SELECT date '2024-01-01' = timestamp '2024-01-01', date '2024-01-01' < timestamptz '2024-01-01 01:00+00', time '10:00' = interval '10 h';
--> ?column? bool | ?column? bool | ?column? bool
--> t | t | t
SELECT B'10' = B'10'::varbit, 1::oid = 1, ARRAY[1, 2] < ARRAY[1, 3], ARRAY[1] = '{1}';
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | t | t
SELECT 1 = 'a'::text;
--> ERROR 42883: operator does not exist: integer = text
SELECT 1 = true;
--> ERROR 42883: operator does not exist: integer = boolean
SELECT ARRAY[1] = ARRAY[1::int8];
--> ERROR 42883: operator does not exist: integer[] = bigint[]
SELECT '{}'::json = '{}'::json;
--> ERROR 42883: operator does not exist: json = json
SELECT 1 = '1.5';
--> ERROR 22P02: invalid input syntax for type integer: "1.5"

-- IN, ANY and BETWEEN
SELECT 1 IN (1, 2), 3 IN (1, NULL), 3 NOT IN (1, 2), 3 NOT IN (1, NULL), 1 IN (1.0, 2), '1' IN (1, 2), 1 IN ('1'), NULL IN (1, 2);
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | NULL | t | NULL | t | t | t | NULL
SELECT x IN (y, 2, 3), x NOT IN (y, 5, 6), x IN (y + 1, y + 2) FROM (VALUES (1, 1), (2, 1), (4, NULL)) t(x, y);
--> ?column? bool | ?column? bool | ?column? bool
--> NULL | NULL | NULL
--> t | f | f
--> t | t | t
SELECT 1 IN (1, 'a'::text);
--> ERROR 42883: operator does not exist: integer = text
SELECT 1 IN (1, 'a');
--> ERROR 22P02: invalid input syntax for type integer: "a"
SELECT (1, 2) IN ((1, 2), (3, 4)), (1, NULL) IN ((1, 2), (3, 4)), (1, 2) NOT IN ((2, NULL), (3, 4)), (1, '2') IN ((1, 2));
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | NULL | t | t
SELECT 1 = ANY ('{1,2}'), 1 > ALL (ARRAY[0, NULL]), 1 <> ALL ('{}'), 1.5 < ANY (ARRAY[1, 2]), 'ab' LIKE ANY (ARRAY['a%', 'c']), 1 = ANY (NULL);
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | NULL | t | t | t | NULL
SELECT 'a'::varchar = ANY (ARRAY['a']::varchar[]), 1::int8 = ANY (ARRAY[[1], [2]]);
--> ?column? bool | ?column? bool
--> t | t
SELECT 1 = ANY (1);
--> ERROR 42809: op ANY/ALL (array) requires array on right side
SELECT 1 + ANY (ARRAY[1]);
--> ERROR 42809: op ANY/ALL (array) requires operator to yield boolean
SELECT 2 BETWEEN 1 AND 3, 2 BETWEEN 3 AND 1, 2 BETWEEN SYMMETRIC 3 AND 1, 2 NOT BETWEEN SYMMETRIC 3 AND 1, 0 NOT BETWEEN 1 AND NULL;
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | f | t | f | t
SELECT (1, 2) BETWEEN (1, 1) AND (2, 0), (SELECT 2) BETWEEN 1 AND 3, 'b' BETWEEN 'a' AND 'c';
--> ?column? bool | ?column? bool | ?column? bool
--> t | t | t

-- Rows
SELECT (1, 2) < (1, 3), (1, 2) <= (1, 2), (1, NULL) < (2, 0), (1, NULL) < (1, 0), (1, 2) <> (1, NULL), (1, 2) = (2, NULL), (2, 1, 1) >= (2, 1, 0.5);
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | t | NULL | NULL | f | t
SELECT (1, 2) = (1, 2, 3);
--> ERROR 42601: unequal number of entries in row expressions
SELECT ROW() = ROW();
--> ERROR 0A000: cannot compare rows of zero length
SELECT ROW(1, 'a', NULL), ROW(), (ROW(1, 2)).f2, (1, (2, 'x y'));
--> row record | row record | f2 int4 | row record
--> (1,a,) | () | 2 | (1,"(2,""x y"")")
SELECT ROW(1, NULL) IS NULL, ROW(1, NULL) IS NOT NULL, ROW(NULL, NULL) IS NULL, ROW() IS NULL, ROW() IS NOT NULL;
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> f | f | t | t | t
SELECT (1, NULL) IS DISTINCT FROM (1, NULL), (1, 2) IS NOT DISTINCT FROM (1, 2.0), 1 IS DISTINCT FROM NULL, NULL IS DISTINCT FROM NULL;
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> f | t | t | f
SELECT t, t IS NULL, (t).a, (t).*, ROW(t.*, 3), t = t FROM (VALUES (1, 'x'), (NULL, NULL)) t(a, b);
--> t record | ?column? bool | a int4 | a int4 | b text | row record | ?column? bool
--> (,) | t | NULL | NULL | NULL | (,,3) | t
--> (1,x) | f | 1 | 1 | x | (1,x,3) | t
SELECT (t).c FROM (VALUES (1)) t(a);
--> ERROR 42703: column t.c does not exist
SELECT (1).a;
--> ERROR 42809: column notation .a applied to type integer, which is not a composite type

-- Conditions
SELECT NULL IS UNKNOWN, NULL IS NOT TRUE, NULL IS FALSE, false IS NOT FALSE, 't' AND NULL, NOT 'f';
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | f | f | NULL | t
SELECT 1 AND true;
--> ERROR 42804: argument of AND must be type boolean, not type integer
SELECT 1 IS TRUE;
--> ERROR 42804: argument of IS TRUE must be type boolean, not type integer
SELECT CASE 2 WHEN 1 THEN 'a' WHEN 2.0 THEN 'b' END, CASE WHEN true THEN 1 ELSE 2.5 END, CASE NULL WHEN NULL THEN 1 ELSE 0 END;
--> case text | case numeric | case int4
--> b | 1 | 0
SELECT CASE WHEN true THEN 1 ELSE 'a'::text END;
--> ERROR 42804: CASE types text and integer cannot be matched
SELECT CASE WHEN 1 THEN 1 END;
--> ERROR 42804: argument of CASE/WHEN must be type boolean, not type integer
SELECT CASE WHEN true THEN generate_series(1, 2) END;
--> ERROR 0A000: set-returning functions are not allowed in CASE
SELECT coalesce(NULL, 1, 2.5), coalesce(NULL, NULL), greatest(1, NULL, 2::int8), least('b', 'a'), nullif(1, 1), nullif(1, 2.5), nullif('a', 'b');
--> coalesce numeric | coalesce text | greatest int8 | least text | nullif int4 | nullif numeric | nullif text
--> 1 | NULL | 2 | a | NULL | 1 | a
SELECT nullif(1::int2, 2::int8), nullif(1::float4, 2::float8), nullif('a'::varchar, 'b'), nullif(date '2024-01-01', now());
--> nullif int2 | nullif float4 | nullif text | nullif date
--> 1 | 1 | a | 2024-01-01
SELECT coalesce(1, true);
--> ERROR 42804: COALESCE types integer and boolean cannot be matched

-- Arrays
SELECT ARRAY[1, 2.5], ARRAY['a', NULL], ARRAY[[1, 2], [3, 4]], ARRAY[]::int[], ARRAY['1', '2']::int[], ARRAY[ARRAY[1], '{2}'], ARRAY[[1.6]]::int[];
--> array numeric[] | array text[] | array int4[] | array int4[] | array int4[] | array int4[] | array int4[]
--> {1,2.5} | {a,NULL} | {{1,2},{3,4}} | {} | {1,2} | {{1},{2}} | {{2}}
SELECT ARRAY[];
--> ERROR 42P18: cannot determine type of empty array
SELECT ARRAY[1, true];
--> ERROR 42804: ARRAY types integer and boolean cannot be matched
SELECT a[1], a[0], a[2:], a[:2], a[2:1], a['2'], a[1.6], a[NULL], m[2][1], m[1:2][2], m[1] FROM (SELECT ARRAY[5, 6, 7], ARRAY[[1, 2], [3, 4]]) t(a, m);
--> a int4 | a int4 | a int4[] | a int4[] | a int4[] | a int4 | a int4 | a int4 | m int4 | m int4[] | m int4
--> 5 | NULL | {6,7} | {5,6} | {} | 6 | 6 | NULL | 3 | {{1,2},{3,4}} | NULL
SELECT (1)[1];
--> ERROR 42804: cannot subscript type integer because it does not support subscripting
SELECT (ARRAY[1])[true];
--> ERROR 42804: array subscript must have type integer

-- Subqueries
SELECT (SELECT 1 AS one), (SELECT * FROM (VALUES (2)) t(two)), EXISTS (SELECT), ARRAY(SELECT generate_series(1, 3)), (SELECT 'a' WHERE false);
--> one int4 | two int4 | exists bool | array int4[] | ?column? text
--> 1 | 2 | t | {1,2,3} | NULL
SELECT (SELECT 1, 2);
--> ERROR 42601: subquery must return only one column
SELECT (SELECT generate_series(1, 2));
--> ERROR 21000: more than one row returned by a subquery used as an expression
SELECT 1 IN (SELECT 1.0), 2 NOT IN (SELECT NULL::int), 2 <> ALL (SELECT 1), 2 > ALL (SELECT 1 WHERE false), 2 < ANY (VALUES (1), (3)), 'a' ~ ANY (SELECT 'a');
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | NULL | t | t | t | t
SELECT (1, 2) IN (SELECT 1, 2), (1, 2) NOT IN (SELECT 2, NULL::int), (1, 2) IN (SELECT 1, NULL::int), (1, 2) < ANY (VALUES (0, 5), (1, 3)), (1, 2) = ALL (SELECT 1, 2);
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | NULL | t | t
SELECT (1, 2) = (SELECT 1, 2), (1, 2) < (SELECT 1, 3), (1, 2) = (SELECT 1, 2 WHERE false), ARRAY[1] < ANY (VALUES (ARRAY[0, 1]), (ARRAY[2]));
--> ?column? bool | ?column? bool | ?column? bool | ?column? bool
--> t | t | NULL | t
SELECT 1 IN (SELECT 1, 2);
--> ERROR 42601: subquery has too many columns
SELECT (1, 2) IN (SELECT 1);
--> ERROR 42601: subquery has too few columns
SELECT 1 IN (SELECT 'a');
--> ERROR 42883: operator does not exist: integer = text

-- Calls
SELECT lower('A'), pg_catalog.upper('a'), concat(VARIADIC ARRAY['a', 'b']), -x, @ x, x::text, x::text::int, (x + 1)::int8 FROM (VALUES (1)) t(x);
--> lower text | upper text | concat text | ?column? int4 | ?column? int4 | x text | x int4 | int8 int8
--> a | A | ab | -1 | 1 | 1 | 1 | 2
SELECT public.lower('A');
--> ERROR 42883: function public.lower(unknown) does not exist
SELECT lower(1);
--> ERROR 42883: function lower(integer) does not exist
SELECT lower(DISTINCT 'a');
--> ERROR 42809: DISTINCT specified, but lower is not an aggregate function
SELECT lower('a') OVER ();
--> ERROR 42809: OVER specified, but lower is not a window function nor an aggregate function
SELECT rank();
--> ERROR 42809: window function rank requires an OVER clause
SELECT count();
--> ERROR 42809: count(*) must be used to call a parameterless aggregate function
SELECT current_date = now()::date, localtimestamp(0) = now()::timestamp(0), pg_typeof(current_timestamp), current_user = user, current_schema;
--> ?column? bool | ?column? bool | pg_typeof oid:2206 | ?column? bool | current_schema name
--> t | t | timestamp with time zone | t | public
SELECT CASE WHEN true THEN 1 ELSE x END, CASE WHEN true THEN 1 END::text, (ARRAY[x])[1], 1::int::text, 'a' || x FROM (VALUES (1)) t(x);
--> x int4 | text text | array int4 | text text | ?column? text
--> 1 | 1 | 1 | 1 | a1
