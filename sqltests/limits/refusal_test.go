package limits

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"pgvenn/sqltests/internal/server"
)

// doubling is a query of n entries of WITH, each made from the one before.
func doubling(n int, first, next, last string) string {
	return "WITH c0 AS (" + first + "), " + list(n, "c# AS ("+next+")", ", ") + " " + numbered(last, n)
}

// views is doubling with views.
func views(n int, first, next string) string {
	return "CREATE VIEW v0 AS " + first + ";" + list(n, "CREATE VIEW v# AS "+next, ";") + numbered("; TABLE v#", n)
}

// wide has 2,000 rows, which share one text of 5 MB and one array.
const wide = " FROM (SELECT repeat('x', 5000000) s, array_fill(1, '{1000000}') a OFFSET 0) t, generate_series(1, 2000) i"

var pastLimits = []struct{ name, code, sql string }{
	{"text", "54000", "SELECT '" + strings.Repeat("x", 16<<20) + "'"},
	{"tokens", "54000", "SELECT 1" + strings.Repeat(",1", 7<<20)},
	{"brackets", "54001", "SELECT " + nest(100_000, "(", "1", ")")},
	{"operators", "54001", "SELECT 1" + strings.Repeat("+1", 100_000)},
	{"subqueries", "54001", "SELECT greatest(" + list(10_001, "(SELECT #)", ",") + ")"},
	{"tables in a join", "54001", "SELECT FROM " + list(1001, "p p#", ",")},
	{"result columns", "54011", "SELECT " + list(1665, "#", ",")},
	{"table columns", "54011", "CREATE TABLE w (" + list(1601, "c# int", ",") + ")"},
	{"views on views", "54001", views(101, "TABLE p", "TABLE v@")},
	{"views that double", "54001", views(30, "TABLE p", "TABLE v@ UNION TABLE v@")},
	{"deep views", "54001", views(9, "TABLE p", "SELECT (TABLE v@)"+strings.Repeat("+1", 4000)+" k")},
	{"long views", "54001", views(9, "SELECT '"+strings.Repeat("x", 1<<20)+"'", "TABLE v@ UNION TABLE v@")},
	{"record types that double", "54001", doubling(60, "SELECT 1 r", "SELECT ROW(r, r) r FROM c@", "SELECT r = r FROM c#")},
	{"deep records", "54001", "WITH RECURSIVE r (x) AS (SELECT ROW(ROW(1)) UNION ALL SELECT ROW(x) FROM r) SELECT count(x) FROM r"},
	{"deep JSON", "54001", "SELECT repeat('[', 1000000)::jsonb"},
	{"JSON that doubles in depth", "54001", doubling(24, "SELECT '[1]'::jsonb j, '{0}'::text[] p",
		"SELECT jsonb_set(j, p, j) j, p || p p FROM c@ OFFSET 0", "SELECT j FROM c#")},
	{"deep arrays", "54000", "SELECT repeat('{', 1000000)::int[]"},
	{"deep patterns", "2201B", "SELECT 'a' ~ repeat('(', 100000)"},
	{"wildcards", "54000", "SELECT 'a' LIKE repeat('%_', 1000000)"},
	{"templates", "54000", "SELECT to_char(1, repeat('9', 2000000))"},
	{"repeat", "54000", "SELECT repeat('x', 2000000000)"},
	{"lpad", "54000", "SELECT lpad('x', 2000000000)"},
	{"format", "54000", "SELECT format('%2000000000s', 'x')"},
	{"array_fill", "54000", "SELECT array_fill(1, '{2000000000}')"},
	{"bitmap ranges", "54000", "SELECT rb64_fill('{}', 0, 9000000000000000000)"},
	{"powers", "22003", "SELECT 9.9 ^ 2000000000"},

	// These are within the limit on a value, but not within the server's memory.
	{"one long value", "53200", "SELECT length(repeat('x', 900000000))"},
	{"many long values", "53200", "SELECT cardinality(ARRAY[" + list(50, "repeat('x', 5000000#)", ",") + "])"},
	{"a long row", "53200", "SELECT " + list(500, "s", ",") + wide},
	{"a batch of texts", "53200", "SELECT max(length(overlay(s PLACING 'a' FROM i)))" + wide},
	{"a batch of arrays", "53200", "SELECT max(cardinality(a || i))" + wide},
	{"a batch of slices", "53200", "SELECT max(cardinality(a[i:]))" + wide},
	{"a batch of padding", "53200", "SELECT max(octet_length(i::char(10000000)))" + wide},
	{"string_agg", "53200", "SELECT length(string_agg(s, ''))" + wide},
	{"array_agg", "53200", "SELECT cardinality(array_agg(a))" + wide},
	{"splitting", "53200", "SELECT cardinality(string_to_array(repeat('a', 50000000), NULL))"},
	{"quotes that double", "53200", "SELECT " + nest(40, "ROW(", "1", ", ' ')")},
}

var endless = map[string]string{
	"a series":              "SELECT count(*) FROM generate_series(1, 1e18)",
	"a recursion":           "WITH RECURSIVE r AS (SELECT 1 UNION ALL TABLE r) SELECT count(*) FROM r",
	"a regular expression":  "SELECT repeat('a', 10000000) ~ (repeat('a?', 10000) || 'b')",
	"all matches":           "SELECT regexp_count(repeat('a', 1000000), 'a*b|a')",
	"LIKE":                  "SELECT repeat('a', 5000000) LIKE '%' || repeat('_a', 100000) || 'b%'",
	"containment":           "SELECT j @> j FROM (SELECT jsonb_agg(i) j FROM generate_series(1, 300000) i) t",
	"a batch of long texts": "SELECT sum(length(regexp_replace(s, 'y', i::text)))" + wide,
}

func TestNoStatementTakesTheServerDown(t *testing.T) {
	binary, err := server.BuildPgvenn(t.TempDir())
	must(t, err)
	child, err := server.StartChild(binary, t.TempDir(), "--memory", "256MiB")
	must(t, err)
	defer func() { must(t, child.Stop()) }()
	conn := connect(t, child.URL("postgres"))
	must(t, conn.Exec(t.Context(), "CREATE TABLE p AS SELECT 1 k").Close())

	for _, c := range pastLimits {
		t.Run(c.name, func(t *testing.T) {
			if got := ask(t, conn, c.sql); got != c.code {
				t.Errorf("got %.40s, want %s", got, c.code)
			}
		})
	}
	// Each would take minutes, or never end.
	for name, sql := range endless {
		t.Run("cancelling "+name, func(t *testing.T) {
			if got := ask(t, conn, "SET LOCAL statement_timeout = 200; "+sql); got != "57014" {
				t.Errorf("got %.40s, want 57014", got)
			}
		})
	}
	t.Run("sessions", func(t *testing.T) {
		for range 999 {
			connect(t, child.URL("postgres"))
		}
		_, err := pgconn.Connect(t.Context(), child.URL("postgres"))
		if report, ok := errors.AsType[*pgconn.PgError](err); !ok || report.Code != "53300" {
			t.Errorf("got %v, want 53300", err)
		}
	})
}
