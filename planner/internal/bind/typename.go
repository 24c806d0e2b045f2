package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/sqltype"
)

// unsupportedTypes exist in PostgreSQL, so they are refused as features and not as mistakes.
var unsupportedTypes = strings.Fields(`timetz money xml inet cidr macaddr macaddr8 point line lseg box path polygon circle
	tsvector tsquery jsonpath int4range int8range numrange daterange tsrange tstzrange int4multirange int8multirange
	nummultirange datemultirange tsmultirange tstzmultirange`)

// typeOf resolves a type's name and modifiers.
func (b *binder) typeOf(name *pg.TypeName) sqltype.Type {
	builtin := b.builtinName(name.Names, name.Location)
	if builtin == "aggregatefunction" {
		return b.groupBitmapState(name)
	}
	t, ok := sqltype.ByName(builtin)
	if !ok {
		b.refuse(slices.Contains(unsupportedTypes, builtin), name.Location, "type "+builtin)
		panic(b.fail(name.Location, pgerrcode.UndefinedObject, `type "%s" does not exist`, dotted(name.Names)))
	}
	b.refuse(strings.HasPrefix(builtin, "any"), name.Location, "type "+builtin)
	b.refuse(name.Setof, name.Location, "SETOF")
	modifiers := make([]int32, len(name.Typmods))
	for i, node := range name.Typmods {
		if node.GetAConst().GetIval() == nil {
			panic(b.fail(name.Location, pgerrcode.SyntaxError, "type modifiers must be simple constants or identifiers"))
		}
		modifiers[i] = node.GetAConst().GetIval().Ival
	}
	t, err := t.WithModifiers(modifiers)
	if err != nil {
		panic(b.failAt(name.Location, err))
	}
	if len(name.ArrayBounds) > 0 {
		return b.arrayOf(t, name.Location)
	}
	return t
}

func (b *binder) arrayOf(elem sqltype.Type, at int32) sqltype.Type {
	array := sqltype.ArrayOf(elem)
	if array.OID() == 0 {
		panic(b.fail(at, pgerrcode.UndefinedObject, "could not find array type for data type %s", typeName(elem)))
	}
	return array
}
