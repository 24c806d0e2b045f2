package rowexec

import (
	"slices"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func columnIndex(columns []*plan.Column, id plan.ColumnID) int {
	return slices.IndexFunc(columns, func(c *plan.Column) bool { return c.ID == id })
}

// columnIndexes returns where each wanted column is among columns, or -1.
func columnIndexes(columns, want []*plan.Column) []int {
	indexes := make([]int, len(want))
	for i, column := range want {
		indexes[i] = columnIndex(columns, column.ID)
	}
	return indexes
}

// needed returns those of columns that are to be kept or that an expression reads.
func needed(columns, keep []*plan.Column, exprs ...plan.Expr) []*plan.Column {
	used := make(map[plan.ColumnID]bool)
	for _, column := range keep {
		used[column.ID] = true
	}
	for _, e := range exprs {
		for _, column := range plan.Reads(e) {
			used[column.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(columns), func(c *plan.Column) bool { return !used[c.ID] })
}

func typesOf[E plan.Expr](exprs []E) []sqltype.Type {
	types := make([]sqltype.Type, len(exprs))
	for i, e := range exprs {
		types[i] = e.Type()
	}
	return types
}

func elementsAt[T any](all []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = all[index]
	}
	return picked
}

// pick returns some columns of a batch.
func pick(rows *sqltype.Batch, columns []int) *sqltype.Batch {
	return &sqltype.Batch{Rows: rows.Rows, Columns: elementsAt(rows.Columns, columns)}
}

// widen returns a batch with more columns at the end.
func widen(rows *sqltype.Batch, columns ...*sqltype.Vector) *sqltype.Batch {
	return &sqltype.Batch{Rows: rows.Rows, Columns: slices.Concat(rows.Columns, columns)}
}

// subset returns the rows that a strictly ascending list names, with no copy if that is all of them.
func subset(rows *sqltype.Batch, kept []int32) *sqltype.Batch {
	if len(kept) == rows.Rows {
		return rows
	}
	return rows.Take(kept)
}

func rowValues(columns []*sqltype.Vector, row int) []sqltype.Value {
	values := make([]sqltype.Value, len(columns))
	for i, column := range columns {
		values[i] = column.Value(row)
	}
	return values
}

func hasNull(columns []*sqltype.Vector, row int) bool {
	return slices.ContainsFunc(columns, func(column *sqltype.Vector) bool { return column.IsNull(row) })
}

// resized returns scratch space of n elements, whose contents are undefined.
func resized[T any](scratch []T, n int) []T { return slices.Grow(scratch[:0], n)[:n] }

// evaluators computes a list of expressions.
type evaluators []*plan.Evaluator

func (rt *run) compile(exprs []plan.Expr, input []*plan.Column) evaluators {
	compiled := make(evaluators, len(exprs))
	for i, e := range exprs {
		compiled[i] = plan.Compile(e, input, rt)
	}
	return compiled
}

func (evs evaluators) eval(rows *sqltype.Batch) (*sqltype.Batch, error) {
	out := &sqltype.Batch{Rows: rows.Rows, Columns: make([]*sqltype.Vector, len(evs))}
	for i, ev := range evs {
		var err error
		if out.Columns[i], err = ev.Eval(rows); err != nil {
			return nil, err
		}
	}
	return out, nil
}
