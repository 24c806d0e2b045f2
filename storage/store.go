// Package storage keeps tables in immutable segments under a numbered commit log.
// docs/format.md describes the bytes.
package storage

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/commitlog"
	"pgvenn/storage/internal/lock"
)

// Store is an open data directory.
type Store struct {
	options Options
	release func() error
	cache   *chunk.Cache
	files   *files
	lastID  atomic.Uint32

	locks  lock.Manager
	ledger ledger
	claims claims

	compactor compactor

	queue commitQueue
	// committing is held from reading the latest state to publishing the next.
	committing sync.Mutex
	log        *commitlog.Log
	lastTime   int64

	checkpointing  sync.Mutex
	checkpointSize int64
}

// Close releases the directory. No transaction may be open.
func (s *Store) Close() error {
	s.cache.Close()
	return s.release()
}

func (s *Store) newID() catalog.ID { return catalog.ID(s.lastID.Add(1)) }

// Database returns the database with a name, or nil.
func (s *Store) Database(name string) *catalog.Database {
	if db := s.files.latest.Load().databaseNamed(name); db != nil {
		return db.info
	}
	return nil
}

// CreateDatabase commits a new database with the schema "public".
func (s *Store) CreateDatabase(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.commit(
		createDatabase{&catalog.Database{ID: s.newID(), Name: name}},
		createSchema{&catalog.Schema{ID: s.newID(), Name: "public"}},
	)
}

// DropDatabase commits the removal of a database and all that it holds.
func (s *Store) DropDatabase(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	latest := s.files.pin()
	defer s.files.unpin(latest.entry)
	db := latest.databaseNamed(name)
	if db == nil {
		return sqltype.Errorf(pgerrcode.InvalidCatalogName, `database "%s" does not exist`, name)
	}
	return s.commit(useDatabase{db.info.ID}, dropDatabase{})
}

// checkpointIfDue writes a checkpoint once the log costs more to replay than the last one does to read,
// so that checkpoints take a bounded share of all writing. Other commits go on meanwhile.
func (s *Store) checkpointIfDue() {
	if !s.checkpointing.TryLock() {
		return
	}
	defer s.checkpointing.Unlock()
	s.committing.Lock()
	latest, due := s.files.latest.Load(), s.log.Backlog() >= max(s.options.checkpointBytes, s.checkpointSize)
	if due {
		s.log.ResetBacklog()
	}
	s.committing.Unlock()
	if !due {
		return
	}
	payload := s.encodeChanges(latest.asChanges())
	s.checkpointSize = int64(len(payload))
	if err := s.log.WriteCheckpoint(latest.entry, payload); err != nil {
		slog.Warn("checkpoint failed", "error", err)
	}
}
