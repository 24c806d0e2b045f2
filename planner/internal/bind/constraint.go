package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/storage/catalog"
)

var unsupportedConstraints = map[pg.ConstrType]string{
	pg.ConstrType_CONSTR_IDENTITY:        "an identity column",
	pg.ConstrType_CONSTR_CHECK:           "CHECK",
	pg.ConstrType_CONSTR_GENERATED:       "a generated column",
	pg.ConstrType_CONSTR_EXCLUSION:       "EXCLUDE",
	pg.ConstrType_CONSTR_FOREIGN:         "FOREIGN KEY",
	pg.ConstrType_CONSTR_ATTR_DEFERRABLE: "DEFERRABLE",
	pg.ConstrType_CONSTR_ATTR_DEFERRED:   "DEFERRABLE",
}

// addConstraints adds those that wait. The primary key goes first, since it makes an equal UNIQUE needless.
func (d *draft) addConstraints() {
	earlier := len(d.table.Indexes)
	for _, primary := range []bool{true, false} {
		for _, c := range d.constraints {
			if (c.Contype == pg.ConstrType_CONSTR_PRIMARY) != primary {
				continue
			}
			feature, refused := unsupportedConstraints[c.Contype]
			d.refuse(refused, c.Location, feature)
			d.refuse(c.Deferrable, c.Location, "DEFERRABLE")
			d.addKey(c, earlier)
		}
	}
	d.constraints = nil
}

// addKey adds PRIMARY KEY or UNIQUE, unless it repeats one of the indexes from a place on.
func (d *draft) addKey(c tableConstraint, from int) {
	d.refuse(c.NullsNotDistinct, c.Location, "NULLS NOT DISTINCT")
	d.refuse(c.Indexname != "", c.Location, "a constraint USING INDEX")
	d.checkTablespace(c.Indexspace)
	index := catalog.Index{Name: c.Conname, Unique: true, Constraint: true, Primary: c.Contype == pg.ConstrType_CONSTR_PRIMARY}
	noun := "unique"
	if index.Primary {
		noun = "primary key"
	}
	if index.Primary && primaryKey(&d.table) != nil {
		panic(d.fail(c.Location, pgerrcode.InvalidTableDefinition, `multiple primary keys for table "%s" are not allowed`, d.table.Name))
	}
	for _, name := range c.columns {
		column := d.keyColumn(name, c.Location)
		if slices.Contains(index.Columns, column.ID) {
			panic(d.fail(c.Location, pgerrcode.DuplicateColumn, `column "%s" appears twice in %s constraint`, name, noun))
		}
		column.NotNull = column.NotNull || index.Primary
		index.Columns = append(index.Columns, column.ID)
	}
	for _, name := range stringsOf(c.Including) {
		d.keyColumn(name, c.Location)
	}
	repeats := func(other catalog.Index) bool { return slices.Equal(other.Columns, index.Columns) }
	if index.Name != "" || !slices.ContainsFunc(d.table.Indexes[from:], repeats) {
		d.addIndex(index)
	}
}

func (d *draft) keyColumn(name string, at int32) *catalog.Column {
	place := columnIndex(&d.table, name)
	if place < 0 {
		panic(d.fail(at, pgerrcode.UndefinedColumn, `column "%s" named in key does not exist`, name))
	}
	return &d.table.Columns[place]
}

func primaryKey(relation *catalog.Relation) *catalog.Index {
	for i := range relation.Indexes {
		if relation.Indexes[i].Primary {
			return &relation.Indexes[i]
		}
	}
	return nil
}
