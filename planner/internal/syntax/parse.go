package syntax

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
	"google.golang.org/protobuf/proto"

	"pgvenn/internal/sqlerr"
)

const (
	// shortTextBytes is too little text to overflow the smallest usual thread stack, of 512 KiB.
	shortTextBytes = 1024
	// maxMessageDepth replaces protobuf's own limit. No bracket or link takes ten nested messages.
	maxMessageDepth = 10 * (maxNesting + maxChain)
)

// Statement is one statement's parse tree. It never changes.
type Statement struct {
	Tree *pg.Node
	// Text is all that was parsed, which the tree's locations refer to. The statement is Text[Start:End].
	Text       string
	Start, End int
	// Overwritten locates the names of the tables that follow INSERT OVERWRITE, which the tree has as INSERT INTO.
	Overwritten []int32
	// OrReplace is set for CREATE OR REPLACE MATERIALIZED VIEW, which the tree has as CREATE MATERIALIZED VIEW.
	OrReplace bool

	shape atomic.Pointer[Shape]
}

// TreesOf returns the parse tree of each statement.
func TreesOf(statements []*Statement) []*pg.Node {
	trees := make([]*pg.Node, len(statements))
	for i, statement := range statements {
		trees[i] = statement.Tree
	}
	return trees
}

// RefreshOf returns the statement REFRESH MATERIALIZED VIEW for an audience. It has no text.
func RefreshOf(schema, name string) *Statement {
	refresh := &pg.RefreshMatViewStmt{Relation: &pg.RangeVar{Schemaname: schema, Relname: name, Location: Nowhere}}
	return &Statement{Tree: &pg.Node{Node: &pg.Node_RefreshMatViewStmt{RefreshMatViewStmt: refresh}}}
}

// EndsFailure reports whether the statement may run in a failed transaction: COMMIT, ROLLBACK [TO].
func (s *Statement) EndsFailure() bool {
	kind := s.Tree.GetTransactionStmt().GetKind()
	return kind == pg.TransactionStmtKind_TRANS_STMT_COMMIT ||
		kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK ||
		kind == pg.TransactionStmtKind_TRANS_STMT_ROLLBACK_TO
}

// Parse splits text into statements.
func Parse(ctx context.Context, text string) ([]*Statement, error) {
	if statements, ok := recent.get(text); ok {
		return statements, nil
	}
	if err := checkText(text); err != nil {
		return nil, err
	}
	done, err := admit(ctx, text)
	if err != nil {
		return nil, err
	}
	defer done()
	tree, extended, err := parseExtended(text)
	if err != nil {
		return nil, withSQLState(err)
	}
	if err := checkVersionNames(text); err != nil {
		return nil, err
	}
	statements := make([]*Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		statements[i] = &Statement{Tree: raw.Stmt, Text: text, Start: int(raw.StmtLocation), End: len(text), Overwritten: extended.overwritten}
		if raw.StmtLen > 0 {
			statements[i].End = int(raw.StmtLocation + raw.StmtLen)
		}
		statements[i].OrReplace = slices.ContainsFunc(extended.replacing, statements[i].holds)
	}
	recent.put(text, statements)
	return statements, nil
}

// parseTree parses a text with the keywords of PostgreSQL 15.
func parseTree(text string) (*pg.ParseResult, error) {
	if len(text) > shortTextBytes {
		if err := checkShape(text); err != nil {
			return nil, err
		}
	}
	if names := reservedLater(text); len(names) > 0 {
		return parseQuoting(text, names)
	}
	return runParser(text)
}

func runParser(text string) (*pg.ParseResult, error) {
	if len(text) <= shortTextBytes {
		return pg.Parse(text)
	}
	encoded, err := parseOnLargeStack(text)
	if err != nil {
		return nil, err
	}
	tree := &pg.ParseResult{}
	return tree, proto.UnmarshalOptions{RecursionLimit: maxMessageDepth}.Unmarshal(encoded, tree)
}

// Position returns the character position, counted from 1, of a byte offset in text.
func Position(text string, offset int) int { return utf8.RuneCountInString(text[:offset]) + 1 }

// grammarErrors tells the SQLSTATE from a part of the message, since the parser does not report it.
var grammarErrors = []struct{ words, code string }{
	{"syntax error", pgerrcode.SyntaxError},
	{"unterminated", pgerrcode.SyntaxError},
	{"memory exhausted", pgerrcode.StatementTooComplex},
	{"invalid byte sequence", pgerrcode.CharacterNotInRepertoire},
	{"frame start", pgerrcode.WindowingError},
	{"frame end", pgerrcode.WindowingError},
	{"precision for type float", pgerrcode.InvalidParameterValue},
	{"implemented", pgerrcode.FeatureNotSupported},
	{"no longer supported", pgerrcode.FeatureNotSupported},
}

func withSQLState(err error) error {
	cause, ok := errors.AsType[*parser.Error](err)
	if !ok {
		return err
	}
	e := &sqlerr.Error{Code: pgerrcode.SyntaxError, Message: cause.Message, Position: cause.Cursorpos}
	for _, known := range grammarErrors {
		if strings.Contains(cause.Message, known.words) {
			e.Code = known.code
			break
		}
	}
	return e
}
