package object

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/sync/singleflight"
)

const (
	// BlockBytes is what one request fetches: enough that the wait for the first byte is under half of its time.
	BlockBytes = 2 << 20
	// readAhead is how many blocks are fetched ahead of need at once, while the cache has room that was never used.
	readAhead = 8
)

// Remote is a Store that is slow to read.
type Remote interface {
	Store
	// ReadUpTo is ReadAt, but fills only as much of p as there is. It also returns the size of the object.
	ReadUpTo(name string, p []byte, offset int64) (n int, size int64, err error)
}

// Cached keeps blocks of the objects in one folder of a Remote on local disk. They lie in one file with no name,
// so the cache has a fixed greatest size, and nothing of it outlives the process.
type Cached struct {
	Remote
	folder  string
	file    *os.File
	flights singleflight.Group
	// ahead holds a token for each block that is being read ahead.
	ahead chan struct{}

	mu sync.Mutex
	// A slot is in used or in free, or else one goroutine is filling it.
	used *simplelru.LRU[block, *slot]
	free []*slot
	// end is where the slots that exist end, and limit is how far they may go.
	end, limit int64
}

type block struct {
	name   string
	offset int64
}

// slot is a block's room in the file.
type slot struct {
	offset int64

	mu     sync.RWMutex
	holds  block
	length int
}

// NewCached returns a cache of at most some bytes in a directory.
func NewCached(remote Remote, folder, dir string, limit int64) (*Cached, error) {
	used, err := simplelru.NewLRU[block, *slot](math.MaxInt, nil)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, "pgvenn-cache-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Cached{Remote: remote, folder: folder, file: file, ahead: make(chan struct{}, readAhead), used: used, limit: limit}, nil
}

// Close frees the disk. What is still being read ahead is dropped.
func (c *Cached) Close() error { return c.file.Close() }

// ReadAt implements Store.
func (c *Cached) ReadAt(name string, p []byte, offset int64) error {
	if path.Dir(name) != c.folder {
		return c.Remote.ReadAt(name, p, offset)
	}
	for len(p) > 0 {
		skip := int(offset % BlockBytes)
		b, piece := block{name, offset - int64(skip)}, p[:min(len(p), BlockBytes-skip)]
		if !c.readSlot(b, piece, skip) {
			data, err := c.fetch(b, true)
			if err != nil {
				return err
			}
			if len(data) < skip+len(piece) {
				return io.ErrUnexpectedEOF
			}
			copy(piece, data[skip:])
		}
		p, offset = p[len(piece):], offset+int64(len(piece))
	}
	return nil
}

// readSlot reports whether the cache could fill p. A local disk that fails only makes it miss.
func (c *Cached) readSlot(b block, p []byte, skip int) bool {
	c.mu.Lock()
	s, found := c.used.Get(b)
	c.mu.Unlock()
	if !found {
		return false
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.holds != b || s.length < skip+len(p) {
		return false
	}
	_, err := c.file.ReadAt(p, s.offset+int64(skip))
	return err == nil
}

// fetch reads a block once, however many miss it together.
func (c *Cached) fetch(b block, needed bool) ([]byte, error) {
	data, err, _ := c.flights.Do(fmt.Sprint(b), func() (any, error) {
		data := make([]byte, BlockBytes)
		n, size, err := c.ReadUpTo(b.name, data, b.offset)
		if err != nil {
			return data, err
		}
		c.keep(b, data[:n])
		if needed {
			c.fetchAhead(b, size)
		}
		return data[:n], nil
	})
	return data.([]byte), err
}

// fetchAhead starts on the blocks after one. A file holds neighbouring groups of one table, which a scan reads next.
func (c *Cached) fetchAhead(b block, size int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for b.offset += BlockBytes; b.offset < size && c.end+readAhead*BlockBytes <= c.limit; b.offset += BlockBytes {
		if c.used.Contains(b) {
			continue
		}
		select {
		case c.ahead <- struct{}{}:
		default:
			return
		}
		go func(next block) {
			_, _ = c.fetch(next, false) // Whoever needs the block will get the error.
			<-c.ahead
		}(b)
	}
}

func (c *Cached) keep(b block, data []byte) {
	s := c.takeSlot()
	if s == nil {
		return
	}
	s.mu.Lock()
	_, err := c.file.WriteAt(data, s.offset)
	if s.holds, s.length = b, len(data); err != nil {
		s.length = 0
	}
	s.mu.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil || c.used.Contains(b) {
		c.free = append(c.free, s)
	} else {
		c.used.Add(b, s)
	}
}

// takeSlot returns nil if all are being filled.
func (c *Cached) takeSlot() (s *slot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch last := len(c.free) - 1; {
	case last >= 0:
		s, c.free = c.free[last], c.free[:last]
	case c.end+BlockBytes <= c.limit:
		s, c.end = &slot{offset: c.end}, c.end+BlockBytes
	default:
		_, s, _ = c.used.RemoveOldest()
	}
	return s
}

// Create implements Store. What is written is kept, since it is about to be read.
func (c *Cached) Create(name string, pieces ...[]byte) error {
	if path.Dir(name) != c.folder {
		return c.Remote.Create(name, pieces...)
	}
	data := joined(pieces)
	if err := c.Remote.Create(name, data); err != nil {
		return err
	}
	for offset := 0; offset < len(data); offset += BlockBytes {
		c.keep(block{name, int64(offset)}, data[offset:min(offset+BlockBytes, len(data))])
	}
	return nil
}

// Delete implements Store.
func (c *Cached) Delete(name string) error {
	if path.Dir(name) == c.folder {
		c.forget(name)
	}
	return c.Remote.Delete(name)
}

func (c *Cached) forget(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, b := range c.used.Keys() {
		if b.name == name {
			s, _ := c.used.Peek(b)
			c.used.Remove(b)
			c.free = append(c.free, s)
		}
	}
}
