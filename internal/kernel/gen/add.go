package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func addWhere(set instructionSet) {
	TEXT("addWhere"+set.name(), NOSPLIT, "func(values *uint32, words []uint64, amount uint64)")
	Pragma("noescape")
	values, words, count := param("values"), Load(Param("words").Base(), GP64()), Load(Param("words").Len(), GP64())
	add := set.maskedAdder(param("amount"))
	lanes := set.vectorBytes() / 4
	loop(1, count, func(word reg.GPVirtual) {
		for first := 0; first < 64; first += lanes {
			add(Mem{Base: words, Index: word, Scale: 8, Disp: first / 8}, Mem{Base: values, Disp: 4 * first})
		}
		ADDQ(U32(4*64), values)
	})
	leave()
}

func filled32(set instructionSet, value reg.Register) reg.VecVirtual {
	v := set.vector()
	VMOVQ(value, v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}

func (set avx512) maskedAdder(amount reg.Register) func(bits, values Mem) {
	amounts := filled32(set, amount)
	return func(bits, values Mem) {
		x, chosen := ZMM(), K()
		KMOVW(bits, chosen)
		VMOVDQU64(values, x)
		VPADDD(amounts, x, chosen, x)
		VMOVDQU64(x, values)
	}
}

// maskedAdder gives each lane its own bit of a byte to look for.
func (set avx2) maskedAdder(amount reg.Register) func(bits, values Mem) {
	amounts, own, bytes := filled32(set, amount), YMM(), GP64()
	MOVQ(U64(0x8040201008040201), bytes)
	VMOVQ(bytes, own.AsX())
	VPMOVZXBD(own.AsX(), own)
	return func(bits, values Mem) {
		x := YMM()
		VPBROADCASTB(bits, x)
		VPAND(own, x, x)
		VPCMPEQD(own, x, x)
		VPAND(amounts, x, x)
		VPADDD(values, x, x)
		VMOVDQU(x, values)
	}
}
