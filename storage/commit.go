package storage

import (
	"context"
	"slices"
	"sync"

	"github.com/jackc/pgerrcode"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// Commit makes the writes durable and visible together, or fails and leaves nothing. It ends the transaction.
func (t *Txn) Commit(ctx context.Context) error {
	defer t.Rollback()
	if t.ended {
		return sqltype.Errorf(pgerrcode.NoActiveSQLTransaction, "there is no transaction in progress")
	}
	if len(t.view.ddl) == 0 && t.view.inserted.empty() {
		return nil
	}
	if err := t.persistOrdinals(); err != nil {
		return err
	}
	// While its tables are locked, the transaction can check keys and fold parts without holding up the log.
	unlock, err := t.store.tableLocks.lock(ctx, t.changedRelations())
	defer unlock()
	if err != nil {
		return err
	}
	if err := t.Refresh(); err != nil {
		return err
	}
	changes, err := t.rowChanges(ctx)
	if err != nil {
		return err
	}
	return t.store.commit(append(t.catalogChanges(), changes...), t.checkDependencies)
}

func (t *Txn) persistOrdinals() error {
	for _, own := range t.view.inserted.all() {
		encoded := func(group GroupID) bool { return group >= FirstEncodedGroup && group != NoGroup }
		if slices.ContainsFunc(own.rows.Groups(), encoded) {
			if err := t.view.db.dictionaries.of(own.table.UserKey.Space).Persist(); err != nil {
				return err
			}
		}
	}
	return nil
}

// changedRelations returns the ids of the relations whose rows or description change, in order.
func (t *Txn) changedRelations() (ids []catalog.ID) {
	for id := range t.view.inserted.all() {
		ids = append(ids, id)
	}
	for _, c := range t.view.ddl {
		switch c := c.(type) {
		case putRelation:
			ids = append(ids, c.relation.ID)
		case dropRelation:
			ids = append(ids, c.id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// rowChanges returns the changes that add the transaction's rows, once their files are durable.
func (t *Txn) rowChanges(ctx context.Context) (changes []change, err error) {
	w := t.newSegmentWriter(ctx, nil)
	defer t.adoptFiles(w)
	for id, own := range t.view.inserted.all() {
		committed := t.view.db.table(id)
		if committed != own.checked {
			if err := t.view.db.checkUnique(ctx, own.table, own.rows, committed); err != nil {
				return nil, err
			}
		}
		w.table = own.table
		folded, err := w.fold(committed, own.rows)
		if err != nil {
			return nil, err
		}
		for _, c := range folded {
			changes = append(changes, c)
		}
	}
	return changes, w.packer.Flush()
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

// tableLocks lets one commit at a time change each relation.
type tableLocks struct {
	mu sync.Mutex
	// held has, for each locked relation, a channel that closes when it is unlocked.
	held map[catalog.ID]chan struct{}
}

// lock takes locks in ascending order, which rules out deadlock. The caller unlocks even after an error.
func (l *tableLocks) lock(ctx context.Context, ids []catalog.ID) (unlock func(), err error) {
	released, taken := make(chan struct{}), 0
	for taken < len(ids) && ctx.Err() == nil {
		if holder := l.take(ids[taken], released); holder == nil {
			taken++
		} else {
			select {
			case <-holder:
			case <-ctx.Done():
			}
		}
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, id := range ids[:taken] {
			delete(l.held, id)
		}
		close(released)
	}, context.Cause(ctx)
}

// take locks a relation and returns nil, or returns the channel of the commit that holds it.
func (l *tableLocks) take(id catalog.ID, released chan struct{}) (holder chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held = map[catalog.ID]chan struct{}{}
	}
	if holder = l.held[id]; holder == nil {
		l.held[id] = released
	}
	return holder
}
