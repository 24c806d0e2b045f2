// Package catalog describes databases, schemas, tables and views. Descriptions never change: DDL makes new ones.
package catalog

import "pgvenn/internal/sqltype"

// ID identifies a database, schema, relation or index for good. Clients see it as the OID.
type ID uint32

// FirstID is PostgreSQL's first OID for users' objects.
const FirstID ID = 16384

// IsSystem reports whether the object is built in. Such a relation's rows are computed, and cannot be written.
func (id ID) IsSystem() bool { return id < FirstID }

// ColumnID identifies a column within its table for good. Clients see it as attnum.
type ColumnID int16

// RowID is the column ctid, which every table has and none stores.
const RowID ColumnID = -1

// Database is a database.
type Database struct {
	ID   ID
	Name string
}

// FirstSchema returns the id of the schema that the database was created with.
func (d *Database) FirstSchema() ID { return d.ID + 1 }

// Schema is a schema of one database.
type Schema struct {
	ID      ID
	Name    string
	Comment string
}

// Relation is a table, unless Kind says otherwise.
type Relation struct {
	ID      ID
	Schema  ID
	Name    string
	Columns []Column
	// LastColumn is the highest id that a column has had.
	LastColumn ColumnID
	// UserKey is nil for a plain table.
	UserKey  *UserKey
	Indexes  []Index
	Checks   []Check
	OnCommit OnCommit
	Comment  string

	View     *Definition
	Sequence *Sequence
	Audience *Audience
	Foreign  *Foreign
	PartOf   Whole
}

// Column is a column of a relation.
type Column struct {
	ID      ColumnID
	Name    string
	Type    sqltype.Type
	NotNull bool
	// Default is a call of nextval for an identity column.
	Default  *Definition
	Identity Identity
	Comment  string
	// Members is the id space that the option encode_bitmaps gave the column, or nil.
	Members *IDSpace
}

// IsEncoded reports whether the column's bitmaps are stored as ordinals of Members.
func (c *Column) IsEncoded() bool { return c.Members != nil && c.Type.Is(sqltype.KindBitmap64) }

// UserKey is the column that holds a table's user ids.
type UserKey struct {
	Column ColumnID
	// Guessed is set where nothing named the key and the primary key stands in.
	Guessed bool
	Space   IDSpace
}

// IDSpace says how ids become ordinals. Tables combine as bitmaps only within one space.
type IDSpace struct {
	Class IDClass
	// Dictionary names a space in which every id is encoded; it is empty for the database's own.
	Dictionary string
}

// IDClass is a family of key types whose equal values are identical.
type IDClass uint8

// The classes. Their numbers are stored.
const (
	IntegerIDs IDClass = 1
	TextIDs    IDClass = 2
	UUIDIDs    IDClass = 3
)

// ClassOf returns the class of a type that can be a user key.
func ClassOf(t sqltype.Type) (IDClass, bool) {
	switch {
	case t.IsInteger():
		return IntegerIDs, true
	case t.Is(sqltype.KindText), t.Is(sqltype.KindVarchar):
		return TextIDs, true
	case t.Is(sqltype.KindUUID):
		return UUIDIDs, true
	}
	return 0, false
}

// Index is an index or the constraint that it serves.
type Index struct {
	ID      ID
	Name    string
	Columns []ColumnID
	Unique  bool
	Primary bool
	// Constraint is set where PRIMARY KEY or UNIQUE made the index, which then cannot be dropped alone.
	Constraint bool
	Comment    string
}

// Column returns the column with an id, or nil.
func (r *Relation) Column(id ColumnID) *Column {
	for i := range r.Columns {
		if r.Columns[i].ID == id {
			return &r.Columns[i]
		}
	}
	return nil
}

// Reader looks up the objects of one database as of one moment. A missing object is nil.
type Reader interface {
	Schema(name string) *Schema
	SchemaByID(id ID) *Schema
	// Schemas returns all schemas, by id.
	Schemas() []*Schema
	Relation(schema ID, name string) *Relation
	RelationByID(id ID) *Relation
	// IndexedBy returns the relation that has an index with a name.
	IndexedBy(schema ID, index string) *Relation
	// Relations returns all relations, by id.
	Relations() []*Relation
	Shard() Shard
}
