package rowexec

import (
	"slices"
	"time"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// tableScan reads a table, and applies the Filter above it if there is one: each condition reads its
// columns only for the rows that have passed the earlier ones, and the other columns come last.
type tableScan struct {
	rt         *run
	node       *plan.Scan
	parts      [][]blockRange
	sample     *sample
	conditions []scanCondition
	// want indexes node.Output.
	want []int
}

func (rt *run) openScan(node *plan.Scan, conditions []plan.Expr, want []*plan.Column) (pipeline.Source, error) {
	sample, err := rt.newSample(node.Sample)
	if err != nil {
		return nil, err
	}
	s := &tableScan{
		rt: rt, node: node, sample: sample, want: columnIndexes(node.Output, want),
		parts: splitTable(rt.Snapshot().Table(node.Table.ID), node.NullKeys),
	}
	for _, condition := range conditions {
		s.conditions = append(s.conditions, newScanCondition(condition, node.Output))
	}
	if s.filters() {
		rt.statement.actuals.update(node, func(actual *plan.Actual) { actual.Loops++ })
	}
	return s, nil
}

// filters reports whether the scan stands in for a Filter, and so has to measure the Scan node itself.
func (s *tableScan) filters() bool { return len(s.conditions) > 0 }

func (s *tableScan) Parts() int { return len(s.parts) }

func (s *tableScan) NewReader() pipeline.Reader {
	r := &scanReader{scan: s, gathered: make([]*sqltype.Vector, len(s.node.Output))}
	for _, condition := range s.conditions {
		r.tests = append(r.tests, newScanTest(s.rt, condition))
	}
	return r
}

type scanReader struct {
	scan      *tableScan
	tests     []*scanTest
	positions positionReader

	// The rows in hand: their segment, their positions, and those of their columns that have been read.
	segment  *storage.Segment
	live     []uint32
	gathered []*sqltype.Vector

	scanned int64
	reading time.Duration
}

func (r *scanReader) Seek(part int) error {
	r.positions.start(r.scan.parts[part], r.scan.sample)
	return nil
}

func (r *scanReader) Next() (*sqltype.Batch, error) {
	for {
		var err error
		if r.segment, r.live, err = r.positions.next(); r.segment == nil || err != nil {
			return nil, err
		}
		r.scanned += int64(len(r.live))
		clear(r.gathered)
		if err := r.applyConditions(); err != nil {
			return nil, err
		}
		if len(r.live) > 0 {
			return r.read(r.scan.want)
		}
		if err := r.scan.rt.Check(); err != nil {
			return nil, err
		}
	}
}

func (r *scanReader) applyConditions() error {
	for i, test := range r.tests {
		if len(r.live) == 0 {
			break
		}
		kept, err := test.apply(r)
		if err != nil {
			return err
		}
		if len(kept) < len(r.live) {
			r.narrow(kept, r.tests[i+1:])
		}
	}
	return nil
}

// narrow keeps some of the rows in hand, with the columns that are wanted or that later tests read.
func (r *scanReader) narrow(kept []int32, later []*scanTest) {
	for i, row := range kept {
		r.live[i] = r.live[row]
	}
	r.live = r.live[:len(kept)]
	for c, values := range r.gathered {
		r.gathered[c] = nil
		if values != nil && (slices.Contains(r.scan.want, c) ||
			slices.ContainsFunc(later, func(test *scanTest) bool { return slices.Contains(test.reads, c) })) {
			r.gathered[c] = values.Take(kept)
		}
	}
}

func (r *scanReader) column(c int) *storage.Column { return r.segment.Column(r.scan.node.Stored[c]) }

// read returns some columns of the rows in hand.
func (r *scanReader) read(columns []int) (*sqltype.Batch, error) {
	if r.scan.rt.statement.actuals != nil {
		defer func(started time.Time) { r.reading += time.Since(started) }(time.Now())
	}
	for _, c := range columns {
		if r.gathered[c] == nil {
			var err error
			if r.gathered[c], err = r.column(c).Gather(r.live); err != nil {
				return nil, err
			}
		}
	}
	return &sqltype.Batch{Rows: len(r.live), Columns: elementsAt(r.gathered, columns)}, nil
}

func (r *scanReader) Close() {
	if r.scan.filters() {
		r.scan.rt.statement.actuals.update(r.scan.node, func(actual *plan.Actual) {
			actual.Rows += r.scanned
			actual.Total += r.reading
		})
	}
}
