package pgcatalog

import (
	"slices"
	"strings"

	pgquery "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

func init() {
	sqlfn.Register(familyTitle, func() []*sqlfn.Function {
		return []*sqlfn.Function{sqlfn.Def("pg_get_keywords() record stable", setOf("word text, catcode char, catdesc text", keywordRows),
			"Lists the parser's keywords.", "word, catcode FROM pg_get_keywords() WHERE word = 'select'")}
	})
}

var keywordCategories = map[pgquery.KeywordKind]struct{ code, words string }{
	pgquery.KeywordKind_UNRESERVED_KEYWORD:     {"U", "unreserved"},
	pgquery.KeywordKind_COL_NAME_KEYWORD:       {"C", "unreserved (cannot be function or type name)"},
	pgquery.KeywordKind_TYPE_FUNC_NAME_KEYWORD: {"T", "reserved (can be function or type name)"},
	pgquery.KeywordKind_RESERVED_KEYWORD:       {"R", "reserved"},
}

// keywordRows has the scanner pick the keywords from among the names of its tokens.
func keywordRows(_ *Catalog, _ []sqltype.Value, add func(row)) error {
	var words []string
	for name := range pgquery.Token_value {
		words = append(words, strings.ToLower(strings.TrimSuffix(name, "_P")))
	}
	slices.Sort(words)
	all := strings.Join(slices.Compact(words), " ")
	scanned, err := pgquery.Scan(all)
	for _, token := range scanned.GetTokens() {
		if category, ok := keywordCategories[token.KeywordKind]; ok {
			add(row{"word": text(all[token.Start:token.End]), "catcode": text(category.code), "catdesc": text(category.words)})
		}
	}
	return err
}
