package chunk

import (
	"sync"
	"sync/atomic"
	"weak"

	"github.com/dgraph-io/ristretto/v2"

	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/object"
)

const (
	// bytesPerCounter sizes ristretto's frequency sketch: ten counters for a chunk of 10 KiB.
	bytesPerCounter = 1 << 10
	// maxSmallBytes is the size up to which a value of a blob in memory stays as long as the blob does.
	maxSmallBytes = 2 << 10
	// usesPerReport thins out the uses that ristretto hears of. Each report costs several cache misses,
	// and a sample ranks the chunks as well.
	usesPerReport = 8
)

// Cache keeps decoded chunks in memory, up to a size.
type Cache struct {
	objects object.Store
	// chunks holds pointers of many types, only to keep what they point to alive.
	chunks  *ristretto.Cache[uint64, any]
	lastKey atomic.Uint64

	misses, readBytes atomic.Uint64
}

// NewCache returns a cache of the chunks in a store.
func NewCache(objects object.Store, bytes int64) (*Cache, error) {
	chunks, err := ristretto.NewCache(&ristretto.Config[uint64, any]{
		NumCounters: max(bytes/bytesPerCounter, 1<<10),
		MaxCost:     bytes,
		BufferItems: 64,
	})
	return &Cache{objects: objects, chunks: chunks}, err
}

// Close stops the cache's goroutines.
func (c *Cache) Close() { c.chunks.Close() }

// Decoder turns a chunk's bytes, which it may keep, into a value, and says how much memory that holds.
type Decoder[T any] func(data []byte) (value *T, bytes int, err error)

// Chunk is the handle of a chunk that decodes to a T. It must not be copied once it is in use.
type Chunk[T any] struct {
	Place
	value   Derived[T]
	loading sync.Mutex
}

// Derived is the handle of a value that can be made again from a blob.
//
// A handle finds its value through a weak pointer, and ristretto only decides what stays alive. So a value
// is found while ristretto's Set is still on its way, or was dropped, or while any query still holds it.
type Derived[T any] struct{ loaded atomic.Pointer[loaded[T]] }

type loaded[T any] struct {
	// small holds a value that costs less to keep than to track.
	small *T
	value weak.Pointer[T]
	cache *Cache
	// key is 0 for a chunk of a blob in memory. Those are small and short-lived, and skip ristretto.
	key   uint64
	bytes int64
	uses  atomic.Uint32
}

// ReadChunks reads a count and that many chunks.
func ReadChunks[T any](r *Reader) []Chunk[T] {
	places := codec.ReadList(r.Reader, r.Next)
	chunks := make([]Chunk[T], len(places))
	for i, place := range places {
		chunks[i].Place = place
	}
	return chunks
}

// Get returns the chunk's value, loading it once if many miss it together.
func (c *Chunk[T]) Get(decode Decoder[T]) (*T, error) {
	if value := c.value.Last(); value != nil {
		return value, nil
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	if value := c.value.Last(); value != nil {
		return value, nil
	}
	data, err := c.Read()
	if err != nil {
		return nil, err
	}
	c.blob.countMiss(len(data))
	value, bytes, err := decode(data)
	if err != nil {
		return nil, c.blob.damaged(c.offset, err.Error())
	}
	c.value.Keep(c.blob, value, bytes)
	return value, nil
}

// Last returns the value that was kept last, if it is still in memory.
func (d *Derived[T]) Last() *T {
	last := d.loaded.Load()
	if last == nil {
		return nil
	}
	if last.small != nil {
		return last.small
	}
	value := last.value.Value()
	if value != nil && last.key != 0 && last.uses.Add(1)%usesPerReport == 1 {
		// The look-up counts a use. A value that ristretto lost or refused gets another chance.
		if _, held := last.cache.chunks.Get(last.key); !held {
			last.cache.chunks.Set(last.key, value, last.bytes)
		}
	}
	return value
}

// Keep replaces the value, which leaves the cache when a blob does.
func (d *Derived[T]) Keep(blob *Blob, value *T, bytes int) {
	if blob.File() == "" && bytes <= maxSmallBytes {
		d.loaded.Store(&loaded[T]{small: value})
		return
	}
	next := &loaded[T]{value: weak.Make(value), cache: blob.cache, bytes: int64(bytes)}
	if last := d.loaded.Load(); last != nil {
		next.key = last.key
	}
	if blob.File() != "" {
		if next.key == 0 {
			next.key = blob.newKey()
		}
		blob.cache.chunks.Set(next.key, value, next.bytes)
	}
	d.loaded.Store(next)
}
