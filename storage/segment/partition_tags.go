package segment

import (
	"slices"
	"sync"

	"pgvenn/internal/catalog"
)

// This file decides which partitions a column has.

const (
	// maxPartitions is the most partitions that a column has at one time.
	maxPartitions = 2
	// A column forgets some tags, and the partition by them, once it has been asked for others so many times in a row.
	forgottenAfter = 64
)

// Tags is one or two columns that offer ValueBitmaps. The same two always come in the same order.
type Tags struct{ first, second *Column }

// TagValues is a value of each of some tags, by its index.
type TagValues struct {
	Tags          Tags
	first, second int
}

// ValueOfTag returns one value of one tag.
func ValueOfTag(tag *Column, value int) TagValues {
	return TagValues{Tags: Tags{first: tag}, first: value}
}

// And returns the values of two different tags together. Each side has one tag.
func (v TagValues) And(other TagValues) TagValues {
	if nameOf(other.Tags.first).precedes(nameOf(v.Tags.first)) {
		return other.And(v)
	}
	v.Tags.second = other.Tags.first
	v.second = other.first
	return v
}

// tagName names a tag by number, so as not to keep alive a segment that has been replaced.
type tagName struct {
	segment Serial
	column  catalog.ColumnID
}

func nameOf(tag *Column) tagName { return tagName{segment: tag.segment.serial, column: tag.id} }

func (n tagName) precedes(other tagName) bool {
	return n.segment < other.segment || n.segment == other.segment && n.column < other.column
}

// names leaves the second name zero for a single tag, so that no pair has the same names.
func (t Tags) names() [2]tagName {
	if t.second == nil {
		return [2]tagName{nameOf(t.first)}
	}
	return [2]tagName{nameOf(t.first), nameOf(t.second)}
}

func (t Tags) areStored() bool { return t.first.isStored() && (t.second == nil || t.second.isStored()) }

func (t Tags) stripPositions() (_ *stripPositions, err error) {
	positions := new(stripPositions)
	positions.first, err = t.first.contents.(*bitmapsColumn).appendBitmaps(nil)
	if t.second != nil && err == nil {
		positions.second, err = t.second.contents.(*bitmapsColumn).appendBitmaps(nil)
	}
	return positions, err
}

// partitions holds the tags that a column has lately been read under.
type partitions struct {
	mu      sync.Mutex
	lookUps uint64
	entries []*partitionEntry
}

type partitionEntry struct {
	hotForm[Partition]
	tags [2]tagName
	// lastLookUp and isMade are guarded by the lock of the partitions.
	lastLookUp uint64
	isMade     bool
}

// PartitionBy counts that the column is read for one value of each of some tags. It returns the column's partition by
// those tags once this has happened often enough to be worth making it, and nil until then.
func (c *Column) PartitionBy(tags Tags) (*Partition, error) {
	if !c.canHaveHotForms() || !tags.areStored() {
		return nil, nil
	}
	entry, hasPlace := c.partitions.lookUp(tags.names())
	partition := entry.kept(c)
	if partition != nil || !hasPlace || !entry.isDue(c) {
		return partition, nil
	}
	source, err := c.numberSource()
	if source == nil || err != nil {
		return nil, err
	}
	positions, err := tags.stripPositions()
	if err != nil {
		return nil, err
	}
	partition, bytes := newPartition(source, c.segment.extents, positions)
	entry.form.KeepOptional(c.segment.blob, partition, bytes)
	c.partitions.noteMade(entry)
	return partition, nil
}

// lookUp returns the entry of some tags, and whether the column may be partitioned by them.
func (all *partitions) lookUp(tags [2]tagName) (entry *partitionEntry, hasPlace bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.lookUps++
	others := 0
	all.entries = slices.DeleteFunc(all.entries, func(e *partitionEntry) (isForgotten bool) {
		switch {
		case e.tags == tags:
			entry = e
		case all.lookUps-e.lastLookUp > forgottenAfter:
			e.form.Drop()
			return true
		case e.isMade:
			others++
		}
		return false
	})
	if entry == nil {
		entry = &partitionEntry{tags: tags}
		all.entries = append(all.entries, entry)
	}
	entry.lastLookUp = all.lookUps
	return entry, others < maxPartitions
}

func (all *partitions) noteMade(entry *partitionEntry) {
	all.mu.Lock()
	defer all.mu.Unlock()
	entry.isMade = true
}
