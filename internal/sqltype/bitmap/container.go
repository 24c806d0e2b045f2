package bitmap

import (
	"iter"
	"math/bits"
	"slices"
	"sort"
	"unsafe"

	"pgvenn/internal/kernel"
)

const (
	// maxListed is the most members that a container lists. With more it has a bit for each position.
	maxListed = 4096
	// maxNeverRuns is the most members whose list is no larger than a single run.
	maxNeverRuns = 3
	lastLow      = kernel.BlockBits - 1
)

// container is the members of one block, of which there is at least one, as the portable format holds them.
type container struct {
	// data is an ascending list, a block's words, or the start and length less one of each run.
	data   []uint16
	count  int32
	isRuns bool
}

var fullContainer = container{data: []uint16{0, lastLow}, count: kernel.BlockBits, isRuns: true}

func (c *container) isList() bool { return !c.isRuns && c.count <= maxListed }

func wordsOf(data []uint16) *kernel.Block {
	return (*kernel.Block)(unsafe.Pointer((*[maxListed]uint16)(data)))
}

func listOf(words *kernel.Block) []uint16 { return (*[maxListed]uint16)(unsafe.Pointer(words))[:] }

// run returns the ends of a container's run, both included.
func (c *container) run(i int) (first, last int) {
	return int(c.data[2*i]), int(c.data[2*i]) + int(c.data[2*i+1])
}

func (c *container) runs() iter.Seq2[int, int] {
	return func(yield func(first, last int) bool) {
		for i := 0; i < len(c.data)/2 && yield(c.run(i)); i++ {
		}
	}
}

// operand returns the container as bits, in place or else in spare.
func (c *container) operand(spare func() *kernel.Block) kernel.Operand {
	switch {
	case c.count == kernel.BlockBits:
		return kernel.All
	case !c.isRuns && !c.isList():
		return kernel.Operand{Words: wordsOf(c.data)}
	}
	words := spare()
	clear(words[:])
	if c.isRuns {
		for first, last := range c.runs() {
			fill(words, first, last)
		}
	} else {
		insert(words, c.data)
	}
	return kernel.Operand{Words: words}
}

func (c *container) has(low uint16) bool {
	switch {
	case c.isRuns:
		i := sort.Search(len(c.data)/2, func(i int) bool { return c.data[2*i] > low })
		return i > 0 && low-c.data[2*i-2] <= c.data[2*i-1]
	case c.isList():
		_, found := slices.BinarySearch(c.data, low)
		return found
	}
	return kernel.Operand{Words: wordsOf(c.data)}.Has(low)
}

// lows returns the members in order, in place or else in the scratch's list.
func (c *container) lows(s *scratch) []uint16 {
	if c.isList() {
		return c.data
	}
	s.reset()
	return s.positions(c.operand(s.block))
}

func insert(words *kernel.Block, lows []uint16) {
	for _, low := range lows {
		words[low/64] |= 1 << (low % 64)
	}
}

// fill sets the bits from first to last.
func fill(words *kernel.Block, first, last int) {
	head, tail := ^uint64(0)<<(first%64), ^uint64(0)>>(63-last%64)
	if first/64 == last/64 {
		words[first/64] |= head & tail
		return
	}
	words[first/64] |= head
	for i := first/64 + 1; i < last/64; i++ {
		words[i] = ^uint64(0)
	}
	words[last/64] |= tail
}

// edges yields each word's bits that differ from the bit before them: the starts and ends of runs.
func edges(o kernel.Operand) iter.Seq2[int, uint64] {
	return func(yield func(int, uint64) bool) {
		flip, carry := o.Flip(), uint64(0)
		for i := range o.Words {
			word := o.Words[i] ^ flip
			if !yield(i, word^(word<<1|carry)) {
				return
			}
			carry = word >> 63
		}
	}
}

func countRuns(o kernel.Operand) int {
	count := 0
	for _, word := range edges(o) {
		count += bits.OnesCount64(word)
	}
	return (count + 1) / 2
}

// writeRuns fills dst, which has two slots for each run.
func writeRuns(dst []uint16, o kernel.Operand) {
	dst[len(dst)-1] = 0 // A run that reaches the end has no closing edge, and 0 is where that would wrap to.
	n := 0
	for i, word := range edges(o) {
		for ; word != 0; word &= word - 1 {
			dst[n] = uint16(i*64 + bits.TrailingZeros64(word))
			n++
		}
	}
	for i := 0; i < len(dst); i += 2 {
		dst[i+1] -= dst[i] + 1
	}
}
