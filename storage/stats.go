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
	// Requests counts the calls to the bucket, if there is one.
	Requests int64
}

// Stats reads no file, and waits for no commit.
func (s *Store) Stats() Stats {
	stats := Stats{Commit: s.files.latest.Load().entry, Cache: s.cache.Stats()}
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
