package kernel

import (
	"math/bits"
	"slices"
)

// Histogram counts codes under masks. It holds fewer than 2^32 counts between calls of Reset.
type Histogram struct {
	counts []uint32
}

// Reset empties h and readies it for codes below n.
func (h *Histogram) Reset(n int) {
	h.counts = slices.Grow(h.counts[:0], n)[:n]
	clear(h.counts)
}

// Tally counts the codes at the positions of mask.
func Tally[C Code](h *Histogram, codes *[BlockBits]C, mask Operand) {
	flip := mask.Flip()
	for i, word := range mask.Words {
		for word ^= flip; word != 0; word &= word - 1 {
			h.counts[codes[i*64+bits.TrailingZeros64(word)]]++
		}
	}
}

// Counts returns the count of each code. It is valid until the next call on h.
func (h *Histogram) Counts() []uint32 { return h.counts }
