package rule

import "pgvenn/internal/plan"

// BindParameters replaces each parameter with its value.
//
//	before: Filter(age > $1)
//	after:  Filter(age > 30)
//
// It is for a plan that serves one execution.
func BindParameters(c *Context, root plan.Node) plan.Node {
	if len(c.Env.Params) == 0 || c.Reusable {
		return root
	}
	return plan.TransformExprs(root, func(e plan.Expr) plan.Expr {
		if param, ok := e.(*plan.Param); ok {
			return &plan.Const{Value: c.Env.Params[param.Index], DataType: param.DataType}
		}
		return e
	})
}
