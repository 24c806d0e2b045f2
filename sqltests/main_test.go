package sqltests

import (
	"sync"
	"testing"

	"pgvenn/internal/testserver"
	"pgvenn/sqltests/internal/client"
	"pgvenn/sqltests/internal/server"
)

// The tests share one PostgreSQL, started by the first that needs it.
var (
	sharedPostgres *server.Server
	startPostgres  = sync.OnceValue(func() (err error) {
		sharedPostgres, err = server.StartPostgres("jit=off", "autovacuum=off", "synchronous_commit=off")
		return err
	})
)

func TestMain(m *testing.M) {
	server.RunTests(m, func() []*server.Server { return []*server.Server{sharedPostgres} })
}

// emptyPostgres returns PostgreSQL with a new database postgres, like that of a new pgvenn.
func emptyPostgres(t *testing.T) *server.Server {
	t.Helper()
	server.Require(t, startPostgres())
	admin, err := client.Connect(t.Context(), sharedPostgres.URL("template1"))
	must(t, err)
	defer admin.Close()
	must(t, admin.Exec(t.Context(), "DROP DATABASE postgres WITH (FORCE)"))
	must(t, admin.Exec(t.Context(), "CREATE DATABASE postgres TEMPLATE template0"))
	return sharedPostgres
}

// emptyPgvenn starts a pgvenn in this process, for as long as the test.
func emptyPgvenn(t *testing.T) (url string) {
	t.Helper()
	return pgvennURL(testserver.Start(t))
}

func pgvennURL(address string) string {
	return "postgres://postgres@" + address + "/postgres?sslmode=disable"
}

func connect(t *testing.T, url string) *client.Conn {
	t.Helper()
	conn, err := client.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
