package clients

import (
	"cmp"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// jdbcDriver returns the driver's jar, once it has seen that there is a Java to run it.
func jdbcDriver(t *testing.T) string {
	t.Helper()
	jar := cmp.Or(os.Getenv("PGVENN_JDBC_JAR"), "/usr/share/java/postgresql.jar")
	_, noJar := os.Stat(jar)
	_, noJava := exec.LookPath("javac")
	if err := cmp.Or(noJar, noJava); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("a JDK and the JDBC driver are needed: run `make test`, or set PGVENN_JDBC_JAR: %v", err)
	}
	return jar
}

func TestJDBCActsAsOnPostgreSQL(t *testing.T) {
	jar := jdbcDriver(t)
	postgres, pgvenn := newPostgres(t).filled(t), newPgvenn(t).filled(t)
	out := run(t, "", "java", "-cp", jar, "testdata/Report.java", postgres.port+"/"+postgres.name, pgvenn.port+"/"+pgvenn.name)
	want, got, _ := strings.Cut(out, "end of report\n")
	expectSame(t, want+"end of report\n", got)
}
