package spelling

import (
	"cmp"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"pgvenn/internal/sqltype"
)

// Guess is what the values of one column in one file show of its type and spelling.
type Guess struct {
	Conventions
	IsID bool

	// typed counts the values that share a type other than text, and odd the rest. The first of those is kept.
	typed, odd int
	oddText    string
	oddLine    int
	// listed is the first value that may be a list, and notListed is set once some number with a separator cannot be.
	listed     string
	listedLine int
	notListed  bool
	// sure is the type of the typed values that have one. ifMark is that of the others, under each decimal mark.
	sure   sqltype.Type
	ifMark [2]sqltype.Type
	// own is the column's evidence on each question, and others that of the file's columns together.
	own, others [len(questions)]evidence
}

// Add takes in a value.
func (g *Guess) Add(cell Cell, line int) {
	const plainlyText = 1000
	if g.sure == sqltype.Text || cell.Kind == Null || slices.Contains(g.Nulls, cell.Text) {
		return
	}
	own := g.typeOf(cell, line)
	switch both := Widen(g.sure, own); {
	case own == sqltype.Unknown:
	case both != sqltype.Text:
		g.sure, g.typed = both, g.typed+1
	case isCode(strings.TrimSpace(cell.Text)) || g.odd > plainlyText+g.typed:
		g.sure = sqltype.Text
	default:
		if g.odd++; g.odd == 1 {
			g.oddText, g.oddLine = strings.Clone(cell.Text), line
		}
	}
}

// Doubt returns an error, with a line, if the user has to say what type a column has.
func (g *Guess) Doubt(column string) error {
	switch {
	case g.sure == sqltype.Text || 3*g.odd > g.typed:
	case g.odd > 0: // a total, or a spreadsheet's #DIV/0!
		return fmt.Errorf("line %d, column %s: %.40q is not %s as most of the column is: mend the line, or give --null %[3]q or --type %[2]s=text",
			g.oddLine, column, g.oddText, g.sure)
	case g.listed != "" && !g.notListed && g.Decimal == "":
		return fmt.Errorf("line %d, column %s: %s may be a number or a list: give --decimal, or --type %[2]s=text", g.listedLine, column, g.listed)
	}
	return nil
}

// isCode reports whether digits are written as an id or a telephone number is, and a number is not.
func isCode(text string) bool {
	before, after, _ := strings.Cut(text, "E")
	return hasLeadingZero(text) || allDigits(before) && allDigits(after) || len(text) > len("+1000000") && text[0] == '+' && allDigits(text[1:])
}

// triples matches what may be a number in thousands, and as well a list of codes of three digits.
var triples = regexp.MustCompile(`^[1-9]\d\d(?:[, ][1-9]\d\d)+$`)

func (g *Guess) typeOf(cell Cell, line int) sqltype.Type {
	text := strings.TrimSpace(cell.Text)
	switch {
	case isPlainInteger(text) && cell.Kind != String:
		return sqltype.Int8
	case isGap(text):
		return sqltype.Unknown
	case cell.Kind != String && (strings.EqualFold(text, "true") || strings.EqualFold(text, "false")):
		return sqltype.Bool
	case cell.Kind == Literal && text[0] == '[':
		return arrayType(gjson.Parse(text))
	case cell.Kind == Literal && text[0] == '{':
		return sqltype.JSONB
	case cell.Kind == Literal:
		return g.typeOfNumber(readings{text, text}, Literal)
	case isPlainDate(text):
		return sqltype.Date
	case len(text) == len(uuid.Nil.String()) && uuid.Validate(text) == nil:
		return sqltype.UUID
	case isCode(text) || strings.Count(text, ".") == 3 && net.ParseIP(text) != nil:
		return sqltype.Text
	}
	if numbers := readNumber(text); numbers != (readings{}) {
		if g.listed == "" && triples.MatchString(text) {
			g.listed, g.listedLine = strings.Clone(text), line
		} else if !g.notListed {
			g.notListed = !triples.MatchString(text)
		}
		return g.typeOfNumber(numbers, cell.Kind)
	}
	return g.typeOfMoment(text)
}

func (g *Guess) typeOfNumber(numbers readings, kind Kind) sqltype.Type {
	g.own[decimalMark] |= numbers.evidence()
	switch number := max(numbers[0], numbers[1]); {
	case kind == String:
		return sqltype.Text
	case numbers.isAmbiguous():
		for side, number := range numbers {
			g.ifMark[side] = Widen(g.ifMark[side], numberType(number))
		}
		return sqltype.Int8
	case g.IsID:
		return numberType(withoutZeroFraction(number))
	default:
		return numberType(number)
	}
}

func numberType(number string) sqltype.Type {
	if _, err := strconv.ParseInt(number, 10, 64); err == nil {
		return sqltype.Int8
	}
	return sqltype.Numeric
}

func (g *Guess) typeOfMoment(text string) sqltype.Type {
	m, ok := splitMoment(text)
	if !ok {
		return sqltype.Text
	}
	c := g.Conventions
	c.FirstYear = cmp.Or(c.FirstYear, 2000) // Any will do to tell a date from other text.
	days := m.days(c)
	g.own[dateOrder] |= days.evidence()
	switch {
	case days == readings{}:
		return sqltype.Text
	case m.zone != "":
		return sqltype.Timestamptz
	case m.clock != "":
		return sqltype.Timestamp
	}
	return sqltype.Date
}

// Pool lets the columns of a file settle each other's spelling, where a column's own values do not.
func Pool(columns []*Guess) {
	var all [len(questions)]evidence
	for _, g := range columns {
		if t := g.Type(); isNumber(t) {
			all[decimalMark] |= g.own[decimalMark]
		} else if isMoment(t) {
			all[dateOrder] |= g.own[dateOrder]
		}
	}
	for _, g := range columns {
		g.others = all
	}
}

func (g *Guess) side(q question) int {
	if flagged := g.Conventions.side(q); flagged >= 0 {
		return flagged
	}
	return cmp.Or(g.own[q], g.others[q]).side()
}

// Type returns the narrowest usual type that holds the values, or Unknown if there were none.
func (g *Guess) Type() sqltype.Type {
	if g.odd > 0 {
		return sqltype.Text
	}
	return Widen(g.sure, g.ifMark[max(g.side(decimalMark), 0)])
}

// widenings lists types that each hold the values of those before them.
var widenings = [][]sqltype.Type{
	{sqltype.Int2, sqltype.Int4, sqltype.Int8, sqltype.Numeric},
	{sqltype.Int2, sqltype.Int4, sqltype.Float8}, {sqltype.Float4, sqltype.Float8},
	{sqltype.Date, sqltype.Timestamp}, {sqltype.Date, sqltype.Timestamptz},
}

// Widen returns a type that holds the values of two.
func Widen(a, b sqltype.Type) sqltype.Type {
	switch {
	case a == b || b == sqltype.Unknown:
		return a
	case a == sqltype.Unknown:
		return b
	case a.Array && b.Array:
		return sqltype.ArrayOf(Widen(a.Elem(), b.Elem()))
	case a == sqltype.JSONB && b.Array || a.Array && b == sqltype.JSONB:
		return sqltype.JSONB
	case a.Base() == b.Base():
		return a.Base()
	}
	for _, order := range widenings {
		if i, j := slices.Index(order, a.Base()), slices.Index(order, b.Base()); i >= 0 && j >= 0 {
			return order[max(i, j)]
		}
	}
	return sqltype.Text
}

// IsValue reports whether a text is a number, a date or the like, and so is no column's name.
func IsValue(text string) bool {
	g := Guess{}
	t := g.typeOf(Cell{text, Loose}, 0)
	return t != sqltype.Text && t != sqltype.Unknown || allDigits(text)
}
