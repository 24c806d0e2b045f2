-- Which overload a call gets, seen in the type of its result.
SELECT 1::int2 + 1::int2, 1::int2 + 1, 1 + 1::int8, 1 + 1.0, 1::float4 + 1::float4, 1::float4 + 1, 1::float4 + 1.0, 1.0 + 1::float8;
--> ?column? int2 | ?column? int4 | ?column? int8 | ?column? numeric | ?column? float4 | ?column? float8 | ?column? float8 | ?column? float8
--> 2 | 2 | 2 | 2.0 | 2 | 2 | 2 | 2
SELECT 7::int2 % 2, 7 % 2::int8, 7::int8 % 2.0, 1::int2 & 3, 2 ^ 2, 2 ^ 2.0, 1::int8 << 2::int2;
--> ?column? int4 | ?column? int8 | ?column? numeric | ?column? int4 | ?column? float8 | ?column? numeric | ?column? int8
--> 1 | 1 | 1.0 | 1 | 4 | 4.0000000000000000 | 4
SELECT '1' + 1, 1.5 * '2', '7' / 2::int8, abs('-1'), round('2.5'), sqrt('4'), - 1::int2;
--> ?column? int4 | ?column? numeric | ?column? int8 | abs float8 | round float8 | sqrt float8 | ?column? int2
--> 2 | 3.0 | 3 | 1 | 2 | 2 | -1
SELECT round(1), round(1, 1), round(1::int8), floor(1::float4), sign(1), power(2, 2), power(2.0, 2), log(2, 8), mod(7::int2, 2::int8);
--> round float8 | round numeric | round float8 | floor float8 | sign float8 | power float8 | power numeric | log numeric | mod int8
--> 1 | 1.0 | 1 | 1 | 1 | 4 | 4.0000000000000000 | 3.0000000000000000 | 1
SELECT 'a' || 'b', 'a' || 1, 1 || 'a', 'a'::varchar || 'b'::char(3), 'a' || NULL, 'a'::name || 'b', 'a'::bytea || 'b', B'1' || '0';
--> ?column? text | ?column? text | ?column? text | ?column? text | ?column? text | ?column? text | ?column? bytea | ?column? varbit
--> ab | a1 | 1a | ab | NULL | ab | \x6162 | 10
SELECT ARRAY[1] || '{2}', ARRAY[1] || 2::int8, ARRAY[1] || NULL, ARRAY['a'] || 'b'::varchar, NULL || ARRAY[1.5];
--> ?column? int4[] | ?column? int8[] | ?column? int4[] | ?column? text[] | ?column? numeric[]
--> {1,2} | {1,2} | {1} | {a,b} | {1.5}
SELECT length('ab'), length('ab '::varchar), length('ab '::char(4)), upper('a'::char(3)), substr('abc'::varchar, 2::int2);
--> length int4 | length int4 | length int4 | upper text | substr text
--> 2 | 3 | 2 | A | bc
SELECT substring('abcdef' FROM '2'), substring('abcdef' FROM 2), substring('abcdef', '2', '3');
--> substring text | substring text | substring text
--> NULL | bcdef | NULL
SELECT min('a'), max('a'::varchar), max('a'::name), max('a'::char(2)), count(NULL), sum(1::int2), sum(1::int8), avg(1::float4);
--> min text | max text | max text | max bpchar | count int8 | sum int8 | sum numeric | avg float8
--> a | a | a | "a " | 0 | 1 | 1 | 1
SELECT array_append(NULL, 1), array_append(NULL, NULL), array_cat('{1}', ARRAY[2]), array_position('{a,b}', 'b');
--> array_append int4[] | array_append text[] | array_cat int4[] | array_position int4
--> {1} | {NULL} | {1,2} | 2
SELECT pg_typeof(NULL), pg_typeof('a'), pg_typeof(ARRAY[1.5]), pg_typeof('a'::varchar(3)), quote_literal(1), concat(NULL);
--> pg_typeof oid:2206 | pg_typeof oid:2206 | pg_typeof oid:2206 | pg_typeof oid:2206 | quote_literal text | concat text
--> unknown | unknown | numeric[] | character varying | '1' | ""
SELECT generate_series(1::int2, 2), generate_series(1, 2::int8), generate_series(1, 2.0);
--> generate_series int4 | generate_series int8 | generate_series numeric
--> 1 | 1 | 1
--> 2 | 2 | 2
-- @message
SELECT 1 || 2;
--> ERROR 42883: operator does not exist: integer || integer
-- @message
SELECT '1' + '2';
--> ERROR 42725: operator is not unique: unknown + unknown
-- @message
SELECT - 'a'::text;
--> ERROR 42883: operator does not exist: - text
-- @message
SELECT 1.5::float8 % 2;
--> ERROR 42883: operator does not exist: double precision % integer
-- @message
SELECT round(1.5::float8, 1);
--> ERROR 42883: function round(double precision, integer) does not exist
-- @message
SELECT lower(1);
--> ERROR 42883: function lower(integer) does not exist
-- @message
SELECT no_such(1, 'a', ARRAY['b'::varchar(2)]);
--> ERROR 42883: function no_such(integer, unknown, character varying[]) does not exist
-- @message
SELECT substr('abc', 1::int8);
--> ERROR 42883: function substr(unknown, bigint) does not exist
-- @message
SELECT sum('1');
--> ERROR 42725: function sum(unknown) is not unique
-- @message
SELECT to_hex(1::int2);
--> ERROR 42725: function to_hex(smallint) is not unique
-- @message
SELECT cardinality('{1}');
--> ERROR 42804: could not determine polymorphic type because input has type unknown
-- @message
SELECT array_agg('a');
--> ERROR 42725: function array_agg(unknown) is not unique
-- @message
SELECT ARRAY[1] @> ARRAY[1::int8];
--> ERROR 42883: operator does not exist: integer[] @> bigint[]
-- @message
SELECT ARRAY['a'::varchar] && ARRAY['a'];
--> ERROR 42883: operator does not exist: character varying[] && text[]
-- @message
SELECT array_append(ARRAY[1], 'a'::text);
--> ERROR 42883: function array_append(integer[], text) does not exist
-- @message
SELECT max(true);
--> ERROR 42883: function max(boolean) does not exist
-- @message
SELECT concat();
--> ERROR 42883: function concat() does not exist
-- @message
SELECT 1 LIKE '1';
--> ERROR 42883: operator does not exist: integer ~~ unknown
