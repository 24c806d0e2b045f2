package storage

import (
	"cmp"
	"time"

	"pgvenn/internal/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/manifest"
)

// healthPatience is how long a step may fail before the store counts as unwell. A bucket drops a request now and then.
const healthPatience = 5 * time.Second

// IsReplica reports whether the store follows another's commits, and so takes none.
func (s *Store) IsReplica() bool { return s.role.IsReplica() }

// Position returns the number of the last log entry that a new transaction would see.
func (s *Store) Position() uint64 { return s.current.Latest().Entry }

// Tenure is the time for which one commit is the latest.
type Tenure = manifest.Tenure

// Tenure returns that of the latest commit. Whoever takes it before a snapshot can sleep until that may be outdated.
func (s *Store) Tenure() *Tenure { return s.current.Tenure() }

// Lag returns the most that a replica may be behind. It is 0 for the writer.
func (s *Store) Lag() time.Duration { return s.role.Lag() }

// Replaced is closed once another writer has taken over. From then on reads go stale, and Stopped has the error.
func (s *Store) Replaced() <-chan struct{} { return s.log.Replaced() }

// Stopped returns the error that all writes get since one has failed, or nil while they work.
func (s *Store) Stopped() error { return s.log.Stopped() }

// Health says why the writer cannot commit, or a replica cannot follow it, or returns nil. It waits for nothing.
func (s *Store) Health() error { return cmp.Or(s.Stopped(), s.role.Health(healthPatience)) }

// Blockers returns the processes whose transactions that of another is waiting for.
func (s *Store) Blockers(process int32) []int32 { return s.locks.Blockers(process) }

// CacheBytes returns the memory that the cache holds.
func (s *Store) CacheBytes() int64 { return s.cache.Stats().Bytes }

// DatabaseBytes returns the stored size of a database's tables and dictionaries, as of the latest commit.
func (s *Store) DatabaseBytes(id catalog.ID) int64 {
	db := s.current.Latest().Database(id)
	if db == nil {
		return 0
	}
	bytes := tableBytes(db)
	for _, stored := range db.StoredDictionaries() {
		bytes += stored.Bytes()
	}
	return bytes
}

func tableBytes(db *manifest.Database) (bytes int64) {
	for _, table := range db.Tables() {
		bytes += table.Bytes()
	}
	return bytes
}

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
	stats := Stats{Commit: s.Position(), DataFiles: s.files.InUse(), Cache: s.cache.Stats()}
	stats.CommitWaits, stats.CommitWait = s.pipeline.Waits()
	if s.site.Bucket != nil {
		stats.Requests = s.site.Bucket.Requests()
	}
	for _, db := range s.current.Latest().Databases() {
		stats.TableBytes += tableBytes(db)
	}
	return stats
}

// ScratchDir returns a local directory for files that need not outlive the process.
func (s *Store) ScratchDir() string { return s.site.ScratchDir }
