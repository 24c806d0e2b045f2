package kernel

// And stores a ∧ b ∧ c in dst, which may be one of them, and reports whether any bit is set.
// With complements this is also OR and AND NOT; for two operands pass All as the third.
func And(dst *Block, a, b, c Operand) bool { panic("pending") }

// AndCount returns the number of bits in a ∧ b ∧ c.
func AndCount(a, b, c Operand) int { panic("pending") }

// CountEach adds to counts[i] the number of bits in mask ∧ blocks[i]. Over bit slices that is a sum.
func CountEach(counts []uint64, mask Operand, blocks []Block) { panic("pending") }

// Between stores in dst the positions of mask whose value is in [lo, hi], and reports whether there are any.
// slices[i] holds bit i of each value; lo <= hi < 2^len(slices), and dst may be the mask.
func Between(dst *Block, mask Operand, slices []Block, lo, hi uint64) bool { panic("pending") }

// Code is a fixed-width dictionary code.
type Code interface{ uint8 | uint16 }

// CodesBetween stores in dst the positions whose code is in [lo, hi].
func CodesBetween[C Code](dst *Block, codes *[BlockBits]C, lo, hi C) { panic("pending") }

// CodesIn stores in dst the positions whose code is a bit of set.
func CodesIn[C Code](dst *Block, codes *[BlockBits]C, set *Block) { panic("pending") }

// Compress copies the codes at the positions of mask to dst, in order, and returns how many there are.
// It may overwrite the rest of dst.
func Compress[C Code](dst *Compressed[C], codes *[BlockBits]C, mask Operand) int { panic("pending") }

// Compressed has room for a block's codes, and for a last whole vector store.
type Compressed[C Code] [BlockBits + 64]C

// Positions writes the positions of mask to dst, in order, and returns how many there are.
// It may overwrite the rest of dst.
func Positions(dst *Compressed[uint16], mask Operand) int { panic("pending") }

// Histogram counts codes under masks. It holds fewer than 2^32 counts between calls of Reset.
type Histogram struct{}

// Reset empties h and readies it for codes below n.
func (h *Histogram) Reset(n int) { panic("pending") }

// Tally counts the codes at the positions of mask.
func Tally[C Code](h *Histogram, codes *[BlockBits]C, mask Operand) { panic("pending") }

// Counts returns the count of each code. It is valid until the next call on h.
func (h *Histogram) Counts() []uint32 { panic("pending") }

// Level names the kernels in use: "avx512", "avx2" or "portable".
func Level() string { panic("pending") }
