package rowexec

import (
	"math/bits"
	"slices"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/kernel"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// blockRange is the blocks [from, to) of a segment.
type blockRange struct {
	storage.Part
	from, to int
	// serial numbers the segment within the scan.
	serial uint64
}

// splitTable cuts a table into parts of at least half of pipeline.PartRows, so that a small table is one
// part however many segments it has.
func splitTable(table *storage.Table, nullKeysOnly bool) [][]blockRange {
	groups := table.Groups()
	if nullKeysOnly {
		groups = groups[len(groups)-int(sqltype.BoolInt(slices.Contains(groups, storage.NoGroup))):]
	}
	const enough = pipeline.PartRows / 2
	var parts [][]blockRange
	var serial uint64
	rows := enough
	for _, group := range groups {
		for _, part := range table.Parts(group) {
			serial++
			blocks := part.Segment.Blocks()
			blockRows := part.Segment.Rows()/max(blocks, 1) + 1
			stride := enough/blockRows + 1
			for from := 0; from < blocks; from += stride {
				if rows >= enough {
					parts, rows = append(parts, nil), 0
				}
				to := min(from+stride, blocks)
				parts[len(parts)-1] = append(parts[len(parts)-1], blockRange{part, from, to, serial})
				rows += (to - from) * blockRows
			}
		}
	}
	return parts
}

// positionReader lists the positions of the live rows of a part, a batch at a time.
type positionReader struct {
	ranges []blockRange
	sample *sample
	// current is what is left of the range being read, and pending the positions already taken from it.
	current         blockRange
	pending, buffer []uint32
}

func (p *positionReader) start(ranges []blockRange, sample *sample) {
	*p = positionReader{ranges: ranges, sample: sample, buffer: p.buffer}
}

// next returns some positions, which the caller may overwrite, and their segment, which is nil at the end.
func (p *positionReader) next() (*storage.Segment, []uint32, error) {
	for len(p.pending) == 0 {
		if p.current.from == p.current.to {
			if len(p.ranges) == 0 {
				return nil, nil, nil
			}
			p.current, p.ranges = p.ranges[0], p.ranges[1:]
		}
		if err := p.fill(); err != nil {
			return nil, nil, err
		}
	}
	count := min(len(p.pending), sqltype.BatchRows)
	positions := p.pending[:count]
	p.pending = p.pending[count:]
	return p.current.Segment, positions, nil
}

// fill takes blocks from the current range until it has a batch's worth of positions.
func (p *positionReader) fill() error {
	present, err := p.current.Segment.Present()
	if err != nil {
		return err
	}
	positions := slices.Grow(p.buffer[:0], min(present.Count(), kernel.BlockBits))
	for ; p.current.from < p.current.to && len(positions) < sqltype.BatchRows; p.current.from++ {
		positions = appendPositions(positions, present.Block(p.current.from), uint32(p.current.from)<<kernel.BlockShift)
	}
	p.buffer = positions
	if deleted := p.current.Deleted; deleted != nil {
		positions = slices.DeleteFunc(positions, func(position uint32) bool { return contains(deleted, position) })
	}
	if p.sample != nil {
		positions = slices.DeleteFunc(positions, func(position uint32) bool {
			return !p.sample.has(p.current.serial, position)
		})
	}
	p.pending = positions
	return nil
}

func appendPositions(positions []uint32, block storage.Container, base uint32) []uint32 {
	if block.Dense.Words == nil {
		for _, position := range block.Sparse {
			positions = append(positions, base+uint32(position))
		}
		return positions
	}
	if block.Dense == kernel.None {
		return positions
	}
	flip := block.Dense.Flip()
	for _, word := range block.Dense.Words {
		for word ^= flip; word != 0; word &= word - 1 {
			positions = append(positions, base+uint32(bits.TrailingZeros64(word)))
		}
		base += 64
	}
	return positions
}

func contains(bitmap *storage.Bitmap, position uint32) bool {
	block := bitmap.Block(int(position >> kernel.BlockShift))
	if block.Dense.Words != nil {
		return block.Dense.Has(uint16(position))
	}
	_, found := slices.BinarySearch(block.Sparse, uint16(position))
	return found
}
