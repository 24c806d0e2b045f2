package pgcatalog

import (
	"fmt"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

func init() { sqlfn.Register(familyTitle, privilegeFunctions) }

func privilegeFunctions() []*sqlfn.Function {
	return []*sqlfn.Function{
		sqlfn.Def("pg_get_userbyid(oid) name stable", call(func(c *Catalog, args []sqltype.Value) (sqltype.Value, error) {
			return text(c.roleName(args[0])), nil
		}), "Names a role.", "pg_get_userbyid(10)"),
		sqlfn.Def("acldefault(char, oid) aclitem[] stable", call(defaultACL),
			"Gives the privileges that a kind of object starts with, for an owner.", "acldefault('r', 10)"),
	}
}

func (c *Catalog) roleName(id sqltype.Value) string {
	if r := c.role(id); r != nil {
		return r.name
	}
	return fmt.Sprintf("unknown (OID=%d)", id.Int())
}

// initialPrivileges holds the letters that everyone and that the owner start with, by acldefault's kinds of object.
var initialPrivileges = map[string]struct{ public, owner string }{
	"c": {}, "r": {"", "arwdDxt"}, "s": {"", "rwU"}, "d": {"Tc", "CTc"}, "f": {"X", "X"}, "l": {"U", "U"}, "L": {"", "rw"},
	"n": {"", "UC"}, "p": {"", "sA"}, "t": {"", "C"}, "F": {"", "U"}, "S": {"", "U"}, "T": {"U", "U"},
}

func defaultACL(c *Catalog, args []sqltype.Value) (sqltype.Value, error) {
	initial, ok := initialPrivileges[args[0].Str()]
	if !ok {
		return sqltype.Null, sqltype.Errorf(pgerrcode.InvalidParameterValue, "unrecognized object type abbreviation: %s", args[0].Str())
	}
	owner := fmt.Sprint(args[1].Int())
	if r := c.role(args[1]); r != nil {
		owner = r.name
	}
	var items []string
	if initial.public != "" {
		items = append(items, aclItem("", initial.public, owner))
	}
	if initial.owner != "" {
		items = append(items, aclItem(owner, initial.owner, owner))
	}
	return arrayOf(sqltype.ACLItem, items, text), nil
}

// aclItem returns the text of an aclitem. The empty grantee is PUBLIC.
func aclItem(grantee, letters, grantor string) string {
	quote := func(name string) string {
		if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") == "" {
			return name
		}
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	return quote(grantee) + "=" + letters + "/" + quote(grantor)
}
