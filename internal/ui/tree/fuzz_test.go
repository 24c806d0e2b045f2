package tree

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// constants matches PostgreSQL's two forms of a string, and numbers.
	constants = regexp.MustCompile(`(?s)E'(?:[^'\\]|''|\\.)*'|'(?:[^'\\]|'')*'|-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)
	// ownWords is all else that a query may have: SQL, the aliases, and the names in fuzzedSchema.
	ownWords = strings.Fields(`SELECT DISTINCT FROM WHERE AND OR NOT IN IS NULL TRUE ANY ILIKE EXISTS GROUP BY HAVING interval text
		count sum cardinality now current_date e t next acts uid kind paid amount day at tags doc + - * = < > <= >= <> ~`)
)

func fuzzedSchema() Schema {
	acts := &Table{ID: "acts", Key: Column{Quoted: "uid"}, TimeKey: "at"}
	for name, kind := range map[string]Kind{"kind": Text, "paid": Boolean, "amount": Number, "day": Date, "at": Timestamp, "tags": List, "doc": Other} {
		acts.Columns = append(acts.Columns, Column{Name: name, Quoted: name, Kind: kind})
	}
	return Schema{"acts": acts}
}

// FuzzTrees asks that a tree is refused in words, or gives a query in which all its text lies within constants.
// The value takes the place of each "?" in the tree, so that most inputs are still JSON.
func FuzzTrees(f *testing.F) {
	for condition, value := range map[string]string{
		`"tag": {"table": "acts", "column": "kind", "operator": "is_not", "values": ["a", "?"]}`:                                            `it's \' --`,
		`"tag": {"table": "acts", "column": "kind", "operator": "contains", "values": ["?"]}`:                                               `50%\`,
		`"tag": {"table": "acts", "column": "kind", "operator": "contains", "values": ["?", "?"]}`:                                          `é^'\`,
		`"tag": {"table": "acts", "column": "tags", "operator": "has_no", "values": ["?", "?"]}`:                                            "x",
		`"tag": {"table": "acts", "column": "amount", "operator": "between", "values": ["?", "2e3"]}`:                                       "-1.5",
		`"tag": {"table": "acts", "column": "day", "operator": "last_days", "values": ["?"]}`:                                               "30",
		`"group": {"match": "none", "conditions": [{"member": {"table": "?", "negated": true}}]}`:                                           "acts",
		`"event": {"table": "acts", "sum": "amount", "comparison": "at_most", "amount": "?"}`:                                               ".5",
		`"sequence": {"first": {"table": "acts"}, "next": {"table": "acts"}, "within": "3", "unit": "?"}`:                                   "days",
		`"event": {"table": "acts", "comparison": "over", "amount": "1", "when": {"column": "at", "operator": "at_most", "values": ["?"]}}`: "2025-12-31",
	} {
		f.Add(`{"everyone": "acts", "match": "any", "conditions": [{`+condition+`}]}`, value)
	}
	schema := fuzzedSchema()
	f.Fuzz(func(t *testing.T, document, value string) {
		quoted, err := json.Marshal(value)
		var tree Tree
		if err != nil || json.Unmarshal([]byte(strings.ReplaceAll(document, `"?"`, string(quoted))), &tree) != nil {
			return
		}
		query, err := tree.Query(schema)
		if _, isInWords := errors.AsType[Error](err); isInWords {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		rest := constants.ReplaceAllString(query, " ")
		if strings.Count(rest, "(") != strings.Count(rest, ")") {
			t.Errorf("the parentheses do not pair in %s", query)
		}
		for word := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune(" \n(),.:", r) }) {
			if !slices.Contains(ownWords, word) {
				t.Errorf("%q has become SQL in %s", word, query)
			}
		}
	})
}
