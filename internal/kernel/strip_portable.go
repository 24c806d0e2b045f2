package kernel

import "math/bits"

// fittingLinesPortable returns how many words, in whole cache lines, have no more than StretchRows chosen positions. It
// also returns the number of those, and of the held ones.
func fittingLinesPortable(held, chosen []uint64) (words, rows, heldRows int) {
	for ; words < len(held); words += lineWords {
		more := rows + countLine((*[lineWords]uint64)(chosen[words:]))
		if more > StretchRows {
			break
		}
		rows = more
		heldRows += countLine((*[lineWords]uint64)(held[words:]))
	}
	return words, rows, heldRows
}

func countLine(line *[lineWords]uint64) (count int) {
	for _, word := range line {
		count += bits.OnesCount64(word)
	}
	return count
}

// eachChosen calls visit with the row in a strip of each chosen position.
func eachChosen(held, chosen []uint64, visit func(row int)) {
	before := 0
	for i, word := range chosen {
		for ; word != 0; word &= word - 1 {
			visit(before + bits.OnesCount64(held[i]&(word&-word-1)))
		}
		before += bits.OnesCount64(held[i])
	}
}

func choosePortable[C Code](dst, codes []C, at Stretch) {
	dst = dst[:0]
	eachChosen(at.held, at.chosen, func(row int) { dst = append(dst, codes[row]) })
}

func (s Strip) addSumsPortable(counts, held, chosen []uint64) {
	for i := range s.planeCount() {
		plane := s.plane(i)
		eachChosen(held, chosen, func(row int) { counts[8*i] += uint64(plane[row]) })
	}
}

func appendDigitsPortable[D digit](numbers *[StretchRows]uint32, digits []D, base, offset uint32) {
	for i, d := range digits {
		numbers[i] = numbers[i]*base + uint32(d) + offset
	}
}

type digit interface{ Code | uint32 }
