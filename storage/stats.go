package storage

import "pgvenn/storage/internal/chunk"

// Stats is the state of a store at one moment.
type Stats struct {
	// Commit is the number of the last log entry.
	Commit uint64
	// DataFiles counts the files that the log or an open transaction needs.
	DataFiles int
	// TableBytes is the stored size of all tables.
	TableBytes int64
	Cache      chunk.CacheStats
}

// Stats reads no file, and waits for no commit.
func (s *Store) Stats() Stats {
	stats := Stats{Commit: s.files.latest.Load().entry, Cache: s.cache.Stats()}
	for _, database := range s.Databases() {
		stats.TableBytes += s.DatabaseBytes(database.ID)
	}
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	stats.DataFiles = len(s.files.uses)
	return stats
}

// Stopped returns the error that all writes get since one has failed, or nil while they work.
func (s *Store) Stopped() error { return s.log.Stopped() }
