package files

import (
	"crypto/rand"
	"io"
	"strings"
	"sync"
	"testing"

	"pgvenn/internal/filetree"
	"pgvenn/internal/testserver"
	"pgvenn/pgwire"
	"pgvenn/sqltests/internal/client"
	"pgvenn/sqltests/internal/server"
)

// The tests share one MinIO, started by the first that needs it.
var (
	sharedMinIO *server.Server
	startMinIO  = sync.OnceValue(func() (err error) {
		sharedMinIO, err = server.StartMinIO(server.Scratch + "/minio")
		return err
	})
)

func TestMain(m *testing.M) {
	server.RunTests(m, func() []*server.Server { return []*server.Server{sharedMinIO} })
}

// lake is a server, a session on it, and the one folder that it may use. $ in SQL stands for that folder's URL.
type lake struct {
	*testing.T
	address, url string
	conn         *client.Conn
}

func newLake(t *testing.T, url string) *lake {
	return (&lake{T: t, address: testserver.StartWith(t, pgwire.Options{}, url), url: url}).session("postgres")
}

func inFolder(t *testing.T) *lake { return newLake(t, "file://"+t.TempDir()) }

func newPrefix(t *testing.T) string {
	server.Require(t, startMinIO())
	return "s3://" + server.Bucket + "/" + rand.Text()
}

func inBucket(t *testing.T) *lake { return newLake(t, newPrefix(t)) }

func everywhere(t *testing.T, test func(*lake)) {
	t.Run("folder", func(t *testing.T) { test(inFolder(t)) })
	t.Run("bucket", func(t *testing.T) { test(inBucket(t)) })
}

func (l *lake) serverURL(user string) string {
	return "postgres://" + user + "@" + l.address + "/postgres?sslmode=disable"
}

func (l *lake) session(user string) *lake {
	other := *l
	var err error
	other.conn, err = client.Connect(l.Context(), l.serverURL(user))
	l.must(err)
	l.Cleanup(other.conn.Close)
	return &other
}

func (l *lake) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lake) last(sql string) client.Result {
	l.Helper()
	results, err := l.conn.Run(l.Context(), strings.ReplaceAll(sql, "'$", "'"+l.url), "")
	l.must(err)
	return results[len(results)-1]
}

// ask returns the last statement's rows, as "a|b c|d".
func (l *lake) ask(sql string) string {
	l.Helper()
	result := l.last(sql)
	if result.Err != nil {
		l.Fatalf("%s\n%v\n%s", sql, result.Err, result.Err.Where)
	}
	var rows []string
	for _, row := range result.Rows {
		rows = append(rows, strings.Join(row, "|"))
	}
	return strings.Join(rows, " ")
}

func (l *lake) expect(sql, want string) {
	l.Helper()
	if got := l.ask(sql); got != want {
		l.Errorf("%s\nwant %s\n got %s", sql, want, got)
	}
}

func (l *lake) expectError(sql, code string, mentions ...string) {
	l.Helper()
	err := l.last(sql).Err
	if err == nil || err.Code != code {
		l.Fatalf("%s\nwant error %s, got %v", sql, code, err)
	}
	for _, word := range mentions {
		if said := err.Message + " " + err.Detail + " " + err.Where; !strings.Contains(said, word) {
			l.Errorf("%s\n%q does not mention %q", sql, said, word)
		}
	}
}

func (l *lake) place(name string) filetree.Place {
	roots, err := filetree.OpenRoots(l.Context(), []string{l.url}, l.TempDir())
	l.must(err)
	place, err := roots.Find(l.url + "/" + name)
	l.must(err)
	return place
}

func (l *lake) put(name, content string) {
	l.Helper()
	l.must(l.place(name).Write(l.Context(), func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}))
}

// dataFiles returns what another engine would read in a folder.
func (l *lake) dataFiles(folder string) []filetree.File {
	files, err := l.place(folder + "/").Files(l.Context())
	l.must(err)
	return files
}
