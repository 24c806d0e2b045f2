package sqltype

// KeyTable numbers distinct keys in the order in which they first appear. A key is one row of some
// vectors; keys are the same if they are equal or NULL in every column. Find may be called from many
// goroutines at once, but not beside Insert.
type KeyTable struct{}

// NewKeyTable returns an empty table for keys of the given types.
func NewKeyTable(types []Type) *KeyTable { panic("pending") }

// Insert sets ids[i] to the number of the key in row i, adding the keys that are new.
func (t *KeyTable) Insert(keys []*Vector, ids []int32) { panic("pending") }

// Find sets ids[i] to the number of the key in row i, or to -1.
func (t *KeyTable) Find(keys []*Vector, ids []int32) { panic("pending") }

// Len returns the number of keys.
func (t *KeyTable) Len() int { panic("pending") }

// Keys returns the keys by number.
func (t *KeyTable) Keys() []*Vector { panic("pending") }

// Bytes estimates the memory that the table holds.
func (t *KeyTable) Bytes() int { panic("pending") }
