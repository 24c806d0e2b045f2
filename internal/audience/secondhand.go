package audience

import (
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/storage"
)

// This file is about what one audience takes from a report:
//
//	r: SELECT avg(age) AS a FROM people WHERE email = 'ann@example.org'
//	c: SELECT a FROM r
//
// Erasure proves that the rows which r has now are other people's too. That says nothing of rows that r has lost, and c may
// still have those. So such a copy is accepted only as far as it follows from what r has now:
//
//   - It was made from the rows that r has in service, in whatever way.
//   - Or it is unchanged, and a kept version of r has the same values.
//
// Since r is judged in the same pass, that holds for a chain of any length. A table whose key is undecided is like r: erasure
// shows only that the rows which it has now are not the person's.

// isSecondHand reports whether a copy is of a column that is itself among another audience's unproven copies.
func (j *judge) isSecondHand(c copied) bool {
	return j.isOrFollows(c, map[*catalog.Column]bool{}, func(c copied) bool {
		return slices.ContainsFunc(j.copiesBehind(c), func(earlier copied) bool { return j.lacksProof(c.source, earlier) })
	})
}

// hasRead reports whether an audience has ever copied from another, even by way of others.
func (j *judge) hasRead(reader, audience *catalog.Relation, seen map[catalog.ID]bool) bool {
	if reader == nil || seen[reader.ID] {
		return false
	}
	seen[reader.ID] = true
	return slices.ContainsFunc(j.originsOf(reader), func(origin catalog.Origin) bool {
		return origin.Source == audience.ID || j.hasRead(j.catalog.RelationByID(origin.Source), audience, seen)
	})
}

// isUpToDate reports whether all that an audience keeps of a copy was made from the rows that its source has now, with the
// people gone. That is also so if the source is no longer read. It is false for a table of people.
func (e *erasure) isUpToDate(audience *catalog.Relation, c copied) bool {
	isTable := c.source != nil && c.source.Audience == nil
	if c.origin.Source == 0 || isTable && (c.source.Foreign != nil || e.judge.isPersonal(c)) {
		return false
	}
	now := e.txn.Snapshot()
	last := now.Freshness(audience.ID)
	// A function may have read a past version or a foreign table, and those are not listed as inputs.
	if last == nil || last.ByClock && audience.Audience.OtherReads != nil {
		return false
	}
	// A dropped source may have been a foreign table, which the last refresh read by way of a definition that has gone since.
	if last.ByClock && c.source == nil && isRedefinedSince(now, audience, last) {
		return false
	}
	hasChanged := func(input catalog.Input) bool { return input.ID == c.origin.Source && now.HasChanged(input) }
	hasPastValues := func(table *catalog.Relation) bool {
		return table.ID != audience.Audience.Rows && table.Column(c.Column) != nil && now.Table(table.ID).Rows() > 0
	}
	return !slices.ContainsFunc(last.Inputs, hasChanged) && !slices.ContainsFunc(e.judge.storedTables(audience), hasPastValues)
}

// isRedefinedSince reports whether an audience's query, or a view under it, may differ from what a refresh has run.
func isRedefinedSince(now *storage.Snapshot, audience *catalog.Relation, refresh *catalog.Freshness) bool {
	return !audience.Audience.Populated || slices.ContainsFunc(refresh.Inputs, func(input catalog.Input) bool {
		relation := now.RelationByID(input.ID)
		return (relation == nil || relation.View != nil) && now.HasChanged(input)
	})
}

// settleSecondHand divides some copies that are not up to date. It leaves out those from a report or an undecided table whose
// values are still there. Any others from such a source are stale, unless a recheck can judge them. Over a report it can judge
// only the keys of groups, which it compares exactly.
func (e *erasure) settleSecondHand(audience *catalog.Relation, tables []*catalog.Relation, copies []copied) (rest, stale []copied, err error) {
	var unchanged []copied
	for _, c := range copies {
		isSecondHand := e.judge.isSecondHand(c)
		canRecheck := e.judge.canRecheck(audience, c) && (!isSecondHand || c.Role == catalog.GroupKey && c.Computed)
		switch {
		case canRecheck || !isSecondHand && e.judge.isPersonal(c):
			rest = append(rest, c)
		case c.Computed:
			stale = append(stale, c)
		default:
			unchanged = append(unchanged, c)
		}
	}
	for len(unchanged) > 0 && stale == nil {
		source := unchanged[0].source
		ofSource := slices.DeleteFunc(slices.Clone(unchanged), func(c copied) bool { return c.source != source })
		unchanged = slices.DeleteFunc(unchanged, func(c copied) bool { return c.source == source })
		found, err := e.search().sourceHasTags(tables, e.judge.witnesses(audience, source), ofSource)
		if !found || err != nil {
			return nil, ofSource, err
		}
	}
	return rest, stale, nil
}

// witnesses returns the tables of a source in which erasure looks for an audience's values. Two audiences that have read each
// other in turn could each vouch for the other, so then there are none.
func (j *judge) witnesses(audience, source *catalog.Relation) []*catalog.Relation {
	if j.hasRead(source, audience, map[catalog.ID]bool{}) {
		return nil
	}
	return j.storedTables(source)
}
