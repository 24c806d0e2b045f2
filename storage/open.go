package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/commitlog"
	"pgvenn/storage/internal/object"
)

const (
	// DefaultCacheBytes is the size of the cache where Options gives none.
	DefaultCacheBytes = 1 << 30
	// defaultCheckpointBytes allows about a thousand small entries between checkpoints.
	defaultCheckpointBytes = 4 << 20
	// markerFile tells a data directory from any other.
	markerFile = "PGVENN"
)

// Options configures a store. Zero values choose the defaults.
type Options struct {
	CacheBytes int64

	// scratchDir takes the files that loads spill to.
	scratchDir string
	// Tests lower these limits.
	checkpointBytes int64
	loadBytes       int64
	segmentRows     int
}

// Open locks a data directory, creating it with the database "postgres" if need be, and recovers it.
func Open(dir string, options Options) (*Store, error) {
	store, err := openDisk(dir, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open data directory %q: %w", dir, err)
	}
	return store, nil
}

func openDisk(dir string, options Options) (store *Store, err error) {
	disk, err := object.OpenDisk(dir)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, disk.Close())
		}
	}()
	if err := refuseForeign(dir); err != nil {
		return nil, err
	}
	if options.scratchDir, err = disk.ResetTemp(); err != nil {
		return nil, err
	}
	return open(disk, options, disk.Close)
}

// refuseForeign fails if a directory is neither a data directory nor empty.
func refuseForeign(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == markerFile }) {
		return err
	}
	for _, entry := range entries {
		// A file system's root has lost+found, and a first start that was cut short leaves the other.
		if name := entry.Name(); name != "lost+found" && name != object.TempFolder {
			return fmt.Errorf("it holds %q and is not a pgvenn data directory", name)
		}
	}
	return nil
}

func open(store object.Store, options Options, release func() error) (*Store, error) {
	options.CacheBytes = cmp.Or(options.CacheBytes, DefaultCacheBytes)
	options.checkpointBytes = cmp.Or(options.checkpointBytes, defaultCheckpointBytes)
	options.loadBytes = cmp.Or(options.loadBytes, LoadBytes)
	options.segmentRows = cmp.Or(options.segmentRows, MaxSegmentRows)
	objects := object.NewGuard(store)
	if err := ensureMarker(objects); err != nil {
		return nil, err
	}
	cache, err := chunk.NewCache(objects, options.CacheBytes)
	if err != nil {
		return nil, err
	}
	s := &Store{options: options, release: release, cache: cache, files: newFiles(objects)}
	s.lastID.Store(uint32(catalog.FirstID) - 1)
	if err := s.recover(objects); err != nil {
		cache.Close()
		return nil, err
	}
	return s, nil
}

func ensureMarker(objects object.Store) error {
	infos, err := objects.List("")
	if err != nil {
		return err
	}
	at := slices.IndexFunc(infos, func(info object.Info) bool { return info.Name == markerFile })
	if at < 0 {
		return objects.Create(markerFile, codec.Header(codec.MagicDirectory))
	}
	data, err := object.Read(objects, infos[at])
	if err != nil {
		return err
	}
	return codec.CheckHeader(markerFile, codec.MagicDirectory, data)
}

func (s *Store) recover(objects *object.Guard) (err error) {
	e := s.newEdit(&state{})
	if s.log, err = commitlog.Recover(objects, e.replay); err != nil {
		return err
	}
	s.publish(e)
	for _, db := range e.databases.all() {
		for space, stored := range db.stored {
			db.dictionaries.of(space).Restore(stored)
		}
	}
	data, err := objects.List(dataFolder)
	switch {
	case err != nil:
		return err
	case s.log.Last() > 0:
		s.files.removeUnused(data)
		return nil
	case len(data) > 0:
		return object.Damaged("log", "it is missing, though there are data files")
	}
	return s.CreateDatabase(context.Background(), "postgres")
}
