package object

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// MarkerFile tells a data directory from any other. A shared lock on it is a lease, which dies with its process.
const MarkerFile = "PGVENN"

// ErrLeased reports that nothing may be deleted now.
var ErrLeased = errors.New("a backup or a check is reading the directory")

// LeaseDisk opens a data directory to be read while a server may be writing to it. Until Close, the server
// deletes nothing.
func LeaseDisk(dir string) (*Disk, error) {
	d := &Disk{dir: dir}
	var err error
	d.lock, err = lockFile(d.path(MarkerFile), unix.LOCK_SH)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("it is not a pgvenn data directory")
	}
	return d, err
}

// Delete implements Store. It fails with ErrLeased while a lease is out.
func (d *Disk) Delete(name string) error {
	d.deleting.Lock()
	defer d.deleting.Unlock()
	marker, err := lockFile(d.path(MarkerFile), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return ErrLeased
	}
	if ignoreMissing(err) != nil {
		return err
	}
	if marker != nil {
		defer marker.Close()
	}
	return ignoreMissing(os.Remove(d.path(name)))
}

// lockFile returns a file whose Close releases a lock on it.
func lockFile(path string, how int) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(file.Fd()), how)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
