package session

import (
	"context"
	"fmt"
	"sync/atomic"

	"pgvenn/internal/exec"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// write runs a statement that changes data or the catalog, and returns its tag.
func (st *statement) write(ctx context.Context) (string, error) {
	s, data := st.session, st.session.txn.data
	if err := s.checkWritable(st.writeName()); err != nil {
		return "", err
	}
	switch node := st.Statement.(type) {
	case *plan.CopyFrom:
		rows, err := st.copyFrom(ctx, node)
		return countedTag(st.Tag, rows), err
	case *plan.CreateRelation:
		relation, err := s.createRelation(ctx, node.Relation)
		if err != nil || node.Source == nil {
			return st.Tag, err
		}
		rows, err := st.fill(ctx, relation, node.Source)
		return countedTag("SELECT", rows), err
	case *plan.AlterRelation:
		return st.Tag, forEach(node.Relations, func(r catalog.Relation) error { return data.ReplaceRelation(ctx, r) })
	case *plan.CreateSchema:
		_, err := data.CreateSchema(node.Name)
		return st.Tag, err
	case *plan.Drop:
		if err := forEach(node.Relations, data.DropRelation); err != nil {
			return "", err
		}
		return st.Tag, forEach(node.Schemas, data.DropSchema)
	case *plan.CreateDatabase:
		return st.Tag, s.alone(ctx, st.Tag, func() error { return s.engine.store.CreateDatabase(ctx, node.Name, st.actor.ID) })
	case *plan.DropDatabase:
		return st.Tag, s.alone(ctx, st.Tag, func() error { return s.dropDatabase(ctx, node) })
	}
	return "", fmt.Errorf("no way to run %T", st.Statement)
}

// writeName names the statement in the error of a read-only transaction.
func (st *statement) writeName() string {
	if _, ok := st.Statement.(*plan.CopyFrom); ok {
		return "COPY FROM"
	}
	return st.Tag
}

// alone runs a command that commits by itself, and so must be all of its transaction.
func (s *Session) alone(ctx context.Context, command string, work func() error) error {
	if err := s.checkOutsideBlock(command); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return s.commit(context.WithoutCancel(ctx))
}

func forEach[T any](items []T, do func(T) error) error {
	for _, item := range items {
		if err := do(item); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) createRelation(ctx context.Context, relation catalog.Relation) (*catalog.Relation, error) {
	if relation.ID != 0 {
		return &relation, s.txn.data.ReplaceRelation(ctx, relation)
	}
	return s.txn.data.CreateRelation(relation)
}

// fill adds a query's rows to a table, and returns their number.
func (st *statement) fill(ctx context.Context, table *catalog.Relation, query *plan.Query) (int64, error) {
	env := st.env(ctx)
	root, err := st.optimize(env, query)
	if err != nil {
		return 0, err
	}
	rows := st.start(env, root, false)
	defer rows.Close()
	return st.session.insert(ctx, table, rows)
}

// insert adds rows to a table on all the cores that make them.
func (s *Session) insert(ctx context.Context, table *catalog.Relation, rows *exec.Rows) (int64, error) {
	inserter := s.txn.data.Insert(ctx, table)
	defer inserter.Abort()
	var count atomic.Int64
	err := rows.Each(func(batch *sqltype.Batch) error {
		count.Add(int64(batch.Rows))
		return inserter.Add(batch)
	})
	if err != nil {
		return 0, err
	}
	return count.Load(), inserter.Finish()
}
