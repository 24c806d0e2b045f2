package external

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/ingest"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
)

// textPart is a whole file in one of COPY's formats. It implements plan.ForeignPart.
type textPart struct{ *file }

func (textPart) Range(int) *sqltype.Vector { return nil }

// layout describes the columns that the file itself holds.
func (p textPart) layout() (layout ingest.Layout, held []int) {
	held = p.stored(p.table.allPlaces())
	layout = *p.table.Layout
	layout.Columns = nil
	for _, place := range held {
		layout.Columns = append(layout.Columns, p.table.Layout.Columns[place])
	}
	return layout, held
}

// fields returns the number of fields in the file's first record.
func (p textPart) fields(ctx context.Context) (int, error) {
	layout := p.table.Layout
	key := cacheKey(p.File, fmt.Sprint("fields ", layout.Format, layout.Delimiter, layout.Quote, layout.Escape))
	if entry, found := p.table.shared.cache.Get(key); found {
		return entry.fields, nil
	}
	// The file's own reader would fetch megabytes, and a condition may yet rule the file out.
	const startBytes = 64 << 10
	plain, err := ingest.Decompress(bufio.NewReaderSize(io.NewSectionReader(p.ReaderAt(ctx), 0, p.Size), startBytes))
	if err != nil {
		return 0, coded(p.URL(), err)
	}
	fields, err := countFields(bufio.NewReader(plain), layout)
	if err != nil {
		return 0, coded(p.URL(), err)
	}
	p.table.shared.remember(key, cached{fields: fields}, len(key))
	return fields, nil
}

// countFields counts the fields of one record in COPY's text or CSV format.
func countFields(input io.ByteReader, layout *ingest.Layout) (int, error) {
	fields := 1
	isCSV := layout.Format == ingest.CSV
	var quoted, escaped bool
	for {
		c, err := input.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return fields, nil
		case err != nil:
			return 0, err
		case escaped:
			escaped = false
		case isCSV && c == layout.Quote:
			quoted = !quoted
		case quoted:
			escaped = c == layout.Escape
		case !isCSV && c == '\\':
			escaped = true
		case c == layout.Delimiter:
			fields++
		case c == '\n' || c == '\r':
			return fields, nil
		}
	}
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
	if _, ok := errors.AsType[*sqlerr.Error](err); ok || err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return sqlerr.Errorf(pgerrcode.BadCopyFileFormat, "could not decompress %q: %v", url, err)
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
	key := cacheKey(p.File, fmt.Sprintf("%#v %s", described, layout.Style.Key()))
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
