package chunk

import "unsafe"

const (
	// alignment is the size of a cache line and of the widest vector.
	alignment = 64
	// minHugeBytes is the size from which a chunk is streamed through, and gains by huge pages.
	minHugeBytes = 64 << 10
)

// Aligned returns n zero bytes that start on a cache line.
func Aligned(n int) []byte {
	memory := make([]byte, n+alignment-1)
	skip := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % alignment)
	return memory[skip : skip+n : skip+n]
}

// ForStreaming is Aligned for a large value that stays in a roomy cache.
func ForStreaming(n int) []byte {
	memory := Aligned(n)
	preferHugePages(memory)
	return memory
}
