package sqltype

import (
	"log/slog"
	"runtime/debug"

	"github.com/jackc/pgerrcode"
)

// Recover turns a panic into an XX000 in *err, so that a bug ends one statement and not the server.
// Every goroutine that works for a statement defers it.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("statement panicked", "cause", cause, "stack", string(debug.Stack()))
		*err = Errorf(pgerrcode.InternalError, "internal error: %v", cause)
	}
}
