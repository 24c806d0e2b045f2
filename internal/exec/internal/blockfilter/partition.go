package blockfilter

import (
	"pgvenn/internal/kernel"
	"pgvenn/storage/segment"
)

// minPartitionedRows is the fewest positions of a mask for which a strip is read. Fewer touch so few cache lines of the
// column that it is no slower.
const minPartitionedRows = 512

// Value is Stored for the bitmap of one value of a column. A mask that it narrows remembers that value, and columns can
// then be read through their partitions by that column.
func Value(column *segment.Column, value int) (Filter, error) {
	bitmap, err := column.ValueBitmaps().Bitmap(value)
	filter := Stored(bitmap)
	if s, ok := filter.(*stored); ok {
		s.value = segment.ValueOfTag(column, value)
	}
	return filter, err
}

// knownValues is the two rarest values, of different tags, that all the positions of a mask are known to have. Those
// that are not known are nil.
type knownValues struct{ rarest, next *stored }

func (k *knownValues) add(s *stored) {
	switch {
	case k.rarest == nil:
		k.rarest = s
	case s.isOfTag(k.rarest) || k.next != nil && s.isOfTag(k.next):
	case s.bitmap.Count() < k.rarest.bitmap.Count():
		k.next = k.rarest
		k.rarest = s
	case k.next == nil || s.bitmap.Count() < k.next.bitmap.Count():
		k.next = s
	}
}

func (s *stored) isOfTag(other *stored) bool { return s.value.Tags == other.value.Tags }

// PartitionReader reads a column of one segment through its partitions.
type PartitionReader struct {
	Column        *segment.Column
	byOne, byPair askedPartition
}

// askedPartition is the result of asking for the partition by some tags. They are asked for once, so that the column
// counts queries and not blocks.
type askedPartition struct {
	tags      segment.Tags
	partition *segment.Partition
}

func (a *askedPartition) strip(column *segment.Column, values segment.TagValues, block int) (_ kernel.Strip, err error) {
	if a.tags != values.Tags {
		a.tags = values.Tags
		a.partition, err = column.PartitionBy(a.tags)
	}
	if a.partition == nil {
		return kernel.Strip{}, err
	}
	return a.partition.Strip(values, block), nil
}

func (r *PartitionReader) serves(m *Mask, count int) bool {
	return r != nil && m.within.rarest != nil && count >= minPartitionedRows && kernel.ReadsStripsFast()
}

// Strip returns a strip of the column that holds all the positions of a mask, which has count of them. The strip has
// no rows if there is none, or if the reader is nil. The strips of several columns hold the same positions.
func (r *PartitionReader) Strip(m *Mask, count int) (kernel.Strip, error) {
	rarest := m.within.rarest
	if !r.serves(m, count) || rarest.bitmap.StripRows(m.block) == 0 {
		return kernel.Strip{}, nil
	}
	strip, err := r.byOne.strip(r.Column, rarest.value, m.block)
	held, _ := rarest.bitmap.Block(m.block)
	strip.Held = held.Words
	return strip, err
}

// ShortestStrip is Strip for a column that is read alone. It prefers a partition by two tags.
func (r *PartitionReader) ShortestStrip(m *Mask, count int) (kernel.Strip, error) {
	rarest := m.within.rarest
	next := m.within.next
	if !r.serves(m, count) || next == nil || !segment.PairIsWorthStrip(rarest.bitmap, next.bitmap, m.block, count) {
		return r.Strip(m, count)
	}
	strip, err := r.byPair.strip(r.Column, rarest.value.And(next.value), m.block)
	switch {
	case err != nil:
		return strip, err
	case strip.Rows == 0:
		return r.Strip(m, count)
	case strip.Rows == count:
		strip.Held = m.Choice(count).Words
	default:
		inRarest, _ := rarest.bitmap.Block(m.block)
		inNext, _ := next.bitmap.Block(m.block)
		strip.Held = m.scratch.Temporary()
		kernel.And(strip.Held, inRarest, inNext, kernel.All)
	}
	return strip, nil
}

// Choice returns the mask's count positions, for reading a strip that holds them all.
func (m *Mask) Choice(count int) kernel.Choice {
	return kernel.Choice{Words: m.scratch.Words(m.Operand()), Count: count}
}

// StripReader returns memory for reading strips.
func (s *Scratch) StripReader() *kernel.StripReader {
	if s.strips == nil {
		s.strips = new(kernel.StripReader)
	}
	return s.strips
}

// Pack returns the bits that an operand has at some positions, moved together. The words past the last are arbitrary.
func (s *Scratch) Pack(bits, positions kernel.Operand) kernel.Operand {
	if s.packed == nil {
		s.packed = new(kernel.Packed)
	}
	s.packed.Reset()
	s.packed.Pack(s.Words(bits)[:], s.Words(positions)[:])
	packed := s.Temporary()
	copy(packed[:], s.packed.Words())
	return kernel.Operand{Words: packed}
}
