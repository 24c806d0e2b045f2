package commitlog

import (
	"errors"
	"io/fs"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

// Creating an entry only if it does not exist keeps writers apart until clean-up frees its name. A writer that was
// paused could then create it again, and a replica could read that. So clean-up first raises a boundary, and an entry
// counts only if the boundary is not above it once it has been written or read.

// keptBoundaries is how many stay. A listing may miss what is created or deleted while it runs.
const keptBoundaries = 8

// boundary returns the number below which entries may have been removed.
func (l *Log) boundary() (uint64, error) {
	raised, err := boundaries.list(l.objects)
	if len(raised) == 0 {
		return 0, err
	}
	return raised[len(raised)-1].number, err
}

// RemoveBefore removes the entries and checkpoints below a number, which a checkpoint must have reached. The entry
// that a checkpoint covers stays, so that a lost checkpoint shows as a gap.
func (l *Log) RemoveBefore(number uint64) error {
	err := l.objects.Create(boundaries.name(number), codec.Header(boundaries.magic))
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	var names []string
	for _, k := range []kind{entries, checkpoints, boundaries} {
		files, err := k.list(l.objects)
		if err != nil {
			return err
		}
		for i, f := range files {
			if f.number < number && (k != boundaries || i < len(files)-keptBoundaries) {
				names = append(names, f.Name)
			}
		}
	}
	return object.DeleteAll(l.objects, names)
}
