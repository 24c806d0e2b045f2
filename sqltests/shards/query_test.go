package shards

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgvenn/internal/sqlfn"
	"pgvenn/sqltests/internal/client"
	"pgvenn/sqltests/internal/server"
)

func plainQuery(sql, columns string) string {
	return "SELECT * FROM pgvenn.query(" + sqlfn.QuoteLiteral(sql) + ") AS t (" + columns + ")"
}

func onShards(sql, columns string) string {
	return "SELECT * FROM pgvenn.on_shards(" + sqlfn.QuoteLiteral(sql) + ") AS t (" + columns + ")"
}

// throughView asks for a query's rows under its own names and types.
func throughView(sql string) string {
	return "DROP VIEW IF EXISTS saved; CALL pgvenn.create_view('saved', " + sqlfn.QuoteLiteral(sql) + "); TABLE saved"
}

const definitions = `CREATE VIEW golfers AS SELECT uid FROM sport WHERE sport = 'golf';
	CREATE VIEW mean AS SELECT avg(total) AS total FROM spend;
	CREATE FUNCTION spent(who bigint) RETURNS numeric LANGUAGE sql STABLE RETURN (SELECT sum(total) FROM spend WHERE uid = who)`

// answeredQueries each fix the order of their rows, and need few bytes from the shards.
var answeredQueries = []string{
	"SELECT count(*), count(DISTINCT uid) AS users, count(DISTINCT city) AS cities FROM city JOIN sport USING (uid)",
	"SELECT count(*) FROM city a, sport b, spend c WHERE a.uid = c.uid AND b.uid = c.uid",
	"SELECT count(*), sum(visits), avg(total), min(city) FROM city JOIN spend USING (uid) WHERE visits < 0",
	"SELECT count(*) FROM city WHERE uid NOT IN (SELECT uid FROM sport)",
	"SELECT count(*) FROM city WHERE uid NOT IN (SELECT uid FROM sport WHERE uid IS NOT NULL)",
	"SELECT count(*) FROM city WHERE uid NOT IN (SELECT uid FROM sport WHERE sport = 'chess')",
	"SELECT uid IN (SELECT uid FROM sport WHERE uid > 1048576) AS plays, count(*) FROM city GROUP BY 1 ORDER BY 1",
	"SELECT count(*) FROM spend WHERE total > (SELECT total FROM mean)",
	"SELECT count(*) FROM spend WHERE visits > (SELECT percentile_cont(0.9) WITHIN GROUP (ORDER BY visits) FROM spend)",
	"SELECT count(*) FROM golfers WHERE spent(uid) > 200",
	"SELECT count(*) FROM regions",
	`SELECT avg(visits) FILTER (WHERE EXISTS (SELECT FROM city c WHERE c.uid = s.uid AND city = 'Oslo')),
		var_pop((SELECT count(*) FROM spend o WHERE o.uid = s.uid AND visits > 9)) FROM spend s WHERE visits < 12`,
	"SELECT region, upper(city), count(*) FROM city JOIN regions USING (city) GROUP BY ROLLUP (region, city) ORDER BY 1, 2",
	"SELECT city, count(*), round(100.0 * count(*) / sum(count(*)) OVER (), 2) AS share FROM city GROUP BY 1 HAVING count(*) > 9 ORDER BY 1 DESC LIMIT 3",
	"SELECT city || '%s' AS label, n FROM (SELECT city, count(*) AS n FROM city WHERE city NOT LIKE '%''%' GROUP BY 1) h WHERE n % 2 < 2 AND city <> '%1$L' ORDER BY 1",
	"SELECT uid, total FROM spend ORDER BY total DESC, uid LIMIT 5 OFFSET 3",
	"SELECT visits FROM spend WHERE uid < 2000000 ORDER BY visits FETCH FIRST 2 ROWS WITH TIES",
	"SELECT DISTINCT ON (city) city, uid FROM city ORDER BY city, uid DESC NULLS LAST",
	`SELECT uid, city, (SELECT count(*) FROM sport s WHERE s.uid = top.uid) AS sports
		FROM (SELECT uid FROM spend WHERE uid > 0 ORDER BY total DESC, uid LIMIT 6) top LEFT JOIN city USING (uid) ORDER BY 1`,
	"SELECT id, city FROM (VALUES (397), (2779), (1191000), (NULL)) ids (id) FULL JOIN (SELECT * FROM city WHERE uid % 397000 = 0) c ON id = uid ORDER BY 1, uid",
	"SELECT n, count(*) FROM (SELECT s.uid, count(*) AS n FROM city c LEFT JOIN sport s USING (uid) GROUP BY 1) u GROUP BY 1 ORDER BY 1",
	"SELECT place, count(*) FROM (SELECT row_number() OVER (PARTITION BY uid ORDER BY sport) AS place FROM sport) r GROUP BY 1 ORDER BY 1",
	"SELECT count(*) FROM spend JOIN city USING (uid) JOIN (SELECT city, avg(total) FROM spend JOIN city USING (uid) GROUP BY 1) a USING (city) WHERE total > avg",
	"WITH g AS (SELECT uid, count(*) AS n FROM sport GROUP BY 1) SELECT count(*) FROM g WHERE n = (SELECT max(n) FROM g)",
	"WITH w AS MATERIALIZED (SELECT uid FROM spend ORDER BY total DESC, uid) SELECT * FROM w LIMIT 9",
	"WITH w AS (SELECT uid, visits FROM spend ORDER BY total DESC, uid) SELECT uid FROM w WHERE visits < (SELECT avg(visits) FROM w) LIMIT 9",
	"SELECT CASE WHEN EXISTS (SELECT FROM spend WHERE visits < 0) THEN (SELECT 100 / count(*) FROM spend WHERE visits < 0) ELSE 0 END AS share",
	"SELECT city FROM city EXCEPT SELECT city FROM regions ORDER BY 1",
	"SELECT EXISTS (SELECT FROM city WHERE city = 'Pune') AS found, (SELECT city FROM city WHERE uid = 1191397)",
	"SELECT count(*) FROM (SELECT FROM city LIMIT 7) few",
	"SELECT count(DISTINCT (city, sport)), string_agg(DISTINCT city, ',' ORDER BY city DESC), bool_and(city < 'z') FROM city JOIN sport USING (uid)",
	`SELECT city, percentile_disc(ARRAY[0, 0.3, 1]) WITHIN GROUP (ORDER BY visits DESC), percentile_cont(0.37) WITHIN GROUP (ORDER BY visits),
		mode() WITHIN GROUP (ORDER BY visits / 10) FILTER (WHERE visits > 35) FROM city JOIN spend USING (uid) GROUP BY 1 ORDER BY 1`,
	"SELECT percentile_cont(0.123) WITHIN GROUP (ORDER BY visits * interval '1 day'), avg(visits * interval '1 hour') FROM spend",
	"SELECT variance(total), stddev(visits), stddev_pop(total * 1e12), round(stddev_pop(visits + 1e6::float8)::numeric, 6), avg(visits::float8) FROM spend",
}

// refusedQueries has the words by which each refusal names its cause.
var refusedQueries = map[string]string{
	"SELECT count(*) FROM city a JOIN city b USING (city)":                                    "JOIN of a, b",
	"SELECT count(*) FROM city a JOIN spend b ON a.uid = b.uid + 1":                           "JOIN of a, b",
	"SELECT count(*) FROM city a JOIN spend b ON a.uid::text = b.uid::text":                   "JOIN of a, b",
	"SELECT count(*) FROM regions LEFT JOIN city USING (city)":                                "LEFT JOIN with city",
	"SELECT count(*) FROM spend a WHERE EXISTS (SELECT FROM spend b WHERE b.total > a.total)": "correlated subquery on b",
	"SELECT count(*) FROM spend WHERE visits IN (SELECT uid FROM city)":                       "subquery on city",
	"SELECT count(*) FROM (SELECT ntile(5) OVER (ORDER BY total) FROM spend) s":               "window of ntile",
	"SELECT count(*) FROM (SELECT city FROM city INTERSECT ALL SELECT sport FROM sport) s":    "INTERSECT ALL",
	"SELECT count(array_length) FROM (SELECT array_length(array_agg(uid), 1) FROM city) s":    "array_agg",
	"SELECT count(*) FROM (SELECT FROM city OFFSET 5) s":                                      "OFFSET without LIMIT",
	"SELECT count(*) FROM pg_class":                                                           "system relation",
	"SELECT pg_relation_size('city')":                                                         "pg_relation_size",
	"SELECT count(pg_advisory_lock(1))":                                                       "pg_advisory_lock",
	"WITH gone AS (DELETE FROM city RETURNING uid) SELECT count(*) FROM gone":                 "write",
	"SELECT count(avg) FROM (SELECT avg(random()) FROM city) a":                               "volatile",
	"DELETE FROM city":                                                                          "only a query",
	"SELECT count(DISTINCT ctid) FROM city":                                                     "ctid",
	"SELECT count(DISTINCT pg_backend_pid()) FROM city":                                         "pg_backend_pid",
	"SELECT count(DISTINCT current_catalog) FROM city":                                          "current_database",
	"SELECT count(*) FROM city WHERE city = current_setting('my.city', true)":                   "current_setting",
	"SELECT count(*) + count(DISTINCT city) FROM city WHERE random() < 0.5":                     "volatile",
	"SELECT count(*) FROM city c WHERE (uid, city) NOT IN (SELECT uid, sport FROM sport)":       "NOT IN",
	"WITH RECURSIVE r AS (SELECT uid FROM city UNION SELECT uid FROM r) SELECT count(*) FROM r": "WITH RECURSIVE",
}

// localQueries and the others give one bigint. on_shards takes the first, and their sum is the answer.
var (
	localQueries = []string{
		"SELECT count(*) FILTER (WHERE uid IN (SELECT uid FROM sport)) FROM city",
		"SELECT count(*) FROM city WHERE uid IS NOT NULL AND uid NOT IN (SELECT uid FROM sport WHERE uid IS NOT NULL)",
		"SELECT count(*) FROM known WHERE uid NOT IN (SELECT uid FROM known WHERE uid % 2 = 0)",
		"SELECT (SELECT count(DISTINCT uid) FROM city)",
		"SELECT count(*) FROM city UNION ALL SELECT count(*) FROM sport",
	}
	otherQueries = []string{
		"SELECT count(*) FROM city WHERE uid NOT IN (SELECT uid FROM sport)",
		"SELECT count(*) FROM spend WHERE total > (SELECT total FROM mean)",
		"SELECT count(DISTINCT city) FROM city",
		"SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY uid) FROM city",
		"SELECT count(*) FROM city GROUP BY city HAVING count(*) > 10",
		"SELECT count(*) FROM city GROUP BY city ORDER BY 1 LIMIT 2",
		"SELECT count(*) FROM (SELECT DISTINCT city FROM city) c",
		"SELECT count(*) FROM regions LEFT JOIN city USING (city)",
		"SELECT count(*) FROM (SELECT uid FROM city UNION ALL SELECT 5) u",
		"DELETE FROM spend WHERE total > (SELECT avg(total) FROM spend) RETURNING uid",
		"EXPLAIN ANALYZE DELETE FROM spend WHERE total > (SELECT avg(total) FROM spend)",
		"INSERT INTO regions SELECT DISTINCT city FROM city RETURNING 1::bigint",
		"CREATE MATERIALIZED VIEW others AS SELECT uid FROM known WHERE uid NOT IN (SELECT uid FROM known)",
		"CREATE TABLE totals AS SELECT city, count(*) FROM city GROUP BY 1",
		"CREATE MATERIALIZED VIEW top AS SELECT uid FROM spend ORDER BY total LIMIT 10",
	}
)

var localWrites = []string{
	"ALTER TABLE known ADD n int DEFAULT 0",
	"ALTER TABLE known ALTER n TYPE bigint USING uid % 7",
	"UPDATE known k SET n = (SELECT max(visits) FROM spend s WHERE s.uid = k.uid) WHERE uid IN (SELECT uid FROM golfers)",
	"DELETE FROM known k USING city c JOIN regions USING (city) WHERE c.uid = k.uid AND region = 'America'",
	"MERGE INTO known k USING spend s ON k.uid = s.uid WHEN MATCHED THEN UPDATE SET n = visits WHEN NOT MATCHED THEN INSERT VALUES (s.uid, 1)",
	"INSERT INTO known SELECT uid, count(*) FROM sport GROUP BY 1",
	"UPDATE regions SET region = 'Europe' WHERE city = 'Oslo'",
	"CREATE TABLE spenders AS SELECT uid FROM spend EXCEPT SELECT uid FROM golfers",
}

func TestPlainQueries(t *testing.T) {
	c := newCluster(t, "")
	source := newSource(t, idKinds["serial"])
	source.ask("CREATE TABLE known AS SELECT uid FROM city WHERE uid IS NOT NULL; CREATE INDEX ON spend (uid); " + definitions)
	for _, table := range append(slices.Clip(tagTables), "known") {
		c.loadFrom(source.url, table, "").succeeds()
	}
	c.onAll(definitions)
	c.init().succeeds()
	d := c.coordinator

	t.Run("answers", func(t *testing.T) {
		for _, sql := range answeredQueries {
			before := c.returned()
			want := source.last(sql)
			got := d.last(throughView(sql))
			if want.Err != nil || got.Err != nil || !slices.Equal(want.Table(), got.Table()) {
				t.Errorf("%s\n%v, %v\n%s", sql, want.Err, got.Err, client.Diff(want.Table(), got.Table()))
			}
			// The ids of one table would take over ten bytes a user.
			if bytes := c.returned() - before; bytes > 4*users {
				t.Errorf("%d bytes came from the shards for %s", bytes, sql)
			}
		}
	})
	t.Run("own functions", func(*testing.T) {
		d.expect(plainQuery("SELECT rb_cardinality(rb_build_agg(uid::int)), max_by(uid, total * 1e8 + uid) FROM spend", "n bigint, uid bigint"),
			source.ask("SELECT count(DISTINCT uid), (SELECT uid FROM spend WHERE uid > 0 ORDER BY total DESC, uid DESC LIMIT 1) FROM spend"))
	})
	t.Run("types of a shard's own", func(*testing.T) {
		const sql = "SELECT 'golfers'::regclass, ARRAY['golfers'::regclass] AS names, ARRAY[c] AS rows FROM city c WHERE uid = 1191397"
		d.expect(throughView(sql), source.ask(sql))
	})
	t.Run("several batches", func(*testing.T) {
		const sql = "SELECT uid, sport FROM sport ORDER BY 2 DESC, 1"
		d.expect(plainQuery(sql, "uid bigint, sport text"), source.ask(sql))
	})
	t.Run("set plans", func(t *testing.T) {
		for _, sql := range []string{answeredQueries[0], noGolfers} {
			for _, row := range c.shards[0].last("SELECT statement FROM pgvenn.split(" + sqlfn.QuoteLiteral(sql) + ") WHERE runs_on = 'every shard'").Rows {
				statement := strings.ReplaceAll(strings.ReplaceAll(strings.Trim(row[0], `"`), `\n`, " "), `\t`, " ")
				plan, err := c.shards[0].conn.Plan(t.Context(), statement)
				must(t, err)
				if !client.IsSetPlan(plan) {
					t.Errorf("no set plan for %s\n%s", statement, strings.Join(plan, "\n"))
				}
			}
		}
	})
	t.Run("refusals", func(*testing.T) {
		for sql, words := range refusedQueries {
			d.expectError(plainQuery(sql, "n bigint"), "0A000", words)
		}
		d.expectError(plainQuery("SELECT 1; SELECT 2", "n int"), "42601", "one statement")
		d.expectError(plainQuery("SELECT nothing FROM city", "n int"), "42703", "shard 0")
		d.expectError(plainQuery("SELECT sum(1 / (uid - 1191397)) FROM city", "n numeric"), "22012", "shard 1")
		d.expectError(plainQuery("SELECT 1 / (count(*) - count(*)) FROM city", "n bigint"), "22012")
		d.expectError(plainQuery("SELECT count(*) FROM city WHERE uid > (SELECT 1 / (count(*) - count(*)) FROM city)", "n bigint"), "22012", "division by zero")
		d.expectError(plainQuery("SELECT count(*) FROM city WHERE uid > (SELECT sum(1 / (uid - 1191397)) FROM city)", "n bigint"), "22012", "shard 1")
		d.expectError(plainQuery("SELECT (SELECT uid FROM city WHERE uid IN (397, 1191397))", "n bigint"), "21000")
		d.expectError(plainQuery("SELECT count(*) FROM city WHERE city IN (SELECT repeat(uid::text, 200) FROM sport)", "n bigint"), "54000", "16 MiB")
	})
	t.Run("on_shards", func(*testing.T) {
		for _, sql := range localQueries {
			d.expect("SELECT sum(n) FROM ("+onShards(sql, "n bigint")+") p", source.ask("SELECT sum(n) FROM ("+sql+") p (n)"))
		}
		for _, sql := range otherQueries {
			d.expectError(onShards(sql, "n bigint"), "0A000", "depends on the users of other shards")
		}
		d.expectError(onShards("COPY city TO STDOUT", "status text"), "0A000", "STDOUT")
		d.expectError(onShards("COPY city FROM STDIN", "status text"), "0A000", "STDIN")
		for _, sql := range localWrites {
			d.ask(onShards(sql, "status text"))
			source.ask(sql)
		}
		const sums = "SELECT count(*), sum(n) FROM known"
		d.expect(plainQuery(sums, "users bigint, n numeric"), source.ask(sums))
	})
	t.Run("other schema", func(*testing.T) {
		c.shards[1].ask("ALTER TABLE known SET (user_key = '')")
		d.expectError(plainQuery("SELECT count(*) FROM known", "n bigint"), "55000", "shard 1", "same schema")
	})
}

func TestCoordinatorsSettingsChangeNoAnswer(t *testing.T) {
	c := newCluster(t, `CREATE TYPE "größe" AS ENUM ('klein', 'groß'); CREATE TABLE "städte" (uid int, name text, size "größe", day date, share float8)`)
	c.load(`"städte"`, "uid,name,size,day,share\n1,Århus,groß,2025-02-03,0.1\n2,€uro,klein,2025-03-02,0.2\n1048576,bern,klein,2025-03-02,0\n1048577,Zürich,klein,,0\n").succeeds()
	for _, options := range []string{"", " ENCODING 'LATIN1'" + server.InByteOrder, " ENCODING 'WIN1252'" + server.InByteOrder} {
		c.coordinator = newDatabaseWith(t, postgres, options)
		c.init().succeeds()
		d := c.coordinator
		d.ask(`SET client_encoding = 'UTF8'; SET DateStyle = 'German, DMY'; SET extra_float_digits = -10; SET TimeZone = 'Asia/Tokyo';
			SET standard_conforming_strings = off; SET search_path = public, pg_catalog; SET array_nulls = off`)
		d.expect(throughView(`SELECT min(name) AS "frühest", count(DISTINCT name), max(size), max(length(name)) AS width FROM "städte"`), "Zürich|4|groß|6")
		d.expect(`SELECT "frühest" < 'a' FROM saved`, "t")
		d.expect(throughView(`SELECT name FROM "städte" GROUP BY 1 HAVING name < 'Ø' AND name NOT LIKE '%x' ORDER BY 1`), "Zürich bern Århus")
		d.expect(throughView(`SELECT size, count(*) FROM "städte" GROUP BY 1 ORDER BY 1`), "klein|3 groß|1")
		d.expect(throughView(`SELECT uid, day FROM "städte" WHERE day = '02/03/2025' AND day = (SELECT max(day) FROM "städte") ORDER BY 1`), "2|02.03.2025 1048576|02.03.2025")
		d.expect(`SELECT total = 0.1::float8 + 0.2, a[2] IS NULL FROM (`+plainQuery(`SELECT sum(share), ARRAY['a', NULL] FROM "städte"`, "total float8, a text[]")+") q", "t|t")
		d.expect(onShards(`SELECT name, size FROM "städte" WHERE name = 'Zürich' AND '03/02/2025'::date = '2025-02-03'`, `name text, size "größe"`), "Zürich|klein")
		d.expect(plainQuery("SELECT '2025-01-01 20:00+00'::timestamptz::date::text", "day text"), "2025-01-02")
		d.expectError(plainQuery(`TABLE "öde"`, "n int"), "42P01", "öde")
		d.expect("SELECT at = now() FROM ("+plainQuery(`SELECT DISTINCT now() FROM "städte"`, "at timestamptz")+") q", "t")
		d.expect("SELECT at = now() FROM ("+onShards("SELECT 'now'::timestamptz", "at timestamptz")+") q", "t t")
		d.expect("SET DateStyle = 'ISO, YMD'; "+plainQuery(`SELECT max(day) FROM "städte" WHERE day < '25/03/01'`, "day date"), "2025-02-03")
	}
	c.shards[0].expectError("SET pgvenn.now = '2001-01-01'", "22023", "within a minute")
	c.coordinator = newDatabaseWith(t, postgres, " ENCODING 'EUC_JP'"+server.InByteOrder)
	c.init().fails("encoding")
}

func (c *cluster) connections() int64 {
	return c.wires[0].connections.Load() + c.wires[1].connections.Load()
}

func TestConnectionsAreKeptForOneRole(t *testing.T) {
	c := newCluster(t, "")
	c.load("t", twoAndThree).succeeds()
	c.init().succeeds()
	d := c.coordinator
	count := plainQuery("SELECT count(*) FROM t", "n bigint")
	d.expect(count, "5")
	opened := c.connections()
	d.ask(onShards("SET search_path = ''", "status text"))
	d.ask(onShards("BEGIN", "status text"))
	c.shards[0].ask("DELETE FROM t")
	d.expect(count, c.shards[1].ask("SELECT count(*) FROM t"))
	if c.connections() != opened {
		t.Errorf("%d connections were opened again", c.connections()-opened)
	}

	visitor := "visitor_" + d.name // Roles outlive the test.
	d.ask(fmt.Sprintf(`CREATE ROLE %[1]s; GRANT USAGE ON SCHEMA pgvenn TO %[1]s;
		CREATE FUNCTION counted() RETURNS bigint SECURITY DEFINER LANGUAGE sql AS $f$ %s $f$`, visitor, count))
	d.expectError("SET ROLE "+visitor+"; "+count, "42", "shard 0")
	d.ask(count)
	opened = c.connections()
	d.ask("SET SESSION AUTHORIZATION " + visitor + "; SELECT counted()")
	if c.connections() == opened {
		t.Error("a SECURITY DEFINER function has used connections that it found open")
	}
	d.expect("SELECT pgvenn.dblink_get_connections()", "NULL")
}

func TestStepsShowNothingThatARoleMayNotRead(t *testing.T) {
	c := newCluster(t, "")
	c.init().succeeds()
	shard := c.shards[0]
	reader := "reader_" + shard.name
	shard.ask(fmt.Sprintf(`CREATE TABLE people (uid int, city text, email text); INSERT INTO people VALUES (1, 'Oslo', 'ann@example.com');
		CREATE TABLE regions (city text, secret text); INSERT INTO regions VALUES ('Oslo', 'hush');
		CREATE VIEW cities AS SELECT uid, city FROM people;
		CREATE VIEW addresses AS SELECT count(DISTINCT email) AS n FROM people;
		CREATE VIEW sorted AS SELECT uid FROM people ORDER BY email;
		CREATE ROLE %[1]s; GRANT SELECT ON cities, addresses, sorted TO %[1]s; GRANT SELECT (city) ON regions TO %[1]s; SET ROLE %[1]s`, reader))
	firstStep := func(sql string) string {
		return "SELECT statement FROM pgvenn.split(" + sqlfn.QuoteLiteral(sql) + ") WHERE step = 1"
	}
	shard.expect(shard.ask(firstStep("SELECT city, count(*) FROM cities GROUP BY 1")), "Oslo|1")
	shard.expect(shard.ask(firstStep("SELECT uid FROM cities JOIN (regions a JOIN regions b ON random() < 2) ON a.city = cities.city")), "Oslo|NULL|NULL|Oslo|NULL|NULL")
	shard.expectError(firstStep("TABLE addresses"), "0A000", "may not read")
	shard.expectError(firstStep("TABLE sorted"), "0A000", "may not read")
	shard.expectError("SELECT * FROM pgvenn.step('TABLE addresses', 1, '', '{}')", "0A000", "may not read")
	shard.expectError(firstStep("SELECT email FROM people"), "42501")
	shard.expectError("SELECT * FROM pgvenn.step('SELECT secret FROM regions', 1, '', '{}')", "42501")
}
