package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// paramRef is one use of a parameter in the text.
type paramRef struct {
	*plan.Param
	at int32
}

func (b *binder) param(ref *pg.ParamRef) plan.Expr {
	number := int(ref.Number)
	if number < 1 || number > maxParams || number > len(b.params) && !b.inferParams {
		panic(b.fail(ref.Location, pgerrcode.UndefinedParameter, "there is no parameter $%d", number))
	}
	if missing := number - len(b.params); missing > 0 {
		b.params = append(b.params, make([]sqltype.Type, missing)...)
	}
	param := &plan.Param{Index: number - 1, DataType: b.params[number-1]}
	if isUntyped(param) {
		b.untypedParams = append(b.untypedParams, paramRef{param, ref.Location})
	}
	return param
}

// inferParam types a reference in place, so that every holder of it sees the type.
func (b *binder) inferParam(param *plan.Param, t sqltype.Type, node *pg.Node) plan.Expr {
	if earlier := b.params[param.Index]; !earlier.Is(sqltype.KindUnknown) && earlier.Base() != t.Base() {
		panic(b.fail(startOf(node), pgerrcode.AmbiguousParameter, "inconsistent types deduced for parameter $%d", param.Index+1).
			detail("%s versus %s", typeName(earlier), typeName(t)))
	}
	b.params[param.Index], param.DataType = t.Base(), t.Base()
	return param
}

func (b *binder) checkParams() {
	const undetermined = "could not determine data type of parameter $%d"
	for _, ref := range b.untypedParams {
		if ref.DataType != b.params[ref.Index] {
			panic(b.fail(ref.at, pgerrcode.AmbiguousParameter, undetermined, ref.Index+1))
		}
	}
	if i := slices.Index(b.params, sqltype.Unknown); i >= 0 {
		panic(b.fail(nowhere, pgerrcode.IndeterminateDatatype, undetermined, i+1))
	}
}
