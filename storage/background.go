package storage

import (
	"context"
	"log/slog"
	"time"

	"pgvenn/storage/internal/chore"
	"pgvenn/storage/internal/vacuum"
)

const (
	// writerCheckInterval is about how long a writer with nothing to commit may not know that it has been replaced.
	writerCheckInterval = time.Second
	// heldInterval is how long clean-up waits when a lease holds something. On S3 each look is paid for.
	heldInterval = 200 * time.Millisecond
)

func (s *Store) background(work func(context.Context)) {
	if !s.options.noChores {
		s.chores.Go(work)
	}
}

func (s *Store) repeat(name string, interval time.Duration, work func(context.Context) error) {
	if !s.options.noChores {
		s.chores.Repeat(name, interval, work)
	}
}

// afterCommits is repeat for a chore that seldom has work unless something has been committed.
func (s *Store) afterCommits(name string, work func(context.Context) error) {
	if !s.options.noChores {
		s.chores.Follow(name, func() <-chan struct{} { return s.Tenure().Ended() }, work)
	}
}

// beginWriting takes up what the writers before an epoch have left, lets commits in, and starts the work that only the
// writer does.
func (s *Store) beginWriting(epoch uint64) error {
	if err := s.cleaner.TakeCharge(epoch); err != nil {
		return err
	}
	s.compactor.NoteAll()
	s.checkpointer.Begin()
	s.pipeline.Open()
	s.sweep()
	if err := s.site.Reserve.Require(); err != nil {
		slog.Warn("writes will fail until there is room", "error", err)
	}
	s.afterCommits("folding", s.compactor.FoldWritten)
	s.afterCommits("compaction", s.compactor.RewriteDue)
	s.repeat("reclaiming ids", vacuum.ReclaimInterval, s.vacuum.ReclaimDue)
	s.afterCommits("checkpoint", s.checkpointIfDue)
	s.repeat("looking for another writer", writerCheckInterval, func(context.Context) error { return s.log.CheckWriter() })
	return nil
}

func (s *Store) checkpointIfDue(context.Context) error {
	if !s.checkpointer.IsDue(s.options.checkpointBytes) {
		return nil
	}
	return s.Checkpoint()
}

func (s *Store) cleanUpChore(ctx context.Context) error {
	complete, err := s.cleanUp()
	if err == nil && !complete {
		_ = chore.Sleep(ctx, heldInterval) // The chore ends by itself once ctx has.
	}
	return err
}

// cleanUp frees the memory and the files that only ended transactions needed, and the log before the last checkpoint.
// It reports whether all could go.
func (s *Store) cleanUp() (complete bool, err error) {
	horizon := s.current.ReadHorizon()
	s.rowVersions.Expire(horizon)
	return s.cleaner.Run(horizon, s.checkpointer.Written())
}

// sweep is cleanUp for those who can do nothing about a failure. What stays goes later.
func (s *Store) sweep() (complete bool) {
	complete, err := s.cleanUp()
	if err != nil {
		slog.Warn("clean-up failed", "error", err)
	}
	return complete
}

// sweepIfFull removes unused files at once if the disk is full, so that the next statement finds the room.
func (s *Store) sweepIfFull() {
	if s.site.Reserve.Require() != nil {
		s.sweep()
	}
}
