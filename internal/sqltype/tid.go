package sqltype

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// TID is the type of ctid. A value is one integer: PostgreSQL's block number above its 16 bits of offset.
var TID = Type{Kind: KindTID}

const (
	// TIDBits is how many bits of a value its text and binary forms hold.
	TIDBits       = 48
	tidOffsetBits = 16
)

var tidCodec = codec{
	parse: parseTID,
	print: func(dst []byte, _ Type, v Value, _ *Style) []byte {
		return fmt.Appendf(dst, "(%d,%d)", uint32(v.Int()>>tidOffsetBits), uint16(v.Int()))
	},
	receive: func(_ Type, data []byte) (Value, error) {
		return IntValue(int64(binary.BigEndian.Uint32(data))<<tidOffsetBits | int64(binary.BigEndian.Uint16(data[4:]))), nil
	},
	send: func(dst []byte, _ Type, v Value) []byte {
		return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(dst, uint32(v.Int()>>tidOffsetBits)), uint16(v.Int()))
	},
}

func parseTID(t Type, text string, _ *Style) (Value, error) {
	inner, opened := strings.CutPrefix(trimSpaces(text), "(")
	inner, closed := strings.CutSuffix(inner, ")")
	blockText, offsetText, _ := strings.Cut(inner, ",")
	block, blockErr := strconv.ParseUint(trimSpaces(blockText), 10, 32)
	offset, offsetErr := strconv.ParseUint(trimSpaces(offsetText), 10, tidOffsetBits)
	if !opened || !closed || blockErr != nil || offsetErr != nil {
		return Null, invalidSyntax(t, text)
	}
	return IntValue(int64(block<<tidOffsetBits | offset)), nil
}
