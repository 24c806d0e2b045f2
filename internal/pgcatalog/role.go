package pgcatalog

import (
	"fmt"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

const roleFlags = `rolsuper bool, rolinherit bool, rolcreaterole bool, rolcreatedb bool, rolcanlogin bool, rolreplication bool`

func init() {
	defineTable(1260, "pg_authid", `oid oid, rolname name, `+roleFlags+`, rolbypassrls bool, rolconnlimit int4=-1,
		rolpassword text?, rolvaliduntil timestamptz?`, roleRows)
	defineTable(1261, "pg_auth_members", "roleid oid, member oid, grantor oid, admin_option bool", nil)
	defineView(pgCatalog, 0, "pg_roles", `rolname name, `+roleFlags+`, rolconnlimit int4=-1, rolpassword text=********,
		rolvaliduntil timestamptz?, rolbypassrls bool, rolconfig text[]?, oid oid`, roleRows)
	defineView(pgCatalog, 1, "pg_user", `usename name, usesysid oid, usecreatedb bool, usesuper bool, userepl bool,
		usebypassrls bool, passwd text=********, valuntil timestamptz?, useconfig text[]?`, userRows)
}

type role struct {
	id   catalog.ID
	name string
}

var superuser = &role{id: 10, name: "postgres"}

func (c *Catalog) roles() []*role { return []*role{superuser} }

// role returns the role that a name or an OID stands for, or nil.
func (c *Catalog) role(key sqltype.Value) *role {
	for _, r := range c.roles() {
		if r.name == key.Str() || r.id == idOf(key) {
			return r
		}
	}
	return nil
}

func (c *Catalog) ownerOf(catalog.ID) *role { return superuser }

func noRole(name string) error {
	return sqltype.Errorf(pgerrcode.UndefinedObject, `role "%s" does not exist`, name)
}

func roleRows(c *Catalog, add func(row)) error {
	yes := boolean(true)
	for _, r := range c.roles() {
		add(row{
			"oid": integer(r.id), "rolname": text(r.name), "rolsuper": yes, "rolinherit": yes, "rolcreaterole": yes,
			"rolcreatedb": yes, "rolcanlogin": yes, "rolreplication": yes, "rolbypassrls": yes,
		})
	}
	return nil
}

func userRows(c *Catalog, add func(row)) error {
	yes := boolean(true)
	for _, r := range c.roles() {
		add(row{"usename": text(r.name), "usesysid": integer(r.id), "usecreatedb": yes, "usesuper": yes, "userepl": yes, "usebypassrls": yes})
	}
	return nil
}

func (c *Catalog) schemaACL(schema *catalog.Schema) sqltype.Value {
	if schema.Name != publicSchema {
		return sqltype.Null
	}
	owner := c.ownerOf(schema.ID).name
	return arrayOf(sqltype.ACLItem, []string{fmt.Sprintf("%s=UC/%[1]s", owner), "=U/" + owner}, text)
}
