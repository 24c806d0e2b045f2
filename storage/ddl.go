package storage

import (
	"context"
	"slices"

	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/segment"
)

// alter adds changes to the catalog to the transaction, all or none.
func (t *Txn) alter(changes ...change) error {
	e := t.store.newEdit(t.view.base)
	if err := e.applyAll(useDatabase{t.database}); err != nil {
		return err
	}
	*e.db = *t.view.db
	if err := e.applyAll(changes...); err != nil {
		return err
	}
	t.view.ddl, t.view.db = append(t.view.ddl, changes...), e.db
	return nil
}

// CreateSchema adds a schema.
func (t *Txn) CreateSchema(name string) (*catalog.Schema, error) {
	schema := &catalog.Schema{ID: t.store.newID(), Name: name}
	if err := t.alter(createSchema{schema}); err != nil {
		return nil, err
	}
	return schema, nil
}

// DropSchema removes an empty schema.
func (t *Txn) DropSchema(id catalog.ID) error { return t.alter(dropSchema{id}) }

// CreateRelation adds a table or view, giving ids to it and its indexes.
func (t *Txn) CreateRelation(relation catalog.Relation) (*catalog.Relation, error) {
	relation.ID = t.store.newID()
	t.numberIndexes(&relation)
	if err := t.alter(putRelation{relation: &relation}); err != nil {
		return nil, err
	}
	return &relation, nil
}

// numberIndexes gives ids to the indexes that have none, and returns them.
func (t *Txn) numberIndexes(relation *catalog.Relation) (added []catalog.Index) {
	relation.Indexes = slices.Clone(relation.Indexes)
	for i := range relation.Indexes {
		if index := &relation.Indexes[i]; index.ID == 0 {
			index.ID = t.store.newID()
			added = append(added, *index)
		}
	}
	return added
}

// DropRelation removes a table or view.
func (t *Txn) DropRelation(id catalog.ID) error {
	if err := t.alter(dropRelation{id}); err != nil {
		return err
	}
	t.view.inserted = t.view.inserted.without(id)
	return nil
}

// ReplaceRelation changes the description with relation's id: a view's definition, or a table's indexes.
// An index with no id is new, and is built and checked over the table's rows.
func (t *Txn) ReplaceRelation(ctx context.Context, relation catalog.Relation) error {
	before := t.Savepoint()
	err := t.replaceRelation(ctx, &relation)
	if err != nil {
		t.RollbackTo(before)
	}
	return err
}

func (t *Txn) replaceRelation(ctx context.Context, relation *catalog.Relation) error {
	id := relation.ID
	put := putRelation{relation: relation, replaces: t.view.db.RelationByID(id)}
	if put.replaces == nil {
		return missingRelation(id)
	}
	added := t.numberIndexes(relation)
	rebuild := slices.ContainsFunc(added, func(index catalog.Index) bool {
		return segment.NeedsKeyIndex(relation, index) || segment.NeedsPairs(relation, index)
	})
	if rebuild || slices.ContainsFunc(added, func(index catalog.Index) bool { return index.Unique }) {
		put.checked = t.view.db.table(id)
	}
	if err := t.alter(put); err != nil {
		return err
	}
	if own := t.view.inserted.get(id); own.rows != nil {
		own.table = relation
		t.view.inserted = t.view.inserted.with(id, own)
	}
	if rebuild {
		if err := t.rebuild(ctx, relation); err != nil {
			return err
		}
	}
	for _, index := range added {
		if err := t.view.db.checkNewIndex(ctx, relation, index, t.Snapshot().Table(id)); err != nil {
			return err
		}
	}
	return nil
}

// rebuild replaces a table's segments, which never change, with ones that have all its indexes.
func (t *Txn) rebuild(ctx context.Context, table *catalog.Relation) error {
	w := t.newSegmentWriter(ctx, table)
	defer t.adoptFiles(w)
	old := t.Snapshot().Table(table.ID)
	rebuilt, err := w.eachGroup(old.Groups(), func(group GroupID) (parts []Part, err error) {
		for _, part := range old.Parts(group) {
			if part, err = w.merge(group, []Part{part}); err != nil {
				return nil, err
			}
			parts = append(parts, part)
		}
		return parts, nil
	})
	if err != nil {
		return err
	}
	t.view.inserted = t.view.inserted.with(table.ID, insertion{table: table, rows: rebuilt, checked: emptyTable})
	if err := w.packer.Flush(); err != nil {
		return err
	}
	return t.alter(clearTable{table.ID})
}
