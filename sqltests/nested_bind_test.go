package sqltests

import (
	"fmt"
	"testing"

	"pgvenn/internal/testserver"
	"pgvenn/pgwire"
)

// Some functions bind SQL while their statement runs on several workers. Were they to note foreign tables in that
// statement's map, Go might end the process. The race detector of make test-race finds that far more surely.
func TestConcurrentWorkersBindSQL(t *testing.T) {
	// The rows are enough for a scan on rows to have several parts.
	const views, apart = 64, 4096
	folder := "file://" + t.TempDir()
	conn := connect(t, pgvennURL(testserver.StartWith(t, pgwire.Options{}, folder)))
	setup := fmt.Sprintf("CREATE TABLE users AS SELECT uid, uid / %d AS n FROM generate_series(0, %d) uid;", apart, views*apart-1)
	for n := range views {
		setup += fmt.Sprintf(`CREATE FOREIGN TABLE f%[1]d (a int) SERVER files OPTIONS (url '%[2]s/f/', format 'csv');
			CREATE VIEW v%[1]d AS TABLE f%[1]d;`, n, folder)
	}
	must(t, conn.Exec(t.Context(), setup+"SET pgvenn.bitmap_rewrite = off"))

	for name, holds := range map[string]string{
		"result_types":   `pgvenn.result_types('TABLE v' || n) = '{integer}'`,
		"pg_get_viewdef": `pg_get_viewdef('v' || n) LIKE '%f' || n || ';'`,
	} {
		t.Run(name, func(t *testing.T) {
			// The sleep makes the workers take turns even on one core.
			sql := fmt.Sprintf("SELECT count(*) FROM users WHERE uid %% %d = 0 AND CASE WHEN %s THEN pg_sleep(0.001)::text = '' END", apart, holds)
			for range 5 {
				results, err := conn.Run(t.Context(), sql, "")
				must(t, err)
				if got := results[0]; got.Err != nil || got.Rows[0][0] != fmt.Sprint(views) {
					t.Fatalf("got %v, %v", got.Rows, got.Err)
				}
			}
		})
	}
}
