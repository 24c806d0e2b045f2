package origin

import (
	"cmp"
	"fmt"
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
)

// value is what is known of an expression.
type value struct {
	term  term
	reads []read
}

// read is a stored column that a value may show something of.
type read struct {
	row      *row
	column   catalog.ColumnID
	role     catalog.CopyRole
	computed bool
	narrowed bool
	// picked is set for a figure that is one row's value, as a maximum is.
	picked bool
	// masked is set for what was a figure, until an expression hid whether that has any rows.
	masked bool
}

func isPicked(r read) bool { return r.picked && r.role.IsFigure() }

// row stands for the row of a table that a read comes from. Its table is nil for statistics, which may quote any.
type row struct {
	table *catalog.Relation
	ties  []tie
}

// tie says that a term has the value of one of a row's columns, unless that is NULL.
type tie struct {
	column catalog.ColumnID
	term   term
}

func (t *tracer) rowOf(table *catalog.Relation, ties []tie) *row {
	slices.SortFunc(ties, func(a, b tie) int { return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(a.term, b.term)) })
	ties = slices.Compact(ties)
	name := fmt.Sprintf("%p %v", table, ties)
	if t.known[name] == nil {
		t.known[name] = &row{table, ties}
	}
	return t.known[name]
}

// made returns a value that is not known to equal any other.
func (t *tracer) made(reads ...[]read) value { return value{t.newTerm(), union(reads...)} }

func union(lists ...[]read) (all []read) {
	seen := map[read]bool{}
	for _, r := range slices.Concat(lists...) {
		if !seen[r] {
			seen[r] = true
			all = append(all, r)
		}
	}
	return all
}

// edited returns a copy of some reads, with a change to each.
func edited(reads []read, edit func(*read)) []read {
	reads = slices.Clone(reads)
	for i := range reads {
		edit(&reads[i])
	}
	return union(reads)
}

func computed(reads []read) []read { return edited(reads, func(r *read) { r.computed = true }) }

func narrowed(reads []read) []read { return edited(reads, func(r *read) { r.narrowed = true }) }

// masking returns the reads of a value that is not blank where a figure in it is NULL. A recheck could not tell whether such a
// figure has any rows left, so it counts as a plain value from then on.
func masking(reads []read) []read {
	return edited(reads, func(r *read) {
		if r.role.IsFigure() && r.narrowed {
			r.role = catalog.PlainValue
			r.masked = true
		}
	})
}

// mixing returns the reads of a value that is computed from all of them. With anything else, as in max(total) / sum(total), a
// picked value no longer shows.
func mixing(reads []read) []read {
	if !slices.ContainsFunc(reads, func(r read) bool { return !isPicked(r) && r.role != catalog.Grouping }) {
		return reads
	}
	return edited(reads, func(r *read) { r.picked = false })
}

// retying returns a function that moves reads to rows with other ties. Each tie gives way to those that replace lists
// for its term.
func (t *tracer) retying(replace func(term) []term) func([]read) []read {
	moved := map[*row]*row{}
	move := func(r *read) {
		if moved[r.row] == nil {
			var ties []tie
			for _, old := range r.row.ties {
				for _, replacement := range replace(old.term) {
					ties = append(ties, tie{old.column, replacement})
				}
			}
			moved[r.row] = t.rowOf(r.row.table, ties)
		}
		r.row = moved[r.row]
	}
	return func(reads []read) []read { return edited(reads, move) }
}

// export describes some columns of a subtree without the subtree's own terms, which start at floor. The columns get the
// given terms, and rows stay tied only to those and to the enclosing query.
func (t *tracer) export(columns []*plan.Column, terms []term, floor term) []value {
	exported := map[term][]term{}
	for i, name := range terms {
		inner := t.column(columns[i]).term
		exported[inner] = append(exported[inner], name)
	}
	retie := t.retying(func(inner term) (outer []term) {
		for _, equal := range t.equalTo(inner) {
			if equal < floor {
				outer = append(outer, equal)
			} else {
				outer = append(outer, exported[equal]...)
			}
		}
		return outer
	})
	values := make([]value, len(terms))
	for i, name := range terms {
		values[i] = value{name, retie(t.column(columns[i]).reads)}
	}
	return values
}

// scanExported gives some columns exported values under new terms, since two scans of a CTE are at different rows.
func (t *tracer) scanExported(columns []*plan.Column, values []value) {
	renamed := map[term]term{}
	for _, v := range values {
		renamed[v.term] = t.newTerm()
	}
	retie := t.retying(func(old term) []term {
		if name, isColumn := renamed[old]; isColumn {
			return []term{name}
		}
		return []term{old}
	})
	listed := map[*row]bool{}
	for i, column := range columns {
		reads := retie(values[i].reads)
		t.values[column.ID] = value{renamed[values[i].term], reads}
		for _, r := range reads {
			if !listed[r.row] {
				listed[r.row] = true
				t.rows = append(t.rows, r.row)
			}
		}
	}
}

// blurred returns the reads of a value that may be made of some others in any way, from any of their rows.
func (t *tracer) blurred(values []value) []read {
	var reads []read
	for _, v := range values {
		reads = append(reads, v.reads...)
	}
	untie := t.retying(func(term) []term { return nil })
	return edited(untie(reads), func(r *read) {
		r.computed = true
		r.role = catalog.PlainValue
	})
}
