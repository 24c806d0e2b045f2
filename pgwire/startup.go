package pgwire

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5/pgproto3"

	"pgvenn/internal/session"
	"pgvenn/internal/sqltype"
)

// startup reads the client's opening. It leaves no session after an error or a cancel request.
func (c *conn) startup(ctx context.Context) error {
	_ = c.socket.SetDeadline(time.Now().Add(StartupTimeout))
	stop := context.AfterFunc(ctx, func() { _ = c.socket.SetDeadline(time.Now()) })
	message, err := c.receiveOpening()
	if !stop() {
		return context.Cause(ctx)
	}
	if err != nil {
		return receiveError(err)
	}
	_ = c.socket.SetDeadline(time.Time{})
	switch m := message.(type) {
	case *pgproto3.CancelRequest:
		c.engine.Cancel(session.CancelKey{ProcessID: int32(m.ProcessID), Secret: m.SecretKey})
	case *pgproto3.StartupMessage:
		c.negotiate(m)
		startup, err := parseStartup(m.Parameters)
		if err != nil {
			return err
		}
		startup.Client = c.socket.RemoteAddr().String()
		c.session, err = c.engine.Connect(ctx, startup, c)
		return err
	}
	return nil
}

// receiveOpening declines requests for encryption, and returns the first message that is none.
func (c *conn) receiveOpening() (pgproto3.FrontendMessage, error) {
	for {
		message, err := c.in.ReceiveStartupMessage()
		switch message.(type) {
		case *pgproto3.SSLRequest, *pgproto3.GSSEncRequest:
			if _, err := c.socket.Write([]byte{'N'}); err != nil {
				return nil, err
			}
		default:
			return message, err
		}
	}
}

// negotiate tells a client that asks for a later protocol, or for extensions, that it gets plain 3.0.
func (c *conn) negotiate(m *pgproto3.StartupMessage) {
	var extensions []string
	for name := range m.Parameters {
		if strings.HasPrefix(name, "_pq_.") {
			extensions = append(extensions, name)
			delete(m.Parameters, name)
		}
	}
	if m.ProtocolVersion != pgproto3.ProtocolVersion30 || extensions != nil {
		// Despite its name the field holds the whole version, which is what libpq checks.
		c.send(&pgproto3.NegotiateProtocolVersion{NewestMinorProtocol: pgproto3.ProtocolVersion30, UnrecognizedOptions: extensions})
	}
}

func (c *conn) greet() {
	key := c.session.Key()
	c.send(&pgproto3.AuthenticationOk{})
	c.send(&pgproto3.BackendKeyData{ProcessID: uint32(key.ProcessID), SecretKey: key.Secret})
	c.finish(nil)
}

func parseStartup(parameters map[string]string) (session.Startup, error) {
	startup := session.Startup{User: parameters["user"], Database: cmp.Or(parameters["database"], parameters["user"])}
	if startup.User == "" {
		return startup, sqltype.Errorf(pgerrcode.InvalidAuthorizationSpecification,
			"no PostgreSQL user name specified in startup packet")
	}
	var err error
	if startup.Settings, err = parseOptions(parameters["options"]); err != nil {
		return startup, err
	}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		value := parameters[name]
		if err := sqltype.CheckEncoding(name + value); err != nil {
			return startup, err
		}
		switch name {
		case "user", "database", "options":
		case "replication":
			if !slices.Contains([]string{"false", "off", "no", "0"}, value) {
				return startup, sqltype.Unsupported("the replication protocol")
			}
		default:
			startup.Settings = append(startup.Settings, session.Setting{Name: name, Value: value})
		}
	}
	return startup, nil
}

var (
	optionWord   = regexp.MustCompile(`(?s)(?:\\.|[^\s\\])+`)
	optionEscape = regexp.MustCompile(`(?s)\\(.)`)
)

// parseOptions reads "-c name=value" and "--name=value" switches, in which a backslash escapes a space.
func parseOptions(options string) ([]session.Setting, error) {
	var settings []session.Setting
	words := optionWord.FindAllString(options, -1)
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "-c" && i+1 < len(words) {
			i++
			word += words[i]
		}
		if !strings.HasPrefix(word, "-c") && !strings.HasPrefix(word, "--") {
			return nil, sqltype.Errorf(pgerrcode.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		name, value, ok := strings.Cut(optionEscape.ReplaceAllString(word[2:], "$1"), "=")
		if !ok {
			return nil, sqltype.Errorf(pgerrcode.SyntaxError, "-c %s requires a value", name)
		}
		settings = append(settings, session.Setting{Name: strings.ReplaceAll(name, "-", "_"), Value: value})
	}
	return settings, nil
}
