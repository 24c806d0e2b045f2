package audience

import (
	"regexp"
	"slices"
	"strings"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqltype"
)

// This file finds people in the records that the Kafka loader has set aside. Those may be malformed, so nothing says where the
// id is. A match may be somebody else's: it causes a refusal, and never a removal.

// isRejectedRecord reports whether a column has the keys or the values of such records.
func isRejectedRecord(table *catalog.Relation, column *catalog.Column) bool {
	return column.Type == sqltype.Bytea && (column.Name == "key" || column.Name == "value") &&
		slices.ContainsFunc(table.Columns, func(other catalog.Column) bool { return other.Name == "rejected_at" })
}

// recordMatcher finds an id that is a word of a record, or all of its bytes.
func (people People) recordMatcher() matcher {
	words := people.jsonWords()
	for _, person := range people {
		for _, spelling := range person.spellings {
			words = append(words, regexp.QuoteMeta(spelling))
		}
	}
	pattern, err := regexp.Compile(`(^|\W)(` + strings.Join(words, "|") + `)($|\W)`)
	isID := people.matcher(sqltype.Bytea)
	return func(record sqltype.Value) (bool, error) {
		if record.IsNull() || err != nil {
			return false, err
		}
		text := record.Str()
		// JSON may spell any character of the id as an escape.
		if pattern.MatchString(text) || strings.Contains(text, `\`) && pattern.MatchString(normalJSON(strings.ToValidUTF8(text, " "))) {
			return true, nil
		}
		return isID(record)
	}
}
