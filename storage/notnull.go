package storage

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// maxShownBytes is how much of each value PostgreSQL shows of a failing row.
const maxShownBytes = 64

// checkNotNull reports the first row with a NULL where none may be.
func checkNotNull(db *database, table *catalog.Relation, rows *sqltype.Batch) error {
	row, name := rows.Rows, ""
	for i, column := range table.Columns {
		if !column.NotNull {
			continue
		}
		if first := slices.Index(rows.Columns[i].Nulls, true); first >= 0 && first < row {
			row, name = first, column.Name
		}
	}
	if row == rows.Rows {
		return nil
	}
	shown := showRow(rows.Columns, row)
	for i, text := range shown {
		if end := maxShownBytes; len(text) > end {
			for !utf8.RuneStart(text[end]) {
				end--
			}
			shown[i] = text[:end] + "..."
		}
	}
	err := sqltype.Errorf(pgerrcode.NotNullViolation,
		`null value in column "%s" of relation "%s" violates not-null constraint`, name, table.Name).
		WithDetail("Failing row contains (%s).", strings.Join(shown, ", "))
	err.Schema, err.Table, err.Column = db.schemaName(table), table.Name, name
	return &RowError{Row: row, Err: err}
}

func showRow(columns []*sqltype.Vector, row int) []string {
	shown := make([]string, len(columns))
	for i, column := range columns {
		shown[i] = "null"
		if !column.IsNull(row) {
			shown[i] = string(sqltype.AppendText(nil, column.Type, column.Value(row), sqltype.DefaultStyle))
		}
	}
	return shown
}
