-- The rules in which bitmap engines differ. PostgreSQL has none of this, so the answers are worked out from each
-- peer's documentation. bitmaps_test.go holds the shared bodies to real ClickHouse.

-- @pgvenn
CREATE EXTENSION IF NOT EXISTS roaringbitmap WITH SCHEMA public;

-- @pgvenn
CREATE TABLE tags (tag string, rb public.roaringbitmap, wide AggregateFunction(groupBitmap, UInt64), raw varbinary);

-- @pgvenn
INSERT INTO tags (tag, rb, wide) VALUES ('a', ARRAY[1, 2, 3], '{1,2,3}'), ('b', '{2,3,4}', ARRAY[2, 3, 4]), ('c-1', '{3,9}', '{3,9}');
--> INSERT 0 3

-- @pgvenn
INSERT INTO tags (rb) VALUES (ARRAY[2147483648]);
--> ERROR 22003: integer out of range

-- @pgvenn
SELECT DISTINCT rb FROM tags;
--> ERROR 42883: could not identify an equality operator for type roaringbitmap

-- pg_roaringbitmap.

-- @pgvenn
SELECT '{258}'::roaringbitmap AS portable, '\x3b3000000100000200010005000200'::roaringbitmap = '{5,6,7}' AS runs;
--> portable oid:15001 | runs bool
--> \x3a3000000100000000000000100000000201 | t

-- @pgvenn
SET roaringbitmap.output_format = 'ARRAY';

-- @pgvenn Members are ordered as if unsigned.
SELECT b::text AS members, rb_max(b), rb_rank(b, 9), rb_index(b, -2), (b >> 1)::text AS shifted, b::roaringbitmap64::text AS wide
FROM rb_build(ARRAY[-1, 4, -2]) b;
--> members text | rb_max int4 | rb_rank int8 | rb_index int8 | shifted text | wide text
--> {4,-2,-1} | -1 | 1 | 1 | {5,-1} | {4,-2,-1}

-- @pgvenn
SELECT rb_fill('{}', -4, 2)::text AS clamped, rb_range('{1,2}', 4294967296, 4294967297)::text AS beyond,
       rb64_clear('{1,8,-1}', 2, 0)::text AS open, rb_flip('{1,2}', 2, 4)::text AS flipped,
       rb_select('{1,2,3,4,5}', 3, 4, true)::text AS last_page, rb64_select('{1,2,3,4,5}', 2, 1, false, 2)::text AS page;
--> clamped text | beyond text | open text | flipped text | last_page text | page text
--> {0,1} | {} | {1} | {1,3} | {1} | {3,4}

-- @pgvenn A full range is one run in each of 65,536 containers: a cookie, their flags, and 14 bytes for each.
SELECT rb_cardinality(b), length(b::bytea) = 4 + 8192 + 65536 * 14 AS runs, rb_cardinality((b >> 7) - 9) AS shifted
FROM rb_build_range(0, 4294967296) b;
--> rb_cardinality int8 | runs bool | shifted int8
--> 4294967296 | t | 4294967288

-- @pgvenn
SELECT rb_to_array(rb_build_range(0, 4294967296));
--> ERROR 54000: array size exceeds the maximum allowed (134217727)

-- @pgvenn
SELECT rb_build_range(0, 4294967296);
--> ERROR 54000: array size exceeds the maximum allowed (134217727)

-- @pgvenn
SELECT rb64_cardinality(rb64_fill('{}', 0, 68719476736));
--> rb64_cardinality int8
--> 68719476736

-- @pgvenn
SELECT rb64_fill('{}', 0, 68719476737);
--> ERROR 54000: a range can add at most 68719476736 members to a bitmap

-- @pgvenn A header that promises 65,536 containers.
SELECT '\x3a30000000000100'::roaringbitmap;
--> ERROR 22004: invalid roaringbitmap

-- @pgvenn
SELECT '{1}'::roaringbitmap::bytea::roaringbitmap64;
--> ERROR 22004: invalid roaringbitmap64

-- @pgvenn A run of three under a header that says two.
SELECT '\x3b3000000100000100010005000200'::roaringbitmap;
--> ERROR 22P02: invalid roaringbitmap

-- @pgvenn
SELECT '{1;2}'::roaringbitmap;
--> ERROR 22023: malformed bitmap literal

-- @pgvenn Over no rows.
SELECT rb_or_cardinality_agg(rb) AS rb, groupBitmapOr(rb) AS clickhouse, bitmapColumnAnd(wide)::text AS bytehouse FROM tags WHERE false;
--> rb int8 | clickhouse int8 | bytehouse text
--> NULL | 0 | {}

-- AnalyticDB.

-- @pgvenn
SELECT rb_and_null2empty(NULL, rb)::text AS other_side, rb_and_null2empty_cardinality(NULL, rb) AS as_empty,
       rb_minimum('{}'), rb_build_varbinary(rb_to_varbinary(rb)) = rb AS round_trip
FROM tags WHERE tag = 'a';
--> other_side text | as_empty int8 | rb_minimum int4 | round_trip bool
--> {1,2,3} | 0 | -1 | t

-- ByteHouse.

-- @pgvenn @plan
SELECT bitmapCount('a | c-1 & b', tag, rb) AS from_left, bitmapExtract('a~(b~c-1),missing', tag, wide)::text AS nested FROM tags;
--> from_left int8 | nested text
--> 2 | {1,3}
--| Aggregate
--|   ->  Seq Scan on tags
--|         Filter: ((tag = ANY ('{a,b,c-1}'::text[])) OR (tag = ANY ('{a,b,c-1,missing}'::text[])))

-- @pgvenn
SELECT bitmapCount('a&b') FROM (SELECT tag, wide FROM tags) t;
--> bitmapcount int8
--> 2

-- @pgvenn
SELECT bitmapCount('a&b') FROM tags;
--> ERROR 42883: bitmapcount with one argument needs a table with one text column and one bitmap column

-- @pgvenn @message
SELECT bitmapCount('é&(b|)', tag, rb) FROM tags;
--> ERROR 42601: syntax error in tag expression at position 6: expected a tag or "(", found ")"

-- @pgvenn
SELECT bitmapCount(repeat('(', 1000) || 'a' || repeat(')', 1000), tag, rb) FROM tags;
--> bitmapcount int8
--> 3

-- @pgvenn
SELECT bitmapCount(repeat('(', 1001) || 'a' || repeat(')', 1001), tag, rb) FROM tags;
--> ERROR 54001: a tag expression can nest at most 1000 parentheses

-- @pgvenn
SELECT bitmapCount(tag, tag, rb) FROM tags;
--> ERROR 22023: a tag expression must be the same in all rows of a group

-- Doris and StarRocks. The hashes and the bytes are the examples in their manuals.

-- @pgvenn
SELECT bitmap_to_string(bitmap_hash('hello')) AS narrow, bitmap_to_string(bitmap_hash64('hello')) AS wide;
--> narrow text | wide text
--> 1321743225 | 15231136565543391023

-- @pgvenn
SELECT s, bitmap_to_base64(bitmap_from_string(s)) FROM unnest(ARRAY['', '1', '1,9999999', '1,x']) s;
--> s text | bitmap_to_base64 text
--> 1 | AQEAAAA=
--> 1,9999999 | AjowAAACAAAAAAAAAJgAAAAYAAAAGgAAAAEAf5Y=
--> 1,x | NULL
--> "" | AA==

-- @pgvenn
SELECT bitmap_to_string(bitmap_from_base64('BQIBAAAAAAAAAH+WmAAAAAAA')) AS listed,
       bitmap_to_string(bitmap_from_binary(bitmap_to_binary(bitmap_from_string('1,18446744073709551615')))) AS wide;
--> listed text | wide text
--> 1,9999999 | 1,18446744073709551615

-- @pgvenn
SELECT sub_bitmap(b, -3, 2)::text AS from_top, sub_bitmap(b, 5, 1) IS NULL AS past, bitmap_subset_limit(b, 6, -2)::text AS down,
       bitmap_or(b, NULL, to_bitmap(0))::text AS skips, bitmap_and_count(b, NULL) AS zero,
       ARRAY(SELECT subdivide_bitmap(b, 2)::text) AS parts
FROM bitmap_from_string('1,3,5,7,9') b;
--> from_top text | past bool | down text | skips text | zero int8 | parts text[]
--> {5,7} | t | {3,5} | {0,1,3,5,7,9} | 0 | {"{1,3}","{5,7}","{9}"}

-- @pgvenn
SELECT intersect_count(wide, tag, 'a', 'b'), orthogonal_bitmap_expr_calculate(wide, tag, '(a^c\-1)-b')::text AS escaped FROM tags;
--> intersect_count int8 | escaped text
--> 2 | {1,9}
