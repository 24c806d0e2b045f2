package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The truth tables of VPTERNLOGQ's three inputs, in the order of Go's assembler. The last is also the result.
const inFirst, inSecond, inDst = 0xaa, 0xcc, 0xf0

// sweep compares depth slices, from top down, at every position of a mask. The bounds' first shared bits are the same.
// It lists the lines that are left with ties, and returns their number.
func sweep() {
	const boundBytes, aheadBytes = 16, 4 * lineBytes
	set := avx512{}
	TEXT("sweepAVX512", NOSPLIT, "func(tied, verdict *byte, mask "+operandType+", top, lines, bounds *byte, shared, depth, stride int) int")
	mask, kept := loadOperand(set, "mask"), GP64()
	XORQ(kept, kept)
	boundAfter := func(count string) reg.Register {
		end := param(count)
		IMUL3Q(U8(boundBytes), end, end)
		ADDQ(param("bounds"), end)
		return end
	}
	endOfShared, end := boundAfter("shared"), boundAfter("depth")

	loop(lineBytes, U32(blockBytes), func(offset reg.GPVirtual) {
		Comment("Near the end of a slice, request the start of the next block's.")
		ahead, beyond, bound, slice := GP64(), param("stride"), param("bounds"), param("top")
		MOVQ(U32(aheadBytes), ahead)
		SUBQ(U32(blockBytes-aheadBytes), beyond)
		CMPQ(offset, U32(blockBytes-aheadBytes))
		CMOVQCC(beyond, ahead)
		ADDQ(offset, slice)
		PREFETCHT0(at(mask.words, offset).Offset(aheadBytes))
		t, v, bits, decided := mask.read(set, offset, 0), zeroed(set), ZMM(), ZMM()
		// step compares the next slice or, if the bounds have reached a limit, jumps to a label.
		step := func(limit reg.Register, after string, compare func()) {
			CMPQ(bound, limit)
			JAE(LabelRef(after))
			PREFETCHT0(at(slice, ahead))
			set.move(Mem{Base: slice}, bits)
			compare()
			SUBQ(U32(blockBytes), slice)
			ADDQ(U8(boundBytes), bound)
		}
		Label("shared")
		step(endOfShared, "split", func() {
			VPTERNLOGQ_BCST(U8(inDst&^(inSecond^inFirst)), Mem{Base: bound}, bits, t)
		})
		JMP(LabelRef("shared"))
		Label("split")
		step(end, "done", func() { set.and(bits, t, v) })
		Label("apart")
		step(end, "done", func() {
			VPBROADCASTQ(Mem{Base: bound}, decided)
			VPTERNLOGQ_BCST(U8(inDst^inSecond&inFirst), Mem{Base: bound, Disp: 8}, v, decided)
			VPTERNLOGQ(U8((inDst^inSecond)&inFirst), t, bits, decided)
			VPTERNLOGQ(U8(inDst^inSecond&inFirst), bits, decided, v)
			set.xor(decided, t, t)
		})
		JMP(LabelRef("apart"))
		Label("done")
		set.move(t, at(param("tied"), offset))
		set.move(v, at(param("verdict"), offset))

		line, keptMore := GP64(), GP64()
		MOVQ(offset, line)
		SHRQ(U8(6), line)
		MOVB(line.As8(), at(param("lines"), kept))
		Comment("Keep the line and request its next slice only if a position is still tied, without a branch.")
		LEAQ(Mem{Base: kept, Disp: 1}, keptMore)
		set.test(t)
		CMOVQNE(keptMore, kept)
		CMOVQNE(slice, bound)
		PREFETCHT0(Mem{Base: bound})
	})
	Store(kept, ReturnIndex(0))
	leave()
}
