// Package origin finds the stored rows that a query's results come from, and proves which results say whose rows those
// are. Erasure trusts an audience only as far as that proof goes.
//
// The tracer walks a bound plan from the scans up, and gives each expression a value with two parts.
//
//   - Its reads are all the stored columns that it may show something of. To list too many is safe.
//   - Its term is a name for it, by which conditions say that two values are equal. To know too few equalities is safe.
//
// So whatever the tracer does not understand keeps its reads and gets a new term. In
//
//	SELECT a.uid, b.email FROM people a JOIN people b ON b.uid = a.friend
//
// the second result reads b's row. That row's uid equals a.friend, which is no result, so the address is not tied to an id.
//
// The package does not know which tables hold people, since that can change after a query has run.
package origin

import (
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
)

// Trace returns the origins of a query's results, which go into the given columns of an audience.
func Trace(reader catalog.Reader, root plan.Node, results []*plan.Column, columns []catalog.Column) []catalog.Origin {
	t := newTracer()
	t.node(root)
	terms := t.newTerms(len(results))
	columnOf := map[term]catalog.ColumnID{}
	for i, result := range terms {
		columnOf[result] = columns[i].ID
	}

	type source struct {
		row     *row
		isKeyed bool
	}
	var origins []catalog.Origin
	places := map[source]int{}
	for i, result := range t.export(results, terms, 0) {
		for _, r := range result.reads {
			from := source{r.row, goesWithKey(reader, r)}
			if _, isListed := places[from]; !isListed {
				places[from] = len(origins)
				origins = append(origins, r.row.origin(columnOf, from.isKeyed))
			}
			origin := &origins[places[from]]
			copied := catalog.Copy{SourceColumn: r.column, Column: columns[i].ID, Role: r.role, Computed: r.computed, Narrowed: r.narrowed}
			if !slices.Contains(origin.Copies, copied) {
				origin.Copies = append(origin.Copies, copied)
			}
		}
	}
	return origins
}

// goesWithKey reports whether the user key of a read's row says whose the value is. In a table it does. An audience may have a
// friend's address or a report's figure beside its key, and once it is dropped nothing else would tell.
func goesWithKey(reader catalog.Reader, r read) bool {
	table := r.row.table
	switch {
	case table == nil || table.UserKey == nil:
		return false
	case table.Kind() != catalog.KindVersion || r.column == table.UserKey.Column:
		return true
	}
	audience := reader.RelationByID(table.PartOf.Relation).Audience
	return audience.Traced && !slices.ContainsFunc(audience.Origins, func(earlier catalog.Origin) bool {
		fillsColumn := slices.ContainsFunc(earlier.Copies, func(c catalog.Copy) bool { return c.Column == r.column })
		return fillsColumn && !slices.Contains(earlier.Ties, catalog.Tie{SourceColumn: earlier.Key, Column: table.UserKey.Column})
	})
}

func (r *row) origin(columnOf map[term]catalog.ColumnID, isKeyed bool) (origin catalog.Origin) {
	if r.table == nil {
		return origin
	}
	origin.Source = r.table.ID
	if r.table.Kind() == catalog.KindVersion {
		origin.Source = r.table.PartOf.Relation
	}
	if isKeyed {
		origin.Key = r.table.UserKey.Column
	}
	for _, tie := range r.ties {
		origin.Ties = append(origin.Ties, catalog.Tie{SourceColumn: tie.column, Column: columnOf[tie.term]})
	}
	return origin
}

type tracer struct {
	equalities
	values map[plan.ColumnID]value
	ctes   map[*plan.CTE][]value
	// rows lists the rows of each scan so far, be it of a table or of a CTE.
	rows []*row
	// known has each distinct row once, so that rows can be compared by address.
	known map[string]*row
	// rounds counts the passes over the steps of recursive queries.
	rounds int
}

func newTracer() *tracer {
	return &tracer{
		equalities: newEqualities(),
		values:     map[plan.ColumnID]value{},
		ctes:       map[*plan.CTE][]value{},
		known:      map[string]*row{},
	}
}
