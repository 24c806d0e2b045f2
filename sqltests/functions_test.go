package sqltests

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgerrcode"

	"pgvenn/bitmapfn"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/sqltests/internal/client"
)

var callsPerOverload = flag.Int("calls", 8, "how many lists of awkward arguments each overload is called with")

// forEachFunction runs a subtest for each family, with a function that asks both servers.
func forEachFunction(t *testing.T, check func(t *testing.T, f *sqlfn.Function, ask func(sql string) (want, got client.Result))) {
	postgres, pgvenn := connect(t, emptyPostgres(t).URL("postgres")), connect(t, emptyPgvenn(t))
	for _, family := range sqlfn.Families() {
		if strings.HasPrefix(family.Title, bitmapfn.FamilyPrefix) {
			continue // PostgreSQL has none of these. See bitmaps_test.go.
		}
		t.Run(family.Title, func(t *testing.T) {
			run := func(conn *client.Conn, sql string) client.Result {
				results, err := conn.Run(t.Context(), sql, "")
				must(t, err)
				return results[0]
			}
			for _, f := range family.Functions {
				check(t, f, func(sql string) (want, got client.Result) { return run(postgres, sql), run(pgvenn, sql) })
			}
		})
	}
}

func outcome(r client.Result) []string {
	if r.Err != nil {
		return []string{"ERROR " + r.Err.Code}
	}
	return r.Table()
}

func expectSame(t *testing.T, sql string, want, got client.Result) {
	t.Helper()
	if !slices.Equal(outcome(want), outcome(got)) {
		t.Errorf("%s\n%s\nPostgreSQL's error: %v; pgvenn's: %v", sql, client.Diff(outcome(want), outcome(got)), want.Err, got.Err)
	}
}

func TestFunctionExamples(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f *sqlfn.Function, ask func(string) (want, got client.Result)) {
		sql := "SELECT " + f.Example
		want, got := ask(sql)
		if want.Err != nil || f.Example == "" {
			t.Errorf("%s has a bad example: %s: %v", f.Name, sql, want.Err)
		}
		expectSame(t, sql, want, got)
	})
}

// TestFunctionsOnAwkwardValues calls every overload with seeded picks of the values below. A refusal is no mismatch.
func TestFunctionsOnAwkwardValues(t *testing.T) {
	forEachFunction(t, func(t *testing.T, f *sqlfn.Function, ask func(string) (want, got client.Result)) {
		if len(f.Args) == 0 || f.Volatility == sqlfn.Volatile {
			return
		}
		random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(f.Example))), 0))
		asked := map[string]bool{}
		for range *callsPerOverload {
			sql := awkwardCall(f, random)
			if asked[sql] {
				continue
			}
			asked[sql] = true
			if want, got := ask(sql); got.Err == nil || got.Err.Code != pgerrcode.FeatureNotSupported {
				expectSame(t, sql, want, got)
			}
		}
	})
}

// awkwardValues holds text forms, separated by semicolons, by the type's name in pg_type.
var awkwardValues = map[string]string{
	"bool":    "t;f",
	"int2":    "0;1;-1;2;7;-32768;32767",
	"int4":    "0;1;1;-1;2;2;3;-3;5;33;-2147483648;2147483647",
	"int8":    "0;1;-1;2;6;-20;4294967296;-9223372036854775808;9223372036854775807",
	"oid":     "0;23;1042;1700;4294967295",
	"float4":  "0;-0;1;-2.5;0.1;3e38;1e-40;NaN;Infinity;-Infinity",
	"float8":  "0;-0;1;-1;0.5;0.25;-2.5;0.1;45;270;1e308;1e-310;NaN;Infinity;-Infinity",
	"numeric": "0;0.00;1;-1;2.50;-0.5;0.001;10;12345.678;9223372036854775807;-123456789012345678901.25;NaN;Infinity;-Infinity",
	"text":    `;a;b;i;g; a b ;abcabc;Hello, wORLD;josé€😀;é;,;a,b,,c;%;_b%;\;O'Neil;a*;(a)|(b);%s %L;hex;6162;base64;escape`,
	"bpchar":  ";a;a  ; b ;é ",
	"name":    ";a;UTF8;latin1",
	"bytea":   `;a;abcabc;\x00ff;\x5c25;\xc3a9;_%`,
	"uuid":    "00000000-0000-0000-0000-000000000000;a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
	"varbit":  ";0;1;101;010;110100101",
	"_int4":   "{};{1};{1,2,2};{2,NULL};{{1,2},{3,4}};[0:1]={2,1};{0,3}",
	"_text":   "{};{a};{a,b,a};{a,NULL};{{a,b},{c,d}};[-1:0]={b,é}",
	"_float8": "{};{0,0.3,1};{0.5,NULL};{{0.1},{0.9}};{2}",

	"date":        "2024-02-29;1999-12-31;0001-01-01 BC;infinity",
	"time":        "00:00;12:34:56.789;24:00",
	"timestamp":   "2024-02-29 23:59:59.5;1969-12-31 00:00;-infinity",
	"timestamptz": "2024-03-31 01:30+02;1969-12-31 00:00+00;infinity",
	"interval":    "0;1 mon;30 days;-1 year 2 days -03:04:05.6;25 hours",
	"json":        `null;1.50;"a";[];[1, "a", null];{"a": {"b": [1]}, "b": null}`,
	"jsonb":       `null;1.50;"a";[];[1, "a", null];{"a": {"b": [1]}, "b": null}`,
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// awkwardValue returns a literal for a declared type, in which elem stands for any polymorphic one.
func awkwardValue(declared, elem sqltype.Type, random *rand.Rand) string {
	t := declared
	switch declared.Kind {
	case sqltype.KindUnknown:
		return "NULL"
	case sqltype.KindAny:
		t = pick(random, sqltype.Text, sqltype.Bool, sqltype.Numeric, sqltype.Bpchar, sqltype.ArrayOf(sqltype.Int4))
	case sqltype.KindAnyElement, sqltype.KindAnyNonArray, sqltype.KindAnyCompatible:
		t.Kind = elem.Kind
	case sqltype.KindBit:
		t = sqltype.Varbit
	default:
	}
	values, ok := awkwardValues[t.CatalogName()]
	if !ok || random.IntN(12) == 0 {
		return "NULL::" + t.CatalogName()
	}
	return sqlfn.QuoteLiteral(pick(random, strings.Split(values, ";")...)) + "::" + t.CatalogName()
}

func awkwardCall(f *sqlfn.Function, random *rand.Rand) string {
	elem := pick(random, sqltype.Int4, sqltype.Text)
	values := func(types []sqltype.Type) (list []string) {
		for _, t := range types {
			list = append(list, awkwardValue(t, elem, random))
		}
		return list
	}
	name := `"` + f.Name + `"`
	if f.Aggregate == nil && f.Window == nil {
		args := values(f.Args)
		if f.Variadic {
			args = append(args, values(f.Args[len(f.Args)-1:])...)
		}
		if f.Operator {
			return "SELECT " + strings.Join(slices.Insert(args, len(args)-1, f.Name), " ")
		}
		return fmt.Sprintf("SELECT %s(%s) LIMIT 20", name, strings.Join(args, ", "))
	}
	if f.Args[0].Kind == sqltype.KindAny {
		return fmt.Sprintf("SELECT %s(%s)", name, strings.Join(values(f.Args), ", "))
	}
	var rows []string
	for n := range 1 + random.IntN(4) {
		rows = append(rows, fmt.Sprintf("(%d, %s)", n, strings.Join(values(f.Args), ", ")))
	}
	columns := strings.Join([]string{"a", "b", "c"}[:len(f.Args)], ", ")
	from := fmt.Sprintf("FROM (VALUES %s) t(n, %s)", strings.Join(rows, ", "), columns)
	switch {
	case f.Window != nil:
		return fmt.Sprintf("SELECT %s(%s) OVER (ORDER BY n) %s ORDER BY n", name, columns, from)
	case f.Aggregate.OrderedSet:
		direct := strings.Join(values(f.Args[:f.Aggregate.DirectArgs]), ", ")
		return fmt.Sprintf("SELECT %s(%s) WITHIN GROUP (ORDER BY %s) %s", name, direct, columns[len(columns)-1:], from)
	}
	return fmt.Sprintf("SELECT %s(%s) %s", name, columns, from)
}
