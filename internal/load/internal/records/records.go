// Package records cuts text files into records: delimited ones as people save them, and JSON Lines.
package records

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"pgvenn/internal/load/internal/spelling"
)

// maxRecordBytes bounds a record, so that a quote that is never closed does not take the rest of a file into memory.
const maxRecordBytes = 256 << 20

// Visit takes a record, with a cell for each column, and the line that it starts on. It must not keep the slice.
type Visit func(line int, cells []spelling.Cell) error

// Format is how to read one file.
type Format interface {
	// Columns returns the names, as Name gives them.
	Columns() []string
	Read(input io.Reader, visit Visit) error
}

// Name returns the name of a column as SQL needs no quotes for it: "User ID " becomes user_id.
func Name(written string) string {
	apart := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && r != '_' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(written), apart), "_")
}

func atLine(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
