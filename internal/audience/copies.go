package audience

import (
	"slices"

	"pgvenn/internal/catalog"
)

// This file decides whether removing a person's id from an audience removes all that the audience has of them. It is so
// only if that can be proven for each copy in the audience's origins.

// copied is a copy, with the origin that lists it.
type copied struct {
	catalog.Copy
	origin *catalog.Origin
	// source is nil if the table has been dropped, or for statistics.
	source *catalog.Relation
}

// originsOf returns nothing for a relation that is no audience.
func (j *judge) originsOf(relation *catalog.Relation) []catalog.Origin {
	if relation.Audience != nil && relation.Audience.Traced {
		return relation.Audience.Origins
	}
	return j.traced[relation.ID]
}

func (j *judge) copiesIn(audience *catalog.Relation) (copies []copied) {
	origins := j.originsOf(audience)
	for i := range origins {
		source := j.catalog.RelationByID(origins[i].Source)
		for _, c := range origins[i].Copies {
			copies = append(copies, copied{c, &origins[i], source})
		}
	}
	return copies
}

// unprovenCopies returns the copies that may stay in an audience when the id of the person whom they are about goes.
func (j *judge) unprovenCopies(audience *catalog.Relation) []copied {
	if audience.Audience == nil || j.isDeclaredImpersonal(audience) {
		return nil
	}
	return slices.DeleteFunc(j.copiesIn(audience), func(c copied) bool {
		return j.isJudgedElsewhere(audience, c) || !j.lacksProof(audience, c) && !j.isSecondHand(c)
	})
}

// lacksProof reports whether a copy is unproven even if all is well with its source.
func (j *judge) lacksProof(audience *catalog.Relation, c copied) bool {
	if !j.isPersonal(c) {
		return j.undecidedOwner(audience, c) != nil
	}
	return !j.isAboutEntity(audience, c) && !j.isSearchedID(audience, c) && !j.isOwned(audience, c)
}

// isAboutEntity reports whether a copy has stayed among relations of other entities all the way.
func (j *judge) isAboutEntity(audience *catalog.Relation, c copied) bool {
	return isOtherEntity(audience) && !j.isOrFollows(c, map[*catalog.Column]bool{}, func(c copied) bool {
		return c.source == nil || !isOtherEntity(c.source) && j.isPersonal(c)
	})
}

// undecidedOwner is for a copy that is not known to be personal. It returns a column of the source that might say whose the
// copy is, and that erasure cannot look for in the audience. The source may have lost the person's row since, and so no
// longer causes a refusal of its own.
func (j *judge) undecidedOwner(audience *catalog.Relation, c copied) *catalog.Column {
	if j.isPersonal(c) {
		return nil
	}
	for _, column := range j.columns(c.source, undecided) {
		isSearched := j.hasTie(audience, c, column.ID) || column.Type.Elem().IsBitmap()
		if column.ID == c.SourceColumn {
			isSearched = !c.Computed && j.findsIDsIn(audience, audience.Column(c.Column), c)
		}
		if !isSearched {
			return column
		}
	}
	return nil
}

// isDeclaredImpersonal reports whether an audience is declared another entity. One that it took over with its key says
// nothing of the other columns: a list of households may have their members' addresses.
func (j *judge) isDeclaredImpersonal(audience *catalog.Relation) bool {
	return isOtherEntity(audience) && !slices.ContainsFunc(j.copiesIn(audience), func(c copied) bool {
		isOfKey := audience.UserKey != nil && c.Column == audience.UserKey.Column && c.SourceColumn == c.origin.Key
		return isOfKey && c.source != nil && c.source.Entity == audience.Entity
	})
}

// isPersonal reports whether a copy may come from a person's row, or from what another audience has of one.
func (j *judge) isPersonal(c copied) bool {
	return j.isOrFollows(c, map[*catalog.Column]bool{}, func(c copied) bool {
		return c.source == nil || j.ownersOf(c.source) != nil || j.isOfID(c)
	})
}

// copiesBehind returns the copies that fill the column which a copy reads, if that is an audience's and may be about people.
func (j *judge) copiesBehind(c copied) []copied {
	if c.source == nil || j.isDeclaredImpersonal(c.source) {
		return nil
	}
	return slices.DeleteFunc(j.copiesIn(c.source), func(earlier copied) bool {
		return earlier.Column != c.SourceColumn || j.isJudgedElsewhere(c.source, earlier)
	})
}

// isOrFollows reports whether a copy passes a test, or one that is behind it at any depth. Audiences can have read each other
// in turn, so seen has the columns that have been followed.
func (j *judge) isOrFollows(c copied, seen map[*catalog.Column]bool, test func(copied) bool) bool {
	if test(c) {
		return true
	}
	if c.source == nil || seen[c.source.Column(c.SourceColumn)] {
		return false
	}
	seen[c.source.Column(c.SourceColumn)] = true
	return slices.ContainsFunc(j.copiesBehind(c), func(earlier copied) bool { return j.isOrFollows(earlier, seen, test) })
}

// ownersOf returns the columns that say whom a relation's rows are about. A table's key says so alone. A row of an
// audience may have columns of each person whom it names.
func (j *judge) ownersOf(relation *catalog.Relation) []catalog.ColumnID {
	owners, isKnown := j.owners[relation.ID]
	if isKnown {
		return owners
	}
	for i := range relation.Columns {
		if column := &relation.Columns[i]; !column.Type.Elem().IsBitmap() && j.holdsPeople(relation, column) {
			owners = append(owners, column.ID)
		}
	}
	if relation.Audience == nil && relation.UserKey != nil && slices.Contains(owners, relation.UserKey.Column) {
		owners = []catalog.ColumnID{relation.UserKey.Column}
	}
	j.owners[relation.ID] = owners
	return owners
}

// isOfID reports whether a copy is of people's ids.
func (j *judge) isOfID(c copied) bool {
	if c.source == nil {
		return c.origin.Key != 0 && c.SourceColumn == c.origin.Key
	}
	column := c.source.Column(c.SourceColumn)
	return column != nil && j.meaning(c.source, column) == remove && j.people.fitIn(column)
}

// isSearchedID reports whether a copy puts ids where erasure looks for them. A declaration makes ids of what the key and
// the bitmaps copy, but not of md5(email).
func (j *judge) isSearchedID(audience *catalog.Relation, c copied) bool {
	column := audience.Column(c.Column)
	isDeclared := audience.Entity == catalog.UserEntity && isDeclarable(audience, column)
	return !c.Computed && j.findsIDsIn(audience, column, c) && (isDeclared || j.isOfID(c))
}

// findsIDsIn reports whether erasure would find the ids of a copy's source in a column of an audience. The key of a source
// that has been dropped may have been no id of people, as in subscribers (email PRIMARY KEY, uid), so there it must be sure.
func (j *judge) findsIDsIn(audience *catalog.Relation, column *catalog.Column, c copied) bool {
	return j.verdict(audience, column) != leave && (c.source != nil || j.meaning(audience, column) == remove)
}

// isDeclarable reports whether a declaration of a relation's entity covers a column.
func isDeclarable(relation *catalog.Relation, column *catalog.Column) bool {
	if column != relation.KeyColumn() {
		return column.Type.IsBitmap()
	}
	return !relation.UserKey.Guessed || !relation.HasBitmaps()
}

// isOwned reports whether the ids of a copy's row are beside it, where erasure looks for them.
func (j *judge) isOwned(audience *catalog.Relation, c copied) bool {
	owners := []catalog.ColumnID{c.origin.Key}
	if c.source != nil {
		owners = j.ownersOf(c.source)
	}
	return owners != nil && !slices.ContainsFunc(owners, func(owner catalog.ColumnID) bool { return !j.hasTie(audience, c, owner) })
}

// hasTie reports whether a column of a copy's row is beside it, where erasure looks for ids.
func (j *judge) hasTie(audience *catalog.Relation, c copied, sourceColumn catalog.ColumnID) bool {
	return slices.ContainsFunc(c.origin.Ties, func(tie catalog.Tie) bool {
		return tie.SourceColumn == sourceColumn && j.findsIDsIn(audience, audience.Column(tie.Column), c)
	})
}

// isJudgedElsewhere reports whether a copy only says by what a figure's rows were grouped, and a verdict on something else
// covers that: on the key, where it is shown, or in a list on the figure. A hidden key may give each person a figure of
// their own.
func (j *judge) isJudgedElsewhere(audience *catalog.Relation, c copied) bool {
	isList := j.ownersOf(audience) != nil
	return c.Role == catalog.Grouping && (isList || slices.ContainsFunc(c.origin.Copies, func(other catalog.Copy) bool {
		return other.SourceColumn == c.SourceColumn && other.Role == catalog.GroupKey
	}))
}

// canRecheck reports whether running an audience's query again can show that a copy describes other people too.
func (j *judge) canRecheck(audience *catalog.Relation, c copied) bool {
	// Each row of a list is about somebody. The average income of that user's friends may be one friend's income.
	isList := j.ownersOf(audience) != nil
	switch {
	case c.origin.Source == 0:
		return false
	case c.Role.IsFigure():
		return (c.Computed || !j.isOfID(c)) && (c.Role == catalog.Figure || !isList)
	}
	return c.Role == catalog.GroupKey && !isList
}

// copiesIDs reports whether all that a column of an audience has from tables is people's ids, unchanged.
func (j *judge) copiesIDs(audience *catalog.Relation, column *catalog.Column) bool {
	found := false
	origins := j.originsOf(audience)
	for i := range origins {
		for _, c := range origins[i].Copies {
			if c.Column != column.ID || c.Role == catalog.Grouping {
				continue
			}
			source := j.catalog.RelationByID(origins[i].Source)
			if c.Computed || source == nil || !j.isOfID(copied{c, &origins[i], source}) {
				return false
			}
			found = true
		}
	}
	return found
}

// holdsWholeGroup reports whether a bitmap column of an audience's table has all the people whom a row describes. Once
// it is empty the row must go, since its key may be as personal as the address in GROUP BY email.
func (j *judge) holdsWholeGroup(table *catalog.Relation, column *catalog.Column) bool {
	audience := j.catalog.RelationByID(table.PartOf.Relation)
	return audience != nil && slices.ContainsFunc(j.originsOf(audience), func(origin catalog.Origin) bool {
		return slices.ContainsFunc(origin.Ties, func(tie catalog.Tie) bool { return tie.Column == column.ID })
	})
}
