package sqltype

import (
	"encoding/binary"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
)

var (
	boolCodec = codec{
		parse:   parseBool,
		print:   func(dst []byte, _ Type, v Value, _ *Style) []byte { return append(dst, "ft"[BoolInt(v.Bool())]) },
		receive: func(_ Type, data []byte) (Value, error) { return BoolValue(data[0] != 0), nil },
		send:    func(dst []byte, _ Type, v Value) []byte { return append(dst, byte(v.Int())) },
	}
	integerCodec = codec{parseInteger, printInteger, receiveInteger, sendInteger}
	oidCodec     = codec{parseOID, printInteger, receiveOID, sendInteger}
)

func parseBool(t Type, text string, _ *Style) (Value, error) {
	word := strings.ToLower(trimSpaces(text))
	abbreviates := func(full string) bool { return word != "" && strings.HasPrefix(full, word) }
	switch {
	case abbreviates("true"), abbreviates("yes"), word == "on", word == "1":
		return BoolValue(true), nil
	case abbreviates("false"), abbreviates("no"), word == "of", word == "off", word == "0":
		return BoolValue(false), nil
	}
	return Null, invalidSyntax(t, text)
}

// integerRange returns the least and greatest value of an integer type.
func integerRange(t Type) (least, greatest int64) {
	greatest = math.MaxInt64 >> (64 - 8*t.Size())
	return -greatest - 1, greatest
}

func parseInteger(t Type, text string, _ *Style) (Value, error) {
	least, greatest := integerRange(t)
	i, err := parseBounded(t, text, least, greatest)
	return IntValue(i), err
}

// parseOID also takes the negative spelling of the upper half of the range.
func parseOID(t Type, text string, _ *Style) (Value, error) {
	i, err := parseBounded(t, text, math.MinInt32, math.MaxUint32)
	return IntValue(int64(uint32(i))), err
}

func parseBounded(t Type, text string, least, greatest int64) (int64, error) {
	i, err := strconv.ParseInt(trimSpaces(text), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return 0, invalidSyntax(t, text)
	}
	if err != nil || i < least || i > greatest {
		return 0, Errorf(pgerrcode.NumericValueOutOfRange, `value "%s" is out of range for type %s`, text, t)
	}
	return i, nil
}

func printInteger(dst []byte, _ Type, v Value, _ *Style) []byte {
	return strconv.AppendInt(dst, v.Int(), 10)
}

func receiveInteger(_ Type, data []byte) (Value, error) { return IntValue(bigEndianInt(data)), nil }

func receiveOID(_ Type, data []byte) (Value, error) {
	return IntValue(int64(binary.BigEndian.Uint32(data))), nil
}

// bigEndianInt reads a signed integer that fills data.
func bigEndianInt(data []byte) int64 {
	switch len(data) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(data)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(data)))
	default:
		return int64(binary.BigEndian.Uint64(data))
	}
}

func sendInteger(dst []byte, t Type, v Value) []byte {
	switch t.Size() {
	case 2:
		return binary.BigEndian.AppendUint16(dst, uint16(v.Int()))
	case 4:
		return appendInt32(dst, int32(v.Int()))
	default:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Int()))
	}
}

func appendInt32(dst []byte, i int32) []byte { return binary.BigEndian.AppendUint32(dst, uint32(i)) }
