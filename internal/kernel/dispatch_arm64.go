package kernel

import "unsafe"

// Every arm64 CPU that Go runs on has NEON.
func cpuLevel() level { return neon }

func and(dst *Block, a, b, c Operand) bool {
	if active == portable {
		return andPortable(dst, a, b, c)
	}
	return andNEON(dst, a.Words, b.Words, c.Words, a.Flip(), b.Flip(), c.Flip()) != 0
}

func andCount(a, b, c Operand) int {
	if active == portable {
		return andCountPortable(a, b, c)
	}
	return andCountNEON(a.Words, b.Words, c.Words, a.Flip(), b.Flip(), c.Flip())
}

func countFour(counts *[countedTogether]uint64, mask Operand, blocks *[countedTogether]Block) {
	if active == portable {
		countSingly(counts[:], mask, blocks[:])
		return
	}
	countFourNEON(counts, mask.Words, mask.Flip(), blocks)
}

func narrow(tied, verdict *Block, slices []Block, lines []uint8, lo, hi uint64, _ int) int {
	if active == portable {
		return narrowPortable(tied, verdict, slices, lines, lo, hi)
	}
	return narrowNEON(tied, verdict, slices, lines, lo, hi)
}

func codesBetween[C Code](dst *Block, codes *[BlockBits]C, lo, span C) {
	switch first := unsafe.Pointer(codes); {
	case active == portable:
		codesBetweenPortable(dst, codes, lo, span)
	case isByte[C]():
		codesBetween8NEON(dst, first, uint64(lo), uint64(span))
	default:
		codesBetween16NEON(dst, first, uint64(lo), uint64(span))
	}
}

// maxTableSetWords is the longest set that fits in the twelve registers that codesIn16NEON has for it.
const maxTableSetWords = 24

func codesIn[C Code](dst *Block, codes *[BlockBits]C, set *Block) {
	switch first := unsafe.Pointer(codes); {
	case active == portable || usedWords[C](set) > maxTableSetWords:
		codesInPortable(dst, codes, set)
	case isByte[C]():
		codesIn8NEON(dst, first, set)
	default:
		codesIn16NEON(dst, first, set)
	}
}

func compress[C Code](dst, codes []C, mask []uint64, flip uint64) int {
	last := len(mask)*64 - 1
	_, _ = dst[last], codes[last] // The assembly checks no bounds.
	switch out, first := unsafe.Pointer(&dst[0]), unsafe.Pointer(&codes[0]); {
	case active == portable:
		return compressPortable(dst, codes, mask, flip)
	case isByte[C]():
		return compress8NEON(out, first, mask, flip)
	default:
		return compress16NEON(out, first, mask, flip)
	}
}

func addWhere(values []uint32, words []uint64, amount uint32) {
	if active == portable {
		addWherePortable(values, words, amount)
		return
	}
	addWhereNEON(&values[0], words, uint64(amount))
}

// andNEON returns the OR of all the words that it stored.
//
//go:noescape
func andNEON(dst, a, b, c *Block, flipA, flipB, flipC uint64) uint64

//go:noescape
func andCountNEON(a, b, c *Block, flipA, flipB, flipC uint64) int

//go:noescape
func countFourNEON(counts *[countedTogether]uint64, mask *Block, flip uint64, blocks *[countedTogether]Block)

//go:noescape
func narrowNEON(tied, verdict *Block, slices []Block, lines []uint8, lo, hi uint64) int

//go:noescape
func codesBetween8NEON(dst *Block, codes unsafe.Pointer, lo, span uint64)

//go:noescape
func codesBetween16NEON(dst *Block, codes unsafe.Pointer, lo, span uint64)

//go:noescape
func codesIn8NEON(dst *Block, codes unsafe.Pointer, set *Block)

//go:noescape
func codesIn16NEON(dst *Block, codes unsafe.Pointer, set *Block)

//go:noescape
func compress8NEON(dst, codes unsafe.Pointer, mask []uint64, flip uint64) int

//go:noescape
func compress16NEON(dst, codes unsafe.Pointer, mask []uint64, flip uint64) int

//go:noescape
func addWhereNEON(values *uint32, words []uint64, amount uint64)
