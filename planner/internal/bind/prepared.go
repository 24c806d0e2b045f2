package bind

import (
	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// This file binds prepared statements and cursors.

func (b *binder) prepare(stmt *pg.PrepareStmt) *plan.Prepare {
	prepare := &plan.Prepare{Name: stmt.Name, SQL: b.scanned().Body().SQL}
	for _, node := range stmt.Argtypes {
		prepare.Params = append(prepare.Params, b.typeOf(node.GetTypeName()))
	}
	// The session binds the text alone. Binding it here first gives errors their place in the whole.
	inner := &binder{
		session: b.session, parsed: b.parsed, params: append([]sqltype.Type(nil), prepare.Params...), inferParams: true,
		columns: make([]columnInfo, 1),
	}
	inner.statement(stmt.Query)
	return prepare
}

func (b *binder) execute(stmt *pg.ExecuteStmt) *plan.Execute {
	params, err := b.session.PreparedParams(stmt.Name)
	if err != nil {
		panic(b.failAt(nowhere, err))
	}
	execute := &plan.Execute{Name: stmt.Name}
	if len(params) == 0 {
		return execute
	}
	if len(stmt.Params) != len(params) {
		panic(b.fail(nowhere, pgerrcode.SyntaxError, `wrong number of parameters for prepared statement "%s"`, stmt.Name).
			detail("Expected %d parameters but got %d.", len(params), len(stmt.Params)))
	}
	s := b.newScope(nil)
	for i, node := range stmt.Params {
		arg := s.exprIn(inExecute, node)
		if !canCoerce(arg.Type(), params[i], sqltype.Assignment) {
			panic(b.fail(startOf(node), pgerrcode.DatatypeMismatch, "parameter $%d of type %s cannot be coerced to the expected type %s",
				i+1, typeName(arg.Type()), typeName(params[i])).hint(castHint))
		}
		execute.Args = append(execute.Args, b.coerce(arg, params[i], sqltype.Assignment))
	}
	return execute
}

// The parser's bits for the options of DECLARE.
const (
	cursorBinary      = 0x01
	cursorScroll      = 0x02
	cursorNoScroll    = 0x04
	cursorInsensitive = 0x08
	cursorAsensitive  = 0x10
	cursorHold        = 0x20
)

func (b *binder) declareCursor(stmt *pg.DeclareCursorStmt) *plan.DeclareCursor {
	has := func(options int32) bool { return stmt.Options&options == options }
	if has(cursorScroll | cursorNoScroll) {
		panic(b.fail(nowhere, pgerrcode.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL"))
	}
	if has(cursorAsensitive | cursorInsensitive) {
		panic(b.fail(nowhere, pgerrcode.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE"))
	}
	source := b.selectStatement(stmt.Query.GetSelectStmt())
	b.checkNoWrites("DECLARE CURSOR")
	return &plan.DeclareCursor{
		Name: stmt.Portalname, Source: source,
		Scroll: has(cursorScroll), Hold: has(cursorHold), Binary: has(cursorBinary),
	}
}

var fetchDirections = map[pg.FetchDirection]plan.FetchDirection{
	pg.FetchDirection_FETCH_FORWARD:  plan.Forward,
	pg.FetchDirection_FETCH_BACKWARD: plan.Backward,
	pg.FetchDirection_FETCH_ABSOLUTE: plan.Absolute,
	pg.FetchDirection_FETCH_RELATIVE: plan.Relative,
}

func fetch(stmt *pg.FetchStmt) (plan.Statement, string) {
	f := &plan.Fetch{Cursor: stmt.Portalname, Direction: fetchDirections[stmt.Direction], Count: stmt.HowMany, Move: stmt.Ismove}
	if f.Move {
		return f, "MOVE"
	}
	return f, "FETCH"
}
