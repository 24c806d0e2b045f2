// Package outage tells a step that fails for long from one that fails once.
package outage

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"
)

// Watch follows the outcomes of a step that one goroutine at a time repeats.
type Watch struct {
	step    string
	failing atomic.Pointer[failure]
}

type failure struct {
	since time.Time
	last  error
}

// NewWatch takes the step's name in a form such as "following the log".
func NewWatch(step string) *Watch { return &Watch{step: step} }

// Note takes an outcome, and logs when the step begins to fail and when it works again.
func (w *Watch) Note(err error) {
	switch before := w.failing.Load(); {
	case err != nil && before != nil:
		w.failing.Store(&failure{before.since, err})
	case err != nil:
		slog.Warn(w.step+" failed", "error", err)
		w.failing.Store(&failure{time.Now(), err})
	case before != nil:
		slog.Info(w.step + " works again")
		w.failing.Store(nil)
	}
}

// Check returns the last error, if the step has done nothing but fail for some time. Any goroutine may call it.
func (w *Watch) Check(patience time.Duration) error {
	f := w.failing.Load()
	if f == nil || time.Since(f.since) < patience {
		return nil
	}
	return fmt.Errorf("%s has been failing for %v: %w", w.step, time.Since(f.since).Round(time.Second), f.last)
}
