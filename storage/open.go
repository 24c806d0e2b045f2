package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/commitlog"
	"pgvenn/storage/internal/object"
	"pgvenn/storage/internal/segment"
)

const (
	// DefaultCacheBytes is the size of the cache where Options gives none.
	DefaultCacheBytes = 1 << 30
	// defaultCheckpointBytes allows about a thousand small entries between checkpoints.
	defaultCheckpointBytes = 4 << 20
)

// Options configures a store. Zero values choose the defaults.
type Options struct {
	CacheBytes int64
	// LoadBytes is the memory of all loads and merges together.
	LoadBytes int64

	// scratchDir takes the files that loads spill to.
	scratchDir string
	// Tests lower these limits.
	checkpointBytes int64
	loadBytes       int64 // for waiting rows
	segmentRows     int
	vacuumPatience  time.Duration
	// noChores leaves the background's work to the caller.
	noChores bool
}

func (o Options) withDefaults() Options {
	o.CacheBytes = cmp.Or(o.CacheBytes, DefaultCacheBytes)
	o.checkpointBytes = cmp.Or(o.checkpointBytes, defaultCheckpointBytes)
	o.LoadBytes = cmp.Or(o.LoadBytes, defaultLoadBytes)
	o.segmentRows = cmp.Or(o.segmentRows, MaxSegmentRows)
	o.vacuumPatience = cmp.Or(o.vacuumPatience, defaultVacuumPatience)
	return o
}

// maxRows is lower for rows with no user, which lose nothing by being split, and can then be scanned in parallel.
func (o *Options) maxRows(group GroupID) int {
	if group == NoGroup {
		return min(o.segmentRows, GroupUsers)
	}
	return o.segmentRows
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
	if err := disk.SyncFolders(); err != nil {
		return nil, err
	}
	return open(disk, options, disk.Close)
}

// refuseForeign fails if a directory is neither a data directory nor empty.
func refuseForeign(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == object.MarkerFile }) {
		return err
	}
	if at := slices.IndexFunc(entries, isForeign); at >= 0 {
		return fmt.Errorf("it holds %q and is not a pgvenn data directory", entries[at].Name())
	}
	return nil
}

// isForeign allows for lost+found in a file system's root, and for a first start that was cut short.
func isForeign(entry fs.DirEntry) bool {
	return entry.Name() != object.LostAndFound && entry.Name() != object.TempFolder
}

func open(store object.Store, options Options, release func() error) (*Store, error) {
	objects := object.NewGuard(store)
	if err := ensureMarker(objects); err != nil {
		return nil, err
	}
	log, err := commitlog.Files(objects)
	if err != nil {
		return nil, err
	}
	s, err := load(objects, log, options)
	if err != nil {
		return nil, err
	}
	if err := s.endRecovery(); err != nil {
		s.cache.Close()
		return nil, err
	}
	s.release = release
	s.startChores()
	return s, nil
}

func ensureMarker(objects object.Store) error {
	infos, err := objects.List("")
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(infos, func(info object.Info) bool { return info.Name == object.MarkerFile }) {
		return objects.Create(object.MarkerFile, codec.Header(codec.MagicDirectory))
	}
	return checkMarker(objects)
}

func checkMarker(objects object.Store) error {
	header := make([]byte, codec.HeaderBytes)
	if err := objects.ReadAt(object.MarkerFile, header, 0); err != nil {
		return err
	}
	return codec.CheckHeader(object.MarkerFile, codec.MagicDirectory, header)
}

// load returns the store that a log describes. It writes nothing.
func load(objects *object.Guard, log []commitlog.File, options Options) (s *Store, err error) {
	s = &Store{options: options.withDefaults(), files: newFiles(objects)}
	s.loads = newLoadMemory(s.options.LoadBytes)
	s.ledger.histories = map[segment.Serial]*history{}
	s.claims.byTable = map[catalog.ID][]*claim{}
	s.sequences.values = map[sequenceRun]SequenceValue{}
	s.lastID.Store(uint32(catalog.FirstID) - 1)
	if s.cache, err = chunk.NewCache(objects, s.options.CacheBytes); err != nil {
		return nil, err
	}
	recovered := &state{access: firstAccess}
	s.log, err = commitlog.Recover(objects, log, func(payload []byte) error {
		e := s.newEdit(recovered)
		err := e.replay(payload)
		recovered.databases, recovered.access = e.databases, e.access
		return err
	})
	if err != nil {
		s.cache.Close()
		return nil, err
	}
	s.restore(recovered)
	return s, nil
}

// restore publishes the state that recovery found, and takes up the compaction that was left.
func (s *Store) restore(recovered *state) {
	e := s.newEdit(recovered)
	e.added = recovered.blobs()
	for _, db := range recovered.databases.all() {
		for space, stored := range db.stored {
			db.dictionaries.of(space).Restore(stored)
		}
		for id, table := range db.tables.all() {
			s.lastTime = max(s.lastTime, table.changed)
			s.compactor.add(&s.compactor.untidy, tableKey{db.info.ID, id}, table.Groups())
			for group, parts := range table.groups.all() {
				for _, part := range parts {
					e.events = append(e.events, segmentAdded{group, part})
				}
			}
		}
	}
	s.publish(e)
	// The last entry may have a checkpoint already.
	s.checkpointer.entry = s.log.Last()
}

// endRecovery removes the files of commits that were cut short, or starts a new directory.
func (s *Store) endRecovery() error {
	data, err := s.files.objects.List(dataFolder)
	switch {
	case err != nil:
		return err
	case s.log.Last() > 0:
		s.files.removeLeftovers(data)
		return nil
	case len(data) > 0:
		return errLogMissing
	}
	return s.CreateDatabase(context.Background(), "postgres", catalog.Founder)
}

var errLogMissing = object.Damaged("log", "it is missing, though there are data files")
