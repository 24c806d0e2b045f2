package calendar

import "strings"

// Unit is a unit of time, or a field of a date that EXTRACT can name.
type Unit uint8

// The units of an interval from the shortest, then the other fields.
const (
	NoUnit Unit = iota
	Microseconds
	Milliseconds
	Seconds
	Minutes
	Hours
	Days
	Weeks
	Months
	Quarters
	Years
	Decades
	Centuries
	Millennia

	ZoneOffset
	ZoneHour
	ZoneMinute

	Epoch
	DayOfWeek
	DayOfYear
	ISODayOfWeek
	ISOYear
	Julian
)

// significantLetters is how much of a unit's name PostgreSQL looks at.
const significantLetters = 10

var unitsByName = func() map[string]Unit {
	units := map[string]Unit{}
	for unit, names := range map[Unit]string{
		Microseconds: "us usec usecs usecond useconds microsecon",
		Milliseconds: "ms msec msecs msecond mseconds millisecon",
		Seconds:      "s sec secs second seconds",
		Minutes:      "m min mins minute minutes",
		Hours:        "h hr hrs hour hours",
		Days:         "d day days",
		Weeks:        "w week weeks",
		Months:       "mon mons month months",
		Quarters:     "qtr quarter",
		Years:        "y yr yrs year years",
		Decades:      "dec decs decade decades",
		Centuries:    "c cent century centuries",
		Millennia:    "mil mils millennia millennium",
		ZoneOffset:   "timezone",
		ZoneHour:     "timezone_h",
		ZoneMinute:   "timezone_m",
		Epoch:        "epoch",
		DayOfWeek:    "dow",
		DayOfYear:    "doy",
		ISODayOfWeek: "isodow",
		ISOYear:      "isoyear",
		Julian:       "j jd julian",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = unit
		}
	}
	return units
}()

// UnitNamed returns the unit with a name in any case, or NoUnit.
func UnitNamed(name string) Unit {
	return unitsByName[strings.ToLower(name[:min(len(name), significantLetters)])]
}

// Micros returns the length of a unit up to Weeks.
func (u Unit) Micros() int64 {
	return [...]int64{Microseconds: 1, Millisecond, Second, Minute, Hour, Day, DaysPerWeek * Day}[u]
}

// Months returns the length of a unit from Months to Millennia.
func (u Unit) Months() int64 {
	return [...]int64{Months: 1, 3, MonthsPerYear, 10 * MonthsPerYear, 100 * MonthsPerYear, 1000 * MonthsPerYear}[u]
}
