package rowexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
)

func (rt *run) openProject(node *plan.Project) (pipeline.Source, error) {
	return valuesOf(node.Input, itemExprs(node.Items))(rt)
}

// valuesOf opens a node to give the values of some expressions over its rows.
func valuesOf(node plan.Node, exprs []plan.Expr) opener {
	return func(rt *run) (pipeline.Source, error) {
		columns := needed(node.Columns(), nil, exprs...)
		input, err := rt.open(node, columns)
		if err != nil {
			return nil, err
		}
		return rt.transform(input, func() step { return rt.compile(exprs, columns).eval }), nil
	}
}

func itemExprs(items []plan.Item) []plan.Expr {
	exprs := make([]plan.Expr, len(items))
	for i, item := range items {
		exprs[i] = item.Expr
	}
	return exprs
}
