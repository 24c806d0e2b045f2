package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// operand is a bound expression with its text, which may be nil, for errors. It may still be untyped.
type operand struct {
	expr plan.Expr
	node *pg.Node
}

func (o operand) Type() sqltype.Type { return o.expr.Type() }

const anonymous = "?column?"

type paramRef struct{}
type call struct {
	sqlfn.Match
	syntax         *pg.FuncCall
	args           []plan.Expr
	cast           plan.Expr
	firstReference int
}

// typeOf resolves a type name with its modifiers. It knows nothing of serial.
func (b *binder) typeOf(name *pg.TypeName) sqltype.Type { panic("pending") }

// canCoerce reports whether coerce would succeed.
func canCoerce(from, to sqltype.Type, context sqltype.Coercion) bool { panic("pending") }

// coerce converts an operand, giving a type to an untyped literal or parameter. It fails with 42846.
func (b *binder) coerce(o operand, to sqltype.Type, context sqltype.Coercion) plan.Expr {
	panic("pending")
}

// typed makes an untyped operand text.
func (b *binder) typed(o operand) plan.Expr { panic("pending") }

// condition and argumentOf coerce by assignment, or fail with "argument of WHERE must be type ...".
func (b *binder) condition(construct string, o operand) plan.Expr                  { panic("pending") }
func (b *binder) argumentOf(construct string, o operand, t sqltype.Type) plan.Expr { panic("pending") }
func (b *binder) unify(construct string, list []operand) ([]plan.Expr, sqltype.Type) {
	panic("pending")
}
func (b *binder) checkParams() { panic("pending") }

// operand binds an expression. DEFAULT is an error here, so INSERT looks for it first.
func (s *scope) operand(node *pg.Node) operand       { panic("pending") }
func (s *scope) operands(nodes []*pg.Node) []operand { panic("pending") }

// expandedList is operands with `t.*` and `(record).*` expanded.
func (s *scope) expandedList(nodes []*pg.Node) []operand            { panic("pending") }
func (s *scope) applyPath(arg *pg.Node, path []*pg.Node) plan.Expr  { panic("pending") }
func (s *scope) binary(op string, l, r operand, at int32) plan.Expr { panic("pending") }
func (s *scope) callExpr(c *call) plan.Expr                         { panic("pending") }
func (s *scope) resolveCall(f *pg.FuncCall) *call                   { panic("pending") }
func (s *scope) fieldsOf(o operand) []field                         { panic("pending") }
func (s *scope) outputName(node *pg.Node) string                    { panic("pending") }
func aggregateSyntax(f *pg.FuncCall) string                         { panic("pending") }
func exprsOf(list []operand) []plan.Expr                            { panic("pending") }
func integer(i int) plan.Expr                                       { panic("pending") }
func isUntyped(e plan.Expr) bool                                    { panic("pending") }
func makeRow(fields []field) *plan.MakeRow                          { panic("pending") }
