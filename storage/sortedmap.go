package storage

import (
	"cmp"
	"iter"

	"github.com/benbjohnson/immutable"
)

// sortedMap is an immutable map whose versions share structure. The zero value is empty.
type sortedMap[K cmp.Ordered, V any] struct{ tree *immutable.SortedMap[K, V] }

type naturalOrder[K cmp.Ordered] struct{}

func (naturalOrder[K]) Compare(a, b K) int { return cmp.Compare(a, b) }

// get returns the value of a key, or the zero value.
func (m sortedMap[K, V]) get(key K) (value V) {
	if m.tree != nil {
		value, _ = m.tree.Get(key)
	}
	return value
}

func (m sortedMap[K, V]) with(key K, value V) sortedMap[K, V] {
	if m.tree == nil {
		m.tree = immutable.NewSortedMap[K, V](naturalOrder[K]{})
	}
	return sortedMap[K, V]{m.tree.Set(key, value)}
}

func (m sortedMap[K, V]) without(key K) sortedMap[K, V] {
	if m.tree != nil {
		m.tree = m.tree.Delete(key)
	}
	return m
}

func (m sortedMap[K, V]) empty() bool { return m.tree == nil || m.tree.Len() == 0 }

func (m sortedMap[K, V]) all() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.tree == nil {
			return
		}
		for entries := m.tree.Iterator(); !entries.Done(); {
			if key, value, _ := entries.Next(); !yield(key, value) {
				return
			}
		}
	}
}
