package chunk

import "unsafe"

// alignment is the size of a cache line and of the widest vector.
const alignment = 64

// Aligned returns n zero bytes that start on a cache line.
func Aligned(n int) []byte {
	memory := make([]byte, n+alignment-1)
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % alignment)
	return memory[skip : skip+n : skip+n]
}
