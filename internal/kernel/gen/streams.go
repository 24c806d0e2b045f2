package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// streams says how a loop goes through its blocks. A Xeon's core reads a third more from eight pages at once than
// from one, so the AVX-512 loops take the two pages of a block side by side. The AVX2 ones are tuned on Zen.
type streams struct {
	parts int
	// request is the prefetch for the line that is ahead bytes on.
	request func(Op)
	ahead   int
}

// eachLine emits body for one line of each part in turn, at start plus offset. The line to request meanwhile is at
// start plus wanted. At the end of a part that moves on to the same part of the block that lies stride bytes on.
func (s streams) eachLine(stride int, body func(start int, offset, wanted reg.GPVirtual)) {
	partBytes := blockBytes / s.parts
	loop(lineBytes, U32(partBytes), func(offset reg.GPVirtual) {
		wanted := GP64()
		LEAQ(Mem{Base: offset, Disp: s.ahead}, wanted)
		if stride != partBytes {
			beyond := GP64()
			LEAQ(Mem{Base: wanted, Disp: stride - partBytes}, beyond)
			CMPQ(wanted, U32(partBytes))
			CMOVQCC(beyond, wanted)
		}
		for start := 0; start < blockBytes; start += partBytes {
			body(start, offset, wanted)
		}
	})
}
