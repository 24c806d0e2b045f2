package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/storage/catalog"
)

type storedText struct{}
type tableUse struct{}

func (b *binder) statement(node *pg.Node) (plan.Statement, string) {
	if stmt := node.GetSelectStmt(); stmt != nil {
		return b.finishQuery(b.query(stmt, nil)), "SELECT"
	}
	panic(b.unsupported(nowhere, featureName(node)))
}

func featureName(node *pg.Node) string { return kindOf(node) }

func (s *scope) usedRelation(name *pg.RangeVar) (*catalog.Relation, []catalog.Column) {
	relation := s.readableRelation(name, name.Location)
	return relation, relation.Columns
}

func (s *scope) expandView(view *catalog.Relation) *query { panic("pending") }

func primaryKey(relation *catalog.Relation) *catalog.Index { panic("pending") }
