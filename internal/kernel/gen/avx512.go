package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx512 uses the subsets F and BW, which Skylake has.
type avx512 struct{}

func (avx512) name() string           { return "AVX512" }
func (avx512) vectorBytes() int       { return 64 }
func (avx512) vector() reg.VecVirtual { return ZMM() }
func (avx512) and(a, b, dst Op)       { VPANDQ(a, b, dst) }
func (avx512) or(a, b, dst Op)        { VPORQ(a, b, dst) }
func (avx512) xor(a, b, dst Op)       { VPXORQ(a, b, dst) }
func (avx512) move(from, to Op)       { VMOVDQU64(from, to) }

func (avx512) fewBlocks() streams  { return streams{2, PREFETCHT0, prefetchBytes} }
func (avx512) manyBlocks() streams { return streams{2, PREFETCHT0, 8 * lineBytes} }

func (avx512) test(v reg.VecVirtual) {
	lanes := K()
	VPTESTMD(v, v, lanes)
	KORTESTW(lanes, lanes)
}

func (set avx512) bitCounter() func(line []reg.VecVirtual, sums reg.VecVirtual) {
	return nibbleCounter(set, VBROADCASTI32X4)
}

func (avx512) rangeTester(codeBytes int, lo, span reg.Register) func(codes, dst Mem) {
	fill, subtract, compare, store := VPBROADCASTB, VPSUBB, VPCMPUB, KMOVQ
	if codeBytes == 2 {
		fill, subtract, compare, store = VPBROADCASTW, VPSUBW, VPCMPUW, KMOVD
	}
	los, spans := ZMM(), ZMM()
	VMOVQ(lo, los.AsX())
	fill(los.AsX(), los)
	VMOVQ(span, spans.AsX())
	fill(spans.AsX(), spans)
	return func(codes, dst Mem) {
		const lessOrEqual = 2
		x, inside := ZMM(), K()
		VMOVDQU64(codes, x)
		subtract(los, x, x)
		compare(U8(lessOrEqual), spans, x, inside)
		store(inside, dst)
	}
}
