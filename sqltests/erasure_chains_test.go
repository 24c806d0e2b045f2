package sqltests

import (
	"regexp"
	"strings"
	"testing"
)

// The answers here follow from the rule in docs/audiences.md. Each case erases user 3, whose age of 77 is nobody else's.
const peopleAndReports = `
	CREATE TABLE people (uid int PRIMARY KEY, email text, city text, age int);
	INSERT INTO people VALUES (1, 'e1', 'Oslo', 20), (2, 'e2', 'Oslo', 30), (3, 'e3', 'Lima', 77), (4, 'e4', 'Rome', 40);
	CREATE TABLE cities AS SELECT city, 1 AS n FROM people GROUP BY 1;
	CREATE MATERIALIZED VIEW one WITH (keep_versions = 1) AS SELECT avg(age) AS a FROM people WHERE email = 'e3';
	CREATE MATERIALIZED VIEW by_city WITH (keep_versions = 1) AS SELECT city, avg(age) AS a FROM people GROUP BY 1;
	CREATE MATERIALIZED VIEW list WITH (keep_versions = 1) AS SELECT uid, (SELECT avg(age) FROM people WHERE email = 'e3') AS a FROM people;
	CREATE VIEW v AS SELECT a FROM one;
	CREATE FUNCTION f() RETURNS numeric LANGUAGE sql STABLE AS 'SELECT a FROM one'`

const (
	eraseThree  = "SELECT pgvenn.erase_user(3)"
	deleteThree = `DELETE FROM people WHERE uid = 3;
		REFRESH MATERIALIZED VIEW one; REFRESH MATERIALIZED VIEW by_city; REFRESH MATERIALIZED VIEW list`
)

// rolledBack runs a subtest in a transaction of its own.
func rolledBack(t *testing.T, url, name string, test func(s talk)) {
	t.Run(name, func(t *testing.T) {
		s := newTalk(t, url)
		defer s.do("ROLLBACK")
		s.do("BEGIN")
		test(s)
	})
}

// refusalOf returns the statements that a refusal offers if its doubts are about people, and if not.
func (s talk) refusalOf(erase string) (ifPeople, ifNot string) {
	s.Helper()
	s.do("SAVEPOINT attempt")
	defer s.do("ROLLBACK TO attempt")
	refusal := s.last(erase).Err
	if refusal == nil || refusal.Code != "55000" {
		s.Fatalf("%s: got %v, want 55000", erase, refusal)
	}
	for _, cures := range regexp.MustCompile(`about people: (.*)\n  If not: (.*)`).FindAllStringSubmatch(refusal.Detail, -1) {
		ifPeople += cures[1]
		ifNot += cures[2]
	}
	return strings.ReplaceAll(ifPeople, "DELETE the user's rows from the tables, then", "DELETE FROM people WHERE uid = 3;"), ifNot
}

// cure does what a refusal says about people.
func (s talk) cure() {
	s.Helper()
	statements, _ := s.refusalOf(eraseThree)
	s.do(statements)
}

func TestErasureFollowsCopiesOfReports(t *testing.T) {
	url := emptyPgvenn(t)
	newTalk(t, url).do(peopleAndReports)
	for _, query := range []string{
		"SELECT a FROM one",
		"SELECT a FROM v",
		"SELECT f()",
		"SELECT a * 2 + 1 FROM one",
		"SELECT coalesce(a, -1) FROM one",
		"SELECT a, random() FROM one",
		"SELECT sum(coalesce(a, -1)) FROM one",
		"SELECT round(a), count(*) FROM one GROUP BY 1",
		"SELECT to_json(one) FROM one",
		"SELECT city, a FROM by_city",
		"SELECT a FROM by_city ORDER BY a DESC LIMIT 1",
		"SELECT max(a) FROM by_city",
		"SELECT sum(a) FROM by_city",
		"SELECT upper(city), a * n FROM by_city JOIN cities USING (city)",
		"SELECT a FROM one UNION ALL SELECT a FROM by_city",
		"SELECT uid, a FROM people, one",
		"SELECT uid, age - a FROM people, one",
		"SELECT uid, a FROM list",
		"SELECT avg(coalesce(a, 1)) FROM list",
	} {
		create := "CREATE MATERIALIZED VIEW c AS " + query + ";"
		rolledBack(t, url, query, func(s talk) {
			s.do(create + deleteThree)
			s.refusalOf(eraseThree)
			s.do("REFRESH MATERIALIZED VIEW c")
			s.cure()
			s.want(eraseThree, "0")
		})
		rolledBack(t, url, "declared "+query, func(s talk) {
			s.do(create + deleteThree)
			_, ifNot := s.refusalOf(eraseThree)
			s.do(ifNot)
			s.want(eraseThree, "0")
		})
	}

	const copyOne = "CREATE MATERIALIZED VIEW c AS TABLE one;"
	rolledBack(t, url, "a chain", func(s talk) {
		s.do(copyOne + "CREATE MATERIALIZED VIEW d AS SELECT a + 1 AS b FROM c; CREATE MATERIALIZED VIEW e AS SELECT sum(b) FROM d;" + deleteThree)
		for range 3 {
			s.cure()
		}
		s.want(eraseThree, "0")
		s.want("SELECT count(sum) FROM e", "0")
	})
	for name, change := range map[string]string{
		"a replaced report":                  "CREATE OR REPLACE MATERIALIZED VIEW one AS SELECT avg(age) AS a FROM people",
		"a replaced copy":                    "CREATE OR REPLACE MATERIALIZED VIEW c AS SELECT avg(n) AS a FROM cities",
		"a report that is out of service":    "REFRESH MATERIALIZED VIEW one WITH NO DATA; REFRESH MATERIALIZED VIEW one",
		"a copy that is out of service":      "REFRESH MATERIALIZED VIEW c WITH NO DATA",
		"a report that has been renamed too": "ALTER MATERIALIZED VIEW one RENAME a TO b",
	} {
		rolledBack(t, url, name, func(s talk) {
			s.do(copyOne + deleteThree + ";" + change)
			s.cure()
			s.want(eraseThree, "0")
		})
	}
	rolledBack(t, url, "audiences that would vouch for each other", func(s talk) {
		s.do(copyOne + "CREATE MATERIALIZED VIEW d AS TABLE c;" + deleteThree + `;
			CREATE OR REPLACE MATERIALIZED VIEW c AS SELECT 1.0 AS a; CREATE OR REPLACE MATERIALIZED VIEW one AS TABLE d`)
		s.want(eraseThree, "55000")
	})
	for source, replacement := range map[string]string{"one": "SELECT 1.0 AS a", "list": "SELECT uid, 1.0 AS a FROM people"} {
		rolledBack(t, url, "dropped "+source, func(s talk) {
			s.do("CREATE MATERIALIZED VIEW c AS TABLE " + source + "; CREATE OR REPLACE MATERIALIZED VIEW c AS " + replacement + ";" + deleteThree)
			s.do("DROP MATERIALIZED VIEW " + source + " CASCADE")
			s.cure()
			s.want(eraseThree, "0")
		})
	}
}

func TestErasureAcceptsWhatAReportStillHas(t *testing.T) {
	url := emptyPgvenn(t)
	newTalk(t, url).do(`CREATE TABLE people AS SELECT n AS uid, 'Oslo' AS city, 10 * n AS age FROM generate_series(1, 4) n;
		CREATE MATERIALIZED VIEW r AS SELECT city, avg(age) AS a FROM people GROUP BY 1`)
	const grow = "; UPDATE people SET age = age + 1; SELECT pgvenn.refresh('c')"
	for _, setup := range []string{
		"CREATE MATERIALIZED VIEW c AS SELECT upper(city), sum(a) FROM r GROUP BY 1",
		"CREATE MATERIALIZED VIEW c AS SELECT uid, age - a FROM people JOIN r USING (city)",
		"CREATE MATERIALIZED VIEW c WITH (keep_versions = 1) AS SELECT round(a) FROM r" + grow,
		"CREATE MATERIALIZED VIEW c AS SELECT city, a FROM r ORDER BY a LIMIT 3" + grow + grow,
		"CREATE MATERIALIZED VIEW c AS SELECT uid, a FROM people JOIN r USING (city)" + grow,
		"CREATE MATERIALIZED VIEW c AS SELECT upper(city), count(*) FROM r GROUP BY 1; UPDATE people SET age = 1; REFRESH MATERIALIZED VIEW r",
		"ALTER MATERIALIZED VIEW r SET (entity = 'report'); CREATE MATERIALIZED VIEW c AS SELECT sum(a) FROM r" + grow,
		"CREATE MATERIALIZED VIEW l AS SELECT uid, avg(age) OVER () FROM people; CREATE MATERIALIZED VIEW c AS TABLE l",
	} {
		rolledBack(t, url, setup, func(s talk) {
			s.do(setup)
			s.want("SELECT pgvenn.erase_user(3), pgvenn.erase_user(4)", "1 1")
		})
	}
}

func TestErasureFollowsCopiesWhoseSourceHasChanged(t *testing.T) {
	url := emptyPgvenn(t)
	newTalk(t, url).do(`CREATE TABLE people AS SELECT n AS uid, 'e' || n AS email, n % 4 + 1 AS friend FROM generate_series(1, 4) n;
		CREATE TABLE homes WITH (user_key = 'home', entity = 'home') AS SELECT 9 AS home`)
	const accounts = "CREATE TABLE accounts (id int PRIMARY KEY, email text); INSERT INTO accounts SELECT uid, email FROM people;"
	const emails = "CREATE MATERIALIZED VIEW c AS SELECT email FROM accounts;"
	for name, setup := range map[string]string{
		"a row has left an undecided table": accounts + emails + "DELETE FROM accounts WHERE id = 3",
		"a member has left an undecided bitmap": `CREATE TABLE sets AS SELECT rb_build_agg(uid) AS rb FROM people;
			CREATE MATERIALIZED VIEW c AS SELECT rb_iterate(rb) AS who FROM sets; UPDATE sets SET rb = rb_remove(rb, 3)`,
		"an unproven audience has been emptied": `
			CREATE MATERIALIZED VIEW r WITH (keep_versions = 1) AS SELECT a.uid, b.email FROM people a JOIN people b ON b.uid = a.friend;
			CREATE MATERIALIZED VIEW c AS TABLE r; UPDATE people SET friend = NULL; REFRESH MATERIALIZED VIEW r`,
		"both have taken over an entity": `CREATE MATERIALIZED VIEW r AS SELECT home, uid, email FROM homes, people;
			CREATE MATERIALIZED VIEW c AS SELECT home, email FROM r`,
		"a dropped table's key was no id": `CREATE TABLE s WITH (user_key = 'email') AS SELECT email, uid FROM people;
			CREATE MATERIALIZED VIEW c AS SELECT email FROM s; CREATE OR REPLACE MATERIALIZED VIEW c AS SELECT '' AS email; DROP TABLE s`,
	} {
		rolledBack(t, url, name, func(s talk) {
			s.do(setup)
			_, ifNot := s.refusalOf(eraseThree)
			s.do(ifNot)
			s.want(eraseThree, "1")
		})
	}
	const leaves = `CREATE MATERIALIZED VIEW m AS SELECT uid FROM people; DELETE FROM people WHERE uid = 3; REFRESH MATERIALIZED VIEW m;
		CREATE FUNCTION changed() RETURNS SETOF int LANGUAGE sql STABLE AS $$SELECT id FROM pgvenn.changes('m', 1)$$;
		CREATE FUNCTION former() RETURNS SETOF int LANGUAGE sql STABLE AS $$SELECT uid FROM "m@1"$$;`
	for _, function := range []string{"changed()", "former()"} {
		rolledBack(t, url, "ids from "+function, func(s talk) {
			s.do(leaves + "CREATE MATERIALIZED VIEW c AS SELECT who FROM " + function + " who;" + eraseThree)
			s.want("SELECT count(*) FROM c WHERE who = 3", "0")
		})
		rolledBack(t, url, "changed ids from "+function, func(s talk) {
			s.do(leaves + "CREATE MATERIALIZED VIEW c AS SELECT -who FROM " + function + " who")
			s.want(eraseThree, "55000")
		})
	}
	rolledBack(t, url, "an undecided table still has the values", func(s talk) {
		s.do(accounts + "DELETE FROM accounts WHERE id = 3;" + emails + "INSERT INTO accounts VALUES (5, 'e5')")
		s.want(eraseThree, "1")
	})
}

func TestErasureHidesValuesInAnyStoredError(t *testing.T) {
	s := newTalk(t, emptyPgvenn(t))
	s.do(`CREATE TABLE people (uid int, name text, born int);
		CREATE MATERIALIZED VIEW a AS SELECT uid FROM people WHERE name::regclass IS NULL;
		CREATE MATERIALIZED VIEW b AS SELECT uid, make_date(born, 13, 1) FROM people`)
	s.do("INSERT INTO people VALUES (3, 'ann', 1977)")
	s.want("REFRESH MATERIALIZED VIEW a", "42P01")
	s.want("REFRESH MATERIALIZED VIEW b", "22008")
	const quoting = "SELECT count(last_error), count(*) FILTER (WHERE last_error ~ 'ann|1977') FROM pgvenn.audiences"
	s.want(quoting, "2 2")
	s.want(eraseThree, "1")
	s.want(quoting, "2 0")
}

func TestErasureLooksInRejectedRecords(t *testing.T) {
	url := emptyPgvenn(t)
	newTalk(t, url).do("CREATE TABLE t_rejects (key bytea, value bytea, rejected_at timestamptz)")
	for _, record := range []string{`NULL, '{"uid": 3, cut off'`, `NULL, convert_to('{"uid": "\u0033"}', 'UTF8')`, `'\x00000003', NULL`} {
		rolledBack(t, url, record, func(s talk) {
			s.do("INSERT INTO t_rejects VALUES (" + record + ")")
			s.want("SELECT pgvenn.erase_user(33)", "0")
			_, ifNot := s.refusalOf(eraseThree)
			s.do(ifNot)
			s.want(eraseThree, "0")
		})
	}
}
