package storage

import (
	"context"
	"slices"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
)

// Commit makes the writes durable and visible together, or fails and leaves nothing. It ends the transaction.
func (t *Txn) Commit(ctx context.Context) error {
	defer t.Rollback()
	if t.ended {
		return sqltype.Errorf(pgerrcode.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	if len(t.view.ddl) == 0 && t.view.written.empty() && t.advanced == nil {
		return nil
	}
	for _, own := range t.view.written.all() {
		if err := t.prepare(ctx, own); err != nil {
			return err
		}
	}
	if err := t.writeOutSegments(); err != nil {
		return err
	}
	if err := t.store.submit(&request{apply: t.apply}); err != nil {
		return err
	}
	t.Rollback()
	for id, own := range t.view.written.all() {
		t.store.noteWrites(ctx, tableKey{t.database, id}, own.groups())
	}
	return nil
}

// prepare makes sure that a table's new rows have their keys to themselves, and durable ordinals.
func (t *Txn) prepare(ctx context.Context, own writes) error {
	if own.unclaimed {
		if err := t.claimKeys(ctx, own, own.added, own.withoutAdded()); err != nil {
			return err
		}
	}
	if err := t.view.db.dictionaries.persistMembers(own.table); err != nil {
		return err
	}
	encoded := func(group GroupID) bool { return group >= FirstEncodedGroup && group != NoGroup }
	if !slices.ContainsFunc(own.added.Groups(), encoded) {
		return nil
	}
	return t.view.db.dictionaries.of(own.table.UserKey.Space).Persist()
}

// writeOutSegments moves the new segments to data files if together they are too large for a log entry.
func (t *Txn) writeOutSegments() error {
	packer := t.store.files.newPacker()
	defer func() { t.files = append(t.files, packer.Files()...) }()
	for _, own := range t.view.written.all() {
		for _, blob := range own.added.blobs() {
			if err := packer.Add(blob); err != nil {
				return err
			}
		}
	}
	return packer.Flush()
}

// apply makes the transaction's changes to the latest state. Its locks and claims have ruled out conflicts
// over rows, so this takes no I/O.
func (t *Txn) apply(e *edit) error {
	if err := t.applyCatalogChanges(e); err != nil {
		return err
	}
	for id, own := range t.view.written.all() {
		replaces := !own.deleted.empty() && slices.ContainsFunc(own.added.allParts(), hasPredecessors)
		for _, group := range own.groups() {
			committed := e.db.table(id).Parts(group)
			change, whole := own.editOf(group, committed)
			if !whole {
				return concurrentChange(own.table, "replaced the rows of")
			}
			for _, d := range change.deleted {
				if replaces {
					e.events = append(e.events, rowsReplaced{committed[d.part].Segment.Serial(), replacement{d.positions, &own}})
				}
			}
			if err := e.applyAll(editGroup{id, group, change}); err != nil {
				return err
			}
		}
		if err := e.applyAll(touchTable{id, t.store.commitTime()}); err != nil {
			return err
		}
	}
	if err := t.saveSequences(e); err != nil {
		return err
	}
	return t.checkDependencies(e.db)
}

// checkDependencies fails if, with the commits of others, a view would name a relation that is gone.
func (t *Txn) checkDependencies(db *database) error {
	for _, c := range t.view.ddl {
		switch c := c.(type) {
		case dropRelation:
			if view := db.viewUsing(c.id); view != nil {
				return sqltype.Errorf(pgerrcode.DependentObjectsStillExist,
					"cannot drop relation with OID %d because view %s depends on it", c.id, view.Name)
			}
		case putRelation:
			if c.relation.View == nil || db.RelationByID(c.relation.ID) != c.relation {
				continue
			}
			for _, use := range c.relation.View.Uses {
				if !use.Relation.IsSystem() && db.RelationByID(use.Relation) == nil {
					return missingRelation(use.Relation)
				}
			}
		}
	}
	return nil
}
