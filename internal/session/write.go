package session

import (
	"context"
	"fmt"

	"pgvenn/internal/plan"
)

// write runs a statement that changes data or the catalog, and returns its tag.
func (st *statement) write(ctx context.Context) (_ string, err error) {
	defer func() { err = st.redact(err) }()
	s := st.session
	if err := s.checkWritable(st.writeName()); err != nil {
		return "", err
	}
	switch node := st.Statement.(type) {
	case *plan.CopyFrom:
		rows, err := st.copyFrom(ctx, node)
		return countedTag(st.Tag, rows), err
	case *plan.ForeignInsert:
		rows, err := st.insertForeign(ctx, node)
		return countedTag("INSERT 0", rows), err
	case *plan.Define:
		return st.define(ctx, node, nil)
	case *plan.CreateDatabase:
		return st.Tag, s.alone(ctx, st.Tag, func() error { return s.engine.store.CreateDatabase(ctx, node.Name, node.Owner) })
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
