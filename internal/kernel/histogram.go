package kernel

import "slices"

const (
	// histogramLanes is the number of tables that take turns to count, so that the increments of a frequent
	// code need not wait for each other.
	histogramLanes = 4
	// maxLanedCodes is the most codes for which those tables fit in the first-level cache.
	maxLanedCodes = 1024
	// tileWords is how much of a dense mask is compressed before its codes are counted. With so little,
	// the counting hides the wait for the next codes.
	tileWords = 16
)

// Histogram counts codes under masks. It holds fewer than 2^32 counts between calls of Reset.
type Histogram struct {
	// lanes are the parts of counts, or all the same slice if there are many codes.
	lanes  [histogramLanes][]uint32
	counts []uint32
}

// Reset empties h and readies it for codes below n.
func (h *Histogram) Reset(n int) {
	tables := histogramLanes
	if n > maxLanedCodes {
		tables = 1
	}
	h.counts = slices.Grow(h.counts[:0], tables*n)[:tables*n]
	clear(h.counts)
	for i := range h.lanes {
		h.lanes[i] = h.counts[i%tables*n:][:n]
	}
}

// Tally counts the codes at the positions of mask.
func Tally[C Code](h *Histogram, codes *[BlockBits]C, mask Operand) {
	var chosen [max(tileWords*64, sparseBits)]C
	switch {
	case mask == All:
		count(h, codes[:])
	case isSparse(mask):
		count(h, chosen[:gather(chosen[:], codes, mask)])
	default:
		for first := 0; first < BlockWords; first += tileWords {
			count(h, chosen[:compress(chosen[:], codes[first*64:], mask.Words[first:][:tileWords], mask.Flip())])
		}
	}
}

func count[C Code](h *Histogram, codes []C) {
	a := h.lanes[0]
	b, c, d := h.lanes[1][:len(a)], h.lanes[2][:len(a)], h.lanes[3][:len(a)]
	i := 0
	for ; i < len(codes)-7; i += 8 {
		next := (*[8]C)(codes[i : i+8])
		a[next[0]]++
		b[next[1]]++
		c[next[2]]++
		d[next[3]]++
		a[next[4]]++
		b[next[5]]++
		c[next[6]]++
		d[next[7]]++
	}
	for _, code := range codes[i:] {
		a[code]++
	}
}

// Counts returns the count of each code. It is valid until the next call on h.
func (h *Histogram) Counts() []uint32 {
	total := h.lanes[0]
	for rest := h.counts[len(total):]; len(rest) > 0; rest = rest[len(total):] {
		for code := range total {
			total[code] += rest[code]
		}
	}
	clear(h.counts[len(total):])
	return total
}
