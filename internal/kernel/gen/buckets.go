package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// bucketShift is the number of a code's bits that give its place in its bucket.
const bucketShift = 6

// splitCodes stores the low byte and the bucket of each of count codes. It reads no further, but writes whole vectors.
func splitCodes(codeBytes int) {
	const lanes = 32
	TEXT(functionName("splitCodes", codeBytes, vbmi2{}), NOSPLIT, "func(lows, buckets, codes *byte, count int)")
	lows, buckets, codes, left := param("lows"), param("buckets"), param("codes"), param("count")
	ones := GP64()
	MOVQ(I32(-1), ones)
	loop(lanes, param("count"), func(i reg.GPVirtual) {
		x, wanted, inRange, limit := ZMM(), K(), GP64(), GP64()
		MOVQ(U32(lanes), limit)
		CMPQ(left, limit)
		CMOVQLT(left, limit)
		BZHIQ(limit, ones, inRange)
		KMOVD(inRange.As32(), wanted)
		from := Mem{Base: codes, Index: i, Scale: uint8(codeBytes)}
		PREFETCHT0(from.Offset(stripAheadBytes))
		map[int]func(Op, Op, Op){1: VPMOVZXBW_Z, 2: VMOVDQU16_Z}[codeBytes](from, wanted, x)
		for _, dst := range []reg.Register{lows, buckets} {
			bytes := YMM()
			VPMOVWB(x, bytes)
			VMOVDQU8(bytes, at(dst, i))
			VPSRLW(U8(bucketShift), x, x)
		}
		SUBQ(U8(lanes), left)
	})
	leave()
}

// listBucket copies together the low bytes of one bucket's codes, and returns their number. count is a multiple of 64.
func listBucket() {
	TEXT("listBucketVBMI2", NOSPLIT, "func(dst, lows, buckets *byte, count, bucket int) int")
	dst, lows, buckets, listed, wanted := param("dst"), param("lows"), param("buckets"), GP64(), ZMM()
	XORQ(listed, listed)
	VPBROADCASTB(param("bucket").As32(), wanted)
	loop(lineBytes, param("count"), func(i reg.GPVirtual) {
		x, chosen, more := ZMM(), K(), GP64()
		VPCMPEQB(at(buckets, i), wanted, chosen)
		VMOVDQU64(at(lows, i), x)
		VPCOMPRESSB(x, chosen, x)
		VMOVDQU64(x, at(dst, listed))
		KMOVQ(chosen, more)
		POPCNTQ(more, more)
		ADDQ(more, listed)
	})
	Store(listed, ReturnIndex(0))
	leave()
}

const wordsPerLine = 8

// bitTallier returns a step that adds to the nth byte of counters the number of words with bit n set. It brings the
// same byte of all eight words together, turns each such square of bits over, and counts its rows. It destroys words.
func bitTallier() func(words, counters reg.VecVirtual) {
	table := GLOBL("bytesAcrossWords", RODATA|NOPTR)
	for b := range wordsPerLine {
		DATA(8*b, U64(0x3830282018100800+uint64(b)*0x0101010101010101))
	}
	across, eachBit := ZMM(), GP64()
	VMOVDQU64(table, across)
	MOVQ(U64(0x8040201008040201), eachBit)
	diagonal := broadcast(vbmi2{}, eachBit)
	return func(words, counters reg.VecVirtual) {
		VPERMB(words, across, words)
		VGF2P8AFFINEQB(U8(0), words, diagonal, words)
		VPOPCNTB(words, words)
		VPADDB(words, counters, counters)
	}
}

// countBucket adds to each of 64 counts the number of bytes whose six low bits are its index. Each byte becomes a word
// with that one bit set, and a tree of carry-save adders sums 16 vectors of such words in each turn. count is a multiple
// of 128.
func countBucket() {
	const levels = 4
	set := vbmi2{}
	TEXT("countBucketVBMI2", NOSPLIT, "func(counts, lows *byte, count int)")
	lows, one := param("lows"), GP64()
	MOVQ(U32(1), one)
	lowestBits, tallyBits := broadcast(set, one), bitTallier()

	Comment("A bit of the nth sum stands for 2^n codes.")
	var sums [levels]reg.VecVirtual
	for level := range sums {
		sums[level] = zeroed(set)
	}
	carries := zeroed(set)
	loop(wordsPerLine<<levels, param("count"), func(i reg.GPVirtual) {
		inputs := 0
		var carryInto func(level int) reg.VecVirtual
		carryInto = func(level int) reg.VecVirtual {
			if level == 0 {
				// A rotation heeds only the six low bits of its count.
				words := ZMM()
				VPMOVZXBQ(at(lows, i).Offset(inputs*wordsPerLine), words)
				VPROLVQ(words, lowestBits, words)
				inputs++
				return words
			}
			const (
				xorOfThree     = 0x96
				carryBesideSum = 0xd4
			)
			a, b := carryInto(level-1), carryInto(level-1)
			VPTERNLOGQ(U8(xorOfThree), a, b, sums[level-1])
			VPTERNLOGQ(U8(carryBesideSum), sums[level-1], b, a)
			return a
		}
		tallyBits(carryInto(levels), carries)
	})

	rest := zeroed(set)
	for level := levels - 1; level >= 0; level-- {
		VPADDB(rest, rest, rest)
		tallyBits(sums[level], rest)
	}
	counts := param("counts")
	for quarter := range 4 {
		high, low, to := ZMM(), ZMM(), Mem{Base: counts, Disp: quarter * lineBytes}
		VEXTRACTI32X4(U8(quarter), carries, high.AsX())
		VEXTRACTI32X4(U8(quarter), rest, low.AsX())
		VPMOVZXBD(high.AsX(), high)
		VPMOVZXBD(low.AsX(), low)
		VPSLLD(U8(levels), high, high)
		VPADDD(to, low, low)
		VPADDD(high, low, low)
		VMOVDQU64(low, to)
	}
	leave()
}
