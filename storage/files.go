package storage

import (
	"slices"
	"sync"
	"sync/atomic"

	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/object"
)

// files publishes states and tracks who needs each data file, so that it goes when nobody does.
type files struct {
	objects *object.Guard
	epoch   func() uint64
	latest  atomic.Pointer[state]

	mu sync.Mutex
	// uses counts the blobs in each file that a transaction may read or the log still places there.
	uses map[string]int
	// uncommitted holds the files that are being written, or belong to an open transaction.
	uncommitted map[string]bool
	// pins counts the open transactions by the entry at which they began.
	pins    map[uint64]int
	retired []retirement
	// unused holds the files that wait to be removed.
	unused []unusedFile
}

// unusedFile is one that no state from an entry on needs.
type unusedFile struct {
	name  string
	since uint64
}

// retirement is what an entry made unnecessary, but transactions that began before it may still read.
type retirement struct {
	entry uint64
	blobs []*chunk.Blob
}

func newFiles(objects *object.Guard, epoch func() uint64) *files {
	f := &files{objects: objects, epoch: epoch, uses: map[string]int{}, uncommitted: map[string]bool{}, pins: map[uint64]int{}}
	f.latest.Store(&state{})
	return f
}

func (f *files) newPacker() *chunk.Packer {
	return chunk.NewPacker(f.objects, func() string {
		name := newDataName(f.epoch())
		f.mu.Lock()
		defer f.mu.Unlock()
		f.uncommitted[name] = true
		return name
	})
}

// publish makes the result of an edit the latest state.
func (f *files) publish(entry uint64, e *edit) {
	f.adopt(e.added)
	defer f.disown(e.vacated...)
	f.mu.Lock()
	defer f.mu.Unlock()
	if e.dropped != nil {
		f.retired = append(f.retired, retirement{entry, e.dropped})
	}
	f.latest.Store(&state{entry: entry, databases: e.databases, access: e.access})
}

// adopt counts a use of each blob's file.
func (f *files) adopt(blobs []*chunk.Blob) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, blob := range blobs {
		if name := blob.File(); name != "" {
			f.uses[name]++
			delete(f.uncommitted, name)
		}
	}
}

// disown takes back one use for each name.
func (f *files) disown(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if f.uses[name]--; f.uses[name] == 0 {
			delete(f.uses, name)
			f.unused = append(f.unused, unusedFile{name, f.latest.Load().entry})
		}
	}
}

// pin returns the latest state, and keeps its files and those of all later states until unpin.
func (f *files) pin() *state {
	f.mu.Lock()
	defer f.mu.Unlock()
	latest := f.latest.Load()
	f.pins[latest.entry]++
	return latest
}

func (f *files) unpin(entry uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pins[entry]--; f.pins[entry] == 0 {
		delete(f.pins, entry)
	}
}

// horizon returns the earliest entry that a transaction may still be reading.
func (f *files) horizon() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	oldest := f.latest.Load().entry
	for pinned := range f.pins {
		oldest = min(oldest, pinned)
	}
	return oldest
}

// discard gives up those of a writer's files that no commit has adopted.
func (f *files) discard(names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range names {
		if f.uncommitted[name] {
			delete(f.uncommitted, name)
			f.unused = append(f.unused, unusedFile{name: name})
		}
	}
}

// release gives up the blobs that no open transaction can read any more.
func (f *files) release() {
	for _, blob := range f.takeRetired(f.horizon()) {
		if name := blob.File(); name != "" {
			blob.Evict()
			f.disown(name)
		}
	}
}

// lastRetirement returns the last entry that has made a blob in a file unnecessary, if the blob is still held.
func (f *files) lastRetirement() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, gone := range slices.Backward(f.retired) {
		if slices.ContainsFunc(gone.blobs, func(blob *chunk.Blob) bool { return blob.File() != "" }) {
			return gone.entry
		}
	}
	return 0
}

func (f *files) takeRetired(horizon uint64) (blobs []*chunk.Blob) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for ; len(f.retired) > 0 && f.retired[0].entry <= horizon; f.retired = f.retired[1:] {
		blobs, f.retired[0] = append(blobs, f.retired[0].blobs...), retirement{}
	}
	return blobs
}

func (f *files) takeUnused() (unused []unusedFile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	unused, f.unused = f.unused, nil
	return unused
}

func (f *files) removeLater(unused []unusedFile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unused = append(f.unused, unused...)
}

// noteLeftovers takes the data files of earlier epochs that nothing needs for unused.
func (f *files) noteLeftovers(infos []object.Info, beforeEpoch uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	known := map[string]bool{}
	for _, file := range f.unused {
		known[file.name] = true
	}
	for _, info := range infos {
		if epoch, ours := epochOf(info.Name); ours && epoch < beforeEpoch && f.uses[info.Name] == 0 && !known[info.Name] {
			f.unused = append(f.unused, unusedFile{info.Name, f.latest.Load().entry})
		}
	}
}
