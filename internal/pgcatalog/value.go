package pgcatalog

import "pgvenn/internal/sqltype"

// Short names for the values that rows are made of.

type integral interface {
	~int | ~int16 | ~int32 | ~int64 | ~uint32
}

func integer[T integral](i T) sqltype.Value { return sqltype.IntValue(int64(i)) }

func text(s string) sqltype.Value { return sqltype.StringValue(s) }

func boolean(b bool) sqltype.Value { return sqltype.BoolValue(b) }

func array(elem sqltype.Type, values ...sqltype.Value) sqltype.Value {
	return sqltype.ObjectValue(sqltype.NewArray(sqltype.VectorOf(elem, values...)))
}
