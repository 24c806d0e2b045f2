package load

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pgvenn/internal/ingest"
	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/load/internal/spelling"
)

// rowsBytes is how much of the rows gathers before it is written.
const rowsBytes = 32 << 10

var errEncoding = errors.New("it is not UTF-8: name the file's encoding with --encoding, such as windows-1252 or gbk")

// textFile is a delimited or JSON Lines file.
type textFile struct {
	namedFile
	*loader
	format records.Format
	// guesses is nil until the file has been surveyed.
	guesses []*spelling.Guess
}

func (l *loader) openText(ctx context.Context, file namedFile) (source, error) {
	f := &textFile{namedFile: file, loader: l}
	input, err := f.open(ctx, io.Discard)
	if err != nil {
		return nil, err
	}
	sample, err := io.ReadAll(io.LimitReader(input, records.SampleBytes))
	switch start := bytes.TrimSpace(sample); {
	case err != nil:
		return nil, err
	case len(start) == 0:
		return nil, errors.New("it is empty")
	case bytes.IndexByte(start[:min(len(start), 2)], 0) >= 0:
		return nil, fmt.Errorf("line 1: %w; this one may be utf-16le", errEncoding)
	case l.Dialect.Names != nil || l.Dialect.Delimiter != 0:
	case start[0] == '{':
		f.format, err = records.FindKeys(io.MultiReader(bytes.NewReader(sample), input))
		return f, err
	case start[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte("{")):
		return nil, errors.New("it is one JSON array, and JSON Lines has an object on each line: jq -c '.[]' converts it")
	}
	layout, err := records.FindLayout(sample, l.Dialect, append(l.table.names(), l.keyNames()...))
	if err != nil {
		return nil, err
	}
	if f.format = layout; layout.Title > 0 {
		fmt.Fprintf(l.Notes, "%s: the header is line %d, and what is above it is left out\n", file, layout.Title+1)
	}
	if !utf8.ValidString(strings.Join(layout.Header, "")) {
		return nil, fmt.Errorf("line %d: %w", *layout.Skip+1, errEncoding)
	}
	return f, nil
}

// open returns the file as UTF-8, and shows the bytes that it reads to a meter.
func (f *textFile) open(ctx context.Context, meter io.Writer) (io.Reader, error) {
	plain, err := ingest.Decompress(io.TeeReader(f.Reader(ctx), meter))
	if err != nil {
		return nil, err
	}
	var decoder transform.Transformer = transform.Nop
	if f.Encoding != "" {
		named, err := htmlindex.Get(f.Encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %s: %w", f.Encoding, err)
		}
		if named != unicode.UTF8 { // Its decoder would replace bad bytes.
			decoder = named.NewDecoder()
		}
	}
	return transform.NewReader(plain, unicode.BOMOverride(decoder)), nil
}

func (f *textFile) read(ctx context.Context, meter io.Writer, visit records.Visit) error {
	input, err := f.open(ctx, meter)
	if err != nil {
		return err
	}
	return f.format.Read(input, visit)
}

func (f *textFile) names() []string { return f.format.Columns() }

func (l *loader) newGuess(name string) *spelling.Guess {
	return &spelling.Guess{Conventions: l.Conventions, IsID: l.isID(name)}
}

func (l *loader) newReader(c *column) *spelling.Reader {
	return &spelling.Reader{Conventions: l.Conventions, Type: c.typ, IsID: l.isID(records.Name(c.name))}
}

// survey looks at all the values, once.
func (f *textFile) survey(ctx context.Context, meter io.Writer) error {
	if f.guesses != nil {
		return nil
	}
	for _, name := range f.names() {
		f.guesses = append(f.guesses, f.newGuess(name))
	}
	err := f.read(ctx, meter, func(line int, cells []spelling.Cell) error {
		for i, cell := range cells {
			f.guesses[i].Add(cell, line)
		}
		return nil
	})
	spelling.Pool(f.guesses)
	return err
}

func (f *textFile) describe(ctx context.Context) (columns []column, err error) {
	if err := f.survey(ctx, &f.meter); err != nil {
		return nil, err
	}
	for i, name := range f.names() {
		if err := f.guesses[i].Doubt(name); err != nil && f.Types[name] == "" && !f.ignores(name) {
			return nil, err
		}
		columns = append(columns, column{name: name, typ: f.guesses[i].Type()})
	}
	return columns, nil
}

func (f *textFile) send(ctx context.Context, to []*column, out io.Writer) error {
	readers := make([]*spelling.Reader, len(to))
	for i, c := range to {
		if c != nil {
			readers[i] = f.newReader(c)
			readers[i].Survey = func() (*spelling.Guess, error) {
				err := f.survey(ctx, io.Discard)
				return f.guesses[i], err
			}
		}
	}
	var rows []byte
	err := f.read(ctx, &f.meter, func(line int, cells []spelling.Cell) (err error) {
		for i, reader := range readers {
			if reader == nil {
				continue
			}
			if rows, err = appendCell(rows, reader, cells[i]); f.Encoding != "" && strings.Contains(cells[i].Text, "\ufffd") {
				err = fmt.Errorf("it is not %s: give another --encoding", f.Encoding) // A decoder marks bad bytes so.
			}
			if err != nil {
				return fmt.Errorf("line %d, column %s: %w", line, to[i].name, err)
			}
			rows = append(rows, '\t')
		}
		if rows[len(rows)-1] = '\n'; len(rows) >= rowsBytes {
			_, err = out.Write(rows)
			rows = rows[:0]
		}
		return err
	})
	if err == nil {
		_, err = out.Write(rows)
	}
	return err
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// appendCell appends a field of COPY's text format.
func appendCell(row []byte, reader *spelling.Reader, cell spelling.Cell) ([]byte, error) {
	text, isNull, err := reader.Read(cell)
	if isNull || err != nil {
		return append(row, `\N`...), err
	}
	for i := range len(text) {
		if c := text[i]; c < ' ' || c == '\\' || c >= utf8.RuneSelf {
			if !utf8.ValidString(text) {
				return nil, errEncoding
			}
			return append(row, copyEscapes.Replace(text)...), nil
		}
	}
	return append(row, text...), nil
}

// placeOf reads the file again, since remembering each row's line would take memory in proportion to it.
func (f *textFile) placeOf(ctx context.Context, row int64) string {
	place, errFound := fmt.Sprint("row ", row), errors.New("found")
	_ = f.read(ctx, io.Discard, func(line int, _ []spelling.Cell) error { // If it fails, the row's number will do.
		if row--; row > 0 {
			return nil
		}
		place = fmt.Sprint("line ", line)
		return errFound
	})
	return place
}
