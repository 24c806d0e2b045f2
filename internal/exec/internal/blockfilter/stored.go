package blockfilter

import (
	"pgvenn/internal/kernel"
	"pgvenn/storage/segment"
)

type stored struct {
	bitmap  *segment.Bitmap
	negated bool
	// value is set if the bitmap is that of one value of a tag.
	value segment.TagValues
}

// Stored returns the members of a stored bitmap. A nil bitmap has none.
func Stored(bitmap *segment.Bitmap) Filter {
	if bitmap == nil || bitmap.Count() == 0 {
		return Nothing
	}
	if bitmap == segment.WholeGroup {
		return Everything
	}
	return &stored{bitmap: bitmap}
}

// IsStored reports whether a filter is just the members of a bitmap.
func IsStored(filter Filter, bitmap *segment.Bitmap) bool {
	s, ok := filter.(*stored)
	return ok && s.bitmap == bitmap && !s.negated
}

func (*stored) Cost() Cost { return Free }

func (s *stored) Narrow(m *Mask) error {
	m.AndStored(s.bitmap, s.negated)
	if s.value != (segment.TagValues{}) {
		m.within.add(s)
	}
	return nil
}

// Union returns the members of any of some bitmaps.
func Union(bitmaps []*segment.Bitmap) Filter {
	switch len(bitmaps) {
	case 0:
		return Nothing
	case 1:
		return Stored(bitmaps[0])
	}
	return Not(&outsideAll{bitmaps: bitmaps})
}

// outsideAll is the complement of a union. That is a conjunction, so its bitmaps can join the mask by reference.
type outsideAll struct{ bitmaps []*segment.Bitmap }

func (o *outsideAll) Cost() Cost {
	const maxFreeBitmaps = 3
	if len(o.bitmaps) > maxFreeBitmaps {
		return Scan
	}
	return Free
}

func (o *outsideAll) Narrow(m *Mask) error {
	var scattered *kernel.Block
	for _, bitmap := range o.bitmaps {
		if m.empty {
			return nil
		}
		dense, sparse := m.scratch.read(bitmap, m.block)
		if dense.Words != nil {
			m.And(dense.Not())
			continue
		}
		if scattered == nil {
			scattered = m.scratch.Cleared()
		}
		for _, position := range sparse {
			Insert(scattered, position)
		}
	}
	if scattered != nil {
		m.And(kernel.Operand{Words: scattered, Negated: true})
	}
	return nil
}

type span struct{ from, to int }

// Span returns the positions [from, to).
func Span(from, to int) Filter { return span{from, to} }

func (span) Cost() Cost { return Free }

func (s span) Narrow(m *Mask) error {
	start := m.block << kernel.BlockShift
	from := max(s.from-start, 0)
	to := min(s.to-start, kernel.BlockBits)
	switch {
	case from >= to:
		m.empty = true
	case to-from < kernel.BlockBits:
		block := m.scratch.Cleared()
		Fill(block, from, to)
		m.And(kernel.Operand{Words: block})
	}
	return nil
}
