package filetree

import (
	"context"
	"io"
	"slices"
	"strings"

	"pgvenn/internal/bucket"
)

// remote is a tree in a bucket.
type remote struct{ bucket *bucket.Bucket }

func (r remote) list(ctx context.Context, folder string, skip func(string) bool) ([]bucket.Object, error) {
	if folder != "" {
		folder += "/"
	}
	objects, err := r.bucket.List(ctx, folder)
	return slices.DeleteFunc(objects, func(o bucket.Object) bool {
		return slices.ContainsFunc(strings.Split(o.Key[len(folder):], "/"), skip)
	}), err
}

func (r remote) stat(ctx context.Context, name string) (bucket.Object, error) {
	return r.bucket.Stat(ctx, name)
}

func (r remote) readAt(ctx context.Context, file bucket.Object, p []byte, offset int64) error {
	return r.bucket.ReadAt(ctx, file.Key, file.Version, p, offset)
}

func (r remote) write(ctx context.Context, name string, content io.Reader) error {
	return r.bucket.Upload(ctx, name, content)
}

func (r remote) create(ctx context.Context, name string, content []byte) error {
	return r.bucket.Create(ctx, name, content)
}

func (r remote) remove(ctx context.Context, name string) error { return r.bucket.Delete(ctx, name) }
