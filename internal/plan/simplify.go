package plan

import (
	"slices"

	"pgvenn/internal/sqltype"
)

// Simplify folds AND, OR, NOT, IS TRUE, IS NULL, CASE, COALESCE and strict calls over constant operands.
// It runs no function, so it cannot fail.
func Simplify(e Expr) Expr { return Transform(e, SimplifyOperator) }

// SimplifyOperator is one step of Simplify: it takes e's operands to be simple already.
func SimplifyOperator(e Expr) Expr {
	switch e := e.(type) {
	case *And:
		return simplifyConnective(e, e.Args, false)
	case *Or:
		return simplifyConnective(e, e.Args, true)
	case *Not:
		return simplifyNot(e)
	case *IsNull:
		if c, ok := e.Arg.(*Const); ok {
			return BoolOf(c.Value.IsNull())
		}
	case *IsTrue:
		if c, ok := e.Arg.(*Const); ok {
			return BoolOf(c.Value.Bool())
		}
		if neverNull(e.Arg) {
			return e.Arg
		}
	case *Compare:
		return simplifyCompare(e)
	case *Quantified:
		return simplifyQuantified(e)
	case *Case:
		return simplifyCase(e)
	case *Coalesce:
		return simplifyCoalesce(e)
	case *Let:
		if is[*Const](e.Value) || is[*Column](e.Value) {
			return Simplify(replaceColumn(e.Body, e.Name, e.Value))
		}
	case *Call:
		return nullIf(!e.Func.TakesNulls && slices.ContainsFunc(e.Args, IsNullConst), e)
	case *Cast:
		return nullIf(IsNullConst(e.Arg), e)
	case *Field:
		return nullIf(IsNullConst(e.Row), e)
	case *Subscript:
		return nullIf(IsNullConst(e.Array), e)
	}
	return e
}

// BoolOf returns True or False.
func BoolOf(b bool) *Const {
	if b {
		return True
	}
	return False
}

// IsNullConst reports whether e is the constant NULL.
func IsNullConst(e Expr) bool {
	c, ok := e.(*Const)
	return ok && c.Value.IsNull()
}

func nullIf(null bool, e Expr) Expr {
	if null {
		return NullOf(e.Type())
	}
	return e
}

func neverNull(condition Expr) bool {
	switch e := condition.(type) {
	case *IsNull, *IsTrue:
		return true
	case *Not:
		return neverNull(e.Arg)
	case *Compare:
		return !e.Op.Strict()
	case *Subquery:
		return e.Kind == ExistsSubquery
	}
	return false
}

// simplifyConnective flattens an AND or an OR, given the value that decides it: false and true respectively.
func simplifyConnective(e Expr, args []Expr, decisive bool) Expr {
	sameKind := is[*And]
	if decisive {
		sameKind = is[*Or]
	}
	if len(args) > 1 && !slices.ContainsFunc(args, is[*Const]) && !slices.ContainsFunc(args, sameKind) {
		return e
	}
	var kept []Expr
	sawNull := false
	for _, arg := range args {
		c, constant := arg.(*Const)
		switch {
		case sameKind(arg):
			kept = append(kept, Operands(arg)...)
		case !constant:
			kept = append(kept, arg)
		case c.Value.IsNull():
			sawNull = true
		case c.Value.Bool() == decisive:
			return BoolOf(decisive)
		}
	}
	if sawNull {
		kept = append(kept, NullBool)
	}
	switch {
	case !decisive:
		return AndOf(kept...)
	case len(kept) == 0:
		return False
	case len(kept) == 1:
		return kept[0]
	}
	return &Or{Args: kept}
}

func simplifyNot(e *Not) Expr {
	switch arg := e.Arg.(type) {
	case *Const:
		return nullIf(arg.Value.IsNull(), BoolOf(!arg.Value.Bool()))
	case *Not:
		return arg.Arg
	case *Compare:
		return &Compare{Op: arg.Op.Negated(), Left: arg.Left, Right: arg.Right}
	}
	return e
}

func simplifyCompare(e *Compare) Expr {
	tested := e.Left
	switch {
	case IsNullConst(e.Left):
		tested = e.Right
	case !IsNullConst(e.Right):
		left, leftConstant := e.Left.(*Const)
		right, rightConstant := e.Right.(*Const)
		if leftConstant && rightConstant {
			return BoolOf(e.Op.Holds(sqltype.Compare(left.DataType, left.Value, right.Value)))
		}
		return e
	}
	if e.Op.Strict() {
		return NullBool
	}
	isNull := SimplifyOperator(&IsNull{Arg: tested})
	if e.Op == NotDistinct {
		return isNull
	}
	return simplifyNot(&Not{Arg: isNull})
}

func simplifyQuantified(e *Quantified) Expr {
	array, ok := e.Array.(*Const)
	switch {
	case !ok:
		return e
	case array.Value.IsNull():
		return NullBool
	case array.Value.Object().(*sqltype.Array).Elems.Len() == 0:
		return BoolOf(e.All)
	}
	return nullIf(IsNullConst(e.Left) && (e.Func == nil || !e.Func.TakesNulls), e)
}

func simplifyCase(e *Case) Expr {
	if !slices.ContainsFunc(e.Conditions, is[*Const]) {
		return e
	}
	folded := &Case{Else: e.Else, DataType: e.DataType}
	for i, condition := range e.Conditions {
		if c, ok := condition.(*Const); !ok {
			folded.Conditions = append(folded.Conditions, condition)
			folded.Results = append(folded.Results, e.Results[i])
		} else if c.Value.Bool() {
			folded.Else = e.Results[i]
			break
		}
	}
	if len(folded.Conditions) == 0 {
		return folded.Else
	}
	return folded
}

func simplifyCoalesce(e *Coalesce) Expr {
	args := e.Args
	if slices.ContainsFunc(args, IsNullConst) {
		args = slices.DeleteFunc(slices.Clone(args), IsNullConst)
	}
	if last := slices.IndexFunc(args, is[*Const]); last >= 0 {
		args = args[:last+1]
	}
	switch len(args) {
	case 0:
		return NullOf(e.DataType)
	case 1:
		return args[0]
	case len(e.Args):
		return e
	}
	return &Coalesce{Args: args, DataType: e.DataType}
}
