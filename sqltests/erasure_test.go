package sqltests

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgvenn/internal/testserver"
	"pgvenn/sqltests/internal/client"
)

// The answers here follow from the rule in docs/audiences.md, since PostgreSQL has no erasure.

// talk is a session whose answers are checked as they come.
type talk struct {
	*testing.T
	conn *client.Conn
}

func newTalk(t *testing.T, url string) talk { return talk{t, connect(t, url)} }

func (s talk) last(sql string) client.Result {
	s.Helper()
	results, err := s.conn.Run(s.Context(), sql, "")
	must(s.T, err)
	return results[len(results)-1]
}

// want compares the last statement's values, joined by spaces, or its SQLSTATE.
func (s talk) want(sql, want string) {
	s.Helper()
	result := s.last(sql)
	var got []string
	for _, row := range result.Rows {
		got = append(got, row...)
	}
	if result.Err != nil {
		got = []string{result.Err.Code}
	}
	if strings.Join(got, " ") != want {
		s.Fatalf("%s\ngot %q (%v), want %q", sql, got, result.Err, want)
	}
}

func (s talk) do(sql string) {
	s.Helper()
	must(s.T, s.conn.Exec(s.Context(), sql))
}

func TestErasureFollowsTheRule(t *testing.T) {
	const refused = "55000"
	for _, c := range []struct{ name, setup, id, erased, query, left string }{
		{"the one name of all keys, in any column",
			`CREATE TABLE a AS SELECT 42 AS customer_id;
			CREATE TABLE b (uid uuid, customer_id numeric); INSERT INTO b VALUES (NULL, 42.0), (NULL, 7)`,
			"42", "2", "SELECT customer_id FROM b", "7"},
		{"keys of two names",
			"CREATE TABLE a AS SELECT 42 AS uid; CREATE TABLE b AS SELECT 42 AS member_id",
			"42", refused, "TABLE a", "42"},
		{"an undecided key that lacks the id",
			"CREATE TABLE a AS SELECT 42 AS uid; CREATE TABLE b AS SELECT 7 AS member_id",
			"42", "1", "TABLE b", "7"},
		{"a declared name settles the tables that share it",
			`CREATE TABLE a AS SELECT 42 AS uid; CREATE TABLE b WITH (entity = 'User') AS SELECT 42 AS member_id;
			CREATE TABLE c AS SELECT 42 AS member_id`,
			"42", "3", "TABLE c", ""},
		{"an unusual key beside declared people",
			`CREATE TABLE a WITH (entity = 'user') AS SELECT 42 AS uid;
			CREATE TABLE b WITH (user_key = 'household_id') AS SELECT 42 AS household_id`,
			"42", refused, "TABLE b", "42"},
		{"another entity loses only the rows that name the person",
			`CREATE TABLE homes (id int PRIMARY KEY, user_id varchar(9)) WITH (user_key = 'id', entity = 'home');
			INSERT INTO homes VALUES (42, '7'), (1, '42'), (2, '042')`,
			"42", "1", "SELECT id FROM homes ORDER BY 1", "2 42"},
		{"another entity whose key is named uid",
			"CREATE TABLE devices WITH (entity = 'device') AS SELECT 42 AS uid",
			"42", "0", "TABLE devices", "42"},
		{"the buyer of an order, and copies of that",
			`CREATE TABLE orders (order_id int PRIMARY KEY, uid int) WITH (entity = 'order'); INSERT INTO orders VALUES (1, 42), (42, 7);
			CREATE TABLE buyers AS SELECT uid FROM orders`,
			"42", "2", "SELECT * FROM orders, buyers", "42 7 7"},
		{"a name in mixed case",
			`CREATE TABLE posts AS SELECT 42 AS "userId"`,
			"42", "1", "TABLE posts", ""},
		{"a large id held as a float",
			"CREATE TABLE a AS SELECT 1234567890123456::float8 AS uid",
			"1234567890123456", "1", "TABLE a", ""},
		{"a float that is only near the id",
			"CREATE TABLE a AS SELECT 16777216::float4 AS uid",
			"16777217", "0", "SELECT count(*) FROM a", "1"},
		{"a UUID given as text in capitals",
			"CREATE TABLE a AS SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::text AS uid",
			"'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'", "1", "TABLE a", ""},
		{"a second person in an audience's row",
			`CREATE TABLE a AS SELECT unnest('{7,42}'::int[]) AS uid;
			CREATE MATERIALIZED VIEW m AS SELECT a.uid, b.uid AS friend, 42 AS score FROM a, a b`,
			"42", "1", "TABLE m", "7 7 42"},
		{"an audience whose key is an address",
			`CREATE TABLE a AS SELECT 42 AS uid, 'ann' AS email;
			CREATE MATERIALIZED VIEW m WITH (user_key = 'email') AS SELECT email FROM a`,
			"42", refused, "TABLE m", "ann"},
		{"a row that the transaction has deleted",
			"CREATE TABLE a AS SELECT 42 AS uid; COMMIT; BEGIN; DELETE FROM a",
			"42", "0", "TABLE a", ""},
		{"a row that the transaction has truncated",
			"CREATE TABLE a AS SELECT 42 AS uid; COMMIT; BEGIN; TRUNCATE a",
			"42", "0", "TABLE a", ""},
		{"the name id does not spread",
			`CREATE TABLE users (id int PRIMARY KEY) WITH (entity = 'user'); INSERT INTO users VALUES (42);
			CREATE TABLE orders (id int PRIMARY KEY, user_id int); INSERT INTO orders VALUES (42, 7), (1, 42)`,
			"42", "2", "TABLE orders", "42 7"},
		{"a table that was made with no key",
			"CREATE TABLE visits WITH (user_key = '') AS SELECT 42 AS customer_id",
			"42", refused, "TABLE visits", "42"},
		{"text that only resembles the number",
			"CREATE TABLE a AS SELECT '042'::text AS uid; CREATE TABLE b AS SELECT 42 AS uid",
			"'042'", "1", "TABLE b", "42"},
		{"a UUID held as text",
			"CREATE TABLE a AS SELECT 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::text AS uid",
			"'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "1", "TABLE a", ""},
		{"undeclared bitmaps",
			"CREATE TABLE sets AS SELECT rb_build('{7,42}') AS rb",
			"42", refused, "SELECT rb_to_array(rb) FROM sets", "{7,42}"},
		{"declared bitmaps, plain and encoded",
			`CREATE TABLE sets (tag text PRIMARY KEY, a roaringbitmap, b roaringbitmap64) WITH (entity = 'user', encode_bitmaps = 'b');
			INSERT INTO sets VALUES ('golf', '{7,42}', '{42,5000000000}'), ('ski', NULL, '{42}')`,
			"42", "0", "SELECT rb_to_array(a), rb64_to_array(b) FROM sets ORDER BY tag", "{7} {5000000000} NULL {}"},
		{"the guessed key beside declared bitmaps",
			"CREATE TABLE sets (tag int PRIMARY KEY, a roaringbitmap) WITH (entity = 'user'); INSERT INTO sets VALUES (42, '{7}')",
			"42", refused, "SELECT tag FROM sets", "42"},
		{"an array of ids",
			"CREATE TABLE lists AS SELECT ARRAY[7, 42] AS uid",
			"42", refused, "TABLE lists", "{7,42}"},
		{"a renamed key in an audience",
			"CREATE TABLE a AS SELECT 42 AS uid; CREATE MATERIALIZED VIEW m AS SELECT uid AS who FROM a; REFRESH MATERIALIZED VIEW m",
			"42", "1", `TABLE "m@1" UNION ALL TABLE m`, ""},
		{"an audience of households",
			`CREATE TABLE homes WITH (user_key = 'home', entity = 'home') AS SELECT 42 AS home;
			CREATE MATERIALIZED VIEW m AS SELECT home AS uid FROM homes`,
			"42", "0", "TABLE m", "42"},
		{"an audience that copies through a view, after the row has gone",
			`CREATE TABLE a AS SELECT 42 AS uid, 'ann' AS name; CREATE VIEW v AS SELECT name FROM a;
			CREATE MATERIALIZED VIEW m AS TABLE v; DELETE FROM a`,
			"42", refused, "TABLE m", "ann"},
		{"an audience that only counts",
			"CREATE TABLE a AS SELECT 42 AS uid; CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM a",
			"42", "1", "TABLE a", ""},
		{"a new key does not take over the old one's entity",
			`CREATE TABLE a WITH (user_key = 'home', entity = 'home') AS SELECT 1 AS home, 42 AS person;
			ALTER TABLE a SET (user_key = 'person')`,
			"42", "1", "TABLE a", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newTalk(t, emptyPgvenn(t))
			s.do(c.setup)
			s.want("SELECT pgvenn.erase_user("+c.id+")", c.erased)
			s.want(c.query, c.left)
		})
	}
}

func TestTheStatementsOfARefusalSettleIt(t *testing.T) {
	for answer, left := range map[string]string{"If that is about people": "0 0 0 1", "If not": "1 1 1 2"} {
		t.Run(answer, func(t *testing.T) {
			s := newTalk(t, emptyPgvenn(t))
			s.do(`CREATE TABLE people AS SELECT 42 AS uid;
				CREATE TABLE "User" (id int PRIMARY KEY); INSERT INTO "User" VALUES (42);
				CREATE TABLE homes WITH (user_key = 'home_id') AS SELECT 42 AS home_id;
				CREATE MATERIALIZED VIEW m AS TABLE homes;
				CREATE TABLE sets AS SELECT rb_build('{7,42}') AS rb`)
			detail := s.last("SELECT pgvenn.erase_user(42)").Err.Detail
			for _, statement := range regexp.MustCompile(answer+": (.*)").FindAllStringSubmatch(detail, -1) {
				s.do(statement[1])
			}
			s.do("SELECT pgvenn.erase_user(42)")
			s.want(`SELECT (SELECT count(*) FROM "User"), (SELECT count(*) FROM homes), (SELECT count(*) FROM m), rb_cardinality(rb) FROM sets`, left)
		})
	}
}

func TestErasureRefusesWhileAForeignTableHoldsTheUser(t *testing.T) {
	files := t.TempDir()
	s := newTalk(t, pgvennURL(testserver.StartOn(t, t.TempDir(), files)))
	s.do("CREATE FOREIGN TABLE f (uid text) SERVER files OPTIONS (url '" + files + "/', format 'csv'); INSERT INTO f VALUES ('o''hara'), ('bob')")
	s.want("SELECT pgvenn.erase_user('o''hara')", "55000")
	s.do("INSERT OVERWRITE f SELECT * FROM f WHERE uid = 'bob'")
	s.want("SELECT pgvenn.erase_user('o''hara')", "0")
}

func TestErasureBesideForeignTables(t *testing.T) {
	const erase = "SELECT pgvenn.erase_user(42)"
	start := func(t *testing.T) (eraser, other talk) {
		files := t.TempDir()
		url := pgvennURL(testserver.StartOn(t, t.TempDir(), files))
		eraser = newTalk(t, url)
		eraser.do(`CREATE TABLE people AS VALUES (42, 'ann'), (7, 'bob'); ALTER TABLE people RENAME column1 TO uid;
			CREATE FOREIGN TABLE f (uid int, name text) SERVER files OPTIONS (url '` + files + "/', format 'csv')")
		return eraser, newTalk(t, url)
	}
	for filter, commit := range map[string]string{"uid = 42": "40001", "uid = 7": ""} {
		t.Run("an export under way of "+filter, func(t *testing.T) {
			eraser, other := start(t)
			other.do("BEGIN; INSERT OVERWRITE f SELECT * FROM people WHERE " + filter)
			eraser.want(erase, "1")
			other.want("COMMIT", commit)
			eraser.want("SELECT name FROM f WHERE uid = 42", "")
		})
	}
	t.Run("an export that commits before the eraser does", func(t *testing.T) {
		eraser, other := start(t)
		eraser.want("BEGIN; "+erase, "1")
		other.do("INSERT OVERWRITE f SELECT * FROM people")
		eraser.want("COMMIT", "55000")
	})
	t.Run("an import under way from files that have lost the user since", func(t *testing.T) {
		eraser, other := start(t)
		eraser.do("INSERT INTO f TABLE people")
		other.do("BEGIN; INSERT INTO people TABLE f")
		eraser.do("INSERT OVERWRITE f SELECT * FROM people WHERE uid = 7")
		eraser.want(erase, "1")
		other.want("COMMIT", "40001")
	})
	t.Run("files with the id in JSON", func(t *testing.T) {
		files := t.TempDir()
		s := newTalk(t, pgvennURL(testserver.StartOn(t, t.TempDir(), files)))
		s.do("CREATE FOREIGN TABLE j (uid json) SERVER files OPTIONS (url '" + files + "/', format 'csv'); INSERT INTO j VALUES ('[1,142]')")
		s.want(erase, "0")
		s.want("SELECT pgvenn.erase_user(142)", "55000")
	})
	t.Run("an audience that has copied from the files", func(t *testing.T) {
		eraser, _ := start(t)
		eraser.do("INSERT INTO f TABLE people; CREATE MATERIALIZED VIEW m AS SELECT name FROM f")
		eraser.do("INSERT OVERWRITE f SELECT * FROM people WHERE uid = 7")
		eraser.want(erase, "55000")
	})
	t.Run("an audience that has copied from a table that is dropped", func(t *testing.T) {
		eraser, _ := start(t)
		eraser.do("INSERT INTO f TABLE people; CREATE VIEW v AS SELECT name FROM f")
		eraser.do("CREATE MATERIALIZED VIEW m WITH (keep_versions = 1) AS TABLE v")
		eraser.do("CREATE OR REPLACE VIEW v AS SELECT ''::text AS name; DROP FOREIGN TABLE f")
		eraser.want(erase, "55000")
		eraser.do("REFRESH MATERIALIZED VIEW m")
		eraser.want(erase, "1")
	})
}

func TestNoTransactionBringsAnErasedUserBack(t *testing.T) {
	const erase = "SELECT pgvenn.erase_user('ann')"
	const everywhere = "SELECT uid FROM (TABLE people UNION ALL TABLE mailing UNION ALL TABLE everyone) s WHERE uid = 'ann'"
	start := func(t *testing.T) (eraser, other talk) {
		url := emptyPgvenn(t)
		eraser = newTalk(t, url)
		eraser.do(`CREATE TABLE people AS SELECT unnest('{ann,bob}'::text[]) AS uid; CREATE TABLE mailing (uid text);
			CREATE MATERIALIZED VIEW everyone AS TABLE people`)
		return eraser, newTalk(t, url)
	}
	for _, c := range []struct{ name, before, after, commit string }{
		{"a copy from an older snapshot", "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE people", "INSERT INTO mailing TABLE people", "40001"},
		{"a copy under way", "BEGIN; INSERT INTO mailing TABLE people", "SELECT 1", "40001"},
		{"a new table", "BEGIN; CREATE TABLE copy AS SELECT uid AS who FROM people", "SELECT 1", "40001"},
		{"a new audience with no key", "BEGIN; CREATE MATERIALIZED VIEW m AS SELECT upper(uid) FROM people", "SELECT 1", "40001"},
		{"a copy of other people", "BEGIN; INSERT INTO mailing SELECT uid FROM people WHERE uid = 'bob'", "SELECT 1", ""},
		{"a write beside the user's old row", "BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE people", "INSERT INTO people VALUES ('eve')", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			eraser, other := start(t)
			other.do(c.before)
			eraser.want(erase, "1")
			other.do(c.after)
			other.want("COMMIT", c.commit)
			eraser.want(everywhere, "")
		})
	}
	t.Run("a refresh from an older snapshot", func(t *testing.T) {
		eraser, other := start(t)
		other.do("BEGIN ISOLATION LEVEL REPEATABLE READ; TABLE people")
		eraser.want(erase, "1")
		other.want("REFRESH MATERIALIZED VIEW everyone", "40001")
	})
	t.Run("a copy that commits before the eraser does", func(t *testing.T) {
		eraser, other := start(t)
		eraser.want("BEGIN; "+erase, "1")
		other.do("INSERT INTO mailing TABLE people; CREATE TABLE copy AS TABLE people")
		eraser.do("COMMIT")
		eraser.want(everywhere, "")
		eraser.want("TABLE copy", "bob")
	})
	t.Run("a late row that is locked", func(t *testing.T) {
		eraser, other := start(t)
		eraser.want("BEGIN; "+erase, "1")
		other.do("INSERT INTO mailing TABLE people")
		other.do("BEGIN; SELECT FROM mailing FOR UPDATE")
		eraser.want("COMMIT", "40001")
	})
	t.Run("the eraser's own later row stays", func(t *testing.T) {
		eraser, other := start(t)
		eraser.do("BEGIN; " + erase + "; INSERT INTO mailing VALUES ('ann')")
		other.do("INSERT INTO mailing VALUES ('bob')")
		eraser.do("COMMIT")
		eraser.want(everywhere, "ann")
	})
	for _, copying := range []string{
		"UPDATE mailing SET uid = uid",
		"ALTER TABLE mailing ALTER uid TYPE varchar(9)",
		"CREATE TABLE copy AS TABLE mailing",
	} {
		t.Run("the eraser copies a late row with "+copying, func(t *testing.T) {
			eraser, other := start(t)
			eraser.want("BEGIN; "+erase, "1")
			other.do("INSERT INTO mailing TABLE people")
			eraser.do(copying)
			eraser.want("COMMIT", "40001")
		})
	}
	t.Run("an erasure that is rolled back to a savepoint", func(t *testing.T) {
		eraser, other := start(t)
		eraser.do("BEGIN; SAVEPOINT s; " + erase + "; ROLLBACK TO s")
		other.do("INSERT INTO mailing TABLE people")
		eraser.do("COMMIT")
		eraser.want(everywhere, "ann ann ann")
	})
}

func anyFileHolds(t *testing.T, dir, text string) (found bool) {
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil // The background has removed it since the folder was listed.
		}
		found = found || bytes.Contains(data, []byte(text))
		return err
	}))
	return found
}

func TestTheOtherKeysOfAnErasedRowLeaveTheFiles(t *testing.T) {
	const address = "Qz8xK2@example.org"
	for name, options := range map[string]string{"the key": "entity = 'mailbox'", "a former key": "user_key = 'uid'"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := newTalk(t, pgvennURL(testserver.StartOn(t, dir)))
			s.do("CREATE TABLE t (email text PRIMARY KEY, uid int) WITH (user_key = 'email'); INSERT INTO t VALUES ('" + address + "', 42)")
			s.do("ALTER TABLE t SET (" + options + ")")
			if !anyFileHolds(t, dir, address) {
				t.Fatal("no file holds the address even before the erasure")
			}
			s.want("SELECT pgvenn.erase_user(42)", "1")
			s.do("VACUUM")
			if anyFileHolds(t, dir, address) {
				t.Error("a file still holds the address")
			}
		})
	}
}

func TestAnErasedIDLeavesTheFiles(t *testing.T) {
	const id = "Qz8xK2@example.org"
	for name, steps := range map[string]string{
		"its rows were deleted": "DELETE FROM t",
		"its table was dropped": "DROP TABLE t",
		"a refresh quoted it":   "CREATE MATERIALIZED VIEW m AS SELECT uid::int FROM t WITH NO DATA",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			s := newTalk(t, pgvennURL(testserver.StartOn(t, dir)))
			s.do("CREATE TABLE t WITH (user_dictionary = 'own') AS SELECT '" + id + "'::text AS uid")
			s.do(steps)
			s.last("REFRESH MATERIALIZED VIEW m")
			if !anyFileHolds(t, dir, id) {
				t.Fatal("no file holds the id even before its erasure")
			}
			s.do("SELECT pgvenn.erase_user('" + id + "')")
			s.do("VACUUM")
			if anyFileHolds(t, dir, id) {
				t.Error("a file still holds the id")
			}
		})
	}
}
