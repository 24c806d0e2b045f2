package duel

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// PeakResidentBytes returns 0 on a system without Linux's /proc.
func (p *Pgvenn) PeakResidentBytes() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Server.PID))
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // the pattern admits only digits
	return kibibytes << 10
}

// DiskBytes returns the size of the files under a directory.
func DiskBytes(dir string) (sum int64, err error) {
	err = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sum += info.Size()
		}
		return err
	})
	return sum, err
}
