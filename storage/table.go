package storage

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"pgvenn/storage/catalog"
)

// Table is the rows of a table in a snapshot. It never changes.
type Table struct {
	groups   sortedMap[GroupID, []Part]
	rows     int64
	distinct map[catalog.ColumnID]distinctCounts

	listGroups sync.Once
	groupList  []GroupID
}

// distinctCounts sums up the numbers of distinct values that a column has in each segment.
type distinctCounts struct{ sum, greatest int64 }

var emptyTable = &Table{}

// Groups returns the groups that have rows, in order, so NoGroup is last. The slice is shared.
func (t *Table) Groups() []GroupID {
	t.listGroups.Do(func() {
		for group := range t.groups.all() {
			t.groupList = append(t.groupList, group)
		}
	})
	return t.groupList
}

// Parts returns the segments of a group, the largest first. Small writes that are still in memory,
// committed or the transaction's own, are segments too. The slice is shared.
func (t *Table) Parts(group GroupID) []Part { return t.groups.get(group) }

// Rows returns the number of live rows, in constant time.
func (t *Table) Rows() int64 { return t.rows }

// Distinct estimates the number of distinct values in a column, in constant time and with no I/O.
func (t *Table) Distinct(column catalog.ColumnID) int64 {
	// Values that repeat a lot within segments are taken to recur across them.
	const manyRepeats = 4
	counts := t.distinct[column]
	if counts.sum*manyRepeats <= t.rows {
		return counts.greatest
	}
	return min(counts.sum, t.rows)
}

// withParts returns t with all but the first parts of a group replaced.
func (t *Table) withParts(group GroupID, kept int, added []Part) *Table {
	old := t.Parts(group)
	parts := slices.Concat(old[:kept], added)
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Segment.Rows(), a.Segment.Rows()) })
	next := &Table{groups: t.groups.with(group, parts), rows: t.rows, distinct: map[catalog.ColumnID]distinctCounts{}}
	maps.Copy(next.distinct, t.distinct)
	next.count(old[kept:], -1)
	next.count(added, +1)
	return next
}

func (t *Table) count(parts []Part, sign int64) {
	for _, part := range parts {
		t.rows += sign * int64(part.Rows())
		for _, column := range part.Segment.Columns() {
			counts, distinct := t.distinct[column.ID()], int64(column.Distinct())
			counts.sum += sign * distinct
			if counts.greatest = max(counts.greatest, distinct); column.Encoding() == UserKey {
				counts.greatest = counts.sum // No user is in two groups.
			}
			t.distinct[column.ID()] = counts
		}
	}
}

// plus returns the rows of two tables.
func (t *Table) plus(other *Table) *Table {
	if t.groups.empty() {
		return other
	}
	for group, parts := range other.groups.all() {
		t = t.withParts(group, len(t.Parts(group)), parts)
	}
	return t
}

// allParts returns the parts of every group.
func (t *Table) allParts() (all []Part) {
	for _, parts := range t.groups.all() {
		all = append(all, parts...)
	}
	return all
}
