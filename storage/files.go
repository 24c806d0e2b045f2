package storage

import (
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/object"
)

const dataFolder = "data"

// files publishes states and tracks who needs each data file, so that it goes when nobody does.
type files struct {
	objects    object.Store
	lastNumber atomic.Uint64
	latest     atomic.Pointer[state]

	mu sync.Mutex
	// uses counts the blobs in each file that a transaction may read or the log still places there.
	uses map[string]int
	// uncommitted holds the files that are being written, or belong to an open transaction.
	uncommitted map[string]bool
	// pins counts the open transactions by the entry at which they began.
	pins    map[uint64]int
	retired []retirement
	// unused holds the files that wait to be removed.
	unused []string
}

// retirement is what an entry made unnecessary, but transactions that began before it may still read.
type retirement struct {
	entry uint64
	blobs []*chunk.Blob
}

func newFiles(objects object.Store) *files {
	f := &files{objects: objects, uses: map[string]int{}, uncommitted: map[string]bool{}, pins: map[uint64]int{}}
	f.latest.Store(&state{})
	return f
}

func dataFileName(number uint64) string { return fmt.Sprintf("%s/%020d", dataFolder, number) }

func (f *files) newPacker() *chunk.Packer {
	return chunk.NewPacker(f.objects, func() string {
		name := dataFileName(f.lastNumber.Add(1))
		f.mu.Lock()
		defer f.mu.Unlock()
		f.uncommitted[name] = true
		return name
	})
}

// publish makes the result of an edit the latest state.
func (f *files) publish(entry uint64, e *edit) {
	f.adopt(e.added)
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
			f.unused = append(f.unused, name)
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
			f.unused = append(f.unused, name)
		}
	}
}

// sweep removes the files that nobody needs any more, and reports whether it could. What a lease holds goes at
// the next sweep, and what fails at the next start.
func (f *files) sweep() (swept bool) {
	for _, blob := range f.takeRetired(f.horizon()) {
		if name := blob.File(); name != "" {
			blob.Evict()
			f.disown(name)
		}
	}
	unused, swept := f.takeUnused(), true
	for i, name := range unused {
		err := f.objects.Delete(name)
		if errors.Is(err, object.ErrLeased) {
			f.removeLater(unused[i:]...)
			return false
		}
		if err != nil {
			slog.Warn("could not remove an unused file", "file", name, "error", err)
			swept = false
		}
	}
	return swept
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

func (f *files) takeUnused() (names []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	names, f.unused = f.unused, nil
	return names
}

func (f *files) removeLater(names ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unused = append(f.unused, names...)
}

// removeLeftovers ends recovery by deleting the data files that the latest state does not need.
func (f *files) removeLeftovers(infos []object.Info) {
	for _, info := range infos {
		number, err := strconv.ParseUint(path.Base(info.Name), 10, 64)
		if err == nil && f.uses[info.Name] == 0 {
			// A crash may bring the file back, so its name is not used again.
			f.lastNumber.Store(max(f.lastNumber.Load(), number))
			f.removeLater(info.Name)
		}
	}
	f.sweep()
}
