package session

import (
	"context"

	lru "github.com/hashicorp/golang-lru/v2"

	"pgvenn/internal/sqltype"
	"pgvenn/planner"
)

// A parse tree takes some fifty times its text's bytes, so these keep the cache near 50 MB at worst.
const (
	cachedTexts        = 256
	maxCachedTextBytes = 4 << 10
)

// parser remembers the parse trees of recent texts. Dashboards and drivers that prepare nothing send the
// same ones again, and parsing is a fifth of a millisecond. A tree depends on its text alone.
type parser struct {
	recent *lru.Cache[string, []*planner.Parsed]
}

func newParser() parser {
	recent, _ := lru.New[string, []*planner.Parsed](cachedTexts) // it fails only for a size below one
	return parser{recent}
}

func (p parser) parse(ctx context.Context, text string) ([]*planner.Parsed, error) {
	if statements, ok := p.recent.Get(text); ok {
		return statements, nil
	}
	if err := sqltype.CheckEncoding(text); err != nil {
		return nil, err
	}
	statements, err := planner.Parse(ctx, text)
	if err == nil && len(text) <= maxCachedTextBytes {
		p.recent.Add(text, statements)
	}
	return statements, err
}
