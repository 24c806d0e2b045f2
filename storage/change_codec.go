package storage

import (
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/chunk"
	"pgvenn/storage/internal/codec"
	"pgvenn/storage/internal/dictionary"
	"pgvenn/storage/internal/segment"
)

// The tags that start stored changes.
const (
	tagUseDatabase = iota + 1
	tagCreateDatabase
	tagDropDatabase
	tagCreateSchema
	tagDropSchema
	tagPutRelation
	tagDropRelation
	tagClearTable
	tagSetParts
	tagUpdateDictionary
)

// encodeChanges returns the payload of an entry or a checkpoint.
func (s *Store) encodeChanges(changes []change) []byte {
	var w codec.Writer
	w.Uint(uint64(s.lastID.Load()))
	w.Uint(s.files.lastNumber.Load())
	codec.WriteList(&w, changes, func(c change) { c.encode(&w) })
	return w.Data
}

// replay applies what encodeChanges returned.
func (e *edit) replay(payload []byte) error {
	r := codec.NewReader(payload)
	e.store.lastID.Store(uint32(r.Uint()))
	e.store.files.lastNumber.Store(r.Uint())
	for left := r.Count(); left > 0 && r.Err() == nil; left-- {
		if c := e.decodeChange(r); r.Err() == nil {
			r.Fail(c.apply(e))
		}
	}
	return r.Err()
}

func writeTagged(w *codec.Writer, tag uint64, id catalog.ID) {
	w.Uint(tag)
	w.Uint(uint64(id))
}

func (c useDatabase) encode(w *codec.Writer)  { writeTagged(w, tagUseDatabase, c.id) }
func (dropDatabase) encode(w *codec.Writer)   { w.Uint(tagDropDatabase) }
func (c dropSchema) encode(w *codec.Writer)   { writeTagged(w, tagDropSchema, c.id) }
func (c dropRelation) encode(w *codec.Writer) { writeTagged(w, tagDropRelation, c.id) }
func (c clearTable) encode(w *codec.Writer)   { writeTagged(w, tagClearTable, c.id) }

func (c createDatabase) encode(w *codec.Writer) {
	writeTagged(w, tagCreateDatabase, c.info.ID)
	w.Text(c.info.Name)
}

func (c createSchema) encode(w *codec.Writer) {
	writeTagged(w, tagCreateSchema, c.schema.ID)
	w.Text(c.schema.Name)
}

func (c putRelation) encode(w *codec.Writer) {
	w.Uint(tagPutRelation)
	writeRelation(w, c.relation)
}

func (c setParts) encode(w *codec.Writer) {
	writeTagged(w, tagSetParts, c.table)
	w.Uint(uint64(c.group))
	w.Count(c.kept)
	codec.WriteList(w, c.added, func(part Part) {
		part.Segment.Blob().Encode(w)
		var deleted []byte
		if part.Deleted != nil {
			deleted = segment.AppendBitmap(nil, part.Deleted.Members())
		}
		w.Bytes(deleted)
	})
}

func (c updateDictionary) encode(w *codec.Writer) {
	w.Uint(tagUpdateDictionary)
	writeSpace(w, c.space)
	c.update.Encode(w)
}

func (e *edit) decodeChange(r *codec.Reader) change {
	switch r.Uint() {
	case tagUseDatabase:
		return useDatabase{readID(r)}
	case tagCreateDatabase:
		return createDatabase{&catalog.Database{ID: readID(r), Name: r.Text()}}
	case tagDropDatabase:
		return dropDatabase{}
	case tagCreateSchema:
		return createSchema{&catalog.Schema{ID: readID(r), Name: r.Text()}}
	case tagDropSchema:
		return dropSchema{readID(r)}
	case tagPutRelation:
		return putRelation{relation: readRelation(r)}
	case tagDropRelation:
		return dropRelation{readID(r)}
	case tagClearTable:
		return clearTable{readID(r)}
	case tagSetParts:
		c := setParts{table: readID(r), group: GroupID(r.Uint()), kept: r.Count()}
		c.added = codec.ReadList(r, func() Part { return e.decodePart(r, e.db.RelationByID(c.table), c.group) })
		return c
	case tagUpdateDictionary:
		return updateDictionary{readSpace(r), dictionary.DecodeUpdate(r, e.store.cache)}
	}
	r.Fail(codec.ErrMalformed)
	return nil
}

func (e *edit) decodePart(r *codec.Reader, table *catalog.Relation, group GroupID) Part {
	part, err := e.db.dictionaries.openPart(table, group, e.store.cache.DecodeBlob(r))
	r.Fail(err)
	if deleted := r.Bytes(); len(deleted) > 0 {
		part.Deleted, _, err = segment.DecodeBitmap(append(chunk.Aligned(len(deleted))[:0], deleted...))
		r.Fail(err)
	}
	return part
}
