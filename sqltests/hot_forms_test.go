package sqltests

import (
	"fmt"
	"strings"
	"testing"

	"pgvenn/internal/kernel"
	"pgvenn/sqltests/internal/client"
)

// hotFormTables has users in two groups, so that two workers have results to combine.
var hotFormTables = []string{
	`CREATE TABLE hashes AS SELECT uid, hashtext(uid || 'a') & 2147483647 AS a, hashtext(uid || 'b') & 2147483647 AS b
		FROM (SELECT CASE WHEN n < 70000 THEN n ELSE n - 70000 + 1048576 END AS uid FROM generate_series(0, 99999) n) users`,
	`CREATE TABLE tags AS SELECT uid, a % 3 AS plan, a / 3 % 2 AS side, nullif(a / 6 % 13, 12) AS band FROM hashes WHERE a % 47 > 0`,
	`CREATE TABLE facts AS SELECT uid, b % 300 AS city, nullif(b / 300 % 41, 0) AS model, b / 7 % 1000000 - 500 AS spend, b / 3 % 100000 AS points,
			CASE WHEN b % 11 > 0 THEN (b / 13 % 9000000 * 0.01)::numeric(9, 2) END AS price,
			timestamp '2024-01-01' + b % 30000000 * interval '1 second' AS seen
		FROM hashes WHERE b % 53 > 0`,
	"ANALYZE",
}

// hotFormQuery is a query in which # stands for a number from 0 to 2. If readsLess is set, it must in time read fewer
// bytes than at first.
type hotFormQuery struct {
	sql       string
	readsLess bool
}

func (q hotFormQuery) with(n int) string { return strings.ReplaceAll(q.sql, "#", fmt.Sprint(n)) }

func hotFormQueries() []hotFormQuery {
	const from = " FROM tags JOIN facts USING (uid) WHERE "
	hasStrips := kernel.ReadsStripsFast()
	return []hotFormQuery{
		{"SELECT count(*)" + from + "side = 1 AND spend BETWEEN 1#3456 AND 7#0001", true},
		{"SELECT count(*) FROM tags WHERE band BETWEEN # + 1 AND # + 5 AND plan <> #", true},
		{"SELECT count(*) FROM tags WHERE plan <> #", true},
		{sql: "SELECT side, count(*), sum(uid) FROM tags WHERE band NOT IN (#, 7, 9) GROUP BY 1 ORDER BY 1"},
		{"SELECT city, count(*)" + from + "plan = # AND side = 0 GROUP BY 1 ORDER BY 1", hasStrips},
		{"SELECT sum(spend), count(*)" + from + "plan = # AND band <> 3", hasStrips},
		{"SELECT sum(points)" + from + "plan = # AND side = 1", hasStrips},
		{"SELECT sum(points)" + from + "plan = # AND side = 0 AND band <> 3", hasStrips},
		{"SELECT side, city, count(*)" + from + "plan = # AND price > 100 GROUP BY 1, 2 ORDER BY 1, 2", hasStrips},
		{"SELECT city, model, count(*)" + from + "plan = # GROUP BY 1, 2 ORDER BY 1, 2", hasStrips},
		{"SELECT spend / 10000, count(*) FROM facts WHERE city <> # GROUP BY 1 ORDER BY 1", true},
		{sql: "SELECT model, count(*)" + from + "plan = # GROUP BY 1 ORDER BY 1"},
		{sql: "SELECT side, sum(price), count(price)" + from + "plan = # GROUP BY 1 ORDER BY 1"},
		{sql: "SELECT city, avg(spend), min(price), max(spend), sum(model), count(DISTINCT uid), sum(price) FILTER (WHERE band > 4)" +
			from + "side = # % 2 AND plan <> # GROUP BY 1 ORDER BY 1"},
		{sql: "SELECT city, sum(spend), count(*) FROM tags LEFT JOIN facts USING (uid) WHERE plan = # GROUP BY 1 ORDER BY 1"},
		{sql: "SELECT count(*), sum(uid) FROM facts WHERE seen >= '2024-03-1# 12:34:56' AND NOT price BETWEEN 1#000.5 AND 50000 OR spend = #"},
		{sql: "SELECT count(*)" + from + "(band < # + 4 OR band IS NULL) AND (side = 1 OR plan = #) AND band NOT IN (1, 7, 9) AND price > #"},
	}
}

// TestHotForms repeats queries until the cache has made faster forms of their columns. It compares the answers with
// PostgreSQL's before that, after it, and after writes that leave deleted rows and small segments.
func TestHotForms(t *testing.T) {
	postgres := connect(t, emptyPostgres(t).URL("postgres"))
	pgvenn := connect(t, emptyPgvenn(t))
	write := func(statements ...string) {
		for _, sql := range statements {
			must(t, postgres.Exec(t.Context(), sql))
			must(t, pgvenn.Exec(t.Context(), sql))
		}
	}
	ask := func(conn *client.Conn, sql string) client.Result {
		results, err := conn.Run(t.Context(), sql, "")
		must(t, err)
		return results[0]
	}
	queries := hotFormQueries()
	compare := func(n int) {
		for _, q := range queries {
			expectSame(t, q.with(n), ask(postgres, q.with(n)), ask(pgvenn, q.with(n)))
		}
	}
	write(hotFormTables...)
	must(t, pgvenn.Exec(t.Context(), "CHECKPOINT"))

	var bytesAtFirst []int
	for _, q := range queries {
		bytesAtFirst = append(bytesAtFirst, bytesRead(t, pgvenn, q.with(0)))
	}
	compare(1)
	for i, q := range queries {
		const enoughRuns, maxRuns = 8, 300
		for run := 0; bytesRead(t, pgvenn, q.with(0)) >= bytesAtFirst[i] && q.readsLess || run < enoughRuns; run++ {
			if run == maxRuns {
				t.Fatalf("%s still reads %d bytes", q.sql, bytesAtFirst[i])
			}
		}
	}
	compare(2)
	// A group in which a user has two rows is read segment by segment, and so keeps its base segment's forms.
	write("INSERT INTO facts SELECT * FROM facts WHERE uid % 9973 = 5", "DELETE FROM facts WHERE uid % 499 = 1")
	compare(0)
	write("DELETE FROM tags WHERE uid % 503 = 2", "UPDATE tags SET plan = 1, band = 5 WHERE uid % 509 = 3")
	compare(1)
}
