package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx2 also uses POPCNT and BMI2.
type avx2 struct{}

func (avx2) name() string           { return "AVX2" }
func (avx2) vectorBytes() int       { return 32 }
func (avx2) vector() reg.VecVirtual { return YMM() }
func (avx2) and(a, b, dst Op)       { VPAND(a, b, dst) }
func (avx2) or(a, b, dst Op)        { VPOR(a, b, dst) }
func (avx2) xor(a, b, dst Op)       { VPXOR(a, b, dst) }
func (avx2) move(from, to Op)       { VMOVDQU(from, to) }
func (avx2) fewBlocks() streams     { return streams{1, PREFETCHT0, prefetchBytes} }
func (avx2) manyBlocks() streams    { return streams{1, PREFETCHT1, blockBytes} }

func (avx2) test(v reg.VecVirtual) { VPTEST(v, v) }

func (set avx2) bitCounter() func(line []reg.VecVirtual, sums reg.VecVirtual) {
	return nibbleCounter(set, func(operands ...Op) { VBROADCASTI128(operands[0], operands[1]) })
}

// rangeTester makes up for the lack of an unsigned comparison: x <= span where min(x, span) = x.
func (avx2) rangeTester(codeBytes int, lo, span reg.Register) func(codes, dst Mem) {
	fill, subtract, least, equal := VPBROADCASTB, VPSUBB, VPMINUB, VPCMPEQB
	if codeBytes == 2 {
		fill, subtract, least, equal = VPBROADCASTW, VPSUBW, VPMINUW, VPCMPEQW
	}
	los, spans := YMM(), YMM()
	VMOVQ(lo, los.AsX())
	fill(los.AsX(), los)
	VMOVQ(span, spans.AsX())
	fill(spans.AsX(), spans)
	return func(codes, dst Mem) {
		inside := [2]reg.VecVirtual{YMM(), YMM()}
		for i, x := range inside {
			capped := YMM()
			VMOVDQU(codes.Offset(i*32), x)
			subtract(los, x, x)
			least(spans, x, capped)
			equal(capped, x, x)
		}
		if codeBytes == 2 {
			VPACKSSWB(inside[1], inside[0], inside[0])
		} else {
			storeSigns(inside[1], codeBytes, dst.Offset(4))
		}
		storeSigns(inside[0], codeBytes, dst)
	}
}

// storeSigns stores the top bits of 32 bytes. Bytes packed from two vectors of 16-bit codes have their
// middle quarters exchanged, because packing works within each 128-bit lane.
func storeSigns(v reg.VecVirtual, codeBytes int, dst Mem) {
	if codeBytes == 2 {
		VPERMQ(U8(0b11_01_10_00), v, v)
	}
	signs := GP32()
	VPMOVMSKB(v, signs)
	MOVL(signs, dst)
}

// compressor shuffles 8 codes at a time, by the entry of a table for their byte of the mask.
func (avx2) compressor(codeBytes int) func(codes Mem, word reg.GPVirtual, out Mem) {
	const entryShift = 4
	table, move := "·byteShuffles", VMOVQ
	if codeBytes == 2 {
		table, move = "·wordShuffles", VMOVDQU
	}
	shuffles := GP64()
	LEAQ(NewDataAddr(Symbol{Name: table}, 0), shuffles)
	return func(codes Mem, word reg.GPVirtual, out Mem) {
		for i := range 8 {
			bits, eight := GP64(), XMM()
			RORXQ(U8((8*i-entryShift)&63), word, bits)
			ANDL(U32(0xff<<entryShift), bits.As32())
			move(codes.Offset(i*8*codeBytes), eight)
			VPSHUFB(at(shuffles, bits), eight, eight)
			move(eight, out)
			POPCNTL(bits.As32(), bits.As32())
			ADDQ(bits, out.Index)
		}
	}
}
