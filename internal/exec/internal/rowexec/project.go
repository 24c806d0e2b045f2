package rowexec

import (
	"slices"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
)

func (rt *run) openProject(node *plan.Project) (pipeline.Source, error) {
	exprs := itemExprs(node.Items)
	if !slices.ContainsFunc(exprs, plan.IsVolatile) {
		return valuesOf(node.Input, exprs)(rt)
	}
	// One worker computes the rows in order, so that a sequence numbers them in that order.
	columns := needed(node.Input.Columns(), nil, exprs...)
	input := serial(func() (cursor, error) { return rt.child().stream(columnsOf(node.Input, columns)) })
	return rt.transform(input, func() step { return rt.compile(exprs, columns).Eval }), nil
}

// valuesOf opens a node to give the values of some expressions over its rows.
func valuesOf(node plan.Node, exprs []plan.Expr) opener {
	return func(rt *run) (pipeline.Source, error) {
		columns := needed(node.Columns(), nil, exprs...)
		input, err := rt.open(node, columns)
		if err != nil {
			return nil, err
		}
		return rt.transform(input, func() step { return rt.compile(exprs, columns).Eval }), nil
	}
}

func itemExprs(items []plan.Item) []plan.Expr {
	exprs := make([]plan.Expr, len(items))
	for i, item := range items {
		exprs[i] = item.Expr
	}
	return exprs
}
