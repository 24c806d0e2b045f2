package segment

import (
	"math/rand/v2"
	"slices"
	"testing"

	"pgvenn/internal/catalog"
	"pgvenn/internal/kernel"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/object/objecttest"
)

func slicesOf(values []uint64) *Slices {
	s := &Slices{Max: int64(slices.Max(values))}
	for block := range slices.Chunk(values, kernel.BlockBits) {
		bitsets := make([]kernel.Block, s.width())
		for position, value := range block {
			for bit := range bitsets {
				bitsets[bit][position/64] |= value >> bit & 1 << (position % 64)
			}
		}
		s.Blocks = append(s.Blocks, bitsets)
	}
	return s
}

func TestRangeBinsFindEveryRange(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for name, draw := range map[string]func() uint64{
		"even":     func() uint64 { return r.Uint64N(100_000) },
		"few":      func() uint64 { return 200 * r.Uint64N(3) },
		"widest":   func() uint64 { return r.Uint64N(1 << maxBinnedWidth) },
		"skewed":   func() uint64 { return r.Uint64N(1 << r.IntN(40)) },
		"clumps":   func() uint64 { return r.Uint64N(40)<<35 + r.Uint64N(50) },
		"one high": func() uint64 { return 1 << 30 >> r.IntN(2) >> (31 * min(r.IntN(50_000), 1)) },
	} {
		// The second block is not full.
		values := make([]uint64, 2*kernel.BlockBits)
		for i := range values[:kernel.BlockBits+9000] {
			values[i] = draw()
		}
		s := slicesOf(values)
		bins, _ := newRangeBins(s)
		bound := func() uint64 {
			near := values[r.IntN(kernel.BlockBits)]
			return []uint64{0, uint64(s.Max), near, min(near+1, uint64(s.Max)), max(near, 1) - 1, r.Uint64N(uint64(s.Max) + 1)}[r.IntN(6)]
		}
		for range 40 {
			a, b := bound(), bound()
			lo, hi := min(a, b), max(a, b)
			for block, ranks := range bins.Find(s, lo, hi) {
				var got kernel.Block
				bins.Select(&got, block, ranks)
				for position, value := range values[block*kernel.BlockBits:][:kernel.BlockBits] {
					if (kernel.Operand{Words: &got}).Has(uint16(position)) != (lo <= value && value <= hi) {
						t.Fatalf("%s: wrong about %d in [%d, %d]", name, value, lo, hi)
					}
				}
			}
		}
	}
}

// segmentInFile returns a segment whose columns after the row's number are tags with so many values. The row's number
// is in bit slices.
func segmentInFile(t *testing.T, tags ...int) (*Segment, *chunk.Cache) {
	objects := objecttest.NewMemory()
	cache := must(chunk.NewCache(objects, 64<<20))
	t.Cleanup(cache.Close)
	var shapes []columnShape
	for _, distinct := range tags {
		shapes = append(shapes, columnShape{series: integers, distinct: distinct, nullShare: 0.1})
	}
	m := newModel(cache, rand.New(rand.NewPCG(1, 0)), true, shapes...)
	users := make([]uint32, 40_000)
	for i := range users {
		users[i] = uint32(2 * i)
	}
	s := m.build(m.newRows(users))
	packer := chunk.NewPacker(objects, func() string { return "data/1" })
	if err := packer.Add(s.blob); err != nil || packer.Flush() != nil {
		t.Fatal("cannot write the segment", err)
	}
	return s, cache
}

func tagOf(s *Segment, i int) *Column { return s.Column(keyColumn + 2 + catalog.ColumnID(i)) }

// whenDue asks for a hot form until it is due, and checks that it is not made sooner.
func whenDue[T any](t *testing.T, ask func() (*T, error)) *T {
	t.Helper()
	for range usesBeforeHotForm - 1 {
		if must(ask()) != nil {
			t.Fatal("the form was made too soon")
		}
	}
	return must(ask())
}

func TestCumulativeBitmapsUniteTheLesserValues(t *testing.T) {
	s, _ := segmentInFile(t, 20)
	tag := tagOf(s, 0).ValueBitmaps()
	cumulative := whenDue(t, tag.Cumulative)
	var want []uint32
	for n := range 21 {
		if !slices.Equal(cumulative.Below(n).Members(), want) {
			t.Fatalf("wrong positions for the first %d values", n)
		}
		if n < 20 {
			want = append(want, must(tag.Bitmap(n)).Members()...)
			slices.Sort(want)
		}
	}
}

func TestComplementsHoldTheOtherValues(t *testing.T) {
	s, _ := segmentInFile(t, 5)
	tag := tagOf(s, 0).ValueBitmaps()
	complements := whenDue(t, tag.Complements)
	for excluded := range 5 {
		var want []uint32
		for value := range 5 {
			if value != excluded {
				want = append(want, must(tag.Bitmap(value)).Members()...)
			}
		}
		slices.Sort(want)
		if !slices.Equal(complements.Without(excluded).Members(), want) {
			t.Fatalf("wrong positions without value %d", excluded)
		}
	}
}

// checkStrip checks that the first block's strip for some values has the row numbers of the positions in held, unless
// those are few.
func checkStrip(t *testing.T, partition *Partition, values TagValues, held *kernel.Block) {
	t.Helper()
	var got, want []uint32
	for position := range kernel.BlockBits {
		if (kernel.Operand{Words: held}).Has(uint16(position)) {
			want = append(want, uint32(position/2))
		}
	}
	if len(want) < minBitset {
		want = nil
	}
	strip := partition.Strip(values, 0)
	strip.Held = held
	for at := range strip.Stretches(kernel.Choice{Words: held, Count: strip.Rows}) {
		got = append(got, new(kernel.StripReader).Read(new([kernel.StretchRows]uint32), strip, at)...)
	}
	if !slices.Equal(got, want) {
		t.Errorf("wrong numbers for the values %d and %d", values.first, values.second)
	}
}

func firstBlockOf(tag *Column, value int) kernel.Operand {
	block, _ := must(tag.ValueBitmaps().Bitmap(value)).Block(0)
	return block
}

func TestPartitionHoldsTheNumbersOfEachValue(t *testing.T) {
	s, _ := segmentInFile(t, 3)
	tag := tagOf(s, 0)
	partition := whenDue(t, func() (*Partition, error) { return s.Column(keyColumn + 1).PartitionBy(Tags{first: tag}) })
	for value := range 3 {
		checkStrip(t, partition, ValueOfTag(tag, value), firstBlockOf(tag, value).Words)
	}
}

func TestPartitionHoldsTheNumbersOfEachPairOfValues(t *testing.T) {
	s, _ := segmentInFile(t, 3, 2)
	pair := func(a, b int) TagValues { return ValueOfTag(tagOf(s, 1), b).And(ValueOfTag(tagOf(s, 0), a)) }
	if pair(2, 1) != ValueOfTag(tagOf(s, 0), 2).And(ValueOfTag(tagOf(s, 1), 1)) {
		t.Fatal("the order of the tags matters")
	}
	partition := whenDue(t, func() (*Partition, error) { return s.Column(keyColumn + 1).PartitionBy(pair(0, 0).Tags) })
	for a := range 3 {
		for b := range 2 {
			held := new(kernel.Block)
			kernel.And(held, firstBlockOf(tagOf(s, 0), a), firstBlockOf(tagOf(s, 1), b), kernel.All)
			checkStrip(t, partition, pair(a, b), held)
		}
	}
}

func TestAColumnKeepsThePartitionsThatAreInUse(t *testing.T) {
	s, _ := segmentInFile(t, slices.Repeat([]int{3}, maxPartitions+1)...)
	by := func(tag int) func() (*Partition, error) {
		return func() (*Partition, error) { return s.Column(keyColumn + 1).PartitionBy(Tags{first: tagOf(s, tag)}) }
	}
	for tag := range maxPartitions + 1 {
		if isMade := whenDue(t, by(tag)) != nil; isMade != (tag < maxPartitions) {
			t.Fatalf("partition %d: made is %t", tag, isMade)
		}
	}
	var last *Partition
	for i := 0; last == nil && i < forgottenAfter+usesBeforeHotForm; i++ {
		last = must(by(maxPartitions)())
	}
	if last == nil || must(by(0)()) != nil {
		t.Error("a partition that is not used has kept its place")
	}
}

func TestHotFormsGiveWayInAFullCache(t *testing.T) {
	s, cache := segmentInFile(t)
	column := s.Column(keyColumn + 1).BitSlices()
	bins := whenDue(t, column.Bins)
	if bins == nil || cache.Stats().OptionalBytes < 5*kernel.BlockBits {
		t.Fatal("the bins were not made, or not charged")
	}
	cache.Resize(0)
	for range 4 * usesBeforeHotForm {
		if must(column.Bins()) != nil {
			t.Fatal("a full cache holds bins")
		}
	}
}
