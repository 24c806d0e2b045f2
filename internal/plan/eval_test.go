package plan

import (
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

type envScope struct{ Scope }

func (envScope) Env() *sqlfn.Env {
	return &sqlfn.Env{Context: context.Background(), Style: sqltype.DefaultStyle}
}

// domain is a type with a few values in ascending order, and two input columns of it.
type domain struct {
	dataType sqltype.Type
	values   []sqltype.Value
}

var domains = []domain{
	{sqltype.Int8, []sqltype.Value{sqltype.IntValue(math.MinInt64), sqltype.IntValue(0), sqltype.IntValue(math.MaxInt64)}},
	{sqltype.Float8, []sqltype.Value{sqltype.FloatValue(0), sqltype.FloatValue(math.Inf(1)), sqltype.FloatValue(math.NaN())}},
	{sqltype.Text, []sqltype.Value{sqltype.StringValue(""), sqltype.StringValue("B"), sqltype.StringValue("a")}},
	{sqltype.Interval, []sqltype.Value{sqltype.SpanValue(sqltype.Span{}), sqltype.SpanValue(sqltype.Span{Days: 29}),
		sqltype.SpanValue(sqltype.Span{Months: 1})}},
}

// A model computes an expression for one row, on ranks in the domain. For a condition, 0 is false and 1 true.
type (
	model   func(row [2]int) int
	modeled struct {
		expr Expr
		of   model
	}
)

const null = -1

type exprGenerator struct {
	*rapid.T
	domain
	columns []*Column
}

func (g exprGenerator) pick(n int) int { return rapid.IntRange(0, n-1).Draw(g.T, "choice") }

func (g exprGenerator) rank() int { return g.pick(len(g.values)+1) - 1 }

func (d domain) value(rank int) sqltype.Value {
	if rank == null {
		return sqltype.Null
	}
	return d.values[rank]
}

func (g exprGenerator) operand(depth int) modeled {
	kind := g.pick(2 + 4*min(depth, 1))
	switch kind {
	case 0:
		i := g.pick(2)
		return modeled{g.columns[i], func(row [2]int) int { return row[i] }}
	case 1:
		rank := g.rank()
		return modeled{&Const{g.value(rank), g.dataType}, func([2]int) int { return rank }}
	}
	a, b := g.operand(depth-1), g.operand(depth-1)
	switch kind {
	case 2:
		c := g.condition(depth - 1)
		return modeled{&Case{[]Expr{c.expr}, []Expr{a.expr}, b.expr, g.dataType}, func(row [2]int) int {
			return []int{b.of(row), a.of(row)}[bit(c.of(row) == 1)]
		}}
	case 3:
		return modeled{&Coalesce{[]Expr{a.expr, b.expr}, g.dataType}, func(row [2]int) int {
			return []int{a.of(row), b.of(row)}[bit(a.of(row) == null)]
		}}
	case 4:
		return modeled{&Extreme{true, []Expr{a.expr, b.expr}, g.dataType}, func(row [2]int) int { return max(a.of(row), b.of(row)) }}
	}
	// The Let hides the first column.
	return modeled{&Let{g.columns[0], a.expr, b.expr}, func(row [2]int) int { return b.of([2]int{a.of(row), row[1]}) }}
}

func compareRanks(op CompareOp, a, b int) int {
	if op < Distinct && (a == null || b == null) {
		return null
	}
	return bit([]bool{a == b, a != b, a < b, a <= b, a > b, a >= b, a != b, a == b}[op])
}

func connect(decisive int, truths ...int) int {
	switch {
	case slices.Contains(truths, decisive):
		return decisive
	case slices.Contains(truths, null):
		return null
	}
	return 1 - decisive
}

func (g exprGenerator) condition(depth int) modeled {
	kind := g.pick(3 + 4*min(depth, 1))
	switch kind {
	case 0:
		op, a, b := CompareOp(g.pick(8)), g.operand(depth), g.operand(depth)
		return modeled{&Compare{op, a.expr, b.expr}, func(row [2]int) int { return compareRanks(op, a.of(row), b.of(row)) }}
	case 1:
		a := g.operand(depth)
		return modeled{&IsNull{a.expr}, func(row [2]int) int { return bit(a.of(row) == null) }}
	case 2:
		return g.quantified(depth)
	}
	a, b := g.condition(depth-1), g.condition(depth-1)
	switch kind {
	case 3:
		return modeled{&And{[]Expr{a.expr, b.expr}}, func(row [2]int) int { return connect(0, a.of(row), b.of(row)) }}
	case 4:
		return modeled{&Or{[]Expr{a.expr, b.expr}}, func(row [2]int) int { return connect(1, a.of(row), b.of(row)) }}
	case 5:
		return modeled{&Not{a.expr}, func(row [2]int) int { return []int{null, 1, 0}[a.of(row)+1] }}
	}
	return modeled{&IsTrue{a.expr}, func(row [2]int) int { return bit(a.of(row) == 1) }}
}

func (g exprGenerator) quantified(depth int) modeled {
	op, all, left := CompareOp(g.pick(6)), g.pick(2), g.operand(depth)
	array := &MakeArray{DataType: sqltype.ArrayOf(g.dataType)}
	var elems []modeled
	for range g.pick(4) {
		elem := g.operand(0)
		elems, array.Elems = append(elems, elem), append(array.Elems, elem.expr)
	}
	e := &Quantified{Op: op, All: all == 1, Left: left.expr, Array: array}
	if len(Reads(array)) == 0 {
		value, _ := EvalConstant(array, envScope{})
		e.Array = &Const{value, array.DataType}
	}
	return modeled{e, func(row [2]int) int {
		var truths []int
		for _, elem := range elems {
			truths = append(truths, compareRanks(op, left.of(row), elem.of(row)))
		}
		return connect(1-all, truths...)
	}}
}

// Eval and Select, before and after Simplify, agree with SQL's three-valued logic worked out a row at a time.
func TestConditionsFollowThreeValuedLogic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := exprGenerator{T: t}
		g.domain = domains[g.pick(len(domains))]
		g.columns = []*Column{{ID: 1, DataType: g.dataType, Name: "x"}, {ID: 2, DataType: g.dataType, Name: "y"}}
		batch := sqltype.NewBatch([]sqltype.Type{g.dataType, g.dataType})
		var rows [][2]int
		for range 1 + g.pick(30) {
			row := [2]int{g.rank(), g.rank()}
			batch.Columns[0].Append(g.value(row[0]))
			batch.Columns[1].Append(g.value(row[1]))
			rows, batch.Rows = append(rows, row), batch.Rows+1
		}
		for range 10 {
			c := g.condition(3)
			checkCondition(t, c, g.columns, batch, rows)
			checkCondition(t, modeled{Simplify(c.expr), c.of}, g.columns, batch, rows)
		}
	})
}

func checkCondition(t *rapid.T, c modeled, columns []*Column, batch *sqltype.Batch, rows [][2]int) {
	evaluator := Compile(c.expr, columns, envScope{})
	values, err := evaluator.Eval(batch)
	if err != nil {
		t.Fatal(err)
	}
	chosen, err := evaluator.Select(batch)
	if err != nil || !slices.IsSorted(chosen) {
		t.Fatal(chosen, err)
	}
	for i, row := range rows {
		want := c.of(row)
		if values.IsNull(i) != (want == null) || values.Ints[i] != int64(max(want, 0)) ||
			slices.Contains(chosen, int32(i)) != (want == 1) {
			t.Fatalf("%s on ranks %v: got %v, chose %v, want %d", Format(c.expr, false), row, values.Value(i), chosen, want)
		}
	}
}

func TestGuardsKeepOperandsFromFailing(t *testing.T) {
	x := &Column{ID: 1, DataType: sqltype.Int8, Name: "x"}
	limit := &Const{sqltype.IntValue(100), sqltype.Int8}
	small, large := &Compare{Lt, x, limit}, &Compare{Ge, x, limit}
	risky := &IsNull{&Cast{Arg: x, To: sqltype.Int2, Context: sqltype.Explicit}}
	batch := &sqltype.Batch{Rows: 2, Columns: []*sqltype.Vector{{Type: sqltype.Int8, Ints: []int64{1, 1 << 40}}}}
	for _, c := range []struct {
		expr  Expr
		fails bool
	}{
		{&And{[]Expr{small, risky}}, false},
		{&Or{[]Expr{large, risky}}, false},
		{&Not{&And{[]Expr{small, risky}}}, false},
		{&Case{[]Expr{small}, []Expr{risky}, False, sqltype.Bool}, false},
		{&Coalesce{[]Expr{small, risky}, sqltype.Bool}, false},
		{&And{[]Expr{large, risky}}, true},
	} {
		evaluator := Compile(c.expr, []*Column{x}, envScope{})
		_, evalErr := evaluator.Eval(batch)
		_, selectErr := evaluator.Select(batch)
		if (evalErr != nil) != c.fails || (selectErr != nil) != c.fails {
			t.Errorf("%s: Eval gave %v and Select %v", Format(c.expr, false), evalErr, selectErr)
		}
	}
}

func TestNoRowsCannotFail(t *testing.T) {
	bad := &Cast{Arg: &Const{sqltype.StringValue("maybe"), sqltype.Text}, To: sqltype.Bool, Context: sqltype.Explicit}
	if _, err := EvalConstant(bad, envScope{}); err == nil {
		t.Fatal("the cast does not fail")
	}
	if values, err := Compile(bad, nil, envScope{}).Eval(&sqltype.Batch{}); err != nil || values.Len() != 0 {
		t.Errorf("got %v, %v", values, err)
	}
}

func TestReadsAndSubstituteSeeOnlyFreeColumns(t *testing.T) {
	var namer Namer
	outer, inner, name := namer.New("", "o", sqltype.Int4), namer.New("", "i", sqltype.Int4), namer.New("", "l", sqltype.Int4)
	query := &Filter{Input: &Values{Output: []*Column{inner}}, Conditions: []Expr{&Compare{Eq, inner, outer}, &IsNull{name}}}
	e := &Let{Name: name, Value: outer, Body: &Subquery{Kind: ExistsSubquery, Query: query, DataType: sqltype.Bool}}
	if got := Reads(e); !slices.Equal(got, []*Column{outer}) {
		t.Errorf("Reads gave %v", got)
	}
	replaced := Substitute(e, func(c *Column) Expr { return NullOf(c.DataType) }).(*Let)
	conditions := replaced.Body.(*Subquery).Query.(*Filter).Conditions
	if got := Format(AndOf(conditions...), false); got != "((i = NULL::integer) AND (l IS NULL))" {
		t.Errorf("Substitute gave %s", got)
	}
}
