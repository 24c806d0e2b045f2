package sqlfn

import (
	"maps"
	"slices"
	"strings"
	"sync"

	pgquery "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/sqltype"
)

func init() {
	Register("Session and system", func() []*Function {
		shape := &sqltype.Shape{Names: []string{"word", "catcode"}, Types: []sqltype.Type{sqltype.Text, sqltype.Char}}
		return []*Function{Def("pg_get_keywords() record stable", &TableBody{Columns: shape, Open: listKeywords},
			"Lists the parser's keywords.", "word, catcode FROM pg_get_keywords() WHERE word = 'select'")}
	})
}

// keywords has the scanner pick the keywords from among the names of its tokens.
var keywords = sync.OnceValue(func() map[string]pgquery.KeywordKind {
	var text strings.Builder
	for name := range pgquery.Token_value {
		text.WriteString(strings.ToLower(strings.TrimSuffix(name, "_P")) + " ")
	}
	scanned, err := pgquery.Scan(text.String())
	if err != nil {
		panic(err)
	}
	kinds := map[string]pgquery.KeywordKind{}
	for _, token := range scanned.Tokens {
		if token.KeywordKind != pgquery.KeywordKind_NO_KEYWORD {
			kinds[text.String()[token.Start:token.End]] = token.KeywordKind
		}
	}
	return kinds
})

func isReserved(word string) bool { return keywords()[word] > pgquery.KeywordKind_UNRESERVED_KEYWORD }

func listKeywords(Site, []sqltype.Value) (Generator, error) {
	const codes = " UCTR" // by KeywordKind
	words := slices.Sorted(maps.Keys(keywords()))
	kinds := make([]string, len(words))
	for i, word := range words {
		kinds[i] = string(codes[keywords()[word]])
	}
	rows := &sqltype.Batch{Rows: len(words), Columns: []*sqltype.Vector{vector(sqltype.Text, words, nil), vector(sqltype.Char, kinds, nil)}}
	return func() (next *sqltype.Batch, err error) {
		next, rows = rows, nil
		return next, nil
	}, nil
}
