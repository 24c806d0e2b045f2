package rule

import (
	"slices"

	"pgvenn/internal/plan"
)

// ComputeLate computes a select list after the LIMIT above it, and its volatile items after the sort too.
// Batches would otherwise draw numbers from a sequence, or fail, for rows that PostgreSQL never gets to.
//
//	before: Limit(10, Sort(a, Project(a, nextval('s'), t)))
//	after:  Project(a, nextval('s'), Limit(10, Sort(a, t)))
//
// It leaves what the order depends on, and a list with a subquery, which the bitmap rewrite may want below.
func ComputeLate(_ *Context, root plan.Node) plan.Node {
	return plan.TransformNodes(root, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.Sort:
			return computeAfter(n, mapped(n.Keys, func(key plan.SortKey) *plan.Column { return key.Column }), plan.IsVolatile)
		case *plan.Limit:
			return computeAfter(n, n.Ties, canFail)
		}
		return n
	})
}

// computeAfter moves the items that must wait, but for n's keys, from a projection under n to one above it.
func computeAfter(n plan.Node, keys []*plan.Column, mustWait func(plan.Expr) bool) plan.Node {
	project, ok := plan.Inputs(n)[0].(*plan.Project)
	if !ok || anyExpr(project, func(e plan.Expr) bool { return plan.Contains(e, is[*plan.Subquery]) }) {
		return n
	}
	waits := func(item plan.Item) bool { return mustWait(item.Expr) && !slices.Contains(keys, item.Column) }
	if !slices.ContainsFunc(project.Items, waits) {
		return n
	}
	early, late := plan.PassThrough(project.Input.Columns()), slices.Clone(project.Items)
	for i, item := range project.Items {
		if !waits(item) && !item.PassesOn() {
			early, late[i].Expr = append(early, item), item.Column
		}
	}
	below := plan.MapInputs(n, func(plan.Node) plan.Node { return projected(project.Input, early) })
	return &plan.Project{Input: below, Items: late}
}
