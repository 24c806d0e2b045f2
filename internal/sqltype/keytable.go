package sqltype

import "strings"

// KeyTable numbers distinct keys in the order in which they first appear. A key is one row of some
// vectors; keys are the same if they are equal or NULL in every column. Find may be called from many
// goroutines at once, but not beside Insert.
type KeyTable struct {
	keys  keyStore
	index keyIndex
}

// keyIndex finds the keys of a keyStore.
type keyIndex interface {
	insert(store *keyStore, keys []*Vector, ids []int32)
	find(store *keyStore, keys []*Vector, ids []int32)
	bytes() int
}

// NewKeyTable returns an empty table for keys of the given types.
func NewKeyTable(types []Type) *KeyTable {
	t := &KeyTable{keys: keyStore{columns: NewBatch(types).Columns}}
	switch {
	case len(types) == 0:
		t.index = emptyKeyIndex{}
	case len(types) > 1:
		t.index = newPackedIndex(types)
	case types[0].Rep() == RepInt:
		t.index = newIntIndex()
	case types[0].Rep() == RepString:
		t.index = &textIndex{hashIndex: newHashIndex()}
	default:
		t.index = newHashIndex()
	}
	return t
}

// Insert sets ids[i] to the number of the key in row i, adding the keys that are new.
// There is an id for each row, and no more.
func (t *KeyTable) Insert(keys []*Vector, ids []int32) {
	if len(ids) > 0 {
		t.index.insert(&t.keys, keys, ids)
	}
}

// Find sets ids[i] to the number of the key in row i, or to -1.
func (t *KeyTable) Find(keys []*Vector, ids []int32) { t.index.find(&t.keys, keys, ids) }

// Len returns the number of keys.
func (t *KeyTable) Len() int { return t.keys.count }

// Keys returns the keys by number. Later inserts do not show in them.
func (t *KeyTable) Keys() []*Vector {
	return (&Batch{Columns: t.keys.columns}).Slice(0, t.keys.count).Columns
}

// Bytes estimates the memory that the table holds, in constant time.
func (t *KeyTable) Bytes() int { return t.keys.bytes + t.index.bytes() }

// EqualMeansIdentical reports whether values of t are equal only if they are held as the same integer or bytes.
func (t Type) EqualMeansIdentical() bool {
	return t.Rep() == RepInt || t.Rep() == RepString && t.Kind != KindBpchar && t.Kind != KindJSONB
}

// emptyKeyIndex serves keys of no columns, which are all the same.
type emptyKeyIndex struct{}

func (emptyKeyIndex) insert(store *keyStore, _ []*Vector, ids []int32) {
	store.count = 1
	clear(ids)
}

func (emptyKeyIndex) find(store *keyStore, _ []*Vector, ids []int32) {
	for i := range ids {
		ids[i] = int32(store.count) - 1
	}
}

func (emptyKeyIndex) bytes() int { return 0 }

// maxKeyTextBytes bounds the buffers that the text of keys is packed into.
const maxKeyTextBytes = 64 << 10

// keyStore holds keys by number. It copies what they point to, since a key is often a small part of a
// large buffer, which it would otherwise keep alive.
type keyStore struct {
	columns []*Vector
	count   int
	bytes   int
	text    strings.Builder
}

// add appends one row of keys and returns its number.
func (s *keyStore) add(keys []*Vector, row int) int32 {
	for c, column := range s.columns {
		key := keys[c]
		plain := column.Nulls == nil && !key.IsNull(row)
		switch {
		case plain && key.Ints != nil:
			column.Ints = appendDoubling(column.Ints, key.Ints[row])
			s.bytes += 8
		case plain && key.Strings != nil:
			column.Strings = appendDoubling(column.Strings, s.copyText(key.Strings[row]))
			s.bytes += 16
		default:
			column.Append(s.copyValue(key.Value(row)))
			s.bytes += 24
		}
	}
	s.count++
	return int32(s.count - 1)
}

// appendDoubling is append, which would grow a long slice by a quarter and so copy it five times over.
func appendDoubling[T int64 | string](values []T, value T) []T {
	if len(values) == cap(values) {
		values = append(make([]T, 0, max(8, 2*len(values))), values...)
	}
	return append(values, value)
}

func (s *keyStore) copyText(text string) string {
	if s.text.Cap()-s.text.Len() < len(text) {
		size := max(len(text), min(2*s.text.Cap(), maxKeyTextBytes))
		s.text.Reset()
		s.text.Grow(size)
		s.bytes += size
	}
	start := s.text.Len()
	s.text.WriteString(text)
	return s.text.String()[start:]
}

func (s *keyStore) copyValue(v Value) Value {
	v.str = s.copyText(v.str)
	switch object := v.object.(type) {
	case *Array:
		elems := NewVector(object.Elems.Type, object.Elems.Len())
		for i := range elems.Len() {
			elems.Set(i, s.copyValue(object.Elems.Value(i)))
		}
		v.object = &Array{Elems: elems, Dims: object.Dims}
		s.bytes += vectorHeaderBytes + 16*elems.Len()
	case *Row:
		fields := make([]Value, len(object.Fields))
		for i, field := range object.Fields {
			fields[i] = s.copyValue(field)
		}
		v.object = &Row{Shape: object.Shape, Fields: fields}
		s.bytes += valueBytes * len(fields)
	case nil:
	default:
		s.bytes += object.Bytes()
	}
	return v
}
