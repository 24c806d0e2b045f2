//go:build !amd64

package kernel

func (*comparison) sweep(_ *Block, _ Operand, slices []Block, _ int, _, _ uint64) int {
	return len(slices)
}

func compressTile[C Code](dst *[tileWords * 64]C, codes *[BlockBits]C, mask Operand, tile int) int {
	first := tile * tileWords
	return compress(dst[:], codes[first*64:], mask.Words[first:][:tileWords], mask.Flip())
}
