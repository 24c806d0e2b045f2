package regex

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"pgvenn/internal/sqltype"
)

const (
	// maxPatternBytes and maxNesting bound the time and the stack that a translation takes.
	maxPatternBytes = 1 << 20
	maxNesting      = 100
	// maxRepeat is the largest count in {m,n}.
	maxRepeat = 255

	anyCharacter = `(?s:.)`
)

// preference says which of the matches with one start a fragment wants.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// fragment is part of a pattern in Go's syntax.
type fragment struct {
	// lazy is text with every quantifier made lazy.
	text, lazy string
	preference preference
	// startsWord and endsWord are set if every match begins or ends with a word character.
	startsWord, endsWord bool
	constraint           constraint
}

// constraint marks a fragment that matches a place, not a character.
type constraint uint8

const (
	anchor constraint = iota + 1
	wordStart
	wordEnd
)

func assertion(text string, c constraint) fragment {
	return fragment{text: text, lazy: text, constraint: c}
}

// translator reads what PostgreSQL calls an advanced regular expression.
type translator struct {
	Options
	rest          string
	depth, groups int
}

func translate(source string, options Options) (fragment, error) {
	if len(source) > maxPatternBytes {
		return fragment{}, invalid("regular expression is too complex")
	}
	t := translator{Options: options, rest: source}
	if err := t.embeddedOptions(); err != nil {
		return fragment{}, err
	}
	if t.literal {
		t.rest, t.expanded = regexp.QuoteMeta(t.rest), false
	}
	f, err := t.alternation()
	if err == nil && t.rest != "" {
		err = errParentheses
	}
	return f, err
}

var (
	errParentheses = invalid("parentheses () not balanced")
	errQuantifier  = invalid("quantifier operand invalid")
	errCount       = invalid("invalid repetition count(s)")
)

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// peek returns the next byte, or 0 at the end.
func (t *translator) peek() byte {
	if t.rest == "" {
		return 0
	}
	return t.rest[0]
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

// span reads at most limit characters out of a set.
func (t *translator) span(set string, limit int) string {
	read := t.rest[:min(len(t.rest)-len(strings.TrimLeft(t.rest, set)), limit)]
	t.skip(read)
	return read
}

func (t *translator) embeddedOptions() error {
	if t.literal = t.literal || t.skip("***="); t.literal {
		return nil
	}
	t.skip("***:")
	if len(t.rest) < 3 || !strings.HasPrefix(t.rest, "(?") || !letters.contains(rune(t.rest[2])) {
		return nil
	}
	for t.skip("(?"); !t.skip(")"); {
		if known, err := t.set(t.next()); err != nil || !known {
			return cmp.Or(err, invalid("invalid embedded option"))
		}
	}
	return nil
}

// skipBlanks skips comments, and white space in the expanded syntax.
func (t *translator) skipBlanks() {
	for {
		switch {
		case t.skip("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		case t.expanded && t.skip("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.expanded && spaces.contains(rune(t.peek())):
			t.next()
		default:
			return
		}
	}
}

func (t *translator) alternation() (fragment, error) {
	var branches []fragment
	for more := true; more; more = t.skip("|") {
		branch, err := t.branch()
		if err != nil {
			return fragment{}, err
		}
		branches = append(branches, branch)
	}
	if len(branches) == 1 {
		return branches[0], nil
	}
	f := join(branches, "|")
	f.preference, f.startsWord, f.endsWord = longest, true, true
	for _, branch := range branches {
		f.startsWord, f.endsWord = f.startsWord && branch.startsWord, f.endsWord && branch.endsWord
	}
	return f, nil
}

func join(parts []fragment, separator string) (f fragment) {
	texts, lazies := make([]string, len(parts)), make([]string, len(parts))
	for i, part := range parts {
		texts[i], lazies[i], f.preference = part.text, part.lazy, cmp.Or(f.preference, part.preference)
	}
	f.text, f.lazy = strings.Join(texts, separator), strings.Join(lazies, separator)
	return f
}

func (t *translator) branch() (fragment, error) {
	var pieces []fragment
	for t.skipBlanks(); t.rest != "" && t.peek() != '|' && t.peek() != ')'; t.skipBlanks() {
		piece, err := t.atom()
		if t.skipBlanks(); err == nil && piece.constraint == 0 && t.atQuantifier() {
			piece, err = t.quantify(piece)
		}
		if err != nil {
			return fragment{}, err
		}
		pieces = append(pieces, piece)
	}
	f := join(pieces, "")
	if len(pieces) > 0 {
		f.startsWord, f.endsWord = pieces[0].startsWord, pieces[len(pieces)-1].endsWord
	}
	return f, checkWordEdges(pieces)
}

// checkWordEdges makes sure that Go's word boundary, which has no direction, can stand for each \m and \M.
func checkWordEdges(pieces []fragment) error {
	for i, piece := range pieces {
		if piece.constraint == wordStart && (i+1 == len(pieces) || !pieces[i+1].startsWord) ||
			piece.constraint == wordEnd && (i == 0 || !pieces[i-1].endsWord) {
			return sqltype.Unsupported(`a regular expression's \m or \M beside anything but a word character`)
		}
	}
	return nil
}

func (t *translator) atQuantifier() bool {
	return strings.IndexByte("*+?", t.peek()) >= 0 || t.peek() == '{' && len(t.rest) > 1 && digits.contains(rune(t.rest[1]))
}

func (t *translator) atom() (fragment, error) {
	switch {
	case t.atQuantifier():
		return fragment{}, errQuantifier
	case t.skip("("):
		return t.group()
	case t.skip("[[:<:]]"):
		return assertion(`\b`, wordStart), nil
	case t.skip("[[:>:]]"):
		return assertion(`\b`, wordEnd), nil
	case t.skip("["):
		return t.bracket()
	case t.skip(`\`):
		return t.escape()
	case t.skip("."):
		return t.oneOf(nil, true), nil
	case t.peek() == '^' || t.peek() == '$':
		if t.lineAnchors {
			return assertion("(?m:"+string(t.next())+")", anchor), nil
		}
		return assertion(string(t.next()), anchor), nil
	}
	return t.oneOf(single(t.next()), false), nil
}

func (t *translator) group() (fragment, error) {
	open := "("
	switch {
	case t.skip("?=") || t.skip("?!") || t.skip("?<=") || t.skip("?<!"):
		return fragment{}, sqltype.Unsupported("lookahead or lookbehind in a regular expression")
	case t.depth == maxNesting:
		return fragment{}, invalid("regular expression is too complex")
	case t.skip("?:"):
		open = "(?:"
	default:
		t.groups++
	}
	t.depth++
	f, err := t.alternation()
	t.depth--
	if err == nil && !t.skip(")") {
		err = errParentheses
	}
	f.text, f.lazy = open+f.text+")", open+f.lazy+")"
	return f, err
}

func (t *translator) quantify(f fragment) (fragment, error) {
	quantifier := string(t.next())
	optional, fixed := quantifier != "+", false
	if quantifier == "{" {
		var err error
		if quantifier, optional, err = t.bound(); err != nil {
			return f, err
		}
		fixed = !strings.Contains(quantifier, ",")
	}
	f.startsWord, f.endsWord = f.startsWord && !optional, f.endsWord && !optional
	lazy := t.skip("?")
	switch {
	case fixed:
		f.text += quantifier
	case lazy:
		// A lazy quantifier makes all that it covers as short as can be.
		f.text, f.preference = f.lazy+quantifier+"?", shortest
	default:
		f.text, f.preference = f.text+quantifier, longest
	}
	f.lazy += quantifier + "?"
	return f, nil
}

// bound reads the rest of {m}, {m,} or {m,n}.
func (t *translator) bound() (quantifier string, optional bool, err error) {
	// Atoi gives the largest int for a number beyond it, which is then refused.
	count := func() (int, bool) {
		text := t.span("0123456789", len(t.rest))
		n, _ := strconv.Atoi(text)
		return n, text != ""
	}
	low, _ := count()
	high, quantifier := low, strconv.Itoa(low)
	if t.skip(",") {
		quantifier += ","
		if n, given := count(); given {
			high, quantifier = n, fmt.Sprint(quantifier, n)
		}
	}
	switch {
	case t.rest == "":
		return "", false, invalid("braces {} not balanced")
	case !t.skip("}") || low > high || high > maxRepeat:
		return "", false, errCount
	}
	return "{" + quantifier + "}", low == 0, nil
}
