package sqltype

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgerrcode"
)

var regtypeCodec = codec{parseRegtype, printRegtype, receiveOID, sendInteger}

// typeAliases holds the SQL spellings that are neither a catalog name nor what format_type prints.
var typeAliases = map[string]Type{
	"int": Int4, "float": Float8, "decimal": Numeric, "dec": Numeric,
	"char": Bpchar, "nchar": Bpchar, "char varying": Varchar,
}

var (
	modifierList = regexp.MustCompile(`\([-\d\s,]*\)`)
	arraySuffix  = regexp.MustCompile(`(?i)(\s*\[\s*\d*\s*\]|\s+array)+$`)
)

func parseRegtype(_ Type, text string, style *Style) (Value, error) {
	if text == "-" {
		return IntValue(0), nil
	}
	if text != "" && strings.Trim(text, "0123456789") == "" {
		return parseOID(OID, text, style)
	}
	name := trimSpaces(modifierList.ReplaceAllString(text, " "))
	if name == "" {
		return Null, Errorf(pgerrcode.SyntaxError, `invalid type name "%s"`, text)
	}
	elemName := arraySuffix.ReplaceAllString(name, "")
	t, ok := bySpelling(elemName)
	if elemName != name {
		t = ArrayOf(t)
	}
	if !ok || t.OID() == 0 {
		return Null, Errorf(pgerrcode.UndefinedObject, `type "%s" does not exist`, name)
	}
	return IntValue(int64(t.OID())), nil
}

func bySpelling(name string) (Type, bool) {
	name = strings.TrimPrefix(name, "pg_catalog.")
	if quoted, err := strconv.Unquote(name); err == nil {
		return ByName(quoted)
	}
	name = strings.Join(strings.Fields(strings.ToLower(name)), " ")
	if t, ok := typeAliases[name]; ok {
		return t, true
	}
	for _, t := range Types() {
		if t.String() == name {
			return t, true
		}
	}
	return ByName(name)
}

func printRegtype(dst []byte, t Type, v Value, style *Style) []byte {
	if named, ok := ByOID(uint32(v.Int())); ok {
		return append(dst, named.String()...)
	}
	if v.Int() == 0 {
		return append(dst, '-')
	}
	return printInteger(dst, t, v, style)
}
