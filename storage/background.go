package storage

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"pgvenn/internal/sqltype"
)

const (
	// choreInterval is the least time between two runs of a chore.
	choreInterval = 100 * time.Millisecond
	// restFactor is how many times longer a chore rests than it has worked, so that queries keep the cores.
	restFactor = 3
	// maxRest is the longest rest, and that after an error.
	maxRest = 10 * time.Second
)

// chores is the store's goroutines.
type chores struct {
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (s *Store) startChores() {
	ctx, stop := context.WithCancel(context.Background())
	if s.chores.stop = stop; s.options.noChores {
		return
	}
	for name, chore := range map[string]func(context.Context) error{
		"folding":    s.foldWritten,
		"compaction": s.mergeUntidy,
		"checkpoint": func(context.Context) error { return s.checkpointIfDue() },
		"clean-up":   func(context.Context) error { s.sweep(); return nil },
	} {
		s.chores.running.Go(func() { repeat(ctx, name, chore) })
	}
}

func repeat(ctx context.Context, name string, chore func(context.Context) error) {
	for rest := choreInterval; sleep(ctx, rest) == nil; {
		start := time.Now()
		err := func() (err error) {
			defer sqltype.Recover(&err)
			return chore(ctx)
		}()
		if rest = min(max(choreInterval, restFactor*time.Since(start)), maxRest); err != nil && ctx.Err() == nil {
			slog.Warn(name+" failed", "error", err)
			rest = maxRest
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// sweep frees the files and the memory that only ended transactions needed. It reports whether the files could go.
func (s *Store) sweep() bool {
	s.sweeping.Lock()
	defer s.sweeping.Unlock()
	s.ledger.expire(s.files.horizon())
	return s.files.sweep()
}
