package bitmapfn

import (
	"encoding/binary"
	"math/bits"

	"github.com/twmb/murmur3"
)

// dorisSeed is the seed of Doris's and StarRocks's bitmap_hash.
const dorisSeed = 104729

func murmur32(data []byte) uint64 { return uint64(murmur3.SeedSum32(dorisSeed, data)) }

// murmur64 is their bitmap_hash64: MurmurHash3's 128-bit form cut down to its first lane, which no library has.
func murmur64(data []byte) uint64 {
	scramble := func(word uint64) uint64 { return bits.RotateLeft64(word*0x87c37b91114253d5, 31) * 0x4cf5ad432745937f }
	var hash uint64
	rest := data
	for ; len(rest) >= 8; rest = rest[8:] {
		hash = bits.RotateLeft64(hash^scramble(binary.LittleEndian.Uint64(rest)), 27)*5 + 0x52dce729
	}
	var tail [8]byte
	copy(tail[:], rest)
	hash ^= scramble(binary.LittleEndian.Uint64(tail[:])) ^ uint64(len(data))
	for _, factor := range [...]uint64{0xff51afd7ed558ccd, 0xc4ceb9fe1a85ec53} {
		hash = (hash ^ hash>>33) * factor
	}
	return hash ^ hash>>33
}
