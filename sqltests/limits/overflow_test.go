package limits

import (
	"testing"

	"pgvenn/sqltests/internal/server"
)

// Bins tell users apart by 32 bits, of which a count of blocks takes 16, so a worker must empty them before that
// count wraps. Otherwise the first user of the last block would pass for one who has been counted. The column serial
// keeps the sparse rows in sorted segments, which only bins aggregate.
func TestOneWorkerAggregatesEveryBlockOfTheIDs(t *testing.T) {
	binary, err := server.BuildPgvenn(t.TempDir())
	must(t, err)
	t.Setenv("GOMAXPROCS", "1")
	child, err := server.StartChild(binary, t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, child.Stop()) })

	got := ask(t, connect(t, child.URL("postgres")), `
		CREATE TABLE spread (uid bigint, bin int, late boolean, serial int);
		INSERT INTO spread SELECT n / 64 * 65536 + n % 64, n % 2, n >= 64 * 65535, n FROM generate_series(0::bigint, 64 * 65536 - 1) n;
		SELECT string_agg(concat_ws(' ', bin, n, users), ', ' ORDER BY bin)
		FROM (SELECT bin, count(*) n, count(DISTINCT uid) FILTER (WHERE late) users FROM spread GROUP BY 1) t`)
	if want := "0 2097152 32, 1 2097152 32"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
