//go:build !amd64

package kernel

func fittingLines(held, chosen []uint64) (words, rows, heldRows int) {
	return fittingLinesPortable(held, chosen)
}

func choose[C Code](dst, codes []C, at Stretch) { choosePortable(dst, codes, at) }

func (s Strip) addSums(counts, held, chosen []uint64) { s.addSumsPortable(counts, held, chosen) }

func appendDigits[D digit](numbers *[StretchRows]uint32, digits []D, base, offset uint32) {
	appendDigitsPortable(numbers, digits, base, offset)
}
