package records

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"pgvenn/internal/load/internal/spelling"
)

// Dialect is what the user has said of delimited files. Any field may be zero.
type Dialect struct {
	Delimiter rune
	// Skip is the number of lines above the header, if it is not nil.
	Skip *int
	// Names names the columns of files with no header.
	Names []string
	// NoQuotes makes a quote a character like any other.
	NoQuotes bool
}

// Delimited is the layout of one file.
type Delimited struct {
	Dialect
	// Title is the number of lines above the header that were found to be no data.
	Title int
	// Header is as it was written, and places holds its fields that name a column.
	Header []string
	places []int
	// padded is set if there are spaces around the fields, and loneCR if lines end with a carriage return alone.
	padded, loneCR bool
	// lenient reads on past a stray quote. That can swallow lines, so it only serves to find the header.
	lenient bool
}

// Columns implements Format.
func (d *Delimited) Columns() []string {
	names := make([]string, len(d.places))
	for i, place := range d.places {
		names[i] = Name(d.Header[place])
	}
	return names
}

var errLongRecord = fmt.Errorf("a record is longer than %d MiB: is a quote left open?", maxRecordBytes>>20)

// boundedReader fails once a record has taken too many bytes.
type boundedReader struct {
	io.Reader
	taken int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.taken > maxRecordBytes {
		return 0, errLongRecord
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}

// each passes on the records that are not empty, after some lines.
func (d *Delimited) each(input io.Reader, skip int, visit func(line int, fields []string) error) error {
	if d.loneCR {
		input = transform.NewReader(input, runes.Map(func(r rune) rune {
			if r == '\r' {
				return '\n'
			}
			return r
		}))
	}
	bounded := &boundedReader{Reader: input}
	lines := bufio.NewReaderSize(bounded, 1<<16)
	for range skip {
		if _, err := lines.ReadString('\n'); err != nil {
			return ignoreEOF(err)
		}
	}
	for line := skip + 1; d.NoQuotes; line++ {
		text, err := lines.ReadString('\n')
		if err != nil && (text == "" || ignoreEOF(err) != nil) {
			return ignoreEOF(err)
		}
		fields := strings.Split(strings.TrimRight(text, "\r\n"), string(d.Delimiter))
		if bounded.taken = 0; slices.ContainsFunc(fields, isFilled) {
			if err := visit(line, fields); err != nil {
				return err
			}
		}
	}
	r := csv.NewReader(lines)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.LazyQuotes = d.Delimiter, -1, true, d.lenient
	r.TrimLeadingSpace = d.padded && d.Delimiter != '\t' && d.Delimiter != ' '
	for {
		fields, err := r.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return atLine(skip+bad.StartLine, "%v; if the file does not quote its fields, give --no-quotes", bad.Err)
		} else if err != nil {
			return ignoreEOF(err)
		}
		if bounded.taken = 0; slices.ContainsFunc(fields, isFilled) {
			line, _ := r.FieldPos(0)
			if err := visit(skip+line, fields); err != nil {
				return err
			}
		}
	}
}

func isFilled(field string) bool { return strings.TrimSpace(field) != "" }

// isMoreThanDashes is false throughout a ruled line, and a row of units that has none.
func isMoreThanDashes(field string) bool { return strings.Trim(field, "- ") != "" }

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Read implements Format. An empty field is NULL, quoted or not.
func (d *Delimited) Read(input io.Reader, visit Visit) error {
	cells, width := make([]spelling.Cell, len(d.places)), d.places[len(d.places)-1]+1
	return d.each(input, *d.Skip, func(line int, fields []string) error {
		if width > 1 && !slices.ContainsFunc(fields, isMoreThanDashes) {
			return nil
		}
		if len(fields) < width || slices.ContainsFunc(fields[width:], isFilled) {
			return atLine(line, "it has %d fields separated by %q, and there are %d columns", len(fields), d.Delimiter, width)
		}
		if isHeader, inOrder := d.isHeader(fields); isHeader && inOrder {
			return nil
		} else if isHeader {
			return atLine(line, "it is a header with the columns in another order: load each part as a file of its own")
		}
		next := 0
		for place, field := range fields[:width] {
			if d.padded {
				field = strings.TrimSpace(field)
			}
			switch {
			case place == d.places[next] && field == "":
				cells[next], next = spelling.Cell{}, next+1
			case place == d.places[next]:
				cells[next], next = spelling.Cell{Text: field, Kind: spelling.Loose}, next+1
			case isFilled(field):
				return atLine(line, "field %d holds %.40q, and the header has no name for it", place+1, field)
			}
		}
		return visit(line, cells)
	})
}

// isHeader also knows the header where it comes again, in files that were joined end to end.
func (d *Delimited) isHeader(fields []string) (isHeader, inOrder bool) {
	inOrder = true
	for _, place := range d.places {
		field := strings.TrimSpace(strings.TrimPrefix(fields[place], "\ufeff"))
		named := slices.IndexFunc(d.Header, func(name string) bool { return len(name) == len(field) && strings.EqualFold(name, field) })
		if named < 0 || field == "" {
			return false, false
		}
		inOrder = inOrder && named == place
	}
	return true, inOrder
}
