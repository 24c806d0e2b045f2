package audience

import (
	"log/slog"
	"regexp"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqlerr"
	"pgvenn/storage"
)

// RecordFailure keeps the error of a refresh, so that pgvenn.audiences shows it even after a restart.
func RecordFailure(store *storage.Store, database, audience catalog.ID, cause error) {
	e := sqlerr.From(cause)
	if err := store.RecordRefreshFailure(database, audience, catalog.RefreshFailure{Code: e.Code, Message: e.Message}); err != nil {
		slog.Warn("the error of a refresh could not be stored", "error", err)
	}
}

var (
	quotedValue = regexp.MustCompile(`(?s)".*"`)
	digits      = regexp.MustCompile(`\d+`)
)

// hideQuotedValues rewords the stored errors that may quote a row's value, which may be that of an erased person.
func hideQuotedValues(txn *storage.Txn) error {
	for audience, failure := range txn.Snapshot().RefreshFailures() {
		hidden := digits.ReplaceAllLiteralString(quotedValue.ReplaceAllLiteralString(failure.Message, `"..."`), "...")
		if namesOnlyObjects(failure.Code) || hidden == failure.Message {
			continue
		}
		if err := txn.RewordRefreshFailure(audience, catalog.RefreshFailure{Code: failure.Code, Message: hidden}); err != nil {
			return err
		}
	}
	return nil
}

// namesOnlyObjects reports whether the messages of a SQLSTATE have no value of a row. Even an unknown relation may be one, in a
// cast to regclass.
func namesOnlyObjects(code string) bool {
	return pgerrcode.IsIntegrityConstraintViolation(code) || pgerrcode.IsObjectNotInPrerequisiteState(code) ||
		pgerrcode.IsInsufficientResources(code) || code == pgerrcode.InsufficientPrivilege
}
