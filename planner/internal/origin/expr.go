package origin

import (
	"slices"
	"strings"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// column returns a column's value. One that no node has given a value, such as a row's number, reads nothing.
func (t *tracer) column(column *plan.Column) value {
	v, isKnown := t.values[column.ID]
	if !isKnown {
		v = t.made()
		t.values[column.ID] = v
	}
	return v
}

func (t *tracer) readsOf(exprs []plan.Expr) (reads []read) {
	for _, e := range exprs {
		reads = append(reads, t.expr(e).reads...)
	}
	return union(reads)
}

func (t *tracer) expr(e plan.Expr) value {
	v := t.operator(e)
	if hidesNull(e) {
		v.reads = masking(v.reads)
	}
	return v
}

// hidesNull reports whether an expression may give another value than NULL or zero for an operand that is NULL.
func hidesNull(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Coalesce, *plan.Extreme:
		return hasFallback(plan.Operands(e))
	case *plan.Case:
		return hasFallback(append(slices.Clip(e.Results), e.Else))
	case *plan.Call:
		return e.Func.TakesNulls && !e.Func.Result.HasDomain()
	case *plan.MakeArray, *plan.MakeRow:
		return true
	case *plan.Subquery:
		return e.Kind == plan.ArraySubquery
	default:
		return false
	}
}

// hasFallback reports whether one of some alternatives can stand in for a figure: a constant that is not blank, or a second value.
func hasFallback(alternatives []plan.Expr) bool {
	values := 0
	for _, e := range alternatives {
		constant, isConstant := withoutCasts(e).(*plan.Const)
		if !isConstant {
			values++
		} else if !plan.IsBlank(constant.DataType, constant.Value) {
			return true
		}
	}
	return values > 1
}

func (t *tracer) operator(e plan.Expr) value {
	switch e := e.(type) {
	case *plan.Column:
		return t.column(e)
	case *plan.Const:
		return t.constant()
	case *plan.Cast:
		if keepsID(e) {
			return t.expr(e.Arg)
		}
	case *plan.Let:
		t.values[e.Name.ID] = t.expr(e.Value)
		return t.expr(e.Body)
	case *plan.Coalesce:
		v := t.expr(e.Args[0])
		for _, arg := range e.Args[1:] {
			next := t.expr(arg)
			v = value{t.coalesce(v.term, next.term), union(v.reads, next.reads)}
		}
		return v
	case *plan.Case:
		return t.choice(e)
	case *plan.Extreme, *plan.MakeArray:
		return t.made(t.readsOf(plan.Operands(e)))
	case *plan.Subquery:
		return t.subquery(e)
	case *plan.Subscript:
		bounds := slices.DeleteFunc(slices.Concat(e.Lower, e.Upper), func(bound plan.Expr) bool { return bound == nil })
		return t.made(t.expr(e.Array).reads, computed(t.readsOf(bounds)))
	case *plan.Call:
		if isClock(e) {
			return t.constant()
		}
		if e.Func.Routine == 0 && e.Func.Result.HasDomain() {
			return t.expr(e.Args[0]) // The call tests the domain's constraints.
		}
		return t.made(mixing(t.callReads(e.Func, e.Args, e.DataType)))
	default:
	}
	return t.made(mixing(computed(t.readsOf(plan.Operands(e)))))
}

func (t *tracer) constant() value {
	v := t.made()
	t.constants[v.term] = true
	return v
}

// keepsID reports whether a cast turns an id into one that erasure takes for the same. Text as a number is not: '042'
// and 42 are different users. Nor is citext as text, which is one spelling out of many.
func keepsID(cast *plan.Cast) bool {
	from := cast.Arg.Type().Base()
	to := cast.To.Base()
	switch {
	case cast.To.Typmod() >= 0 && cast.Context == sqltype.Explicit:
		return false // It may cut or round the value.
	case from == to:
		return true
	case from.IsBitmap() || to.IsBitmap():
		return isCollection(from) && isCollection(to)
	case from.Array != to.Array:
		return false
	case from.Elem().IsInteger():
		return to.Elem().IsInteger() || to.Kind == sqltype.KindNumeric || isText(to)
	case isText(from):
		return isText(to) || to.Kind == sqltype.KindUUID
	}
	return isText(to) && (from.Kind == sqltype.KindUUID || from.Kind == sqltype.KindEnum)
}

func isText(t sqltype.Type) bool { return t.Kind == sqltype.KindText || t.Kind == sqltype.KindVarchar }

func isCollection(t sqltype.Type) bool { return t.Array || t.IsBitmap() }

// choice traces a CASE. Conditions that choose among stored values are like a WHERE. Those that choose a label or a
// computed value show through it.
func (t *tracer) choice(e *plan.Case) value {
	var results []value
	var reads []read
	showsConditions := false
	for _, result := range append(slices.Clip(e.Results), e.Else) {
		if plan.IsNullConst(withoutCasts(result)) {
			continue
		}
		v := t.expr(result)
		results = append(results, v)
		reads = append(reads, v.reads...)
		showsConditions = showsConditions || v.reads == nil || slices.ContainsFunc(v.reads, func(r read) bool { return r.computed })
	}
	if showsConditions {
		reads = append(reads, computed(t.readsOf(e.Conditions))...)
	}
	if len(results) == 1 {
		return value{t.orNull(results[0].term), union(reads)}
	}
	return t.made(reads)
}

func withoutCasts(e plan.Expr) plan.Expr {
	if cast, isCast := e.(*plan.Cast); isCast {
		return withoutCasts(cast.Arg)
	}
	return e
}

func (t *tracer) subquery(e *plan.Subquery) value {
	// Like a count, a test for rows shows none of their columns.
	if e.Kind == plan.ExistsSubquery || e.Kind == plan.InSubquery {
		return t.made(computed(t.readsOf(e.Args)))
	}
	floor := t.apart(func() { t.node(e.Query) })
	columns := e.Query.Columns()
	v := t.column(columns[len(columns)-1])
	switch {
	case e.Kind != plan.ScalarSubquery:
		return t.made(inRole(v.reads, catalog.PlainValue), computed(t.readsOf(e.Args)))
	case v.term < floor:
		return value{t.orNull(v.term), v.reads}
	}
	return v
}

// trimmers take members from an array or a bitmap, or add some, and change none.
var trimmers = []string{
	"array_append", "array_prepend", "array_remove", "bitmap_remove", "bitmap_subset_in_range", "bitmap_subset_limit",
	"bitmapsubsetinrange", "bitmapsubsetlimit", "rb_add", "rb_clear", "rb_range", "rb_remove", "rb_select",
}

// callReads returns the reads of a function's result.
func (t *tracer) callReads(f *sqlfn.Function, args []plan.Expr, result sqltype.Type) (reads []read) {
	name := strings.Replace(strings.ToLower(f.Name), "rb64_", "rb_", 1)
	hasScalars := slices.ContainsFunc(args, func(arg plan.Expr) bool { return !isCollection(arg.Type()) })
	keepsMembers := f.Operation == sqlfn.ListMembers || f.Operation == sqlfn.ListElements ||
		f.Routine == 0 && isCollection(result) && (!hasScalars || slices.Contains(trimmers, name))
	counts := result.Is(sqltype.KindBool) || result.Is(sqltype.KindFloat8) ||
		strings.HasSuffix(name, "cardinality") || strings.HasSuffix(name, "count")
	for _, arg := range args {
		switch {
		case counts && arg.Type().IsBitmap():
			// The size of a set, or a test of it, shows no member.
		case keepsMembers && isCollection(arg.Type()):
			reads = append(reads, t.expr(arg).reads...)
		default:
			reads = append(reads, computed(t.expr(arg).reads)...)
		}
	}
	return reads
}
