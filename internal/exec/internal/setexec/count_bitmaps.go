package setexec

import (
	"slices"

	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

const (
	// maxPasses bounds the kernel passes for one block, and with them the state for one group.
	maxPasses = 1 << 14
	// maxBins bounds the counters of all histograms in a group.
	maxBins = 1 << 20
	// rowsPerPass is about how many rows can be fetched and aggregated in the time of one pass.
	rowsPerPass = 8
)

// bitmapCounter aggregates one group's regular users with no rows. It splits the mask by each key's cells in
// turn, and measures each bucket that is left with a population count, a histogram or the bit slices.
type bitmapCounter struct {
	w    *worker
	node *plan.SetAggregate
	// roles has an entry for each factor.
	roles []role
	keys  [][]*branch
	// measures has an entry for each measure and, if none of those counts every user, a last one that does.
	measures [][]*branch
	// size is the measure that tells whether a bucket has users at all, or -1 if that does not matter.
	size int

	// The rest is readied for each group.
	axes  [][]cell
	terms []term
	// tallies holds a run of len(terms) for each bucket, with the buckets numbered by their cells.
	tallies    []tally
	passes     int
	histograms []*kernel.Histogram
	inUse      int
	partials   *sqltype.Batch
}

// role says whether a factor's values are read, and whether the number of its rows matters.
type role struct{ read, counted bool }

// term is one cell of a measure.
type term struct {
	cell
	measure int
	kind    plan.MeasureKind
}

func newBitmapCounter(w *worker, n *plan.SetAggregate) *bitmapCounter {
	c := &bitmapCounter{w: w, node: n, size: -1}
	reads := plan.Reads(&plan.And{Args: n.Exprs()})
	var tested []*plan.Column
	for _, residual := range n.Rows.Residual {
		tested = append(tested, plan.Reads(residual.Condition)...)
	}
	for _, factor := range n.Rows.Factors {
		source := factor.Rows.Source
		c.roles = append(c.roles, role{readsSource(reads, source), multiplicityOf(n) != anyRow || readsSource(tested, source)})
	}
	for _, key := range n.Keys {
		c.keys = append(c.keys, w.newBranches(n.Rows, key.Branches))
	}
	for i, m := range n.Measures {
		c.measures = append(c.measures, w.newBranches(n.Rows, m.Branches))
		if isCount(m) && len(m.Branches) == 1 && m.Branches[0].When == plan.Everyone {
			c.size = i
		}
	}
	if c.size < 0 && len(n.Keys) > 0 {
		c.size = len(c.measures)
		c.measures = append(c.measures, w.newBranches(n.Rows, []plan.Branch{{When: plan.Everyone, Value: plan.True}}))
	}
	return c
}

// enter readies the counter for the worker's group, and reports whether the bitmaps can answer there.
func (c *bitmapCounter) enter() (bool, error) {
	c.axes, c.terms, c.inUse = c.axes[:0], c.terms[:0], 0
	buckets, codedKeys, bins := 1, 0, 0
	for _, key := range c.keys {
		cells, ok, err := c.w.cells(key)
		if !ok || slices.ContainsFunc(cells, func(c cell) bool { return c.slices != nil }) {
			return false, err
		}
		if widest := mostCodes(cells); widest > 0 {
			codedKeys, bins = codedKeys+1, widest
		}
		c.axes, buckets = append(c.axes, cells), min(buckets*len(cells), maxPasses+1)
	}
	c.passes = 0
	for i, measure := range c.measures {
		cells, ok, err := c.w.cells(measure)
		if !ok {
			return false, err
		}
		bins = max(bins, mostCodes(cells))
		for _, cell := range cells {
			t := term{cell: cell, measure: i}
			if i < len(c.node.Measures) {
				t.kind = c.node.Measures[i].Kind
			}
			if codedKeys > 0 && (cell.codes != nil || cell.slices != nil) {
				return false, nil
			}
			c.terms, c.passes = append(c.terms, t), c.passes+buckets*t.passes()
		}
	}
	if codedKeys > 1 || c.passes > maxPasses || buckets*len(c.terms)*bins > maxBins {
		return false, nil
	}
	c.tallies = append(c.tallies[:0], make([]tally, buckets*len(c.terms))...)
	return true, nil
}

func mostCodes(cells []cell) int {
	most := 0
	for _, c := range cells {
		if c.codes != nil {
			most = max(most, c.values.Len())
		}
	}
	return most
}

// isWorthwhile reports whether a mask has enough users to be worth the passes.
func (c *bitmapCounter) isWorthwhile(m *sieve.Mask) bool {
	const alwaysWorthwhile = 128
	return c.passes <= alwaysWorthwhile || m.Count() > c.passes*rowsPerPass
}

func (c *bitmapCounter) add(m *sieve.Mask) error { return c.split(m, 0, 0, nil) }

// split divides a bucket's users by the keys from axis on. coded is the key cell so far that has codes, if any.
func (c *bitmapCounter) split(m *sieve.Mask, axis, bucket int, coded *cell) error {
	if axis == len(c.axes) {
		return c.measure(m, bucket, coded)
	}
	cells := c.axes[axis]
	bucket *= len(cells)
	if m.Operand() == kernel.None {
		return nil
	}
	if axis == len(c.axes)-1 && coded == nil && c.onlyCounts() && mostCodes(cells) == 0 {
		return c.countBars(m, cells, c.tallies[bucket:bucket+len(cells)])
	}
	mark := c.w.scratch.Mark()
	for i := range cells {
		part, partCoded := m.Fork(), coded
		if cells[i].codes != nil {
			partCoded = &cells[i]
		}
		if err := part.Decide(cells[i].users); err != nil {
			return err
		}
		if err := c.split(part, axis+1, bucket+i, partCoded); err != nil {
			return err
		}
		c.w.scratch.Release(mark)
	}
	return nil
}

func (c *bitmapCounter) onlyCounts() bool { return len(c.terms) == 1 && c.terms[0].measure == c.size }

// countBars counts the cells of a histogram. They partition the mask, so the last is the total less the others
// and is never read.
func (c *bitmapCounter) countBars(m *sieve.Mask, cells []cell, bars []tally) error {
	left, mark := m.Count(), c.w.scratch.Mark()
	for i := 0; i < len(cells) && left > 0; i++ {
		count := left
		if i < len(cells)-1 {
			bar := m.Fork()
			if err := bar.Decide(cells[i].users); err != nil {
				return err
			}
			count = bar.Count()
			c.w.scratch.Release(mark)
		}
		bars[i].count += int64(count)
		left -= count
	}
	return nil
}

func (c *bitmapCounter) measure(m *sieve.Mask, bucket int, coded *cell) error {
	if len(c.terms) > 1 && m.Operand() == kernel.None {
		return nil
	}
	mark := c.w.scratch.Mark()
	for i := range c.terms {
		t, part := &c.terms[i], m
		if len(c.terms) > 1 {
			part = m.Fork()
		}
		if t.users != sieve.Everything {
			if err := part.Decide(t.users); err != nil {
				return err
			}
		}
		tally := &c.tallies[bucket*len(c.terms)+i]
		switch {
		case part.KnownEmpty():
		case coded != nil:
			part.Tally(c.histogram(tally, coded), coded.codes)
		case t.codes != nil:
			part.Tally(c.histogram(tally, &t.cell), t.codes)
		case t.slices != nil:
			tally.addSlices(part, t)
		default:
			tally.count += int64(part.Count())
		}
		c.w.scratch.Release(mark)
	}
	return nil
}

func (c *bitmapCounter) histogram(t *tally, of *cell) *kernel.Histogram {
	if t.histogram == nil {
		if c.inUse == len(c.histograms) {
			c.histograms = append(c.histograms, new(kernel.Histogram))
		}
		t.histogram = c.histograms[c.inUse]
		t.histogram.Reset(of.values.Len())
		c.inUse++
	}
	return t.histogram
}
