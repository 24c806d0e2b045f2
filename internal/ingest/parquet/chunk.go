package parquet

import (
	"errors"
	"io"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"pgvenn/internal/ingest"
	"pgvenn/internal/sqltype"
)

var errRowCount = errors.New("a column has another number of rows than its row group")

// chunkReader turns the pages of one column in one row group into vectors.
type chunkReader struct {
	*Column
	to    sqltype.Type
	style *sqltype.Style
	pages *pq.FilePages
	// missing counts the rows that are still to come.
	missing int64
	// dictionary is converted once, for all the pages that refer to it.
	dictionary *sqltype.Vector
	places     []int32
	// open is the last list of the page before, which the next may go on with. It is nil for a NULL list.
	open    *sqltype.Vector
	hasOpen bool
}

func (r *chunkReader) close() {
	if r.pages != nil {
		_ = r.pages.Close() // It only gives buffers back.
	}
}

// next returns the rows of the next page, and nil after the last.
func (r *chunkReader) next() (rows *sqltype.Vector, err error) {
	for rows == nil || rows.Len() == 0 {
		page, err := r.pages.ReadPage()
		switch {
		case errors.Is(err, io.EOF) && r.hasOpen:
			rows, err = r.convertLists(r.closeList(nil))
		case errors.Is(err, io.EOF) && r.missing == 0:
			return nil, nil
		case errors.Is(err, io.EOF):
			err = errRowCount
		case err == nil:
			rows, err = r.read(page)
			pq.Release(page)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.missing -= int64(rows.Len()); r.missing < 0 {
		return nil, errRowCount
	}
	return rows, nil
}

func (r *chunkReader) read(page pq.Page) (*sqltype.Vector, error) {
	values, err := r.slots(page)
	if err != nil || !r.Type.Array {
		return values, err
	}
	return r.convertLists(r.lists(values, page.RepetitionLevels(), page.DefinitionLevels()))
}

// slots returns a value for each of a page's levels, which is NULL where the page stores none.
func (r *chunkReader) slots(page pq.Page) (values *sqltype.Vector, err error) {
	count, nulls := int(page.NumValues()), int(page.NumNulls())
	var indexes []int32
	if dictionary := page.Dictionary(); dictionary == nil {
		if values, err = r.converted(page, count-nulls); err != nil || nulls == 0 {
			return values, err
		}
	} else {
		if r.dictionary == nil {
			if r.dictionary, err = r.converted(dictionary.Page(), dictionary.Len()); err != nil {
				return nil, err
			}
		}
		data := page.Data()
		values, indexes = r.dictionary, data.Int32()[:count-nulls]
		if len(indexes) > 0 && slices.Min(indexes) < 0 {
			return nil, errors.New("an index into a dictionary is negative")
		}
		if nulls == 0 {
			return values.Take(indexes), nil
		}
	}
	r.places = slices.Grow(r.places[:0], count)[:count]
	stored, present := int32(0), byte(r.leaf.MaxDefinitionLevel())
	levels := page.DefinitionLevels()
	for i := range r.places {
		if r.places[i] = -1; nulls < count && levels[i] == present {
			if r.places[i] = stored; indexes != nil {
				r.places[i] = indexes[stored]
			}
			stored++
		}
	}
	return values.Take(r.places), nil
}

// converted returns a page's values as the wanted type, or for a list as that of its elements.
func (r *chunkReader) converted(page pq.Page, n int) (*sqltype.Vector, error) {
	values, err := r.decode(page, n)
	switch {
	case err != nil:
		return nil, err
	case !r.Type.Array && n == 0:
		return sqltype.NewVector(r.to, 0), nil
	case !r.Type.Array:
		return ingest.Convert(values, r.to, r.style)
	case r.to.IsBitmap() && r.unsigned && n > 0 && r.to.MemberType().Size() == int16(r.leaf.Type().Length()/8):
		return r.members(page, n), nil
	}
	return ingest.Convert(values, r.elements(), r.style)
}

// members returns unsigned ids as the integers that stand for them in a bitmap of their width.
func (r *chunkReader) members(page pq.Page, n int) *sqltype.Vector {
	members, data := sqltype.NewVector(r.elements(), n), page.Data()
	if r.IsUnsigned64() {
		copy(members.Ints, data.Int64())
		return members
	}
	for i, id := range data.Int32()[:n] {
		members.Ints[i] = int64(id)
	}
	return members
}

func (r *chunkReader) elements() sqltype.Type {
	switch {
	case r.to.IsBitmap():
		return r.to.MemberType()
	case r.to.Array:
		return r.to.Elem()
	}
	return r.Type.Elem()
}

// lists cuts a page's slots into the lists that end in it.
func (r *chunkReader) lists(slots *sqltype.Vector, repetition, definition []byte) (lists []sqltype.Value) {
	// A slot at this level or above is an element. One below is an empty list, and two below a NULL.
	element := r.leaf.MaxDefinitionLevel()
	if r.leaf.Optional() {
		element--
	}
	for from := 0; from < len(repetition); {
		to := from + 1
		for to < len(repetition) && repetition[to] != 0 {
			to++
		}
		switch level := int(definition[from]); {
		case repetition[from] != 0:
			joined := sqltype.NewVector(slots.Type, 0)
			joined.AppendVector(r.open)
			joined.AppendVector(slots.Slice(from, to))
			r.open = joined
		case level >= element:
			lists, r.open = r.closeList(lists), slots.Slice(from, to)
		case level == element-1:
			lists, r.open = r.closeList(lists), sqltype.NewVector(slots.Type, 0)
		default:
			lists, r.open = r.closeList(lists), nil
		}
		from, r.hasOpen = to, true
	}
	return lists
}

func (r *chunkReader) closeList(lists []sqltype.Value) []sqltype.Value {
	switch {
	case !r.hasOpen:
	case r.open == nil:
		lists = append(lists, sqltype.Null)
	default:
		lists = append(lists, sqltype.ObjectValue(sqltype.NewArray(r.open)))
	}
	r.hasOpen = false
	return lists
}

func (r *chunkReader) convertLists(lists []sqltype.Value) (*sqltype.Vector, error) {
	return ingest.Convert(sqltype.VectorOf(sqltype.ArrayOf(r.elements()), lists...), r.to, r.style)
}
