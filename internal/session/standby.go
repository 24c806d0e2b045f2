package session

import (
	"context"
	"time"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// leaveStandby lets sessions write, once the temporary tables of the last writer's sessions are gone.
func (e *Engine) leaveStandby() {
	e.sweepTemporary()
	e.standby.Store(false)
}

// Promote is not tied to its session, so that a client which gives up waiting leaves no fenced writer without
// a successor.
func (v functionView) Promote(ctx context.Context, patience time.Duration) (done bool, err error) {
	e := v.st.session.engine
	if !e.standby.Load() {
		return false, storage.ErrNotReplica
	}
	outcome := make(chan error, 1)
	e.store.Promote(func(err error) {
		if err == nil {
			e.leaveStandby()
		}
		outcome <- err
	})
	select {
	case err := <-outcome:
		return err == nil, err
	case <-time.After(patience):
		return false, nil
	case <-ctx.Done():
		return false, context.Cause(ctx)
	}
}

func (v functionView) LogPosition() uint64 { return v.st.session.engine.store.Position() }

// checkNotStandby guards a command that writes even in a read-only transaction.
func (s *Session) checkNotStandby(command string) error {
	if s.settings.Modes().Standby {
		return sqltype.Errorf(pgerrcode.ReadOnlySQLTransaction, "cannot execute %s during recovery", command)
	}
	return nil
}
