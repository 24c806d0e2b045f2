package sqltype

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/jackc/pgerrcode"
)

// binaryReader reads the parts of an array or record. After its first error it gives zeros.
type binaryReader struct {
	data []byte
	err  error
}

func (r *binaryReader) int32() int32 {
	if r.err == nil && len(r.data) < 4 {
		r.err = errShortBinary
	}
	if r.err != nil {
		return 0
	}
	i := int32(binary.BigEndian.Uint32(r.data))
	r.data = r.data[4:]
	return i
}

// item reads a length and the value that follows it, within depth records.
func (r *binaryReader) item(t Type, depth int) (v Value) {
	length := int(r.int32())
	if r.err != nil || length == -1 {
		return Null
	}
	if length < 0 || length > len(r.data) {
		r.err = Errorf(pgerrcode.InvalidBinaryRepresentation, "insufficient data left in message")
		return Null
	}
	data := r.data[:length]
	r.data = r.data[length:]
	switch {
	case t.Array:
		v, r.err = receiveArray(t, data, depth)
	case t.Kind == KindRecord:
		v, r.err = receiveRecord(t, data, depth+1)
	default:
		v, r.err = ParseBinary(t, data)
	}
	return v
}

// finish returns o if all of the data was read without error.
func (r *binaryReader) finish(o Object) (Value, error) {
	if r.err != nil {
		return Null, r.err
	}
	return ObjectValue(o), checkLength(r.data, 0)
}

func sendItem(dst []byte, t Type, v Value) []byte {
	if dst = appendInt32(dst, -1); v.IsNull() {
		return dst
	}
	start := len(dst)
	dst = AppendBinary(dst, t, v)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func sendArray(dst []byte, t Type, a *Array) []byte {
	dst = appendInt32(dst, int32(len(a.Dims)))
	dst = appendInt32(dst, int32(BoolInt(slices.Contains(a.Elems.Nulls, true))))
	dst = appendInt32(dst, int32(t.Elem().OID()))
	for _, d := range a.Dims {
		dst = appendInt32(appendInt32(dst, d.Length), d.Lower)
	}
	for i := range a.Elems.Len() {
		dst = sendItem(dst, t.Elem(), a.Elems.Value(i))
	}
	return dst
}

func receiveArray(t Type, data []byte, depth int) (Value, error) {
	r := binaryReader{data: data}
	dimCount, flags, elemOID := r.int32(), r.int32(), uint32(r.int32())
	switch {
	case r.err != nil:
		return Null, r.err
	case dimCount < 0:
		return Null, Errorf(pgerrcode.InvalidBinaryRepresentation, "invalid number of dimensions: %d", dimCount)
	case dimCount > MaxArrayDims:
		return Null, tooManyDims(int(dimCount))
	case flags != 0 && flags != 1:
		return Null, Errorf(pgerrcode.InvalidBinaryRepresentation, "invalid array flags")
	case elemOID != t.Elem().OID():
		return Null, Errorf(pgerrcode.DatatypeMismatch,
			"binary data has array element type %d (%s) instead of expected %d (%s)",
			elemOID, printRegtype(nil, Regtype, IntValue(int64(elemOID)), nil), t.Elem().OID(), t.Elem().Base())
	}
	array := &Array{Elems: NewVector(t.Elem(), 0)}
	count := int64(min(dimCount, 1))
	for range dimCount {
		d := Dim{Length: r.int32(), Lower: r.int32()}
		if count *= int64(d.Length); d.Length < 0 || count > MaxArrayElems {
			return Null, errArrayTooLarge
		}
		if int64(d.Lower)+int64(d.Length) > math.MaxInt32 {
			return Null, lowerBoundTooLarge(d.Lower)
		}
		array.Dims = append(array.Dims, d)
	}
	if count == 0 {
		array.Dims = nil
	}
	// The vector grows with the data that is really there, whatever the header claims.
	for ; count > 0 && r.err == nil; count-- {
		array.Elems.Append(r.item(t.Elem(), depth))
	}
	return r.finish(array)
}
