package bitmapfn

import (
	"encoding/binary"
	"math"

	"pgvenn/internal/sqltype"
	"pgvenn/internal/sqltype/bitmap"
)

// This file holds the peers' own byte formats. Each starts with a byte that says which form follows.

// The forms of ClickHouse's groupBitmap state.
const (
	// stateList is a varint count, and the members in any order.
	stateList = 0
	// statePortable is a varint length, and the portable bytes.
	statePortable = 1
)

func writeState(c call) (sqltype.Value, error) {
	portable := sqltype.AppendPortable(nil, c.Args[0], c.set(0))
	header := binary.AppendUvarint([]byte{statePortable}, uint64(len(portable)))
	return sqltype.StringValue(string(header) + string(portable)), nil
}

func readState(c call) (sqltype.Value, error) {
	r := bitmap.NewReader(sqltype.BytesOf(c.values[0].Str()))
	switch form, size := r.Number(1), r.Varint(); {
	case form == stateList:
		r.List(size, int(c.Result.MemberType().Size()))
	case form != statePortable || size != uint64(r.Left()):
		r.Refuse()
	case c.Result.Is(sqltype.KindBitmap32):
		r.Narrow()
	default:
		r.Wide()
	}
	// The bytes do not say how wide they are, but those of the other width end elsewhere.
	if r.Left() > 0 {
		r.Refuse()
	}
	return sqltype.CheckedBitmap(c.Result, r)
}

// The forms of Doris's and StarRocks's bitmaps.
const (
	dorisEmpty, dorisOneNarrow, dorisNarrow, dorisOneWide, dorisWide = 0, 1, 2, 3, 4
	// dorisList has a count of one byte before its members, and starRocksList one of four.
	dorisList, starRocksList = 5, 10
)

// dorisBytes writes only the forms that both peers read.
func dorisBytes(ids *bitmap.Set) []byte {
	if len(ids.Keys()) == 0 {
		return []byte{dorisEmpty}
	}
	const countBytes = 8
	switch last := ids.At(ids.Count() - 1); {
	case ids.Count() == 1 && last <= math.MaxUint32:
		return binary.LittleEndian.AppendUint32([]byte{dorisOneNarrow}, uint32(last))
	case ids.Count() == 1:
		return binary.LittleEndian.AppendUint64([]byte{dorisOneWide}, last)
	case last <= math.MaxUint32:
		return ids.AppendNarrow([]byte{dorisNarrow})
	}
	portable := ids.AppendWide(nil)
	return append(binary.AppendUvarint([]byte{dorisWide}, binary.LittleEndian.Uint64(portable)), portable[countBytes:]...)
}

func readDoris(data []byte) (sqltype.Value, error) {
	r := bitmap.NewReader(data)
	switch r.Number(1) {
	case dorisEmpty:
	case dorisOneNarrow:
		r.List(1, 4)
	case dorisNarrow:
		r.Narrow()
	case dorisOneWide:
		r.List(1, 8)
	case dorisWide:
		r.Buckets(r.Varint())
	case dorisList:
		r.List(r.Number(1), 8)
	case starRocksList:
		r.List(r.Number(4), 8)
	default:
		r.Refuse()
	}
	return sqltype.CheckedBitmap(sqltype.Bitmap64, r)
}
