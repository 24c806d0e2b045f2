package origin

import (
	"slices"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// Recheck returns the recheck of an audience's query, whose root it changes. An old version may have groups that the query
// would leave out by now, though others still have rows in them. So the recheck gives those too:
//
//	before: SELECT day, sum(total) FROM orders WHERE paid AND day > current_date - 30 GROUP BY 1 HAVING count(*) > 9 LIMIT 5
//	after:  SELECT day, sum(total) FROM orders WHERE paid GROUP BY 1
func Recheck(query *plan.Query) *plan.Recheck {
	t := newTracer()
	t.node(query.Root)
	recheck := &plan.Recheck{Query: query}
	for _, column := range query.Root.Columns() {
		recheck.Uses = append(recheck.Uses, t.useOf(column))
	}
	// A changed maximum cannot be looked for in its table. It must come again exactly, and so from the same rows.
	isChangedPick := func(r read) bool { return isPicked(r) && r.computed }
	if slices.ContainsFunc(query.Root.Columns(), func(column *plan.Column) bool { return slices.ContainsFunc(t.column(column).reads, isChangedPick) }) {
		return recheck
	}
	if root := t.withAllGroups(query.Root); root != nil {
		query.Root = root
	}
	return recheck
}

func (t *tracer) useOf(column *plan.Column) plan.ResultUse {
	v := t.column(column)
	category, _ := column.DataType.Category()
	switch {
	case column.DataType.IsBitmap():
		return plan.IgnoredResult
	case slices.ContainsFunc(v.reads, isGroupKey):
		return plan.KeyResult
	case slices.ContainsFunc(v.reads, isPicked):
		return plan.PickedResult
	case slices.ContainsFunc(v.reads, func(r read) bool { return r.role.IsFigure() }):
		return plan.FigureResult
	case v.reads == nil && (t.constants[v.term] || category == sqltype.CategoryNumeric):
		return plan.IgnoredResult
	}
	return plan.KeyResult
}

// withAllGroups takes away the limits on the groups of the outermost aggregate, and the conditions on their figures. It
// returns nil if there is no aggregate.
func (t *tracer) withAllGroups(node plan.Node) plan.Node {
	switch node.(type) {
	case *plan.Aggregate:
		return plan.MapInputs(node, atAnyTime)
	case *plan.Limit, *plan.Sort, *plan.Filter, *plan.Project, *plan.Window:
	default:
		return nil
	}
	input := t.withAllGroups(plan.Inputs(node)[0])
	if input == nil {
		return nil
	}
	switch n := node.(type) {
	case *plan.Limit, *plan.Sort:
		return input
	case *plan.Filter:
		return filterWithout(input, n.Conditions, func(condition plan.Expr) bool { return comparesWithClock(condition) || !t.testsValue(condition) })
	default:
		return plan.MapInputs(node, func(plan.Node) plan.Node { return input })
	}
}

// atAnyTime takes away the conditions that compare a time with the clock.
func atAnyTime(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Filter:
		return filterWithout(atAnyTime(n.Input), n.Conditions, comparesWithClock)
	case *plan.Project, *plan.Join:
		return plan.MapInputs(node, atAnyTime)
	default:
		return node
	}
}

func filterWithout(input plan.Node, conditions []plan.Expr, drops func(plan.Expr) bool) plan.Node {
	kept := slices.DeleteFunc(plan.Conjuncts(&plan.And{Args: conditions}), drops)
	if len(kept) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Conditions: kept}
}

func comparesWithClock(condition plan.Expr) bool {
	compare, isCompare := condition.(*plan.Compare)
	return isCompare && isTime(compare.Left.Type()) && plan.Contains(compare, isClock)
}

// isClock reports whether an expression is a call such as now().
func isClock(e plan.Expr) bool {
	call, isCall := e.(*plan.Call)
	return isCall && len(call.Args) == 0 && call.Func.Volatility == sqlfn.Stable && isTime(call.DataType)
}

func isTime(t sqltype.Type) bool {
	category, _ := t.Category()
	return category == sqltype.CategoryDateTime
}
