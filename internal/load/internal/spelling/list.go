package spelling

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"pgvenn/internal/sqltype"
)

// bitmapText reads a list of ids, or portable Roaring bytes in hexadecimal or Base64.
func bitmapText(text string, t sqltype.Type) (string, error) {
	if strings.HasPrefix(text, `\x`) {
		return text, nil
	}
	if list, ok := idList(text, 8*int(t.MemberType().Size())); ok {
		return list, nil
	}
	bytes, err := hex.DecodeString(text)
	if err != nil {
		bytes, err = base64.StdEncoding.DecodeString(text)
	}
	if err != nil {
		return "", fmt.Errorf("%.40q is neither a list of ids that fit a %s, nor Roaring bytes", text, t)
	}
	return `\x` + hex.EncodeToString(bytes), nil
}

// idList gives an id past the signed range as the negative number that stands for it in a bitmap.
func idList(text string, bits int) (string, bool) {
	var ids []string
	for id := range strings.FieldsFuncSeq(strings.Trim(text, "{}[]"), func(r rune) bool { return strings.ContainsRune(",;| \t\r\n\"", r) }) {
		if hasLeadingZero(id) { // as in 1,000
			return "", false
		}
		if unsigned, err := strconv.ParseUint(id, 10, bits); err == nil {
			id = strconv.FormatInt(int64(unsigned<<(64-bits))>>(64-bits), 10)
		} else if _, err := strconv.ParseInt(id, 10, bits); err != nil {
			return "", false
		}
		ids = append(ids, id)
	}
	return "{" + strings.Join(ids, ",") + "}", true
}

var arrayEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayText spells a JSON array as SQL does.
func arrayText(array gjson.Result) string {
	var elements []string
	for _, element := range array.Array() {
		switch element.Type {
		case gjson.Null:
			elements = append(elements, "NULL")
		case gjson.String:
			elements = append(elements, `"`+arrayEscapes.Replace(element.Str)+`"`)
		default:
			elements = append(elements, `"`+arrayEscapes.Replace(element.Raw)+`"`)
		}
	}
	return "{" + strings.Join(elements, ",") + "}"
}

// arrayType returns Unknown for an array with no element to tell by.
func arrayType(array gjson.Result) sqltype.Type {
	elements := sqltype.Unknown
	for _, element := range array.Array() {
		switch {
		case element.Type == gjson.JSON:
			return sqltype.JSONB
		case element.Type == gjson.Number:
			elements = Widen(elements, numberType(element.Raw))
		case element.Type != gjson.Null:
			elements = sqltype.Text
		}
	}
	return sqltype.ArrayOf(elements)
}
