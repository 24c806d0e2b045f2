package sqltype

import "time"

// This file fixes signatures. Each moves to a file of its own as it is implemented.

// Style holds the session's settings that change how values are read, printed and cast.
type Style struct {
	Zone             *time.Location
	ExtraFloatDigits int
	// DayFirst is DateStyle's DMY. Output is always ISO.
	DayFirst bool
	// Now is the start of the transaction as a timestamptz, for 'now' and 'today'.
	Now int64
}

// DefaultStyle is the style of a new session.
var DefaultStyle = &Style{Zone: time.UTC, ExtraFloatDigits: 1}

// LoadZone returns the time zone that a TimeZone setting or AT TIME ZONE names.
func LoadZone(name string) (*time.Location, error) { panic("pending") }

// TimestampOf returns t as a timestamptz.
func TimestampOf(t time.Time) int64 { panic("pending") }

// String returns the name that format_type gives, with the modifier: "character varying(8)[]".
func (t Type) String() string { panic("pending") }

// CatalogName returns the name in pg_type: "varchar", "_int4".
func (t Type) CatalogName() string { panic("pending") }

// OID returns PostgreSQL's OID for the type.
func (t Type) OID() uint32 { panic("pending") }

// Size returns pg_type.typlen.
func (t Type) Size() int16 { panic("pending") }

// ByOID returns the type with an OID.
func ByOID(oid uint32) (Type, bool) { panic("pending") }

// ByName returns the type with a name in pg_type.
func ByName(name string) (Type, bool) { panic("pending") }

// WithModifiers applies modifiers as the parser gives them: varchar(8), numeric(10, 2), interval fields.
func (t Type) WithModifiers(modifiers []int32) (Type, error) { panic("pending") }

// Category is pg_type.typcategory.
type Category byte

// Category returns the type's category, and whether it is the preferred type in it.
func (t Type) Category() (category Category, preferred bool) { panic("pending") }

// Comparable reports whether values of t can be compared, sorted and hashed; json's cannot.
func (t Type) Comparable() bool { panic("pending") }

// ParseText reads a value from its text form and applies t's modifier. The value may share memory with text.
func ParseText(t Type, text string, style *Style) (Value, error) { panic("pending") }

// ParseVector reads a vector of texts, some of them NULL, as values of t. On an error it gives the row.
func ParseVector(t Type, texts *Vector, style *Style) (values *Vector, badRow int, err error) {
	panic("pending")
}

// AppendText appends the text form of a value that is not NULL.
func AppendText(dst []byte, t Type, v Value, style *Style) []byte { panic("pending") }

// ParseBinary reads a value from its binary form and applies t's modifier. It keeps no part of data.
func ParseBinary(t Type, data []byte) (Value, error) { panic("pending") }

// AppendBinary appends the binary form of a value that is not NULL. It loses nothing.
func AppendBinary(dst []byte, t Type, v Value) []byte { panic("pending") }

// Coercion is the context in which a cast is allowed.
type Coercion uint8

// The contexts, from the narrowest.
const (
	Implicit Coercion = iota
	Assignment
	Explicit
)

// CanCast reports whether a cast exists in the context. Unknown casts to anything.
func CanCast(from, to Type, context Coercion) bool { panic("pending") }

// Cast converts values and applies to's modifier; an explicit cast truncates where another fails.
func Cast(values *Vector, to Type, context Coercion, style *Style) (*Vector, error) { panic("pending") }

// CastNeedsStyle reports whether a cast's result depends on the session's settings.
func CastNeedsStyle(from, to Type) bool { panic("pending") }

// CommonType returns the type that UNION, CASE, VALUES and ARRAY resolve their inputs to.
// If there is none, clash is the index of the first type that does not fit; otherwise it is -1.
func CommonType(types []Type) (common Type, clash int) { panic("pending") }

// Compare orders two values of t, neither NULL, as PostgreSQL's btree does under the C collation.
func Compare(t Type, a, b Value) int { panic("pending") }

// Comparer returns a function that orders a[i] and b[j], neither NULL, like Compare.
func Comparer(a, b *Vector) func(i, j int) int { panic("pending") }

// Identical reports whether two values are both NULL or print the same: 1.0 and 1.00 are not identical.
func Identical(t Type, a, b Value) bool { panic("pending") }

// Hash mixes each value into the hash of its row. Equal values hash alike, as do all NULLs.
func Hash(hashes []uint64, values *Vector) { panic("pending") }

// DecimalFromInt returns i with scale 0.
func DecimalFromInt(i int64) Decimal { return Decimal{Coef: i} }

// DecimalFromInt128 returns (hi × 2^64 + lo) × 10^-scale.
func DecimalFromInt128(hi int64, lo uint64, scale int32) Decimal { panic("pending") }

// Add returns d + e. Like the other operations, it gives PostgreSQL's result scale.
func (d Decimal) Add(e Decimal) (Decimal, error) { panic("pending") }

// Sub returns d - e.
func (d Decimal) Sub(e Decimal) (Decimal, error) { panic("pending") }

// Mul returns d × e.
func (d Decimal) Mul(e Decimal) (Decimal, error) { panic("pending") }

// Div returns d / e.
func (d Decimal) Div(e Decimal) (Decimal, error) { panic("pending") }

// Cmp orders d and e; NaN is the greatest.
func (d Decimal) Cmp(e Decimal) int { panic("pending") }
