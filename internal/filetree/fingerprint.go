package filetree

import (
	"fmt"
	"time"

	"pgvenn/internal/bucket"
)

// coarsestTick is above the step of any file system's clock. That of FAT is two seconds.
const coarsestTick = 3 * time.Second

// fingerprintOf returns a text that any later change to a file will change, or nothing if there is none yet.
//
// A local file's version has its time of modification, which a program can set back, as cp -p does. None can set its time of
// change. But both stay the same if the file is written again within one tick of the clock.
func fingerprintOf(file bucket.Object, now time.Time) string {
	switch {
	case file.Touched.IsZero():
		return file.Version
	case now.Sub(file.Touched) < coarsestTick:
		return ""
	}
	return fmt.Sprint(file.Version, "-", file.Touched.UnixNano())
}
