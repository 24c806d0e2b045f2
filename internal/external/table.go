package external

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"pgvenn/internal/filetree"
	"pgvenn/internal/ingest"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

const (
	// nullFolder is the value that stands for NULL in a name=value folder.
	nullFolder = "__HIVE_DEFAULT_PARTITION__"
	// textRowBytes is a guess at a row's size in a text file.
	textRowBytes = 32
)

// Table is the files at a URL, read as some columns. It implements plan.ForeignRows.
type Table struct {
	URL string
	// Layout gives the columns, and unless Parquet is set the format too.
	Layout  *ingest.Layout
	Parquet bool
	// Uncached keeps rows that are read only once out of the cache.
	Uncached bool

	shared *Files
	files  []plan.ForeignFile
	rows   float64
}

// List finds the table's files, once.
func (t *Table) List(ctx context.Context, txn *Txn) error {
	if t.shared != nil {
		return nil
	}
	found, err := txn.Visible(ctx, t.URL)
	if err != nil {
		return err
	}
	t.shared = txn.files
	rowsPerByte := 1.0 / textRowBytes
	for i, f := range found {
		next := &file{table: t, File: f}
		if err := next.readPath(); err != nil {
			return err
		}
		if t.Parquet && i == 0 {
			if rowsPerByte, err = next.rowsPerByte(ctx); err != nil {
				return err
			}
		}
		t.files, t.rows = append(t.files, next), t.rows+float64(f.Size)*rowsPerByte
	}
	return nil
}

// Estimate implements plan.ForeignRows.
func (t *Table) Estimate() float64 { return t.rows }

// Files implements plan.ForeignRows.
func (t *Table) Files() []plan.ForeignFile { return t.files }

// file is one of a table's files.
type file struct {
	filetree.File
	table *Table
	// constants has the value of each column that a folder names, and nil for the others.
	constants []*sqltype.Vector
}

func (f *file) readPath() error {
	columns, folders := f.table.Layout.Columns, strings.Split(f.Path, "/")
	f.constants = make([]*sqltype.Vector, len(columns))
	for _, folder := range folders[:len(folders)-1] {
		name, text, named := SplitFolder(folder)
		place := slices.IndexFunc(columns, func(c ingest.Column) bool { return strings.EqualFold(c.Name, name) })
		if !named || place < 0 {
			continue
		}
		value, err := sqltype.Null, sqltype.CheckEncoding(text)
		if err == nil && text != "" {
			value, err = sqltype.ParseText(columns[place].Type, text, f.table.Layout.Style)
		}
		if err != nil {
			return sqltype.AsError(err).WithWhere("folder %s of file %s", folder, f.URL())
		}
		f.constants[place] = sqltype.VectorOf(columns[place].Type, value)
	}
	return nil
}

// SplitFolder reads a folder's name as name=value, which writers escape as in a URL. NULL gives an empty value.
func SplitFolder(folder string) (name, value string, ok bool) {
	if name, value, ok = strings.Cut(folder, "="); value == nullFolder {
		return name, "", ok
	}
	if unescaped, err := url.PathUnescape(value); err == nil {
		value = unescaped
	}
	return name, value, ok
}

// Constant implements plan.ForeignFile.
func (f *file) Constant(place int) *sqltype.Vector { return f.constants[place] }

// Parts implements plan.ForeignFile.
func (f *file) Parts(ctx context.Context) ([]plan.ForeignPart, error) {
	if f.table.Parquet {
		return f.rowGroups(ctx)
	}
	return []plan.ForeignPart{textPart{f}}, nil
}

// stored returns those of some columns that the file itself holds.
func (f *file) stored(places []int) []int {
	return slices.DeleteFunc(slices.Clone(places), func(place int) bool { return f.constants[place] != nil })
}

// complete returns some columns, given a batch that has the stored ones among the columns in held.
func (f *file) complete(rows *sqltype.Batch, held, places []int) *sqltype.Batch {
	whole := &sqltype.Batch{Rows: rows.Rows, Columns: make([]*sqltype.Vector, len(places))}
	for i, place := range places {
		if constant := f.constants[place]; constant != nil {
			whole.Columns[i] = sqltype.Repeat(constant.Type, constant.Value(0), rows.Rows)
		} else {
			whole.Columns[i] = rows.Columns[slices.Index(held, place)]
		}
	}
	return whole
}

func (t *Table) allPlaces() []int {
	places := make([]int, len(t.Layout.Columns))
	for i := range places {
		places[i] = i
	}
	return places
}
