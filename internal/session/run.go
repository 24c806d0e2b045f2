package session

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/plan"
)

// outcome is what running a statement gives: a tag, and perhaps rows.
type outcome struct {
	tag  string
	rows source
	// counted says that the tag is followed by the number of rows sent.
	counted bool
}

// run does a statement's work, except that rows are made as they are asked for.
func (st *statement) run(ctx context.Context) (outcome, error) {
	s := st.session
	for _, notice := range st.Notices {
		if pgerrcode.IsWarning(notice.Code) {
			s.warn(notice)
		} else {
			s.notice(notice)
		}
	}
	if err := st.checkEffect(); err != nil {
		return outcome{}, err
	}
	switch node := st.Statement.(type) {
	case *plan.Write:
		return st.modify(ctx, node)
	case *plan.Query:
		rows, err := st.open(ctx, node)
		return outcome{tag: st.Tag, rows: rows, counted: true}, err
	case *plan.ExplainStatement:
		lines, err := st.explain(ctx, node)
		return outcome{tag: st.Tag, rows: textRows(lines)}, err
	case *plan.Show:
		rows, err := s.show(node)
		return outcome{tag: st.Tag, rows: rows}, err
	case *plan.Fetch:
		return s.fetch(ctx, node)
	case *plan.Execute:
		inner, err := st.resolve(ctx, node)
		if err != nil {
			return outcome{}, err
		}
		return inner.run(ctx)
	}
	tag, err := st.command(ctx)
	return outcome{tag: tag}, err
}

func (st *statement) checkEffect() error {
	if st.Effect == "" {
		return nil
	}
	return st.session.checkWritable(st.Effect)
}

// command runs a statement that returns no rows, and returns its tag.
func (st *statement) command(ctx context.Context) (string, error) {
	s := st.session
	switch node := st.Statement.(type) {
	case *plan.Transaction:
		return s.control(ctx, node, st.Tag)
	case *plan.Set:
		return st.Tag, s.set(node)
	case *plan.Prepare:
		err := s.prepare(ctx, node.Name, node.SQL, node.Params)
		if err == nil {
			s.prepared[node.Name].declaration = st.parsed.Text
		}
		return st.Tag, err
	case *plan.Deallocate:
		return st.Tag, s.deallocate(node.Name)
	case *plan.DeclareCursor:
		return st.Tag, st.declare(ctx, node)
	case *plan.CloseCursor:
		return st.Tag, s.closeCursor(node.Name)
	case *plan.Discard:
		return st.Tag, s.discard(node)
	case *plan.CopyTo:
		rows, err := st.copyTo(ctx, node)
		return countedTag(st.Tag, rows), err
	case *plan.Vacuum:
		return st.Tag, s.vacuum(ctx, node)
	case *plan.Checkpoint:
		return st.Tag, s.engine.store.Checkpoint()
	case *plan.Nothing, *plan.Lock:
		return st.Tag, nil
	}
	return st.write(ctx)
}

func countedTag(tag string, rows int64) string { return fmt.Sprintf("%s %d", tag, rows) }
