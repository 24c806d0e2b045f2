package ingest

import (
	"encoding/binary"
	"math/bits"
)

// These functions read digits eight at a time, as the byte lanes of a word. Each is small enough to inline.
const (
	wordBytes = 8
	lanes     = 0x0101010101010101
	// maxDigits is the longest number that cannot overflow.
	maxDigits = 18
)

// digitLanes returns the first eight bytes with each digit turned into its value, and how many digits lead.
func digitLanes(data string) (word uint64, digits int) {
	word = binary.LittleEndian.Uint64([]byte(data[:wordBytes])) ^ '0'*lanes
	// A lane above 9 gets its top bit set. A carry spoils only lanes after the first such.
	return word, bits.TrailingZeros64((word+(0x7f-9)*lanes|word)&(0x80*lanes)) >> 3
}

// joinLanes returns the number that the first lanes spell, of which there is at least one.
func joinLanes(word uint64, digits int) uint64 {
	// Shifting pads with leading zeros. Each step then joins neighbours: to two digits, four and eight.
	word <<= (64 - 8*digits) & 63
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// leadingNumber returns the value and count of the digits that start data, which has more than maxDigits bytes.
func leadingNumber(data string) (n uint64, size int) {
	word, size := digitLanes(data)
	if size == 0 {
		return 0, 0
	}
	n = joinLanes(word, size)
	for ; size < maxDigits && data[size]-'0' <= 9; size++ {
		n = n*10 + uint64(data[size]-'0')
	}
	return n, size
}
