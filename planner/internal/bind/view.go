package bind

import (
	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/storage/catalog"
)

func (b *binder) createView(stmt *pg.ViewStmt) *plan.CreateRelation {
	b.refuse(stmt.WithCheckOption != pg.ViewCheckOption_NO_CHECK_OPTION, nowhere, "WITH CHECK OPTION")
	b.refuse(len(stmt.Options) > 0, nowhere, "CREATE VIEW with options")
	body := stmt.Query.GetSelectStmt()
	b.refuse(body.WithClause.GetLocation() == nowhere, nowhere, "CREATE RECURSIVE VIEW")
	b.checkStorable(stmt.Query)
	q := b.query(body, nil)
	b.checkNoWrites("views")
	if len(stmt.Aliases) > len(q.outputs) {
		panic(b.fail(nowhere, pgerrcode.SyntaxError, "CREATE VIEW specifies more column names than columns"))
	}
	view := catalog.Relation{Schema: b.creationSchema(stmt.View).ID, Name: stmt.View.Relname, View: b.define(b.scanned().Body())}
	b.addOutputs(&view, q, stmt.Aliases)
	if old := b.session.Catalog.Relation(view.Schema, view.Name); old != nil && stmt.Replace {
		b.checkReplaces(&view, old)
		view.ID = old.ID
	} else if b.isTaken(view.Schema, view.Name) {
		panic(b.alreadyExists(view.Name))
	}
	return &plan.CreateRelation{Relation: view}
}

// addOutputs gives a new relation the columns of a query, the first of them under other names.
func (b *binder) addOutputs(relation *catalog.Relation, q *query, names []*pg.Node) {
	for i, o := range q.outputs {
		column := catalog.Column{Name: o.name, Type: o.column.DataType}
		if i < len(names) {
			column.Name = stringOf(names[i])
		}
		b.addColumn(relation, column)
	}
}

// checkReplaces lets a view only gain columns, so that what reads it still can.
func (b *binder) checkReplaces(view, old *catalog.Relation) {
	if kindOfRelation(old) != "view" {
		panic(b.wrongKind(old.Name, "view"))
	}
	if len(view.Columns) < len(old.Columns) {
		panic(b.fail(nowhere, pgerrcode.InvalidTableDefinition, "cannot drop columns from view"))
	}
	for i, was := range old.Columns {
		switch now := view.Columns[i]; {
		case now.Name != was.Name:
			panic(b.fail(nowhere, pgerrcode.InvalidTableDefinition, `cannot change name of view column "%s" to "%s"`, was.Name, now.Name).
				hint("Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead."))
		case now.Type != was.Type:
			panic(b.fail(nowhere, pgerrcode.InvalidTableDefinition,
				`cannot change data type of view column "%s" from %s to %s`, was.Name, was.Type, now.Type))
		}
	}
	for _, dependent := range append(b.dependents([]*catalog.Relation{old}), dependency{relation: old}) {
		if view.View.Reads(dependent.relation.ID) {
			panic(b.fail(nowhere, pgerrcode.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name))
		}
	}
}
