package session

import (
	"context"
	"fmt"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/plan"
	"pgvenn/internal/session/internal/setting"
	"pgvenn/internal/sqltype"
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

func (s *Session) set(node *plan.Set) error {
	if node.Local {
		s.warnOutsideBlock("SET LOCAL")
	}
	switch {
	case node.Name == "":
		s.settings.ResetAll()
		return nil
	case isIdentity(node.Name):
		return s.setIdentity(s.txn.data.Access(), node.Name, node.Values, node.Local)
	case node.Values == nil:
		return s.settings.Reset(node.Name, node.Local)
	}
	return s.settings.SetList(node.Name, node.Values, node.Local)
}

func showResults(node *plan.Show) []plan.Result {
	if node.Name == "" {
		return textResults("name", "setting", "description")
	}
	return textResults(setting.CanonicalName(node.Name))
}

func (s *Session) show(node *plan.Show) (source, error) {
	if node.Name != "" {
		value, err := s.settings.Get(node.Name)
		return textRows([]string{value}), err
	}
	var names, values, docs []string
	for _, d := range s.settings.All() {
		names, values, docs = append(names, d.Name), append(values, d.Value), append(docs, d.Doc)
	}
	return textRows(names, values, docs), nil
}

func (s *Session) discard(node *plan.Discard) error {
	if node.All {
		if err := s.checkOutsideBlock("DISCARD ALL"); err != nil {
			return err
		}
	}
	if node.Sequences {
		s.drawn.forget()
	}
	if node.Temporary && s.temporary.made {
		if err := dropSchemas(s.txn.data, s.isOwnSchema); err != nil {
			return err
		}
	}
	if !node.All {
		return nil
	}
	s.closePortals(func(*portal) bool { return true })
	s.settings.Assume(s.first, false)
	s.settings.ResetAll()
	s.advisory.UnlockAll()
	return s.deallocate("")
}

func (s *Session) dropDatabase(ctx context.Context, node *plan.DropDatabase) error {
	switch {
	case node.Name == s.database.Name:
		return sqltype.Errorf(pgerrcode.ObjectInUse, "cannot drop the currently open database")
	case s.engine.store.Database(node.Name) != nil:
		return s.engine.dropDatabase(ctx, node.Name, node.Force)
	case !node.IfExists:
		return noDatabase(node.Name)
	}
	s.notice(sqltype.Errorf(pgerrcode.SuccessfulCompletion, `database "%s" does not exist, skipping`, node.Name))
	return nil
}
