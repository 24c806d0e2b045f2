package setrule

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// rollUp answers grouping sets from one histogram over all their keys.
//
//	before: Aggregate(by ROLLUP(a.city, b.plan): count(*); Join(a, b))
//	after:  Aggregate(by ROLLUP(city, plan): sum(n); rb_cardinality by a.city, b.plan)
func (rw *rewriter) rollUp(r *relation, n *plan.Aggregate, keys []plan.Item, calls []plan.AggregateCall) plan.Node {
	top := &plan.Aggregate{Sets: n.Sets, SetIndex: n.SetIndex}
	columns := plan.ItemColumns(keys)
	for i, key := range keys {
		keys[i].Column = rw.renamed(key.Column)
		top.Keys = append(top.Keys, plan.Item{Column: key.Column, Expr: keys[i].Column})
	}
	var results []plan.Item
	for i, call := range calls {
		calls[i].Column = rw.renamed(call.Column)
		name, result := call.Func.Name, call.Column.DataType
		if name == "count" {
			name = "sum"
		}
		combined := rw.newCall(name, calls[i].Column, nil)
		total := castTo(combined.Column, result, sqltype.Assignment)
		if call.Func.Name == "count" {
			zero := &plan.Const{Value: sqltype.IntValue(0), DataType: result}
			total = &plan.Coalesce{Args: []plan.Expr{total, zero}, DataType: result}
		}
		top.Calls, columns = append(top.Calls, combined), append(columns, call.Column)
		results = append(results, plan.Item{Column: call.Column, Expr: total})
	}
	top.Input = rw.setAggregate(r, keys, calls)
	return withResults(top, append(columns, n.SetIndex), results)
}

func (rw *rewriter) renamed(c *plan.Column) *plan.Column {
	return rw.Namer.New(c.Qualifier, c.Name, c.DataType)
}
