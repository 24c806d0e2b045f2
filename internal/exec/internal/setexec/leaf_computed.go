package setexec

import (
	"pgvenn/internal/exec/internal/segfilter"
	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/kernel"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// computedSource is a source whose rows are not stored.
type computedSource interface {
	// users returns the users of the worker's group that have a row.
	users() (sieve.Sieve, error)
	// read returns the rows of a mask's users, with all columns.
	read(m *sieve.Mask) (userRows, error)
}

// computedLeaf filters the rows of a computed source.
type computedLeaf struct {
	source computedSource
	// Both forms of the filter are nil if there is none.
	condition *segfilter.Condition
	evaluator *plan.Evaluator
}

func (w *worker) newComputedLeaf(set *plan.SetLeaf, source computedSource) *computedLeaf {
	l := &computedLeaf{source: source}
	if len(set.Filter) > 0 {
		filter, columns := plan.AndOf(set.Filter...), set.Source.Columns()
		l.condition, l.evaluator = segfilter.NewCondition(filter, columns, w.rt), plan.Compile(filter, columns, w.rt)
	}
	return l
}

func (l *computedLeaf) users() (sieve.Sieve, error) {
	if l.condition == nil {
		return l.source.users()
	}
	return l, nil
}

func (l *computedLeaf) Cost() sieve.Cost { return sieve.IDs }

func (l *computedLeaf) Narrow(m *sieve.Mask) error {
	rows, err := l.source.read(m)
	if err != nil {
		return err
	}
	passed := m.Scratch().Cleared()
	err = l.condition.Mark(passed, rows.users, rows.Batch, m)
	m.And(kernel.Operand{Words: passed})
	return err
}

func (l *computedLeaf) reader(columns []int) (rowReader, error) {
	return func(m *sieve.Mask) (userRows, error) {
		rows, err := l.source.read(m)
		if err != nil {
			return rows, err
		}
		picked := userRows{users: rows.users, Batch: &sqltype.Batch{Rows: rows.Rows}}
		for _, i := range columns {
			picked.Columns = append(picked.Columns, rows.Columns[i])
		}
		if l.evaluator == nil {
			return picked, nil
		}
		passed, err := l.evaluator.Select(rows.Batch)
		return picked.take(passed), err
	}, nil
}

// within returns the rows whose users are in a mask.
func (r userRows) within(mask kernel.Operand) userRows {
	kept := make([]int32, 0, len(r.users))
	for row, user := range r.users {
		if mask.Has(user) {
			kept = append(kept, int32(row))
		}
	}
	if len(kept) == len(r.users) {
		return r
	}
	return r.take(kept)
}
