package object

import (
	"errors"
	"io"
	"io/fs"
	"sync/atomic"
	"syscall"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
)

// Guard is a Store whose errors carry a SQLSTATE, and which changes nothing more after an uncertain write:
// a retried sync can succeed with the data gone, and a file may belong to a commit that did land.
type Guard struct {
	store   Store
	stopped atomic.Pointer[sqltype.Error]
}

// NewGuard guards a store.
func NewGuard(store Store) *Guard { return &Guard{store: store} }

// Stop refuses all later writes, for a reason.
func (g *Guard) Stop(reason error) {
	g.stopped.CompareAndSwap(nil,
		sqltype.Errorf(pgerrcode.IOError, "writes are stopped until the server restarts").
			WithDetail("An earlier write failed: %v.", reason))
}

// Stopped returns the error that writes get after Stop, or nil.
func (g *Guard) Stopped() error {
	if stopped := g.stopped.Load(); stopped != nil {
		return stopped
	}
	return nil
}

// ReadAt implements Store. Storage reads only what it has written, so what is missing is damage.
func (g *Guard) ReadAt(name string, p []byte, offset int64) error {
	switch err := g.store.ReadAt(name, p, offset); {
	case errors.Is(err, fs.ErrNotExist):
		return Damaged(name, "it is missing")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Damaged(name, "it is truncated")
	default:
		return Failure("read", name, err)
	}
}

// Create implements Store. Storage never uses a name twice, so one that is taken means another writer.
func (g *Guard) Create(name string, pieces ...[]byte) error {
	if stopped := g.stopped.Load(); stopped != nil {
		return stopped
	}
	err := g.store.Create(name, pieces...)
	if errors.Is(err, ErrUncertain) || errors.Is(err, fs.ErrExist) {
		g.Stop(err)
	}
	return Failure("write", name, err)
}

// List implements Store.
func (g *Guard) List(folder string) ([]Info, error) {
	infos, err := g.store.List(folder)
	return infos, Failure("list", folder, err)
}

// Delete implements Store.
func (g *Guard) Delete(name string) error {
	if stopped := g.stopped.Load(); stopped != nil {
		return stopped
	}
	err := g.store.Delete(name)
	if errors.Is(err, ErrLeased) {
		return err
	}
	return Failure("remove", name, err)
}

// Failure gives an I/O error, if there is one, its SQLSTATE.
func Failure(action, name string, err error) error {
	if err == nil {
		return nil
	}
	failure := sqltype.Errorf(pgerrcode.IOError, "could not %s file %q: %v", action, name, err)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		failure.Code, failure.Hint = pgerrcode.DiskFull, "Check free disk space."
	}
	return failure
}

// Damaged returns the error for a file that does not hold what was written to it.
func Damaged(name, how string) error {
	return sqltype.Errorf(pgerrcode.DataCorrupted, "file %q is damaged: %s", name, how)
}
