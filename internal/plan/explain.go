package plan

import (
	"fmt"
	"strings"
	"time"
)

// Actual is what running a node took, summed over its workers.
type Actual struct {
	Rows, Loops  int64
	First, Total time.Duration
	// Notes are lines such as "Bytes Read: 25000000".
	Notes []string
}

// ExplainOptions says what EXPLAIN prints. Actuals is nil without ANALYZE.
type ExplainOptions struct {
	Costs, Verbose, Timing bool
	Actuals                map[Node]*Actual
}

// Explain prints a plan in PostgreSQL's text format.
func Explain(root Node, stats Statistics, options ExplainOptions) []string {
	x := &explainer{
		ExplainOptions: options,
		estimator:      NewEstimator(stats),
		qualified:      options.Verbose || countRelations(root) > 1,
		definitions:    map[ColumnID]string{},
		subqueries:     map[Node]string{},
		working:        map[*CTE]bool{},
	}
	x.estimator.Of(root)
	return x.appendLines(nil, x.describe(root), "", "")
}

// entry is one operator of a printed plan. Several nodes may share one, as a scan and its filter do.
type entry struct {
	title    string
	details  []string
	children []*entry
	estimate Estimate
	// columns give the width, and the Output line of VERBOSE.
	columns []*Column
	// measured is the node whose actuals the entry shows, or nil for none.
	measured Node
	notes    []string
	// before and after are the plans of subqueries and CTEs, which are printed around the children.
	before, after []subplan
}

type subplan struct {
	label string
	root  *entry
}

// detail adds a line to the entry, unless text is empty.
func (e *entry) detail(name, text string) *entry {
	if text != "" {
		e.details = append(e.details, name+": "+text)
	}
	return e
}

// explainer turns nodes into entries, and entries into lines.
type explainer struct {
	ExplainOptions
	estimator *Estimator
	qualified bool
	// definitions holds the text that stands for a computed column.
	definitions map[ColumnID]string
	// subqueries holds the name of each query that has been met.
	subqueries map[Node]string
	initPlans  int
	// working holds the working tables of recursive queries.
	working map[*CTE]bool
	// met collects the subqueries of the node being described.
	met entry
}

// describe returns the entry for a node, with the node's estimate, columns, actuals and subqueries filled in.
func (x *explainer) describe(n Node) *entry {
	enclosing := x.met
	x.met = entry{}
	e := x.entryOf(n)
	if _, rechecks := n.(*LockRows); !rechecks {
		n.mapExprs(x.meetSubqueries)
	}
	e.before, e.after = append(e.before, x.met.before...), append(e.after, x.met.after...)
	x.met = enclosing

	e.estimate, e.columns = x.estimator.Of(n), n.Columns()
	if actual := x.Actuals[n]; actual != nil {
		e.measured, e.notes = n, append(e.notes, actual.Notes...)
	} else if e.measured == nil {
		e.measured = n
	}
	return e
}

func (x *explainer) meetSubqueries(e Expr) Expr {
	Inspect(e, func(e Expr) bool {
		if q, ok := e.(*Subquery); ok {
			x.subqueryName(q)
		}
		return true
	})
	return e
}

// subqueryName returns what stands for a subquery in an expression, and describes it on first sight.
func (x *explainer) subqueryName(q *Subquery) string {
	if name, ok := x.subqueries[q.Query]; ok {
		return name
	}
	root := x.describe(q.Query).detail("Not rewritten", q.NotRewritten)
	number := len(x.subqueries) + 1
	var name string
	if len(OuterColumns(q.Query)) == 0 {
		name = fmt.Sprintf("$%d", x.initPlans)
		x.initPlans++
		x.met.before = append(x.met.before, subplan{fmt.Sprintf("InitPlan %d (returns %s)", number, name), root})
	} else {
		label := fmt.Sprintf("SubPlan %d", number)
		name = either(q.Kind == InSubquery, label, "("+label+")")
		x.met.after = append(x.met.after, subplan{label, root})
	}
	x.subqueries[q.Query] = name
	return name
}

// format prints an expression of the node being described. The given columns need no qualifier.
func (x *explainer) format(e Expr, own ...*Column) string {
	f := formatter{qualified: x.qualified, explainer: x}
	if !x.Verbose {
		f.own = SetOfColumns(own)
	}
	return f.text(e)
}

// conditions prints the AND of some conditions, and nothing for none.
func (x *explainer) conditions(conditions []Expr, own ...*Column) string {
	if len(conditions) == 0 {
		return ""
	}
	return x.format(AndOf(conditions...), own...)
}

// maxDefinitionBytes keeps definitions that use one another from growing without bound.
const maxDefinitionBytes = 200

// define has a computed column print as the given text from here on.
func (x *explainer) define(column *Column, text string) {
	if len(text) <= maxDefinitionBytes {
		x.definitions[column.ID] = text
	}
}

// countRelations tells whether names need qualifiers. A leaf of an unknown kind may hold any number of tables.
func countRelations(n Node) int {
	switch n.(type) {
	case *Scan, *ForeignScan, *FunctionScan, *CTEScan, *Values:
		return 1
	}
	inputs := Inputs(n)
	count := 2 * bit(len(inputs) == 0)
	for _, input := range inputs {
		count += countRelations(input)
	}
	n.mapExprs(func(e Expr) Expr {
		count += bit(Contains(e, is[*Subquery]))
		return e
	})
	return count
}

// appendLines prints an entry. arrow is empty for the root.
func (x *explainer) appendLines(lines []string, e *entry, indent, arrow string) []string {
	lines = append(lines, indent+arrow+e.title+x.figures(e))
	indent += strings.Repeat(" ", len(arrow)+2)
	if x.Verbose && len(e.columns) > 0 {
		lines = append(lines, indent+"Output: "+joinText(e.columns, x.columnText))
	}
	for _, detail := range append(e.details, e.notes...) {
		lines = append(lines, indent+detail)
	}
	lines = x.appendSubplans(lines, e.before, indent)
	for _, child := range e.children {
		lines = x.appendLines(lines, child, indent, childArrow)
	}
	return x.appendSubplans(lines, e.after, indent)
}

const childArrow = "->  "

func (x *explainer) appendSubplans(lines []string, subplans []subplan, indent string) []string {
	for _, s := range subplans {
		lines = x.appendLines(append(lines, indent+s.label), s.root, indent+"  ", childArrow)
	}
	return lines
}

func (x *explainer) figures(e *entry) string {
	var text string
	if x.Costs {
		text = fmt.Sprintf("  (cost=%.2f..%.2f rows=%.0f width=%d)",
			e.estimate.Startup, e.estimate.Total, e.estimate.Rows, width(e.columns))
	}
	if x.Actuals == nil || e.measured == nil {
		return text
	}
	actual := x.Actuals[e.measured]
	if actual == nil || actual.Loops == 0 {
		return text + " (never executed)"
	}
	text += " (actual "
	loops := float64(actual.Loops)
	if x.Timing {
		text += fmt.Sprintf("time=%.3f..%.3f ", 1000*actual.First.Seconds()/loops, 1000*actual.Total.Seconds()/loops)
	}
	return text + fmt.Sprintf("rows=%.0f loops=%d)", float64(actual.Rows)/loops, actual.Loops)
}

// variableWidth is PostgreSQL's guess for a value of no fixed size.
const variableWidth = 32

func width(columns []*Column) int {
	bytes := 0
	for _, column := range columns {
		if size := column.DataType.Size(); size > 0 {
			bytes += int(size)
		} else {
			bytes += variableWidth
		}
	}
	return bytes
}

func joinText[T any](parts []T, text func(T) string) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = text(part)
	}
	return strings.Join(texts, ", ")
}
