package setagg

import (
	"math/bits"

	"pgvenn/internal/exec/internal/blockfilter"
	"pgvenn/internal/kernel"
	"pgvenn/storage/segment"
)

// maxPartitionedTallies is the most tallies of a grid that reads partitions. Each has its own mask to move into a strip,
// while a column that is read where it lies stays in the CPU's cache from one tally to the next.
const maxPartitionedTallies = 8

// fillsBytes reports whether some slices can be read as whole bytes, and then take at most half as much again.
func fillsBytes(s *segment.Slices) bool {
	width := bits.Len64(uint64(s.Max - s.Min))
	planes := (width + 7) / 8
	return planes > 0 && planes <= segment.MaxPlanes && 2*8*planes <= 3*width
}

// stripOf returns the strip of a cell's column that holds the users of a mask, and their number. The strip has no rows
// if the column must be read where it lies.
func (c *bitmapAggregator) stripOf(m *blockfilter.Mask, of *cell) (strip kernel.Strip, count int, err error) {
	if m.Operand() == kernel.None || len(c.tallies) > maxPartitionedTallies {
		return kernel.Strip{}, 0, nil
	}
	count = m.Count()
	strip, err = of.partitions.ShortestStrip(m, count)
	return strip, count, err
}

// countCodes counts a mask's users by the codes of a cell.
func (c *bitmapAggregator) countCodes(t *tally, m *blockfilter.Mask, of *cell) error {
	strip, count, err := c.stripOf(m, of)
	if strip.Rows > 0 {
		m.Scratch().BytesRead += int64(strip.Bytes())
		strip.Tally(c.histogram(t, of), m.Scratch().StripReader(), m.Choice(count))
	} else {
		m.CountCodes(c.histogram(t, of), of.codes)
	}
	return err
}

// sumSlices adds up the values that a mask's users have in the slices of a term.
func (c *bitmapAggregator) sumSlices(t *tally, m *blockfilter.Mask, of *term) error {
	strip, count, err := c.stripOf(m, &of.cell)
	if strip.Rows == 0 {
		t.addSlices(m, of)
		return err
	}
	slices := of.slices.Blocks[m.Block()]
	if t.bitCounts == nil {
		t.bitCounts = make([]uint64, len(slices))
	}
	// A last plane that holds only a bit or two of each number may be far larger than the slices of those bits.
	planes := len(slices) / 8
	if rest := slices[8*planes:]; planes > 0 && 2*len(rest)*kernel.BlockBytes < strip.Rows {
		kernel.CountEach(t.bitCounts[8*planes:], m.Operand(), rest)
		strip = strip.LowPlanes(planes)
		m.Scratch().BytesRead += int64(len(rest) * kernel.BlockBytes)
	}
	m.Scratch().BytesRead += int64(strip.Bytes())
	strip.AddSums(t.bitCounts, m.Choice(count))
	t.count += int64(count)
	return nil
}
