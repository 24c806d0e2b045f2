package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"pgvenn/internal/load/internal/spelling"
)

const (
	// SampleBytes is how much of a file's start FindLayout wants.
	SampleBytes = 256 << 10
	// sampleRecords is how many records it looks at, and maxTitle how many of them may be above the header.
	sampleRecords, maxTitle = 200, 20
)

var usualDelimiters = []rune{',', ';', '\t', '|'}

// attempt is the start of a file, cut at one delimiter.
type attempt struct {
	*Delimited
	lines   []int
	records [][]string
	// first is the place of the header among the records.
	first int
	// known counts the header's fields that name a known column, and misfits the records of another width.
	known, misfits int
}

// FindLayout works out the delimiter and the header from the start of a file. Some names of columns may be known.
func FindLayout(sample []byte, given Dialect, known []string) (*Delimited, error) {
	delimiters := usualDelimiters
	if given.Delimiter != 0 {
		delimiters = []rune{given.Delimiter}
	}
	var attempts []*attempt
	for _, delimiter := range delimiters {
		if a := cut(sample, given, delimiter); a.findHeader(known) && (given.Delimiter != 0 || !a.isUncut()) {
			attempts = append(attempts, a)
		}
	}
	if len(attempts) == 0 {
		return nil, errors.New("no header was found: name the columns with --columns, or give --skip with the number of lines above the header, which may be 0")
	}
	slices.SortStableFunc(attempts, better)
	best := attempts[0]
	if len(attempts) > 1 && better(best, attempts[1]) == 0 && len(best.places) > 1 {
		return nil, fmt.Errorf("its fields may be separated by %q or by %q: settle it with --delimiter", best.Delimiter, attempts[1].Delimiter)
	}
	return best.Delimited, nil
}

// isUncut reports whether the header is one field only for want of the right delimiter.
func (a *attempt) isUncut() bool {
	return len(a.Header) == 1 && strings.ContainsAny(a.Header[0], string(usualDelimiters))
}

func better(a, b *attempt) int {
	return cmp.Or(b.known-a.known, min(len(b.places), 2)-min(len(a.places), 2), a.misfits-b.misfits, *a.Skip-*b.Skip, len(b.places)-len(a.places))
}

var errEnough = errors.New("enough records")

func cut(sample []byte, given Dialect, delimiter rune) *attempt {
	a := &attempt{Delimited: &Delimited{Dialect: given}}
	a.Delimiter, a.loneCR = delimiter, bytes.Count(sample, []byte("\r"))-bytes.Count(sample, []byte("\r\n")) > bytes.Count(sample, []byte("\n"))
	trial, skip := *a.Delimited, 0
	if trial.lenient = true; given.Skip != nil {
		skip = *given.Skip
	}
	// What is wrong with the file is reported when it is read.
	_ = trial.each(bytes.NewReader(sample), skip, func(line int, fields []string) error {
		if a.lines, a.records = append(a.lines, line), append(a.records, slices.Clone(fields)); len(a.records) == sampleRecords {
			return errEnough
		}
		return nil
	})
	if n := len(a.records) - 1; len(sample) >= SampleBytes && n > 0 { // The last may be cut short.
		a.lines, a.records = a.lines[:n], a.records[:n]
	}
	return a
}

// findHeader takes the first record that has a known name, or a name for each field that is filled below it.
func (a *attempt) findHeader(known []string) bool {
	if a.Names != nil {
		a.Skip = cmp.Or(a.Skip, new(0))
		a.take(a.Names, a.records, nil)
		return true
	}
	isKnown := func(field string) bool { return slices.Contains(known, Name(field)) }
	for a.first = range min(len(a.records), maxTitle) {
		fields, below := a.records[a.first], a.records[a.first+1:]
		switch {
		case a.Skip != nil, slices.ContainsFunc(fields, isKnown):
		case !covers(fields, below), a.isLoneTitle(isKnown):
			continue
		case looksLikeData(fields, below):
			return false
		}
		if a.take(fields, below, isKnown); a.Skip == nil {
			a.Title = a.lines[a.first] - 1
		}
		a.Skip = new(a.lines[a.first] - 1)
		return len(a.places) > 0
	}
	return false
}

// looksLikeData reports whether a field is a number or a date, comes again below, or is built like the codes there.
func looksLikeData(fields []string, below [][]string) bool {
	for place, field := range fields {
		alike, shape := 0, shapeOf(field)
		for _, other := range below {
			if place < len(other) && shapeOf(other[place]) == shape {
				alike++
				if other[place] == field && isFilled(field) && !slices.Equal(other, fields) {
					return true
				}
			}
		}
		if spelling.IsValue(field) || strings.Contains(field, "@") || strings.Contains(shape, "9") && 2*alike > len(below) {
			return true
		}
	}
	return false
}

// shapeOf gives each run of letters as a, and of digits as 9.
func shapeOf(text string) string {
	return string(slices.Compact([]rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r):
			return 'a'
		case unicode.IsDigit(r):
			return '9'
		}
		return r
	}, text))))
}

func covers(header []string, below [][]string) bool {
	unnamed := 0
	for _, fields := range below {
		for place, field := range fields {
			// Some programs write the rows' numbers first, under no name.
			if isFilled(field) && (place >= len(header) || !isFilled(header[place]) && (place > 0 || len(header) == 1)) {
				unnamed++
				break
			}
		}
	}
	return 2*unnamed <= len(below)
}

// isLoneTitle tells a title from the header in a file of one column, where they have the same width.
func (a *attempt) isLoneTitle(isKnown func(string) bool) bool {
	below := a.records[a.first+1:]
	if len(below) == 0 || slices.ContainsFunc(a.records[a.first][1:], isFilled) {
		return false
	}
	return slices.ContainsFunc(below[:min(len(below), maxTitle)], func(fields []string) bool { return isKnown(fields[0]) })
}

func (a *attempt) take(header []string, below [][]string, isKnown func(string) bool) {
	for place, field := range header {
		name := strings.TrimSpace(field)
		if a.padded = a.padded || name != field; strings.HasPrefix(field, ` "`) {
			name = strings.Trim(name, `"`)
		}
		if a.Header = append(a.Header, name); Name(name) != "" {
			a.places = append(a.places, place)
		}
		if isKnown != nil && isKnown(name) {
			a.known++
		}
	}
	for _, fields := range below {
		if len(fields) != len(header) {
			a.misfits++
		}
	}
}
