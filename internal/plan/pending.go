package plan

import (
	"time"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// This file fixes signatures. Each moves to a file of its own as it is implemented.

// Reads returns the columns that e takes from outside itself, those of correlated subqueries included,
// each once and in order of first use.
func Reads(e Expr) []*Column { panic("pending") }

// OuterColumns returns the columns that n reads and nothing in it produces.
func OuterColumns(n Node) []*Column { panic("pending") }

// Substitute replaces the columns in e, and in its correlated subqueries, for which with returns an expression.
func Substitute(e Expr, with func(*Column) Expr) Expr { panic("pending") }

// Equal reports whether two expressions are the same, part for part.
func Equal(a, b Expr) bool { panic("pending") }

// Simplify folds AND, OR, NOT, IS TRUE, IS NULL, CASE, COALESCE and strict calls over constant operands.
// It runs no function, so it cannot fail.
func Simplify(e Expr) Expr { panic("pending") }

// Format prints e as PostgreSQL's EXPLAIN would.
func Format(e Expr, qualified bool) string { panic("pending") }

// HashKeys splits a join's conditions into the equalities between its sides, with Left over the left input,
// and the rest.
func (n *Join) HashKeys() (keys []*Compare, rest []Expr) { panic("pending") }

// Scope is what an expression sees besides its input row.
type Scope interface {
	Env() *sqlfn.Env
	// Outer returns a column of an enclosing query's current row.
	Outer(column ColumnID) sqltype.Value
	// Subquery evaluates q for some rows, given its Args and the OuterColumns of its query, each in order.
	Subquery(q *Subquery, rows int, args, outer []*sqltype.Vector) (*sqltype.Vector, error)
}

// Evaluator computes an expression for batches. One goroutine uses it at a time.
type Evaluator struct{}

// Compile readies e for batches of the given columns.
func Compile(e Expr, input []*Column, scope Scope) *Evaluator { panic("pending") }

// Eval returns the value for each row.
func (ev *Evaluator) Eval(rows *sqltype.Batch) (*sqltype.Vector, error) { panic("pending") }

// Select returns the rows for which a condition is true, in order.
func (ev *Evaluator) Select(rows *sqltype.Batch) ([]int32, error) { panic("pending") }

// EvalConstant computes an expression that reads no input.
func EvalConstant(e Expr, scope Scope) (sqltype.Value, error) { panic("pending") }

// Statistics tells how large tables are.
type Statistics interface {
	Rows(table catalog.ID) int64
	Distinct(table catalog.ID, column catalog.ColumnID) int64
}

// Actual is what running a node took, summed over its workers.
type Actual struct {
	Rows, Loops  int64
	First, Total time.Duration
	// Notes are lines such as "Bytes Read: 25000000".
	Notes []string
}

// ExplainOptions says what EXPLAIN prints. Actuals is nil without ANALYZE.
type ExplainOptions struct {
	Costs, Verbose, Timing bool
	Actuals                map[Node]*Actual
}

// Explain prints a plan in PostgreSQL's text format.
func Explain(root Node, stats Statistics, options ExplainOptions) []string { panic("pending") }
