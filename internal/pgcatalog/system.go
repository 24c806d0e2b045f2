package pgcatalog

import (
	"fmt"
	"strings"
	"sync"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// row holds a row's values by column name. A column that it leaves out has its default.
type row map[string]sqltype.Value

// rowsFunc passes each row of a system relation to add.
type rowsFunc func(c *Catalog, add func(row)) error

// systemRelation is a relation whose rows are computed.
type systemRelation struct {
	id     catalog.ID
	isView bool
	// rows is nil for the catalog of a feature that pgvenn lacks.
	rows   rowsFunc
	layout func() *layout
}

// layout is what a system relation's list of columns says.
type layout struct {
	relation catalog.Relation
	defaults []sqltype.Value
	places   map[string]int
	function *sqlfn.Function
}

type systemName struct {
	schema catalog.ID
	name   string
}

var (
	systemByID   = map[catalog.ID]*systemRelation{}
	systemByName = map[systemName]*systemRelation{}
)

// defineTable adds a table to pg_catalog. Call it from init. Columns are listed with pg_type's names:
//
//	oid oid, relkind char=r, relchecks int2, relacl aclitem[]?
//
// The default follows "=". A column with "?" is NULL by default, and any other is zero, false or empty.
// Users' views store the id and the columns' places, so the id must never change, and new columns go last.
func defineTable(id catalog.ID, name, columns string, rows rowsFunc) {
	define(&systemRelation{id: id, rows: rows}, pgCatalog, name, columns)
}

// defineView is defineTable for a view in any system schema. Its id is the schema's first plus a number.
func defineView(schema *catalog.Schema, number catalog.ID, name, columns string, rows rowsFunc) {
	const firstCatalogView = 12000
	define(&systemRelation{id: max(schema.ID, firstCatalogView) + number, isView: true, rows: rows}, schema, name, columns)
}

func define(r *systemRelation, schema *catalog.Schema, name, columns string) {
	if systemByID[r.id] != nil {
		panic(fmt.Sprintf("pgcatalog: %s repeats the id %d", name, r.id))
	}
	r.layout = sync.OnceValue(func() *layout {
		l := &layout{relation: catalog.Relation{ID: r.id, Schema: schema.ID, Name: name}, places: map[string]int{}}
		for column := range strings.SplitSeq(columns, ",") {
			l.addColumn(strings.TrimSpace(column), r.isView)
		}
		l.function = r.function(&l.relation)
		return l
	})
	systemByID[r.id], systemByName[systemName{schema.ID, name}] = r, r
}

func (l *layout) addColumn(declaration string, inView bool) {
	name, rest, _ := strings.Cut(declaration, " ")
	typeName, initial, hasDefault := strings.Cut(rest, "=")
	typeName, nullable := strings.CutSuffix(typeName, "?")
	if elem, isArray := strings.CutSuffix(typeName, "[]"); isArray {
		typeName = "_" + elem
	}
	t, known := sqltype.ByName(typeName)
	var value sqltype.Value
	var err error
	switch {
	case hasDefault:
		value, err = sqltype.ParseText(t, initial, sqltype.DefaultStyle)
	case nullable:
	case t.Array:
		value = array(t.Elem())
	default:
		value = sqltype.NewVector(t, 1).Value(0)
	}
	if !known || err != nil {
		panic(fmt.Sprintf("pgcatalog: bad column %q in %s", declaration, l.relation.Name))
	}
	l.places[name], l.defaults = len(l.defaults), append(l.defaults, value)
	l.relation.Columns = append(l.relation.Columns,
		catalog.Column{ID: catalog.ColumnID(len(l.defaults)), Name: name, Type: t, NotNull: !nullable && !inView})
}

// describe returns nil for nil.
func (r *systemRelation) describe() *catalog.Relation {
	if r == nil {
		return nil
	}
	return &r.layout().relation
}

// RowsOf returns the function that computes a system relation's rows: its columns, and then tableoid.
func RowsOf(id catalog.ID) *sqlfn.Function { return systemByID[id].layout().function }

func (r *systemRelation) function(relation *catalog.Relation) *sqlfn.Function {
	shape := &sqltype.Shape{}
	for _, column := range relation.Columns {
		shape.Names, shape.Types = append(shape.Names, column.Name), append(shape.Types, column.Type)
	}
	shape.Names, shape.Types = append(shape.Names, "tableoid"), append(shape.Types, sqltype.OID)
	open := func(site sqlfn.Site, _ []sqltype.Value) (sqlfn.Generator, error) {
		rows, err := Of(site).rowsOf(r)
		return once(rows), err
	}
	return &sqlfn.Function{
		Name: relation.Name, Result: sqltype.Record, Volatility: sqlfn.Stable,
		Table: &sqlfn.TableBody{Columns: shape, Open: open},
	}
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

func (r *systemRelation) compute(c *Catalog) (*sqltype.Batch, error) {
	if r.rows == nil {
		return nil, nil
	}
	l := r.layout()
	batch := sqltype.NewBatch(l.function.Table.Columns.Types)
	err := r.rows(c, func(values row) {
		for i, value := range l.defaults {
			batch.Columns[i].Append(value)
		}
		batch.Columns[len(l.defaults)].Append(integer(r.id))
		for name, value := range values {
			place, known := l.places[name]
			if !known {
				panic(fmt.Sprintf("pgcatalog: %s has no column %s", l.relation.Name, name))
			}
			batch.Columns[place].Set(batch.Rows, value)
		}
		batch.Rows++
	})
	return batch, err
}
