package kernel

import (
	"math/bits"
	"unsafe"
)

func slicesToBytes(dst *Plane, slices *[8]*Block) {
	if active == portable {
		slicesToBytesPortable(dst, slices)
	} else {
		slicesToBytesAVX2(dst, slices)
	}
}

// bytePositions holds the positions of each byte's bits.
var bytePositions [256][8]uint16

func init() {
	for mask := range bytePositions {
		for i, rest := 0, uint(mask); rest != 0; i, rest = i+1, rest&(rest-1) {
			bytePositions[mask][i] = uint16(bits.TrailingZeros(rest))
		}
	}
}

func densePositions(dst *PositionList, mask Operand) int {
	switch active {
	case vbmi2:
		return compress16VBMI2(unsafe.Pointer(dst), unsafe.Pointer(&everyPosition), mask.Words[:], mask.Flip())
	case avx2, avx512:
		return positionsAVX2(dst, mask.Words, mask.Flip())
	}
	return compressPortable(dst[:], everyPosition[:], mask.Words[:], mask.Flip())
}

//go:noescape
func positionsAVX2(dst *PositionList, mask *Block, flip uint64) int

//go:noescape
func slicesToBytesAVX2(dst *Plane, slices *[8]*Block)
