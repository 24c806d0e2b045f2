package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// narrow compares depth consecutive slices in one pass, from the last down. A deep pass is one that the
// next block will need too, so it requests the same slices of that, which lie stride bytes on.
func narrow(set instructionSet, depth int) {
	TEXT(fmt.Sprint("narrow", depth, set.name()), NOSPLIT, "func(tied, verdict, slices *byte, lines []uint8, lo, hi uint64, stride int) int")
	tied, verdict, slices := param("tied"), param("verdict"), param("slices")
	lines, count := Load(Param("lines").Base(), GP64()), Load(Param("lines").Len(), GP64())
	lo, differences := param("lo"), param("hi")
	XORQ(lo, differences)
	loBits, boundsDiffer := spreadBits(set, lo, depth), spreadBits(set, differences, depth)
	kept, nextSlice := GP64(), GP64()
	XORQ(kept, kept)
	LEAQ(Mem{Base: slices, Disp: -blockBytes}, nextSlice)
	nextBlock := param("stride")
	ADDQ(slices, nextBlock)

	loop(1, count, func(i reg.GPVirtual) {
		offset, stillTied := GP64(), zeroed(set)
		MOVBQZX(at(lines, i), offset)
		MOVB(offset.As8(), at(lines, kept))
		SHLQ(U8(6), offset)
		if depth > 1 {
			for s := range depth {
				PREFETCHT1(at(nextBlock, offset).Offset(s * blockBytes))
			}
		}
		for part := 0; part < lineBytes; part += set.vectorBytes() {
			t, v := set.vector(), set.vector()
			set.move(at(tied, offset).Offset(part), t)
			set.move(at(verdict, offset).Offset(part), v)
			for s := depth - 1; s >= 0; s-- {
				bits, decided := set.vector(), set.vector()
				set.move(at(slices, offset).Offset(s*blockBytes+part), bits)
				set.and(v, boundsDiffer[s], decided)
				set.xor(loBits[s], decided, decided)
				set.xor(bits, decided, decided)
				set.and(t, decided, decided)
				set.xor(decided, t, t)
				set.and(bits, decided, decided)
				set.xor(decided, v, v)
			}
			set.move(t, at(tied, offset).Offset(part))
			set.move(v, at(verdict, offset).Offset(part))
			set.or(t, stillTied, stillTied)
		}
		Comment("Keep the line and request its next slice only if a position is still tied, without a branch.")
		keptMore, wanted := GP64(), GP64()
		LEAQ(Mem{Base: kept, Disp: 1}, keptMore)
		MOVQ(slices, wanted)
		set.test(stillTied)
		CMOVQNE(keptMore, kept)
		CMOVQNE(nextSlice, wanted)
		PREFETCHT0(at(wanted, offset))
	})
	Store(kept, ReturnIndex(0))
	leave()
}

// spreadBits fills a vector with each of the n low bits of value, which it destroys.
func spreadBits(set instructionSet, value reg.Register, n int) (vectors []reg.VecVirtual) {
	for range n {
		bit := GP64()
		MOVQ(value, bit)
		ANDQ(U8(1), bit)
		NEGQ(bit)
		SHRQ(U8(1), value)
		vectors = append(vectors, broadcast(set, bit))
	}
	return vectors
}
