package storage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqlerr"
	"pgvenn/storage/internal/bulkload"
	"pgvenn/storage/internal/chore"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/commit"
	"pgvenn/storage/internal/commitlog"
	"pgvenn/storage/internal/compact"
	"pgvenn/storage/internal/filegc"
	"pgvenn/storage/internal/lease"
	"pgvenn/storage/internal/lock"
	"pgvenn/storage/internal/manifest"
	"pgvenn/storage/internal/object"
	"pgvenn/storage/internal/replica"
	"pgvenn/storage/internal/rowversion"
	"pgvenn/storage/internal/segwrite"
	"pgvenn/storage/internal/sequence"
	"pgvenn/storage/internal/site"
	"pgvenn/storage/internal/vacuum"
)

// Store is an open data directory, on a disk or in a bucket. It is safe for concurrent use.
type Store struct {
	options Options
	// lifetime ends when the server is to stop, and with it any wait for a store that does not answer.
	lifetime context.Context
	site     *site.Site
	objects  *object.Guard
	log      *commitlog.Log
	cache    *chunk.Cache
	chores   *chore.Runner

	current      *manifest.Current
	editor       *manifest.Editor
	pipeline     *commit.Pipeline
	checkpointer *commit.Checkpointer
	role         *replica.Role

	locks       lock.Manager
	rowVersions *rowversion.Tracker
	pendingKeys *rowversion.PendingKeys
	keyLocks    lock.Keys
	sequences   sequence.Values
	usage       usage

	loads     *bulkload.Budget
	writers   *segwrite.Factory
	compactor *compact.Compactor
	vacuum    *vacuum.Vacuum
	files     *filegc.Files
	cleaner   *filegc.Cleaner
	leases    *lease.Watcher
}

// Open recovers a data directory, which is a path or s3://bucket/prefix. The writer creates it, with the database
// "postgres", if need be. Once ctx ends, nothing waits for a bucket that does not answer.
func Open(ctx context.Context, location string, options Options) (s *Store, err error) {
	options = options.withDefaults()
	at, err := site.Open(ctx, location, site.Options{Replica: options.Replica, CacheDir: options.CacheDir, CacheBytes: options.DiskCacheBytes})
	if err == nil {
		s, err = open(ctx, at, options)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open data directory %q: %w", location, err)
	}
	return s, nil
}

// open takes over the site, also if it fails.
func open(ctx context.Context, at *site.Site, options Options) (*Store, error) {
	s, err := wire(ctx, at, options.withDefaults())
	if err != nil {
		return nil, errors.Join(err, at.Close())
	}
	if err := s.start(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.afterCommits("clean-up", s.cleanUpChore)
	return s, nil
}

func (s *Store) start() (err error) {
	defer sqlerr.Recover(&err)
	if s.options.Replica {
		if err := site.CheckMarker(s.objects); err != nil {
			return err
		}
		return s.role.StartReplica()
	}
	if err := site.EnsureMarker(s.objects); err != nil {
		return err
	}
	return s.role.StartWriter(s.lifetime, func() error {
		s.pipeline.Open()
		return s.CreateDatabase(s.lifetime, "postgres", catalog.Founder, catalog.Locale{})
	})
}

// Close releases the directory. No transaction may be open.
func (s *Store) Close() error {
	s.chores.Stop()
	s.sweep()
	s.cache.Close()
	s.role.Release()
	return s.site.Close()
}

// Database returns the database with a name, or nil.
func (s *Store) Database(name string) *catalog.Database {
	db := s.current.Latest().DatabaseNamed(name)
	if db == nil {
		return nil
	}
	return db.Info()
}

// Databases returns the databases as of the latest commit, by id.
func (s *Store) Databases() (all []*catalog.Database) {
	for _, db := range s.current.Latest().Databases() {
		all = append(all, db.Info())
	}
	return all
}

// CreateDatabase commits a new database with the schema "public".
func (s *Store) CreateDatabase(ctx context.Context, name string, owner catalog.ID, locale catalog.Locale) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.pipeline.Commit(s.editor.NewDatabase(name, owner, locale)...)
}

// DropDatabase commits the removal of a database and all that it holds.
func (s *Store) DropDatabase(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	db := s.Database(name)
	if db == nil {
		return sqlerr.Errorf(pgerrcode.InvalidCatalogName, `database "%s" does not exist`, name)
	}
	defer s.sweepIfFull()
	s.ResetUsage(db.ID)
	return s.site.Reserve.Use(func() error {
		return s.pipeline.Commit(manifest.UseDatabase{ID: db.ID}, manifest.DropDatabase{})
	})
}

// Access returns the roles and rights as of the latest commit.
func (s *Store) Access() catalog.Access { return s.current.Latest().Access }

// SetVerifier commits a new password for a role.
func (s *Store) SetVerifier(role catalog.Role, verifier string) error {
	changed := role
	changed.Verifier = verifier
	return s.pipeline.Commit(manifest.ReplaceRole(&role, &changed))
}

// RecordRefreshFailure commits the error of an audience's refresh at once. The error is no part of the audience's
// description, because the transaction that failed still holds the audience's lock.
func (s *Store) RecordRefreshFailure(database, audience catalog.ID, failure catalog.RefreshFailure) error {
	if db := s.current.Latest().Database(database); db != nil {
		if stored := db.RefreshFailure(audience); stored != nil && *stored == failure {
			return nil
		}
	}
	return s.pipeline.Commit(manifest.UseDatabase{ID: database}, manifest.PutRefreshFailure{Audience: audience, Failure: &failure})
}

// Checkpoint stores the whole state, so that the next start replays nothing, and removes the log before it unless a
// replica or a backup is reading that. On a replica it does nothing.
func (s *Store) Checkpoint() error {
	if s.IsReplica() {
		return nil
	}
	return s.site.Reserve.Use(func() error {
		if err := s.checkpointer.Write(false); err != nil {
			return err
		}
		_, err := s.cleanUp()
		return err
	})
}

// Vacuum rewrites some tables of a database, or all if none is given, without their deleted rows and dropped columns.
// Then it frees the ids that nothing holds, and removes every dead byte from the directory. It reports whether it
// could: what an open transaction may still read stays for the next time. The caller has none open.
func (s *Store) Vacuum(ctx context.Context, database catalog.ID, tables ...catalog.ID) (complete bool, err error) {
	complete, err = s.vacuum.Run(ctx, database, tables)
	if err == nil {
		s.noteVacuum(database, tables)
	}
	return complete, err
}

// ErrNotReplica is what Promote fails with on the writer.
var ErrNotReplica = replica.ErrNotReplica

// Promote starts to make a replica the writer, and passes the outcome to done before the store closes. The old writer,
// dead or alive, acknowledges nothing that this one lacks. After an error it is still a replica, though it may have
// fenced the old writer.
func (s *Store) Promote(done func(error)) {
	s.chores.Go(func(context.Context) {
		err := s.role.Promote(s.lifetime)
		if err == nil {
			slog.Info("promoted to writer", "epoch", s.log.Epoch())
		} else {
			slog.Error("promotion failed", "error", err)
		}
		done(err)
	})
}

// ResizeCache sets the size of the cache. The size that it opened with should be the greatest.
func (s *Store) ResizeCache(bytes int64) { s.cache.Resize(bytes) }
