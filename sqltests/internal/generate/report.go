package generate

import (
	"fmt"
	"slices"
)

// report puts row operators above a query.
func (g *generator) report(q query) query {
	width := len(q.classes)
	all := ordinals("q.c", width)
	first := "q.c1"
	last := fmt.Sprint("q.c", width)
	inner := compose("(?) q ("+ordinals("c", width)+")", g.finish(q).as(wholeQuery))
	adding := func(sql *Fragment, c class) query { return query{sql, append(slices.Clip(q.classes), c)} }
	extended := func(item, joined string, c class) query {
		return adding(compose("SELECT "+all+", "+item+" FROM ?"+joined, inner), c)
	}
	// Equal numerics of different scales may come in any order, and must not be told apart afterwards.
	asText := !q.sql.Has(LooseScale)
	lookup := pick(g.dice, g.lookups)
	isSmall := g.scale == small
	return choose(g.dice, []option[query]{
		{30, func() query { return extended(g.window(q, all, first, last), "", opaque) }},
		{30, func() query { return g.withSets(inner, q.classes, all, first) }},
		{8, func() query {
			return query{compose("SELECT * FROM (SELECT DISTINCT ON ("+first+") "+all+" FROM ? ORDER BY "+all+") d", inner), q.classes}
		}},
		{8, func() query {
			rollup := compose("SELECT "+first+", count(*), count("+last+"), grouping("+first+") FROM ? GROUP BY ROLLUP ("+first+")", inner)
			return query{sortableSets(rollup), []class{opaque, integers, integers, integers}}
		}},
		{6, func() query {
			ranked := "SELECT *, row_number() OVER (PARTITION BY " + first + " ORDER BY " + all + ") AS place FROM ?"
			return adding(compose("SELECT * FROM ("+ranked+") r WHERE place <= 2", inner), integers)
		}},
		{8, func() query {
			return query{compose("SELECT * FROM ? WHERE "+g.word(first, last)+" IS "+g.word("NULL", "NOT NULL"), inner), q.classes}
		}},
		{weightIf(q.classes[width-1] == integers, 16), func() query {
			return extended("l.label", " "+g.word("JOIN", "LEFT JOIN", "FULL JOIN")+" "+lookup+" l ON l.code = "+last, texts)
		}},
		{weightIf(q.classes[width-1] == integers, 8), func() query {
			return extended("n", g.word(" CROSS JOIN ", ", LATERAL ")+"generate_series(1, "+last+" % 3) AS n", integers)
		}},
		{weightIf(asText && isSmall, 8), func() query {
			return extended("l.label", " LEFT JOIN LATERAL (SELECT label FROM "+lookup+" WHERE code < length("+first+"::text) ORDER BY code DESC, label LIMIT 1) l ON true", texts)
		}},
		{weightIf(asText, 6), func() query {
			return extended("(SELECT count(*) FROM "+lookup+" WHERE code = length("+first+"::text))", "", integers)
		}},
		{weightIf(asText, 4), func() query {
			return extended("u.n", ", unnest(string_to_array("+first+"::text, '1')) WITH ORDINALITY u (piece, n)", integers)
		}},
		{weightIf(asText, 6), func() query {
			collect := g.word("array_agg(%[1]s::text ORDER BY %[1]s::text)", "jsonb_agg(%[1]s ORDER BY %[1]s)", "mode() WITHIN GROUP (ORDER BY %[1]s)")
			return query{compose("SELECT "+fmt.Sprintf(collect, last)+" FROM ?", inner), []class{opaque}}
		}},
		{4, func() query {
			steps := "WITH RECURSIVE steps (n) AS (SELECT count(*) % 20 FROM ? UNION ALL SELECT n / 2 FROM steps WHERE n > 0) SELECT n FROM steps"
			return query{compose("SELECT * FROM ("+steps+") s", inner), []class{integers}}
		}},
		{6, func() query {
			return query{compose("SELECT * FROM ? "+g.word("UNION", "INTERSECT ALL", "EXCEPT ALL")+" SELECT DISTINCT * FROM ?", inner, inner), q.classes}
		}},
	})
}

// window returns a window function whose result does not depend on how ties are ordered: rows that tie on all
// their columns cannot be told apart.
func (g *generator) window(q query, all, first, last string) string {
	partition := g.word("", "PARTITION BY "+first+" ")
	if g.percent(40) {
		function := g.word("rank()", "dense_rank()", "percent_rank()", "cume_dist()", "count(*)", "count("+first+")")
		return fmt.Sprintf("%s OVER (%sORDER BY %s%s)", function, partition, last, g.word("", " DESC"))
	}
	functions := []string{"row_number()", "ntile(3)", "lag(" + last + ")", "lead(" + first + ", 2)", "first_value(" + last + ")", "last_value(" + last + ")", "count(" + last + ")"}
	if q.classes[len(q.classes)-1] == integers {
		functions = append(functions, "sum("+last+")", "sum("+last+")", "avg("+last+")", "max("+last+")")
	}
	frame := g.word("", " ROWS 2 PRECEDING", " ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING", " ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW", " ROWS UNBOUNDED PRECEDING")
	if g.scale == small && g.percent(25) {
		frame = g.word(" GROUPS BETWEEN 1 PRECEDING AND 1 FOLLOWING", " RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING EXCLUDE GROUP")
	}
	return fmt.Sprintf("%s OVER (%sORDER BY %s%s)", pick(g.dice, functions), partition, all, frame)
}
