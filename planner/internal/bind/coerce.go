package bind

import (
	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// isUntyped reports whether e is a quoted literal, NULL or parameter that has no type yet.
func isUntyped(e plan.Expr) bool { return e.Type().Is(sqltype.KindUnknown) }

// canCoerce reports whether coerce would succeed.
func canCoerce(from, to sqltype.Type, context sqltype.Coercion) bool {
	return sqltype.CanCast(from, to, context)
}

// coerce converts an operand, giving a type to an untyped literal or parameter. It fails with 42846.
func (b *binder) coerce(o operand, to sqltype.Type, context sqltype.Coercion) plan.Expr {
	e := o.expr
	if isUntyped(e) && !to.Is(sqltype.KindUnknown) {
		e = b.giveType(o, to)
	}
	from := e.Type()
	// Only an explicit cast shows in the result's type, so no other needs to take a modifier off.
	if from.Base() == to.Base() && (from.Typmod() == to.Typmod() || to.Typmod() < 0 && context != sqltype.Explicit) {
		return e
	}
	if !canCoerce(from, to, context) {
		panic(b.cannotCast(from, to, startOf(o.node)))
	}
	// A constant that does not convert stays a cast, to fail only if it is ever evaluated.
	if c, ok := e.(*plan.Const); ok && !sqltype.CastNeedsStyle(from, to) {
		if value, err := sqltype.CastValue(c.Value, from, to, context, b.session.Style); err == nil {
			return &plan.Const{Value: value, DataType: to}
		}
	}
	return &plan.Cast{Arg: e, To: to, Context: context}
}

func (b *binder) cannotCast(from, to sqltype.Type, at int32) failure {
	return b.fail(at, pgerrcode.CannotCoerce, "cannot cast type %s to %s", typeName(from), typeName(to))
}

// giveType leaves the modifier to a cast, but for an interval's, which says how its text is read.
func (b *binder) giveType(o operand, to sqltype.Type) plan.Expr {
	t := to.WithTypmod(-1)
	switch e := o.expr.(type) {
	case *plan.Param:
		return b.inferParam(e, t, o.node)
	case *plan.Const:
		if to.Is(sqltype.KindInterval) {
			t = to
		}
		return &plan.Const{Value: b.literalValue(e.Value, t, o.node), DataType: t}
	}
	return o.expr
}

// typed makes an untyped operand text.
func (b *binder) typed(o operand) plan.Expr {
	if isUntyped(o.expr) {
		return b.coerce(o, sqltype.Text, sqltype.Implicit)
	}
	return o.expr
}

func (b *binder) condition(construct string, o operand) plan.Expr {
	return b.argumentOf(construct, o, sqltype.Bool)
}

// argumentOf converts the operand of a construct that takes one type.
func (b *binder) argumentOf(construct string, o operand, t sqltype.Type) plan.Expr {
	if !canCoerce(o.Type(), t, sqltype.Assignment) {
		panic(b.fail(startOf(o.node), pgerrcode.DatatypeMismatch,
			"argument of %s must be type %s, not type %s", construct, typeName(t), typeName(o.Type())))
	}
	return b.coerce(o, t, sqltype.Assignment)
}

// unify converts operands to their common type.
func (b *binder) unify(construct string, list []operand) ([]plan.Expr, sqltype.Type) {
	common, clash := sqltype.CommonType(typesOf(list))
	if clash >= 0 {
		panic(b.mismatch(construct, common, list[clash]))
	}
	if common.Kind == sqltype.KindRecord {
		common.Shape = b.commonShape(list)
	}
	return b.coerceAll(list, common, sqltype.Implicit), common
}

func (b *binder) coerceAll(list []operand, to sqltype.Type, context sqltype.Coercion) []plan.Expr {
	exprs := make([]plan.Expr, len(list))
	for i, o := range list {
		exprs[i] = b.coerce(o, to, context)
	}
	return exprs
}

func (b *binder) mismatch(construct string, common sqltype.Type, o operand) failure {
	wanted, _ := common.Category()
	if given, _ := o.Type().Category(); given == wanted {
		return b.fail(startOf(o.node), pgerrcode.CannotCoerce,
			"%s could not convert type %s to %s", construct, typeName(o.Type()), typeName(common))
	}
	return b.fail(startOf(o.node), pgerrcode.DatatypeMismatch,
		"%s types %s and %s cannot be matched", construct, typeName(common), typeName(o.Type()))
}

// commonShape returns the fields that records have, or nil if they differ.
func (b *binder) commonShape(records []operand) (shape *sqltype.Shape) {
	for _, o := range records {
		switch {
		case isUntyped(o.expr):
		case o.Type().Shape == nil || shape != nil && !sameFieldTypes(shape, o.Type().Shape):
			return nil
		case shape == nil:
			shape = o.Type().Shape
		}
	}
	return shape
}

func (s *scope) typeCast(cast *pg.TypeCast) plan.Expr {
	to := s.typeOf(cast.TypeName)
	o := operand{node: cast.Arg}
	if array := cast.Arg.GetAArrayExpr(); array != nil && to.Array {
		o.expr = s.array(array, to)
	} else {
		o.expr = s.expr(cast.Arg)
	}
	if !canCoerce(o.Type(), to, sqltype.Explicit) {
		panic(s.cannotCast(o.Type(), to, cast.Location))
	}
	if from := o.Type(); (from == sqltype.Int2Vector || from == sqltype.OIDVector) && to == from.Base() {
		return &plan.Cast{Arg: o.expr, To: to, Context: sqltype.Explicit}
	}
	return s.coerce(o, to, sqltype.Explicit)
}
