package plan

import (
	"strings"

	"pgvenn/internal/sqltype"
)

// Recheck is an audience's query, made to show which of its groups have rows now. Erasure runs it once a person's rows are
// gone, to see that nothing in the audience was theirs alone.
type Recheck struct {
	Query *Query
	// Uses has an entry for each result.
	Uses []ResultUse
}

// ResultUse says what a result tells of its group.
type ResultUse uint8

const (
	// IgnoredResult is a count, a rank, a bitmap or a constant.
	IgnoredResult ResultUse = iota
	// KeyResult says which group the row is about.
	KeyResult
	// FigureResult is NULL or zero if no row of the group has a value for it.
	FigureResult
	// PickedResult is a figure that shows the value of one of the group's rows, as a maximum does.
	PickedResult
)

// IsBlank reports whether a value is one that a figure of no rows may have: NULL, zero or false.
func IsBlank(t sqltype.Type, value sqltype.Value) bool {
	return value.IsNull() || IsBlankText(string(sqltype.AppendText(nil, t, value, sqltype.DefaultStyle)))
}

// IsBlankText is IsBlank for the text of a value that is not NULL.
func IsBlankText(text string) bool { return strings.Trim(text, "0.:f") == "" }
