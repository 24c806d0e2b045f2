// Package filetree reads and writes users' files, in a local folder or an S3 bucket.
package filetree

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/bucket"
	"pgvenn/internal/sqltype"
)

// streamBytes is how much one request of a stream reads.
const streamBytes = 4 << 20

// tree holds files under names with slashes. Its errors are those of package fs.
type tree interface {
	// list returns the files under a folder, at any depth. The top folder is "", and a missing one is empty.
	list(ctx context.Context, folder string, skip func(name string) bool) ([]bucket.Object, error)
	stat(ctx context.Context, name string) (bucket.Object, error)
	// readAt fails with bucket.ErrChanged if the file is of another version by now.
	readAt(ctx context.Context, file bucket.Object, p []byte, offset int64) error
	// write makes a file appear whole and durable, or not at all. create does so only if the name is free.
	write(ctx context.Context, name string, content io.Reader) error
	create(ctx context.Context, name string, content []byte) error
	remove(ctx context.Context, name string) error
}

// Place is a file or folder, which need not exist.
type Place struct {
	tree tree
	// top is the URL of the tree, with a slash at its end.
	top, name string
	// IsFolder is set if the URL ended with a slash.
	IsFolder bool
}

// File is one version of a file.
type File struct {
	Place
	Size    int64
	Version string
	// Path leads to it from the folder that was listed.
	Path string
}

// URL returns the place's address.
func (p Place) URL() string { return p.top + p.name }

// Join returns a place inside a folder.
func (p Place) Join(name string) Place {
	return Place{tree: p.tree, top: p.top, name: path.Join(p.name, name)}
}

// Files returns the file at the place, or else the data files under it, by name. As in data lakes, those leave out
// empty files and names that start with _ or a dot. Only a place with IsFolder may have none.
func (p Place) Files(ctx context.Context) ([]File, error) {
	if !p.IsFolder && p.name != "" {
		if found, err := p.tree.stat(ctx, p.name); !errors.Is(err, fs.ErrNotExist) {
			return []File{{Place: p, Size: found.Size, Version: found.Version, Path: path.Base(p.name)}}, p.failure("read", err)
		}
	}
	files, err := p.list(ctx, func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
	})
	if files = slices.DeleteFunc(files, func(f File) bool { return f.Size == 0 }); err == nil && len(files) == 0 && !p.IsFolder {
		err = p.failure("read", fs.ErrNotExist)
	}
	return files, err
}

func (p Place) list(ctx context.Context, skip func(name string) bool) ([]File, error) {
	found, err := p.tree.list(ctx, p.name, skip)
	files := make([]File, len(found))
	for i, f := range found {
		files[i] = File{
			Place: Place{tree: p.tree, top: p.top, name: f.Key}, Size: f.Size, Version: f.Version,
			Path: strings.TrimPrefix(f.Key[len(p.name):], "/"),
		}
	}
	return files, p.failure("list", err)
}

// Write stores what produce writes. The file appears whole, in the place of any other, or not at all.
func (p Place) Write(ctx context.Context, produce func(io.Writer) error) error {
	reader, writer := io.Pipe()
	stored := make(chan error, 1)
	go func() {
		err := p.failure("write", p.tree.write(ctx, p.name, reader))
		reader.CloseWithError(err)
		stored <- err
	}()
	err := func() (err error) {
		defer sqltype.Recover(&err)
		return produce(writer)
	}()
	writer.CloseWithError(err)
	if storeErr := <-stored; err == nil {
		return storeErr
	}
	return err
}

// Create stores a small file, and reports false if the name is taken.
func (p Place) Create(ctx context.Context, content []byte) (created bool, err error) {
	if err = p.tree.create(ctx, p.name, content); errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, p.failure("write", err)
}

// Remove deletes a file if it exists.
func (p Place) Remove(ctx context.Context) error {
	return p.failure("remove", p.tree.remove(ctx, p.name))
}

// ReaderAt reads any part of the file.
func (f File) ReaderAt(ctx context.Context) io.ReaderAt { return fileReader{ctx, f} }

// Reader reads the file from its start.
func (f File) Reader(ctx context.Context) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(f.ReaderAt(ctx), 0, f.Size), int(min(f.Size, streamBytes)))
}

type fileReader struct {
	ctx  context.Context
	file File
}

func (r fileReader) ReadAt(p []byte, offset int64) (int, error) {
	f := r.file
	n := max(0, min(int64(len(p)), f.Size-offset))
	if err := f.tree.readAt(r.ctx, bucket.Object{Key: f.name, Size: f.Size, Version: f.Version}, p[:n], offset); err != nil {
		return 0, f.failure("read", err)
	}
	if int(n) < len(p) {
		return int(n), io.EOF
	}
	return int(n), nil
}

// failure gives an error, if there is one, its SQLSTATE.
func (p Place) failure(action string, err error) error {
	if _, coded := errors.AsType[*sqltype.Error](err); coded || err == nil {
		return err
	}
	code := pgerrcode.IOError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		code = pgerrcode.UndefinedFile
	case errors.Is(err, fs.ErrPermission):
		code = pgerrcode.InsufficientPrivilege
	case errors.Is(err, bucket.ErrChanged):
		code = pgerrcode.SerializationFailure
	case errors.Is(err, syscall.ENOSPC):
		code = pgerrcode.DiskFull
	}
	if local, ok := errors.AsType[*fs.PathError](err); ok {
		err = local.Err
	}
	return sqltype.Errorf(code, "could not %s %q: %v", action, p.URL(), err)
}
