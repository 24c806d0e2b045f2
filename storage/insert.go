package storage

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

const (
	// MaxSegmentRows is the most rows in a segment. A group with more has several.
	MaxSegmentRows = 4 * GroupUsers
	// MaxSegmentBytes is the memory at which the rows that wait for a segment are built into one.
	MaxSegmentBytes = 256 << 20
	// LoadBytes is the memory past which an Inserter moves waiting rows to a scratch file.
	LoadBytes = 192 << 20
)

// RowError is an error about one row of a batch.
type RowError struct {
	Row int
	Err *sqltype.Error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// Inserter turns rows in any order into segments, in bounded memory. It enforces NOT NULL and unique indexes.
type Inserter struct {
	txn    *Txn
	writer segmentWriter
	// users is the dictionary of the table's user key, which is column keyColumn. It is nil for a plain table.
	users     *Dictionary
	keyColumn int
	finished  bool

	mu     sync.Mutex
	groups map[GroupID]*groupBuffer
	// spare holds the *segment.Rows of groups that have been built, for their memory.
	spare sync.Pool

	// buffered is the memory of the waiting rows, and clock orders the additions to them.
	buffered, clock atomic.Int64
	spill           spillFile
}

// Insert starts adding rows to a table.
func (t *Txn) Insert(ctx context.Context, table *catalog.Relation) *Inserter {
	in := &Inserter{txn: t, writer: t.newSegmentWriter(ctx, table), groups: map[GroupID]*groupBuffer{}}
	if key := table.UserKey; key != nil {
		in.users = t.view.db.dictionaries.of(key.Space)
		in.keyColumn = slices.IndexFunc(table.Columns, func(c catalog.Column) bool { return c.ID == key.Column })
	}
	return in
}

// Add takes rows with all the table's columns, in order. Many goroutines may call it at once, and each
// does its share of the building. An error that belongs to one row is a *RowError. It keeps no memory of the
// batch, which the caller may reuse.
func (in *Inserter) Add(rows *sqltype.Batch) error {
	if err := checkNotNull(in.txn.view.db, in.writer.table, rows); err != nil {
		return err
	}
	r := routers.Get().(*router)
	defer routers.Put(r)
	for from := 0; from < rows.Rows; from += maxRoutedRows {
		if ctx := in.writer.ctx; ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := in.route(r, rows.Slice(from, min(from+maxRoutedRows, rows.Rows))); err != nil {
			return err
		}
		if err := in.spillIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inserter) route(r *router, rows *sqltype.Batch) error {
	if in.users == nil {
		return in.buffer(NoGroup).add(rows, nil, 0, rows.Rows)
	}
	r.ordinals = slices.Grow(r.ordinals[:0], rows.Rows)[:rows.Rows]
	if err := in.users.Assign(rows.Columns[in.keyColumn], r.ordinals); err != nil {
		return err
	}
	rows, from := r.split(rows), 0
	for _, run := range r.runs {
		if err := in.buffer(run.group).add(rows, r.offsets, from, run.end); err != nil {
			return err
		}
		from = run.end
	}
	return nil
}

func (in *Inserter) buffer(group GroupID) *groupBuffer {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.groups[group] == nil {
		in.groups[group] = &groupBuffer{in: in, group: group}
	}
	return in.groups[group]
}

// Finish makes the rows part of the transaction.
func (in *Inserter) Finish() error {
	defer in.Abort()
	if len(in.groups) == 0 {
		return nil
	}
	t, w := in.txn, in.writer
	if err := checkUnchanged(w.table, t.view.db.RelationByID(w.table.ID)); err != nil {
		return err
	}
	fresh, err := w.eachGroup(slices.Collect(maps.Keys(in.groups)), func(group GroupID) ([]Part, error) {
		return in.groups[group].finish()
	})
	if err != nil {
		return err
	}
	committed, own := t.view.db.table(w.table.ID), t.view.inserted.get(w.table.ID)
	if own.rows == nil {
		own = insertion{table: w.table, rows: emptyTable, checked: committed}
	}
	if err := t.view.db.checkUnique(w.ctx, w.table, fresh, committed, own.rows); err != nil {
		return err
	}
	folded, err := w.fold(own.rows, fresh)
	if err != nil {
		return err
	}
	if err := w.packer.Flush(); err != nil {
		return err
	}
	for _, c := range folded {
		own.rows = own.rows.withParts(c.group, c.kept, c.added)
	}
	t.view.inserted = t.view.inserted.with(w.table.ID, own)
	t.adoptFiles(w)
	in.finished = true
	return nil
}

// Abort discards the rows, unless Finish has succeeded. No Add may be running.
func (in *Inserter) Abort() {
	in.groups = nil
	in.spill.close()
	if !in.finished {
		in.txn.store.files.discard(in.writer.packer.Files())
	}
}
