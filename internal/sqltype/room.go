package sqltype

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"

	"github.com/jackc/pgerrcode"
)

// This file keeps single values from taking the process down. No operator owns a value while an expression
// makes it, so none can charge it to a budget. A large one is checked against the heap itself.

// LargeBytes is how much may be allocated between two calls of MakeRoom.
const LargeBytes = 4 << 20

// ErrLongValue is the error for a value of more than MaxValueBytes.
var ErrLongValue = Errorf(pgerrcode.ProgramLimitExceeded, "requested length too large")

// DropCached, if it is set, lets go of some bytes of cached data. Like the heap, it belongs to the process.
var DropCached atomic.Pointer[func(bytes int64)]

// MakeRoom fails if the live heap and so many more bytes would pass the process's memory limit.
func MakeRoom(bytes int64) error {
	limit := debug.SetMemoryLimit(-1)
	if bytes <= limit-heapBytes() {
		return nil
	}
	if bytes <= limit {
		if runtime.GC(); bytes <= limit-heapBytes() {
			return nil
		}
		if drop := DropCached.Load(); drop != nil {
			(*drop)(bytes - (limit - heapBytes()))
			if runtime.GC(); bytes <= limit-heapBytes() {
				return nil
			}
		}
	}
	return Errorf(pgerrcode.OutOfMemory, "out of memory").
		WithDetail("The statement's values do not fit in what is left of the server's memory.").
		WithHint("Work on smaller values, or raise --memory.")
}

func heapBytes() int64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// RoomFor is MakeRoom for the callers that mostly ask for little.
func RoomFor(bytes int64) error {
	if bytes < LargeBytes {
		return nil
	}
	return MakeRoom(bytes)
}

// Grown returns a buffer that was appended to, given its capacity before. Printing has no other way to fail,
// so it panics with an *Error if the buffer is too long, or could not be moved once more.
func Grown(buffer []byte, capacity int) []byte {
	if len(buffer) >= LargeBytes {
		checkLarge(buffer, capacity)
	}
	return buffer
}

func checkLarge(buffer []byte, capacity int) {
	if len(buffer) > MaxValueBytes {
		panic(ErrLongValue)
	}
	if cap(buffer) != capacity {
		if err := MakeRoom(int64(cap(buffer))); err != nil {
			panic(err)
		}
	}
}
