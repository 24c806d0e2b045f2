package segment

import (
	"pgvenn/internal/kernel"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
)

// maxStripRows is the most rows of a block for which a value gets a strip. That admits the two halves of an even tag.
const maxStripRows = kernel.BlockBits * 9 / 16

// Partition is a copy of a column's numbers, as a Decoder gives them, in the order of another column's values. That
// column, the tag, has a bitmap for each value, and is usually in another table.
//
// An audience that fixes a tag is scattered over every cache line of the column, so a histogram or a sum of it reads
// the whole column. In the partition, it lies within the strips of one value.
//
//	position   0   1   2   3   4   5
//	plan       a   b   c   a   c   a       the strip of a:   10  40  60
//	spend     10  20  30  40  50  60       the strip of b:   20
//	                                       the strip of c:   30  50
//
// A partition by two tags has strips for each pair of their values.
type Partition struct {
	// strips is indexed by the first tag's value, then by the second's, and then by the block.
	strips []kernel.Strip
	// secondValues is 1 if there is no second tag.
	secondValues, blocks int
}

// Strip returns the numbers of the positions in a block that have some values of the partition's tags. It has no rows
// if there is none. The caller sets Held, since the partition does not keep the tags' bitmaps alive.
func (p *Partition) Strip(values TagValues, block int) kernel.Strip {
	if block >= p.blocks {
		return kernel.Strip{}
	}
	return p.strips[(values.first*p.secondValues+values.second)*p.blocks+block]
}

// StripRows returns the number of members in a block if they are worth a strip, and otherwise 0. Fewer are as quickly
// read where they lie, and more leave too little out.
func (b *Bitmap) StripRows(block int) int {
	count := b.CountIn(block)
	if count < minBitset || count > maxStripRows {
		return 0
	}
	return count
}

// PairIsWorthStrip reports whether the common members of two bitmaps in a block are likely to be worth a strip. They
// are known to number at least atLeast.
func PairIsWorthStrip(a, b *Bitmap, block, atLeast int) bool {
	ifIndependent := a.StripRows(block) * b.StripRows(block) / kernel.BlockBits
	return ifIndependent > 0 && max(ifIndependent, atLeast) >= minBitset
}

// stripPositions gives the positions of a partition's strips.
type stripPositions struct {
	// first and second hold the bitmaps of the tags' values. second is nil if there is one tag.
	first, second []*Bitmap
	common        kernel.Block
}

func (s *stripPositions) secondValues() int { return max(len(s.second), 1) }

// of returns the positions of one strip and their number, which is 0 if they are not worth a strip. They are valid until
// the next call.
func (s *stripPositions) of(combination, block int) (held *kernel.Block, rows int) {
	first := s.first[combination/s.secondValues()]
	inFirst, _ := first.Block(block)
	if s.second == nil {
		return inFirst.Words, first.StripRows(block)
	}
	second := s.second[combination%s.secondValues()]
	if first.StripRows(block) == 0 || second.StripRows(block) == 0 {
		return nil, 0
	}
	inSecond, _ := second.Block(block)
	rows = kernel.AndCount(inFirst, inSecond, kernel.All)
	if rows < minBitset {
		return nil, 0
	}
	kernel.And(&s.common, inFirst, inSecond, kernel.All)
	return &s.common, rows
}

func newPartition(source numberSource, extents []extent, positions *stripPositions) (p *Partition, bytes int) {
	combinations := len(positions.first) * positions.secondValues()
	p = &Partition{strips: make([]kernel.Strip, combinations*len(extents)), secondValues: positions.secondValues(), blocks: len(extents)}
	for i := range p.strips {
		block := i % p.blocks
		if extents[block].words > 0 {
			_, p.strips[i].Rows = positions.of(i/p.blocks, block)
		}
	}
	planes := make([]kernel.Plane, source.planeCount())
	var spare []kernel.Block
	reader := new(kernel.StripReader)
	for block, e := range extents {
		if e.words == 0 {
			continue
		}
		whole := source.read(block, planes, &spare).Strip()
		if bytes == 0 {
			bytes = p.allocate(whole)
		}
		for combination := range combinations {
			strip := p.strips[combination*p.blocks+block]
			if strip.Rows > 0 {
				strip.Held, _ = positions.of(combination, block)
				whole.CopyTo(strip, reader)
			}
		}
	}
	return p, bytes
}

// allocate gives the strips their arrays, end to end, for numbers as wide as those of a whole block. It returns the
// memory that the partition then takes.
func (p *Partition) allocate(whole kernel.Strip) (bytes int) {
	const stripBytes = 64
	rowBytes := whole.Bytes() / whole.Rows
	for _, strip := range p.strips {
		bytes += rowBytes * kernel.PaddedRows(strip.Rows)
	}
	memory := chunk.ForStreaming(bytes)
	for i := range p.strips {
		strip := &p.strips[i]
		arrays := memory[:rowBytes*kernel.PaddedRows(strip.Rows)]
		memory = memory[len(arrays):]
		if whole.Planes == nil {
			strip.Wide = codec.WordsOf[uint16](arrays)
		} else {
			strip.Planes = arrays
		}
	}
	return bytes + stripBytes*len(p.strips)
}
