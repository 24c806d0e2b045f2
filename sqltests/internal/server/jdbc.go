package server

import (
	"cmp"
	"os"
	"os/exec"
	"testing"
)

// JDBCDriver returns the driver's jar, once it has seen that there is a Java to run it.
func JDBCDriver(t testing.TB) string {
	t.Helper()
	jar := cmp.Or(os.Getenv("PGVENN_JDBC_JAR"), "/usr/share/java/postgresql.jar")
	_, noJar := os.Stat(jar)
	_, noJava := exec.LookPath("javac")
	if err := cmp.Or(noJar, noJava); err != nil && os.Getenv("CI") != "true" {
		t.Skipf("a JDK and the JDBC driver are needed: run `make test`, or set PGVENN_JDBC_JAR: %v", err)
	}
	return jar
}
