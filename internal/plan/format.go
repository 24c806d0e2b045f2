package plan

import (
	"fmt"
	"strings"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// Format prints e as PostgreSQL's EXPLAIN would, outside any plan. The tests of the planner's rules show plans with it.
func Format(e Expr, qualified bool) string { return (&formatter{qualified: qualified}).text(e) }

// formatter prints expressions. Inside a plan, the explainer names its subqueries and computed columns.
type formatter struct {
	strings.Builder
	qualified bool
	// own lists columns that need no qualifier even so: those of the scan being described.
	own       ColumnSet
	explainer *explainer
}

func (f *formatter) text(e Expr) string {
	f.Reset()
	f.expr(e)
	return f.String()
}

// print writes expressions by turns with the text around them, which has a %v for each.
func (f *formatter) print(layout string, exprs ...Expr) {
	for _, e := range exprs {
		var before string
		before, layout, _ = strings.Cut(layout, "%v")
		f.WriteString(before)
		f.expr(e)
	}
	f.WriteString(layout)
}

func (f *formatter) list(open string, exprs []Expr, separator, end string) {
	f.WriteString(open)
	for i, e := range exprs {
		if i > 0 {
			f.WriteString(separator)
		}
		f.expr(e)
	}
	f.WriteString(end)
}

func (f *formatter) expr(e Expr) {
	switch e := e.(type) {
	case nil:
	case *Column:
		f.column(e)
	case *Const:
		f.WriteString(formatConst(e))
	case *Param:
		fmt.Fprintf(f, "$%d", e.Index+1)
	case *Call:
		f.call(e)
	case *Cast:
		f.print("(%v)::"+e.To.String(), e.Arg)
	case *Compare:
		f.print("(%v "+e.Op.String()+" %v)", e.Left, e.Right)
	case *Quantified:
		f.quantified(e)
	case *And:
		f.list("(", e.Args, " AND ", ")")
	case *Or:
		f.list("(", e.Args, " OR ", ")")
	case *Not:
		f.not(e)
	case *IsNull:
		f.print("(%v IS NULL)", e.Arg)
	case *IsTrue:
		f.print("(%v IS TRUE)", e.Arg)
	case *Case:
		f.WriteString("CASE")
		for i, condition := range e.Conditions {
			f.print(" WHEN %v THEN %v", condition, e.Results[i])
		}
		f.print(" ELSE %v END", e.Else)
	case *Coalesce:
		f.list("COALESCE(", e.Args, ", ", ")")
	case *Extreme:
		f.list(either(e.Greatest, "GREATEST(", "LEAST("), e.Args, ", ", ")")
	case *Let:
		f.print("(LET %v = %v IN %v)", e.Name, e.Value, e.Body)
	case *MakeArray:
		f.list("ARRAY[", e.Elems, ", ", "]")
	case *MakeRow:
		f.list("ROW(", e.Fields, ", ", ")")
	case *Field:
		f.print("(%v).", e.Row)
		f.WriteString(fieldName(e))
	case *Subscript:
		f.subscript(e)
	case *Subquery:
		f.subquery(e)
	case interface{ format(qualified bool) string }:
		f.WriteString(e.format(f.qualified))
	default:
		panic(fmt.Sprintf("cannot format %T", e))
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (f *formatter) column(c *Column) {
	if f.explainer != nil {
		if text, ok := f.explainer.definitions[c.ID]; ok {
			f.WriteString(text)
			return
		}
	}
	if f.qualified && c.Qualifier != "" && !f.own.Has(c) {
		f.WriteString(sqlfn.QuoteIdentifier(c.Qualifier) + ".")
	}
	f.WriteString(sqlfn.QuoteIdentifier(either(c.Name == "", "?column?", c.Name)))
}

func formatConst(c *Const) string {
	t := c.DataType
	switch {
	case c.Value.IsNull():
		return "NULL::" + t.String()
	case t.Is(sqltype.KindBool):
		return either(c.Value.Bool(), "true", "false")
	}
	text := string(sqltype.AppendText(nil, t, c.Value, sqltype.DefaultStyle))
	literal := t.Is(sqltype.KindInt4) || t.Is(sqltype.KindNumeric) && strings.Contains(text, ".")
	if literal && text[0] != '-' {
		return text
	}
	return sqlfn.QuoteLiteral(text) + "::" + t.String()
}

func (f *formatter) call(e *Call) {
	switch {
	case !e.Func.Operator:
		f.list(e.Func.Name+"(", e.Args, ", ", ")")
	case len(e.Args) == 1:
		f.list("("+e.Func.Name+" ", e.Args, "", ")")
	default:
		f.list("(", e.Args, " "+e.Func.Name+" ", ")")
	}
}

func (f *formatter) quantified(e *Quantified) {
	operator := e.Op.String()
	if e.Func != nil {
		operator = e.Func.Name
	}
	f.list("(", []Expr{e.Left, e.Array}, " "+operator+either(e.All, " ALL (", " ANY ("), "))")
}

func (f *formatter) not(e *Not) {
	switch arg := e.Arg.(type) {
	case *IsNull:
		f.print("(%v IS NOT NULL)", arg.Arg)
	case *IsTrue:
		f.print("(%v IS NOT TRUE)", arg.Arg)
	default:
		f.print("(NOT %v)", arg)
	}
}

func fieldName(e *Field) string {
	if shape := e.Row.Type().Shape; shape != nil {
		return sqlfn.QuoteIdentifier(shape.Names[e.Index])
	}
	return fmt.Sprintf("f%d", e.Index+1)
}

func (f *formatter) subscript(e *Subscript) {
	f.expr(e.Array)
	for i, upper := range e.Upper {
		if len(e.Lower) > 0 {
			f.print("[%v:%v]", e.Lower[i], upper)
		} else {
			f.print("[%v]", upper)
		}
	}
}

func (f *formatter) subquery(e *Subquery) {
	name := "(subquery)"
	if f.explainer != nil {
		name = f.explainer.subqueryName(e)
	}
	switch {
	case e.Kind == LookupSubquery:
		f.list(name+"[", e.Args, ", ", "]")
	case e.Kind != InSubquery:
		f.WriteString(name)
	case len(e.Args) == 1:
		f.print("(%v = ANY ("+name+"))", e.Args[0])
	default:
		f.list("((", e.Args, ", ", ") = ANY ("+name+"))")
	}
}
