package kernel

import "unsafe"

func fittingLines(held, chosen []uint64) (words, rows, heldRows int) {
	if active != vbmi2 {
		return fittingLinesPortable(held, chosen)
	}
	return fittingLinesVBMI2(held, &chosen[0])
}

// choose copies the codes of a stretch together.
func choose[C Code](dst, codes []C, at Stretch) {
	const wideLanes = 32
	switch out, first := unsafe.Pointer(&dst[0]), unsafe.Pointer(&codes[0]); {
	case active != vbmi2:
		choosePortable(dst, codes, at)
	case isByte[C]():
		choose8VBMI2(out, first, at.held, &at.chosen[0])
	case at.isDense:
		// A branch on whether a word needs a second vector would often be mispredicted, so every word gets one.
		choose16VBMI2(out, first, at.held, &at.chosen[0], 0)
	default:
		choose16VBMI2(out, first, at.held, &at.chosen[0], wideLanes)
	}
}

// summers holds the assembly of addSums for each number of planes.
var summers = [...]func(counts *uint64, codes *uint8, stride int, held []uint64, chosen *uint64){
	1: sumChosen1VBMI2, 2: sumChosen2VBMI2, 3: sumChosen3VBMI2, 4: sumChosen4VBMI2,
}

func (s Strip) addSums(counts, held, chosen []uint64) {
	if active != vbmi2 {
		s.addSumsPortable(counts, held, chosen)
		return
	}
	_ = counts[8*(s.planeCount()-1)]
	summers[s.planeCount()](&counts[0], &s.Planes[0], PaddedRows(s.Rows), held, &chosen[0])
}

func appendDigits[D digit](numbers *[StretchRows]uint32, digits []D, base, offset uint32) {
	if active != vbmi2 || len(digits) == 0 {
		appendDigitsPortable(numbers, digits, base, offset)
		return
	}
	switch first := unsafe.Pointer(&digits[0]); unsafe.Sizeof(digits[0]) {
	case 1:
		appendDigits8VBMI2(numbers, first, len(digits), base, offset)
	case 2:
		appendDigits16VBMI2(numbers, first, len(digits), base, offset)
	default:
		appendDigits32VBMI2(numbers, first, len(digits), base, offset)
	}
}

//go:noescape
func fittingLinesVBMI2(held []uint64, chosen *uint64) (words, rows, heldRows int)

//go:noescape
func choose8VBMI2(dst, codes unsafe.Pointer, held []uint64, chosen *uint64)

//go:noescape
func choose16VBMI2(dst, codes unsafe.Pointer, held []uint64, chosen *uint64, limit int)

//go:noescape
func sumChosen1VBMI2(counts *uint64, codes *uint8, stride int, held []uint64, chosen *uint64)

//go:noescape
func sumChosen2VBMI2(counts *uint64, codes *uint8, stride int, held []uint64, chosen *uint64)

//go:noescape
func sumChosen3VBMI2(counts *uint64, codes *uint8, stride int, held []uint64, chosen *uint64)

//go:noescape
func sumChosen4VBMI2(counts *uint64, codes *uint8, stride int, held []uint64, chosen *uint64)

//go:noescape
func appendDigits8VBMI2(numbers *[StretchRows]uint32, codes unsafe.Pointer, count int, base, offset uint32)

//go:noescape
func appendDigits16VBMI2(numbers *[StretchRows]uint32, codes unsafe.Pointer, count int, base, offset uint32)

//go:noescape
func appendDigits32VBMI2(numbers *[StretchRows]uint32, codes unsafe.Pointer, count int, base, offset uint32)
