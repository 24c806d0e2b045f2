package filetree

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"pgvenn/internal/bucket"
)

// maxDepth bounds the folders within folders, which a link can make endless.
const maxDepth = 32

// folder holds the methods of os.Root that a tree needs. An os.Root keeps every path and link inside itself.
type folder interface {
	Stat(name string) (fs.FileInfo, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	MkdirAll(name string, perm fs.FileMode) error
	Rename(from, to string) error
	Link(from, to string) error
	Remove(name string) error
}

// local is a tree on this machine.
type local struct {
	folder
	// escape is the error for a way out of the folder, which package os does not export.
	escape error
}

func openLocal(dir string) (local, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return local{}, err
	}
	_, err = root.Stat("..")
	return local{root, errors.Unwrap(err)}, nil
}

// wholeMachine is a folder that only reads, and follows links wherever they lead.
type wholeMachine struct{ folder }

func (wholeMachine) Stat(name string) (fs.FileInfo, error) { return os.Stat("/" + name) }

func (wholeMachine) OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error) {
	return os.OpenFile("/"+name, flag, perm)
}

func (l local) checked(err error) error {
	if l.escape != nil && errors.Is(err, l.escape) {
		return fmt.Errorf("%w: a link leads out of the allowed folder", fs.ErrPermission)
	}
	return err
}

// open opens a file for reading. O_NONBLOCK keeps it from hanging if the name turns out to be a pipe's.
func (l local) open(name string) (*os.File, error) {
	file, err := l.OpenFile(path.Clean(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, l.checked(err)
}

func describe(name string, info fs.FileInfo) bucket.Object {
	stat := info.Sys().(*syscall.Stat_t)
	version := fmt.Sprint(stat.Ino, "-", info.ModTime().UnixNano(), "-", info.Size())
	return bucket.Object{Key: name, Size: info.Size(), Version: version, Touched: changeTime(stat)}
}

func (l local) list(ctx context.Context, folder string, skip func(string) bool) (files []bucket.Object, err error) {
	err = l.walk(ctx, folder, strings.Count(folder, "/")+maxDepth, skip, &files)
	return files, l.checked(err)
}

func (l local) walk(ctx context.Context, folder string, deepest int, skip func(string) bool, files *[]bucket.Object) error {
	if strings.Count(folder, "/") > deepest {
		return fmt.Errorf("folders are nested more than %d deep", maxDepth)
	}
	dir, err := l.open(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	names, err := dir.Readdirnames(0)
	if err := errors.Join(err, dir.Close(), context.Cause(ctx)); err != nil {
		return err
	}
	slices.Sort(names)
	for _, name := range slices.DeleteFunc(names, skip) {
		name = path.Join(folder, name)
		info, err := l.Stat(name)
		switch {
		case err != nil:
		case info.IsDir():
			err = l.walk(ctx, name, deepest, skip, files)
		case info.Mode().IsRegular():
			*files = append(*files, describe(name, info))
		}
		// A file may have been removed since the folder was read.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (l local) stat(_ context.Context, name string) (bucket.Object, error) {
	info, err := l.Stat(name)
	switch {
	case err != nil:
		return bucket.Object{}, l.checked(err)
	case info.IsDir():
		return bucket.Object{}, fs.ErrNotExist
	case !info.Mode().IsRegular():
		return bucket.Object{}, errors.New("it is a pipe or a device, and not a regular file")
	}
	return describe(name, info), nil
}

func (l local) readAt(ctx context.Context, want bucket.Object, p []byte, offset int64) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	file, err := l.open(want.Key)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.ReadAt(p, offset)
	if info, statErr := file.Stat(); statErr == nil && describe(want.Key, info).Version != want.Version {
		return bucket.ErrChanged
	}
	return err
}

func (l local) write(_ context.Context, name string, content io.Reader) error {
	return l.checked(l.place(name, content, l.Rename))
}

func (l local) create(_ context.Context, name string, content []byte) error {
	return l.checked(l.place(name, bytes.NewReader(content), l.Link))
}

// place fills a hidden file, and then gives it its name.
func (l local) place(name string, content io.Reader, publish func(from, to string) error) error {
	dir := path.Dir(name)
	if err := l.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	hidden := path.Join(dir, "."+rand.Text())
	file, err := l.OpenFile(hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer l.Remove(hidden) //nolint:errcheck // A rename has taken it already.
	_, err = io.Copy(file, content)
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := publish(hidden, name); err != nil {
		return err
	}
	return l.syncUp(dir)
}

// syncUp syncs a folder and those above it, any of which may be new.
func (l local) syncUp(folder string) error {
	dir, err := l.open(folder)
	if err != nil {
		return err
	}
	if err := errors.Join(dir.Sync(), dir.Close()); err != nil || folder == "." {
		return err
	}
	return l.syncUp(path.Dir(folder))
}

func (l local) remove(_ context.Context, name string) error {
	err := l.Remove(name)
	// A file that has gone already may have gone in an earlier try, which did not get to sync.
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = l.syncUp(path.Dir(name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return l.checked(err)
}

func isNotFolder(err error) bool { return errors.Is(err, syscall.ENOTDIR) }
