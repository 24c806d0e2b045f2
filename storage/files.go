package storage

import (
	"fmt"
	"log/slog"
	"path"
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
	// blobs counts the blobs that the latest state has in each file.
	blobs map[string]int
	// uncommitted holds the files that are being written, or belong to an open transaction.
	uncommitted map[string]bool
	// pins counts the open transactions by the entry at which they began.
	pins    map[uint64]int
	retired []retirement
}

// retirement is what an entry made unnecessary, but transactions that began before it may still read.
type retirement struct {
	entry uint64
	blobs []*chunk.Blob
	files []string
}

func newFiles(objects object.Store) *files {
	f := &files{objects: objects, blobs: map[string]int{}, uncommitted: map[string]bool{}, pins: map[uint64]int{}}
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
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, blob := range e.added {
		if name := blob.File(); name != "" {
			f.blobs[name]++
			delete(f.uncommitted, name)
		}
	}
	gone := retirement{entry: entry}
	for _, blob := range e.dropped {
		name := blob.File()
		if name == "" {
			continue
		}
		gone.blobs = append(gone.blobs, blob)
		if f.blobs[name]--; f.blobs[name] == 0 {
			delete(f.blobs, name)
			gone.files = append(gone.files, name)
		}
	}
	if gone.blobs != nil {
		f.retired = append(f.retired, gone)
	}
	f.latest.Store(&state{entry: entry, databases: e.databases})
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
	for _, gone := range f.release(entry) {
		for _, blob := range gone.blobs {
			blob.Evict()
		}
		f.remove(gone.files)
	}
}

// release drops a pin, and returns the retirements that no pin holds back any more.
func (f *files) release(entry uint64) (due []retirement) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pins[entry]--; f.pins[entry] > 0 {
		return nil
	}
	delete(f.pins, entry)
	if len(f.retired) == 0 {
		return nil
	}
	for oldest := f.oldestPinned(); len(f.retired) > 0 && f.retired[0].entry <= oldest; f.retired = f.retired[1:] {
		due, f.retired[0] = append(due, f.retired[0]), retirement{}
	}
	return due
}

// horizon returns the earliest entry that a transaction may still be reading.
func (f *files) horizon() uint64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.oldestPinned()
}

func (f *files) oldestPinned() uint64 {
	oldest := f.latest.Load().entry
	for pinned := range f.pins {
		oldest = min(oldest, pinned)
	}
	return oldest
}

// discard removes those of a writer's files that no commit has adopted.
func (f *files) discard(names []string) {
	var unused []string
	f.mu.Lock()
	for _, name := range names {
		if f.uncommitted[name] {
			delete(f.uncommitted, name)
			unused = append(unused, name)
		}
	}
	f.mu.Unlock()
	f.remove(unused)
}

// remove deletes files. What it cannot delete now goes at the next start.
func (f *files) remove(names []string) {
	for _, name := range names {
		if err := f.objects.Delete(name); err != nil {
			slog.Warn("could not remove an unused file", "file", name, "error", err)
		}
	}
}

// removeUnused ends recovery by deleting the data files that the latest state does not need.
func (f *files) removeUnused(infos []object.Info) {
	f.retired = nil
	for _, info := range infos {
		number, err := strconv.ParseUint(path.Base(info.Name), 10, 64)
		if err == nil && f.blobs[info.Name] == 0 {
			// A crash may bring the file back, so its name is not used again.
			f.lastNumber.Store(max(f.lastNumber.Load(), number))
			f.remove([]string{info.Name})
		}
	}
}
