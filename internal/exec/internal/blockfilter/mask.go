package blockfilter

import (
	"pgvenn/internal/container"
	"pgvenn/internal/kernel"
	"pgvenn/storage/segment"
)

// Mask is a selection: the positions of one block that have passed so far. It is a conjunction that is computed only
// when it has to be. It is valid until its scratch is released to a mark from before it was made.
type Mask struct {
	scratch *Scratch
	block   int
	// The mask is the AND of the first few operands, which pending counts, and of the list sparse if that is not nil.
	// If excluded is not 0, the first so many operands stand for the complement of their AND.
	operands          [kernel.MaxOperands]kernel.Operand
	pending, excluded int
	sparse            []uint16
	empty             bool
	within            knownValues
	// own is a temporary that nothing else refers to, and so may be overwritten.
	own *kernel.Block
}

// Block returns the number of the mask's block.
func (m *Mask) Block() int { return m.block }

// Scratch returns where the mask keeps its temporaries.
func (m *Mask) Scratch() *Scratch { return m.scratch }

// KnownEmpty reports whether the mask has been found empty. It does no work, so false proves nothing.
func (m *Mask) KnownEmpty() bool { return m.empty }

// And keeps the positions in o, whose words must not change while the mask lives.
func (m *Mask) And(o kernel.Operand) {
	switch {
	case o == kernel.None:
		m.empty = true
	case o == kernel.All || m.empty:
	default:
		if m.pending == kernel.MaxOperands {
			m.fold()
		}
		m.operands[m.pending] = o
		m.pending++
	}
}

// andNot keeps the positions outside another mask, which must not be used again. If it can, it takes over that mask's
// operands, so that one pass reads them all.
func (m *Mask) andNot(other *Mask) {
	isPlain := !other.empty && other.sparse == nil && other.excluded == 0
	if !isPlain || other.pending < 2 || m.excluded > 0 || m.pending+other.pending > kernel.MaxOperands {
		m.And(other.Operand().Not())
		return
	}
	copy(m.operands[other.pending:], m.operands[:m.pending])
	copy(m.operands[:], other.operands[:other.pending])
	m.pending += other.pending
	m.excluded = other.pending
}

// AndStored keeps the positions in a stored bitmap, or those outside it.
func (m *Mask) AndStored(bitmap *segment.Bitmap, negated bool) {
	dense, sparse := m.scratch.read(bitmap, m.block)
	if dense.Words == nil {
		if !negated && m.sparse == nil {
			m.sparse = sparse
			m.empty = m.empty || len(sparse) == 0
			return
		}
		dense = m.scratch.Expand(sparse)
	}
	if negated {
		dense = dense.Not()
	}
	m.And(dense)
}

// AndRuns keeps the positions in some runs. The mask must lie within their span.
func (m *Mask) AndRuns(runs *kernel.ChosenRuns) {
	words := m.scratch.Temporary()
	runs.Unpack(words)
	m.And(kernel.Operand{Words: words})
}

// Operand computes the mask. The result does not change when the mask is narrowed further.
func (m *Mask) Operand() kernel.Operand {
	if !m.empty && (m.pending > 1 || m.sparse != nil) {
		m.fold()
	}
	m.own = nil
	switch {
	case m.empty:
		return kernel.None
	case m.pending == 0:
		return kernel.All
	}
	return m.operands[0]
}

// Mark returns a point to which the scratch can be released without harm to the mask. It computes the mask first, since
// that may take a temporary.
func (m *Mask) Mark() Mark {
	m.Operand()
	return m.scratch.Mark()
}

// Replace sets the mask to the output of a kernel, which is given the mask so far. The kernel reports whether it set
// any bit.
func (m *Mask) Replace(fill func(dst *kernel.Block, mask kernel.Operand) bool) {
	if mask := m.Operand(); mask != kernel.None {
		m.own = m.scratch.Temporary()
		m.setToOwn(fill(m.own, mask))
	}
}

// Fork returns a mask with the same positions, to be narrowed on its own.
func (m *Mask) Fork() *Mask {
	fork := m.scratch.Mask(m.block)
	fork.And(m.Operand())
	fork.within = m.within
	return fork
}

// Count returns the number of positions.
func (m *Mask) Count() int {
	switch rarest := m.within.rarest; {
	case m.empty:
		return 0
	case m.sparse != nil:
		return m.countSparse()
	case m.pending == 0:
		return kernel.BlockBits
	case m.pending == 1 && rarest != nil && m.operands[0] == kernel.Operand{Words: rarest.bitmap.Words(m.block)}:
		return rarest.bitmap.CountIn(m.block)
	}
	return kernel.AndManyCount(m.operands[:m.pending], m.excluded)
}

// Positions returns the positions in order. They are valid until the next call of Positions on the same scratch.
func (m *Mask) Positions() []uint16 {
	if !m.empty && m.sparse != nil && m.pending == 0 {
		list := m.scratch.positionList()
		return list[:copy(list[:], m.sparse)]
	}
	mask := m.Operand()
	if mask == kernel.None {
		return nil
	}
	list := m.scratch.positionList()
	return list[:kernel.Positions(list, mask)]
}

// fold computes the conjunction, which leaves a single operand.
func (m *Mask) fold() {
	if m.sparse != nil {
		m.foldSparse()
		return
	}
	if m.own == nil {
		m.own = m.scratch.Temporary()
	}
	m.setToOwn(kernel.AndMany(m.own, m.operands[:m.pending], m.excluded))
}

// foldSparse is fold for a mask with a list of positions. It reads the operands only at those positions.
func (m *Mask) foldSparse() {
	dst := m.scratch.Cleared()
	seen := uint64(0)
	for _, position := range m.sparse {
		bit := m.wordAt(position) & (1 << (position % 64))
		dst[position/64] |= bit
		seen |= bit
	}
	m.own = dst
	m.sparse = nil
	m.setToOwn(seen != 0)
}

// countSparse is Count for a mask with a list of positions. Its loops have no branch, so that their cache misses
// overlap.
func (m *Mask) countSparse() int {
	var count uint64
	switch m.pending {
	case 0:
		return len(m.sparse)
	case 1:
		flip := m.operands[0].Flip()
		words := m.operands[0].Words
		for _, position := range m.sparse {
			count += (words[position/64] ^ flip) >> (position % 64) & 1
		}
	default:
		for _, position := range m.sparse {
			count += m.wordAt(position) >> (position % 64) & 1
		}
	}
	return int(count)
}

// setToOwn makes the mask equal to its own block, which has just been computed. some tells whether that has any bit
// set.
func (m *Mask) setToOwn(some bool) {
	m.operands[0] = kernel.Operand{Words: m.own}
	m.pending = 1
	m.excluded = 0
	m.empty = !some
}

// wordAt returns the word of the operands' conjunction that holds a position.
func (m *Mask) wordAt(position uint16) uint64 {
	word := ^uint64(0)
	for i, o := range m.operands[:m.pending] {
		word &= o.Words[position/64] ^ o.Flip()
		if i+1 == m.excluded {
			word = ^word
		}
	}
	return word
}

// Insert sets a position of a block.
func Insert(block *kernel.Block, position uint16) { block[position/64] |= 1 << (position % 64) }

// Words returns the words of an operand, in a temporary if it is a complement.
func (s *Scratch) Words(o kernel.Operand) *kernel.Block {
	if !o.Negated {
		return o.Words
	}
	words := s.Temporary()
	kernel.And(words, o, kernel.All, kernel.All)
	return words
}

// Fill sets the positions [from, to) of a block. There may be none.
func Fill(block *kernel.Block, from, to int) {
	if from < to {
		container.Fill(block, from, to-1)
	}
}
