package files

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

const createNumbers = "CREATE FOREIGN TABLE numbers (n int NOT NULL) SERVER files OPTIONS (url '$/numbers/', format '%s');"

func TestWritesAreTransactional(t *testing.T) {
	for _, format := range []string{"parquet", "csv"} {
		t.Run(format, func(t *testing.T) {
			everywhere(t, func(l *lake) {
				const all = "SELECT n FROM numbers ORDER BY n"
				other := l.session("postgres")
				l.expect(fmt.Sprintf(createNumbers, format)+all, "")
				l.expect("INSERT INTO numbers VALUES (1); INSERT INTO numbers VALUES (2);"+all, "1 2")

				l.expectError("INSERT OVERWRITE numbers SELECT 1 / (5000 - n) FROM generate_series(1, 5000) n", "22012")
				l.expectError("INSERT OVERWRITE numbers VALUES (NULL)", "23502")
				l.expect("BEGIN; INSERT OVERWRITE numbers SELECT n * 10 FROM numbers;"+all, "10 20")
				other.expect(all, "1 2")
				l.expect("ROLLBACK;"+all, "1 2")

				l.ask("BEGIN; INSERT OVERWRITE numbers VALUES (3); SAVEPOINT s; INSERT INTO numbers VALUES (4); ROLLBACK TO s; COMMIT")
				other.expect(all, "3")
				l.expectError("DELETE FROM numbers", "0A000")
				l.expectError("UPDATE numbers SET n = 1", "0A000")
				l.expectError("TRUNCATE numbers", "42809")
				l.ask("DROP FOREIGN TABLE numbers")
				if files := l.dataFiles("numbers"); len(files) != 1 {
					l.Errorf("want only the last file, got %v", files)
				}
			})
		})
	}
}

func TestReadersNeverSeeAMix(t *testing.T) {
	everywhere(t, func(l *lake) {
		const fill = `INSERT OVERWRITE numbers SELECT %d FROM generate_series(1, 50);
			INSERT INTO numbers SELECT %[1]d FROM generate_series(1, 50)`
		l.ask(fmt.Sprintf(createNumbers, "parquet") + fmt.Sprintf(fill, 0))
		done := make(chan struct{})
		var readers sync.WaitGroup
		for range 2 {
			reader := l.session("postgres")
			readers.Go(func() {
				for {
					result := reader.last("SELECT count(*), count(DISTINCT n) FROM numbers")
					if result.Err != nil || strings.Join(result.Rows[0], " ") != "100 1" {
						l.Errorf("a reader got %v, %v", result.Rows, result.Err)
						return
					}
					select {
					case <-done:
						return
					default:
					}
				}
			})
		}
		for round := range 15 {
			l.ask(fmt.Sprintf(fill, round+1))
		}
		close(done)
		readers.Wait()
	})
}

func TestFoldersAreColumnsAndSpareFiles(t *testing.T) {
	everywhere(t, func(l *lake) {
		l.put("t/day=2025-01-01/city=S%C3%A3o%2FPaulo/a.csv", "uid\n1\n2\n")
		l.put("t/day=2025-01-02/city=__HIVE_DEFAULT_PARTITION__/a.csv", "uid\n3\n")
		l.put("t/day=2025-01-03/city=Lima/a.csv", "uid\nbroken\n")
		l.put("t/_SUCCESS", "no data")
		l.put("t/.a.csv.crc", "no data")
		l.ask("CREATE FOREIGN TABLE t (uid int, day date, city text) SERVER files OPTIONS (url '$/t/', format 'csv', header 'true')")
		l.expect("SELECT * FROM t WHERE day < '2025-01-03' ORDER BY 1", "1|2025-01-01|São/Paulo 2|2025-01-01|São/Paulo 3|2025-01-02|NULL")
		l.expectError("SELECT * FROM t", "22P02", "city=Lima/a.csv", "line 2", "uid")

		// What was cached belongs to the version that has gone.
		l.put("t/day=2025-01-01/city=S%C3%A3o%2FPaulo/a.csv", "uid\n7\n8\n")
		l.expect("SELECT uid FROM t WHERE day = '2025-01-01' ORDER BY 1", "7 8")
	})
}

func TestAFileThatKeepsItsSizeAndTimeIsReadAnew(t *testing.T) {
	l := inFolder(t)
	name := strings.TrimPrefix(l.url, "file://") + "/t.csv"
	l.ask("CREATE FOREIGN TABLE t (n int) SERVER files OPTIONS (url '$/t.csv', format 'csv')")
	for n := range 10 {
		l.must(os.WriteFile(name, []byte(fmt.Sprintln(n)), 0o600))
		l.must(os.Chtimes(name, time.Time{}, time.Unix(1000, 0)))
		l.expect("TABLE t", strconv.Itoa(n))
	}
}

func TestOnlyWantedColumnsAndRowGroupsAreRead(t *testing.T) {
	l := inFolder(t)
	// The first row group has a value that is no integer, and so fails whoever reads it.
	l.ask(`COPY (SELECT n, CASE n WHEN 5 THEN 'five' ELSE '1' END AS one FROM generate_series(1, 1200000) n ORDER BY n)
			TO '$/t.parquet' (FORMAT parquet);
		CREATE FOREIGN TABLE t (n int, one int) SERVER files OPTIONS (url '$/t.parquet', format 'parquet')`)
	l.expect("SELECT count(*), max(n) FROM t", "1200000|1200000")
	l.expect("SELECT sum(one) FROM t WHERE n > 1199000", "1000")
	l.expectError("SELECT sum(one) FROM t", "22P02", "t.parquet", "column one")

	// The footer's bounds are those of the values before they are cut to their length.
	l.expect(`COPY (SELECT 'ab  ' AS s) TO '$/s.parquet' (FORMAT parquet);
		CREATE FOREIGN TABLE s (s varchar(2)) SERVER files OPTIONS (url '$/s.parquet', format 'parquet');
		SELECT count(*) FROM s WHERE s = 'ab'`, "1")
}

func TestListingsHaveManyPages(t *testing.T) {
	const objects = 1100
	l := inBucket(t)
	folder := l.place("numbers/")
	var puts errgroup.Group
	puts.SetLimit(8)
	for n := range objects {
		puts.Go(func() error {
			return folder.Join(fmt.Sprint(n)).Write(t.Context(), func(w io.Writer) error {
				_, err := fmt.Fprintln(w, n)
				return err
			})
		})
	}
	l.must(puts.Wait())
	l.expect(fmt.Sprintf(createNumbers, "csv")+"SELECT count(DISTINCT n), max(n) FROM numbers", "1100|1099")
}

func TestCopyWithURLs(t *testing.T) {
	everywhere(t, func(l *lake) {
		l.ask("CREATE TABLE t (uid bigint PRIMARY KEY, tag text DEFAULT 'none')")
		for _, format := range []string{"parquet", "csv", "text", "binary"} {
			l.expect(fmt.Sprintf(`COPY (SELECT n::bigint AS uid, nullif(n %% 3, 0)::text AS tag FROM generate_series(1, 30000) n) TO '$/f.%s' (FORMAT %[1]s);
				TRUNCATE t; COPY t FROM '$/f.%[1]s' (FORMAT %[1]s); SELECT count(*), sum(uid), count(tag) FROM t`, format), "30000|450015000|20000")
		}
		l.expect("TRUNCATE t; COPY t (uid) FROM '$/f.parquet' (FORMAT parquet) WHERE uid < 3; SELECT * FROM t ORDER BY 1", "1|none 2|none")
		l.expectError("COPY t FROM '$/f.parquet' (FORMAT parquet)", "23505")
		l.expectError("COPY t FROM '$/f.csv' (FORMAT parquet)", "22P04", "f.csv")
		l.expectError("COPY t FROM '$/missing.csv' (FORMAT csv)", "58P01", "missing.csv")
		l.expectError("COPY t FROM '$/empty/' (FORMAT csv)", "58P01", "no files")
		l.expectError("CREATE TABLE u (other int); COPY u FROM '$/f.parquet' (FORMAT parquet)", "42703", "uid, tag")

		l.expectError("COPY (SELECT 1 / (5000 - n) FROM generate_series(1, 5000) n) TO '$/f.csv' (FORMAT csv)", "22012")
		l.expect("TRUNCATE t; COPY t FROM '$/f.csv' (FORMAT csv); SELECT count(*) FROM t", "30000")
	})
}

// The answers are those of plain SQL on the users, which the other tests hold to PostgreSQL.
func TestAnalyticDBScenarios(t *testing.T) {
	l := inBucket(t)
	foreign := func(name, columns string) {
		l.ask(fmt.Sprintf("CREATE FOREIGN TABLE %s (%s, user_group int) SERVER files OPTIONS (url '$/%[1]s/', format 'parquet')", name, columns))
	}
	foreign("tag_1", "tag1 string, rb roaringbitmap")
	foreign("tag_2", "tag2 string, rb roaringbitmap")
	foreign("saved", "rb roaringbitmap")
	foreign("as_bytes", "tag1 varchar, rb varbinary")
	l.ask(`CREATE TABLE users AS SELECT uid, chr(120 + uid % 7 % 3) AS tag1, chr(97 + uid % 11 % 2) AS tag2, uid % 16 AS user_group, uid / 16 AS place
			FROM generate_series(1, 200000) uid;
		INSERT OVERWRITE tag_1 SELECT tag1, rb_build_agg(place), user_group FROM users GROUP BY tag1, user_group;
		INSERT OVERWRITE tag_2 SELECT tag2, rb_build_agg(place), user_group FROM users GROUP BY tag2, user_group`)

	l.expect(`SELECT tag2, sum(rb_cardinality(rb_and(a.rb, b.rb))) FROM tag_1 a JOIN tag_2 b USING (user_group)
		WHERE tag1 IN ('x', 'y') GROUP BY 1 ORDER BY 1`, l.ask("SELECT tag2, count(*) FROM users WHERE tag1 <> 'z' GROUP BY 1 ORDER BY 1"))

	const both = `SELECT rb_and(a.rb, b.rb) AS rb, user_group
		FROM (SELECT user_group, rb_or_agg(rb) AS rb FROM tag_1 WHERE tag1 IN ('x', 'y') GROUP BY 1) a
		JOIN (SELECT user_group, %s WHERE tag2 = 'b' GROUP BY 1) b USING (user_group)`
	fromBitmaps := fmt.Sprintf(both, "rb_or_agg(rb) AS rb FROM tag_2")
	fromRows := fmt.Sprintf(both, "rb_build_agg(place) AS rb FROM users")
	l.ask("INSERT OVERWRITE saved " + fromBitmaps)
	want := l.ask("SELECT count(*), sum(uid) FROM users WHERE tag1 <> 'z' AND tag2 = 'b'")
	for _, audience := range []string{fromBitmaps, fromRows, "TABLE saved"} {
		l.expect("SELECT count(*), sum(place * 16 + user_group) FROM ("+audience+") a, unnest(rb) place", want)
	}

	l.expect(`INSERT INTO as_bytes SELECT tag1, rb_to_varbinary(rb), user_group FROM tag_1;
		SELECT tag1, user_group, rb_cardinality(rb_or_agg(rb_build_varbinary(rb))) FROM as_bytes GROUP BY 1, 2 ORDER BY 1, 2`,
		l.ask("SELECT tag1, user_group, count(*) FROM users GROUP BY 1, 2 ORDER BY 1, 2"))
}
