// Package chore runs a store's background work so that queries keep the cores.
//
// A chore never overlaps itself, and rests in proportion to its work. For example, one with an interval of 100 ms
// that has just run for 2 s runs again 6 s later. Its errors and panics are logged, and never end it.
//
// On a virtual machine, waking up costs far more than finding that there is nothing to do. So the chores whose work comes
// from commits slow down while there are none, to one run a second for which they all wake together.
package chore

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"pgvenn/internal/sqlerr"
)

const (
	// Interval is the usual least time between two runs of a chore.
	Interval = 100 * time.Millisecond
	// idleInterval is the time between two runs of a chore that is waiting for a change.
	idleInterval = time.Second
	// restFactor is how many times longer a chore rests than it has worked.
	restFactor = 3
	// maxRest is the longest rest, and the rest after an error.
	maxRest = 10 * time.Second
)

// Runner owns some goroutines.
type Runner struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewRunner returns a runner with no goroutines.
func NewRunner() *Runner {
	ctx, cancel := context.WithCancel(context.Background())
	return &Runner{ctx: ctx, cancel: cancel}
}

// Go runs work once. Its context ends at Stop.
func (r *Runner) Go(work func(context.Context)) { r.running.Go(func() { work(r.ctx) }) }

// Repeat runs a chore again and again until Stop.
func (r *Runner) Repeat(name string, interval time.Duration, chore func(context.Context) error) {
	r.Go(func(ctx context.Context) {
		for rest := interval; Sleep(ctx, rest) == nil; {
			rest = run(ctx, name, interval, chore)
		}
	})
}

// Follow is Repeat for a chore whose work comes from changes. nextChange returns a channel that the next one closes.
// The chore rests after a change and not before it, so what comes in the wake of a change is seen by the same run.
func (r *Runner) Follow(name string, nextChange func() <-chan struct{}, chore func(context.Context) error) {
	r.Go(func(ctx context.Context) {
		for rest := Interval; Sleep(ctx, rest) == nil; {
			changed := nextChange()
			rest = run(ctx, name, Interval, chore)
			select {
			case <-changed:
			case <-time.After(time.Until(time.Now().Truncate(idleInterval).Add(idleInterval))):
			case <-ctx.Done():
			}
		}
	})
}

// run runs a chore once, and returns how long it should rest.
func run(ctx context.Context, name string, interval time.Duration, chore func(context.Context) error) time.Duration {
	start := time.Now()
	if err := runRecovering(ctx, chore); err != nil && ctx.Err() == nil {
		slog.Warn(name+" failed", "error", err)
		return maxRest
	}
	return min(max(interval, restFactor*time.Since(start)), maxRest)
}

func runRecovering(ctx context.Context, chore func(context.Context) error) (err error) {
	defer sqlerr.Recover(&err)
	return chore(ctx)
}

// Stop ends the goroutines and waits for them.
func (r *Runner) Stop() {
	r.cancel()
	r.running.Wait()
}

// Sleep waits for some time, or fails once ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
