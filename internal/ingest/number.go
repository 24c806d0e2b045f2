package ingest

import "math/bits"

// maxDigits is the longest number that cannot overflow.
const maxDigits = 18

// leadingNumber reads the decimal digits at the start of data, eight at once, and returns their value and
// count. At least one byte follows them. The count is 0 if there are none, or too few bytes to look at.
func leadingNumber(data string) (n uint64, size int) {
	if len(data) <= maxDigits {
		return 0, 0
	}
	const lanes = 0x0101010101010101
	word := uint64(data[0]) | uint64(data[1])<<8 | uint64(data[2])<<16 | uint64(data[3])<<24 |
		uint64(data[4])<<32 | uint64(data[5])<<40 | uint64(data[6])<<48 | uint64(data[7])<<56
	word ^= '0' * lanes
	// A lane above 9 gets its top bit set. A carry spoils only lanes after the first such.
	size = bits.TrailingZeros64((word+(0x7f-9)*lanes|word)&(0x80*lanes)) / 8

	// Shifting pads with leading zeros. Each step then joins neighbours: to two digits, four and eight.
	word <<= 8 * (8 - size)
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	n = (word*10000 + word>>32) & 0xffffffff

	for ; size < maxDigits && data[size]-'0' <= 9; size++ {
		n = n*10 + uint64(data[size]-'0')
	}
	return n, size
}
