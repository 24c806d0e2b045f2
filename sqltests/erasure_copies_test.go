package sqltests

import (
	"os"
	"testing"

	"pgvenn/internal/testserver"
)

// The answers here follow from the rule in docs/audiences.md. Each case erases user 1, whose address is 1@a.org.
const peopleAndFriends = `
	CREATE TABLE people (uid int PRIMARY KEY, email text, city text, friend int, income int, interests text[]);
	INSERT INTO people SELECT n, n || '@a.org', 'Oslo', n % 4 + 1, 10 * n, ARRAY['golf', 'no' || n % 2] FROM generate_series(1, 4) n;
	CREATE TABLE orders AS SELECT uid, income + 1 AS total, '2020-01-01 12:00+00'::timestamptz + uid % 2 * interval '1 day' AS at FROM people;
	CREATE TABLE gifts (buyer int REFERENCES people, note text);
	INSERT INTO gifts SELECT uid, email FROM people;
	CREATE TABLE homes WITH (user_key = 'home', entity = 'home') AS SELECT 1 AS home, 'Oslo' AS city;
	CREATE VIEW friends AS SELECT a.uid, b.email FROM people a JOIN people b ON b.uid = a.friend;
	CREATE FUNCTION email_of(who int) RETURNS text LANGUAGE sql STABLE AS 'SELECT email FROM people WHERE uid = who';
	CREATE MATERIALIZED VIEW pairs AS SELECT a.uid, b.uid AS friend, b.email FROM people a JOIN people b ON b.uid = a.friend;
	CREATE MATERIALIZED VIEW by_email WITH (entity = 'user') AS SELECT email, rb_build_agg(uid) AS users FROM people GROUP BY 1;
	CREATE MATERIALIZED VIEW by_city WITH (entity = 'user') AS SELECT city, rb_build_agg(uid) AS users FROM people GROUP BY 1`

var unprovenAudiences = []string{
	// A friend's columns, however they are reached.
	"WITH c AS MATERIALIZED (TABLE people) SELECT a.uid, b.email FROM c a JOIN c b ON b.uid = a.friend",
	"SELECT a.uid, b.email FROM people a JOIN people b ON b.uid BETWEEN a.friend AND a.friend",
	"SELECT a.uid, b.email FROM people a JOIN people b ON b.uid = a.uid + 1",
	"SELECT a.uid, b.email FROM people a JOIN people b ON b.uid = a.uid OR b.uid = a.friend",
	"SELECT a.uid, b.email FROM people a JOIN people b USING (city)",
	"SELECT a.uid, b.email FROM people a, people b",
	"SELECT a.uid, a.friend, b.email FROM people a JOIN people b ON b.uid = a.friend",
	"SELECT * FROM friends",
	"SELECT uid, email_of(friend) FROM people",
	"SELECT uid, f.email FROM people p, LATERAL (SELECT email FROM people WHERE uid > p.uid LIMIT 1) f",
	"SELECT uid, ARRAY(SELECT email FROM people r WHERE r.friend = p.uid) FROM people p",
	"SELECT a.uid, CASE WHEN b.income > 20 THEN 'rich' END FROM people a JOIN people b ON b.uid = a.friend",
	"SELECT a.uid, array_append(a.interests, b.email) FROM people a JOIN people b ON b.uid = a.friend",
	"SELECT a.uid, to_jsonb(b) FROM people a JOIN people b ON b.uid = a.friend",
	"SELECT DISTINCT a.uid, b.city FROM people a JOIN people b ON b.uid = a.friend",
	"SELECT a.uid, max(b.income) FROM people a JOIN people b ON b.friend = a.uid GROUP BY 1",
	"SELECT a.uid, sum(o.total) FROM people a JOIN orders o ON o.uid = a.friend GROUP BY 1",
	"SELECT uid, (SELECT sum(total) FROM orders o WHERE o.uid = p.friend) FROM people p",
	"SELECT a.uid, sum(o.total) FILTER (WHERE o.uid = a.friend) FROM people a, orders o GROUP BY 1",
	"SELECT a.uid, sum(CASE WHEN o.uid = a.friend THEN o.total ELSE 0 END) FROM people a, orders o GROUP BY 1",
	"SELECT uid, email FROM people UNION ALL SELECT friend, email FROM people",
	`WITH RECURSIVE r AS (SELECT uid, friend, email FROM people UNION SELECT p.uid, p.friend, r.email FROM r JOIN people p ON p.uid = r.friend)
		SELECT uid, email FROM r`,
	`WITH RECURSIVE r (uid, a, b, c) AS (SELECT uid, '', '', '' FROM people UNION SELECT r.uid, b, c, p.email FROM r, people p WHERE p.uid = 1)
		SELECT uid, a FROM r`,
	// Another row of a window.
	"SELECT uid, lag(email) OVER (ORDER BY uid) FROM people",
	"SELECT uid, first_value(income) OVER (PARTITION BY city ORDER BY uid) FROM people",
	"SELECT uid, sum(income) OVER (ORDER BY uid ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING) FROM people",
	"SELECT lead(uid) OVER (ORDER BY uid) AS uid, email FROM people",
	// An id that may be missing or changed.
	"SELECT o.uid, p.email FROM people p LEFT JOIN orders o ON o.uid = p.uid AND o.total > 20",
	"SELECT p.uid, o.total FROM people p FULL JOIN orders o ON o.uid = p.uid",
	"SELECT l.uid, p.email FROM people p LEFT JOIN LATERAL (SELECT p.uid WHERE p.uid > 1) l ON true",
	"SELECT nullif(uid, 1) AS uid, email FROM people",
	"SELECT uid, email FROM people GROUP BY GROUPING SETS (uid, email)",
	"SELECT (uid::text)::varchar(1) AS uid, email FROM people",
	"SELECT uid FROM people UNION SELECT income FROM people",
	// Groups that may be one person.
	"SELECT email, count(*) FROM people GROUP BY 1",
	"SELECT DISTINCT city, friend FROM people",
	"SELECT md5(email), count(*) FROM people GROUP BY 1",
	"SELECT sum(total) FROM orders GROUP BY uid",
	"SELECT sum(income) FROM people GROUP BY email",
	"SELECT sum(income) FROM people WHERE uid = 1",
	"SELECT sum(income) FILTER (WHERE uid = 1) FROM people",
	"SELECT city, min(email) FROM people GROUP BY 1",
	"SELECT length(email), sum(income) FROM people GROUP BY email",
	"SELECT avg(income) OVER (PARTITION BY email) FROM people",
	"SELECT city, friend % 4, count(*) FROM people JOIN orders USING (uid) GROUP BY 1, 2",
	"SELECT spent, count(*) FROM (SELECT max(total) AS spent FROM orders GROUP BY uid) s GROUP BY 1",
	"SELECT DISTINCT sum(income) FROM people GROUP BY email",
	"SELECT total / 10, sum(total) FROM orders GROUP BY 1",
	"SELECT shop.name, sum(total) FROM orders JOIN (VALUES (11, 'a'), (21, 'b')) shop (total, name) USING (total) GROUP BY 1",
	// Conditions that choose one person, though not by a unique column.
	"SELECT avg(income) FROM people WHERE email = '1@a.org'",
	"SELECT avg(income), now() FROM people WHERE upper(email) LIKE '1@%'",
	"SELECT avg(income) FILTER (WHERE email < '2'), avg(income) AS everyone FROM people",
	"SELECT city, sum(CASE WHEN email = '1@a.org' THEN income ELSE 0 END) FROM people GROUP BY 1",
	"SELECT sum(income * (email = '1@a.org')::int) FROM people",
	"SELECT coalesce(sum(income), 0) FROM people WHERE email = '1@a.org'",
	"SELECT coalesce(sum(income), -1) FROM people WHERE email = '1@a.org'",
	"SELECT concat('about ', avg(income)) FROM people WHERE email = '1@a.org'",
	"SELECT max(total) FROM orders WHERE uid IN (SELECT buyer FROM gifts WHERE note = '1@a.org')",
	"SELECT sum(total) FROM orders JOIN people USING (uid) WHERE email = '1@a.org'",
	"SELECT avg(income) FROM people WHERE email = '1@a.org' UNION ALL SELECT avg(income) FROM people",
	"SELECT who, (SELECT avg(income) FROM people WHERE email = who) FROM (VALUES ('1@a.org'), ('2@a.org')) v (who)",
	"SELECT DISTINCT city FROM people WHERE email = '1@a.org'",
	"SELECT city FROM people GROUP BY city, email HAVING email = '1@a.org'",
	"SELECT uid, (SELECT avg(income) FROM people WHERE email = '1@a.org') FROM people",
	"SELECT uid, (SELECT avg(income) FROM people f WHERE f.email = p.friend || '@a.org') FROM people p",
	"SELECT avg(income) FROM people WHERE random() < 2",
	"SELECT coalesce(avg(income) FILTER (WHERE email = '1@a.org'), avg(income)) FROM people",
	"SELECT sum(coalesce(a, -1)) FROM (SELECT avg(income) AS a FROM people WHERE email = '1@a.org') s",
	"SELECT array_agg(a) FROM (SELECT avg(income) AS a FROM people WHERE email = '1@a.org') s",
	"SELECT to_json(s) FROM (SELECT avg(income) FROM people WHERE email = '1@a.org') s",
	"SELECT ARRAY(SELECT avg(income) FROM people WHERE email = '1@a.org')",
	`SELECT uid, a FROM people JOIN (SELECT 2 AS k, avg(income) AS a FROM people WHERE email = '1@a.org'
		UNION ALL SELECT 3, avg(income) FROM people) s ON k = uid`,
	// One row's value, in a group that others share.
	"SELECT city, min(income), avg(income) FROM people GROUP BY 1",
	"SELECT min(income) + 1 FROM people",
	"SELECT max(-income) FROM people",
	"SELECT max(income) - min(income) FROM people",
	"SELECT mode() WITHIN GROUP (ORDER BY income) FROM people",
	"SELECT percentile_disc(0.1) WITHIN GROUP (ORDER BY income) FROM people",
	"SELECT percentile_disc(ARRAY[0.1, 0.9]) WITHIN GROUP (ORDER BY income) FROM people",
	"SELECT min(spent) FROM (SELECT sum(total) AS spent FROM orders GROUP BY uid) s",
	"SELECT min(m) FROM (SELECT city, min(income) AS m FROM people GROUP BY 1) s",
	"SELECT 'least', min(income) FROM people UNION ALL SELECT 'mean', avg(income) FROM people",
	"SELECT uid, min(income) OVER () FROM people",
	"SELECT uid, (SELECT min(total) FROM orders) FROM people",
	"SELECT city, array_agg(income), string_agg(email, ',') FROM people GROUP BY 1",
	// Audiences on audiences, other entities, and statistics.
	"SELECT uid, email FROM pairs",
	"SELECT email FROM by_email",
	"SELECT h.home, p.email FROM homes h JOIN people p ON p.city = h.city",
	"SELECT top_values FROM pgvenn.tags",
	"SELECT histogram_bounds FROM pg_stats WHERE tablename = 'people'",
	"SELECT value FROM pgvenn.profile('pairs')",
}

var provenAudiences = []string{
	"SELECT uid FROM people INTERSECT SELECT uid FROM orders EXCEPT SELECT 5",
	"SELECT uid AS who, email FROM people UNION SELECT uid, total::text FROM orders",
	"SELECT o.uid, p.email, o.total FROM people p JOIN orders o ON o.uid = p.uid",
	"SELECT uid, email, total FROM people LEFT JOIN orders USING (uid)",
	"SELECT uid, email, total FROM people RIGHT JOIN orders USING (uid)",
	"SELECT uid, email, a.total, b.total AS again FROM people FULL JOIN orders a USING (uid) FULL JOIN orders b USING (uid)",
	"SELECT p.uid::text, email, total FROM people p, orders o WHERE o.uid::bigint = p.uid",
	"WITH c AS (TABLE people) SELECT a.uid, b.email FROM c a JOIN c b USING (uid)",
	"SELECT p.uid, email, sum(total), max(total), array_agg(total) FROM people p JOIN orders o USING (uid) GROUP BY 1, 2",
	"SELECT p.uid, email, count(*) FROM people p JOIN orders o USING (uid) GROUP BY 1",
	"SELECT uid, email_of(uid), (SELECT max(total) FROM orders o WHERE o.uid = p.uid) FROM people p",
	"SELECT uid, l.total FROM people p LEFT JOIN LATERAL (SELECT total FROM orders WHERE uid = p.uid ORDER BY 1 LIMIT 1) l ON true",
	"SELECT uid, lag(total) OVER (PARTITION BY uid ORDER BY total), ntile(2) OVER (ORDER BY total), total / sum(total) OVER () AS share FROM orders",
	"SELECT uid, (SELECT max(total) FROM orders) - max(total) AS gap FROM orders GROUP BY 1",
	"SELECT DISTINCT ON (uid) uid, total, uid IN (SELECT friend FROM people) AS liked FROM orders ORDER BY uid, total",
	"SELECT uid, unnest(interests), email FROM people",
	"WITH RECURSIVE r AS (SELECT uid, email, 1 AS n FROM people UNION ALL SELECT uid, email, n + 1 FROM r WHERE n < 3) TABLE r",
	"SELECT uid, lag(uid) OVER (ORDER BY uid) FROM people",
	"SELECT buyer, note FROM gifts",
	"SELECT uid, friend, email FROM pairs",
	"SELECT city, count(*), avg(income), max(income) FROM people GROUP BY 1",
	"SELECT city, sum(total) FROM people JOIN orders USING (uid) GROUP BY ROLLUP (city)",
	"SELECT interest, count(*) FROM people, unnest(interests) interest GROUP BY 1",
	"SELECT city, rb_cardinality(users) FROM by_city",
	"SELECT city, rb_iterate(users) AS uid FROM by_city",
	"SELECT home FROM homes JOIN people USING (city)",
	"SELECT count(*), sum(income) FROM people",
	"SELECT sum(income) FILTER (WHERE city = 'x'), avg(CASE WHEN city = 'y' THEN income END) FROM people",
	// Reports, whose groups all have other people too.
	"SELECT avg(income), now() FROM people WHERE city = 'Oslo'",
	"SELECT date_trunc('day', at), sum(total) FROM orders GROUP BY 1 ORDER BY 1",
	"SELECT at::date, coalesce(sum(total), 0), rank() OVER (ORDER BY sum(total)) FROM orders WHERE at < now() GROUP BY 1",
	"SELECT day, sum(total) FROM generate_series('2020-01-01'::timestamptz, '2020-01-04', '1 day') day LEFT JOIN orders ON at::date = day GROUP BY 1",
	"SELECT city, at, count(*) FROM people JOIN orders USING (uid) GROUP BY 1, 2",
	"SELECT city, at, avg(total) FROM people JOIN orders USING (uid) GROUP BY CUBE (1, 2)",
	"SELECT spent / 100, count(*), avg(spent) FROM (SELECT sum(total) AS spent FROM orders GROUP BY uid) s GROUP BY 1",
	"SELECT income / 100, count(*) FROM people GROUP BY 1",
	"SELECT at, sum(total) FROM orders GROUP BY 1 HAVING count(*) > 1 ORDER BY 2 LIMIT 1",
	"SELECT 'rich', avg(income) FROM people WHERE income > 20 UNION ALL SELECT 'all', avg(income) FROM people",
	"SELECT uid, income - avg(income) OVER (PARTITION BY city) FROM people WHERE city = 'Oslo'",
	"SELECT city, min(at), max(at)::date AS last, max(total) FROM people JOIN orders USING (uid) GROUP BY ROLLUP (1)",
	"SELECT max(income) + 1, min(income)::float / sum(income) AS share FROM people",
	"SELECT max(total * 2) FROM orders WHERE at < now()",
	"SELECT uid, max(income) OVER (), income - min(income) OVER () AS above FROM people",
}

var provenBitmaps = []string{
	"SELECT city, rb_build_agg(uid) FILTER (WHERE income < 30) FROM people GROUP BY 1",
	"SELECT upper(email), rb_build_agg(o.uid), sum(income) FROM people JOIN orders o USING (uid) GROUP BY 1",
	"SELECT rb_build_agg(CASE WHEN income < 30 THEN uid END) FROM people",
	"SELECT rb_remove(rb_or_agg(users), 3) FROM by_city",
}

var unprovenBitmaps = []string{
	"SELECT email, rb_build_agg(uid) FILTER (WHERE income > 20) FROM people GROUP BY 1",
	"SELECT b.email, rb_build_agg(a.uid) FROM people a JOIN people b ON b.uid = a.friend GROUP BY 1",
	"SELECT rb_shiftright(users, 100) FROM by_city",
}

func TestErasureNeedsProofForAudiences(t *testing.T) {
	url := emptyPgvenn(t)
	newTalk(t, url).do(peopleAndFriends)
	run := func(name, create string, test func(s talk)) {
		t.Run(name, func(t *testing.T) {
			s := newTalk(t, url)
			defer s.do("ROLLBACK")
			s.do("BEGIN; " + create)
			test(s)
		})
	}
	const create = "CREATE MATERIALIZED VIEW a AS "
	const declare = "CREATE MATERIALIZED VIEW a WITH (entity = 'user') AS "
	const erase = "SELECT pgvenn.erase_user(1)"
	refuses := func(s talk) { s.want(erase, "55000") }
	erases := func(s talk) {
		s.want(erase, "3")
		s.want("SELECT count(*) FROM a WHERE a::text ILIKE '%1@a.org%'", "0")
	}

	for _, query := range unprovenAudiences {
		run(query, create+query, refuses)
		run("settled "+query, create+query+"; ALTER MATERIALIZED VIEW a SET (entity = 'report')", func(s talk) { s.want(erase, "3") })
	}
	for _, query := range provenAudiences {
		run(query, create+query, erases)
	}
	for _, query := range provenBitmaps {
		run(query, declare+query, erases)
	}
	for _, query := range unprovenBitmaps {
		run(query, declare+query, refuses)
	}

	const replace = "; CREATE OR REPLACE MATERIALIZED VIEW a AS SELECT uid, email FROM people"
	run("an old version", create+"TABLE friends"+replace, refuses)
	run("an old version of a view", create+`TABLE friends; CREATE OR REPLACE VIEW friends AS SELECT uid, email FROM people;
		REFRESH MATERIALIZED VIEW a`, refuses)
	const copyPeople = "CREATE TABLE old AS TABLE people; "
	run("a dropped source without its id", copyPeople+create+"SELECT friend AS uid, email FROM old"+replace+"; DROP TABLE old", refuses)
	run("a dropped source with its id", copyPeople+create+"SELECT uid, email FROM old"+replace+"; DROP TABLE old", erases)
	run("a tag that only an old version has", create+`SELECT city, count(*) FROM people GROUP BY 1;
		UPDATE people SET city = 'Lima' WHERE uid = 1; REFRESH MATERIALIZED VIEW a;
		UPDATE people SET city = 'Oslo'; REFRESH MATERIALIZED VIEW a`, refuses)
	const average = "SELECT avg(income) FROM people"
	const ofOne = " WHERE email = '1@a.org'"
	run("a report on an audience of one", "CREATE MATERIALIZED VIEW one AS SELECT * FROM people"+ofOne+";"+create+"SELECT avg(income) FROM one", refuses)
	run("a report on a replaced audience", "CREATE MATERIALIZED VIEW one AS SELECT * FROM people"+ofOne+";"+create+`SELECT avg(income) FROM one;
		CREATE OR REPLACE MATERIALIZED VIEW one AS TABLE people`, refuses)
	const largest = create + "SELECT city, max(income) FROM people GROUP BY 1;"
	run("a maximum that has been passed", largest+"INSERT INTO people VALUES (5, '', 'Oslo', 2, 50); REFRESH MATERIALIZED VIEW a", erases)
	run("a maximum that only another group has", "UPDATE people SET income = 99 WHERE uid = 1; INSERT INTO people VALUES (5, '', 'Lima', 2, 99);"+largest, refuses)
	run("a maximum that only an old version has", "UPDATE people SET income = 99 WHERE uid = 1;"+largest+
		"UPDATE people SET income = 10 WHERE uid = 1; REFRESH MATERIALIZED VIEW a", refuses)
	const widen = create + average + ofOne + "; CREATE OR REPLACE MATERIALIZED VIEW a AS " + average
	run("an old version of a report", widen, refuses)
	run("a report that has lost that version", widen+"; ALTER MATERIALIZED VIEW a SET (keep_versions = 1)", erases)
	run("a report on a replaced view", "CREATE VIEW v AS "+average+ofOne+";"+create+"TABLE v; CREATE OR REPLACE VIEW v AS "+average, refuses)
	run("a report on a renamed table", create+average+"; ALTER TABLE people RENAME income TO pay; ALTER TABLE people RENAME TO folk", erases)
	const byDay = "SELECT date_trunc('day', at), sum(total) FROM orders"
	run("a report from another time zone", "SET LOCAL TimeZone = 'Asia/Tokyo';"+create+byDay+" GROUP BY 1; SET LOCAL TimeZone = 'America/Lima'", erases)
	run("a day that has left a report", create+"SELECT total / 100, sum(total) FROM orders WHERE at > now() - interval '900 years' GROUP BY 1;"+
		"UPDATE orders SET at = '1000-01-01'; REFRESH MATERIALIZED VIEW a", erases)
	const manyTags = `CREATE TABLE tags AS SELECT 2 AS uid, n AS tag FROM generate_series(1, 100001) n;
		CREATE MATERIALIZED VIEW a AS SELECT DISTINCT tag FROM tags`
	run("as many tags as are looked for", manyTags+" WHERE tag > 1", erases)
	run("one tag more", manyTags, refuses)
	run("an id under another name", create+"SELECT p.uid, g.buyer AS giver FROM people p, gifts g", func(s talk) {
		s.want(erase, "3")
		s.want("SELECT count(*) FROM a WHERE 1 IN (uid, giver)", "0")
	})
}

func TestErasureOfAllInAGroupIsRefused(t *testing.T) {
	url := emptyPgvenn(t)
	a := newTalk(t, url)
	b := newTalk(t, url)
	a.do(peopleAndFriends + "; CREATE MATERIALIZED VIEW a AS SELECT avg(income) FROM people WHERE income < 30")
	a.want("SELECT sum(pgvenn.erase_user(n)) FROM generate_series(1, 2) n", "55000")
	a.want("SELECT count(*) FROM people", "4")

	// A late row of one of them does not pass for somebody else's.
	a.do("DROP MATERIALIZED VIEW pairs, by_city")
	a.do("CREATE TABLE visits AS SELECT uid, income AS spent FROM people; CREATE MATERIALIZED VIEW v AS SELECT avg(spent) FROM visits WHERE spent > 20")
	a.do("BEGIN; SELECT pgvenn.erase_user(3), pgvenn.erase_user(4)")
	b.do("INSERT INTO visits VALUES (3, 50)")
	a.want("COMMIT", "55000")
	a.do("DROP TABLE visits CASCADE")

	// Neither eraser sees the other's work before it commits.
	a.do("BEGIN; SELECT pgvenn.erase_user(1)")
	b.want("SELECT pgvenn.erase_user(2)", "3")
	a.want("COMMIT", "55000")
	a.want("SELECT sum(pgvenn.erase_user(n)) FROM generate_series(3, 4) n", "6")
	a.want("SELECT uid FROM people", "1")
}

// Format 2 did not record where an audience's columns come from.
func TestErasureTracesAudiencesOfFormat2(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("formats/audiences/data")))
	s := newTalk(t, pgvennURL(testserver.StartOn(t, dir)))
	const erase = "SELECT pgvenn.erase_user(1)"
	s.want(erase, "55000")

	// The version that has the friends' addresses is kept.
	s.do("CREATE OR REPLACE MATERIALIZED VIEW friends AS SELECT uid, email FROM people")
	s.want(erase, "55000")

	s.do("DROP MATERIALIZED VIEW friends")
	s.want(erase, "1")
	s.want("SELECT email FROM pairs UNION SELECT email FROM contacts ORDER BY 1", "2@a.org 3@a.org 4@a.org")
}
