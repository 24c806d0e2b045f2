package bind

import (
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

func (b *binder) drop(stmt *pg.DropStmt) plan.Statement {
	switch stmt.RemoveType {
	case pg.ObjectType_OBJECT_TABLE, pg.ObjectType_OBJECT_VIEW:
		return b.dropRelations(stmt)
	case pg.ObjectType_OBJECT_INDEX:
		return b.dropIndexes(stmt)
	case pg.ObjectType_OBJECT_SCHEMA:
		return b.dropSchemas(stmt)
	}
	panic(b.unsupported(nowhere, "DROP "+objectName(stmt.RemoveType)))
}

// named is a relation, or its index at a place.
type named struct {
	relation *catalog.Relation
	// index is negative for the relation itself.
	index int
}

func (n named) kind() string {
	if n.index >= 0 {
		return "index"
	}
	return kindOfRelation(n.relation)
}

// findNamed looks for a name among both relations and indexes.
func (b *binder) findNamed(qualifier, name string) (named, bool) {
	for _, schema := range b.searchPath(qualifier) {
		if relation := b.session.Catalog.Relation(schema.ID, name); relation != nil {
			return named{relation, -1}, true
		}
		if table, place := b.findIndex(schema.ID, name); table != nil {
			return named{table, place}, true
		}
	}
	return named{}, false
}

// dropTargets returns the relations or indexes that a DROP names, each once.
func (b *binder) dropTargets(stmt *pg.DropStmt) (targets []named) {
	kind := strings.ToLower(objectName(stmt.RemoveType))
	for _, object := range stmt.Objects {
		schema, name := b.splitName(object.GetList().GetItems(), nowhere)
		target, found := b.findNamed(schema, name)
		switch {
		case schema != "" && len(b.searchPath(schema)) == 0:
			b.skip(stmt.MissingOk, b.noSchema(schema, nowhere))
		case !found && kind == "index":
			b.skip(stmt.MissingOk, b.fail(nowhere, pgerrcode.UndefinedObject, `index "%s" does not exist`, name))
		case !found:
			b.skip(stmt.MissingOk, b.fail(nowhere, pgerrcode.UndefinedTable, `%s "%s" does not exist`, kind, name))
		case target.kind() != kind:
			panic(b.wrongKind(name, kind).hint("Use DROP %s to remove %s.", strings.ToUpper(target.kind()), withArticle(target.kind())))
		case !slices.Contains(targets, target):
			b.checkNotSystem(target.relation)
			targets = append(targets, target)
		}
	}
	return targets
}

func (b *binder) wrongKind(name, wanted string) failure {
	return b.fail(nowhere, pgerrcode.WrongObjectType, `"%s" is not %s`, name, withArticle(wanted))
}

func withArticle(kind string) string {
	if kind == "index" {
		return "an index"
	}
	return "a " + kind
}

func (b *binder) dropRelations(stmt *pg.DropStmt) *plan.Drop {
	drop := &plan.Drop{}
	var roots []*catalog.Relation
	var names []string
	for _, target := range b.dropTargets(stmt) {
		roots, names = append(roots, target.relation), append(names, b.describe(target.relation))
		drop.Relations = append(drop.Relations, target.relation.ID)
	}
	drop.Relations = append(drop.Relations, b.cascade(stmt.Behavior, names, b.dependents(roots))...)
	return drop
}

func (b *binder) dropSchemas(stmt *pg.DropStmt) *plan.Drop {
	drop := &plan.Drop{}
	var members []*catalog.Relation
	var names []string
	var dependents []dependency
	for _, name := range stringsOf(stmt.Objects) {
		schema := b.session.Catalog.Schema(name)
		if schema == nil {
			b.skip(stmt.MissingOk, b.noSchema(name, nowhere))
		}
		if schema == nil || slices.Contains(drop.Schemas, schema.ID) {
			continue
		}
		if schema.ID.IsSystem() {
			panic(b.fail(nowhere, pgerrcode.DependentObjectsStillExist, "cannot drop schema %s because it is required by the database system", name))
		}
		drop.Schemas, names = append(drop.Schemas, schema.ID), append(names, "schema "+name)
		for _, relation := range b.session.Catalog.Relations() {
			if relation.Schema == schema.ID {
				members, dependents = append(members, relation), append(dependents, dependency{relation, "schema " + name})
			}
		}
	}
	drop.Relations = b.cascade(stmt.Behavior, names, append(dependents, b.dependents(members)...))
	return drop
}

func (b *binder) dropIndexes(stmt *pg.DropStmt) *plan.AlterRelation {
	alter := &plan.AlterRelation{}
	for _, target := range b.dropTargets(stmt) {
		index := target.relation.Indexes[target.index]
		if index.Constraint {
			constraint := "constraint " + index.Name + " on " + b.describe(target.relation)
			panic(b.fail(nowhere, pgerrcode.DependentObjectsStillExist, "cannot drop index %s because %s requires it", index.Name, constraint).
				hint("You can drop %s instead.", constraint))
		}
		i := slices.IndexFunc(alter.Relations, func(r catalog.Relation) bool { return r.ID == target.relation.ID })
		if i < 0 {
			i, alter.Relations = len(alter.Relations), append(alter.Relations, b.changed(target.relation).table)
		}
		table := &alter.Relations[i]
		table.Indexes = slices.DeleteFunc(table.Indexes, func(other catalog.Index) bool { return other.ID == index.ID })
	}
	return alter
}

// dependency is a relation that cannot outlive an object, which on describes.
type dependency struct {
	relation *catalog.Relation
	on       string
}

// dependents returns the views that read any of some relations, at any remove, apart from those relations.
func (b *binder) dependents(roots []*catalog.Relation) (found []dependency) {
	readers := map[catalog.ID][]*catalog.Relation{}
	for _, relation := range b.session.Catalog.Relations() {
		if relation.View != nil {
			for _, use := range relation.View.Uses {
				readers[use.Relation] = append(readers[use.Relation], relation)
			}
		}
	}
	seen := map[catalog.ID]bool{}
	for _, root := range roots {
		seen[root.ID] = true
	}
	var visit func(*catalog.Relation)
	visit = func(relation *catalog.Relation) {
		for _, reader := range readers[relation.ID] {
			if !seen[reader.ID] {
				seen[reader.ID], found = true, append(found, dependency{reader, b.describe(relation)})
				visit(reader)
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return found
}

// cascade returns the relations that must go with the objects named, or fails if CASCADE does not allow it.
func (b *binder) cascade(behavior pg.DropBehavior, names []string, dependents []dependency) (ids []catalog.ID) {
	if len(dependents) == 0 {
		return nil
	}
	var reasons, effects []string
	for _, d := range dependents {
		if ids = append(ids, d.relation.ID); len(ids) <= maxListedObjects {
			name := b.describe(d.relation)
			reasons, effects = append(reasons, name+" depends on "+d.on), append(effects, "drop cascades to "+name)
		}
	}
	if behavior != pg.DropBehavior_DROP_CASCADE {
		message := "cannot drop desired object(s) because other objects depend on them"
		if len(names) == 1 {
			message = "cannot drop " + names[0] + " because other objects depend on it"
		}
		panic(b.fail(nowhere, pgerrcode.DependentObjectsStillExist, "%s", message).
			detail("%s", strings.Join(reasons, "\n")).hint("Use DROP ... CASCADE to drop the dependent objects too."))
	}
	notice := sqltype.Errorf(pgerrcode.SuccessfulCompletion, "%s", effects[0])
	if len(ids) > 1 {
		notice = sqltype.Errorf(notice.Code, "drop cascades to %d other objects", len(ids)).WithDetail("%s", strings.Join(effects, "\n"))
	}
	b.notices = append(b.notices, notice)
	return ids
}
