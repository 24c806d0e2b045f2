package storage

import (
	"errors"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/commitlog"
	"pgvenn/storage/internal/object"
)

// leasedCacheBytes is enough for a reader that goes through the data once.
const leasedCacheBytes = 256 << 20

// leased is a data directory as of one commit, which a server may be going on from.
type leased struct {
	objects *object.Guard
	log     []commitlog.File
	data    map[string]object.Info
}

// withLease reads a directory, from which nothing is deleted meanwhile.
func withLease(dir string, read func(objects object.Store) error) error {
	disk, err := object.LeaseDisk(dir)
	if err != nil {
		return err
	}
	return errors.Join(read(disk), disk.Close())
}

// listLeased lists the log before the data, so that every file that the log names is there.
func listLeased(store object.Store) (l leased, err error) {
	l = leased{objects: object.NewGuard(store), data: map[string]object.Info{}}
	if l.log, err = commitlog.Files(l.objects); err != nil {
		return l, err
	}
	infos, err := l.objects.List(dataFolder)
	for _, info := range infos {
		l.data[info.Name] = info
	}
	return l, err
}

func (l leased) load() (*Store, error) {
	if len(l.log) == 0 && len(l.data) > 0 {
		return nil, errLogMissing
	}
	return load(l.objects, l.log, Options{CacheBytes: leasedCacheBytes})
}

func (l leased) readData(name string) ([]byte, error) {
	info, exists := l.data[name]
	if !exists {
		return nil, object.Damaged(name, "it is missing")
	}
	return codec.ReadSealed(l.objects, info, codec.MagicData)
}
