package segment

import (
	"slices"

	"pgvenn/internal/kernel"
)

// With returns the bitmap, which may be nil, with some more members, distinct and ascending. The result shares
// the blocks that gain none.
func (b *Bitmap) With(members []uint32) *Bitmap {
	if len(members) == 0 {
		return b
	}
	next := &Bitmap{}
	if b != nil {
		*next = Bitmap{blocks: b.blocks, count: b.count, bytes: b.bytes}
	}
	old := next.blocks
	next.blocks = make([]Container, max(len(old), int(members[len(members)-1]>>kernel.BlockShift)+1))
	for i := copy(next.blocks, old); i < len(next.blocks); i++ {
		next.blocks[i].Dense = kernel.None
	}
	for len(members) > 0 {
		n, container := leading(members, kernel.BlockShift), &next.blocks[members[0]>>kernel.BlockShift]
		next.bytes -= container.bytes()
		next.count += container.add(members[:n])
		next.bytes += container.bytes()
		members = members[n:]
	}
	return next
}

func (c *Container) bytes() int {
	if c.Dense.Words == nil || c.Dense == kernel.None || c.Dense == kernel.All {
		return 2 * len(c.Sparse)
	}
	return kernel.BlockBytes
}

// add gives the container new memory with some more members, and returns how many it did not have.
func (c *Container) add(members []uint32) (added int) {
	switch {
	case c.Dense == kernel.All:
		return 0
	case (c.Dense.Words == nil || c.Dense == kernel.None) && len(c.Sparse)+len(members) < sparseLimit:
		merged, rest := make([]uint16, 0, len(c.Sparse)+len(members)), c.Sparse
		for _, member := range members {
			at, found := slices.BinarySearch(rest, uint16(member))
			if merged, rest = append(merged, rest[:at]...), rest[at:]; !found {
				merged, added = append(merged, uint16(member)), added+1
			}
		}
		*c = Container{Sparse: append(merged, rest...)}
		return added
	}
	words := new(kernel.Block)
	if c.Dense.Words != nil {
		*words = *c.Dense.Words
	}
	for _, low := range c.Sparse {
		words[low/64] |= 1 << (low % 64)
	}
	for _, member := range members {
		word := &words[uint16(member)/64]
		added += int(^*word >> (member % 64) & 1)
		*word |= 1 << (member % 64)
	}
	*c = Container{Dense: kernel.Operand{Words: words}}
	return added
}
