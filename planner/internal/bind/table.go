package bind

import (
	"math"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// draft is the description of a table that a statement is making or changing.
type draft struct {
	*binder
	table catalog.Relation
	// constraints waits until all columns are known.
	constraints []tableConstraint
}

// tableConstraint is a constraint with its columns, which one written beside a column does not list.
type tableConstraint struct {
	*pg.Constraint
	columns []string
}

// newTable returns nil if IF NOT EXISTS leaves nothing to do.
func (b *binder) newTable(name *pg.RangeVar, ifNotExists bool) *draft {
	schema := b.creationSchema(name)
	if b.isTaken(schema.ID, name.Relname) {
		b.skip(ifNotExists, b.alreadyExists(name.Relname))
		return nil
	}
	return &draft{binder: b, table: catalog.Relation{Schema: schema.ID, Name: name.Relname}}
}

func (b *binder) createTable(stmt *pg.CreateStmt) plan.Statement {
	b.refuse(stmt.Partspec != nil || stmt.Partbound != nil, nowhere, "a partitioned table")
	b.refuse(len(stmt.InhRelations) > 0, nowhere, "INHERITS")
	b.refuse(stmt.OfTypename != nil, nowhere, "CREATE TABLE OF a type")
	b.checkPlacement(stmt.Tablespacename, stmt.AccessMethod, stmt.Oncommit)
	d := b.newTable(stmt.Relation, stmt.IfNotExists)
	if d == nil {
		return &plan.Nothing{}
	}
	for _, element := range stmt.TableElts {
		switch n := element.Node.(type) {
		case *pg.Node_ColumnDef:
			d.defineColumn(n.ColumnDef)
		case *pg.Node_Constraint:
			d.constraints = append(d.constraints, tableConstraint{n.Constraint, stringsOf(n.Constraint.Keys)})
		default:
			panic(b.unsupported(startOf(element), "CREATE TABLE ... LIKE"))
		}
	}
	d.addConstraints()
	d.chooseUserKey(b.tableOptions(stmt.Options), nil)
	return &plan.CreateRelation{Relation: d.table}
}

func (b *binder) checkPlacement(tablespace, method string, onCommit pg.OnCommitAction) {
	b.checkTablespace(tablespace)
	if method != "" && method != "heap" {
		panic(b.noAccessMethod(method))
	}
	if onCommit != pg.OnCommitAction_ONCOMMIT_NOOP {
		panic(b.fail(nowhere, pgerrcode.InvalidTableDefinition, "ON COMMIT can only be used on temporary tables"))
	}
}

func (b *binder) checkTablespace(name string) {
	if name != "" && name != "pg_default" {
		panic(b.fail(nowhere, pgerrcode.UndefinedObject, `tablespace "%s" does not exist`, name))
	}
}

func (b *binder) noAccessMethod(name string) failure {
	return b.fail(nowhere, pgerrcode.UndefinedObject, `access method "%s" does not exist`, name)
}

func (b *binder) createTableAs(stmt *pg.CreateTableAsStmt) (plan.Statement, string) {
	const tag = "CREATE TABLE AS"
	b.refuse(stmt.Objtype != pg.ObjectType_OBJECT_TABLE, nowhere, "CREATE MATERIALIZED VIEW")
	b.refuse(stmt.Query.GetSelectStmt() == nil, nowhere, "CREATE TABLE AS EXECUTE")
	into, q := stmt.Into, b.query(stmt.Query.GetSelectStmt(), nil)
	b.checkPlacement(into.TableSpaceName, into.AccessMethod, into.OnCommit)
	d := b.newTable(into.Rel, stmt.IfNotExists)
	if d == nil {
		return &plan.Nothing{}, tag
	}
	if len(into.ColNames) > len(q.outputs) {
		panic(b.fail(nowhere, pgerrcode.SyntaxError, "too many column names were specified"))
	}
	b.addOutputs(&d.table, q, into.ColNames)
	inherited := map[catalog.ColumnID]*catalog.UserKey{}
	for i, o := range q.outputs {
		inherited[d.table.Columns[i].ID] = b.info(o.column).userKey
	}
	d.chooseUserKey(b.tableOptions(into.Options), inherited)
	if into.SkipData {
		return &plan.CreateRelation{Relation: d.table}, tag
	}
	return &plan.CreateRelation{Relation: d.table, Source: b.finishQuery(q)}, tag
}

// addColumn gives a column its id. The result holds until the next column is added.
func (b *binder) addColumn(relation *catalog.Relation, column catalog.Column) *catalog.Column {
	if columnIndex(relation, column.Name) >= 0 {
		panic(b.repeatedColumn(column.Name, nowhere))
	}
	if relation.LastColumn == maxTableColumns {
		panic(b.fail(nowhere, pgerrcode.TooManyColumns, "tables can have at most %d columns", maxTableColumns))
	}
	if kind := column.Type.Kind; kind == sqltype.KindUnknown || kind == sqltype.KindRecord || kind == sqltype.KindVoid {
		panic(b.fail(nowhere, pgerrcode.InvalidTableDefinition, `column "%s" has pseudo-type %s`, column.Name, typeName(column.Type)))
	}
	relation.LastColumn++
	column.ID = relation.LastColumn
	relation.Columns = append(relation.Columns, column)
	return &relation.Columns[len(relation.Columns)-1]
}

func (d *draft) defineColumn(def *pg.ColumnDef) {
	if def.TypeName.Setof {
		panic(d.fail(nowhere, pgerrcode.InvalidTableDefinition, `column "%s" cannot be declared SETOF`, def.Colname))
	}
	if def.CollClause != nil {
		d.checkCollation(def.CollClause.Collname, def.CollClause.Location)
	}
	column := d.addColumn(&d.table, catalog.Column{Name: def.Colname, Type: d.typeOf(def.TypeName)})
	nullable := false
	for i, node := range def.Constraints {
		c := node.GetConstraint()
		switch c.Contype {
		case pg.ConstrType_CONSTR_NULL:
			nullable = true
		case pg.ConstrType_CONSTR_NOTNULL:
			column.NotNull = true
		case pg.ConstrType_CONSTR_DEFAULT:
			if column.Default != nil {
				panic(d.columnConflict(c, column, "multiple default values specified"))
			}
			d.checkStorable(c.RawExpr)
			d.defaultExpr(column, c.RawExpr)
			column.Default = d.define(d.scanned().Default(int(c.Location), nextClause(def, i)))
		case pg.ConstrType_CONSTR_ATTR_NOT_DEFERRABLE, pg.ConstrType_CONSTR_ATTR_IMMEDIATE:
		default:
			d.constraints = append(d.constraints, tableConstraint{c, []string{column.Name}})
		}
		if nullable && column.NotNull {
			panic(d.columnConflict(c, column, "conflicting NULL/NOT NULL declarations"))
		}
	}
}

func (d *draft) columnConflict(c *pg.Constraint, column *catalog.Column, what string) failure {
	return d.fail(c.Location, pgerrcode.SyntaxError, `%s for column "%s" of table "%s"`, what, column.Name, d.table.Name)
}

// nextClause returns the offset of what follows a column's i-th constraint in its definition.
func nextClause(def *pg.ColumnDef, i int) int {
	next := math.MaxInt
	if i+1 < len(def.Constraints) {
		next = int(def.Constraints[i+1].GetConstraint().Location)
	}
	if collate := def.CollClause.GetLocation(); collate > def.Constraints[i].GetConstraint().Location {
		next = min(next, int(collate))
	}
	return next
}
