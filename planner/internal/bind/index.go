package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/storage/catalog"
)

var indexMethods = []string{"btree", "hash", "gin", "gist", "spgist", "brin"}

// changed returns a draft that starts as a copy of a table.
func (b *binder) changed(table *catalog.Relation) *draft {
	d := &draft{binder: b, table: *table}
	d.table.Columns, d.table.Indexes = slices.Clone(table.Columns), slices.Clone(table.Indexes)
	return d
}

// createIndex passes over the method, the order and the storage options, which change no answer.
func (b *binder) createIndex(stmt *pg.IndexStmt) plan.Statement {
	d := b.changed(b.relation(stmt.Relation, nowhere))
	if kindOfRelation(&d.table) != "table" {
		panic(b.fail(nowhere, pgerrcode.WrongObjectType, `cannot create index on relation "%s"`, d.table.Name).
			detail("This operation is not supported for %ss.", kindOfRelation(&d.table)))
	}
	b.refuse(stmt.WhereClause != nil, nowhere, "a partial index")
	b.refuse(stmt.NullsNotDistinct, nowhere, "NULLS NOT DISTINCT")
	b.checkTablespace(stmt.TableSpace)
	if !slices.Contains(indexMethods, stmt.AccessMethod) {
		panic(b.noAccessMethod(stmt.AccessMethod))
	}
	if stmt.Unique && stmt.AccessMethod != "btree" {
		panic(b.fail(nowhere, pgerrcode.FeatureNotSupported, `access method "%s" does not support unique indexes`, stmt.AccessMethod))
	}
	index := catalog.Index{Name: stmt.Idxname, Unique: stmt.Unique, Columns: d.indexColumns(stmt.IndexParams)}
	d.indexColumns(stmt.IndexIncludingParams)
	if d.isNameTaken(index.Name) {
		b.skip(stmt.IfNotExists, b.alreadyExists(index.Name))
		return &plan.Nothing{}
	}
	d.addIndex(index)
	return &plan.AlterRelation{Relations: []catalog.Relation{d.table}}
}

func (d *draft) indexColumns(elements []*pg.Node) (ids []catalog.ColumnID) {
	for _, node := range elements {
		element := node.GetIndexElem()
		d.refuse(element.Expr != nil, nowhere, "an index on an expression")
		if len(element.Collation) > 0 {
			d.checkCollation(element.Collation, nowhere)
		}
		place := columnIndex(&d.table, element.Name)
		if place < 0 {
			panic(d.noColumn(element.Name))
		}
		ids = append(ids, d.table.Columns[place].ID)
	}
	return ids
}

// addIndex checks an index, and names it if it has no name.
func (d *draft) addIndex(index catalog.Index) {
	if len(index.Columns) > maxIndexColumns {
		panic(d.fail(nowhere, pgerrcode.TooManyColumns, "cannot use more than %d columns in an index", maxIndexColumns))
	}
	names := make([]string, len(index.Columns))
	for i, id := range index.Columns {
		column := d.table.Column(id)
		if !column.Type.Comparable() {
			panic(d.fail(nowhere, pgerrcode.UndefinedObject,
				`data type %s has no default operator class for access method "btree"`, typeName(column.Type)))
		}
		names[i] = column.Name
	}
	switch {
	case d.isNameTaken(index.Name):
		panic(d.alreadyExists(index.Name))
	case index.Name != "":
	case index.Primary:
		index.Name = d.freeName("", "pkey", d.isNameTaken)
	case index.Constraint:
		index.Name = d.freeName(strings.Join(names, "_"), "key", d.isNameTaken)
	default:
		index.Name = d.freeName(strings.Join(names, "_"), "idx", d.isNameTaken)
	}
	d.table.Indexes = append(d.table.Indexes, index)
}

// isNameTaken is isTaken for the schema as it will be.
func (d *draft) isNameTaken(name string) bool {
	if name == d.table.Name || slices.ContainsFunc(d.table.Indexes, func(index catalog.Index) bool { return index.Name == name }) {
		return true
	}
	owner, _ := d.findIndex(d.table.Schema, name)
	return owner != nil && owner.ID != d.table.ID || d.session.Catalog.Relation(d.table.Schema, name) != nil
}

// freeName makes up a name as PostgreSQL does: table_columns_label, cut to fit, and numbered until it is free.
func (d *draft) freeName(columns, label string, taken func(string) bool) string {
	for n := 0; ; n++ {
		suffix := "_" + label
		if n > 0 {
			suffix += strconv.Itoa(n)
		}
		first, second := d.table.Name, columns
		for room := maxNameBytes - len(suffix) - min(len(columns), 1); len(first)+len(second) > room; {
			if len(first) > len(second) {
				first = first[:len(first)-1]
			} else {
				second = second[:len(second)-1]
			}
		}
		if columns != "" {
			first += "_" + second
		}
		if name := strings.ToValidUTF8(first, "") + suffix; !taken(name) {
			return name
		}
	}
}
