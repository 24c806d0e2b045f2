package kernel

// Code is a fixed-width dictionary code.
type Code interface{ uint8 | uint16 }

// CodesBetween stores in dst the positions whose code is in [lo, hi].
func CodesBetween[C Code](dst *Block, codes *[BlockBits]C, lo, hi C) {
	if lo > hi {
		clear(dst[:])
		return
	}
	codesBetween(dst, codes, lo, hi-lo)
}

// CodesIn stores in dst the positions whose code is a bit of set.
func CodesIn[C Code](dst *Block, codes *[BlockBits]C, set *Block) {
	codesIn(dst, codes, set)
}

// Compressed has room for a block's codes, and for a last whole vector store.
type Compressed[C Code] [BlockBits + 64]C

// Compress copies the codes at the positions of mask to dst, in order, and returns how many there are.
// It may overwrite the rest of dst.
func Compress[C Code](dst *Compressed[C], codes *[BlockBits]C, mask Operand) int {
	switch mask {
	case None:
		return 0
	case All:
		return copy(dst[:], codes[:])
	}
	return compress(dst, codes, mask)
}

// Positions writes the positions of mask to dst, in order, and returns how many there are.
// It may overwrite the rest of dst.
func Positions(dst *Compressed[uint16], mask Operand) int {
	if mask == None {
		return 0
	}
	return positions(dst, mask)
}
