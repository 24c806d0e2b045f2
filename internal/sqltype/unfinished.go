package sqltype

import (
	"math"
	"time"
)

// The infinite dates and timestamps.
const (
	MinInfinity  int64 = math.MinInt64
	PlusInfinity int64 = math.MaxInt64
)

var (
	dateCodec, timeCodec, timestampCodec, intervalCodec, jsonCodec, jsonbCodec = pseudoCodec, pseudoCodec, pseudoCodec, pseudoCodec, pseudoCodec, pseudoCodec
	precisionModifier, intervalModifier                                        modifierRules
	jsonbOrder                                                                 stringOrder
)

// LoadZone returns the time zone that a TimeZone setting or AT TIME ZONE names.
func LoadZone(name string) (*time.Location, error) { return time.LoadLocation(name) }

// TimestampOf returns t as a timestamptz.
func TimestampOf(t time.Time) int64 { return t.UnixMicro() - 946684800e6 }

func parseISODate(string) (int64, bool) { return 0, false }

func isoTimestampParser(Type, *Style) func(string) (int64, bool) { return parseISODate }
