package session

import (
	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqlerr"
)

// leaveStandby lets sessions write, once the temporary tables of the last writer's sessions are gone.
func (e *Engine) leaveStandby() {
	e.sweepTemporary()
	e.startTransactionIDs()
	e.standby.Store(false)
	e.subscriptions.Review()
}

// checkNotStandby refuses a command on a replica. It is for commands that a read-only transaction allows, although they
// write.
func (s *Session) checkNotStandby(command string) error {
	if s.settings.Modes().Standby {
		return sqlerr.Errorf(pgerrcode.ReadOnlySQLTransaction, "cannot execute %s during recovery", command)
	}
	return nil
}
