package sqltype

import (
	"cmp"
	"errors"
	"math"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype/calendar"
	"pgvenn/internal/sqltype/timetext"
)

// maxPrecision is the number of digits in a fraction of a second.
const maxPrecision = 6

var (
	dateCodec      = codec{parseDate, printDate, receiveDate, sendDate}
	timeCodec      = codec{parseTime, printTime, receiveTime, sendInteger}
	timestampCodec = codec{parseTimestamp, printTimestamp, receiveTimestamp, sendInteger}

	precisionModifier = modifierRules{
		encode: func(t Type, modifiers []int32) (int32, error) {
			if len(modifiers) != 1 {
				return 0, errInvalidModifier
			}
			return declaredPrecision(t, modifiers[0])
		},
		format: parenthesize,
		apply: func(t Type, v Value, _ bool) (Value, error) {
			if IsInfinite(v.Int()) {
				return v, nil
			}
			return IntValue(roundMicros(v.Int(), t.Typmod())), nil
		},
	}
)

func declaredPrecision(t Type, precision int32) (int32, error) {
	if precision < 0 {
		return 0, sqlerr.Errorf(pgerrcode.InvalidParameterValue, "%s(%d) precision must not be negative", t.record().name, precision)
	}
	return min(precision, maxPrecision), nil
}

// roundMicros keeps so many digits of the fraction of a second, with halves rounded away from zero.
func roundMicros(micros int64, precision int32) int64 {
	unit := powersOfTen[maxPrecision-min(precision, maxPrecision)]
	return (micros/unit + 2*(micros%unit)/unit) * unit
}

func (s *Style) timeSettings() timetext.Settings {
	return timetext.Settings{Zone: s.Zone, Order: s.DateOrder, Now: s.Now}
}

// timeInputError words an error of the timetext package.
func timeInputError(t Type, text string, err error) error {
	fieldRange := sqlerr.Errorf(pgerrcode.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	switch {
	case errors.Is(err, timetext.ErrSyntax) && t.Kind == KindTimestamptz:
		return sqlerr.Errorf(pgerrcode.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, t.Base(), text)
	case errors.Is(err, timetext.ErrSyntax):
		return sqlerr.Errorf(pgerrcode.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, t.CatalogName(), text)
	case errors.Is(err, timetext.ErrFieldRange) && t.Kind == KindInterval:
		return sqlerr.Errorf(pgerrcode.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case errors.Is(err, timetext.ErrFieldRange):
		return fieldRange
	case errors.Is(err, timetext.ErrDateOrder):
		return fieldRange.WithHint(`Perhaps you need a different "datestyle" setting.`)
	case errors.Is(err, timetext.ErrOffsetRange):
		return sqlerr.Errorf(pgerrcode.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, text)
	}
	return sqlerr.Errorf(pgerrcode.InvalidParameterValue, "%v", err)
}

func infinityValue(sign int) Value {
	if sign < 0 {
		return IntValue(MinInfinity)
	}
	return IntValue(PlusInfinity)
}

func parseDate(t Type, text string, style *Style) (Value, error) {
	moment, err := timetext.ParseMoment(text, style.timeSettings())
	switch {
	case err != nil:
		return Null, timeInputError(t, text, err)
	case moment.Infinite != 0:
		return infinityValue(moment.Infinite), nil
	case !calendar.ValidDay(moment.Day):
		return Null, sqlerr.Errorf(pgerrcode.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return IntValue(moment.Day), nil
}

func parseTime(t Type, text string, style *Style) (Value, error) {
	clock, err := timetext.ParseClock(text, style.timeSettings())
	if err != nil {
		return Null, timeInputError(t, text, err)
	}
	return IntValue(clock), nil
}

func parseTimestamp(t Type, text string, style *Style) (Value, error) {
	moment, err := timetext.ParseMoment(text, style.timeSettings())
	switch {
	case err != nil:
		return Null, timeInputError(t, text, err)
	case moment.Infinite != 0:
		return infinityValue(moment.Infinite), nil
	}
	instant, ok := calendar.Join(moment.Day, moment.Clock)
	if t.Kind == KindTimestamptz {
		offset := calendar.OffsetOfLocal(cmp.Or(moment.Zone, style.Zone), instant)
		instant, ok = calendar.Join(moment.Day, moment.Clock-offset)
	}
	if !ok {
		return Null, sqlerr.Errorf(pgerrcode.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return IntValue(instant), nil
}

// isoTimestampParser returns a reader for the usual spelling of a timestamp or timestamptz.
func isoTimestampParser(t Type, style *Style) func(text string) (int64, bool) {
	return func(text string) (int64, bool) {
		instant, offset, zoned, ok := timetext.ParseISOTimestamp(text)
		if t.Kind == KindTimestamptz && ok {
			if !zoned {
				offset = calendar.OffsetOfLocal(style.Zone, instant)
			}
			instant -= offset
		}
		if t.Typmod() >= 0 {
			instant = roundMicros(instant, t.Typmod())
		}
		return instant, ok
	}
}

func appendInfinity(dst []byte, i int64) []byte {
	if i < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

func printDate(dst []byte, _ Type, v Value, _ *Style) []byte {
	if IsInfinite(v.Int()) {
		return appendInfinity(dst, v.Int())
	}
	return appendEra(timetext.AppendDate(dst, v.Int()))
}

func printTime(dst []byte, _ Type, v Value, _ *Style) []byte {
	return timetext.AppendClock(dst, uint64(v.Int()))
}

func printTimestamp(dst []byte, t Type, v Value, style *Style) []byte {
	if IsInfinite(v.Int()) {
		return appendInfinity(dst, v.Int())
	}
	var offset int64
	if t.Kind == KindTimestamptz {
		offset = calendar.OffsetAt(style.Zone, v.Int())
	}
	day, clock := calendar.Split(v.Int() + offset)
	dst, bc := timetext.AppendDate(dst, day)
	dst = timetext.AppendClock(append(dst, ' '), uint64(clock))
	if t.Kind == KindTimestamptz {
		dst = calendar.AppendOffset(dst, offset)
	}
	return appendEra(dst, bc)
}

// On the wire, the infinite dates are the ends of int32.
func sendDate(dst []byte, _ Type, v Value) []byte {
	return appendInt32(dst, int32(min(max(v.Int(), math.MinInt32), math.MaxInt32)))
}

func receiveDate(_ Type, data []byte) (Value, error) {
	day := bigEndianInt(data)
	switch {
	case day == math.MinInt32 || day == math.MaxInt32:
		return infinityValue(int(day)), nil
	case !calendar.ValidDay(day):
		return Null, ErrDateRange
	}
	return IntValue(day), nil
}

func receiveTime(_ Type, data []byte) (Value, error) {
	clock := bigEndianInt(data)
	if clock < 0 || clock > calendar.Day {
		return Null, sqlerr.Errorf(pgerrcode.DatetimeFieldOverflow, "time out of range")
	}
	return IntValue(clock), nil
}

func receiveTimestamp(_ Type, data []byte) (Value, error) {
	instant := bigEndianInt(data)
	if !IsInfinite(instant) && !calendar.ValidInstant(instant) {
		return Null, ErrTimestampRange
	}
	return IntValue(instant), nil
}
