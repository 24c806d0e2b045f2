package kernel

import (
	"fmt"
	"os"
	"slices"
)

// level is a set of kernels. A CPU that has one has all those below it.
type level int

const (
	portable level = iota
	avx2
	avx512
	vbmi2
)

var levelNames = []string{portable: "portable", avx2: "avx2", avx512: "avx512", vbmi2: "avx512vbmi2"}

// levelVariable names the environment variable that caps the level.
const levelVariable = "PGVENN_KERNEL"

var active, errLevel = chooseLevel(cpuLevel(), os.Getenv(levelVariable))

func chooseLevel(best level, limit string) (level, error) {
	if limit == "" {
		return best, nil
	}
	named := slices.Index(levelNames, limit)
	if named < 0 {
		return best, fmt.Errorf("%s is %q, which is none of %v", levelVariable, limit, levelNames)
	}
	return min(best, level(named)), nil
}

// Level names the kernels in use: the best that the CPU has, up to those that PGVENN_KERNEL names.
func Level() string { return levelNames[active] }

// CheckLevel returns an error if PGVENN_KERNEL names no level, for a program to refuse to start.
func CheckLevel() error { return errLevel }
