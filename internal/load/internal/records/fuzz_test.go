package records

import (
	"strings"
	"testing"

	"pgvenn/internal/load/internal/spelling"
)

// FuzzFiles asks that a file is refused, or gives records with a cell for each column, from lines in order.
func FuzzFiles(f *testing.F) {
	f.Add("Report\r\n\r\nUser ID;name;spend\r\n---;---;---\r\n1;\"a;\"\"b\r\nc\";1,5\r\n;;\r\n")
	f.Add("sep=|\nuid|tag\n1|a\n")
	f.Add("uid\ttag\n1\t5\" nail\n2\n")
	f.Add(`{"uid": 1, "a": {"b": [1, "x"]}}` + "\n\n" + `{"UID": "2", "c": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		var formats []Format
		if layout, err := FindLayout([]byte(text), Dialect{}, []string{"uid"}); err == nil {
			formats = append(formats, layout)
		}
		if objects, err := FindKeys(strings.NewReader(text)); err == nil {
			formats = append(formats, objects)
		}
		for _, format := range formats {
			last := 0
			_ = format.Read(strings.NewReader(text), func(line int, cells []spelling.Cell) error {
				if len(cells) != len(format.Columns()) || line <= last {
					t.Errorf("line %d, after line %d, has %d cells for the columns %q", line, last, len(cells), format.Columns())
				}
				last = line
				return nil
			})
		}
	})
}
