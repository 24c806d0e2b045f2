package rowexec

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
)

// Budget bounds the memory that all running queries hold together. A nil budget has no bound.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of some bytes.
func NewBudget(bytes int64) *Budget { return &Budget{limit: bytes} }

// Limit returns the bytes that running queries may hold.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes that running queries hold.
func (b *Budget) Used() int64 { return b.used.Load() }

// Reserve takes bytes from the budget, or fails with 53200 and takes none.
func (b *Budget) Reserve(bytes int64) error {
	if b == nil || b.used.Add(bytes) <= b.limit || bytes <= 0 {
		return nil
	}
	b.Release(bytes)
	return sqltype.Errorf(pgerrcode.OutOfMemory, "out of memory").
		WithDetail("Running queries may hold %s together.", humanize.IBytes(uint64(b.limit)))
}

// Release gives bytes back.
func (b *Budget) Release(bytes int64) {
	if b != nil {
		b.used.Add(-bytes)
	}
}
