package plan

import (
	"time"

	"pgvenn/storage/catalog"
)

// Format prints e as PostgreSQL's EXPLAIN would.
func Format(e Expr, qualified bool) string { panic("pending") }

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
