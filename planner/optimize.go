package planner

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// Options is what optimizing needs to know of one execution.
type Options struct {
	Params     []sqltype.Value
	Env        *sqlfn.Env
	Statistics plan.Statistics
	// BitmapRewrite is pgvenn.bitmap_rewrite.
	BitmapRewrite bool
}

// Optimize returns a faster plan for the same rows, for one execution. Its columns match query.Results.
func Optimize(query *plan.Query, options Options) (plan.Node, error) { panic("pending") }
