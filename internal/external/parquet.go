package external

import (
	"context"
	"fmt"
	"iter"

	"pgvenn/internal/ingest/parquet"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func (f *file) footer(ctx context.Context) (*parquet.File, error) {
	shared := f.table.shared
	key := cacheKey(f.File, "footer")
	if entry, found := shared.cache.Get(key); found {
		return entry.footer, nil
	}
	footer, err := parquet.Open(f.URL(), f.ReaderAt(ctx), f.Size)
	if err == nil {
		shared.remember(key, cached{footer: footer}, footer.Bytes())
	}
	return footer, err
}

func (f *file) rowsPerByte(ctx context.Context) (rows float64, err error) {
	footer, err := f.footer(ctx)
	if err != nil {
		return 0, err
	}
	for group := range footer.Groups() {
		rows += float64(footer.Rows(group))
	}
	return max(rows, 1) / float64(f.Size), nil
}

func (f *file) rowGroups(ctx context.Context) (parts []plan.ForeignPart, err error) {
	footer, err := f.footer(ctx)
	if err != nil {
		return nil, err
	}
	for group := range footer.Groups() {
		parts = append(parts, rowGroup{f, footer, group})
	}
	return parts, nil
}

// rowGroup implements plan.ForeignPart.
type rowGroup struct {
	*file
	footer *parquet.File
	number int
}

func (g rowGroup) Range(place int) *sqltype.Vector {
	wanted := g.table.Layout.Columns[place]
	column, err := g.footer.Find(wanted.Name)
	if err != nil || g.constants[place] != nil {
		return nil
	}
	if bounds := g.footer.Range(g.number, column); bounds != nil && orderedAlike(bounds.Type, wanted.Type) {
		return bounds
	}
	return nil
}

// orderedAlike reports whether a footer's bounds on the stored type also bound the values as the column's type.
// That is not so for floats, since the bounds leave out NaN.
func orderedAlike(stored, column sqltype.Type) bool {
	switch column.Kind {
	case sqltype.KindInt2, sqltype.KindInt4, sqltype.KindInt8:
		return column.IsInteger() && stored.IsInteger()
	case sqltype.KindText, sqltype.KindVarchar:
		return column == column.Base() && !column.Array && (stored == sqltype.Text || stored == sqltype.Bytea)
	case sqltype.KindNumeric, sqltype.KindDate, sqltype.KindTime, sqltype.KindTimestamp, sqltype.KindTimestamptz, sqltype.KindUUID:
		return column == stored || column == stored.Base()
	}
	return false
}

func (g rowGroup) Read(ctx context.Context, places []int) iter.Seq2[*sqltype.Batch, error] {
	return func(yield func(*sqltype.Batch, error) bool) {
		held := g.stored(places)
		columns := make([]iter.Seq2[*sqltype.Vector, error], len(held))
		for i, place := range held {
			var err error
			columns[i], err = g.column(ctx, place)
			if err != nil {
				yield(nil, err)
				return
			}
		}
		for rows, err := range parquet.Zip(g.footer.Rows(g.number), columns) {
			if err == nil {
				rows = g.complete(rows, held, places)
			}
			if !yield(rows, err) {
				return
			}
		}
	}
}

func (g rowGroup) column(ctx context.Context, place int) (iter.Seq2[*sqltype.Vector, error], error) {
	t := g.table
	wanted := t.Layout.Columns[place]
	column, err := g.footer.Find(wanted.Name)
	if err != nil {
		return nil, err
	}
	values := g.footer.Values(g.ReaderAt(ctx), g.number, column, wanted.Type, t.Layout.Style)
	if t.Uncached {
		return values, nil
	}
	key := cacheKey(g.File, fmt.Sprintf("%d %q %s %s", g.number, column.Name, wanted.Type, t.Layout.Style.Key()))
	return remembered(t.shared, key, func(c *cached) *[]*sqltype.Vector { return &c.vectors }, values), nil
}
