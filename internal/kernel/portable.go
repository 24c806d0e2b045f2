package kernel

import "math/bits"

func and(dst *Block, a, b, c Operand) bool {
	flipA, flipB, flipC := a.Flip(), b.Flip(), c.Flip()
	var seen uint64
	for i := range dst {
		word := (a.Words[i] ^ flipA) & (b.Words[i] ^ flipB) & (c.Words[i] ^ flipC)
		dst[i] = word
		seen |= word
	}
	return seen != 0
}

func andCount(a, b, c Operand) int {
	flipA, flipB, flipC := a.Flip(), b.Flip(), c.Flip()
	count := 0
	for i := range BlockWords {
		count += bits.OnesCount64((a.Words[i] ^ flipA) & (b.Words[i] ^ flipB) & (c.Words[i] ^ flipC))
	}
	return count
}

func between(dst *Block, mask Operand, slices []Block, lo, hi uint64) bool {
	flip := mask.Flip()
	var seen uint64
	for i := range dst {
		alive := mask.Words[i] ^ flip
		onLo, onHi := alive, alive
		for s := len(slices) - 1; s >= 0 && onLo|onHi != 0; s-- {
			word, loBit, hiBit := slices[s][i], -(lo >> s & 1), -(hi >> s & 1)
			alive &^= onLo&loBit&^word | onHi&word&^hiBit
			onLo &^= word ^ loBit
			onHi &^= word ^ hiBit
		}
		dst[i] = alive
		seen |= alive
	}
	return seen != 0
}

func codesBetween[C Code](dst *Block, codes *[BlockBits]C, lo, span C) {
	for i := range dst {
		var word uint64
		for bit, code := range (*[64]C)(codes[i*64:]) {
			word |= (uint64(code-lo) - uint64(span) - 1) >> 63 << bit
		}
		dst[i] = word
	}
}

func codesIn[C Code](dst *Block, codes *[BlockBits]C, set *Block) {
	for i := range dst {
		var word uint64
		for bit, code := range (*[64]C)(codes[i*64:]) {
			word |= set[code/64] >> (code % 64) & 1 << bit
		}
		dst[i] = word
	}
}

func compress[C Code](dst *Compressed[C], codes *[BlockBits]C, mask Operand) int {
	flip, n := mask.Flip(), 0
	for i, word := range mask.Words {
		for word ^= flip; word != 0; word &= word - 1 {
			dst[n] = codes[i*64+bits.TrailingZeros64(word)]
			n++
		}
	}
	return n
}

func positions(dst *Compressed[uint16], mask Operand) int {
	flip, n := mask.Flip(), 0
	for i, word := range mask.Words {
		for word ^= flip; word != 0; word &= word - 1 {
			dst[n] = uint16(i*64 + bits.TrailingZeros64(word))
			n++
		}
	}
	return n
}
