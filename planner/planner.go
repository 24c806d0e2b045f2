// Package planner turns SQL text into a plan: Parse, then Bind, then Optimize.
// It is the only package that sees the parser's tree.
package planner

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// Parsed is one statement's parse tree. It never changes, and may be bound many times.
type Parsed struct{}

// Parse splits text into statements.
func Parse(text string) ([]*Parsed, error) { panic("pending") }

// EndsFailure reports whether the statement may run in a failed transaction: COMMIT, ROLLBACK [TO].
func (p *Parsed) EndsFailure() bool { panic("pending") }

// Session is what binding needs to know of the connection.
type Session struct {
	Catalog  catalog.Reader
	Database string
	// SearchPath names schemas, which need not exist; "$user" is already replaced.
	SearchPath []string
	Style      *sqltype.Style
	// UserKeys is pgvenn.user_key, and UserKeysSet says that it is not at its default.
	UserKeys    []string
	UserKeysSet bool
	// PreparedParams returns the parameter types of a prepared statement, for EXECUTE.
	PreparedParams func(name string) ([]sqltype.Type, error)
}

// Bound is a statement with its names resolved.
type Bound struct {
	Statement plan.Statement
	// Tag is the command tag without a row count: "SELECT", "INSERT", "CREATE VIEW".
	Tag    string
	Params []sqltype.Type
	// Notices go to the client when the statement runs.
	Notices []*sqltype.Error
}

// Bind resolves names and types. Parameters that are unknown in params, or past its end, are inferred if
// inferParams is set, and are an error otherwise.
func Bind(parsed *Parsed, session *Session, params []sqltype.Type, inferParams bool) (*Bound, error) {
	panic("pending")
}
