package main

import (
	"fmt"
	"strings"
)

// The statements are those of AnalyticDB's article on audiences. A hash of the row's number takes the place of
// rand(), so that both sides hold the same rows.

// hashed is a number that looks random for each uid. It is written alike on both sides.
const hashed = "(n % 1000003 * (n % 999983) + n % 7919 * (n / 7919)) % 999979"

func oursSetUp(side int) []string {
	return []string{
		`CREATE TABLE users (uid int, tag1 string, tag2 string, tag3 int, user_group int, "offset" int)`,
		fmt.Sprintf(`INSERT OVERWRITE users
			SELECT n, substring('xyz', (h %% 3)::int + 1, 1), substring('ab', (h / 3 %% 2)::int + 1, 1), h / 6 %% 10 + 1, n %% 16, n / 16
			FROM (SELECT n, %s AS h FROM (SELECT a.c1::bigint * %[2]d + b.c1 + 1 AS n
				FROM unnest(rb_build_range(0, %[2]d)) a(c1) CROSS JOIN unnest(rb_build_range(0, %[2]d)) b(c1)) t) t`, hashed, side),
		"CREATE TABLE tag_tbl_1 (tag1 string, rb roaringbitmap, user_group int)",
		`INSERT OVERWRITE tag_tbl_1 SELECT tag1, rb_build_agg("offset"), user_group FROM users GROUP BY tag1, user_group`,
		"CREATE TABLE tag_tbl_2 (tag2 string, rb roaringbitmap, user_group int)",
		`INSERT OVERWRITE tag_tbl_2 SELECT tag2, rb_build_agg("offset"), user_group FROM users GROUP BY tag2, user_group`,
		"CREATE TABLE tag_tbl_1_cstore (tag1 varchar, rb varbinary, user_group int)",
		"INSERT INTO tag_tbl_1_cstore SELECT tag1, rb_to_varbinary(rb), user_group FROM tag_tbl_1",
	}
}

// peerSetUp gives ClickHouse the narrowest types that hold the values.
func peerSetUp(side int) []string {
	return []string{
		fmt.Sprintf(`CREATE TABLE users ENGINE = Memory AS
			SELECT toUInt32(n) AS uid, CAST(h %% 3 AS Enum8('x' = 0, 'y' = 1, 'z' = 2)) AS tag1,
				CAST(intDiv(h, 3) %% 2 AS Enum8('a' = 0, 'b' = 1)) AS tag2, toUInt8(intDiv(h, 6) %% 10 + 1) AS tag3,
				toUInt8(n %% 16) AS user_group, toUInt32(intDiv(n, 16)) AS "offset"
			FROM (SELECT number + 1 AS n, %s AS h FROM numbers(%d))`, strings.ReplaceAll(hashed, "(n / 7919)", "intDiv(n, 7919)"), side*side),
		`CREATE TABLE tag_tbl_1 ENGINE = Memory AS SELECT tag1, groupBitmapState("offset") AS rb, user_group FROM users GROUP BY tag1, user_group`,
		`CREATE TABLE tag_tbl_2 ENGINE = Memory AS SELECT tag2, groupBitmapState("offset") AS rb, user_group FROM users GROUP BY tag2, user_group`,
		"CREATE TABLE tag_tbl_1_cstore ENGINE = Memory AS SELECT tag1, CAST(rb AS String) AS rb, user_group FROM tag_tbl_1",
	}
}

// inClickHouse gives a statement ClickHouse's names for the same functions.
var inClickHouse = strings.NewReplacer(
	"rb_cardinality", "bitmapCardinality", "rb_and", "bitmapAnd", "rb_or_agg", "groupBitmapOrState",
	"rb_build_agg", "groupBitmapState", "rb_build_varbinary(rb)", "CAST(rb AS AggregateFunction(groupBitmap, UInt32))",
)

type scenario struct{ name, sql string }

const intersection = `SELECT user_group, rb_cardinality(rb) FROM (
	SELECT t1.user_group AS user_group, rb_and(rb1, rb2) AS rb
	FROM (SELECT user_group, rb_or_agg(rb) AS rb1 FROM tag_tbl_1 WHERE tag1 = 'x' OR tag1 = 'y' GROUP BY user_group) AS t1
	JOIN (SELECT user_group, %s WHERE tag2 = 'b' GROUP BY user_group) AS t2 ON t1.user_group = t2.user_group
) t ORDER BY user_group`

var scenarios = []scenario{
	{"1, histogram", `SELECT tag2, sum(cnt) FROM (
		SELECT tag2, t1.user_group AS user_group, rb_cardinality(rb_and(t2.rb, rb1)) AS cnt FROM tag_tbl_2 AS t2
		JOIN (SELECT user_group, rb AS rb1 FROM tag_tbl_1 WHERE tag1 IN ('x', 'y')) AS t1 ON t1.user_group = t2.user_group
	) t GROUP BY tag2 ORDER BY tag2`},
	{"2, set algebra", fmt.Sprintf(intersection, "rb_or_agg(rb) AS rb2 FROM tag_tbl_2")},
	{"3, bitmaps with rows", fmt.Sprintf(intersection, `rb_build_agg("offset") AS rb2 FROM users`)},
	{"5, varbinary", `SELECT tag1, user_group, rb_cardinality(rb_or_agg(rb_build_varbinary(rb)))
		FROM tag_tbl_1_cstore GROUP BY tag1, user_group ORDER BY user_group, tag1`},
}

// sparseSetUp gives each of two tags about half of some hashed ids, and keeps them in three ways.
func sparseSetUp(ids int) []string {
	return []string{
		"CREATE TABLE plain_tags (tag text, users bitmap64)",
		fmt.Sprintf(`INSERT INTO plain_tags SELECT 'tag_' || t, bitmapFromColumn(hashint8extended(n, 0))
			FROM generate_series(1, 2) t, generate_series(1, %d) n WHERE hashint8extended(n, t) > 0 GROUP BY t`, ids),
		"CREATE TABLE encoded_tags (tag text, users bitmap64) WITH (encode_bitmaps = 'users')",
		"INSERT INTO encoded_tags SELECT * FROM plain_tags",
		"CREATE TABLE array_tags AS SELECT tag, bitmapToArray(users) AS users FROM plain_tags",
	}
}

const (
	countEncoded = "SELECT bitmapCount('tag_1&tag_2') FROM encoded_tags"
	countPlain   = "SELECT bitmapCount('tag_1&tag_2') FROM plain_tags"
	countArrays  = `SELECT length(arrayIntersect(
		(SELECT users FROM array_tags WHERE tag = 'tag_1'), (SELECT users FROM array_tags WHERE tag = 'tag_2')))`
)
