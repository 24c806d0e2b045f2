// Package spelling reads values as people and their programs write them, and gives them in SQL's spelling.
// It guesses nothing: a value with two readings needs a flag, or other values that have only one.
package spelling

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"pgvenn/internal/sqltype"
)

// Kind is what a file says of a value's type.
type Kind uint8

// The kinds. A field of a CSV file is Loose, and the others are JSON's.
const (
	Null Kind = iota
	Loose
	String
	// Literal is a number, a boolean, an array or an object, as it is written.
	Literal
)

// Cell is one value of a record.
type Cell struct {
	Text string
	Kind Kind
}

// CellOf returns a JSON value.
func CellOf(value gjson.Result) Cell {
	switch value.Type {
	case gjson.Null:
		return Cell{}
	case gjson.String:
		return Cell{value.Str, String}
	}
	return Cell{value.Raw, Literal}
}

// Conventions is what the user has said of the spelling. Any field may be zero.
type Conventions struct {
	// Decimal is "." or ",", and DateOrder "dmy", "mdy" or "ymd".
	Decimal, DateOrder string
	// FirstYear starts the hundred years that a year of two digits lies in.
	FirstYear int
	// Nulls are the texts that stand for NULL in any column.
	Nulls []string
}

// readings is a value under each of two rival conventions, or "" under one in which it is none.
type readings [2]string

// evidence has a bit for each convention that is the only one for some value.
type evidence uint8

func (r readings) evidence() (e evidence) {
	for i, reading := range r {
		if reading != "" && r[1-i] == "" {
			e |= 1 << i
		}
	}
	return e
}

func (r readings) isAmbiguous() bool { return r[0] != "" && r[1] != "" && r[0] != r[1] }

// side returns the one convention that there is evidence for, or -1.
func (e evidence) side() int { return [...]int{-1, 0, 1, -1}[e] }

// question is a choice between two conventions.
type question int

const (
	decimalMark question = iota
	dateOrder
)

var questions = [...]struct {
	flag    string
	answers []string
}{decimalMark: {"--decimal", []string{".", ","}}, dateOrder: {"--date-order", []string{"dmy", "mdy"}}}

// side returns the convention that a flag has chosen, or -1.
func (c Conventions) side(q question) int {
	return slices.Index(questions[q].answers, [...]string{c.Decimal, c.DateOrder}[q])
}

// isGap reports whether a text stands for a missing number, date or the like. As text it is a value: NA is Namibia.
func isGap(text string) bool {
	switch text {
	case "", "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", `\N`, "-":
		return true
	}
	return false
}

// Reader reads the cells of one column.
type Reader struct {
	Conventions
	Type sqltype.Type
	// IsID refuses to drop leading zeros.
	IsID bool
	// Survey returns what the column's whole file shows, if that can be known. It is called only when needed.
	Survey func() (*Guess, error)
}

// Read returns a cell as text for the column's type, which has yet to be checked.
func (r *Reader) Read(cell Cell) (text string, isNull bool, err error) {
	text, t := cell.Text, r.Type
	switch {
	case cell.Kind == Null || len(r.Nulls) > 0 && slices.Contains(r.Nulls, text):
		return "", true, nil
	case t.IsInteger() && isPlainInteger(text):
		return text, false, nil
	case r.IsID && isRounded(text):
		return "", false, fmt.Errorf("the id %s has been rounded, as by a spreadsheet: export it again, as text", text)
	case holdsText(t):
		return text, false, nil
	case cell.Kind == String && (t == sqltype.JSON || t == sqltype.JSONB):
		quoted, err := json.Marshal(text)
		return string(quoted), false, err
	}
	if text = strings.TrimSpace(text); isGap(text) {
		return "", true, nil
	}
	switch {
	case t.IsBitmap():
		text, err = bitmapText(text, t)
	case t.Array && text[0] == '[' && gjson.Valid(text):
		text = arrayText(gjson.Parse(text))
	case isNumber(t):
		text, err = r.number(text, cell.Kind)
	case isMoment(t) && !isPlainDate(text):
		text, err = r.moment(text)
	}
	return text, false, err
}

func holdsText(t sqltype.Type) bool {
	return t.Is(sqltype.KindText) || t.Is(sqltype.KindVarchar) || t.Is(sqltype.KindBpchar)
}

func isNumber(t sqltype.Type) bool {
	return t.IsInteger() || t.Is(sqltype.KindNumeric) || t == sqltype.Float4 || t == sqltype.Float8
}

func isMoment(t sqltype.Type) bool {
	return t == sqltype.Date || t.Is(sqltype.KindTimestamp) || t.Is(sqltype.KindTimestamptz)
}

func (r *Reader) number(text string, kind Kind) (number string, err error) {
	if r.IsID && hasLeadingZero(text) {
		return "", fmt.Errorf("the id %s would lose its leading zeros as %s: make the column text", text, r.Type)
	}
	if number = text; kind != Literal {
		number, err = r.choose(decimalMark, text, readNumber(text))
	}
	if r.Type.IsInteger() {
		number = withoutZeroFraction(number)
	}
	return number, err
}

func (r *Reader) moment(text string) (string, error) {
	m, ok := splitMoment(text)
	switch {
	case !ok && r.losesNothingOf(text):
		return text, nil
	case !ok:
		return "", fmt.Errorf("%q is in no usual spelling for a %s", text, r.Type)
	case m.hasShortYear() && !m.namesMonth() && (r.DateOrder == "" || r.FirstYear == 0):
		return "", fmt.Errorf("the date %s has a short year: settle it with --date-order, and --first-year such as 1950", text)
	case m.hasShortYear() && r.FirstYear == 0:
		return "", fmt.Errorf("the date %s has a short year: settle its century with --first-year, such as 1950", text)
	case r.Type == sqltype.Date && !m.isMidnight():
		return "", fmt.Errorf("%s would lose its time of day as a date", text)
	case m.zone != "" && r.Type.Is(sqltype.KindTimestamp):
		return "", fmt.Errorf("%s would lose its time zone: make the column timestamptz", text)
	}
	days := m.days(r.Conventions)
	if days == (readings{}) {
		return "", fmt.Errorf("there is no such date as %s", text)
	}
	day, err := r.choose(dateOrder, text, days)
	return strings.TrimSpace(day + " " + m.clock + " " + m.zone), err
}

// losesNothingOf reports whether the server can be left to read a date. Of others it might drop a part, or take the month to be first.
func (r *Reader) losesNothingOf(text string) bool {
	return len(text) == len("20000101") && allDigits(text) || strings.TrimPrefix(text, "-") == "infinity" ||
		r.Type.Is(sqltype.KindTimestamptz) && isPlainDate(text[:min(len(text), len(time.DateOnly))])
}

// choose picks a reading. A text that has none is left for the server to judge.
func (r *Reader) choose(q question, text string, all readings) (string, error) {
	side, asked := r.side(q), questions[q]
	switch {
	case all == readings{}:
		return text, nil
	case side >= 0 && all[side] == "":
		return "", fmt.Errorf("%s does not fit %s %s", text, asked.flag, asked.answers[side])
	case side >= 0:
	case !all.isAmbiguous():
		return max(all[0], all[1]), nil
	case r.Survey != nil:
		guess, err := r.Survey()
		if err != nil {
			return "", err
		}
		side = guess.side(q)
	}
	if side < 0 {
		return "", fmt.Errorf("%s is ambiguous: it is %s with %s '%s', and %s with %[3]s '%[6]s'",
			text, all[0], asked.flag, asked.answers[0], all[1], asked.answers[1])
	}
	return all[side], nil
}
