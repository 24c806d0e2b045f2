package sqltype

import (
	"math"
	"strconv"
)

func init() {
	texts := []Type{Text, Varchar, Bpchar}
	defineCasts([]Type{Text, Varchar}, texts, Implicit, relabel)
	defineCasts([]Type{Text, Varchar}, []Type{Name}, Implicit, viaParsing)
	defineCasts([]Type{Bpchar}, []Type{Text, Varchar}, Implicit,
		each(func(s string, _ Type, _ *Style) (string, error) { return trimPadding(s), nil }))
	defineCast(Bpchar, Name, Implicit,
		each(func(s string, _ Type, _ *Style) (string, error) { return trimPadding(clipName(s)), nil }))
	defineCasts([]Type{Name, NodeTree}, []Type{Text}, Implicit, relabel)
	defineCasts([]Type{Text, Varchar}, []Type{Regclass}, Implicit, viaParsing)
	defineCast(Char, Text, Implicit, viaPrinting)
	defineCasts(texts, []Type{Char}, Assignment, viaParsing)
	defineCasts([]Type{Bool}, texts, Assignment,
		each(func(b int64, _ Type, _ *Style) (string, error) { return strconv.FormatBool(b != 0), nil }))

	defineCast(Char, Int4, Explicit,
		each(func(s string, _ Type, _ *Style) (int64, error) { return int64(int8(charByte(s))), nil }))
	defineCast(Int4, Char, Explicit, each(integerToChar))

	defineCast(Bit, Varbit, Implicit, relabel)
	defineCast(Varbit, Bit, Implicit, relabel)
	defineCasts([]Type{Int4, Int8}, []Type{Bit}, Explicit, each(integerToBits))
	defineCasts([]Type{Bit}, []Type{Int4, Int8}, Explicit, each(bitsToInteger))
}

func integerToChar(i int64, to Type, _ *Style) (string, error) {
	if i < math.MinInt8 || i > math.MaxInt8 {
		return "", OutOfRange(to)
	}
	return charOf(byte(i)), nil
}

func integerToBits(i int64, to Type, _ *Style) (string, error) {
	return string(appendLowBits(nil, i, max(int(to.Typmod()), 1))), nil
}

func bitsToInteger(digits string, to Type, _ *Style) (int64, error) {
	width := 8 * int(to.Size())
	if len(digits) > width {
		return 0, OutOfRange(to)
	}
	var i int64
	for _, digit := range []byte(digits) {
		i = i<<1 | int64(digit-'0')
	}
	return i << (64 - width) >> (64 - width), nil
}
