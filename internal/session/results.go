package session

import (
	"context"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/planner"
)

// results describes the rows that the statement returns. It is nil if it returns none.
func (st *statement) results() []plan.Result {
	switch node := st.Statement.(type) {
	case *plan.Query:
		return queryResults(node)
	case *plan.Write:
		if node.Returning {
			return queryResults(node.Query)
		}
	case *plan.ExplainStatement:
		return textResults("QUERY PLAN")
	case *plan.Show:
		return showResults(node)
	case *plan.Execute:
		if p := st.session.prepared[node.Name]; p != nil {
			return p.results
		}
	case *plan.Fetch:
		if p := st.session.portals[node.Cursor]; p != nil && !node.Move {
			return p.results
		}
	}
	return nil
}

// queryResults is never nil, though a query may have no columns.
func queryResults(query *plan.Query) []plan.Result {
	if query.Results == nil {
		return []plan.Result{}
	}
	return query.Results
}

func textResults(names ...string) []plan.Result {
	results := make([]plan.Result, len(names))
	for i, name := range names {
		results[i] = plan.Result{Name: name, Type: sqltype.Text}
	}
	return results
}

func (v functionView) ResultTypes(ctx context.Context, sql string) (types []sqltype.Type, err error) {
	parsed, err := planner.Parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	if len(parsed) != 1 {
		return nil, sqltype.Errorf(pgerrcode.SyntaxError, "the query must be one statement, not %d", len(parsed))
	}
	described := v.aside()
	if described.Bound, err = planner.Bind(parsed[0], described.binding(ctx), nil, false); err != nil {
		return nil, err
	}
	for _, result := range described.results() {
		types = append(types, result.Type)
	}
	return types, nil
}
