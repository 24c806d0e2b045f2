package sqltype

import (
	"fmt"
	"time"

	"pgvenn/internal/sqltype/timetext"
)

// Style holds the session's settings that change how values are read, printed and cast.
type Style struct {
	Zone             *time.Location
	ExtraFloatDigits int
	// DateOrder is that of DateStyle, for input. Output is always ISO.
	DateOrder timetext.DateOrder
	Intervals timetext.IntervalStyle
	// BitmapsAsArrays is roaringbitmap.output_format = 'array'.
	BitmapsAsArrays bool
	// Now is the start of the transaction as a timestamptz, for 'now' and 'today'.
	Now int64
	// Names translates values of regclass and the similar types to names. If it is nil, they are plain numbers.
	Names ObjectNames
}

// DefaultStyle is the style of a new session.
var DefaultStyle = &Style{Zone: time.UTC, ExtraFloatDigits: 1}

// Key spells the settings of a style, for the name of something cached that was read or printed in it.
func (s *Style) Key() string {
	return fmt.Sprintf("%q %d %d %d", s.Zone, s.ExtraFloatDigits, s.DateOrder, s.Intervals)
}

// WithIntervals returns a copy of the style with another style of intervals.
func (s Style) WithIntervals(intervals timetext.IntervalStyle) *Style {
	s.Intervals = intervals
	return &s
}
