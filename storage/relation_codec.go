package storage

import (
	"pgvenn/storage/catalog"
	"pgvenn/storage/internal/codec"
)

func writeRelation(w *codec.Writer, relation *catalog.Relation) {
	w.Uint(uint64(relation.ID))
	w.Uint(uint64(relation.Schema))
	w.Text(relation.Name)
	codec.WriteList(w, relation.Columns, func(column catalog.Column) { writeColumn(w, column) })
	w.Int(int64(relation.LastColumn))
	writeOptional(w, relation.UserKey, writeUserKey)
	codec.WriteList(w, relation.Indexes, func(index catalog.Index) { writeIndex(w, index) })
	codec.WriteList(w, relation.Checks, func(check catalog.Check) { writeCheck(w, check) })
	w.Uint(uint64(relation.OnCommit))
	w.Text(relation.Comment)
	writeOptional(w, relation.View, writeDefinition)
	writeOptional(w, relation.Sequence, writeSequence)
	writeOptional(w, relation.Audience, writeAudience)
	writeOptional(w, relation.Foreign, writeForeign)
	w.Uint(uint64(relation.PartOf.Relation))
	w.Int(int64(relation.PartOf.Column))
}

func readRelation(r *codec.Reader) *catalog.Relation {
	return &catalog.Relation{
		ID: readID(r), Schema: readID(r), Name: r.Text(),
		Columns:    codec.ReadList(r, func() catalog.Column { return readColumn(r) }),
		LastColumn: catalog.ColumnID(r.Int()),
		UserKey:    readOptional(r, readUserKey),
		Indexes:    codec.ReadList(r, func() catalog.Index { return readIndex(r) }),
		Checks:     codec.ReadList(r, func() catalog.Check { return readCheck(r) }),
		OnCommit:   catalog.OnCommit(r.Uint()),
		Comment:    r.Text(),
		View:       readOptional(r, readDefinition),
		Sequence:   readOptional(r, readSequence),
		Audience:   readOptional(r, readAudience),
		Foreign:    readOptional(r, readForeign),
		PartOf:     catalog.Whole{Relation: readID(r), Column: catalog.ColumnID(r.Int())},
	}
}

func writeOptional[T any](w *codec.Writer, value *T, write func(*codec.Writer, *T)) {
	w.Bool(value != nil)
	if value != nil {
		write(w, value)
	}
}

func readOptional[T any](r *codec.Reader, read func(*codec.Reader) *T) *T {
	if !r.Bool() {
		return nil
	}
	return read(r)
}

func writeColumn(w *codec.Writer, column catalog.Column) {
	w.Int(int64(column.ID))
	w.Text(column.Name)
	w.Type(column.Type)
	w.Bool(column.NotNull)
	writeOptional(w, column.Default, writeDefinition)
	w.Uint(uint64(column.Identity))
	w.Text(column.Comment)
	writeOptional(w, column.Members, func(w *codec.Writer, space *catalog.IDSpace) { writeSpace(w, *space) })
}

func readColumn(r *codec.Reader) catalog.Column {
	return catalog.Column{
		ID: catalog.ColumnID(r.Int()), Name: r.Text(), Type: r.Type(), NotNull: r.Bool(),
		Default: readOptional(r, readDefinition), Identity: catalog.Identity(r.Uint()), Comment: r.Text(),
		Members: readOptional(r, func(r *codec.Reader) *catalog.IDSpace { return new(readSpace(r)) }),
	}
}

func writeUserKey(w *codec.Writer, key *catalog.UserKey) {
	w.Int(int64(key.Column))
	w.Bool(key.Guessed)
	writeSpace(w, key.Space)
}

func readUserKey(r *codec.Reader) *catalog.UserKey {
	return &catalog.UserKey{Column: catalog.ColumnID(r.Int()), Guessed: r.Bool(), Space: readSpace(r)}
}

func writeIndex(w *codec.Writer, index catalog.Index) {
	w.Uint(uint64(index.ID))
	w.Text(index.Name)
	writeColumnIDs(w, index.Columns)
	w.Bool(index.Unique)
	w.Bool(index.Primary)
	w.Bool(index.Constraint)
	w.Text(index.Comment)
}

func readIndex(r *codec.Reader) catalog.Index {
	return catalog.Index{
		ID: readID(r), Name: r.Text(), Columns: readColumnIDs(r),
		Unique: r.Bool(), Primary: r.Bool(), Constraint: r.Bool(), Comment: r.Text(),
	}
}

func writeCheck(w *codec.Writer, check catalog.Check) {
	w.Uint(uint64(check.ID))
	w.Text(check.Name)
	writeDefinition(w, check.Condition)
	writeColumnIDs(w, check.Columns)
	codec.WriteList(w, check.ColumnNames, w.Text)
	w.Text(check.TableName)
	w.Bool(check.NotValid)
	w.Text(check.Comment)
}

func readCheck(r *codec.Reader) catalog.Check {
	return catalog.Check{
		ID: readID(r), Name: r.Text(), Condition: readDefinition(r), Columns: readColumnIDs(r),
		ColumnNames: codec.ReadList(r, r.Text), TableName: r.Text(), NotValid: r.Bool(), Comment: r.Text(),
	}
}

func writeSequence(w *codec.Writer, s *catalog.Sequence) {
	w.Type(s.Type)
	for _, option := range []int64{s.Start, s.Increment, s.Min, s.Max, s.Cache} {
		w.Int(option)
	}
	w.Bool(s.Cycle)
	w.Uint(uint64(s.Run))
}

func readSequence(r *codec.Reader) *catalog.Sequence {
	return &catalog.Sequence{
		Type: r.Type(), Start: r.Int(), Increment: r.Int(), Min: r.Int(), Max: r.Int(), Cache: r.Int(), Cycle: r.Bool(), Run: readID(r),
	}
}

func writeAudience(w *codec.Writer, audience *catalog.Audience) {
	writeDefinition(w, audience.Query)
	w.Int(int64(audience.Keep))
	codec.WriteList(w, audience.Versions, func(version catalog.Version) {
		w.Int(int64(version.Number))
		w.Uint(uint64(version.Rows))
		w.Int(version.Created)
	})
	w.Bool(audience.Populated)
}

func readAudience(r *codec.Reader) *catalog.Audience {
	return &catalog.Audience{
		Query: readDefinition(r), Keep: int(r.Int()),
		Versions: codec.ReadList(r, func() catalog.Version {
			return catalog.Version{Number: int(r.Int()), Rows: readID(r), Created: r.Int()}
		}),
		Populated: r.Bool(),
	}
}

func writeForeign(w *codec.Writer, foreign *catalog.Foreign) {
	codec.WriteList(w, foreign.Options, func(option catalog.Option) {
		w.Text(option.Name)
		w.Text(option.Value)
	})
}

func readForeign(r *codec.Reader) *catalog.Foreign {
	return &catalog.Foreign{Options: codec.ReadList(r, func() catalog.Option { return catalog.Option{Name: r.Text(), Value: r.Text()} })}
}

func writeDefinition(w *codec.Writer, definition *catalog.Definition) {
	w.Count(definition.Version)
	w.Text(definition.SQL)
	codec.WriteList(w, definition.Uses, func(use catalog.Use) {
		w.Int(int64(use.Offset))
		w.Uint(uint64(use.Relation))
		writeColumnIDs(w, use.ColumnIDs)
		codec.WriteList(w, use.ColumnNames, w.Text)
		writeColumnIDs(w, use.Read)
	})
	codec.WriteList(w, definition.Literals, func(literal catalog.Literal) {
		w.Int(int64(literal.Offset))
		w.Text(literal.Text)
	})
}

func readDefinition(r *codec.Reader) *catalog.Definition {
	return &catalog.Definition{
		Version: r.Count(), SQL: r.Text(),
		Uses: codec.ReadList(r, func() catalog.Use {
			return catalog.Use{
				Offset: int(r.Int()), Relation: readID(r), ColumnIDs: readColumnIDs(r),
				ColumnNames: codec.ReadList(r, r.Text), Read: readColumnIDs(r),
			}
		}),
		Literals: codec.ReadList(r, func() catalog.Literal { return catalog.Literal{Offset: int(r.Int()), Text: r.Text()} }),
	}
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
