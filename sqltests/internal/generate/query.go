package generate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// query is a SELECT with no ORDER BY, and the classes of its columns.
type query struct {
	sql     *Fragment
	classes []class
}

// statement returns a whole query.
func (g *generator) statement() *Fragment {
	defer func(names int, sources []source) {
		g.names = names
		g.sources = sources
	}(g.names, g.sources)
	if !g.percent(8) {
		return g.body()
	}
	definition, cte := g.derivedTable(1)
	cte.name = g.newName("w")
	g.sources = append(slices.Clip(g.sources), cte, cte, cte)
	return compose("WITH "+cte.name+" AS "+g.word("", "", "MATERIALIZED ")+"(?) ?", definition, g.body()).as(wholeQuery)
}

func (g *generator) body() *Fragment {
	return choose(g.dice, []option[*Fragment]{
		{82, func() *Fragment { return g.finish(g.audienceQuery()) }},
		{12, func() *Fragment { return g.finish(g.report(g.audienceQuery())) }},
		{14, func() *Fragment { return g.finish(g.timelineQuery()) }},
		{5, func() *Fragment { return g.finish(g.traitQuery()) }},
		{5, g.partition},
		{4, g.withEffects},
		{1, g.failingSum},
		{16, g.cohortQuery},
		{weightIf(g.indexed.name != "", 14), func() *Fragment { return g.finish(g.lookupQuery()) }},
		{weightIf(g.indexed.name != "", 5), g.firstRowsQuery},
	}).as(wholeQuery)
}

// depth returns how far conditions and subqueries nest.
func (g *generator) depth() int { return pick(g.dice, []int{0, 1, 1, 1, 1, 2, 2}) }

func (g *generator) audience() scope {
	s := g.joined(pick(g.dice, []int{1, 1, 1, 2, 2, 2, 2, 3, 3, 4}), min(g.depth(), 1))
	if g.percent(5) {
		return g.withLaterals(s)
	}
	return s
}

func (g *generator) audienceQuery() query {
	return choose(g.dice, []option[query]{
		{32, func() query { return g.grouped(0) }},
		{30, func() query { return g.grouped(pick(g.dice, []int{1, 1, 1, 2, 2, 3})) }},
		{12, g.fetched},
		{14, g.byUser},
		{3, g.correlatedAggregate},
		{10, func() query { return query{g.idSet(g.depth()), []class{opaque}} }},
		{6, func() query { return query{g.setOperation(g.IntN(2)).as(idQuery), []class{opaque}} }},
		{10, func() query {
			count := g.word("count(*)", "count(*)", "count(uid)", "count(DISTINCT uid)")
			return query{compose("SELECT "+count+" FROM (?) ids", g.idSet(g.between(1, 2))), []class{integers}}
		}},
	})
}

func selectList(values []value) (*Fragment, []class) {
	var items []*Fragment
	var classes []class
	for _, v := range values {
		items = append(items, compose("?", v.sql).as(output))
		classes = append(classes, v.class)
	}
	return list(", ", items), classes
}

// ordinals returns "1, 2, ..., n", with a prefix on each.
func ordinals(prefix string, n int) string {
	numbers := make([]string, n)
	for i := range numbers {
		numbers[i] = prefix + strconv.Itoa(i+1)
	}
	return strings.Join(numbers, ", ")
}

// grouped returns counts and other aggregates, or a histogram of them.
func (g *generator) grouped(keys int) query {
	s := g.audience()
	depth := g.depth()
	var values []value
	// Grouping sets match their keys by text, which does not work for a subquery or a constant.
	sets := keys > 0 && g.percent(8)
	for range keys {
		if sets {
			values = append(values, g.column(s))
		} else {
			values = append(values, g.attribute(s, min(depth, 1)))
		}
	}
	for range pick(g.dice, []int{1, 1, 1, 2, 2, 3}) {
		values = append(values, g.aggregate(s))
	}
	grouping := ""
	having := text("")
	if sets {
		grouping = fmt.Sprintf(" GROUP BY "+g.word("ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS (%s, ())"), ordinals("", keys))
	} else if keys > 0 {
		grouping = " GROUP BY " + ordinals("", keys)
	}
	if g.percent(8) {
		having = g.having(s)
	}
	items, classes := selectList(values)
	sql := compose("SELECT ? FROM ??"+grouping+"?", items, s.from, g.where(s, depth), having)
	if sets {
		sql = sortableSets(sql)
	}
	return query{sql, classes}
}

// sortableSets hides a query's grouping sets from an ORDER BY. PostgreSQL 15 drops a sort key that equals another, or a
// constant, even if grouping sets make it NULL.
func sortableSets(sql *Fragment) *Fragment { return compose("SELECT * FROM (?) sets", sql) }

// fetched returns columns of the rows of an audience.
func (g *generator) fetched() query {
	s := g.audience()
	depth := g.depth()
	var values []value
	if g.percent(75) {
		values = append(values, computed(text("%s", g.key(s)), opaque))
	}
	for range g.between(1, 3) {
		values = append(values, g.attribute(s, min(depth, 1)))
	}
	items, classes := selectList(values)
	return query{compose("SELECT "+g.word("", "", "", "DISTINCT ")+"? FROM ??", items, s.from, g.where(s, depth)), classes}
}

// finish may put a query in a total order, and take a page of it.
func (g *generator) finish(q query) *Fragment {
	if !g.percent(40) {
		return compose("?", q.sql)
	}
	var keys []string
	for i := range q.classes {
		keys = append(keys, strconv.Itoa(i+1)+g.word("", "", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"))
	}
	if g.percent(30) {
		slices.Reverse(keys)
	}
	limit := g.word("1", "3", "5", "10", "10", "300")
	offset := ""
	if g.percent(20) {
		offset = fmt.Sprint(" OFFSET ", g.IntN(pick(g.dice, []int{3, g.scale.users / 2})))
	} else if g.percent(3) {
		limit = "0"
	}
	page := text("%s", g.word("", " LIMIT "+limit+offset, " LIMIT "+limit+offset)).as(optional)
	return compose("??", q.sql, compose(" ORDER BY "+strings.Join(keys, ", ")+"?", page).as(ordering))
}

// partition returns a query that finds 0 if p, NOT p and p IS NULL split the rows of a join between them.
func (g *generator) partition() *Fragment {
	s := g.joined(g.between(1, 2), 0)
	p := g.condition(s, g.depth())
	links := list(" AND ", append(s.links, text("true")))
	rows := func(test string) *Fragment { return compose("FROM ? WHERE ? AND "+test, s.from, links, p) }
	parts := []*Fragment{compose("FROM ? WHERE ?", s.from, links), rows("(?)"), rows("NOT (?)"), rows("(?) IS NULL")}
	if g.percent(60) {
		return compose("SELECT "+strings.Repeat(" - (SELECT count(*) ?)", 4)[len(" - "):]+" AS misplaced", parts...).with(Partition)
	}
	key := g.key(s)
	weighed := "SELECT " + key + " AS k, 1 AS w ?" + strings.Repeat(" UNION ALL SELECT "+key+", -1 ?", 3)
	return compose("SELECT count(*) AS misplaced FROM (SELECT k FROM ("+weighed+") r GROUP BY k HAVING sum(w) <> 0) u", parts...).with(Partition)
}

// failingSum returns a query that divides by a column inside an aggregate. It must fail exactly if a row with a zero
// passes WHERE.
func (g *generator) failingSum() *Fragment {
	s := g.audience()
	v := g.orderedColumn(s)
	if v.class != integers {
		return g.partition()
	}
	return compose("SELECT sum(100 / ?) FROM ??", v.sql, s.from, g.where(s, g.depth()))
}
