package session

import (
	"context"
	"time"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/external"
	"pgvenn/internal/plan"
	"pgvenn/internal/session/internal/setting"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

var errFailedBlock = sqltype.Errorf(pgerrcode.InFailedSQLTransaction,
	"current transaction is aborted, commands ignored until end of transaction block")

// transaction is an open transaction. Unless BEGIN makes it a block, it ends with its Query message or at
// the next Sync. An error fails all of it, back to a savepoint at most, which makes each statement atomic.
type transaction struct {
	data *storage.Txn
	// files is nil until the transaction touches any.
	files *external.Txn
	// start is a timestamptz.
	start int64
	// block is set by BEGIN. script is set where a Query message holds several statements.
	block, script, failed bool
	// executed counts the statements that have started to run.
	executed   int
	origin     savepoint
	savepoints []savepoint
}

// mark is a state of the session that a rollback goes back to.
type mark struct {
	clock    uint64
	settings setting.State
	advisory int
}

type savepoint struct {
	mark
	name  string
	data  storage.Savepoint
	files int
}

func (s *Session) begin() {
	data := s.engine.store.Begin(s.database.ID)
	data.SetProcess(s.key.ProcessID)
	s.txn = &transaction{
		data:   data,
		start:  sqltype.TimestampOf(time.Now()),
		origin: savepoint{mark: mark{clock: s.clock, settings: s.settings.Begin()}, data: data.Savepoint()},
	}
}

func (s *Session) beginIfIdle() {
	if s.txn == nil {
		s.begin()
	}
}

func (s *Session) failed() bool { return s.txn != nil && s.txn.failed }

func (s *Session) commit(ctx context.Context) error {
	if err := s.holdCursors(ctx); err != nil {
		s.rollback()
		return err
	}
	s.closePortals(func(p *portal) bool { return !p.hold })
	err := s.applyOnCommit()
	if err == nil && s.txn.files != nil {
		err = s.txn.files.Commit(ctx)
	}
	if err == nil {
		err = s.txn.data.Commit(ctx)
	}
	if err != nil {
		s.rollback()
		return err
	}
	s.settings.Commit()
	s.advisory.ReleaseSince(0)
	s.txn.endFiles()
	s.txn = nil
	return nil
}

// commitImplicit commits the transaction, if there is one and it is no block.
func (s *Session) commitImplicit(ctx context.Context) error {
	if s.txn == nil || s.txn.block {
		return nil
	}
	return s.commit(ctx)
}

func (s *Session) rollback() {
	if txn := s.txn; txn != nil {
		s.txn = nil
		s.returnTo(txn.origin.mark)
		txn.endFiles()
		txn.data.Rollback()
	}
}

func (s *Session) returnTo(m mark) {
	s.closePortals(func(p *portal) bool { return p.created > m.clock })
	s.settings.Restore(m.settings)
	s.advisory.ReleaseSince(m.advisory)
}

// Fail records an error: it rolls back an implicit transaction, and puts a block in the failed state.
// The block's work since its last savepoint is undone at once, so that nobody waits for its locks.
func (s *Session) Fail() {
	txn := s.txn
	if txn == nil || !txn.block {
		s.rollback()
		return
	}
	last := txn.origin
	if len(txn.savepoints) > 0 {
		last = txn.savepoints[len(txn.savepoints)-1]
	}
	txn.rollbackTo(last)
	txn.failed = true
}

// control runs a transaction statement and returns its tag.
func (s *Session) control(ctx context.Context, t *plan.Transaction, tag string) (string, error) {
	switch t.Action {
	case plan.Begin:
		if s.txn.block {
			s.warn(sqltype.Errorf(pgerrcode.ActiveSQLTransaction, "there is already a transaction in progress"))
		}
		err := s.setModes(t, "")
		s.txn.block = s.txn.block || err == nil
		return tag, err
	case plan.Commit, plan.Rollback:
		return s.end(ctx, t, tag)
	case plan.SetModes:
		s.warnOutsideBlock("SET TRANSACTION")
		return tag, s.setModes(t, "")
	case plan.SetDefaultModes:
		return tag, s.setModes(t, "default_")
	default:
		return tag, s.controlSavepoint(t)
	}
}

func (s *Session) setModes(t *plan.Transaction, prefix string) error {
	if t.Isolation != "" {
		if err := s.settings.Set(prefix+setting.IsolationName, t.Isolation, false); err != nil {
			return err
		}
	}
	if t.ReadOnly == nil {
		return nil
	}
	return s.settings.Set(prefix+setting.ReadOnlyName, setting.OnOff(*t.ReadOnly), false)
}

// end is COMMIT and ROLLBACK.
func (s *Session) end(ctx context.Context, t *plan.Transaction, tag string) (string, error) {
	if !s.txn.block {
		if t.Chain {
			return "", needsBlock(tag + " AND CHAIN")
		}
		s.warn(sqltype.Errorf(pgerrcode.NoActiveSQLTransaction, "there is no transaction in progress"))
	}
	modes := s.settings.Modes()
	if t.Action == plan.Rollback || s.txn.failed {
		tag = "ROLLBACK"
		s.rollback()
	} else if err := s.commit(ctx); err != nil {
		return "", err
	}
	if t.Chain {
		s.begin()
		s.txn.block = true
		s.settings.Chain(modes)
	}
	return tag, nil
}

var savepointCommands = map[plan.TransactionAction]string{
	plan.Savepoint: "SAVEPOINT", plan.Release: "RELEASE SAVEPOINT", plan.RollbackTo: "ROLLBACK TO SAVEPOINT",
}

func (s *Session) controlSavepoint(t *plan.Transaction) error {
	txn := s.txn
	if !txn.block {
		return needsBlock(savepointCommands[t.Action])
	}
	if t.Action == plan.Savepoint {
		here := mark{clock: s.clock, settings: s.settings.Save(), advisory: s.advisory.Mark()}
		txn.savepoints = append(txn.savepoints, savepoint{mark: here, name: t.Savepoint, data: txn.data.Savepoint(), files: txn.filesMark()})
		return nil
	}
	i := len(txn.savepoints) - 1
	for i >= 0 && txn.savepoints[i].name != t.Savepoint {
		i--
	}
	if i < 0 {
		return sqltype.Errorf(pgerrcode.InvalidSavepointSpecification, `savepoint "%s" does not exist`, t.Savepoint)
	}
	if t.Action == plan.Release {
		txn.savepoints = txn.savepoints[:i]
		return nil
	}
	s.returnTo(txn.savepoints[i].mark)
	txn.rollbackTo(txn.savepoints[i])
	txn.savepoints, txn.failed = txn.savepoints[:i+1], false
	return nil
}

// outlivesStatement reports whether more statements are known to follow in the transaction.
func (t *transaction) outlivesStatement() bool { return t.block || t.script }

func (s *Session) warnOutsideBlock(command string) {
	if !s.txn.outlivesStatement() {
		s.warn(needsBlock(command))
	}
}

func needsBlock(command string) *sqltype.Error {
	return sqltype.Errorf(pgerrcode.NoActiveSQLTransaction, "%s can only be used in transaction blocks", command)
}

// checkOutsideBlock guards a command that no rollback could undo.
func (s *Session) checkOutsideBlock(command string) error {
	if s.txn.outlivesStatement() {
		return sqltype.Errorf(pgerrcode.ActiveSQLTransaction, "%s cannot run inside a transaction block", command)
	}
	if s.txn.executed > 1 {
		return sqltype.Errorf(pgerrcode.ActiveSQLTransaction, "%s cannot be executed within a pipeline", command)
	}
	return nil
}

func (s *Session) checkWritable(command string) error {
	if s.settings.Modes().ReadOnly {
		return sqltype.Errorf(pgerrcode.ReadOnlySQLTransaction, "cannot execute %s in a read-only transaction", command)
	}
	return nil
}
