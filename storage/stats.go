package storage

import (
	"time"

	"pgvenn/storage/internal/chunk"
)

// Stats is the state of a store at one moment.
type Stats struct {
	// Commit is the number of the last log entry.
	Commit uint64
	// CommitWaits counts the commits that have waited for their log entry, and CommitWait adds up the time.
	CommitWaits int64
	CommitWait  time.Duration
	// DataFiles counts the files that the log or an open transaction needs.
	DataFiles int
	// TableBytes is the stored size of all tables.
	TableBytes int64
	Cache      chunk.CacheStats
	// Requests counts the calls to the bucket, if there is one.
	Requests int64
}

// Stats reads no file, and waits for no commit.
func (s *Store) Stats() Stats {
	stats := Stats{Commit: s.files.latest.Load().entry, Cache: s.cache.Stats()}
	stats.CommitWaits, stats.CommitWait = s.queue.settled.Load(), time.Duration(s.queue.spent.Load())
	if s.site.bucket != nil {
		stats.Requests = s.site.bucket.Requests()
	}
	for _, database := range s.Databases() {
		stats.TableBytes += s.DatabaseBytes(database.ID)
	}
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	stats.DataFiles = len(s.files.uses)
	return stats
}
