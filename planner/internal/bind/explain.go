package bind

import (
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
)

func (b *binder) explain(stmt *pg.ExplainStmt) *plan.ExplainStatement {
	subject, _ := b.statement(stmt.Query)
	flags := map[string]bool{"costs": true}
	for _, option := range optionsOf(stmt.Options) {
		switch option.Defname {
		case "analyze", "verbose", "costs", "timing", "summary", "buffers", "wal", "settings":
			flags[option.Defname] = b.optionFlag(option)
		case "format":
			b.checkExplainFormat(option)
		default:
			panic(b.fail(option.Location, pgerrcode.SyntaxError, `unrecognized EXPLAIN option "%s"`, option.Defname))
		}
	}
	for _, name := range []string{"wal", "timing"} {
		if flags[name] && !flags["analyze"] {
			panic(b.fail(nowhere, pgerrcode.InvalidParameterValue, "EXPLAIN option %s requires ANALYZE", strings.ToUpper(name)))
		}
	}
	if !flags["analyze"] {
		b.effect = ""
	}
	orAnalyze := func(name string) bool {
		value, given := flags[name]
		return value || !given && flags["analyze"]
	}
	return &plan.ExplainStatement{
		Statement: subject, Analyze: flags["analyze"], Summary: orAnalyze("summary"),
		Options: plan.ExplainOptions{Costs: flags["costs"], Verbose: flags["verbose"], Timing: orAnalyze("timing")},
	}
}

func (b *binder) checkExplainFormat(option *pg.DefElem) {
	switch format := b.optionText(option); format {
	case "text":
	case "json", "xml", "yaml":
		panic(b.unsupported(option.Location, "EXPLAIN (FORMAT "+strings.ToUpper(format)+")"))
	default:
		panic(b.fail(option.Location, pgerrcode.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, format))
	}
}
