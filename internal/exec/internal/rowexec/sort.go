package rowexec

import (
	"slices"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/exec/internal/rowsort"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func (rt *run) openSort(node *plan.Sort, want []*plan.Column) (pipeline.Source, error) {
	columns := needed(node.Input.Columns(), slices.Concat(want, sortColumns(node.Keys)))
	order := newOrdering(columns, node.Keys)
	var rows *sqltype.Batch
	var err error
	if node.Keep > 0 && node.Keep <= maxTopRows {
		rt.Note(node, "Sort Method: top-N")
		rows, order, err = rt.collectTop(columnsOf(node.Input, columns), typesOf(columns), order, int(node.Keep))
	} else {
		rows, err = rt.collect(columnsOf(node.Input, columns), typesOf(columns))
	}
	if err != nil {
		return nil, err
	}
	sorted, err := rowsort.Order(rt, order.keys(rows), rows.Rows)
	if err != nil {
		return nil, err
	}
	if node.Keep > 0 {
		sorted = sorted[:min(int64(len(sorted)), node.Keep)]
	}
	return inOrder(rows.Pick(columnIndexes(columns, want)), sorted), nil
}

// inOrder returns a source of the rows that a list names. Its readers copy them, so that is done in parallel.
func inOrder(rows *sqltype.Batch, order []int32) pipeline.Source {
	return pipeline.FromRange(len(order), func(from, to int) *sqltype.Batch { return rows.Take(order[from:to]) })
}

func sortColumns(keys []plan.SortKey) []*plan.Column {
	columns := make([]*plan.Column, len(keys))
	for i, key := range keys {
		columns[i] = key.Column
	}
	return columns
}

// ordering is sort keys by their place in a batch.
type ordering []orderedColumn

type orderedColumn struct {
	index int
	plan.Order
}

func newOrdering(columns []*plan.Column, keys []plan.SortKey) ordering {
	o := make(ordering, len(keys))
	for i, key := range keys {
		o[i] = orderedColumn{columnIndex(columns, key.Column.ID), key.Order}
	}
	return o
}

func (o ordering) keys(rows *sqltype.Batch) []rowsort.Key {
	keys := make([]rowsort.Key, len(o))
	for i, column := range o {
		keys[i] = rowsort.Key{Values: rows.Columns[column.index], Order: column.Order}
	}
	return keys
}
