package kernel

// hasFastDeposit reports whether PDEP and PEXT beat the tables. Among the CPUs with only AVX2 are AMD's before Zen 3,
// on which they take ten times as long.
func hasFastDeposit() bool { return active >= avx512 }

func (p *Packed) pack(words, chosen []uint64) {
	if !hasFastDeposit() || len(chosen) == 0 {
		p.packByTable(words, chosen)
		return
	}
	p.written = packBMI2(&p.words[0], p.written, &words[:len(chosen)][0], chosen)
}

func (p *Packed) unpack(words, chosen []uint64) {
	if !hasFastDeposit() || len(chosen) == 0 {
		p.unpackByTable(words, chosen)
		return
	}
	p.read = unpackBMI2(&p.words[0], p.read, &words[:len(chosen)][0], chosen)
}

//go:noescape
func packBMI2(queue *uint64, at uint, words *uint64, chosen []uint64) uint

//go:noescape
func unpackBMI2(queue *uint64, at uint, words *uint64, chosen []uint64) uint
