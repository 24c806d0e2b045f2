package bind

import (
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"
)

// This file reads the `name value` lists that many statements take.

func optionsOf(nodes []*pg.Node) []*pg.DefElem {
	options := make([]*pg.DefElem, len(nodes))
	for i, node := range nodes {
		options[i] = node.GetDefElem()
	}
	return options
}

// distinctOptions is optionsOf for a list in which no option may be repeated.
func (b *binder) distinctOptions(nodes []*pg.Node) []*pg.DefElem {
	options, seen := optionsOf(nodes), map[string]bool{}
	for _, option := range options {
		if seen[option.Defname] {
			panic(b.fail(option.Location, pgerrcode.SyntaxError, "conflicting or redundant options"))
		}
		seen[option.Defname] = true
	}
	return options
}

// optionText returns an option's value, however it was written.
func (b *binder) optionText(option *pg.DefElem) string {
	switch arg := option.Arg.GetNode().(type) {
	case *pg.Node_String_:
		return arg.String_.Sval
	case *pg.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *pg.Node_Float:
		return arg.Float.Fval
	case *pg.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *pg.Node_TypeName:
		return dotted(arg.TypeName.Names)
	case *pg.Node_List:
		return dotted(arg.List.Items)
	case *pg.Node_AStar:
		return "*"
	}
	panic(b.fail(nowhere, pgerrcode.SyntaxError, "%s requires a parameter", option.Defname))
}

// optionFlag returns a boolean option's value, which is true if it has none.
func (b *binder) optionFlag(option *pg.DefElem) bool {
	if option.Arg == nil {
		return true
	}
	switch strings.ToLower(b.optionText(option)) {
	case "true", "on", "1":
		return true
	case "false", "off", "0":
		return false
	}
	panic(b.fail(nowhere, pgerrcode.SyntaxError, "%s requires a Boolean value", option.Defname))
}
