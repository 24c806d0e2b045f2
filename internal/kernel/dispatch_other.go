//go:build !amd64 && !arm64

package kernel

func cpuLevel() level { return portable }

func and(dst *Block, a, b, c Operand) bool { return andPortable(dst, a, b, c) }

func andCount(a, b, c Operand) int { return andCountPortable(a, b, c) }

func countFour(counts *[countedTogether]uint64, mask Operand, blocks *[countedTogether]Block) {
	countSingly(counts[:], mask, blocks[:])
}

func narrow(tied, verdict *Block, slices []Block, lines []uint8, lo, hi uint64, _ int) int {
	return narrowPortable(tied, verdict, slices, lines, lo, hi)
}

func codesBetween[C Code](dst *Block, codes *[BlockBits]C, lo, span C) {
	codesBetweenPortable(dst, codes, lo, span)
}

func codesIn[C Code](dst *Block, codes *[BlockBits]C, set *Block) { codesInPortable(dst, codes, set) }

func compress[C Code](dst, codes []C, mask []uint64, flip uint64) int {
	return compressPortable(dst, codes, mask, flip)
}

func addWhere(values []uint32, words []uint64, amount uint32) {
	addWherePortable(values, words, amount)
}
