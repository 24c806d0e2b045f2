package audience

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqlfn"
)

// doubt is a reason why a relation may still hold a person. One of column and copies is set.
type doubt struct {
	relation *catalog.Relation
	// column is an undecided column that holds the id.
	column *catalog.Column
	// copies are what an audience has of people, with no proof that their ids are beside it.
	copies []copied
	// failure is set if a recheck could have proven the copies to be other people's too. It says why that failed.
	failure string
}

// refusal lists each doubt with the statements that settle it. It does not repeat the id, since errors are logged.
func refusal(j *judge, doubts []doubt) error {
	paragraphs := make([]string, len(doubts))
	for i, d := range doubts {
		cure := d.underlying(j)
		paragraphs[i] = fmt.Sprintf("%s %s %s.\n  If that is about people: %s\n  If not: %s",
			d.relation.Kind(), qualifiedName(j.catalog, d.relation), d.reason(j), cure.ifPeople(j), cure.ifNot(j))
	}
	return sqlerr.Errorf(pgerrcode.ObjectNotInPrerequisiteState, "cannot tell where the user is, so nothing was erased").
		WithDetail("%s", strings.Join(paragraphs, "\n")).
		WithHint("Settle each of these, and erase the user again.")
}

// underlying returns the doubt to settle first. For copies from an undecided column's rows, that is about the column.
func (d doubt) underlying(j *judge) doubt {
	if d.column == nil {
		if owner := j.undecidedOwner(d.relation, d.copies[0]); owner != nil {
			return doubt{relation: d.copies[0].source, column: owner}
		}
	}
	return d
}

func (d doubt) reason(j *judge) string {
	if d.column != nil {
		return "holds the id in column " + sqlfn.QuoteIdentifier(d.column.Name)
	}
	first := d.copies[0]
	source := "the statistics of tables"
	if first.source != nil {
		source = qualifiedName(j.catalog, first.source)
	} else if first.origin.Source != 0 {
		source = "a table that has been dropped"
	}
	return fmt.Sprintf("has values from %s in column %s, and %s", source, sqlfn.QuoteIdentifier(d.relation.Column(first.Column).Name),
		cmp.Or(d.failure, "no column is known to say whose they are"))
}

// missingID names what an audience lacks.
func (d doubt) missingID(j *judge) string {
	if d.column != nil || d.copies[0].source == nil {
		return "the user's id"
	}
	source := d.copies[0].source
	var names []string
	for _, owner := range j.ownersOf(source) {
		names = append(names, sqlfn.QuoteIdentifier(source.Column(owner).Name))
	}
	if names == nil {
		return "the user's id"
	}
	return "the " + strings.Join(names, " and ") + " of each row that it copies from " + qualifiedName(j.catalog, source)
}

func (d doubt) ifPeople(j *judge) string {
	const person = "entity = '" + catalog.UserEntity + "'"
	relation := d.relation
	isAudience := relation.Audience != nil
	switch {
	case relation.Foreign != nil:
		return "remove the user from its files, as with INSERT OVERWRITE."
	case d.column != nil && d.column.Type.Array && !isAudience:
		return "take the id out of the arrays with UPDATE."
	case d.column != nil && isRejectedRecord(relation, d.column) && !isAudience:
		return "DELETE the records that have the id, or TRUNCATE " + qualifiedName(j.catalog, relation) + ";"
	case d.column != nil && isEncoded(d.column.Type) && !isAudience:
		return "DELETE those rows, or give the column the type of the ids."
	case relation.Entity == "" && d.declarationSettles():
		return alter(j.catalog, relation, person)
	case d.failure == notCurrent || d.failure == notShared || d.failure == notSameQuery || d.isOfDroppedSource():
		return d.startAfresh(j)
	case isAudience:
		return "DROP MATERIALIZED VIEW " + qualifiedName(j.catalog, relation) + "; and define it again, with " + d.missingID(j) + "."
	}
	return alter(j.catalog, relation, "user_key = "+sqlfn.QuoteLiteral(d.column.Name)+", "+person)
}

func (d doubt) isOfDroppedSource() bool {
	return d.column == nil && d.copies[0].source == nil && d.copies[0].origin.Source != 0
}

// startAfresh says how to leave an audience with only rows that were made without the person.
func (d doubt) startAfresh(j *judge) string {
	name := qualifiedName(j.catalog, d.relation)
	dropVersions := alter(j.catalog, d.relation, "keep_versions = 1")
	// Where erasure itself changes what the audience reads, a refresh before it is not enough.
	readsPeople := func(c copied) bool { return c.source != nil && j.columns(c.source, remove) != nil }
	if d.failure == notShared || d.failure == notCurrent && slices.ContainsFunc(d.copies, readsPeople) {
		return "DELETE the user's rows from the tables, then " + dropVersions + " SELECT pgvenn.refresh(" + sqlfn.QuoteLiteral(name) + ");"
	}
	return dropVersions + " REFRESH MATERIALIZED VIEW " + name + ";"
}

// declarationSettles reports whether the doubt is about the columns that an entity is declared for.
func (d doubt) declarationSettles() bool {
	if d.column == nil {
		return d.failure == "" && !slices.ContainsFunc(d.copies, func(c copied) bool {
			return c.Computed || !isDeclarable(d.relation, d.relation.Column(c.Column))
		})
	}
	return isDeclarable(d.relation, d.column)
}

func (d doubt) ifNot(j *judge) string {
	relation := d.relation
	isKey := d.column != nil && d.column == relation.KeyColumn()
	switch {
	case isKey && relation.Entity == catalog.UserEntity && relation.Audience == nil:
		return alter(j.catalog, relation, "user_key = '', entity = '"+catalog.UserEntity+"'")
	case d.column != nil && !isKey && !d.column.Type.Elem().IsBitmap() && relation.Foreign == nil && !isRejectedRecord(relation, d.column):
		return fmt.Sprintf("ALTER %s %s RENAME %s TO ...;",
			strings.ToUpper(string(relation.Kind())), qualifiedName(j.catalog, relation), sqlfn.QuoteIdentifier(d.column.Name))
	}
	return alter(j.catalog, relation, "entity = "+sqlfn.QuoteLiteral(d.likelyEntity()))
}

// likelyEntity suggests a name for what a relation is about: household for the key household_id.
func (d doubt) likelyEntity() string {
	name := d.relation.Name
	if d.column != nil && strings.HasSuffix(d.column.Name, "_id") {
		name = strings.TrimSuffix(d.column.Name, "_id")
	}
	if catalog.SoundsLikePeople(name) || name == d.relation.Entity {
		return "other"
	}
	return name
}

func alter(reader catalog.Reader, relation *catalog.Relation, options string) string {
	return fmt.Sprintf("ALTER %s %s SET (%s);", strings.ToUpper(string(relation.Kind())), qualifiedName(reader, relation), options)
}

func qualifiedName(reader catalog.Reader, relation *catalog.Relation) string {
	return sqlfn.QuoteIdentifier(reader.SchemaByID(relation.Schema).Name) + "." + sqlfn.QuoteIdentifier(relation.Name)
}
