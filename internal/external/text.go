package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/ingest"
	"pgvenn/internal/sqltype"
)

// textPart is a whole file in one of COPY's formats. It implements plan.ForeignPart.
type textPart struct{ *file }

func (textPart) Range(int) *sqltype.Vector { return nil }

// layout describes the columns that the file itself holds.
func (p textPart) layout() (layout ingest.Layout, held []int) {
	layout, held = *p.table.Layout, p.stored(p.table.allPlaces())
	layout.Columns = nil
	for _, place := range held {
		layout.Columns = append(layout.Columns, p.table.Layout.Columns[place])
	}
	return layout, held
}

func (p textPart) open(ctx context.Context) (io.Reader, error) {
	plain, err := ingest.Decompress(p.Reader(ctx))
	return codedReader{plain, p.URL()}, coded(p.URL(), err)
}

// codedReader gives the errors of a decompressor their SQLSTATE.
type codedReader struct {
	io.Reader
	url string
}

func (r codedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, coded(r.url, err)
}

func coded(url string, err error) error {
	if _, ok := errors.AsType[*sqltype.Error](err); ok || err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return sqltype.Errorf(pgerrcode.BadCopyFileFormat, "could not decompress %q: %v", url, err)
}

func (p textPart) Read(ctx context.Context, places []int) iter.Seq2[*sqltype.Batch, error] {
	layout, held := p.layout()
	parse := func(yield func(*sqltype.Batch, error) bool) {
		if input, err := p.open(ctx); err != nil {
			yield(nil, err)
		} else {
			ingest.Batches(input, &layout, p.URL())(yield)
		}
	}
	described := layout
	described.Style = nil
	key := cacheKey(p.File, fmt.Sprintf("%#v %s", described, styleKey(layout.Style)))
	return func(yield func(*sqltype.Batch, error) bool) {
		for rows, err := range remembered(p.table.shared, key, func(c *cached) *[]*sqltype.Batch { return &c.batches }, parse) {
			if err == nil {
				rows = p.complete(rows, held, places)
			}
			if !yield(rows, err) {
				return
			}
		}
	}
}
