package pgwire

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"pgvenn/internal/session"
	"pgvenn/internal/sqlerr"
)

// finalWriteTimeout is how long the client of a terminated session has to read its last messages.
const finalWriteTimeout = time.Second

var errClientGone = sqlerr.Errorf(pgerrcode.ConnectionFailure, "connection to client lost")

// conn is one client's connection. Its goroutine reads a message, does the work and writes the answer.
type conn struct {
	// tcp is the raw connection. socket is the same, or TLS on top of it.
	tcp     *wire
	socket  net.Conn
	options *Options
	engine  *session.Engine
	in      *pgproto3.Backend
	session *session.Session
	// out holds messages that are not yet written.
	out []byte
	// skipping is set from an error in the extended protocol until the next Sync.
	skipping bool
	// readsAtReply is nil unless the next message may confirm a take. It has tcp's count of reads at the last reply.
	readsAtReply *uint64
	// isAnswering is set while a message is being dealt with, and stirred tells the watcher that one has come.
	isAnswering atomic.Bool
	stirred     chan struct{}
}

func newConn(socket net.Conn, engine *session.Engine, options *Options) *conn {
	c := &conn{tcp: &wire{Conn: socket}, engine: engine, options: options, stirred: make(chan struct{}, 1)}
	c.use(c.tcp)
	return c
}

// use makes the connection read and write through a socket, and drops any input buffered from the previous one.
func (c *conn) use(socket net.Conn) {
	c.socket = socket
	c.in = pgproto3.NewBackend(&input{source: socket}, io.Discard)
	c.in.SetMaxBodyLen(maxLoginBytes)
}

func (c *conn) encrypted() bool { return c.socket != c.tcp }

func (c *conn) serve(ctx context.Context) {
	defer func() { _ = c.socket.Close() }()
	err := c.converse(ctx)
	if err == nil || errors.Is(err, errClientGone) {
		return
	}
	if !errors.Is(err, session.ErrShutdown) {
		slog.Info("connection ended", "client", c.socket.RemoteAddr(), "error", err)
	}
	if c.session == nil {
		c.engine.NoteRefusal(err)
	}
	c.send(errorResponse("FATAL", sqlerr.From(err)))
	_ = c.socket.SetWriteDeadline(time.Now().Add(finalWriteTimeout))
	_, _ = c.socket.Write(c.out) // the client may be gone
}

// converse runs the connection, and returns the fatal error that ends it, if one does.
func (c *conn) converse(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	if err := c.startup(ctx); c.session == nil {
		return err
	}
	defer c.session.Close()
	defer c.watch()()
	c.greet()
	for c.session.Context().Err() == nil {
		message, err := c.receive()
		if err != nil {
			c.session.Terminate(receiveError(err))
			break
		}
		c.startAnswering()
		_, isLast := message.(*pgproto3.Terminate)
		c.checkReceipt(isLast)
		if isLast {
			return nil
		}
		c.handle(message)
		c.isAnswering.Store(false)
	}
	return context.Cause(c.session.Context())
}

// receiveError turns a failed read into the error that ends the session. It distinguishes a lost connection from a
// malformed message.
func receiveError(err error) error {
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errClientGone
	}
	if report, ok := errors.AsType[*sqlerr.Error](err); ok {
		return report
	}
	if long, ok := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); ok && long.MaxExpectedBodyLen == MaxMessageBytes {
		return sqlerr.Errorf(pgerrcode.ProgramLimitExceeded, "a message of %d bytes is over the limit of %d", long.ActualBodyLen, MaxMessageBytes)
	}
	return violation("invalid frontend message: %v", err)
}

func violation(format string, args ...any) *sqlerr.Error {
	return sqlerr.Errorf(pgerrcode.ProtocolViolation, format, args...)
}

func (c *conn) handle(message pgproto3.FrontendMessage) {
	if _, ok := message.(*pgproto3.Sync); ok {
		c.skipping = false
		c.finish(c.session.Sync())
		return
	}
	if c.skipping {
		return
	}
	switch m := message.(type) {
	case *pgproto3.Query:
		c.finish(c.session.Query(m.String))
	case *pgproto3.FunctionCall:
		c.finish(sqlerr.Unsupported("the function call protocol"))
	case *pgproto3.Flush:
		_ = c.flush() // a failure terminates the session
	case *pgproto3.CopyData, *pgproto3.CopyDone, *pgproto3.CopyFail: // the rest of a COPY that has failed
	default:
		if err := c.handleExtended(message); err != nil {
			c.skipping = true
			c.fail(err)
			_ = c.flush() // the client may be waiting for this, with its Flush skipped
		} else {
			_ = c.flushIfFull()
		}
	}
}

// fail sends an error to the client, unless the session has been terminated. It also fails the transaction, which the
// session has not done yet if the error arose in this package.
func (c *conn) fail(err error) {
	c.session.Fail()
	if c.session.Context().Err() != nil {
		return
	}
	report := sqlerr.From(err)
	if pgerrcode.IsInternalError(report.Code) {
		slog.Error("statement failed", "code", report.Code, "error", err)
	}
	c.send(errorResponse("ERROR", report))
}

// finish ends a request, with its error if it has one, and writes the whole reply.
func (c *conn) finish(err error) {
	if err != nil {
		c.fail(err)
		if c.session.Context().Err() != nil {
			return
		}
	}
	status, changed := c.session.Ready()
	c.sendNotifications()
	for _, setting := range changed {
		c.send(&pgproto3.ParameterStatus{Name: setting.Name, Value: setting.Value})
	}
	c.send(&pgproto3.ReadyForQuery{TxStatus: byte(status)})
	c.expectReceipt()
	_ = c.flush() // a failure terminates the session
}
