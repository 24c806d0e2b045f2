package kernel

import (
	"fmt"
	"os"
	"slices"
)

// level is a set of kernels. They are in the order of their vectors' widths.
type level int

const (
	portable level = iota
	neon
	avx2
	avx512
	vbmi2
)

var levelNames = []string{portable: "portable", neon: "neon", avx2: "avx2", avx512: "avx512", vbmi2: "avx512vbmi2"}

// levelVariable names the environment variable that caps the level.
const levelVariable = "PGVENN_KERNEL"

var active, errLevel = chooseLevel(cpuLevel(), os.Getenv(levelVariable))

func chooseLevel(best level, limit string) (level, error) {
	named := slices.Index(levelNames, limit)
	switch {
	case limit == "" && best == avx512:
		// These first CPUs with AVX-512 lower their clock for it, which costs a query more than it gains.
		return avx2, nil
	case limit == "":
		return best, nil
	case named < 0:
		return best, fmt.Errorf("%s is %q, which is none of %v", levelVariable, limit, levelNames)
	}
	return best.nearest(level(named)), nil
}

// nearest returns the highest level up to a limit that a CPU has, given its best.
func (best level) nearest(limit level) level {
	if limit == neon && best != neon {
		return portable
	}
	return min(best, limit)
}

// Level names the kernels in use: the fastest on this CPU, or the nearest that it has to those that
// PGVENN_KERNEL names.
func Level() string { return levelNames[active] }

// CheckLevel returns an error if PGVENN_KERNEL names no level, for a program to refuse to start.
func CheckLevel() error { return errLevel }
