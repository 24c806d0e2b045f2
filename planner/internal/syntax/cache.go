package syntax

import "sync"

// The cache counts bytes of text. A tree is about fifty times as large.
const (
	cacheBytes         = 512 << 10
	maxCachedTextBytes = 32 << 10
	entryOverheadBytes = 32
)

// recent spares repeated queries and view definitions the parser, which takes longer than binding.
var recent = cache{trees: map[string][]*Statement{}}

type cache struct {
	mutex sync.RWMutex
	trees map[string][]*Statement
	bytes int
}

func (c *cache) get(text string) ([]*Statement, bool) {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	statements, ok := c.trees[text]
	return statements, ok
}

// put makes room by dropping entries in the map's order, which is random.
func (c *cache) put(text string, statements []*Statement) {
	if len(text) > maxCachedTextBytes {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if _, ok := c.trees[text]; ok {
		return
	}
	c.bytes += len(text) + entryOverheadBytes
	for victim := range c.trees {
		if c.bytes <= cacheBytes {
			break
		}
		delete(c.trees, victim)
		c.bytes -= len(victim) + entryOverheadBytes
	}
	c.trees[text] = statements
}
