package audience

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"pgvenn/internal/sqltype"
)

// This file finds ids in json, jsonb and bytea. These have no one way to hold an id, so a match may be somebody else's.
// It causes a refusal, and never a removal.

func isJSON(t sqltype.Type) bool { return t.Kind == sqltype.KindJSON || t.Kind == sqltype.KindJSONB }

func isEncoded(t sqltype.Type) bool { return isJSON(t) || t.Kind == sqltype.KindBytea }

// asBytes returns the usual ways to put the ids into a bytea: as text, as the bytes that hex digits or a UUID spell, and
// as an integer of 4 or 8 bytes in either order.
func (people People) asBytes() *sqltype.Vector {
	var values []sqltype.Value
	add := func(bytes []byte) { values = append(values, sqltype.StringValue(string(bytes))) }
	for _, person := range people {
		for _, spelling := range person.spellings {
			add([]byte(spelling))
			if bytes, err := hex.DecodeString(strings.ReplaceAll(strings.TrimPrefix(spelling, `\x`), "-", "")); err == nil {
				add(bytes)
			}
			number, err := strconv.ParseInt(spelling, 10, 64)
			if err != nil {
				continue
			}
			for _, order := range []binary.AppendByteOrder{binary.BigEndian, binary.LittleEndian} {
				add(order.AppendUint64(nil, uint64(number)))
				if number == int64(int32(number)) {
					add(order.AppendUint32(nil, uint32(number)))
				}
			}
		}
	}
	return sqltype.VectorOf(sqltype.Bytea, values...)
}

// idsEncodedIn is the reverse of asBytes and jsonPattern, for those who know people only by hashes of their ids.
func idsEncodedIn(t sqltype.Type, value sqltype.Value) (ids []string) {
	if isJSON(t) {
		decoder := json.NewDecoder(strings.NewReader(spell(t, value)))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			ids = append(ids, fmt.Sprint(token))
		}
		return ids
	}
	bytes := []byte(value.Str())
	digits := hex.EncodeToString(bytes)
	ids = []string{value.Str(), digits, strings.ToUpper(digits), `\x` + digits}
	if id, err := uuid.FromBytes(bytes); err == nil {
		ids = append(ids, id.String())
	}
	for _, order := range []binary.ByteOrder{binary.BigEndian, binary.LittleEndian} {
		switch len(bytes) {
		case 4:
			ids = append(ids, fmt.Sprint(int32(order.Uint32(bytes))))
		case 8:
			ids = append(ids, fmt.Sprint(int64(order.Uint64(bytes))))
		}
	}
	return ids
}

// jsonPattern returns a regular expression for the text of a jsonb that has one of the ids anywhere in it.
func (people People) jsonPattern() string {
	return `(^|[ "\[])(` + strings.Join(people.jsonWords(), "|") + `)($|[",}\]])`
}

// jsonWords returns a regular expression for each id, as jsonb spells it inside a string.
func (people People) jsonWords() (ids []string) {
	for _, person := range people {
		for _, spelling := range person.spellings {
			quoted, _ := json.Marshal(spelling) // A string always has a JSON form.
			escaped := normalJSON(string(quoted))
			ids = append(ids, regexp.QuoteMeta(escaped[1:len(escaped)-1]))
		}
	}
	return slices.Compact(ids)
}

// normalJSON spells a document as jsonb does, unless jsonb cannot hold it.
func normalJSON(document string) string {
	value, err := sqltype.ParseText(sqltype.JSONB, document, sqltype.DefaultStyle)
	if err != nil {
		return document
	}
	return spell(sqltype.JSONB, value)
}

func (people People) jsonMatcher(t sqltype.Type) matcher {
	pattern, err := regexp.Compile(people.jsonPattern())
	return func(document sqltype.Value) (bool, error) {
		return err == nil && pattern.MatchString(normalJSON(spell(t, document))), err
	}
}
