package storage

import (
	"slices"
	"sync"

	"pgvenn/storage/catalog"
)

// Txn holds a snapshot and its own writes. One goroutine uses it at a time.
type Txn struct {
	store    *Store
	database catalog.ID
	// began is the entry that is pinned. It covers every snapshot that the transaction moves to.
	began uint64
	ended bool
	view  view
	// files holds the data files that the transaction has written.
	files []string
}

// view is a transaction's writes on top of a committed state. A copy of it is a savepoint.
type view struct {
	base *state
	// ddl is the changes to the catalog, and db is the base's database after them.
	ddl []change
	db  *database
	// inserted holds the rows that were added to each table.
	inserted sortedMap[catalog.ID, insertion]
}

// insertion is the rows that a transaction has added to a table.
type insertion struct {
	// table is the description that the segments were built for.
	table *catalog.Relation
	rows  *Table
	// checked is committed rows that all of these are known to share no key with.
	checked *Table
}

// Begin starts a transaction. It is cheap and waits for no other.
func (s *Store) Begin(id catalog.ID) *Txn {
	base := s.files.pin()
	db := base.databases.get(id)
	if db == nil {
		// A dropped database reads as empty, and refuses changes.
		db = &database{dictionaries: s.newDictionaries(id)}
	}
	return &Txn{store: s, database: id, began: base.entry, view: view{base: base, db: db}}
}

// Refresh moves the transaction to the latest commit, keeping its own writes: READ COMMITTED's step
// between statements. If a commit conflicts with them, it fails and stays where it was.
func (t *Txn) Refresh() error {
	latest := t.store.files.latest.Load()
	if latest == t.view.base {
		return nil
	}
	e := t.store.newEdit(latest)
	if err := e.applyAll(t.catalogChanges()...); err != nil {
		return err
	}
	for id, own := range t.view.inserted.all() {
		if err := checkUnchanged(own.table, e.db.RelationByID(id)); err != nil {
			return err
		}
	}
	t.view.base, t.view.db = latest, e.db
	return nil
}

func (t *Txn) catalogChanges() []change {
	return slices.Concat([]change{useDatabase{t.database}}, t.view.ddl)
}

// Savepoint is a state of a transaction's writes.
type Savepoint struct{ view view }

// Savepoint marks the writes made so far.
func (t *Txn) Savepoint() Savepoint { return Savepoint{t.view} }

// RollbackTo undoes the writes made since a savepoint, and returns to the commit that was seen then.
func (t *Txn) RollbackTo(savepoint Savepoint) {
	t.view = savepoint.view
	t.view.ddl = slices.Clip(t.view.ddl)
}

// Rollback ends the transaction, if it has not ended.
func (t *Txn) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	t.store.files.discard(t.files)
	t.store.files.unpin(t.began)
}

// Snapshot returns what the transaction sees now. Later writes do not show in it.
// It is valid until the transaction ends, and safe for concurrent use.
func (t *Txn) Snapshot() *Snapshot { return &Snapshot{Reader: t.view.db, view: t.view} }

// Snapshot is one database at one moment.
type Snapshot struct {
	catalog.Reader
	view view

	mu sync.Mutex
	// merged holds the tables that have both committed rows and the transaction's own.
	merged sortedMap[catalog.ID, *Table]
}

// Table returns a table's rows.
func (s *Snapshot) Table(id catalog.ID) *Table {
	committed, own := s.view.db.table(id), s.view.inserted.get(id).rows
	if own == nil {
		return committed
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.merged.get(id) == nil {
		s.merged = s.merged.with(id, committed.plus(own))
	}
	return s.merged.get(id)
}

// Dictionary returns the mapping between the ids and the ordinals of a space.
func (s *Snapshot) Dictionary(space catalog.IDSpace) *Dictionary {
	return s.view.db.dictionaries.of(space)
}
