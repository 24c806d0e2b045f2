package clients

import (
	"path/filepath"
	"regexp"
	"testing"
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
