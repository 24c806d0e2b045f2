package syntax

import (
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
)

// checkVersionNames refuses a name such as "golfers@12" if the parser would cut it short. What was left could name another
// version, or the audience itself.
func checkVersionNames(text string) error {
	if !strings.Contains(text, "@") {
		return nil
	}
	for text != "" {
		rest := afterToken(text)
		if text[0] == '"' {
			// A doubled quote is part of the name.
			for strings.HasPrefix(rest, `"`) {
				rest = afterToken(rest)
			}
			quoted := strings.TrimSuffix(text[1:len(text)-len(rest)], `"`)
			name := strings.ReplaceAll(quoted, `""`, `"`)
			if _, _, isVersion := catalog.SplitVersionName(name); isVersion && len(name) > sqltype.MaxNameBytes {
				return sqlerr.Errorf(pgerrcode.NameTooLong, `the name of the version "%s" is longer than %d bytes`, name, sqltype.MaxNameBytes).
					WithHint("Give the audience a shorter name, or read the version's users with pgvenn.changes.")
			}
		}
		text = rest
	}
	return nil
}
