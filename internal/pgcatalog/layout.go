package pgcatalog

import (
	"fmt"
	"strings"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// row holds a row's values by column name. A column that it leaves out has its default.
type row map[string]sqltype.Value

// layout is the columns of computed rows.
type layout struct {
	shape    *sqltype.Shape
	defaults []sqltype.Value
	places   map[string]int
}

// newLayout reads a list of columns, with the names that types have in pg_type:
//
//	oid oid, relkind char=r, relchecks int2, relacl aclitem[]?
//
// The default follows "=". A column with "?" is NULL by default, and any other is zero, false or empty.
func newLayout(columns string) *layout {
	l := &layout{shape: &sqltype.Shape{}, places: map[string]int{}}
	for declaration := range strings.SplitSeq(columns, ",") {
		name, rest, _ := strings.Cut(strings.TrimSpace(declaration), " ")
		t, value, ok := parseColumn(rest)
		if !ok {
			panic(fmt.Sprintf("pgcatalog: bad column %q", declaration))
		}
		l.places[name], l.defaults = len(l.defaults), append(l.defaults, value)
		l.shape.Names, l.shape.Types = append(l.shape.Names, name), append(l.shape.Types, t)
	}
	return l
}

func parseColumn(declaration string) (t sqltype.Type, value sqltype.Value, ok bool) {
	typeName, initial, hasDefault := strings.Cut(declaration, "=")
	typeName, nullable := strings.CutSuffix(typeName, "?")
	if elem, isArray := strings.CutSuffix(typeName, "[]"); isArray {
		typeName = "_" + elem
	}
	switch t, ok = sqltype.ByName(typeName); {
	case hasDefault:
		value, err := sqltype.ParseText(t, initial, sqltype.DefaultStyle)
		return t, value, ok && err == nil
	case nullable:
		return t, sqltype.Null, ok
	case t.Array:
		return t, arrayOf(t.Elem(), nil, text), ok
	}
	return t, sqltype.NewVector(t, 1).Value(0), ok
}

// collect returns the rows that produce passes to add.
func (l *layout) collect(produce func(add func(row)) error) (*sqltype.Batch, error) {
	// Most columns keep their defaults, so those are filled in one go at the end.
	type cell struct {
		row, column int
		value       sqltype.Value
	}
	var cells []cell
	batch := &sqltype.Batch{}
	err := produce(func(values row) {
		for name, value := range values {
			column, known := l.places[name]
			if !known {
				panic(fmt.Sprintf("pgcatalog: no column %s among %v", name, l.shape.Names))
			}
			cells = append(cells, cell{batch.Rows, column, value})
		}
		batch.Rows++
	})
	for i, t := range l.shape.Types {
		batch.Columns = append(batch.Columns, sqltype.Repeat(t, l.defaults[i], batch.Rows))
	}
	for _, c := range cells {
		batch.Columns[c.column].Set(c.row, c.value)
	}
	return batch, err
}

// once generates rows that are already made.
func once(rows *sqltype.Batch) sqlfn.Generator {
	return func() (*sqltype.Batch, error) {
		next := rows
		if rows = nil; next == nil || next.Rows == 0 {
			return nil, nil
		}
		return next, nil
	}
}
