package kernel

import (
	"iter"
	"slices"
)

// StretchRows is the most rows that a Stretch has.
const StretchRows = 1024

// Strip is the numbers at some positions of a block, side by side. Zeros pad each of its arrays to a multiple of 64 rows.
//
//	position   0  1  2  3  4  5
//	Held       1  0  0  1  0  1        the strip: 10  40  60
//	mask       0  0  0  1  0  1        chosen:        40  60
type Strip struct {
	// Held is the positions, and Rows their number.
	Held *Block
	Rows int
	// Planes holds the lowest byte of every number, then the next byte of every number, and so on. If it is nil, the
	// numbers are in Wide.
	Planes []uint8
	Wide   []uint16
}

var ones = Block(slices.Repeat([]uint64{^uint64(0)}, BlockWords))

// WholeStrip returns a strip of all the positions of a block.
func WholeStrip(planes []uint8, wide []uint16) Strip {
	return Strip{Held: &ones, Rows: BlockBits, Planes: planes, Wide: wide}
}

// ReadsStripsFast reports whether strips are read with instructions made for that. Otherwise it is faster to read a
// column where it lies.
func ReadsStripsFast() bool { return active == vbmi2 }

// PaddedRows returns the length of each array in a strip of so many rows.
func PaddedRows(rows int) int { return (rows + 63) &^ 63 }

func (s Strip) planeCount() int { return len(s.Planes) / PaddedRows(s.Rows) }

func (s Strip) plane(i int) []uint8 { return s.Planes[i*PaddedRows(s.Rows):][:PaddedRows(s.Rows)] }

// LowPlanes returns a strip of the n lowest bytes of the numbers.
func (s Strip) LowPlanes(n int) Strip {
	s.Planes = s.Planes[:n*PaddedRows(s.Rows)]
	return s
}

// Bytes returns the size of the strip's arrays.
func (s Strip) Bytes() int { return len(s.Planes) + 2*len(s.Wide) }

// Choice is some of the positions that a strip holds, and their number.
type Choice struct {
	Words *Block
	Count int
}

// AddSums adds the sum of each plane's chosen bytes to the count of that plane's lowest bit. The counts then give the
// same sum as those of CountEach.
func (s Strip) AddSums(counts []uint64, chosen Choice) {
	if chosen.Count < s.Rows {
		s.addSums(counts, s.Held[:], chosen.Words[:])
		return
	}
	// With every row chosen, each step takes a full vector. One plane after another is a single stream, which leads on to the
	// next block's strip.
	all := ones[:PaddedRows(s.Rows)/64]
	for i := range s.planeCount() {
		Strip{Rows: s.Rows, Planes: s.plane(i)}.addSums(counts[8*i:], all, all)
	}
}

// Tally counts the chosen codes, of a strip that is wide or has one plane.
func (s Strip) Tally(h *Histogram, r *StripReader, chosen Choice) {
	for at := range s.Stretches(chosen) {
		if s.Planes == nil {
			count(h, codesAt(r.wide[:], s.Wide, at)[:at.Rows])
		} else {
			count(h, codesAt(r.bytes[:], s.Planes, at)[:at.Rows])
		}
	}
}

// CopyTo fills another strip of the same width, all of whose positions this one holds.
func (s Strip) CopyTo(dst Strip, r *StripReader) {
	for at := range s.Stretches(Choice{Words: dst.Held, Count: dst.Rows}) {
		if s.Planes == nil {
			copy(dst.Wide[at.Before:], codesAt(r.wide[:], s.Wide, at)[:at.Rows])
		}
		for i := range s.planeCount() {
			copy(dst.plane(i)[at.Before:], codesAt(r.bytes[:], s.plane(i), at)[:at.Rows])
		}
	}
}

// Stretch is some consecutive chosen rows, few enough for their numbers to stay in the first-level cache. It serves for
// all strips that hold the same positions.
type Stretch struct {
	// Before counts the chosen rows of the earlier stretches, and Rows those of this one.
	Before, Rows int
	// first is the strip's row at which the stretch starts.
	first int
	// held and chosen are the stretch's words. They are nil if every row is chosen.
	held, chosen []uint64
	// isDense is set if many words hold over half of their positions.
	isDense bool
}

// Stretches divides the chosen rows.
func (s Strip) Stretches(chosen Choice) iter.Seq[Stretch] {
	return func(yield func(Stretch) bool) {
		next := Stretch{isDense: s.Rows > BlockBits*2/5}
		for word := 0; next.Before < chosen.Count; word += len(next.held) {
			next.Rows = min(chosen.Count-next.Before, StretchRows)
			heldRows := next.Rows
			if chosen.Count < s.Rows {
				heldRows = next.fit(s.Held[word:], chosen.Words[word:])
			}
			if !yield(next) {
				return
			}
			next.Before += next.Rows
			next.first += heldRows
		}
	}
}

// fit gives the stretch as many of some words as it has room for, and returns the number of positions that they hold.
func (s *Stretch) fit(held, chosen []uint64) (heldRows int) {
	words, rows, heldRows := fittingLines(held, chosen)
	s.Rows = rows
	s.held = held[:words]
	s.chosen = chosen[:words]
	return heldRows
}

// StripReader is the memory for reading stretches of strips.
type StripReader struct {
	// A vector store may run past the last code that is chosen.
	bytes [StretchRows + 64]uint8
	wide  [StretchRows + 64]uint16
}

// Read returns the numbers of a stretch, in dst.
func (r *StripReader) Read(dst *[StretchRows]uint32, s Strip, at Stretch) []uint32 {
	// A base of 0 drops what was there before.
	base := uint32(0)
	if s.Planes == nil {
		appendDigits(dst, codesAt(r.wide[:], s.Wide, at), base, 0)
	}
	for i := s.planeCount() - 1; i >= 0; i-- {
		appendDigits(dst, codesAt(r.bytes[:], s.plane(i), at), base, 0)
		base = 1 << 8
	}
	return dst[:at.Rows]
}

// codesAt returns the codes of a stretch, and after them any others up to a multiple of 64.
func codesAt[C Code](buffer, codes []C, at Stretch) []C {
	codes = codes[at.first:]
	if at.held != nil {
		choose(buffer, codes, at)
		codes = buffer
	}
	return codes[:PaddedRows(at.Rows)]
}

// AppendDigits sets the first count numbers to number × base + digit + offset, and may change the later ones.
func AppendDigits(numbers, digits *[StretchRows]uint32, count int, base, offset uint32) {
	appendDigits(numbers, digits[:PaddedRows(count)], base, offset)
}

// FirstPositions returns the positions [0, n), which must not be changed.
func FirstPositions(n int) []uint16 { return everyPosition[:n] }
