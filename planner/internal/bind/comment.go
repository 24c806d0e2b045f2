package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
)

func (e *edit) comment(stmt *pg.CommentStmt) *plan.Define {
	path := stmt.Object.GetList().GetItems()
	switch stmt.Objtype {
	case pg.ObjectType_OBJECT_SCHEMA:
		schema := *e.ownSchema(stringOf(stmt.Object))
		schema.Comment = stmt.Comment
		e.first = append(e.first, plan.PutSchema{Schema: schema})
	case pg.ObjectType_OBJECT_COLUMN:
		if len(path) < 2 {
			panic(e.fail(nowhere, pgerrcode.SyntaxError, "column name must be qualified"))
		}
		e.commented(path[:len(path)-1]).column(stringOf(last(path))).Comment = stmt.Comment
	case pg.ObjectType_OBJECT_TABCONSTRAINT:
		d, name := e.commented(path[:len(path)-1]), stringOf(last(path))
		if i := checkPlace(&d.table, name); i >= 0 {
			d.table.Checks[i].Comment = stmt.Comment
		} else if i := keyPlace(&d.table, name); i >= 0 {
			d.table.Indexes[i].Comment = stmt.Comment
		} else {
			panic(d.noConstraint(name))
		}
	default:
		e.refuse(stmt.Objtype != pg.ObjectType_OBJECT_INDEX && !slices.Contains(relationObjects, stmt.Objtype),
			nowhere, "COMMENT ON "+objectName(stmt.Objtype))
		e.commentOnRelation(path, stmt)
	}
	return e.finish()
}

func (e *edit) commented(path []*pg.Node) *draft {
	return e.change(e.relation(e.rangeVar(path), nowhere), plan.AccessExclusive)
}

func (e *edit) commentOnRelation(path []*pg.Node, stmt *pg.CommentStmt) {
	target, found := e.findNamed(e.splitName(path, nowhere))
	if found && target.kind() != kindOfObject(stmt.Objtype) {
		panic(e.wrongKind(stringOf(last(path)), kindOfObject(stmt.Objtype)))
	}
	if found && target.index >= 0 {
		e.change(target.relation, plan.AccessExclusive).table.Indexes[target.index].Comment = stmt.Comment
	} else {
		e.commented(path).table.Comment = stmt.Comment
	}
}
