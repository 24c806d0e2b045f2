package storage

import (
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/codec"
)

func writeRelation(w *codec.Writer, relation *catalog.Relation) {
	w.Uint(uint64(relation.ID))
	w.Uint(uint64(relation.Schema))
	w.Text(relation.Name)
	codec.WriteList(w, relation.Columns, func(column catalog.Column) {
		w.Int(int64(column.ID))
		w.Text(column.Name)
		w.Type(column.Type)
		w.Bool(column.NotNull)
		writeDefinition(w, column.Default)
	})
	codec.WriteList(w, relation.Indexes, func(index catalog.Index) {
		w.Uint(uint64(index.ID))
		w.Text(index.Name)
		writeColumnIDs(w, index.Columns)
		w.Bool(index.Unique)
		w.Bool(index.Primary)
		w.Bool(index.Constraint)
	})
	writeDefinition(w, relation.View)
	w.Bool(relation.UserKey != nil)
	if key := relation.UserKey; key != nil {
		w.Int(int64(key.Column))
		w.Bool(key.Guessed)
		writeSpace(w, key.Space)
	}
}

func readRelation(r *codec.Reader) *catalog.Relation {
	relation := &catalog.Relation{ID: readID(r), Schema: readID(r), Name: r.Text()}
	relation.Columns = codec.ReadList(r, func() catalog.Column {
		return catalog.Column{
			ID: catalog.ColumnID(r.Int()), Name: r.Text(), Type: r.Type(), NotNull: r.Bool(), Default: readDefinition(r),
		}
	})
	relation.Indexes = codec.ReadList(r, func() catalog.Index {
		return catalog.Index{
			ID: readID(r), Name: r.Text(), Columns: readColumnIDs(r), Unique: r.Bool(), Primary: r.Bool(), Constraint: r.Bool(),
		}
	})
	relation.View = readDefinition(r)
	if r.Bool() {
		relation.UserKey = &catalog.UserKey{Column: catalog.ColumnID(r.Int()), Guessed: r.Bool(), Space: readSpace(r)}
	}
	return relation
}

func writeDefinition(w *codec.Writer, definition *catalog.Definition) {
	w.Bool(definition != nil)
	if definition == nil {
		return
	}
	w.Count(definition.Version)
	w.Text(definition.SQL)
	codec.WriteList(w, definition.Uses, func(use catalog.Use) {
		w.Int(int64(use.Offset))
		w.Uint(uint64(use.Relation))
		writeColumnIDs(w, use.ColumnIDs)
		codec.WriteList(w, use.ColumnNames, w.Text)
	})
}

func readDefinition(r *codec.Reader) *catalog.Definition {
	if !r.Bool() {
		return nil
	}
	return &catalog.Definition{Version: r.Count(), SQL: r.Text(), Uses: codec.ReadList(r, func() catalog.Use {
		return catalog.Use{
			Offset: int(r.Int()), Relation: readID(r), ColumnIDs: readColumnIDs(r), ColumnNames: codec.ReadList(r, r.Text),
		}
	})}
}

func writeSpace(w *codec.Writer, space catalog.IDSpace) {
	w.Uint(uint64(space.Class))
	w.Text(space.Dictionary)
}

func readSpace(r *codec.Reader) catalog.IDSpace {
	return catalog.IDSpace{Class: catalog.IDClass(r.Uint()), Dictionary: r.Text()}
}

func writeColumnIDs(w *codec.Writer, ids []catalog.ColumnID) {
	codec.WriteList(w, ids, func(id catalog.ColumnID) { w.Int(int64(id)) })
}

func readColumnIDs(r *codec.Reader) []catalog.ColumnID {
	return codec.ReadList(r, func() catalog.ColumnID { return catalog.ColumnID(r.Int()) })
}

func readID(r *codec.Reader) catalog.ID { return catalog.ID(r.Uint()) }
