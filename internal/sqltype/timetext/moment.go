package timetext

import (
	"strings"
	"time"

	"pgvenn/internal/sqltype/calendar"
)

// DateOrder is the order in which a date's fields are read where their form does not tell.
type DateOrder uint8

// The orders of the setting DateStyle.
const (
	MDY DateOrder = iota
	DMY
	YMD
)

func (o DateOrder) String() string { return [...]string{MDY: "MDY", DMY: "DMY", YMD: "YMD"}[o] }

// Settings are what the reading of a date depends on.
type Settings struct {
	Zone  *time.Location
	Order DateOrder
	// Now is the instant that 'now' and 'today' refer to.
	Now int64
}

// Moment is a day and time as a text gave them.
type Moment struct {
	// Infinite is -1 or 1 for the infinities, which have no other field.
	Infinite int
	Day      int64
	// Clock runs up to and including 24:00.
	Clock int64
	// Zone is nil if the text named none.
	Zone *time.Location
}

// fieldSet notes the fields that have been read, since none may come twice and a number's meaning
// depends on what came before it.
type fieldSet uint16

const (
	hasYear fieldSet = 1 << iota
	hasMonth
	hasDay
	hasClock
	hasZone
	hasMeridiem
	hasEra
	hasWeekday
	hasSpecial

	hasDate = hasYear | hasMonth | hasDay
)

type momentParser struct {
	Settings
	clockOnly bool
	seen      fieldSet
	// label is a word that announces the next token: "t" for a time, "j" for a Julian day.
	label string

	date               calendar.Date
	yearDay            int64
	namedMonth         bool
	shortYear, literal bool // literal marks a date that needs no check and takes no era
	clock              clock
	meridiem, special  string
	bc                 bool
	zone               *time.Location
}

// ParseMoment reads a date with an optional time and zone.
func ParseMoment(text string, settings Settings) (Moment, error) {
	p := momentParser{Settings: settings}
	return p.parse(text)
}

// ParseClock reads a time of day. It allows and ignores a date and a zone.
func ParseClock(text string, settings Settings) (int64, error) {
	p := momentParser{Settings: settings, clockOnly: true}
	moment, err := p.parse(text)
	return moment.Clock, err
}

func (p *momentParser) parse(text string) (Moment, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return Moment{}, err
	}
	for i, t := range tokens {
		if p.clockOnly && (i > 0 || len(tokens) == 1 || t.kind != compoundToken) {
			p.seen |= hasDate
		}
		if err := p.read(t); err != nil {
			return Moment{}, err
		}
	}
	return p.finish()
}

func (p *momentParser) mark(fields fieldSet) error {
	if p.seen&fields != 0 {
		return ErrSyntax
	}
	p.seen |= fields
	return nil
}

func (p *momentParser) has(fields fieldSet) bool { return p.seen&fields == fields }

func (p *momentParser) read(t token) error {
	label := p.label
	p.label = ""
	switch {
	case label == "j" && isDigit(t.text[0]):
		return p.readJulian(t.text)
	case label == "j", label == "t" && !isDigit(t.text[0]):
		return ErrSyntax
	case t.kind == wordToken:
		return p.readWord(t.text)
	case t.kind == signedToken:
		return p.readOffset(t.text)
	case t.kind == clockToken:
		return p.readClock(t.text)
	case t.kind == numberToken:
		return p.readNumber(t.text)
	case !p.has(hasMonth | hasDay):
		return p.readDate(t.text)
	case isDigit(t.text[0]):
		return p.readPackedClockAndOffset(t.text)
	}
	zone, ok := calendar.LoadZone(t.text)
	if !ok {
		return unknownZoneError(t.text)
	}
	return p.setZone(zone)
}

func (p *momentParser) setZone(zone *time.Location) error {
	p.zone = zone
	return p.mark(hasZone)
}

func (p *momentParser) readOffset(text string) error {
	offset, err := ParseOffset(text)
	if err != nil {
		return err
	}
	return p.setZone(fixedZone(offset))
}

func fixedZone(offset int64) *time.Location { return time.FixedZone("", int(offset/calendar.Second)) }

func (p *momentParser) readClock(text string) (err error) {
	p.clock, err = parseClock(text, false)
	if err != nil {
		return err
	}
	if !p.clock.withinDay() {
		return ErrFieldRange
	}
	return p.mark(hasClock)
}

func (c clock) withinDay() bool {
	return c.hour <= 24 && c.hour*calendar.Hour+c.belowHours() <= calendar.Day
}

func (p *momentParser) readPackedClockAndOffset(text string) error {
	packed, offset, found := strings.Cut(text, "-")
	if !found {
		return ErrSyntax
	}
	if err := p.readOffset("-" + offset); err != nil {
		return err
	}
	return p.readPacked(packed)
}

func (p *momentParser) setDay(day int64) error {
	p.date = calendar.DateOf(day)
	p.literal = true
	if p.clockOnly {
		return nil
	}
	return p.mark(hasDate)
}

func (p *momentParser) readJulian(text string) error {
	if day, offset, found := strings.Cut(text, "-"); found {
		if err := p.readOffset("-" + offset); err != nil {
			return err
		}
		text = day
	}
	whole, fractionText, hasFraction := strings.Cut(text, ".")
	julian, err := parseInt(whole, 32)
	if err != nil {
		return err
	}
	if hasFraction {
		fraction, err := parseFraction(fractionText)
		if err != nil || p.mark(hasClock) != nil {
			return ErrSyntax
		}
		p.clock.micros = int64(fraction * float64(calendar.Day))
	}
	return p.setDay(calendar.FirstDay + julian)
}

// readDate reads fields joined by punctuation, which must complete the date.
func (p *momentParser) readDate(text string) error {
	var numbers []string
	for text != "" {
		end := max(skip(text, 0, digits), skip(text, 0, letters))
		switch field := text[:end]; {
		case end == 0:
			end = 1
		case isDigit(field[0]):
			numbers = append(numbers, field)
		case monthNamed(field) == 0 || p.mark(hasMonth) != nil:
			return ErrSyntax
		default:
			p.date.Month = monthNamed(field)
			p.namedMonth = true
		}
		text = text[end:]
	}
	for _, number := range numbers {
		if err := p.readDateField(number); err != nil {
			return err
		}
	}
	if p.seen&^hasZone != hasDate {
		return ErrSyntax
	}
	return nil
}

func (p *momentParser) readNumber(text string) error {
	const packedDigits = 6
	point := strings.IndexByte(text, '.')
	switch {
	case point >= 0 && p.seen&hasDate == 0:
		return p.readDate(text)
	case point >= 0, p.has(hasDate), len(text) >= packedDigits && (p.seen&hasDate == 0 || !p.has(hasClock)):
		return p.readPacked(text)
	}
	return p.readDateField(text)
}

// readPacked reads yymmdd with a year of any length, or else hhmm or hhmmss with an optional fraction.
func (p *momentParser) readPacked(text string) error {
	text, fractionText, hasFraction := strings.Cut(text, ".")
	n, err := parseInt(text, 64)
	if err != nil {
		return err
	}
	if !hasFraction && !p.has(hasDate) && len(text) >= len("yymmdd") {
		p.date = calendar.Date{Year: n / 10000, Month: n / 100 % 100, Day: n % 100}
		p.shortYear = len(text) == len("yymmdd")
		return p.mark(hasDate)
	}
	if len(text) == len("hhmm") {
		n *= 100
	} else if len(text) != len("hhmmss") {
		return ErrSyntax
	}
	fraction, err := parseFraction(fractionText)
	if err != nil {
		return err
	}
	p.clock = clock{n / 10000, n / 100 % 100, n % 100, fractionOf(fraction, calendar.Second)}
	if p.clockOnly && (p.clock.minute > 59 || p.clock.second > 60 || !p.clock.withinDay()) {
		return ErrFieldRange
	}
	return p.mark(hasClock)
}

// readDateField takes a number as the year, month or day, by its length and by those already read.
func (p *momentParser) readDateField(text string) error {
	n, err := parseInt(text, 32)
	if err != nil {
		return err
	}
	long := len(text) > 2
	switch seen := p.seen & hasDate; {
	case seen == hasYear && len(text) == 3 && n >= 1 && n <= 366:
		p.yearDay = n
		return p.mark(hasMonth | hasDay)
	case seen == hasMonth|hasDay, (long || p.Order == YMD) && (seen == 0 || seen == hasMonth && p.namedMonth):
		p.date.Year = n
		p.shortYear = !long
		return p.mark(hasYear)
	case seen == hasYear|hasMonth && p.namedMonth && long && p.shortYear:
		// In 08-Jan-1999, what YMD took for the year was the day.
		p.date.Day = p.date.Year
		p.date.Year = n
		p.shortYear = false
		return p.mark(hasDay)
	case seen == hasMonth, seen == hasYear|hasMonth, seen == 0 && p.Order == DMY:
		p.date.Day = n
		return p.mark(hasDay)
	case seen == hasDate:
		return p.readPacked(text)
	}
	p.date.Month = n
	return p.mark(hasMonth)
}

func (p *momentParser) finish() (Moment, error) {
	day, err := p.finishDay()
	if err != nil {
		return Moment{}, err
	}
	if p.meridiem != "" {
		if p.clock.hour > 12 {
			return Moment{}, ErrFieldRange
		}
		p.clock.hour %= 12
		if p.meridiem == "pm" {
			p.clock.hour += 12
		}
	}
	switch {
	case p.label != "", p.clockOnly && (!p.has(hasClock) || p.special != ""):
		return Moment{}, ErrSyntax
	case p.special == "infinity":
		return Moment{Infinite: 1}, nil
	case p.special == "-infinity":
		return Moment{Infinite: -1}, nil
	case p.special == "epoch":
		return Moment{Day: calendar.UnixEpochDay, Zone: time.UTC}, nil
	case !p.has(hasDate):
		return Moment{}, ErrSyntax
	}
	return Moment{Day: day, Clock: p.clock.hour*calendar.Hour + p.clock.belowHours(), Zone: p.zone}, nil
}

// finishDay checks whichever fields of the date were given, and returns the day if all were.
func (p *momentParser) finishDay() (int64, error) {
	const maxYear, centuryPivot = 1 << 31, 70
	date := p.date
	switch {
	case p.clockOnly && date == calendar.Date{}:
		return 0, nil
	case p.literal || !p.has(hasYear):
	case p.shortYear && !p.bc && date.Year < centuryPivot:
		date.Year += 2000
	case p.shortYear && !p.bc:
		date.Year += 1900
	case date.Year == 0 || date.Year >= maxYear:
		return 0, ErrFieldRange
	case p.bc:
		date.Year = 1 - date.Year
	}
	switch {
	case p.yearDay > 0:
		return calendar.Date{Year: date.Year, Month: 1, Day: p.yearDay}.Days(), nil
	case p.has(hasMonth) && (date.Month < 1 || date.Month > calendar.MonthsPerYear),
		p.has(hasDay) && (date.Day < 1 || date.Day > 31):
		return 0, ErrDateOrder
	case !p.has(hasDate):
		return 0, nil
	case !date.Valid():
		return 0, ErrFieldRange
	}
	return date.Days(), nil
}
