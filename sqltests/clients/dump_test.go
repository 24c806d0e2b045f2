package clients

import (
	"net"
	"path/filepath"
	"regexp"
	"testing"

	"pgvenn/internal/testserver"
)

const viewContents = `TABLE whole ORDER BY 1; TABLE named; TABLE nested; SELECT count(*), sum(uid) FROM audience;
	SELECT count(*), sum(uid) FROM saved; SELECT nextval('"Sales".ticket');`

// unstable matches what differs between equal databases: a random key, and the text of the views that were changed.
var unstable = regexp.MustCompile(`(?m)^\\(un)?restrict .*$|(?s:^CREATE VIEW public\.(whole|named|nested) AS.*?;$)`)

func (d database) dump(t *testing.T, options ...string) string {
	t.Helper()
	return run(t, "", filepath.Join(postgresBin, "pg_dump"), append(options, "-d", d.url())...)
}

// expectCopyOf compares two PostgreSQL databases.
func (d database) expectCopyOf(t *testing.T, original database) {
	t.Helper()
	expectSame(t, unstable.ReplaceAllString(original.dump(t), ""), unstable.ReplaceAllString(d.dump(t), ""))
	expectSame(t, original.psql(t, viewContents), d.psql(t, viewContents))
}

func TestDumpRestoresIntoPostgreSQL(t *testing.T) {
	restored := newPostgres(t)
	run(t, newPgvenn(t).filled(t).dump(t, "--format=custom"), filepath.Join(postgresBin, "pg_restore"), "-e", "-d", restored.url())
	restored.expectCopyOf(t, newPostgres(t).filled(t))
}

func TestDumpOfPostgreSQLComesAndGoes(t *testing.T) {
	original, pgvenn, restored := newPostgres(t).filled(t), newPgvenn(t), newPostgres(t)
	pgvenn.psql(t, original.dump(t))
	pgvenn.requireSetPlan(t, "SELECT tag3, count(*) FROM audience JOIN tag_3 USING (uid) GROUP BY 1")
	restored.psql(t, pgvenn.dump(t))
	restored.expectCopyOf(t, original)
}

func TestDumpNamesWhatPostgreSQLCanFind(t *testing.T) {
	pgvenn, restored := newPgvenn(t), newPostgres(t)
	pgvenn.psql(t, `CREATE TABLE sets (tag text, users roaringbitmap);
		INSERT INTO sets VALUES ('a', ARRAY[1]);
		CREATE VIEW sizes AS SELECT public.sets.tag, public.sets.* IS NULL AS absent, rb_cardinality(users::roaringbitmap) FROM public.sets;
		ALTER TABLE sets RENAME TO tag_sets;`)
	// These two stand in for the extension.
	restored.psql(t, `CREATE DOMAIN roaringbitmap AS bytea;
		CREATE FUNCTION rb_cardinality(roaringbitmap) RETURNS bigint RETURN 1;`)
	restored.psql(t, pgvenn.dump(t))
	expectSame(t, pgvenn.psql(t, "TABLE sizes; TABLE tag_sets"), restored.psql(t, "TABLE sizes; TABLE tag_sets"))
}

func TestDumpOfAForeignTableRestores(t *testing.T) {
	dir := t.TempDir()
	start := func() database {
		_, port, _ := net.SplitHostPort(testserver.StartOn(t, t.TempDir(), dir))
		return newDatabase(t, port)
	}
	original, restored := start(), start()
	original.psql(t, "CREATE FOREIGN TABLE f (n int) SERVER files OPTIONS (url '"+dir+"/', format 'csv'); INSERT INTO f VALUES (7)")
	restored.psql(t, original.dump(t))
	expectSame(t, original.psql(t, "TABLE f"), restored.psql(t, "TABLE f"))
}
