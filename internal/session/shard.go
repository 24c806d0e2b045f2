package session

import (
	"context"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/planner"
	"pgvenn/storage/catalog"
)

func (v functionView) SetShard(ctx context.Context, shard catalog.Shard) error {
	v.st.exclusive.Lock()
	defer v.st.exclusive.Unlock()
	return v.st.data.SetShard(ctx, shard)
}

func (v functionView) ResultTypes(ctx context.Context, sql string) (types []sqltype.Type, err error) {
	v.st.exclusive.Lock()
	defer v.st.exclusive.Unlock()
	parsed, err := planner.Parse(ctx, sql)
	if err != nil {
		return nil, err
	}
	if len(parsed) != 1 {
		return nil, sqltype.Errorf(pgerrcode.SyntaxError, "the query must be one statement, not %d", len(parsed))
	}
	described := &statement{session: v.st.session}
	if described.Bound, err = planner.Bind(parsed[0], v.st.binding(ctx), nil, false); err != nil {
		return nil, err
	}
	for _, result := range described.results() {
		types = append(types, result.Type)
	}
	return types, nil
}
