package pgcatalog

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// Find implements sqltype.ObjectNames.
func (c *Catalog) Find(kind sqltype.Kind, name string) (uint32, error) {
	parts, ok := sqlfn.SplitIdentifiers(name, '.')
	if !ok || len(parts) == 0 {
		return 0, sqltype.Errorf(pgerrcode.InvalidName, "invalid name syntax")
	}
	if kind != sqltype.KindRegclass {
		return 0, sqltype.Unsupported("this object name")
	}
	id, err := c.findClass(parts)
	return uint32(id), err
}

// Name implements sqltype.ObjectNames.
func (c *Catalog) Name(_ sqltype.Kind, oid uint32) string {
	relation := c.RelationByID(catalog.ID(oid))
	if relation == nil {
		return ""
	}
	name := sqlfn.QuoteIdentifier(relation.Name)
	if found, _ := c.findClass([]string{relation.Name}); found != relation.ID {
		name = sqlfn.QuoteIdentifier(c.SchemaByID(relation.Schema).Name) + "." + name
	}
	return name
}

func (c *Catalog) findClass(parts []string) (catalog.ID, error) {
	path := c.session.Schemas()
	if len(parts) > 1 {
		path = parts[len(parts)-2 : len(parts)-1]
	} else if !slices.Contains(path, pgCatalog.Name) {
		path = slices.Insert(path, 0, pgCatalog.Name)
	}
	for _, name := range path {
		schema := c.Schema(name)
		if schema == nil {
			return 0, sqltype.Errorf(pgerrcode.InvalidSchemaName, `schema "%s" does not exist`, name)
		}
		if relation := c.Relation(schema.ID, parts[len(parts)-1]); relation != nil {
			return relation.ID, nil
		}
	}
	return 0, sqltype.Errorf(pgerrcode.UndefinedTable, `relation "%s" does not exist`, strings.Join(parts, "."))
}
