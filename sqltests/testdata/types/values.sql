-- Each type's values keep their text through a table.
CREATE TABLE every (n numeric(6,2), f real, d float8, c char(3), v varchar(3), b bit(3), y bytea, u uuid,
  day date, at timestamptz(0), clock time(1), span interval, doc jsonb, list int[]);
INSERT INTO every VALUES
  (1.005, 0.1, 1e15, 'é', 'ab    ', B'101', 'a\\b', 'A0EEBC999C0B4EF8BB6D6BB9BD380A11',
   'March 15, 44 BC', '2024-02-29 23:59:59.5+01', '23:59:59.96', '1.5 months ago', '{"b": 1e2, "a": "\u00e9"}', '[0:1]={1,NULL}'),
  ('NaN', '-inf', -0.00001, '', '', '000', '', NULL, 'infinity', '-infinity', 'allballs', 'P1Y2M3DT4H', 'null', '{}');
--> INSERT 0 2
SELECT * FROM every;
--> n numeric(6,2) | f float4 | d float8 | c bpchar(3) | v varchar(3) | b bit(3) | y bytea | u uuid | day date | at timestamptz(0) | clock time(1) | span interval | doc jsonb | list int4[]
--> 1.01 | 0.1 | 1e+15 | "é  " | "ab " | 101 | \x615c62 | a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11 | 0044-03-15 BC | 2024-02-29 23:00:00+00 | 24:00:00 | -1 mons -15 days | {"a": "é", "b": 100} | [0:1]={1,NULL}
--> NaN | -Infinity | -1e-05 | "   " | "" | 000 | \x | NULL | infinity | -infinity | 00:00:00 | 1 year 2 mons 3 days 04:00:00 | null | {}
SELECT c = 'é  ' AS padded, length(c), octet_length(c), c || '|' AS joined, b::int FROM every;
--> padded bool | length int4 | octet_length int4 | joined text | b int4
--> f | 0 | 3 | "|" | 0
--> t | 1 | 4 | "é|" | 5

-- An assignment refuses what a cast would cut.
SELECT 'abcd'::varchar(3), 'abcd'::char(3), B'1010'::bit(3), 2.5::int AS away, 2.5::float8::int AS even;
--> varchar varchar(3) | bpchar bpchar(3) | bit bit(3) | away int4 | even int4
--> abc | abc | 101 | 3 | 2
INSERT INTO every (v) VALUES ('abcd');
--> ERROR 22001: value too long for type character varying(3)
INSERT INTO every (b) VALUES (B'1010');
--> ERROR 22026: bit string length 4 does not match type bit(3)
INSERT INTO every (n) VALUES (9999.995);
--> ERROR 22003: numeric field overflow
INSERT INTO every (day) VALUES (20240229);
--> ERROR 42804: column "day" is of type date but expression is of type integer

-- The scales of numeric results.
SELECT 1 / 3.0 AS a, 100000 / 3.0 AS b, 1.50 * 2.0 AS c, 1.5 + 1.250 AS d, 2 ^ 0.5 AS e, sqrt(2.0) AS f, round(1234.5, -2) AS g;
--> a numeric | b numeric | c numeric | d numeric | e numeric | f numeric | g numeric
--> 0.33333333333333333333 | 33333.333333333333 | 3.000 | 2.750 | 1.4142135623730950 | 1.414213562373095 | 1200
SELECT avg(x), stddev_pop(x), sum(x) FROM (VALUES (9223372036854775807), (2)) v(x);
--> avg numeric | stddev_pop numeric | sum numeric
--> 4611686018427387905 | 4611686018427387902 | 9223372036854775809
SELECT interval '12' hour AS literal, '12'::text::interval hour AS converted;
--> literal interval(67174399) | converted interval(67174399)
--> 12:00:00 | 00:00:00

-- One fault each.
SELECT '1x'::int;
--> ERROR 22P02: invalid input syntax for type integer: "1x"
SELECT '32768'::int2;
--> ERROR 22003: value "32768" is out of range for type smallint
SELECT 2147483647 + 1;
--> ERROR 22003: integer out of range
SELECT -9223372036854775807 - 2;
--> ERROR 22003: bigint out of range
SELECT '1e400'::float8;
--> ERROR 22003: "1e400" is out of range for type double precision
SELECT 1e39::float4;
--> ERROR 22003: "1000000000000000000000000000000000000000" is out of range for type real
SELECT 'NaN'::numeric::int;
--> ERROR 0A000: cannot convert NaN to integer
SELECT 'maybe'::bool;
--> ERROR 22P02: invalid input syntax for type boolean: "maybe"
SELECT 'a0eebc99'::uuid;
--> ERROR 22P02: invalid input syntax for type uuid: "a0eebc99"
SELECT '\xf'::bytea;
--> ERROR 22023: invalid hexadecimal data: odd number of digits
SELECT '102'::varbit;
--> ERROR 22P02: "2" is not a valid binary digit
SELECT '2023-02-29'::date;
--> ERROR 22008: date/time field value out of range: "2023-02-29"
SELECT '13/13/2024'::date;
--> ERROR 22008: date/time field value out of range: "13/13/2024"
SELECT 'soon'::timestamp;
--> ERROR 22007: invalid input syntax for type timestamp: "soon"
SELECT '2024-01-01 00:00+16'::timestamptz;
--> ERROR 22009: time zone displacement out of range: "2024-01-01 00:00+16"
SELECT '2024-01-01 00:00 Nowhere/Else'::timestamptz;
--> ERROR 22023: time zone "nowhere/else" not recognized
SELECT '25:00'::time;
--> ERROR 22008: date/time field value out of range: "25:00"
SELECT '2147483648 days'::interval;
--> ERROR 22015: interval field value out of range: "2147483648 days"
SELECT '1 day 1 day'::interval;
--> ERROR 22007: invalid input syntax for type interval: "1 day 1 day"
SELECT '{1,{2}}'::int[];
--> ERROR 22P02: malformed array literal: "{1,{2}}"
SELECT '{"a":}'::json;
--> ERROR 22P02: invalid input syntax for type json
SELECT '"\u0000"'::jsonb;
--> ERROR 22P05: unsupported Unicode escape sequence
SELECT true::date;
--> ERROR 42846: cannot cast type boolean to date
