package generate

import (
	"slices"
	"strings"
)

// value is an expression. If it is a column reference, it has the column's domain; otherwise just a class.
type value struct {
	sql *Fragment
	column
}

func computed(sql *Fragment, c class) value { return value{sql, column{domain: domain{class: c}}} }

// in puts the value at each ? of a pattern.
func (v value) in(pattern string) *Fragment {
	return compose(pattern, slices.Repeat([]*Fragment{v.sql}, strings.Count(pattern, "?"))...)
}

func (r relation) value(c column) value {
	return value{text("%s.%s", r.alias, c.name).with(c.trait), c}
}

func (g *generator) columnOf(r relation) value {
	if len(r.columns) == 0 {
		return value{text("(hashtext(%s::text) %% 3)", r.keyRef()), column{domain: intDomain, distinct: 5}}
	}
	return r.value(pick(g.dice, r.columns))
}

func (g *generator) column(s scope) value {
	if candidates := s.withColumns(); len(candidates) > 0 {
		return g.columnOf(pick(g.dice, candidates))
	}
	return g.columnOf(s.relations[0])
}

func (s scope) withColumns() []relation {
	return slices.DeleteFunc(slices.Clone(s.relations), func(r relation) bool { return len(r.columns) == 0 })
}

// orderedColumn returns a column that has a minimum and a maximum, by preference a number.
func (g *generator) orderedColumn(s scope) value {
	v := g.column(s)
	if !v.class.isNumber() {
		v = g.column(s)
	}
	if v.class == booleans {
		return value{v.in("?::int"), column{domain: intDomain, distinct: 3}}
	}
	return v
}

// attribute returns something to fetch or to group by.
func (g *generator) attribute(s scope, depth int) value {
	return choose(g.dice, []option[value]{
		{60, func() value { return g.column(s) }},
		{16, func() value { return g.function(g.column(s)) }},
		{8, func() value { return computed(g.condition(s, depth), booleans) }},
		{4, func() value { return computed(g.membership(s, 0), booleans) }},
		{8, func() value {
			pattern := "CASE WHEN ? THEN 'x' WHEN ? THEN 'y'" + g.word("", " ELSE 'z'") + " END"
			return computed(compose(pattern, g.condition(s, depth), g.condition(s, 0)), texts)
		}},
		{3, func() value { return computed(text("%s", g.key(s)), opaque) }},
	})
}

func (g *generator) function(v value) value {
	if g.percent(20) {
		// PostgreSQL gives coalesce(x, NULL) a modifier when it runs a statement, and none when it describes one.
		filled := v.column
		filled.nullPercent = 0
		return computed(v.in("coalesce(?, "+quoted(g.cell(filled))+")"), v.class)
	}
	switch v.class {
	case integers:
		return computed(v.in(g.word("? / 3", "? % 2", "? / 100 * 100", "least(?, 1)", "nullif(?, 0)")), integers)
	case decimals, floats:
		if g.percent(50) {
			return computed(v.in(g.word("floor(?)", "? * 2", "abs(?)")), v.class)
		}
	case texts:
		return computed(v.in(g.word("upper(?)", "left(?, 1)", "? || '!'")), texts)
	case dates, timestamps:
		return computed(v.in(g.word("date_trunc('month', ?)", "extract(year FROM ?)", "?::date", "to_char(?, 'YYYY-MM')")), opaque)
	case arrays:
		return computed(v.in(g.word("cardinality(?)", "?[1]")), opaque)
	}
	return computed(v.in("?::text"), texts)
}

// aggregate returns a call of one of the consumers of a set.
func (g *generator) aggregate(s scope) value {
	count := func(f *Fragment) value { return computed(f, integers) }
	v := g.orderedColumn(s)
	result := choose(g.dice, []option[value]{
		{40, func() value { return count(text("count(*)")) }},
		{16, func() value { return count(text("count(DISTINCT %s)", g.key(s))) }},
		{5, func() value { return count(text("count(%s)", g.key(s))) }},
		{8, func() value { return count(g.column(s).in(g.word("count(?)", "count(DISTINCT ?)"))) }},
		{4, func() value {
			return count(compose(g.word("sum(CASE WHEN ? THEN 1 ELSE 0 END)", "count(CASE WHEN ? THEN 1 END)", "count(DISTINCT CASE WHEN ? THEN "+g.key(s)+" END)"), g.condition(s, 1)))
		}},
		{12, func() value { return computed(v.in(g.word("min(?)", "max(?)")), v.class) }},
		{weightIf(v.class.isNumber(), 30), func() value { return computed(v.in(g.word("sum(?)", "sum(?)", "avg(?)")), opaque) }},
		{weightIf(v.class.isNumber(), 4), func() value {
			return computed(v.in(g.word("sum(DISTINCT ?)", "sum(? / 2)", "sum(coalesce(?, 1))")), opaque)
		}},
		{weightIf(g.hasIntegerKeys(), 2), func() value { return computed(text("%s(%s)", g.word("min", "max", "sum"), g.key(s)), opaque) }},
		{1, func() value {
			return computed(compose(g.word("bool_or(?)", "bool_and(?)"), g.condition(s, 0)), booleans)
		}},
		{1, func() value {
			return computed(v.in(g.word("percentile_disc(0.5) WITHIN GROUP (ORDER BY ?::text)", "string_agg(DISTINCT ?::text, ',' ORDER BY ?::text)")), texts)
		}},
	})
	if g.percent(18) {
		result.sql = compose("??", result.sql, compose(" FILTER (WHERE ?)", g.condition(s, 1)).as(optional))
	}
	return result
}
