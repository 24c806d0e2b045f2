// Package filetree reads and writes users' files, in a local folder or an S3 bucket, behind one type: Place.
//
// It keeps these invariants:
//   - A place that Roots.Find returns lies under a root, whatever ".." or a link says.
//   - A File is one version of a file. Reading it fails once the file has changed, so no reader sees two versions.
//   - A file that is written appears whole, or not at all.
//   - The folder of a Delta Lake, Iceberg or Hudi table is never listed as plain files, even if a root lies inside it.
//
// For example, with the root s3://lake/tags, Find("s3://lake/tags/city/") returns a folder. If that holds _SUCCESS
// and day=1/a.csv, its Files are one file with the Path "day=1/a.csv". Find("s3://lake/other/") fails with 42501.
package filetree

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/bucket"
	"pgvenn/internal/sqlerr"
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
	top string
	// name is the place's path in the tree, and root that of the folder above which nothing may be looked at.
	name, root string
	// outside is the root as seen from above it, or nil. It serves only to find the log of a lake table around the root.
	outside *Place
	// IsFolder is set if the URL ended with a slash.
	IsFolder bool
}

// File is one version of a file.
type File struct {
	Place
	Size    int64
	Version string
	// Fingerprint stands for the content in a cache. It is empty for a file that may yet change unnoticed.
	Fingerprint string
	// Path leads to it from the folder that was listed.
	Path string
}

// URL returns the place's address.
func (p Place) URL() string { return p.top + p.name }

// Join returns a place inside a folder.
func (p Place) Join(name string) Place {
	return p.at(path.Join(p.name, name))
}

// at returns the place with another path in the same tree.
func (p Place) at(name string) Place {
	p.name = name
	p.IsFolder = false
	return p
}

// Files returns the file at the place, or else the data files under it, sorted by name.
// A place with no files is an error, unless it has IsFolder.
func (p Place) Files(ctx context.Context) ([]File, error) {
	if !p.IsFolder && p.name != "" {
		found, err := p.tree.stat(ctx, p.name)
		if !errors.Is(err, fs.ErrNotExist) {
			return []File{p.holding(found, path.Base(p.name))}, p.failure("read", err)
		}
	}
	files, err := p.dataFiles(ctx)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 && !p.IsFolder {
		return nil, p.failure("read", fs.ErrNotExist)
	}
	return files, p.refuseEnclosingLake(ctx)
}

// holding returns the file that has just been found at the place.
func (p Place) holding(found bucket.Object, fromFolder string) File {
	return File{Place: p, Size: found.Size, Version: found.Version, Fingerprint: fingerprintOf(found, time.Now()), Path: fromFolder}
}

// isHidden reports whether Hive and Spark pass over a name, such as _SUCCESS or .part-0.crc.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// dataFiles lists the files under a folder that are neither hidden nor empty.
func (p Place) dataFiles(ctx context.Context) (files []File, err error) {
	var refusal error
	found, err := p.tree.list(ctx, p.name, func(name string) bool {
		refusal = cmp.Or(refusal, p.refuseLake(name))
		return isHidden(name)
	})
	if err != nil {
		return nil, p.failure("list", err)
	}
	for _, f := range found {
		refusal = cmp.Or(refusal, p.refuseLake(f.Key))
		if f.Size > 0 {
			files = append(files, p.at(f.Key).holding(f, strings.TrimPrefix(f.Key[len(p.name):], "/")))
		}
	}
	return files, refusal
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
		defer sqlerr.Recover(&err)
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
	err = p.tree.create(ctx, p.name, content)
	if errors.Is(err, fs.ErrExist) {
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
	if _, coded := errors.AsType[*sqlerr.Error](err); coded || err == nil {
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
	return sqlerr.Errorf(code, "could not %s %q: %v", action, p.URL(), err)
}
