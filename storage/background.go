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
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

func (s *Store) startChore(name string, interval time.Duration, chore func(context.Context) error) {
	if !s.options.noChores {
		s.chores.running.Go(func() { repeat(s.chores.ctx, name, interval, chore) })
	}
}

// startWriting starts the work that only the writer does.
func (s *Store) startWriting() {
	s.startChore("folding", choreInterval, s.foldWritten)
	s.startChore("compaction", choreInterval, s.mergeUntidy)
	s.startChore("checkpoint", choreInterval, func(context.Context) error { return s.checkpointIfDue() })
	s.startChore("looking for another writer", writerCheckInterval, s.checkWriter)
}

func repeat(ctx context.Context, name string, interval time.Duration, chore func(context.Context) error) {
	for rest := interval; sleep(ctx, rest) == nil; {
		start := time.Now()
		err := func() (err error) {
			defer sqltype.Recover(&err)
			return chore(ctx)
		}()
		if rest = min(max(interval, restFactor*time.Since(start)), maxRest); err != nil && ctx.Err() == nil {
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
