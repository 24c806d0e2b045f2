package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

const (
	// minMemory is what a load needs for its buffers.
	minMemory = 256 << 20
	// minGarbageBytes is the garbage that may gather between collections, however small the heap.
	minGarbageBytes = 192 << 20
	// largeHeapPercent is the same for a large heap. Most of that is cached chunks, which hold no pointers
	// and cost the collector next to nothing, so Go's 100 would double the process for no gain.
	largeHeapPercent = 25
	// smallestHeapBytes is the live heap that Go's pacer assumes at least.
	smallestHeapBytes = 4 << 20
)

// byteSize is an amount of memory, written like "8GiB".
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if *b = byteSize(bytes); err == nil && *b < minMemory {
		return fmt.Errorf("must be at least %s", byteSize(minMemory))
	}
	return err
}

func (b byteSize) String() string { return humanize.IBytes(uint64(b)) }

// The cache and running queries get two fifths each. The rest is for loads and garbage.
func (b byteSize) cacheShare() int64 { return int64(b) / 5 * 2 }
func (b byteSize) queryShare() int64 { return int64(b) / 5 * 2 }

// fileCacheShare is the part of the cache that is for foreign tables, if there can be any.
func (b byteSize) fileCacheShare(hasFiles bool) int64 {
	if !hasFiles {
		return 0
	}
	return b.cacheShare() / 4
}

// defaultMemory is half of the machine, or of the container.
func defaultMemory() byteSize {
	total := memory.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return max(byteSize(total/2), minMemory)
}

// tuneCollector sets Go's soft limit and paces its collector, where GOMEMLIMIT and GOGC do not.
func tuneCollector(limit byteSize) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(limit))
	}
	if os.Getenv("GOGC") == "" {
		paceCollector(struct{}{})
	}
}

// paceCollector fits the collector's percentage to the live heap, now and after every collection.
func paceCollector(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(max(largeHeapPercent, int(100*minGarbageBytes/max(live[0].Value.Uint64(), smallestHeapBytes))))
	runtime.AddCleanup(new(*byte), paceCollector, struct{}{})
}
