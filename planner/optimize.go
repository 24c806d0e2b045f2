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
func Optimize(query *plan.Query, options Options) (plan.Node, error) {
	return plan.TransformExprs(query.Root, func(e plan.Expr) plan.Expr {
		if p, ok := e.(*plan.Param); ok {
			return &plan.Const{Value: options.Params[p.Index], DataType: p.DataType}
		}
		return e
	}), nil
}
