package audience

import (
	"slices"
	"strings"

	"pgvenn/internal/catalog"
)

// verdict is what erasure does about one column. docs/audiences.md has the rule as a table.
type verdict uint8

const (
	// leave is for a column that does not identify people.
	leave verdict = iota
	// remove is for a column that does.
	remove
	// undecided is for a column that might. Erasure fails if it holds the id.
	undecided
)

// genericKey is the name of a key that says nothing of what it identifies. That users (id) holds people must not
// cost orders (id) a row.
const genericKey = "id"

// judge gives the verdicts for one catalog and some people.
type judge struct {
	catalog catalog.Reader
	people  People
	// subjects lists the relations that have rows of their own: tables, audiences and foreign tables.
	subjects []*catalog.Relation
	parts    parts
	// personNames lists the column names that stand for a person in any table.
	personNames []string
	// soleKey is the name of the undeclared keys, if they all have the same and it can be trusted.
	soleKey string
	// traced has the origins of audiences that were stored without any. Only an erasure sets it.
	traced map[catalog.ID][]catalog.Origin
	// owners has the results of ownersOf.
	owners map[catalog.ID][]catalog.ColumnID
	// following lists the columns whose foreign keys or sources are being followed, since those may form a cycle.
	following []*catalog.Column
}

func newJudge(reader catalog.Reader, people People) *judge {
	j := &judge{catalog: reader, people: people, personNames: slices.Clone(catalog.PersonKeys), owners: map[catalog.ID][]catalog.ColumnID{}}
	var declared, undeclared []string
	relations := reader.Relations()
	j.parts = indexParts(reader, relations)
	for _, relation := range relations {
		if !relation.HasOwnRows() {
			continue
		}
		j.subjects = append(j.subjects, relation)
		key := relation.KeyColumn()
		switch {
		case key == nil || !people.fitIn(key):
		case hasDeclaredPersonKey(relation):
			declared = append(declared, key.Name)
		case relation.Entity == "" && !relation.UserKey.Guessed:
			undeclared = append(undeclared, key.Name)
		}
	}
	j.soleKey = soleKeyName(undeclared, declared)
	for _, name := range append(declared, j.soleKey) {
		if name != genericKey && name != "" && !slices.Contains(j.personNames, name) {
			j.personNames = append(j.personNames, name)
		}
	}
	return j
}

// hasDeclaredPersonKey reports whether a table's declaration is about its key. In tags (tag PRIMARY KEY, users bitmap)
// it may be about the bitmaps alone.
func hasDeclaredPersonKey(relation *catalog.Relation) bool {
	if relation.Entity != catalog.UserEntity || relation.UserKey == nil {
		return false
	}
	return !relation.UserKey.Guessed || !relation.HasBitmaps()
}

// soleKeyName returns the one name of all undeclared keys, or nothing. Where people are declared under another name,
// an unusual one such as household_id is more likely to be something else.
func soleKeyName(undeclared, declared []string) string {
	if len(undeclared) == 0 {
		return ""
	}
	name := undeclared[0]
	differs := func(other string) bool { return other != name }
	if slices.ContainsFunc(undeclared, differs) {
		return ""
	}
	if slices.ContainsFunc(declared, differs) && !slices.Contains(catalog.DefaultUserKeys, name) {
		return ""
	}
	return name
}

// columns returns those of a relation's columns that can hold an id and have a verdict.
func (j *judge) columns(relation *catalog.Relation, wanted verdict) []*catalog.Column {
	var columns []*catalog.Column
	for i := range relation.Columns {
		column := &relation.Columns[i]
		if j.verdict(relation, column) == wanted && j.people.fitIn(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (j *judge) verdict(relation *catalog.Relation, column *catalog.Column) verdict {
	v := j.meaning(relation, column)
	// Erasure edits neither arrays nor the files of a foreign table, and does not guess how JSON or bytes hold an id.
	if v == remove && (column.Type.Array || isEncoded(column.Type) || relation.Foreign != nil) {
		if isOtherEntity(relation) && relation.Foreign != nil {
			return leave
		}
		return undecided
	}
	return v
}

// meaning says whether a column identifies people.
func (j *judge) meaning(relation *catalog.Relation, column *catalog.Column) verdict {
	isKey := column == relation.KeyColumn()
	isBitmap := column.Type.Elem().IsBitmap()
	switch {
	case isKey && relation.KeyIsReference() && hasName(j.personNames, column):
		return remove
	case j.refersToPerson(relation, column):
		return remove
	case (isKey || isBitmap) && isOtherEntity(relation):
		return leave
	case isBitmap && relation.Entity == catalog.UserEntity:
		return remove
	case isBitmap:
		return undecided
	case hasName(j.personNames, column) || j.copiesPersonKey(relation, column):
		return remove
	case isKey && hasDeclaredPersonKey(relation):
		return remove
	case isKey && !relation.UserKey.Guessed && column.Name == j.soleKey:
		return remove
	case isKey:
		return undecided
	case isPassedOverKey(relation, column):
		return undecided
	case isRejectedRecord(relation, column) && !isOtherEntity(relation):
		return undecided
	}
	return leave
}

// hasName ignores letter case, because ORMs make columns such as "userId".
func hasName(names []string, column *catalog.Column) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, column.Name) })
}

// copiesPersonKey reports whether a column of an audience is a copy of a key of people, as friend is in
// SELECT a.uid, b.uid AS friend.
func (j *judge) copiesPersonKey(relation *catalog.Relation, column *catalog.Column) bool {
	if relation.Audience == nil || slices.Contains(j.following, column) {
		return false
	}
	j.following = append(j.following, column)
	defer func() { j.following = j.following[:len(j.following)-1] }()
	for _, copied := range relation.Audience.KeyCopies {
		// The source may be gone, if a definition that read it has been replaced.
		source := j.catalog.RelationByID(copied.Source)
		if copied.Column != column.ID || source == nil {
			continue
		}
		if key := source.Column(copied.SourceColumn); key != nil && j.meaning(source, key) == remove {
			return true
		}
	}
	return j.copiesIDs(relation, column)
}

func isOtherEntity(relation *catalog.Relation) bool {
	return relation.Entity != "" && relation.Entity != catalog.UserEntity
}

// isPassedOverKey reports whether a column has a name that would make it the key of a new table, in a table that has
// no named key. Tables from before that name was a default are like that.
func isPassedOverKey(relation *catalog.Relation, column *catalog.Column) bool {
	hasNamedKey := relation.UserKey != nil && !relation.UserKey.Guessed
	return !hasNamedKey && !isOtherEntity(relation) && hasName(catalog.DefaultUserKeys, column)
}

// holdsPeople reports whether a column identifies people, whether or not erasure can edit it.
func (j *judge) holdsPeople(relation *catalog.Relation, column *catalog.Column) bool {
	return j.meaning(relation, column) == remove && j.verdict(relation, column) != leave && j.people.fitIn(column)
}

// suspects returns the columns of a relation in which the id would be removed, or cause a refusal.
func (j *judge) suspects(relation *catalog.Relation) []*catalog.Column {
	return slices.Concat(j.columns(relation, remove), j.columns(relation, undecided))
}

// storedTables returns the tables that hold a relation's rows: itself, or those of an audience's versions and feeds.
// Some of these have only the key.
func (j *judge) storedTables(relation *catalog.Relation) []*catalog.Relation {
	if relation.Kind() == catalog.KindTable {
		return []*catalog.Relation{relation}
	}
	return slices.Clone(j.parts.tables[relation.ID])
}
