//go:build !amd64

package kernel

func (p *Packed) pack(words, chosen []uint64)   { p.packByTable(words, chosen) }
func (p *Packed) unpack(words, chosen []uint64) { p.unpackByTable(words, chosen) }
