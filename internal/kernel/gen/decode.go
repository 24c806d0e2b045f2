package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// slicesToBytes transposes 256 positions at a time: first the bits within each byte's place, then the bytes.
func slicesToBytes() {
	TEXT("slicesToBytesAVX2", NOSPLIT, "func(dst, slices *byte)")
	set, dst, table := avx2{}, param("dst"), param("slices")
	var slices [8]reg.GPVirtual
	for i := range slices {
		slices[i] = GP64()
		MOVQ(Mem{Base: table, Disp: 8 * i}, slices[i])
	}
	lowHalves := map[int]reg.VecVirtual{4: repeated(set, 0x0f), 2: repeated(set, 0x33), 1: repeated(set, 0x55)}
	loop(32, U32(blockBytes), func(offset reg.GPVirtual) {
		rows := make([]reg.VecVirtual, 8)
		for i, slice := range slices {
			rows[i] = YMM()
			VMOVDQU(at(slice, offset), rows[i])
		}
		Comment("The next eight slices follow these, and come faster as one stream than as eight.")
		for line := range 8 * 32 / lineBytes {
			PREFETCHT1(Mem{Base: slices[0], Index: offset, Scale: 8, Disp: 8*blockBytes + line*lineBytes})
		}
		for _, step := range []int{4, 2, 1} {
			for i := 0; i < 8; i = (i + step + 1) &^ step {
				swapped := YMM()
				VPSRLQ(U8(step), rows[i], swapped)
				VPXOR(rows[i+step], swapped, swapped)
				VPAND(lowHalves[step], swapped, swapped)
				VPXOR(swapped, rows[i+step], rows[i+step])
				VPSLLQ(U8(step), swapped, swapped)
				VPXOR(swapped, rows[i], rows[i])
			}
		}
		for i, values := range interleave(rows) {
			out := Mem{Base: dst, Index: offset, Scale: 8, Disp: 16 * i}
			VMOVDQU(values.AsX(), out)
			VEXTRACTI128(U8(1), values, out.Offset(128))
		}
	})
	leave()
}

// interleave takes a byte from each of 1, 2, 4 or 8 vectors in turn, within each 128-bit lane.
func interleave(rows []reg.VecVirtual) []reg.VecVirtual {
	half := len(rows) / 2
	if half == 0 {
		return rows
	}
	unpacks := map[int][2]func(...Op){1: {VPUNPCKLBW, VPUNPCKHBW}, 2: {VPUNPCKLWD, VPUNPCKHWD}, 4: {VPUNPCKLDQ, VPUNPCKHDQ}}
	first, second := interleave(rows[:half]), interleave(rows[half:])
	var mixed []reg.VecVirtual
	for i := range half {
		for _, unpack := range unpacks[half] {
			v := YMM()
			unpack(second[i], first[i], v)
			mixed = append(mixed, v)
		}
	}
	return mixed
}

// positions is compress for the positions themselves, which it need not read: for each byte of the mask it adds the
// first to an entry of a table.
func positions() {
	TEXT("positionsAVX2", NOSPLIT, "func(dst, mask *byte, flip uint64) int")
	const entryShift = 4
	mask, flip, written, table, eights := param("mask"), param("flip"), GP64(), GP64(), GP64()
	out := Mem{Base: param("dst"), Index: written, Scale: 2}
	XORQ(written, written)
	LEAQ(NewDataAddr(Symbol{Name: "·bytePositions"}, 0), table)
	MOVQ(U64(0x0008000800080008), eights)
	step, first := broadcast(avx2{}, eights).AsX(), zeroed(avx2{}).AsX()
	loop(8, U32(blockBytes), func(offset reg.GPVirtual) {
		word := GP64()
		MOVQ(at(mask, offset), word)
		XORQ(flip, word)
		for i := range 8 {
			bits, eight := GP64(), XMM()
			RORXQ(U8((8*i-entryShift)&63), word, bits)
			ANDL(U32(0xff<<entryShift), bits.As32())
			VPADDW(at(table, bits), first, eight)
			VMOVDQU(eight, out)
			VPADDW(step, first, first)
			POPCNTL(bits.As32(), bits.As32())
			ADDQ(bits, written)
		}
	})
	Store(written, ReturnIndex(0))
	leave()
}
