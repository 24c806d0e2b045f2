package setexec

import (
	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/internal/sqltype/bitmap"
)

// This file holds the measure that collects ids, or a column's values, in a bitmap.

// blockValues is a sliced column's values in one block, which all the buckets of that block read.
type blockValues = [kernel.BlockBits]int64

// readValues unpacks the sliced columns that are collected, for the users of a block.
func (c *bitmapCounter) readValues(m *sieve.Mask) {
	used := 0
	for i := range c.terms {
		t := &c.terms[i]
		if !t.collects() || t.slices == nil {
			continue
		}
		if used == len(c.unpacked) {
			c.unpacked = append(c.unpacked, new(blockValues))
		}
		t.unpacked, used = c.unpacked[used], used+1
		t.slices.Unpack(t.unpacked, m.Scratch().Slices(t.slices, m.Block()), m.Operand())
	}
}

// collects reports whether a term gives each user's own value to a bitmap. A value that many share is counted.
func (t *term) collects() bool { return t.kind == plan.Collect && (t.isID || t.slices != nil) }

func (c *bitmapCounter) collect(t *tally, m *sieve.Mask, of *term) {
	if t.members == nil {
		t.members = new(bitmap.Builder)
	}
	if of.isID {
		t.members.AddBlock(blockKey(c.w.group, m.Block()), m.Operand())
	} else {
		greatest := c.node.Measures[of.measure].Column.DataType.Member(-1)
		for _, position := range m.Positions() {
			t.members.Add(uint64(of.unpacked[position]) & greatest)
		}
	}
	t.count = sqltype.BoolInt(!t.members.IsEmpty())
}
