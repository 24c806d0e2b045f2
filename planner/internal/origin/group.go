package origin

import (
	"maps"
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// group is the rows that give one result of an aggregate, or a window's partition.
type group struct {
	*tracer
	// start is the first term of the input. Lower ones are the same in all its rows.
	start term
	// scanned lists the rows of the input's scans.
	scanned []*row
	// fixed has other terms that are the same throughout a group.
	fixed map[term]bool
	// isEveryone is set if there is only one group, whatever the enclosing query's row.
	isEveryone bool
	// isWindow is set for a window's partition.
	isWindow bool
	// isNarrowed is set if the input may lack some rows of its tables, and isPart if a call takes only some of the group's.
	isNarrowed bool
	isPart     bool
}

// groupsOf traces an input, and the keys that divide it.
func (t *tracer) groupsOf(input plan.Node, keys []plan.Expr) (*group, []value) {
	firstRow := len(t.rows)
	g := &group{tracer: t, fixed: map[term]bool{}, isEveryone: len(keys) == 0 && len(plan.OuterColumns(input)) == 0}
	g.isNarrowed = !hasAllRows(input)
	g.start = t.apart(func() { t.node(input) })
	values := make([]value, len(keys))
	for i, key := range keys {
		values[i] = t.expr(key)
		g.fixed[values[i].term] = true
	}
	g.scanned = slices.Clone(t.rows[firstRow:])
	g.fixSingleRows()
	return g, values
}

// hasAllRows reports whether nothing in a subtree can leave out a row. It errs towards false.
func hasAllRows(node plan.Node) bool {
	switch n := node.(type) {
	case *plan.Scan:
		return n.Sample == nil
	case *plan.ForeignScan, *plan.FunctionScan, *plan.Values:
		return true
	case *plan.Join:
		return n.Kind == plan.InnerJoin && len(n.On) == 0 && hasAllRows(n.Left) && hasAllRows(n.Right)
	case *plan.Project, *plan.ProjectSet, *plan.Sort:
		return hasAllRows(plan.Inputs(n)[0])
	default:
		return false
	}
}

// narrowKeys is for a node that chooses among groups. By a key or a value, as with HAVING email = 'x', it can choose one person.
func (t *tracer) narrowKeys(n plan.Node, conditions []plan.Expr) {
	if !slices.ContainsFunc(conditions, t.testsValue) {
		return
	}
	for _, column := range n.Columns() {
		v := t.column(column)
		if slices.ContainsFunc(v.reads, isGroupKey) {
			t.values[column.ID] = value{v.term, narrowed(v.reads)}
		}
	}
}

func isGroupKey(r read) bool { return r.role == catalog.GroupKey }

// testsValue reports whether a condition reads more than counts and figures.
func (t *tracer) testsValue(condition plan.Expr) bool {
	isValue := func(r read) bool { return r.role == catalog.PlainValue || r.role == catalog.GroupKey }
	return slices.ContainsFunc(plan.Reads(condition), func(column *plan.Column) bool {
		return slices.ContainsFunc(t.column(column).reads, isValue)
	})
}

// addedBy returns the part of a group that a call adds up. Its FILTER, which may be nil, or a CASE in its argument can
// narrow that to one user's rows, as a WHERE can.
func (g *group) addedBy(filter plan.Expr, args []plan.Expr) *group {
	var conditions []plan.Expr
	if filter != nil {
		conditions = append(conditions, filter)
	}
	for _, arg := range args {
		if choice, isCase := withoutCasts(arg).(*plan.Case); isCase {
			conditions = append(conditions, choice.Conditions...)
		}
	}
	if conditions == nil {
		return g
	}
	part := *g
	part.isPart = true
	part.fixed = maps.Clone(g.fixed)
	for _, pair := range equatedIn(conditions) {
		for i, e := range pair {
			if part.isFixed(g.expr(pair[1-i]).term) {
				part.fixed[g.expr(e).term] = true
			}
		}
	}
	part.fixSingleRows()
	return &part
}

func (g *group) isFixed(start term) bool {
	return slices.ContainsFunc(g.equalTo(start), func(equal term) bool { return equal < g.start || g.fixed[equal] || g.constants[equal] })
}

// fixSingleRows fixes all the columns of each row that has a fixed unique column, which may fix further rows.
func (g *group) fixSingleRows() {
	rows := slices.Clone(g.scanned)
	for count := -1; count != len(rows); {
		count = len(rows)
		rows = slices.DeleteFunc(rows, func(r *row) bool {
			if !g.isSingle(r) {
				return false
			}
			for _, tie := range r.ties {
				g.fixed[tie.term] = true
			}
			return true
		})
	}
}

func (g *group) isSingle(r *row) bool {
	return r.table != nil && slices.ContainsFunc(r.table.Indexes, func(index catalog.Index) bool {
		return index.IsUnique() && len(index.Columns) == 1 && g.fixes(r, index.Columns[0])
	})
}

// isOfOneUser reports whether a group has only one user's rows of a table. A figure of those is as personal as they are.
func (g *group) isOfOneUser(r *row) bool {
	return g.isSingle(r) || r.table != nil && r.table.UserKey != nil && g.fixes(r, r.table.UserKey.Column)
}

func (g *group) fixes(r *row, column catalog.ColumnID) bool {
	return slices.ContainsFunc(r.ties, func(tie tie) bool { return tie.column == column && g.isFixed(tie.term) })
}

func (t *tracer) aggregate(n *plan.Aggregate) {
	exprs := make([]plan.Expr, len(n.Keys))
	for i, key := range n.Keys {
		exprs[i] = key.Expr
	}
	g, keys := t.groupsOf(n.Input, exprs)
	results := t.newTerms(len(n.Calls))
	toMembers := t.tyingToMembers(n.Calls, results)
	var groupings []read
	for i := range keys {
		keys[i].reads = asKey(toMembers(keys[i].reads))
		if g.isNarrowed {
			keys[i].reads = narrowed(keys[i].reads)
		}
		groupings = append(groupings, inRole(computed(keys[i].reads), catalog.Grouping)...)
	}
	for i, call := range n.Calls {
		reads := g.addedBy(call.Filter, call.Args).aggregated(call.Func, call.Args, call.Column.DataType)
		if isFigure(call.Column.DataType) && reads != nil {
			reads = union(reads, groupings)
		}
		t.values[call.Column.ID] = value{results[i], reads}
	}
	for i, key := range keys {
		if slices.ContainsFunc(n.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			key.term = t.orNull(key.term)
		}
		t.values[n.Keys[i].Column.ID] = key
	}
}

// tyingToMembers returns a function that ties the reads of a group's key to the results that name members of the group, as
// rb_build_agg(uid) and min(uid) do. Every member has the key, so it is as much that member's own as anybody's.
func (t *tracer) tyingToMembers(calls []plan.AggregateCall, results []term) func([]read) []read {
	naming := map[term][]term{}
	for i, call := range calls {
		collects := call.Func.Measure == sqlfn.MeasureCollect && call.Args[0].Type().IsInteger()
		picks := call.Func.Measure == sqlfn.MeasureMin || call.Func.Measure == sqlfn.MeasureMax
		if call.Filter == nil && (collects || picks) {
			member := t.expr(call.Args[0]).term
			naming[member] = append(naming[member], results[i])
		}
	}
	return t.retying(func(own term) []term {
		terms := []term{own}
		for _, equal := range t.equalTo(own) {
			terms = append(terms, naming[equal]...)
		}
		return terms
	})
}

// asKey returns the reads of a group's key. A figure of one user's rows, as in a histogram of what each has spent, is then
// a key like any other, however those rows were found.
func asKey(reads []read) []read {
	reads = inRole(reads, catalog.GroupKey)
	if slices.ContainsFunc(reads, func(r read) bool { return r.role.IsFigure() }) {
		return reads
	}
	return slices.DeleteFunc(reads, func(r read) bool { return r.role == catalog.Grouping })
}

// inRole gives a role to those reads that are not already part of a figure.
func inRole(reads []read, role catalog.CopyRole) []read {
	return edited(reads, func(r *read) {
		if r.role == catalog.PlainValue || r.role == catalog.GroupKey {
			r.role = role
		}
	})
}

// aggregated returns the reads of an aggregate's result.
func (g *group) aggregated(f *sqlfn.Function, args []plan.Expr, result sqltype.Type) []read {
	if f.Measure == sqlfn.MeasureCount {
		return nil
	}
	reads := g.readsOf(args)
	if !picksValue(f) && !isCollection(result) {
		reads = computed(reads)
	}
	if !isFigure(result) {
		return inRole(masking(reads), catalog.PlainValue)
	}
	if g.isNarrowed || g.isPart {
		reads = narrowed(reads)
	}
	// A figure of a whole partition is as much the current row's own as anybody's.
	isOwn := g.isWindow && !g.isPart && !picksValue(f)
	role := catalog.GroupFigure
	if g.isEveryone || isOwn {
		role = catalog.Figure
	}
	var figures, ofOneUser []read
	for _, r := range reads {
		r.picked = picksValue(f) && (r.picked || !r.role.IsFigure())
		if r.masked || g.isOfOneUser(r.row) {
			ofOneUser = append(ofOneUser, r)
		} else if r.role != catalog.Grouping {
			figures = append(figures, r)
		}
	}
	return union(inRole(figures, role), inRole(ofOneUser, catalog.PlainValue))
}

// picksValue reports whether an aggregate gives one row's value.
func picksValue(f *sqlfn.Function) bool {
	return f.Measure == sqlfn.MeasureMin || f.Measure == sqlfn.MeasureMax ||
		f.Operation == sqlfn.MostFrequent || f.Operation == sqlfn.PickPercentile
}

// isFigure reports whether a type is one of numbers, times or truth values.
func isFigure(t sqltype.Type) bool {
	category, _ := t.Category()
	return !t.Array && slices.Contains(
		[]sqltype.Category{sqltype.CategoryNumeric, sqltype.CategoryBool, sqltype.CategoryDateTime, sqltype.CategoryTimespan}, category)
}

func (t *tracer) window(n *plan.Window) {
	partition := make([]plan.Expr, len(n.PartitionBy))
	for i, column := range n.PartitionBy {
		partition[i] = column
	}
	g, keys := t.groupsOf(n.Input, partition)
	g.isWindow = true
	// A call reads other rows than the current one, and shares only the partition with them.
	toOtherRow := t.retying(func(own term) []term {
		return slices.DeleteFunc(t.equalTo(own), func(equal term) bool {
			return equal >= g.start && !slices.ContainsFunc(keys, func(key value) bool { return key.term == equal })
		})
	})
	for _, call := range n.Calls {
		t.values[call.Column.ID] = t.made(toOtherRow(g.windowed(call)))
	}
}

func (g *group) windowed(call plan.WindowCall) []read {
	switch {
	case len(call.Args) == 0 || call.Func.Measure == sqlfn.MeasureCount:
		return nil
	case call.Func.Aggregate == nil:
		return inRole(union(g.expr(call.Args[0]).reads, computed(g.readsOf(call.Args[1:]))), catalog.PlainValue)
	case call.Frame.Start.Kind == plan.UnboundedPreceding:
		return g.addedBy(call.Filter, call.Args).aggregated(call.Func, call.Args, call.Column.DataType)
	}
	// A moving frame may hold a single row.
	return inRole(computed(g.readsOf(call.Args)), catalog.PlainValue)
}
