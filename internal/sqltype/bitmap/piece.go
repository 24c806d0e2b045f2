package bitmap

import (
	"sync"

	"pgvenn/internal/kernel"
)

// shortLists is the length of two lists together up to which merging them beats turning one into bits.
const shortLists = 128

// piece is one block of a formula while it is evaluated: bits if dense has words, and otherwise a list.
type piece struct {
	dense kernel.Operand
	list  []uint16
	// source is the container that the piece equals, if it is known to.
	source *container
	// writable is set if dense's words are the scratch's, and nothing else reads them.
	writable bool
}

func (p piece) isList() bool  { return p.dense.Words == nil }
func (p piece) isEmpty() bool { return p.isList() && len(p.list) == 0 }

func (p piece) count() int {
	switch {
	case p.source != nil:
		return int(p.source.count)
	case p.isList():
		return len(p.list)
	}
	return kernel.AndCount(p.dense, kernel.All, kernel.All)
}

// scratch holds the temporaries of one block, so that evaluating allocates nothing.
type scratch struct {
	blocks []*kernel.Block
	used   int
	lows   *kernel.PositionList
	// sawRuns is set once a run container has been read for this block.
	sawRuns bool
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) reset() { s.used, s.sawRuns = 0, false }

func (s *scratch) close() {
	s.reset()
	scratches.Put(s)
}

// block returns a block with any contents, which lasts until the next reset.
func (s *scratch) block() *kernel.Block {
	if s.used == len(s.blocks) {
		s.blocks = append(s.blocks, new(kernel.Block))
	}
	s.used++
	return s.blocks[s.used-1]
}

// positions lists some bits. The next call reuses the list.
func (s *scratch) positions(o kernel.Operand) []uint16 {
	if s.lows == nil {
		s.lows = new(kernel.PositionList)
	}
	return s.lows[:kernel.Positions(s.lows, o)]
}

func (s *scratch) load(c *container) piece {
	if c.isList() {
		return piece{list: c.data, source: c}
	}
	s.sawRuns = s.sawRuns || c.isRuns
	return piece{dense: c.operand(s.block), source: c}
}

func (s *scratch) dense(p piece) kernel.Operand {
	if !p.isList() {
		return p.dense
	}
	words := s.block()
	clear(words[:])
	insert(words, p.list)
	return kernel.Operand{Words: words}
}

// writable returns a piece's bits in words that may be changed.
func (s *scratch) writable(p piece) kernel.Operand {
	if p.isList() || p.writable {
		return s.dense(p)
	}
	words := s.block()
	*words = *p.dense.Words
	return kernel.Operand{Words: words, Negated: p.dense.Negated}
}

func (s *scratch) apply(op Op, a, b piece) piece {
	switch {
	case b.isEmpty() && op != And, a.isEmpty() && (op == And || op == AndNot):
		return a
	case a.isEmpty(), b.isEmpty():
		return b
	case a.isList() && b.isList() && len(a.list)+len(b.list) <= shortLists:
		return piece{list: merge(listOf(s.block())[:0], op, a.list, b.list)}
	case op == AndNot:
		return s.and(a, s.dense(b).Not())
	}
	// The other operators commute. From here a is the larger.
	if a.isList() && (!b.isList() || len(a.list) < len(b.list)) || b.dense == kernel.All {
		a, b = b, a
	}
	switch op {
	case And:
		return s.and(b, s.dense(a))
	case Or:
		return s.or(a, b)
	default:
		return s.xor(a, b)
	}
}

func (s *scratch) and(a piece, mask kernel.Operand) piece {
	switch {
	case mask == kernel.All:
		return a
	case mask == kernel.None:
		return piece{}
	case a.isList():
		kept, n, flip := listOf(s.block()), 0, mask.Flip()
		for _, low := range a.list {
			kept[n] = low
			n += int((mask.Words[low/64] ^ flip) >> (low % 64) & 1)
		}
		return piece{list: kept[:n]}
	}
	words := a.dense.Words
	if !a.writable {
		words = s.block()
	}
	if !kernel.And(words, a.dense, mask, kernel.All) {
		return piece{}
	}
	return piece{dense: kernel.Operand{Words: words}, writable: true}
}

func (s *scratch) or(a, b piece) piece {
	if a.dense == kernel.All {
		return a
	}
	if !b.isList() {
		outside := s.and(piece{dense: a.dense.Not(), writable: a.writable}, b.dense.Not())
		if outside.isEmpty() {
			return piece{dense: kernel.All}
		}
		outside.dense = outside.dense.Not()
		return outside
	}
	union := s.writable(a)
	if union.Negated {
		for _, low := range b.list {
			union.Words[low/64] &^= 1 << (low % 64)
		}
	} else {
		insert(union.Words, b.list)
	}
	return piece{dense: union, writable: true}
}

func (s *scratch) xor(a, b piece) piece {
	result := s.writable(a)
	for _, low := range b.list {
		result.Words[low/64] ^= 1 << (low % 64)
	}
	if !b.isList() {
		for i := range result.Words {
			result.Words[i] ^= b.dense.Words[i]
		}
		result.Negated = result.Negated != b.dense.Negated
	}
	return piece{dense: result, writable: true}
}

// count is apply(op, a, b).count(), but writes no bits.
func (s *scratch) count(op Op, a, b piece) int {
	if op == And && !a.isList() && !b.isList() {
		return kernel.AndCount(a.dense, b.dense, kernel.All)
	}
	if op == And {
		return s.apply(And, a, b).count()
	}
	// Intersecting may overwrite a piece, so the two are counted first.
	left, right := a.count(), b.count()
	shared := s.count(And, a, b)
	switch op {
	case Or:
		return left + right - shared
	case Xor:
		return left + right - 2*shared
	default:
		return left - shared
	}
}

// merge appends the result of an operator on two ascending lists.
func merge[T uint16 | uint64](dst []T, op Op, a, b []T) []T {
	keepA, keepB, keepBoth := op != And, op == Or || op == Xor, op == And || op == Or
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		x, y := a[i], b[j]
		if x < y && keepA || x > y && keepB || x == y && keepBoth {
			dst = append(dst, min(x, y))
		}
		if x <= y {
			i++
		}
		if y <= x {
			j++
		}
	}
	if keepA {
		dst = append(dst, a[i:]...)
	}
	if keepB {
		dst = append(dst, b[j:]...)
	}
	return dst
}
