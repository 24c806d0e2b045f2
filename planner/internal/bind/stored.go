package bind

import (
	"slices"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/planner/internal/syntax"
	"pgvenn/storage/catalog"
)

// This file writes and reads a catalog.Definition: SQL text in which each relation's name is tied to an id.

const definitionVersion = 1

// storedText is a definition that is being read.
type storedText struct {
	*catalog.Definition
	// start is where the definition's SQL begins in the text that was parsed.
	start int
	depth int
}

// tableUse is a relation's name in the statement's own text.
type tableUse struct {
	at       int32
	relation *catalog.Relation
}

func (b *binder) scanned() *syntax.Tokens {
	if b.tokens == nil {
		tokens, err := b.parsed.Tokens()
		if err != nil {
			panic(b.failAt(nowhere, err))
		}
		b.tokens = tokens
	}
	return b.tokens
}

// define returns the definition for a part of the statement that has been bound.
func (b *binder) define(text syntax.Excerpt) *catalog.Definition {
	definition := &catalog.Definition{Version: definitionVersion, SQL: text.SQL}
	for _, use := range b.uses {
		offset := int(use.at) - text.Offset
		if offset < 0 || offset >= len(text.SQL) {
			continue
		}
		stored := catalog.Use{Offset: offset, Relation: use.relation.ID}
		for _, column := range use.relation.Columns {
			stored.ColumnIDs, stored.ColumnNames = append(stored.ColumnIDs, column.ID), append(stored.ColumnNames, column.Name)
		}
		definition.Uses = append(definition.Uses, stored)
	}
	return definition
}

// usedRelation returns the relation that a name in a query stands for, with the columns that the query sees.
// In a stored text those are the ones that it saw when it was written, under the names they had then.
func (b *binder) usedRelation(name *pg.RangeVar) (*catalog.Relation, []catalog.Column) {
	if b.stored == nil {
		relation := b.readableRelation(name, name.Location)
		b.uses = append(b.uses, tableUse{name.Location, relation})
		return relation, relation.Columns
	}
	uses := b.stored.Uses
	use := uses[slices.IndexFunc(uses, func(use catalog.Use) bool { return use.Offset == int(name.Location)-b.stored.start })]
	relation := b.session.Catalog.RelationByID(use.Relation)
	if relation == nil {
		panic(b.fail(nowhere, pgerrcode.UndefinedTable, `relation "%s" does not exist`, qualified(name)))
	}
	return relation, columnsAsUsed(relation, use)
}

func columnsAsUsed(relation *catalog.Relation, use catalog.Use) []catalog.Column {
	columns := make([]catalog.Column, 0, len(use.ColumnIDs))
	for i, id := range use.ColumnIDs {
		if column := relation.Column(id); column != nil {
			columns = append(columns, *column)
			columns[len(columns)-1].Name = use.ColumnNames[i]
		}
	}
	return columns
}

// reading parses a definition behind a prefix that makes it a query, and has bind bind that.
func (b *binder) reading(definition *catalog.Definition, prefix string, bind func(*pg.SelectStmt)) {
	b.refuse(definition.Version != definitionVersion, nowhere, "a definition stored by a later release")
	text := &storedText{Definition: definition, start: len(prefix)}
	if b.stored != nil {
		text.depth = b.stored.depth + 1
	}
	if text.depth == maxViewDepth {
		panic(b.fail(nowhere, pgerrcode.StatementTooComplex, "views may read other views at most %d deep", maxViewDepth))
	}
	statements, err := syntax.Parse(prefix + definition.SQL)
	if err != nil {
		panic(b.failAt(nowhere, err))
	}
	outer, fence := b.stored, b.fence
	b.stored, b.fence = text, nil
	bind(statements[0].Tree.GetSelectStmt())
	b.stored, b.fence = outer, fence
}

func (b *binder) expandView(view *catalog.Relation) (q *query) {
	b.reading(view.View, "", func(stmt *pg.SelectStmt) { q = b.query(stmt, nil) })
	return q
}

// readExpr has bind bind a stored expression.
func (b *binder) readExpr(definition *catalog.Definition, bind func(*pg.Node) plan.Expr) (e plan.Expr) {
	b.reading(definition, "SELECT ", func(stmt *pg.SelectStmt) { e = bind(stmt.TargetList[0].GetResTarget().Val) })
	return e
}

// defaultOf returns what a column gets if a write gives it no value.
func (b *binder) defaultOf(column *catalog.Column) plan.Expr {
	if column.Default == nil {
		return plan.NullOf(column.Type)
	}
	return b.readExpr(column.Default, func(node *pg.Node) plan.Expr { return b.defaultExpr(column, node) })
}

func (b *binder) defaultExpr(column *catalog.Column, node *pg.Node) plan.Expr {
	if ref := firstOf[*pg.ColumnRef](node); ref != nil && firstOf[*pg.SubLink](node) == nil {
		panic(b.fail(ref.Location, pgerrcode.FeatureNotSupported, "cannot use column reference in DEFAULT expression"))
	}
	value := b.newScope(nil).exprIn(inDefault, node)
	if !canCoerce(value.Type(), column.Type, sqltype.Assignment) {
		panic(b.fail(nowhere, pgerrcode.DatatypeMismatch, `column "%s" is of type %s but default expression is of type %s`,
			column.Name, typeName(column.Type), typeName(value.Type())).hint(castHint))
	}
	return b.coerce(value, column.Type, sqltype.Assignment)
}

// checkStorable keeps parameters out of a text that outlives the statement.
func (b *binder) checkStorable(node *pg.Node) {
	if param := firstOf[*pg.ParamRef](node); param != nil {
		panic(b.fail(param.Location, pgerrcode.UndefinedParameter, "there is no parameter $%d", param.Number))
	}
}
