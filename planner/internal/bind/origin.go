package bind

import (
	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
	"pgvenn/planner/internal/origin"
	"pgvenn/planner/internal/resolve"
	"pgvenn/planner/internal/syntax"
)

// Origins returns the origins of a query's results, which go into the given columns of an audience.
func Origins(reader catalog.Reader, q *Query, columns []catalog.Column) []catalog.Origin {
	results := make([]*plan.Column, len(q.outputs))
	for i, o := range q.outputs {
		results[i] = o.column
	}
	return origin.Trace(reader, q.node, results, columns)
}

// OriginsOf binds an audience's query, and returns the origins of its columns.
func OriginsOf(session *resolve.Session, audience *catalog.Relation) (origins []catalog.Origin, err error) {
	defer resolve.Catch(&err, "")
	b := New(NewContext(&syntax.Statement{}, session), nil, false)
	return Origins(session.Catalog, b.ExpandView(audience), audience.Columns), nil
}

// Recheck binds an audience's query for erasure to run. It returns nil for one that calls a volatile function.
func Recheck(session *resolve.Session, audience *catalog.Relation) (recheck *plan.Recheck, err error) {
	defer resolve.Catch(&err, "")
	b := New(NewContext(&syntax.Statement{}, session), nil, false)
	query := b.FinishQuery(b.ExpandView(audience))
	b.Finish(query)
	if plan.RunsVolatile(query.Root) || b.effects.Takes != nil {
		return nil, nil
	}
	return origin.Recheck(query), nil
}
