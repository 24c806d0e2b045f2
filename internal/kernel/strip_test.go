package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// stripOf returns a strip of the numbers at some positions. It is wide if it has no planes.
func stripOf(numbers []uint32, held *Block, planes int) Strip {
	s := Strip{Held: held, Rows: AndCount(Operand{Words: held}, All, All)}
	padded := PaddedRows(s.Rows)
	if planes == 0 {
		s.Wide = make([]uint16, padded)
	} else {
		s.Planes = make([]uint8, planes*padded)
	}
	for row, number := range numbersAt(numbers, held) {
		if planes == 0 {
			s.Wide[row] = uint16(number)
		}
		for i := range planes {
			s.Planes[i*padded+row] = uint8(number >> (8 * i))
		}
	}
	return s
}

func numbersAt(numbers []uint32, positions *Block) (found []uint32) {
	for position, number := range numbers {
		if (Operand{Words: positions}).Has(uint16(position)) {
			found = append(found, number)
		}
	}
	return found
}

func TestStrips(t *testing.T) {
	atEveryLevel(t, func(t *testing.T, r *rand.Rand) {
		held := new(Block)
		And(held, randomOperand(r), All, All)
		held[r.IntN(BlockWords)] = ^uint64(0)
		words := new(Block)
		And(words, Operand{Words: held}, randomOperand(r), All)
		planes := r.IntN(5)
		width := []int{9, 8, 16, 24, 32}[planes]
		numbers := make([]uint32, BlockBits)
		for i := range numbers {
			numbers[i] = r.Uint32() >> (32 - width)
		}
		strip := stripOf(numbers, held, planes)
		want := numbersAt(numbers, words)
		chosen := Choice{Words: words, Count: len(want)}
		reader := new(StripReader)

		var read []uint32
		for at := range strip.Stretches(chosen) {
			read = append(read[:at.Before], reader.Read(new([StretchRows]uint32), strip, at)...)
		}
		if !slices.Equal(read, want) {
			t.Errorf("read wrong numbers from %d planes", planes)
		}
		if len(want) > 0 {
			copied := stripOf(make([]uint32, BlockBits), words, planes)
			strip.CopyTo(copied, reader)
			if expected := stripOf(numbers, words, planes); !slices.Equal(copied.Planes, expected.Planes) || !slices.Equal(copied.Wide, expected.Wide) {
				t.Errorf("copied wrong numbers from %d planes", planes)
			}
		}
		if planes > 0 {
			checkSums(t, strip, chosen, want)
			checkSums(t, strip, Choice{Words: held, Count: strip.Rows}, numbersAt(numbers, held))
		}
		if planes < 2 {
			checkTally(t, strip, chosen, want, 1<<width)
		}
	})
}

func checkSums(t *testing.T, strip Strip, chosen Choice, numbers []uint32) {
	counts := make([]uint64, 32)
	strip.AddSums(counts, chosen)
	var got, want uint64
	for bit, count := range counts {
		got += count << bit
	}
	for _, number := range numbers {
		want += uint64(number)
	}
	if got != want {
		t.Errorf("the sum is %d, want %d", got, want)
	}
}

func checkTally(t *testing.T, strip Strip, chosen Choice, codes []uint32, limit int) {
	var h Histogram
	h.Reset(limit)
	strip.Tally(&h, new(StripReader), chosen)
	want := make([]uint32, limit)
	for _, code := range codes {
		want[code]++
	}
	if !slices.Equal(h.Counts(), want) {
		t.Error("wrong histogram")
	}
}

func TestAppendDigits(t *testing.T) {
	atEveryLevel(t, func(t *testing.T, r *rand.Rand) {
		var numbers, digits [StretchRows]uint32
		want := make([]uint32, r.IntN(StretchRows+1))
		base := r.Uint32N(300)
		offset := r.Uint32N(300)
		for i := range want {
			numbers[i] = r.Uint32N(1 << 20)
			digits[i] = r.Uint32N(300)
			want[i] = numbers[i]*base + digits[i] + offset
		}
		AppendDigits(&numbers, &digits, len(want), base, offset)
		if !slices.Equal(numbers[:len(want)], want) {
			t.Error("wrong numbers")
		}
	})
}
