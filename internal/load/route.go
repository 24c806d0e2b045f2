package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// everyShard is where the rows of a table with no named key go.
const everyShard = -1

// router finds the shard of a row in COPY's text format.
type router struct {
	shards int
	// key is the named user key, or nil, and field its place in a row.
	key   *column
	field int
}

func (l *loader) newRouter(key string, f *feed) (*router, error) {
	r, filled := &router{shards: len(l.shards)}, f.filled()
	if key == "" {
		return r, nil
	}
	if r.field = slices.IndexFunc(filled, func(c *column) bool { return c.name == key }); r.field < 0 {
		return nil, inSource(f.source, fmt.Errorf("it has no column %s, the user key, which decides a row's shard", key))
	}
	r.key = filled[r.field]
	return r, nil
}

var copyUnescapes = strings.NewReplacer(`\\`, `\`, `\b`, "\b", `\f`, "\f", `\n`, "\n", `\r`, "\r", `\t`, "\t", `\v`, "\v")

func (r *router) shardOf(row []byte) int {
	if r.key == nil {
		return everyShard
	}
	for range r.field {
		row = row[bytes.IndexByte(row, '\t')+1:]
	}
	id, text := sqltype.Null, string(row[:bytes.IndexAny(row, "\t\n")])
	if text != `\N` {
		if strings.Contains(text, `\`) {
			text = copyUnescapes.Replace(text)
		}
		// An id that does not parse goes where NULL does, for that server to refuse.
		if parsed, err := sqltype.ParseText(r.key.typ, text, sqltype.DefaultStyle); err == nil {
			id = parsed
		}
	}
	class, _ := catalog.ClassOf(r.key.typ)
	return catalog.ShardOf(class, id, r.shards)
}

// rowInSources reads the feeds again to tell which of their rows was the nth that went to a shard, or returns 0.
func (r *router) rowInSources(ctx context.Context, feeds []*feed, shard int, nth int64) (row int64) {
	errFound := errors.New("found")
	out := &rowSplitter{take: func(text []byte) error {
		row++
		if to := r.shardOf(text); to == shard || to == everyShard {
			if nth--; nth == 0 {
				return errFound
			}
		}
		return nil
	}}
	for _, f := range feeds {
		if f.send(ctx, f.columns, out) != nil {
			break
		}
	}
	if nth != 0 {
		return 0
	}
	return row
}

// rowSplitter hands on what is written to it a row at a time, with its line feed.
type rowSplitter struct {
	take  func(row []byte) error
	begun []byte
}

func (s *rowSplitter) Write(p []byte) (int, error) {
	for row := range bytes.Lines(p) {
		if whole := row[len(row)-1] == '\n'; !whole || len(s.begun) > 0 {
			if s.begun = append(s.begun, row...); !whole {
				break
			}
			row, s.begun = s.begun, s.begun[:0]
		}
		if err := s.take(row); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}
