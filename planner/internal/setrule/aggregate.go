package setrule

import (
	"slices"

	"pgvenn/bitmapfn"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// aggregate puts a count, histogram or numeric aggregate on top of a set.
//
//	before: Aggregate(by b.plan: count(*), avg(b.spend); Join(a, b))
//	after:  rb_aggregate by b.plan: count(*), sum(b.spend), count(b.spend) over rb_and(a, b)
//
// Any other aggregate runs on rows that are fetched under the mask.
func (rw *rewriter) aggregate(n *plan.Aggregate) lowered {
	exprs := itemExprs(n.Keys)
	for _, call := range n.Calls {
		exprs = append(exprs, call.Exprs()...)
	}
	input := rw.lower(n.Input, duplicates(slices.ContainsFunc(n.Calls, seesDuplicates)).through(exprs...))
	r := input.rel
	if r == nil || !r.canHoldAll(exprs) {
		return rw.onRows(n, input)
	}
	byUser := n.Sets == nil && len(n.Keys) == 1 && r.userID(n.Keys[0].Expr) != nil && isWholeID(r.userID(n.Keys[0].Expr))
	measurable := !slices.ContainsFunc(n.Calls, func(call plan.AggregateCall) bool { return !r.canMeasure(call, n.Sets != nil) })
	if !byUser && !measurable {
		return rw.onRows(n, input)
	}
	keys := rw.prepareItems(r, n.Keys)
	calls := mapCalls(n.Calls, func(e plan.Expr) plan.Expr { return rw.prepare(r, e) })
	if byUser {
		return lowered{rel: rw.groupByUser(r, keys[0], calls)}
	}
	calls, results := rw.splitAverages(calls)
	var totals plan.Node
	if n.Sets == nil {
		totals = rw.setAggregate(r, keys, calls)
	} else {
		totals = rw.rollUp(r, n, keys, calls)
	}
	return lowered{rows: withResults(totals, n.Columns(), results)}
}

func seesDuplicates(call plan.AggregateCall) bool {
	return !call.Distinct && call.Func.Name != "min" && call.Func.Name != "max" && !bitmapfn.CollectsMembers(call.Func)
}

// canMeasure reports whether a call's results for separate users combine. For grouping sets, its results for
// separate keys must combine too, which a distinct count's do not.
func (r *relation) canMeasure(call plan.AggregateCall, acrossKeys bool) bool {
	if len(call.OrderBy) > 0 {
		return false
	}
	if bitmapfn.CollectsMembers(call.Func) {
		return !acrossKeys
	}
	switch call.Func.Name {
	case "count":
		return !call.Distinct || !acrossKeys && r.userID(call.Args[0]) != nil
	case "sum":
		return !call.Distinct
	case "avg":
		return !call.Distinct && !call.Column.DataType.Is(sqltype.KindInterval)
	}
	return !seesDuplicates(call) && (call.Func.Name == "min" || call.Func.Name == "max")
}

func (rw *rewriter) setAggregate(r *relation, keys []plan.Item, calls []plan.AggregateCall) *plan.SetAggregate {
	n := &plan.SetAggregate{SetPlan: rw.setPlan(r)}
	n.NullRows = r.aggregateNulls(keys, calls)
	for _, key := range mapItems(keys, r.resolve) {
		n.Keys = append(n.Keys, plan.SetKey{Item: key, Branches: r.branches(key.Expr, plan.Everyone)})
	}
	for _, call := range mapCalls(calls, r.resolve) {
		n.Measures = append(n.Measures, r.measure(call))
	}
	return n
}

func (r *relation) measure(call plan.AggregateCall) plan.Measure {
	m := plan.Measure{AggregateCall: call}
	switch call.Func.Name {
	case "sum":
		m.Kind = plan.Sum
	case "min":
		m.Kind = plan.Min
	case "max":
		m.Kind = plan.Max
	case "count":
		if call.Distinct {
			m.Kind = plan.CountUsers
		}
	}
	if bitmapfn.CollectsMembers(call.Func) {
		m.Kind = plan.Collect
	}
	if m.Distinct = false; m.Filter == nil {
		m.Filter = plan.True
	}
	var value plan.Expr = plan.True
	if m.Kind != plan.CountRows && m.Kind != plan.CountUsers {
		value = m.Args[0]
	} else if len(m.Args) == 1 {
		m.Args, m.Filter = nil, r.simplify(plan.AndOf(m.Filter, &plan.Not{Arg: &plan.IsNull{Arg: m.Args[0]}}))
	}
	if users, decided := r.usersWhere(m.Filter); decided && m.Kind == plan.Collect {
		m.Branches = r.collectedBranches(value, users)
	} else if decided {
		m.Branches = r.branches(value, users)
	}
	if m.Filter == plan.True {
		m.Filter = nil
	}
	return m
}

// splitAverages replaces each average by a sum and a count, and returns how its column is computed from them.
func (rw *rewriter) splitAverages(calls []plan.AggregateCall) (split []plan.AggregateCall, results []plan.Item) {
	for _, call := range calls {
		if call.Func.Name != "avg" {
			split = append(split, call)
			continue
		}
		result, arg := call.Column.DataType, call.Args[0]
		if result.Is(sqltype.KindFloat8) {
			arg = castTo(arg, result, sqltype.Implicit)
		}
		sum, count := rw.newCall("sum", arg, call.Filter), rw.newCall("count", arg, call.Filter)
		divide, _ := sqlfn.ResolveOperator("/", []sqltype.Type{result, result})
		operands := []plan.Expr{castTo(sum.Column, result, sqltype.Implicit), castTo(count.Column, result, sqltype.Implicit)}
		split = append(split, sum, count)
		results = append(results, plan.Item{Column: call.Column, Expr: &plan.Call{Func: divide.Func, Args: operands, DataType: result}})
	}
	return split, results
}

// newCall returns a call of an aggregate that is known to take the argument.
func (rw *rewriter) newCall(name string, arg, filter plan.Expr) plan.AggregateCall {
	match, _ := sqlfn.ResolveFunction(name, []sqltype.Type{arg.Type()})
	return plan.AggregateCall{Column: rw.Namer.New("", name, match.Result), Func: match.Func, Args: []plan.Expr{arg}, Filter: filter}
}

// withResults returns a row plan with the listed columns: those that results compute, and the input's own.
func withResults(input plan.Node, columns []*plan.Column, results []plan.Item) plan.Node {
	if len(results) == 0 {
		return input
	}
	items := plan.PassThrough(columns)
	for _, result := range results {
		items[slices.Index(columns, result.Column)] = result
	}
	return &plan.Project{Input: input, Items: items}
}
