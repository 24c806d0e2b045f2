package storage

import (
	"cmp"
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// This file divides Options.LoadBytes among all loads and merges. A quarter is for rows that wait for their
// group, half for the work on segments and ids, and an eighth each for stages and unwritten files.

const (
	// defaultLoadBytes is the memory of loads where Options gives none.
	defaultLoadBytes = 1 << 30
	// maxWaitingBytes is enough for rows to go to the scratch file in large pieces. The cache has better use for more.
	maxWaitingBytes = 256 << 20
	// smallLoadBytes is the size up to which a write or a merge waits for no other's memory.
	smallLoadBytes = 256 << 10
	// workFactor is about how many times its rows' memory it takes to build a segment.
	workFactor = 3
)

func (o *Options) waitingBytes() int64 {
	return cmp.Or(o.loadBytes, min(maxWaitingBytes, o.LoadBytes/4))
}

func (o *Options) segmentBytes() int { return int(min(maxSegmentBytes, o.LoadBytes/2)) }

// CacheBytes returns the memory that the cache holds.
func (s *Store) CacheBytes() int64 { return s.cache.Stats().Bytes }

// ResizeCache sets the size of the cache. The size that it opened with should be the greatest.
func (s *Store) ResizeCache(bytes int64) { s.cache.Resize(bytes) }

// loadMemory is what a store's loads and merges hold together.
type loadMemory struct {
	bytes int64
	work  *semaphore.Weighted
	// buffered is the memory of all waiting rows.
	buffered atomic.Int64
	// spilling is held throughout a spill, which also makes other loads wait for the memory.
	spilling sync.Mutex

	mu    sync.Mutex
	large map[*Inserter]bool
}

func newLoadMemory(bytes int64) *loadMemory {
	return &loadMemory{bytes: bytes, work: semaphore.NewWeighted(bytes / 2), large: map[*Inserter]bool{}}
}

// startWork waits until there is memory to work on rows of some weight. The work must wait for no client, and for no
// lock whose holder may be waiting here.
func (m *loadMemory) startWork(ctx context.Context, weight int) (done func(), err error) {
	if weight <= smallLoadBytes {
		return func() {}, nil
	}
	bytes := min(workFactor*int64(weight), m.bytes/2)
	if m.work.Acquire(ctx, bytes) != nil {
		return nil, context.Cause(ctx)
	}
	return func() { m.work.Release(bytes) }, nil
}

// shareBytes is one load's share of the memory for stages, and of that for unwritten files.
func (m *loadMemory) shareBytes() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return int(m.bytes) / 8 / max(1, len(m.large))
}

// join counts an inserter among the loads that share the memory, and lets them spill its rows.
func (m *loadMemory) join(in *Inserter) {
	if in.large.Load() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.large[in] = true
	in.large.Store(true)
}

// leave gives back an inserter's memory, once no other is spilling its rows.
func (m *loadMemory) leave(in *Inserter) {
	if in.large.Swap(false) {
		m.spilling.Lock()
		defer m.spilling.Unlock()
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.large, in)
	}
	in.charge(-in.buffered.Load())
}

func (m *loadMemory) largestFirst() []*Inserter {
	m.mu.Lock()
	defer m.mu.Unlock()
	return sortedBy(maps.Keys(m.large), func(in *Inserter) int64 { return -in.buffered.Load() })
}

// charge notes a change in the memory of the waiting rows.
func (in *Inserter) charge(bytes int64) {
	in.buffered.Add(bytes)
	in.writer.memory.buffered.Add(bytes)
}
