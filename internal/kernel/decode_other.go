//go:build !amd64

package kernel

func slicesToBytes(dst *Plane, slices *[8]*Block) { slicesToBytesPortable(dst, slices) }
func densePositions(dst *PositionList, mask Operand) int {
	return compress(dst[:], everyPosition[:], mask.Words[:], mask.Flip())
}
