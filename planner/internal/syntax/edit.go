package syntax

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// Edit replaces the bytes [Start, End) of a text.
type Edit struct {
	Start, End int
	Text       string
}

// Edited returns a text with edits that do not overlap.
func Edited(text string, edits []Edit) string {
	slices.SortFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	var out strings.Builder
	done := 0
	for _, edit := range edits {
		out.WriteString(text[done:edit.Start] + edit.Text)
		done = edit.End
	}
	return out.String() + text[done:]
}

// NameEnd returns the offset after the dotted name, or the one token, that starts at an offset.
func (t *Tokens) NameEnd(offset int) int {
	i := t.at(offset)
	for t.is(i+1, pg.Token_ASCII_46) {
		i += 2
	}
	return t.start + int(t.tokens[i].End)
}

// Follows reports whether the token at an offset comes right after a keyword, and if so where that starts.
func (t *Tokens) Follows(offset int, keyword pg.Token) (int, bool) {
	if i := t.at(offset) - 1; t.is(i, keyword) {
		return t.start + int(t.tokens[i].Start), true
	}
	return offset, false
}

// IsCast reports whether "::" follows the token at an offset.
func (t *Tokens) IsCast(offset int) bool { return t.is(t.at(offset)+1, pg.Token_TYPECAST) }

// AliasEnd returns the offset after the alias that follows an offset, with its list of columns if it has one.
func (t *Tokens) AliasEnd(offset int) int {
	i := t.at(offset)
	if t.is(i, pg.Token_AS) {
		i++
	}
	if t.is(i+1, pg.Token_ASCII_40) {
		i = t.closing(i + 1)
	}
	return t.start + int(t.tokens[i].End)
}

// IsEnclosed reports whether one pair of parentheses holds everything from an offset on.
func (t *Tokens) IsEnclosed(offset int) bool {
	i := t.at(offset)
	return t.is(i, pg.Token_ASCII_40) && t.closing(i) == len(t.tokens)-1
}

func (t *Tokens) is(i int, token pg.Token) bool {
	return i >= 0 && i < len(t.tokens) && t.tokens[i].Token == token
}

// at returns the first token that starts at or after an offset.
func (t *Tokens) at(offset int) int {
	i, _ := slices.BinarySearchFunc(t.tokens, offset-t.start, func(token *pg.ScanToken, offset int) int {
		return int(token.Start) - offset
	})
	return i
}

func (t *Tokens) closing(opening int) int {
	return t.find(opening+1, func(i int) bool { return t.is(i, pg.Token_ASCII_41) })
}
