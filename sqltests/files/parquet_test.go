package files

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"pgvenn/sqltests/internal/duel"
	"pgvenn/sqltests/internal/server"
)

// sample is a column, as pgvenn and the two peers each compute it from a number n. A peer may lack it.
var samples = []struct{ name, typ, ours, duckDB, clickHouse string }{
	{"small", "smallint", "n - 100", "(n - 100)::smallint", "toInt16(n - 100)"},
	{"big", "bigint", "n * -3000000007", "n * -3000000007", "n * -3000000007"},
	{"even", "boolean", "n % 2 = 0", "n % 2 = 0", "toBool(n % 2 = 0)"},
	{"single", "real", "n / 4.0", "(n / 4)::float", "toFloat32(n / 4)"},
	{"twice", "float8", "n / 8.0", "n / 8", "n / 8"},
	{"price", "numeric(8, 2)", "n * -1.25", "(n * -1.25)::decimal(8, 2)", "toDecimal32(n, 2) * -5 / 4"},
	{"wide", "numeric(18, 3)", "n * 1000000007.125", "(n * 1000000007.125)::decimal(18, 3)", "toDecimal64('1000000007.125', 3) * n"},
	{"huge", "numeric(38, 4)", "n * -100000000000000000000.0001", "n * '-100000000000000000000.0001'::decimal(30, 4)", "toDecimal128('-100000000000000000000.0001', 4) * n"},
	{"word", "text", "'é' || n % 9", "'é' || (n % 9)", "concat('é', toString(n % 9))"},
	{"day", "date", "date '1960-01-01' + n::int", "date '1960-01-01' + n::int", "toDate32('1960-01-01') + n"},
	{"instant", "timestamptz", "timestamptz '1969-12-31 23:00+00' + n * interval '1.000001 s'",
		"timestamptz '1969-12-31 23:00:00+00' + to_microseconds(n * 1000001)", "fromUnixTimestamp64Micro(n * 1000001 - 3600000000, 'UTC')"},
	{"list", "bigint[]", "CASE WHEN n % 3 = 0 THEN '{}' ELSE ARRAY[n, NULL, 7] END", "CASE WHEN n % 3 = 0 THEN [] ELSE [n, NULL, 7] END", "if(n % 3 = 0, [], [n, NULL, 7])"},
	{"words", "text[]", "ARRAY['a', n::text]", "['a', n::text]", "['a', toString(n)]"},
	{"clock", "time", "time '10:00' + n * interval '1 ms'", "time '10:00' + to_milliseconds(n)", ""},
	{"wall", "timestamp", "timestamp '2024-02-29' + n * interval '1 ms'", "timestamp '2024-02-29' + to_milliseconds(n)", ""},
	{"id", "uuid", "md5(n::text)::uuid", "md5(n::text)::uuid", ""},
	{"bytes", "bytea", `'\xff00'::bytea`, `'\xff\x00'::blob`, ""},
}

// sampleRows is enough for several pages. Every seventh value is NULL.
const sampleRows = 30000

// exchange has a peer and pgvenn each write the samples, and each compare the other's file with its own rows.
func exchange(l *lake, theirs func(duckDB, clickHouse string) string, write func(columns, file, codec string), differences func(columns, file string) string, codecs ...string) {
	columns := []string{"n bigint"}
	ours := []string{"n"}
	peer := []string{"n"}
	for _, s := range samples {
		value := theirs(s.duckDB, s.clickHouse)
		if value == "" {
			continue
		}
		ourValue := s.ours
		// ClickHouse has no NULL lists.
		if !strings.HasSuffix(s.typ, "[]") || value == s.duckDB && value != s.clickHouse {
			value = "CASE WHEN n % 7 > 0 THEN " + value + " ELSE NULL END"
			ourValue = "CASE WHEN n % 7 > 0 THEN " + ourValue + " END"
		}
		columns = append(columns, s.name+" "+s.typ)
		ours = append(ours, ourValue)
		peer = append(peer, value+" AS "+s.name)
	}
	dir := strings.TrimPrefix(l.url, "file://")
	definition := strings.Join(columns, ", ")
	peerColumns := strings.Join(peer, ", ")
	l.ask(fmt.Sprintf("CREATE TABLE ours (%s); INSERT INTO ours SELECT %s FROM generate_series(0::bigint, %d) n",
		definition, strings.Join(ours, ", "), sampleRows-1))
	for _, codec := range codecs {
		write(peerColumns, dir+"/"+codec, codec)
		l.expect(fmt.Sprintf(`CREATE FOREIGN TABLE "%s" (%s) SERVER files OPTIONS (url '$/%[1]s', format 'parquet');
			SELECT (SELECT count(*) FROM "%[1]s"), count(*) FROM (TABLE ours INTERSECT TABLE "%[1]s") same`, codec, definition),
			fmt.Sprintf("%d|%[1]d", sampleRows))
	}
	l.ask("COPY ours TO '$/ours.parquet' (FORMAT parquet)")
	if got := differences(peerColumns, dir+"/ours.parquet"); got != "0" {
		l.Errorf("the peer misses %s of its rows in pgvenn's file", got)
	}
}

func duckDB(t *testing.T, sql string) string {
	t.Helper()
	_, err := exec.LookPath("duckdb")
	server.Require(t, err)
	out, err := exec.CommandContext(t.Context(), "duckdb", "-init", os.DevNull, "-csv", "-noheader", "-c", sql).CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v\n%s", sql, err, out)
	}
	return strings.TrimSpace(string(out))
}

func TestParquetGoesBothWaysWithDuckDB(t *testing.T) {
	rows := func(columns string) string { return fmt.Sprintf("SELECT %s FROM range(%d) r(n)", columns, sampleRows) }
	exchange(inFolder(t), func(duckDB, _ string) string { return duckDB },
		func(columns, file, codec string) {
			version := map[bool]string{false: "V1", true: "V2"}[codec == "zstd"]
			duckDB(t, fmt.Sprintf("COPY (%s) TO '%s' (FORMAT parquet, COMPRESSION %s, ROW_GROUP_SIZE 10000, PARQUET_VERSION %s)", rows(columns), file, codec, version))
		},
		func(columns, file string) string {
			return duckDB(t, fmt.Sprintf("SELECT count(*) FROM (%s EXCEPT FROM '%s')", rows(columns), file))
		}, "uncompressed", "snappy", "gzip", "zstd", "lz4_raw", "brotli")
}

func TestParquetGoesBothWaysWithClickHouse(t *testing.T) {
	peer, err := duel.StartClickHouse(t.Context(), t.TempDir())
	if errors.Is(err, duel.ErrNoClickHouse) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	l := inFolder(t)
	l.must(err)
	defer func() { l.must(peer.Stop()) }()
	ask := func(format string, args ...any) string {
		answer, err := peer.Ask(t.Context(), fmt.Sprintf(format, args...))
		l.must(err)
		return answer.Text
	}
	rows := func(columns string) string {
		return fmt.Sprintf("SELECT %s FROM (SELECT toInt64(number) AS n FROM numbers(%d))", columns, sampleRows)
	}
	exchange(l, func(_, clickHouse string) string { return clickHouse },
		func(columns, file, codec string) {
			ask("INSERT INTO FUNCTION file('%s', Parquet) %s SETTINGS output_format_parquet_compression_method = '%s'", file, rows(columns), codec)
		},
		func(columns, file string) string {
			return ask("SELECT count() FROM (%s EXCEPT SELECT * FROM file('%s', Parquet))", rows(columns), file)
		}, "none", "snappy", "gzip", "zstd", "lz4", "brotli")
}

func TestValuesAreConvertedOrRefused(t *testing.T) {
	l := inFolder(t)
	duckDB(t, fmt.Sprintf(`COPY (SELECT [1, 4000000000]::uinteger[] AS "IDs", 18446744073709551615::ubigint AS far, 1.5 AS half,
		{'a': 1} AS nested, timestamp_ns '2024-01-01 10:00:00.0000016' AS nanos) TO '%s/f.parquet'`, strings.TrimPrefix(l.url, "file://")))
	read := func(column, selected string) string {
		return "DROP TABLE IF EXISTS t; CREATE TABLE t (" + column + "); COPY t FROM '$/f.parquet' (FORMAT parquet); SELECT " + selected + " FROM t"
	}
	l.expect(read("ids roaringbitmap", "rb_to_array(ids)"), "{1,-294967296}")
	l.expect(read("ids bitmap64", "rb64_to_array(ids)"), "{1,4000000000}")
	l.expect(read("far numeric, half text, nanos timestamp", "*"), "18446744073709551615|1.5|2024-01-01 10:00:00.000002")
	l.expectError(read("far bigint", "*"), "22003", "column far")
	l.expectError(read("half int", "*"), "22P02", "1.5")
	l.expectError(read("nanos date", "*"), "22P02")
	l.expectError(read("half date", "*"), "42804")
	l.expect(read("nested jsonb", "nested -> 'a'"), "1")
	l.expectError(read("nested int", "*"), "42804")
}

func TestArraysThatNoListHoldsAreNotWritten(t *testing.T) {
	l := inFolder(t)
	for _, array := range []string{"{{1},{2}}", "[0:1]={1,2}"} {
		l.expectError("COPY (SELECT '"+array+"'::int[]) TO '$/f.parquet' (FORMAT parquet)", "0A000", "array")
	}
}

func TestDamagedParquetCostsOneStatement(t *testing.T) {
	l := inFolder(t)
	l.ask(`CREATE TABLE t AS SELECT n, 'v' || n % 5 AS word, ARRAY[n, NULL] AS list FROM generate_series(1, 50) n;
		COPY t TO '$/sound' (FORMAT parquet)`)
	sound, err := os.ReadFile(strings.TrimPrefix(l.url, "file://") + "/sound")
	l.must(err)
	random := rand.New(rand.NewPCG(1, 1))
	refused := 0
	for range 300 {
		damaged := []byte(string(sound))
		damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		l.put("damaged", string(damaged))
		if err := l.last("COPY t FROM '$/damaged' (FORMAT parquet)").Err; err != nil {
			refused++
			if strings.HasPrefix(err.Code, "XX") {
				t.Errorf("%v", err)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}
