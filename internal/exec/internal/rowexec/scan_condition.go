package rowexec

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// rowsPerValue is how many rows a segment needs for each distinct value before it pays to test the values
// instead of the rows.
const rowsPerValue = 32

// scanCondition is one condition of a filter over a scan.
type scanCondition struct {
	expr plan.Expr
	// reads indexes the scan's output, and columns holds the same columns.
	reads   []int
	columns []*plan.Column
	// byValue is set if the outcome follows from the value of one column, at little cost.
	byValue bool
}

func newScanCondition(e plan.Expr, output []*plan.Column) scanCondition {
	columns := needed(output, nil, e)
	correlated := plan.Contains(e, func(e plan.Expr) bool {
		q, ok := e.(*plan.Subquery)
		return ok && len(plan.OuterColumns(q.Query)) > 0
	})
	return scanCondition{
		expr: e, reads: columnIndexes(output, columns), columns: columns,
		byValue: len(columns) == 1 && !correlated && !plan.IsVolatile(e),
	}
}

// scanTest is one reader's state for a condition.
type scanTest struct {
	scanCondition
	evaluator *plan.Evaluator
	// passes holds 1 for each code of segment that passes, after the outcome for NULL. It is nil if the
	// segment's rows are to be tested one by one.
	segment *storage.Segment
	passes  []uint8
	codes   []int32
}

func newScanTest(rt *run, condition scanCondition) *scanTest {
	return &scanTest{scanCondition: condition, evaluator: plan.Compile(condition.expr, condition.columns, rt)}
}

// apply returns which of the reader's rows in hand pass.
func (t *scanTest) apply(r *scanReader) ([]int32, error) {
	if t.byValue && t.segment != r.segment {
		t.segment = r.segment
		t.passes = t.testValues(r.column(t.reads[0]))
	}
	if t.passes == nil {
		rows, err := r.read(t.reads)
		if err != nil {
			return nil, err
		}
		return t.evaluator.Select(rows)
	}
	t.codes = resized(t.codes, len(r.live))
	if err := r.column(t.reads[0]).GatherCodes(r.live, t.codes); err != nil {
		return nil, err
	}
	kept, count := t.codes, 0
	for row, code := range t.codes {
		kept[count] = int32(row)
		count += int(t.passes[code+1])
	}
	return kept[:count], nil
}

// testValues returns the outcome for each value of a column, if it has few. An error also leaves the test
// to the rows, since it counts only if a live row with that value gets this far.
func (t *scanTest) testValues(column *storage.Column) []uint8 {
	if encoding := column.Encoding(); encoding != storage.Bitmaps && encoding != storage.Codes {
		return nil
	}
	values, err := column.Values()
	if err != nil || values.Len()*rowsPerValue > t.segment.Rows() {
		return nil
	}
	all := sqltype.VectorOf(values.Type, sqltype.Null)
	all.AppendVector(values)
	kept, err := t.evaluator.Select(&sqltype.Batch{Rows: all.Len(), Columns: []*sqltype.Vector{all}})
	if err != nil {
		return nil
	}
	passes := make([]uint8, all.Len())
	for _, code := range kept {
		passes[code] = 1
	}
	return passes
}
