package origin

import (
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
)

// maxRounds bounds the passes over all of a query's recursive steps. One usually needs two or three, but they multiply
// where recursion is nested. Past it nothing is proven of a recursive query.
const maxRounds = 200

// node gives a value to each column that a subtree makes.
func (t *tracer) node(node plan.Node) {
	switch n := node.(type) {
	case *plan.Scan:
		t.scan(n.Table, n.Output, n.Stored)
	case *plan.ForeignScan:
		stored := make([]catalog.ColumnID, len(n.Output))
		for i := range stored {
			stored[i] = n.Table.Columns[n.Places[i]].ID
		}
		t.scan(n.Table, n.Output, stored)
	case *plan.Values:
		t.literalRows(n)
	case *plan.FunctionScan:
		t.tableCalls(n.Calls)
	case *plan.ProjectSet:
		t.node(n.Input)
		t.tableCalls(n.Calls)
	case *plan.Filter:
		t.node(n.Input)
		t.assume(n.Conditions)
		t.narrowKeys(n, n.Conditions)
	case *plan.Project:
		t.node(n.Input)
		for _, item := range n.Items {
			t.values[item.Column.ID] = t.expr(item.Expr)
		}
	case *plan.Join:
		t.join(n)
		t.narrowKeys(n, n.On)
	case *plan.Aggregate:
		t.aggregate(n)
	case *plan.Window:
		t.window(n)
	case *plan.SetOp:
		t.setOperation(n)
	case *plan.With:
		floor := t.nextTerm()
		t.ctes[n.CTE] = t.branch(n.Query, t.newTerms(len(n.Query.Columns())), floor)
		t.node(n.Body)
	case *plan.CTEScan:
		t.scanExported(n.Output, t.ctes[n.CTE])
	case *plan.RecursiveUnion:
		t.recursion(n)
	default:
		t.otherNode(n)
	}
}

func (t *tracer) scan(table *catalog.Relation, output []*plan.Column, stored []catalog.ColumnID) {
	terms := t.newTerms(len(output))
	var ties []tie
	for i, column := range output {
		// A tie to a bitmap has a meaning of its own: see tyingToMembers.
		if !column.DataType.IsBitmap() {
			ties = append(ties, tie{stored[i], terms[i]})
		}
	}
	scanned := t.rowOf(table, ties)
	t.rows = append(t.rows, scanned)
	for i, column := range output {
		t.values[column.ID] = value{terms[i], []read{{row: scanned, column: stored[i]}}}
	}
}

func (t *tracer) literalRows(n *plan.Values) {
	for i, column := range n.Output {
		cells := make([]plan.Expr, len(n.Rows))
		for j, row := range n.Rows {
			cells[j] = row[i]
		}
		t.values[column.ID] = t.made(t.readsOf(cells))
	}
}

// otherNode is for the nodes that only pass rows on, such as Sort, and for any that the tracer does not know.
func (t *tracer) otherNode(n plan.Node) {
	inputs, exprs := plan.Parts(n)
	for _, input := range inputs {
		t.node(input)
	}
	for _, column := range plan.Defines(n) {
		sources := []value{{reads: t.readsOf(exprs)}}
		for _, input := range inputs {
			for _, from := range input.Columns() {
				sources = append(sources, t.column(from))
			}
		}
		t.values[column.ID] = t.made(t.blurred(sources))
	}
}

// branch traces a subtree whose rows go elsewhere, and exports its columns.
func (t *tracer) branch(n plan.Node, terms []term, floor term) []value {
	t.apart(func() { t.node(n) })
	return t.export(n.Columns(), terms, floor)
}

func (t *tracer) setOperation(n *plan.SetOp) {
	floor := t.nextTerm()
	terms := t.newTerms(len(n.Output))
	values := t.branch(n.Inputs[0], terms, floor)
	// The other inputs of INTERSECT and EXCEPT only choose among the first one's rows.
	if n.Kind == plan.Union {
		for _, input := range n.Inputs[1:] {
			addReads(values, t.branch(input, terms, floor))
		}
		for i := range values {
			values[i].reads = amongOthers(values[i].reads)
		}
	}
	t.scanExported(n.Output, values)
}

// amongOthers returns the reads of a union's column. A figure of some rows is no longer the same for each result.
func amongOthers(reads []read) []read {
	return edited(reads, func(r *read) {
		if r.role == catalog.Figure && r.narrowed {
			r.role = catalog.GroupFigure
		}
	})
}

// recursion traces the step on all that is known of the rows so far, until that adds nothing.
func (t *tracer) recursion(n *plan.RecursiveUnion) {
	floor := t.nextTerm()
	terms := t.newTerms(len(n.Output))
	values := t.branch(n.Seed, terms, floor)
	t.ctes[n.Working] = values
	for addReads(values, t.branch(n.Step, terms, floor)) {
		t.rounds++
		if t.rounds > maxRounds {
			reads := t.blurred(values)
			for i := range values {
				values[i].reads = reads
			}
			break
		}
	}
	t.scanExported(n.Output, values)
}

// addReads reports whether any read was new.
func addReads(values, more []value) (grew bool) {
	for i := range values {
		reads := union(values[i].reads, more[i].reads)
		grew = grew || len(reads) > len(values[i].reads)
		values[i].reads = reads
	}
	return grew
}

// quoting has the results of functions and system views that quote values from any table.
var quoting = map[string][]string{
	"pg_stats":       {"most_common_vals", "histogram_bounds"},
	"pgvenn.profile": {"value"},
	"tags":           {"top_values"},
	"pgvenn.verify":  {"key"},
}

func (t *tracer) tableCalls(calls []plan.TableCall) {
	for _, call := range calls {
		for i, column := range call.Output {
			reads := t.callReads(call.Func, call.Args, column.DataType)
			if names := quoting[call.Func.Name]; names != nil && quotes(call, i, names) {
				reads = append(reads, read{row: t.rowOf(nil, nil), computed: true})
			}
			t.values[column.ID] = t.made(reads)
		}
		// pgvenn.changes gives the keys of an audience.
		if call.Audience != nil {
			t.scan(call.Audience, call.Output[:1], []catalog.ColumnID{call.Audience.UserKey.Column})
		}
	}
}

func quotes(call plan.TableCall, place int, names []string) bool {
	shape := call.Func.Table.Columns
	isWholeRow := call.Output[place].DataType.Shape != nil
	return isWholeRow || shape != nil && slices.Contains(names, shape.Names[place])
}
