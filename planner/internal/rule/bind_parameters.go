package rule

import "pgvenn/internal/plan"

// BindParameters replaces each parameter with its value.
//
//	before: Filter(age > $1)
//	after:  Filter(age > 30)
//
// It is valid because a plan serves one execution.
func BindParameters(c *Context, root plan.Node) plan.Node {
	if len(c.Params) == 0 {
		return root
	}
	return plan.TransformExprs(root, func(e plan.Expr) plan.Expr {
		if param, ok := e.(*plan.Param); ok {
			return &plan.Const{Value: c.Params[param.Index], DataType: param.DataType}
		}
		return e
	})
}
