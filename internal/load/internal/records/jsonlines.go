package records

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"pgvenn/internal/load/internal/spelling"
)

// maxKeys is the most columns that a table has.
const maxKeys = 1600

// Objects reads JSON objects whose keys name columns.
type Objects struct {
	names []string
	// places holds the column of each spelling of a key that has been met.
	places map[string]int
	// open lets an unknown key add a column.
	open bool
}

// NewObjects returns a reader for the columns with some names.
func NewObjects(names []string) *Objects { return &Objects{names: names, places: map[string]int{}} }

// FindKeys returns a reader for all the keys of a JSON Lines file.
func FindKeys(input io.Reader) (*Objects, error) {
	o := NewObjects(nil)
	o.open = true
	err := eachLine(input, func(_ int, text string) error {
		return o.Fields(text, func(int, spelling.Cell) {})
	})
	o.open = false
	return o, err
}

// Columns implements Format.
func (o *Objects) Columns() []string { return o.names }

// Read implements Format. A key that a record lacks is NULL.
func (o *Objects) Read(input io.Reader, visit Visit) error {
	cells := make([]spelling.Cell, len(o.names))
	var visited error
	err := eachLine(input, func(line int, text string) error {
		clear(cells)
		if err := o.Fields(text, func(place int, cell spelling.Cell) { cells[place] = cell }); err != nil {
			return err
		}
		visited = visit(line, cells)
		return visited
	})
	if visited != nil {
		return visited
	}
	return err
}

// Fields passes on the values of one object.
func (o *Objects) Fields(text string, take func(place int, cell spelling.Cell)) (err error) {
	object := gjson.Parse(text)
	if !object.IsObject() || !gjson.Valid(text) {
		return errors.New("it is not one whole JSON object")
	}
	var seen [maxKeys/64 + 1]uint64
	object.ForEach(func(key, value gjson.Result) bool {
		var place int
		if place, err = o.placeOf(key.Str); err != nil {
			return false
		}
		if seen[place/64]&(1<<(place%64)) != 0 {
			err = errors.New("it has two keys for column " + o.names[place])
			return false
		}
		seen[place/64] |= 1 << (place % 64)
		take(place, spelling.CellOf(value))
		return true
	})
	return err
}

func (o *Objects) placeOf(key string) (int, error) {
	if place, known := o.places[key]; known {
		return place, nil
	}
	place := slices.Index(o.names, Name(key))
	switch {
	case place >= 0:
	case !o.open:
		return 0, errors.New("there is no column for the key " + key)
	case len(o.names) == maxKeys:
		return 0, errors.New("the records have more keys than a table can have columns")
	default:
		place, o.names = len(o.names), append(o.names, strings.Clone(Name(key)))
	}
	if len(o.places) < 4*maxKeys {
		o.places[strings.Clone(key)] = place
	}
	return place, nil
}

func eachLine(input io.Reader, visit func(line int, text string) error) error {
	lines, line := bufio.NewScanner(input), 1
	lines.Buffer(make([]byte, 1<<16), maxRecordBytes)
	for ; lines.Scan(); line++ {
		if text := strings.TrimSpace(lines.Text()); text != "" {
			if err := visit(line, text); err != nil {
				return errors.Join(lines.Err(), atLine(line, "%v", err)) // A failed read cuts the last line short.
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return atLine(line, "it is longer than %d MiB", maxRecordBytes>>20)
	}
	return lines.Err()
}
