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
)

// Store is an open data directory.
type Store struct {
	options Options
	release func() error
	cache   *chunk.Cache
	files   *files
	lastID  atomic.Uint32

	tableLocks tableLocks

	// committing is held from reading the latest state to publishing the next.
	committing sync.Mutex
	log        *commitlog.Log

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
	return s.commit([]change{
		createDatabase{&catalog.Database{ID: s.newID(), Name: name}},
		createSchema{&catalog.Schema{ID: s.newID(), Name: "public"}},
	}, nil)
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
	return s.commit([]change{useDatabase{db.info.ID}, dropDatabase{}}, nil)
}

// commit applies changes to the latest state and logs them, if verify, where given, accepts the result.
func (s *Store) commit(changes []change, verify func(*database) error) error {
	if err := s.appendEntry(changes, verify); err != nil {
		return err
	}
	s.checkpointIfDue()
	return nil
}

func (s *Store) appendEntry(changes []change, verify func(*database) error) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	e := s.newEdit(s.files.latest.Load())
	if err := e.applyAll(changes...); err != nil {
		return err
	}
	if verify != nil {
		if err := verify(e.db); err != nil {
			return err
		}
	}
	if err := s.log.Append(s.encodeChanges(changes)); err != nil {
		return err
	}
	s.files.publish(s.log.Last(), e)
	return nil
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
