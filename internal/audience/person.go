package audience

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pgvenn/internal/catalog"
	"pgvenn/internal/sqltype"
)

// Person is a user's id, which may be stored as a number, as text or as a UUID.
type Person struct {
	// spellings lists the texts that stand for the id. There is only one, unless the id is a UUID, which has letter cases.
	spellings []string
}

// PersonOf returns the person with an id that is an integer, text or a UUID.
func PersonOf(t sqltype.Type, id sqltype.Value) Person {
	spelling := spell(t, id)
	spellings := []string{spelling}
	uuid, err := sqltype.ParseText(sqltype.UUID, spelling, sqltype.DefaultStyle)
	if err == nil && strings.EqualFold(spell(sqltype.UUID, uuid), spelling) {
		spellings = append(spellings, strings.ToLower(spelling), strings.ToUpper(spelling))
		slices.Sort(spellings)
	}
	return Person{slices.Compact(spellings)}
}

func spell(t sqltype.Type, value sqltype.Value) string {
	if t.Is(sqltype.KindFloat4) || t.Is(sqltype.KindFloat8) {
		// A float's own text has an exponent once the number is large.
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	}
	return string(sqltype.AppendText(nil, t, value, sqltype.DefaultStyle))
}

// People are the persons that one step works on together.
type People []Person

// valuesOf returns the ids as values of a type that is no array, leaving out those that it cannot hold.
// Text matches a number only in the number's own spelling, so '042' is not 42.
func (people People) valuesOf(t sqltype.Type) *sqltype.Vector {
	if t.Is(sqltype.KindBytea) {
		return people.asBytes()
	}
	var spellings []string
	for _, person := range people {
		spellings = append(spellings, person.spellings...)
	}
	return parseAll(t, spellings)
}

// parseAll returns the values of a type that have some spellings.
func parseAll(t sqltype.Type, spellings []string) *sqltype.Vector {
	var values []sqltype.Value
	for _, spelling := range spellings {
		value, err := sqltype.ParseText(t, spelling, sqltype.DefaultStyle)
		if err == nil && (t.Is(sqltype.KindUUID) || spell(t, value) == spelling) {
			values = append(values, value)
		}
	}
	return sqltype.VectorOf(t, values...)
}

var keyTypes = map[catalog.IDClass]sqltype.Type{
	catalog.IntegerIDs: sqltype.Int8,
	catalog.TextIDs:    sqltype.Text,
	catalog.UUIDIDs:    sqltype.UUID,
	catalog.CitextIDs:  sqltype.Citext,
}

// Keys returns the ids that user keys of a class can hold, as a dictionary takes them.
func (people People) Keys(class catalog.IDClass) *sqltype.Vector {
	return people.valuesOf(keyTypes[class])
}

// membersOf returns the ids as members of a bitmap type. A 32-bit member is written signed or unsigned.
func (people People) membersOf(t sqltype.Type) []uint64 {
	var members []uint64
	for _, id := range people.Keys(catalog.IntegerIDs).Ints {
		if t.Is(sqltype.KindBitmap64) || id >= math.MinInt32 && id <= math.MaxUint32 {
			members = append(members, t.Member(id))
		}
	}
	return members
}

// fitIn reports whether a column's type can hold any of the ids.
func (people People) fitIn(column *catalog.Column) bool {
	t := column.Type.Elem().Base()
	return slices.ContainsFunc(people, func(person Person) bool {
		if t.IsBitmap() {
			return People{person}.membersOf(t) != nil
		}
		return isJSON(t) || t.Comparable() && People{person}.valuesOf(t).Len() > 0
	})
}

// byType groups the people whose ids fit the same types of key. Such people get the same verdicts, so one pass
// can serve them all.
func (people People) byType() []People {
	types := []sqltype.Type{sqltype.UUID, sqltype.Int2, sqltype.Int4, sqltype.Int8, sqltype.Text}
	groups := make([]People, len(types))
	for _, person := range people {
		narrowest := slices.IndexFunc(types, func(t sqltype.Type) bool { return People{person}.valuesOf(t).Len() > 0 })
		groups[narrowest] = append(groups[narrowest], person)
	}
	return slices.DeleteFunc(groups, func(group People) bool { return len(group) == 0 })
}
