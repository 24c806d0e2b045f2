// Package storage keeps tables in immutable segments under a numbered commit log.
package storage

import (
	"context"

	"pgvenn/internal/kernel"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// This file fixes signatures. Each moves to a file of its own as it is implemented;
// the segment's types may become aliases of types in a package under storage/internal.

// Options configures a store. Zero values choose the defaults.
type Options struct {
	CacheBytes int64
}

// Store is an open data directory.
type Store struct{}

// Open locks a data directory, creating it with the database "postgres" if need be, and recovers it.
func Open(dir string, options Options) (*Store, error) { panic("pending") }

// Close releases the directory. No transaction may be open.
func (s *Store) Close() error { panic("pending") }

// Database returns the database with a name, or nil.
func (s *Store) Database(name string) *catalog.Database { panic("pending") }

// CreateDatabase commits a new database with the schema "public".
func (s *Store) CreateDatabase(ctx context.Context, name string) error { panic("pending") }

// DropDatabase commits the removal of a database and all that it holds.
func (s *Store) DropDatabase(ctx context.Context, name string) error { panic("pending") }

// Begin starts a transaction. It is cheap and takes no lock.
func (s *Store) Begin(database catalog.ID) *Txn { panic("pending") }

// Txn holds a snapshot and its own writes. One goroutine uses it at a time.
type Txn struct{}

// Refresh moves the transaction to the latest commit, keeping its own writes: READ COMMITTED's step
// between statements.
func (t *Txn) Refresh() error { panic("pending") }

// Snapshot returns what the transaction sees now. Later writes do not show in it.
// It is valid until the transaction ends, and safe for concurrent use.
func (t *Txn) Snapshot() *Snapshot { panic("pending") }

// Savepoint is a state of a transaction's writes.
type Savepoint struct{}

// Savepoint marks the writes made so far.
func (t *Txn) Savepoint() Savepoint { panic("pending") }

// RollbackTo undoes the writes made since a savepoint.
func (t *Txn) RollbackTo(savepoint Savepoint) { panic("pending") }

// Commit makes the writes durable and visible together, or fails and leaves nothing. It ends the transaction.
func (t *Txn) Commit(ctx context.Context) error { panic("pending") }

// Rollback ends the transaction, if it has not ended.
func (t *Txn) Rollback() { panic("pending") }

// CreateSchema adds a schema.
func (t *Txn) CreateSchema(name string) (*catalog.Schema, error) { panic("pending") }

// DropSchema removes an empty schema.
func (t *Txn) DropSchema(id catalog.ID) error { panic("pending") }

// CreateRelation adds a table or view, giving ids to it and its indexes.
func (t *Txn) CreateRelation(relation catalog.Relation) (*catalog.Relation, error) { panic("pending") }

// ReplaceRelation changes the description with relation's id: a view's definition, or a table's indexes.
// An index with no id is new, and is built and checked over the table's rows.
func (t *Txn) ReplaceRelation(ctx context.Context, relation catalog.Relation) error { panic("pending") }

// DropRelation removes a table or view.
func (t *Txn) DropRelation(id catalog.ID) error { panic("pending") }

// Insert starts adding rows to a table.
func (t *Txn) Insert(ctx context.Context, table *catalog.Relation) *Inserter { panic("pending") }

// Inserter turns rows in any order into segments, in bounded memory. It enforces NOT NULL and unique indexes.
type Inserter struct{}

// Add takes rows with all the table's columns, in order. Many goroutines may call it at once, and each
// does its share of the building. An error that belongs to one row is a *RowError.
func (in *Inserter) Add(rows *sqltype.Batch) error { panic("pending") }

// Finish makes the rows part of the transaction.
func (in *Inserter) Finish() error { panic("pending") }

// Abort discards the rows, unless Finish has succeeded.
func (in *Inserter) Abort() { panic("pending") }

// RowError is an error about one row of a batch.
type RowError struct {
	Row int
	Err *sqltype.Error
}

func (e *RowError) Error() string { return e.Err.Error() }
func (e *RowError) Unwrap() error { return e.Err }

// Snapshot is one database at one moment.
type Snapshot struct{ catalog.Reader }

// Table returns a table's rows.
func (s *Snapshot) Table(id catalog.ID) *Table { panic("pending") }

// Dictionary returns the mapping between the ids and the ordinals of a space.
func (s *Snapshot) Dictionary(space catalog.IDSpace) *Dictionary { panic("pending") }

// GroupID is an ordinal shifted right by GroupShift.
type GroupID uint64

const (
	// GroupShift is the base-2 logarithm of GroupUsers.
	GroupShift = 20
	// GroupUsers is the number of ordinals in a group.
	GroupUsers = 1 << GroupShift
	// GroupBlocks is the number of blocks that a group's users fill.
	GroupBlocks = GroupUsers / kernel.BlockBits
	// FirstEncodedGroup holds the first ordinal that a dictionary hands out. Below it an ordinal is the id.
	FirstEncodedGroup GroupID = 1 << (32 - GroupShift)
	// FirstSpareGroup starts ordinals that no dictionary hands out, for a query's own use.
	FirstSpareGroup GroupID = 1 << 42
	// NoGroup holds the rows with no user: those with a NULL id, and all rows of a plain table.
	NoGroup GroupID = 1<<(64-GroupShift) - 1
	// NoOrdinal stands for NULL and for an id that has no ordinal.
	NoOrdinal = ^uint64(0)
)

// Dictionary maps ids to ordinals and back. It is safe for concurrent use.
type Dictionary struct{}

// Lookup sets the ordinal of each id, or NoOrdinal.
func (d *Dictionary) Lookup(ids *sqltype.Vector, ordinals []uint64) error { panic("pending") }

// IDs returns the ids, as values of t, of the users at some offsets in a group.
func (d *Dictionary) IDs(t sqltype.Type, group GroupID, offsets []uint32) (*sqltype.Vector, error) {
	panic("pending")
}

// Table is the rows of a table in a snapshot.
type Table struct{}

// Groups returns the groups that have rows, in order, so NoGroup is last. The slice is shared.
func (t *Table) Groups() []GroupID { panic("pending") }

// Parts returns the segments of a group, the largest first. Small writes that are still in memory,
// committed or the transaction's own, are segments too. The slice is shared.
func (t *Table) Parts(group GroupID) []Part { panic("pending") }

// Rows returns the number of live rows, in constant time.
func (t *Table) Rows() int64 { panic("pending") }

// Distinct estimates the number of distinct values in a column, in constant time and with no I/O.
func (t *Table) Distinct(column catalog.ColumnID) int64 { panic("pending") }

// Part is a segment as one snapshot sees it.
type Part struct {
	Segment *Segment
	// Deleted holds the positions of deleted rows. It is nil if there are none.
	Deleted *Bitmap
}

// Layout says how a segment's positions map to users.
type Layout uint8

const (
	// Direct segments hold a user at most once, at the position that is the user's offset in the group.
	Direct Layout = iota
	// Sorted segments hold rows in user order at positions [0, Rows), with the offsets beside them.
	Sorted
	// Unkeyed segments hold rows at positions [0, Rows) that belong to no user.
	Unkeyed
)

// Segment is some rows of one table in one group. It never changes, and is safe for concurrent use.
// What it returns is shared with the cache: it must not be changed, and stays valid while it is referenced.
type Segment struct{}

// Layout returns how positions map to users.
func (s *Segment) Layout() Layout { panic("pending") }

// Rows returns the number of rows.
func (s *Segment) Rows() int { panic("pending") }

// Blocks returns the number of blocks that positions run through.
func (s *Segment) Blocks() int { panic("pending") }

// Unique reports whether no user has two rows here.
func (s *Segment) Unique() bool { panic("pending") }

// Present returns the positions that hold rows.
func (s *Segment) Present() (*Bitmap, error) { panic("pending") }

// Users returns the offsets of the users that have rows. For a Direct segment that is Present.
func (s *Segment) Users() (*Bitmap, error) { panic("pending") }

// Offsets returns the user's offset for each position of a Sorted segment.
func (s *Segment) Offsets() ([]uint32, error) { panic("pending") }

// Column returns a column, with no I/O.
func (s *Segment) Column(id catalog.ColumnID) *Column { panic("pending") }

// Pairs returns the user bitmaps that an index on two columns keeps in a Sorted segment, or nil.
func (s *Segment) Pairs(first, second catalog.ColumnID) (*Pairs, error) { panic("pending") }

// Pairs lists every pair of values, NULLs included, that occurs in a row.
type Pairs struct {
	First, Second *sqltype.Vector
}

// Users returns the offsets of the users that have a row with pair i.
func (p *Pairs) Users(i int) (*Bitmap, error) { panic("pending") }

// Encoding says how a segment stores a column.
type Encoding uint8

const (
	// Plain is a compressed column. It offers only NotNull and Gather, as every encoding does.
	Plain Encoding = iota
	// Bitmaps is the sorted distinct Values, and a Bitmap of positions for each.
	Bitmaps
	// Codes is the sorted distinct Values, and Codes that index them.
	Codes
	// Sliced is Slices of each value's distance from the least.
	Sliced
	// Elements is an array column stored as Plain, with the sorted distinct elements in Values and a Bitmap
	// of the positions that hold each.
	Elements
	// UserKey is the key column of a Direct or Sorted segment, which is worked out from the positions.
	UserKey
)

// Column is one column of a segment.
type Column struct{}

// Encoding returns how the column is stored.
func (c *Column) Encoding() Encoding { panic("pending") }

// NotNull returns the positions of the rows that are not NULL.
func (c *Column) NotNull() (*Bitmap, error) { panic("pending") }

// HasNulls reports whether a row is NULL.
func (c *Column) HasNulls() bool { panic("pending") }

// Gather returns the values at ascending positions, each of which holds a row and may repeat.
func (c *Column) Gather(positions []uint32) (*sqltype.Vector, error) { panic("pending") }

// Values returns the sorted distinct values, without NULL. Values that are equal but print differently are apart.
func (c *Column) Values() (*sqltype.Vector, error) { panic("pending") }

// GatherCodes is Gather for Bitmaps and Codes, but sets indexes into Values, and -1 for NULL.
func (c *Column) GatherCodes(positions []uint32, codes []int32) error { panic("pending") }

// Bitmap returns the positions that hold value i.
func (c *Column) Bitmap(i int) (*Bitmap, error) { panic("pending") }

// NullElements returns the positions of an Elements column whose array holds a NULL.
func (c *Column) NullElements() (*Bitmap, error) { panic("pending") }

// Users returns the offsets of the users with a row that holds value i, in a Sorted segment that is not
// Unique. It returns nil where the value is too rare for that to be kept.
func (c *Column) Users(i int) (*Bitmap, error) { panic("pending") }

// Codes returns the codes.
func (c *Column) Codes() (*CodeColumn, error) { panic("pending") }

// Slices returns the bit slices.
func (c *Column) Slices() (*Slices, error) { panic("pending") }

// CodeColumn holds a code for each position, by block, in one of two widths. A block with no rows may be nil.
// A position with no row, or with NULL, has code 0.
type CodeColumn struct {
	Narrow []*[kernel.BlockBits]uint8
	Wide   []*[kernel.BlockBits]uint16
}

// Slices holds each value less Min, bit by bit. The values are a RepInt type's, or the coefficients of
// numerics that share one Scale. A position with no row, or with NULL, holds 0.
type Slices struct {
	Min, Max int64
	Scale    int32
	// Blocks holds, for each block, its slices from the least significant. A block with no rows may be nil.
	Blocks [][]kernel.Block
}

// Bitmap is an immutable set of positions or user offsets, held as Roaring's containers are.
type Bitmap struct{}

// Container is one block of a bitmap: Dense if its Words are set, with kernel.None and kernel.All for an
// empty and a full block, and otherwise the ascending list Sparse.
type Container struct {
	Dense  kernel.Operand
	Sparse []uint16
}

// Block returns a block's container, which is empty past the end.
func (b *Bitmap) Block(i int) Container { panic("pending") }

// Count returns the number of members, in constant time.
func (b *Bitmap) Count() int { panic("pending") }

// Bytes returns the size of the containers, in constant time.
func (b *Bitmap) Bytes() int { panic("pending") }
