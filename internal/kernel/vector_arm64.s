// The NEON kernels. They are written by hand, since avo knows only x86. portable.go says what each computes.
// Every loop takes 64 bytes of a block, four registers, at a time.

#include "go_asm.h"
#include "textflag.h"

// XOR4 and AND4 change four registers in place.
#define XOR4(with, a, b, c, d) \
	VEOR with.B16, a.B16, a.B16 \
	VEOR with.B16, b.B16, b.B16 \
	VEOR with.B16, c.B16, c.B16 \
	VEOR with.B16, d.B16, d.B16

#define AND4(w, x, y, z, a, b, c, d) \
	VAND w.B16, a.B16, a.B16 \
	VAND x.B16, b.B16, b.B16 \
	VAND y.B16, c.B16, c.B16 \
	VAND z.B16, d.B16, d.B16

// OR4 folds four registers into one more.
#define OR4(a, b, c, d, into) \
	VORR a.B16, b.B16, V24.B16 \
	VORR c.B16, d.B16, V25.B16 \
	VORR V24.B16, V25.B16, V24.B16 \
	VORR V24.B16, into.B16, into.B16

// ANY leaves a word that is zero only if a vector is.
#define ANY(vector, word) \
	VMOV vector.D[0], word \
	VMOV vector.D[1], R15 \
	ORR  R15, word

// MEET leaves in V0-V3 the AND of the next lines at R1, R2 and R3, flipped by V28, V29 and V30.
#define MEET \
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16] \
	VLD1.P 64(R2), [V4.B16, V5.B16, V6.B16, V7.B16] \
	VLD1.P 64(R3), [V8.B16, V9.B16, V10.B16, V11.B16] \
	XOR4(V28, V0, V1, V2, V3) \
	XOR4(V29, V4, V5, V6, V7) \
	XOR4(V30, V8, V9, V10, V11) \
	AND4(V4, V5, V6, V7, V0, V1, V2, V3) \
	AND4(V8, V9, V10, V11, V0, V1, V2, V3)

// COUNT adds the bits of V0-V3 to the 16-bit lanes of sum. A whole block adds at most 8,192 to each.
#define COUNT(sum) \
	VCNT    V0.B16, V0.B16 \
	VCNT    V1.B16, V1.B16 \
	VCNT    V2.B16, V2.B16 \
	VCNT    V3.B16, V3.B16 \
	VADD    V1.B16, V0.B16, V0.B16 \
	VADD    V3.B16, V2.B16, V2.B16 \
	VADD    V2.B16, V0.B16, V0.B16 \
	VUADDW  V0.B8, sum.H8, sum.H8 \
	VUADDW2 V0.B16, sum.H8, sum.H8

#define TOTAL(sum, word) \
	VUADDLV sum.H8, sum \
	VMOV    sum.S[0], word

#define SPREAD(argument, lanes) \
	MOVD argument, R15 \
	VDUP R15, lanes

#define CLEAR(vector) VEOR vector.B16, vector.B16, vector.B16

// func andNEON(dst, a, b, c *Block, flipA, flipB, flipC uint64) uint64
TEXT ·andNEON(SB), NOSPLIT, $0-64
	MOVD dst+0(FP), R0
	MOVD a+8(FP), R1
	MOVD b+16(FP), R2
	MOVD c+24(FP), R3
	SPREAD(flipA+32(FP), V28.D2)
	SPREAD(flipB+40(FP), V29.D2)
	SPREAD(flipC+48(FP), V30.D2)
	CLEAR(V31)
	MOVD $const_blockLines, R4

line:
	MEET
	VST1.P [V0.B16, V1.B16, V2.B16, V3.B16], 64(R0)
	OR4(V0, V1, V2, V3, V31)
	SUBS   $1, R4
	BNE    line

	ANY(V31, R0)
	MOVD R0, ret+56(FP)
	RET

// func andCountNEON(a, b, c *Block, flipA, flipB, flipC uint64) int
TEXT ·andCountNEON(SB), NOSPLIT, $0-56
	MOVD a+0(FP), R1
	MOVD b+8(FP), R2
	MOVD c+16(FP), R3
	SPREAD(flipA+24(FP), V28.D2)
	SPREAD(flipB+32(FP), V29.D2)
	SPREAD(flipC+40(FP), V30.D2)
	CLEAR(V31)
	MOVD $const_blockLines, R4

line:
	MEET
	COUNT(V31)
	SUBS $1, R4
	BNE  line

	TOTAL(V31, R0)
	MOVD R0, ret+48(FP)
	RET

// COUNT_MASKED counts the next line of a block under the mask in V4-V7.
#define COUNT_MASKED(block, sum) \
	VLD1.P 64(block), [V0.B16, V1.B16, V2.B16, V3.B16] \
	AND4(V4, V5, V6, V7, V0, V1, V2, V3) \
	COUNT(sum)

// ADD_TOTAL adds a sum to the next count at R0.
#define ADD_TOTAL(sum) \
	TOTAL(sum, R1) \
	MOVD   (R0), R2 \
	ADD    R1, R2 \
	MOVD.P R2, 8(R0)

// func countFourNEON(counts *[4]uint64, mask *Block, flip uint64, blocks *[4]Block)
TEXT ·countFourNEON(SB), NOSPLIT, $0-32
	MOVD counts+0(FP), R0
	MOVD mask+8(FP), R1
	SPREAD(flip+16(FP), V27.D2)
	MOVD blocks+24(FP), R2
	ADD  $const_BlockBytes, R2, R3
	ADD  $const_BlockBytes, R3, R4
	ADD  $const_BlockBytes, R4, R5
	CLEAR(V28)
	CLEAR(V29)
	CLEAR(V30)
	CLEAR(V31)
	MOVD $const_blockLines, R6

line:
	VLD1.P 64(R1), [V4.B16, V5.B16, V6.B16, V7.B16]
	XOR4(V27, V4, V5, V6, V7)
	COUNT_MASKED(R2, V28)
	COUNT_MASKED(R3, V29)
	COUNT_MASKED(R4, V30)
	COUNT_MASKED(R5, V31)
	SUBS   $1, R6
	BNE    line

	ADD_TOTAL(V28)
	ADD_TOTAL(V29)
	ADD_TOTAL(V30)
	ADD_TOTAL(V31)
	RET

// DECIDE compares some bits with those of the bounds. V28 has lo's bit in every position, and V29 that of lo XOR hi.
#define DECIDE(bits, tied, verdict) \
	VAND verdict.B16, V29.B16, V12.B16 \
	VEOR bits.B16, V28.B16, V13.B16 \
	VEOR V13.B16, V12.B16, V12.B16 \
	VAND tied.B16, V12.B16, V12.B16 \
	VEOR V12.B16, tied.B16, tied.B16 \
	VAND bits.B16, V12.B16, V12.B16 \
	VEOR V12.B16, verdict.B16, verdict.B16

// SPREAD_BIT fills a vector with the bit of a word that R12 numbers.
#define SPREAD_BIT(word, vector) \
	LSR  R12, word, R15 \
	SBFX $0, R15, $1, R15 \
	VDUP R15, vector.D2

// func narrowNEON(tied, verdict *Block, slices []Block, lines []uint8, lo, hi uint64) int
TEXT ·narrowNEON(SB), NOSPLIT, $0-88
	MOVD tied+0(FP), R0
	MOVD verdict+8(FP), R1
	MOVD slices_base+16(FP), R2
	MOVD slices_len+24(FP), R3
	MOVD lines_base+40(FP), R4
	MOVD lines_len+48(FP), R5
	MOVD lo+64(FP), R6
	MOVD hi+72(FP), R7
	EOR  R6, R7
	MOVD R4, R8 // the end of the lines that are kept

line:
	MOVBU.P 1(R4), R9
	ADD     R9<<6, R0, R10
	ADD     R9<<6, R1, R11
	ADD     R9<<6, R2, R13
	VLD1    (R10), [V0.B16, V1.B16, V2.B16, V3.B16]
	VLD1    (R11), [V4.B16, V5.B16, V6.B16, V7.B16]
	MOVD    R3, R12

slice:
	SUB  $1, R12
	ADD  R12<<(const_BlockShift-3), R13, R14
	VLD1 (R14), [V8.B16, V9.B16, V10.B16, V11.B16]
	SPREAD_BIT(R6, V28)
	SPREAD_BIT(R7, V29)
	DECIDE(V8, V0, V4)
	DECIDE(V9, V1, V5)
	DECIDE(V10, V2, V6)
	DECIDE(V11, V3, V7)
	CBNZ R12, slice

	VST1 [V0.B16, V1.B16, V2.B16, V3.B16], (R10)
	VST1 [V4.B16, V5.B16, V6.B16, V7.B16], (R11)

	// Whether a line still has ties cannot be predicted, so it is written either way.
	OR4(V0, V1, V2, V3, V0)
	ANY(V0, R14)
	MOVB R9, (R8)
	CMP  $0, R14
	CINC NE, R8, R8
	SUBS $1, R5
	BNE  line

	MOVD lines_base+40(FP), R4
	SUB  R4, R8
	MOVD R8, ret+80(FP)
	RET

// BIT_WEIGHTS puts 1<<(i%8) in byte i of V31.
#define BIT_WEIGHTS SPREAD($0x8040201008040201, V31.D2)

// STORE_WORD turns the 64 bytes of V0-V3, each all ones or zero, into the next word at R0.
#define STORE_WORD \
	AND4(V31, V31, V31, V31, V0, V1, V2, V3) \
	VADDP  V1.B16, V0.B16, V0.B16 \
	VADDP  V3.B16, V2.B16, V2.B16 \
	VADDP  V2.B16, V0.B16, V0.B16 \
	VADDP  V0.B16, V0.B16, V0.B16 \
	VST1.P [V0.B8], 8(R0)

// WITHIN replaces each code by whether it is at most span above lo.
#define WITHIN(codes, lo, span, spare) \
	VSUB  lo, codes, codes \
	VUMIN span, codes, spare \
	VCMEQ spare, codes, codes

#define WITHIN8(codes) WITHIN(codes.B16, V28.B16, V29.B16, V12.B16)

// WITHIN16 gives a byte for each code of two registers.
#define WITHIN16(first, second, into) \
	WITHIN(first.H8, V28.H8, V29.H8, V12.H8) \
	WITHIN(second.H8, V28.H8, V29.H8, V13.H8) \
	VUZP1 second.B16, first.B16, into.B16

// func codesBetween8NEON(dst *Block, codes unsafe.Pointer, lo, span uint64)
TEXT ·codesBetween8NEON(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD codes+8(FP), R1
	SPREAD(lo+16(FP), V28.B16)
	SPREAD(span+24(FP), V29.B16)
	BIT_WEIGHTS
	MOVD $const_BlockWords, R2

word:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	WITHIN8(V0)
	WITHIN8(V1)
	WITHIN8(V2)
	WITHIN8(V3)
	STORE_WORD
	SUBS   $1, R2
	BNE    word
	RET

// func codesBetween16NEON(dst *Block, codes unsafe.Pointer, lo, span uint64)
TEXT ·codesBetween16NEON(SB), NOSPLIT, $0-32
	MOVD dst+0(FP), R0
	MOVD codes+8(FP), R1
	SPREAD(lo+16(FP), V28.H8)
	SPREAD(span+24(FP), V29.H8)
	BIT_WEIGHTS
	MOVD $const_BlockWords, R2

word:
	VLD1.P 64(R1), [V4.H8, V5.H8, V6.H8, V7.H8]
	VLD1.P 64(R1), [V8.H8, V9.H8, V10.H8, V11.H8]
	WITHIN16(V4, V5, V0)
	WITHIN16(V6, V7, V1)
	WITHIN16(V8, V9, V2)
	WITHIN16(V10, V11, V3)
	STORE_WORD
	SUBS   $1, R2
	BNE    word
	RET

// HAS_BIT replaces each code by whether its bit is set in its byte of the set, which V12 holds. V30 is all sevens.
#define HAS_BIT(codes) \
	VAND   V30.B16, codes.B16, codes.B16 \
	VTBL   codes.B16, [V31.B16], codes.B16 \
	VCMTST V12.B16, codes.B16, codes.B16

#define MEMBER8(codes) \
	VUSHR $3, codes.B16, V12.B16 \
	VTBL  V12.B16, [V16.B16, V17.B16], V12.B16 \
	HAS_BIT(codes)

// func codesIn8NEON(dst *Block, codes unsafe.Pointer, set *Block)
TEXT ·codesIn8NEON(SB), NOSPLIT, $0-24
	MOVD  dst+0(FP), R0
	MOVD  codes+8(FP), R1
	MOVD  set+16(FP), R2
	VLD1  (R2), [V16.B16, V17.B16]
	VMOVI $7, V30.B16
	BIT_WEIGHTS
	MOVD  $const_BlockWords, R2

word:
	VLD1.P 64(R1), [V0.B16, V1.B16, V2.B16, V3.B16]
	MEMBER8(V0)
	MEMBER8(V1)
	MEMBER8(V2)
	MEMBER8(V3)
	STORE_WORD
	SUBS   $1, R2
	BNE    word
	RET

// MEMBER16 looks the codes of two registers up in the three tables of 64 bytes in V16-V27. A byte's index is capped
// at 255, which V28 holds, and one that is in no table finds zero. V29 steps from one table to the next.
#define MEMBER16(first, second, into) \
	VUZP1 second.B16, first.B16, into.B16 \
	VUSHR $3, first.H8, first.H8 \
	VUSHR $3, second.H8, second.H8 \
	VUMIN V28.H8, first.H8, first.H8 \
	VUMIN V28.H8, second.H8, second.H8 \
	VUZP1 second.B16, first.B16, V13.B16 \
	VTBL  V13.B16, [V16.B16, V17.B16, V18.B16, V19.B16], V12.B16 \
	VSUB  V29.B16, V13.B16, V13.B16 \
	VTBX  V13.B16, [V20.B16, V21.B16, V22.B16, V23.B16], V12.B16 \
	VSUB  V29.B16, V13.B16, V13.B16 \
	VTBX  V13.B16, [V24.B16, V25.B16, V26.B16, V27.B16], V12.B16 \
	HAS_BIT(into)

// func codesIn16NEON(dst *Block, codes unsafe.Pointer, set *Block)
TEXT ·codesIn16NEON(SB), NOSPLIT, $0-24
	MOVD   dst+0(FP), R0
	MOVD   codes+8(FP), R1
	MOVD   set+16(FP), R2
	VLD1.P 64(R2), [V16.B16, V17.B16, V18.B16, V19.B16]
	VLD1.P 64(R2), [V20.B16, V21.B16, V22.B16, V23.B16]
	VLD1   (R2), [V24.B16, V25.B16, V26.B16, V27.B16]
	SPREAD($255, V28.H8)
	VMOVI  $64, V29.B16
	VMOVI  $7, V30.B16
	BIT_WEIGHTS
	MOVD   $const_BlockWords, R2

word:
	VLD1.P 64(R1), [V4.H8, V5.H8, V6.H8, V7.H8]
	VLD1.P 64(R1), [V8.H8, V9.H8, V10.H8, V11.H8]
	MEMBER16(V4, V5, V0)
	MEMBER16(V6, V7, V1)
	MEMBER16(V8, V9, V2)
	MEMBER16(V10, V11, V3)
	STORE_WORD
	SUBS   $1, R2
	BNE    word
	RET

// NEXT_MASK puts the next word at R2, flipped by R4, in R6, and the number of bits in each of its bytes in R7.
#define NEXT_MASK \
	MOVD.P 8(R2), R6 \
	EOR    R4, R6 \
	FMOVD  R6, F2 \
	VCNT   V2.B8, V2.B8 \
	FMOVD  F2, R7

// KEEP stores at R0 those of the next eight codes at R1 that are in one byte of the mask. R5 is the table of
// shuffles. A code has 1<<width bytes.
#define KEEP(bit, lanes, width) \
	UBFX   $(bit), R6, $8, R8 \
	UBFX   $(bit), R7, $8, R9 \
	ADD    R8<<4, R5, R8 \
	VLD1.P (8<<width)(R1), [V0.lanes] \
	VLD1   (R8), [V1.lanes] \
	VTBL   V1.lanes, [V0.B16], V0.lanes \
	VST1   [V0.lanes], (R0) \
	ADD    R9<<width, R0

#define KEEP_WORD(lanes, width) \
	NEXT_MASK \
	KEEP(0, lanes, width) \
	KEEP(8, lanes, width) \
	KEEP(16, lanes, width) \
	KEEP(24, lanes, width) \
	KEEP(32, lanes, width) \
	KEEP(40, lanes, width) \
	KEEP(48, lanes, width) \
	KEEP(56, lanes, width)

// func compress8NEON(dst, codes unsafe.Pointer, mask []uint64, flip uint64) int
TEXT ·compress8NEON(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD codes+8(FP), R1
	MOVD mask_base+16(FP), R2
	MOVD mask_len+24(FP), R3
	MOVD flip+40(FP), R4
	MOVD $·byteShuffles(SB), R5

word:
	KEEP_WORD(B8, 0)
	SUBS $1, R3
	BNE  word

	MOVD dst+0(FP), R1
	SUB  R1, R0
	MOVD R0, ret+48(FP)
	RET

// func compress16NEON(dst, codes unsafe.Pointer, mask []uint64, flip uint64) int
TEXT ·compress16NEON(SB), NOSPLIT, $0-56
	MOVD dst+0(FP), R0
	MOVD codes+8(FP), R1
	MOVD mask_base+16(FP), R2
	MOVD mask_len+24(FP), R3
	MOVD flip+40(FP), R4
	MOVD $·wordShuffles(SB), R5

word:
	KEEP_WORD(B16, 1)
	SUBS $1, R3
	BNE  word

	MOVD dst+0(FP), R1
	SUB  R1, R0
	LSR  $1, R0
	MOVD R0, ret+48(FP)
	RET

// ADD_IF adds V31 to those of four values whose bit is set in V30.
#define ADD_IF(bits, values) \
	VCMTST bits.S4, V30.S4, V4.S4 \
	VAND   V31.B16, V4.B16, V4.B16 \
	VADD   V4.S4, values.S4, values.S4

// func addWhereNEON(values *uint32, words []uint64, amount uint64)
TEXT ·addWhereNEON(SB), NOSPLIT, $0-40
	MOVD values+0(FP), R0
	MOVD words_base+8(FP), R1
	MOVD words_len+16(FP), R2
	LSL  $2, R2 // in steps of 16 bits
	SPREAD(amount+32(FP), V31.S4)

	// Lane i of V16-V19 has bit i.
	VMOVQ $0x0000000200000001, $0x0000000800000004, V16
	VSHL  $4, V16.S4, V17.S4
	VSHL  $8, V16.S4, V18.S4
	VSHL  $12, V16.S4, V19.S4

step:
	MOVHU.P 2(R1), R3
	VDUP    R3, V30.S4
	VLD1    (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	ADD_IF(V16, V0)
	ADD_IF(V17, V1)
	ADD_IF(V18, V2)
	ADD_IF(V19, V3)
	VST1.P  [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	SUBS    $1, R2
	BNE     step
	RET
