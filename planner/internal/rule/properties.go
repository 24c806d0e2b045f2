package rule

import (
	"math"
	"slices"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// canFail reports whether e might raise an error, or is volatile. It errs on the side of yes.
func canFail(e plan.Expr) bool {
	return plan.Contains(e, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Call:
			return !isSafeCall(e)
		case *plan.Cast:
			return !isWidening(e.Arg.Type(), e.To)
		case *plan.Quantified:
			return e.Func != nil
		case *plan.MakeArray:
			return len(e.Elems) > 0 && e.Elems[0].Type().Array
		case *plan.Subquery:
			return e.Kind == plan.ScalarSubquery || anyNode(e.Query, func(n plan.Node) bool {
				return anyExpr(n, func(e plan.Expr) bool { return plan.Contains(e, is[*plan.Subquery]) || canFail(e) })
			})
		}
		return false
	})
}

// isSafeCall recognises integer division by a positive constant, as in the hold-out `uid % 100 < 10`.
func isSafeCall(call *plan.Call) bool {
	if call.Func.Name != "%" && call.Func.Name != "/" || !call.DataType.IsInteger() {
		return false
	}
	divisor, ok := call.Args[1].(*plan.Const)
	return ok && divisor.Value.Int() > 0
}

func isWidening(from, to sqltype.Type) bool {
	switch {
	case to.Typmod() >= 0:
		return false
	case from.IsInteger():
		return to.IsInteger() && to.Size() >= from.Size() || to.Is(sqltype.KindNumeric) || to.Is(sqltype.KindFloat8)
	}
	return from.Is(sqltype.KindVarchar) && to.Is(sqltype.KindText)
}

// onlyCompares reports whether a condition does no more than compare columns and constants.
// Such a condition is cheap, cannot fail, and cannot tell equal values apart.
func onlyCompares(condition plan.Expr) bool {
	return !plan.Contains(condition, func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Column, *plan.Const, *plan.Compare, *plan.And, *plan.Or, *plan.Not, *plan.IsNull, *plan.IsTrue:
			return false
		case *plan.Quantified:
			return e.Func != nil
		}
		return true
	})
}

// treatsEqualsAlike reports whether a condition has one result for equal values of the columns,
// even those that print differently, such as 1.0 and 1.00.
func treatsEqualsAlike(condition plan.Expr, columns []*plan.Column) bool {
	return onlyCompares(condition) || all(columns, func(c *plan.Column) bool { return c.DataType.EqualMeansIdentical() })
}

// rejectsNulls reports whether one of the conditions cannot be true while all the columns are NULL.
func rejectsNulls(conditions []plan.Expr, nulls plan.ColumnSet) bool {
	return slices.ContainsFunc(conditions, func(e plan.Expr) bool { return cannotBe(true, e, nulls) })
}

// cannotBe reports whether a condition cannot have a value while all the columns are NULL.
func cannotBe(value bool, condition plan.Expr, nulls plan.ColumnSet) bool {
	argCannotBe := func(e plan.Expr) bool { return cannotBe(value, e, nulls) }
	connective := func(args []plan.Expr, decisive bool) bool {
		if value == decisive {
			return all(args, argCannotBe)
		}
		return slices.ContainsFunc(args, argCannotBe)
	}
	switch e := condition.(type) {
	case *plan.And:
		return connective(e.Args, false)
	case *plan.Or:
		return connective(e.Args, true)
	case *plan.Not:
		return cannotBe(!value, e.Arg, nulls)
	case *plan.IsNull:
		return !value && isNullWith(e.Arg, nulls)
	case *plan.IsTrue:
		return value && argCannotBe(e.Arg)
	case *plan.Quantified:
		// An empty array makes ANY false and ALL true, whatever is on the left.
		strict := e.Func == nil || !e.Func.TakesNulls
		return strict && value != e.All && isNullWith(e.Left, nulls) || isNullWith(e, nulls)
	case *plan.Subquery:
		return e.Kind == plan.InSubquery && value && anyNullWith(e.Args, nulls)
	}
	return isNullWith(condition, nulls)
}

// isNullWith reports whether e is sure to be NULL while all the columns are.
func isNullWith(e plan.Expr, nulls plan.ColumnSet) bool {
	switch e := e.(type) {
	case *plan.Column:
		return nulls.Has(e)
	case *plan.Call:
		return !e.Func.TakesNulls && anyNullWith(e.Args, nulls)
	case *plan.Cast:
		return isNullWith(e.Arg, nulls)
	case *plan.Compare:
		return e.Op.Strict() && (isNullWith(e.Left, nulls) || isNullWith(e.Right, nulls))
	case *plan.Quantified:
		// Folding has left no constant array that is empty.
		return isNullWith(e.Array, nulls) || e.Func == nil && is[*plan.Const](e.Array) && isNullWith(e.Left, nulls)
	}
	return false
}

func anyNullWith(exprs []plan.Expr, nulls plan.ColumnSet) bool {
	return slices.ContainsFunc(exprs, func(e plan.Expr) bool { return isNullWith(e, nulls) })
}

// isUniqueOn reports whether no two rows of n are equal, and not NULL, in all the given columns.
func isUniqueOn(n plan.Node, columns plan.ColumnSet) bool {
	switch n := n.(type) {
	case *plan.Filter:
		return isUniqueOn(n.Input, columns)
	case *plan.Project:
		var sources plan.ColumnSet
		for _, item := range n.Items {
			if source, ok := item.Expr.(*plan.Column); ok && columns.Has(item.Column) {
				sources.Add(source)
			}
		}
		return isUniqueOn(n.Input, sources)
	case *plan.Aggregate:
		return n.Sets == nil && all(n.Keys, func(key plan.Item) bool { return columns.Has(key.Column) })
	case *plan.Scan:
		given := func(stored catalog.ColumnID) bool {
			i := slices.Index(n.Stored, stored)
			return i >= 0 && columns.Has(n.Output[i])
		}
		return slices.ContainsFunc(n.Table.Indexes, func(index catalog.Index) bool {
			return index.Unique && all(index.Columns, given)
		})
	}
	return false
}

// matchesAtMostOnce reports whether no left row of a join can have two partners.
func matchesAtMostOnce(join *plan.Join) bool {
	var equated plan.ColumnSet
	keys, _ := join.HashKeys()
	for _, key := range keys {
		if column, ok := key.Right.(*plan.Column); ok {
			equated.Add(column)
		}
	}
	return isUniqueOn(join.Right, equated)
}

// exprSize counts the parts of e, those of its subqueries included.
func exprSize(e plan.Expr) int { return exprSizeUpTo(e, math.MaxInt) }

// exprSizeUpTo stops counting soon after a limit, so that asking at each level of a deep plan stays linear.
func exprSizeUpTo(e plan.Expr, limit int) int {
	s := sizer{limit: limit}
	s.expr(e)
	return s.size
}

// isSmall reports whether the nodes under n and the parts of their expressions are within a limit.
func isSmall(n plan.Node, limit int) bool {
	s := sizer{limit: limit}
	s.node(n)
	return s.size <= limit
}

type sizer struct{ size, limit int }

func (s *sizer) expr(e plan.Expr) plan.Expr {
	plan.Inspect(e, func(e plan.Expr) bool {
		s.size++
		if q, ok := e.(*plan.Subquery); ok {
			s.node(q.Query)
		}
		return s.size <= s.limit
	})
	return e
}

func (s *sizer) node(n plan.Node) plan.Node {
	if s.size++; s.size <= s.limit {
		plan.MapInputs(plan.MapExprs(n, s.expr), s.node)
	}
	return n
}

func hasCorrelated(e plan.Expr) bool { return plan.Contains(e, plan.IsCorrelated) }
