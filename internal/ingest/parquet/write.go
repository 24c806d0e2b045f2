package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"math/big"
	"reflect"

	"github.com/jackc/pgerrcode"
	pq "github.com/parquet-go/parquet-go"

	"pgvenn/internal/ingest"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
)

const (
	// A row group ends at either limit. It is the unit that readers work on side by side, and is held until it ends.
	groupRows  = 1 << 20
	groupBytes = 64 << 20
	// dictionaryBytes is the size past which a column's values are stored plainly.
	dictionaryBytes = 1 << 20
	// The digits that fit in 4, 8 and 16 bytes.
	int32Digits, int64Digits, int128Digits = 9, 18, 38
)

// Writer writes one file. Every column may hold NULL.
type Writer struct {
	file     *pq.GenericWriter[any]
	encoders []encoder
	values   []pq.Value
	// rows and bytes measure the open row group.
	rows, bytes int
}

// encoder gives the stored form of a value that is not NULL.
type encoder func(sqltype.Value) (pq.Value, error)

// NewWriter starts a file. The style prints the values of types that Parquet lacks, which are stored as text.
func NewWriter(output io.Writer, columns []ingest.Column, style *sqltype.Style) (*Writer, error) {
	w := &Writer{}
	schema := orderedGroup{Group: pq.Group{}}
	for _, column := range columns {
		if schema.Group[column.Name] != nil {
			return nil, sqlerr.Errorf(pgerrcode.DuplicateColumn, `column "%s" specified more than once`, column.Name)
		}
		node, encode := storedAs(column.Type.Elem(), style)
		node = pq.Optional(node)
		if column.Type.Array {
			node = pq.Optional(pq.List(node))
		}
		schema.Group[column.Name] = node
		schema.fields = append(schema.fields, field{node, column.Name})
		w.encoders = append(w.encoders, encode)
	}
	if len(columns) == 0 {
		return nil, sqlerr.Unsupported("a Parquet file with no columns")
	}
	w.file = pq.NewGenericWriter[any](output, pq.NewSchema("pgvenn", schema), pq.Compression(&pq.Snappy), pq.DictionaryMaxBytes(dictionaryBytes))
	return w, nil
}

// orderedGroup keeps its fields in order, where the library's own group sorts them by name.
type orderedGroup struct {
	pq.Group
	fields []pq.Field
}

func (g orderedGroup) Fields() []pq.Field { return g.fields }

type field struct {
	pq.Node
	name string
}

func (f field) Name() string                           { return f.name }
func (f field) Value(base reflect.Value) reflect.Value { return base.MapIndex(reflect.ValueOf(f.name)) }

func total(f func(sqltype.Value) pq.Value) encoder {
	return func(v sqltype.Value) (pq.Value, error) { return f(v), nil }
}

func storedAs(t sqltype.Type, style *sqltype.Style) (pq.Node, encoder) {
	bytes := total(func(v sqltype.Value) pq.Value { return pq.ByteArrayValue(sqltype.BytesOf(v.Str())) })
	wide := total(func(v sqltype.Value) pq.Value { return pq.Int64Value(v.Int()) })
	switch t.Kind {
	case sqltype.KindBool:
		return pq.Leaf(pq.BooleanType), total(func(v sqltype.Value) pq.Value { return pq.BooleanValue(v.Bool()) })
	case sqltype.KindInt2, sqltype.KindInt4:
		return pq.Int(8 * int(t.Size())), total(func(v sqltype.Value) pq.Value { return pq.Int32Value(int32(v.Int())) })
	case sqltype.KindInt8:
		return pq.Int(64), wide
	case sqltype.KindFloat4:
		return pq.Leaf(pq.FloatType), total(func(v sqltype.Value) pq.Value { return pq.FloatValue(float32(v.Float())) })
	case sqltype.KindFloat8:
		return pq.Leaf(pq.DoubleType), total(func(v sqltype.Value) pq.Value { return pq.DoubleValue(v.Float()) })
	case sqltype.KindDate:
		return pq.Date(), total(func(v sqltype.Value) pq.Value {
			return pq.Int32Value(int32(toEpoch(v.Int(), math.MaxInt32, epochDays)))
		})
	case sqltype.KindTime:
		return pq.TimeAdjusted(pq.Microsecond, false), wide
	case sqltype.KindTimestamp, sqltype.KindTimestamptz:
		return pq.TimestampAdjusted(pq.Microsecond, t.Kind == sqltype.KindTimestamptz), storeTimestamp
	case sqltype.KindUUID:
		return pq.UUID(), total(func(v sqltype.Value) pq.Value { return pq.FixedLenByteArrayValue(sqltype.BytesOf(v.Str())) })
	case sqltype.KindBytea:
		return pq.Leaf(pq.ByteArrayType), bytes
	case sqltype.KindBitmap32, sqltype.KindBitmap64:
		return pq.Leaf(pq.ByteArrayType), total(func(v sqltype.Value) pq.Value { return pq.ByteArrayValue(sqltype.AppendBinary(nil, t, v)) })
	case sqltype.KindText, sqltype.KindVarchar, sqltype.KindBpchar, sqltype.KindName:
		return pq.Encoded(pq.String(), &pq.RLEDictionary), bytes
	case sqltype.KindNumeric:
		if node, encode := storedDecimal(t); node != nil {
			return node, encode
		}
	}
	node := pq.String()
	if t.Kind == sqltype.KindJSON || t.Kind == sqltype.KindJSONB {
		node = pq.JSON()
	}
	return node, total(func(v sqltype.Value) pq.Value { return pq.ByteArrayValue(sqltype.AppendText(nil, t, v, style)) })
}

func toEpoch(value, greatest, offset int64) int64 {
	switch value {
	case sqltype.PlusInfinity:
		return greatest
	case sqltype.MinInfinity:
		return -greatest
	}
	return value + offset
}

func storeTimestamp(v sqltype.Value) (pq.Value, error) {
	if instant := v.Int(); instant >= math.MaxInt64-epochMicros && !sqltype.IsInfinite(instant) {
		return pq.Value{}, sqltype.ErrTimestampRange
	}
	return pq.Int64Value(toEpoch(v.Int(), math.MaxInt64, epochMicros)), nil
}

// storedDecimal returns nil for a numeric with no fixed scale, or with more digits than other readers take.
func storedDecimal(t sqltype.Type) (pq.Node, encoder) {
	precision, scale := t.NumericBounds()
	if precision == 0 || precision > int128Digits || scale < 0 || scale > precision {
		return nil, nil
	}
	storage := pq.FixedLenByteArrayType(16)
	narrow := pq.Int64Value
	if precision <= int32Digits {
		narrow = func(i int64) pq.Value { return pq.Int32Value(int32(i)) }
		storage = pq.Int32Type
	} else if precision <= int64Digits {
		storage = pq.Int64Type
	}
	return pq.Decimal(int(scale), int(precision), storage), func(v sqltype.Value) (pq.Value, error) {
		d := v.Decimal().Round(scale)
		switch {
		case !d.IsFinite():
			return pq.Value{}, sqlerr.Errorf(pgerrcode.NumericValueOutOfRange, "a Parquet decimal cannot be %s", d)
		case precision <= int64Digits && d.Big == nil:
			return narrow(d.Coef), nil
		}
		exact := d.ToAPD()
		coefficient := exact.Coeff.MathBigInt()
		if exact.Negative {
			coefficient = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 128), coefficient)
		}
		bytes := coefficient.FillBytes(make([]byte, 17))[1:]
		if precision <= int64Digits {
			return narrow(int64(binary.BigEndian.Uint64(bytes[8:]))), nil
		}
		return pq.FixedLenByteArrayValue(bytes), nil
	}
}

// Write adds rows.
func (w *Writer) Write(rows *sqltype.Batch) error {
	for i, column := range w.file.ColumnWriters() {
		w.values = w.values[:0]
		for row := range rows.Rows {
			if err := w.add(rows.Columns[i], row, i); err != nil {
				return err
			}
		}
		if _, err := column.WriteRowValues(w.values); err != nil {
			return err
		}
	}
	w.rows = w.rows + rows.Rows
	w.bytes = w.bytes + rows.Bytes()
	if w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	w.rows = 0
	w.bytes = 0
	return w.file.Flush()
}

// The definition levels of a list's slots. A plain value has those of the list itself.
const (
	nullValue = iota
	emptyList
	nullElement
)

func (w *Writer) add(values *sqltype.Vector, row, column int) error {
	value := values.Value(row)
	if !values.Type.Array || value.IsNull() {
		return w.addSlot(value, 0, nullValue, column)
	}
	array := value.Object().(*sqltype.Array)
	if len(array.Dims) > 1 {
		return sqlerr.Unsupported("writing an array of several dimensions to Parquet")
	}
	if array.Elems.Len() == 0 {
		return w.addSlot(sqltype.Null, 0, emptyList, column)
	}
	// A list has no bounds, so each subscript would come back with another element.
	if array.Dims[0].Lower != 1 {
		return sqlerr.Unsupported("writing an array whose subscripts do not start at 1 to Parquet")
	}
	for i := range array.Elems.Len() {
		if err := w.addSlot(array.Elems.Value(i), min(i, 1), nullElement, column); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) addSlot(value sqltype.Value, repetition, nullLevel, column int) (err error) {
	stored := pq.NullValue()
	level := nullLevel
	if !value.IsNull() {
		stored, err = w.encoders[column](value)
		level++
	}
	w.values = append(w.values, stored.Level(repetition, level, column))
	return err
}

// Close ends the file.
func (w *Writer) Close() error { return w.file.Close() }
