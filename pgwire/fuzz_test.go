package pgwire_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"pgvenn/internal/testserver"
)

func encoded(messages ...pgproto3.FrontendMessage) (stream []byte) {
	for _, message := range messages {
		stream = must(message.Encode(stream))
	}
	return stream
}

// FuzzMessages sends any bytes, from the start or after a login, and hangs up. The server must close the connection
// without a panic, and leave no session or lock behind.
func FuzzMessages(f *testing.F) {
	typed := &pgproto3.Parse{Name: "s", Query: "SELECT $1, $2", ParameterOIDs: []uint32{1007, 1700}}
	values := &pgproto3.Bind{
		PreparedStatement: "s", ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{0, 1},
		Parameters: [][]byte{[]byte("\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x17"), []byte("\x00\x01\x00\x00\x00\x00\x00\x00\x00\x07")},
	}
	f.Add(true, encoded(query("BEGIN; INSERT INTO t VALUES (1)"), &pgproto3.FunctionCall{}, &pgproto3.Terminate{}))
	f.Add(true, encoded(typed, &pgproto3.Describe{ObjectType: 'S', Name: "s"}, values, &pgproto3.Execute{MaxRows: 1}, flush, execute, sync))
	f.Add(true, encoded(parse("SELECT * FROM t"), bind, &pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Close{ObjectType: 'P'}, execute, sync))
	f.Add(true, encoded(query("COPY t FROM STDIN"), data("1\n2"), sync, &pgproto3.CopyDone{}, query("COPY t TO STDOUT")))
	f.Add(true, encoded(parse("COPY t FROM STDIN BINARY"), bind, execute, data("PGCOPY\n\xff\r\n\x00"), &pgproto3.CopyFail{}))
	f.Add(false, encoded(&pgproto3.SSLRequest{}, &pgproto3.CancelRequest{SecretKey: make([]byte, 4)}))
	f.Add(false, encoded(startup("user", "guarded", "options", "-c a.b=c"),
		&pgproto3.SASLInitialResponse{AuthMechanism: "SCRAM-SHA-256", Data: []byte("n,,n=,r=abc")},
		&pgproto3.SASLResponse{Data: []byte("c=biws,r=abc,p=AAAA")}))

	address := testserver.Start(f)
	setUp := must(net.Dial("tcp", address))
	must(setUp.Write(encoded(startup(), query(`CREATE USER guarded PASSWORD 'x'; CREATE USER guest; CREATE TABLE t (uid int);
		GRANT ALL ON t TO guest; ALTER ROLE guest SET statement_timeout = '1s'`), &pgproto3.Terminate{})))
	must(io.ReadAll(setUp))
	setUp.Close()

	f.Fuzz(func(t *testing.T, loggedIn bool, stream []byte) {
		if loggedIn {
			stream = append(encoded(startup("user", "guest", "database", "postgres")), stream...)
		}
		w := dial(t, address)
		_, _ = w.socket.Write(stream) // the server may have closed already
		_ = w.socket.(*net.TCPConn).CloseWrite()
		replies, err := io.ReadAll(w.socket)
		if errors.Is(err, os.ErrDeadlineExceeded) || bytes.Contains(replies, []byte("\x00CXX000\x00")) {
			t.Fatalf("%v after %q", err, replies)
		}
		login(t, address).exchange(`LOCK_TABLE RowDescription ["1"] SELECT_1 Ready:I`,
			query("LOCK t NOWAIT; SELECT count(*) FROM pg_stat_activity WHERE usename = 'guest' OR pid = pg_backend_pid()"))
	})
}
