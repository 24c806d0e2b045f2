package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jackc/pgerrcode"
	pg "github.com/pganalyze/pg_query_go/v6"

	"pgvenn/storage/catalog"
)

// tableOptions is pgvenn's own part of a WITH list. An option that is not given is nil.
type tableOptions struct {
	// userKey is empty for a table that is to have none.
	userKey, dictionary *string
	// encodedBitmaps lists column names between commas.
	encodedBitmaps *string
}

// heapOptions tune PostgreSQL's own storage, and change no answer.
var heapOptions = []string{
	"fillfactor", "toast_tuple_target", "parallel_workers", "vacuum_index_cleanup", "vacuum_truncate",
	"log_autovacuum_min_duration", "user_catalog_table",
}

// tableOptions reads a WITH list, and applies keep_versions.
func (d *draft) tableOptions(nodes []*pg.Node) (options tableOptions) {
	seen := map[string]bool{}
	for _, option := range optionsOf(nodes) {
		name := strings.TrimPrefix(option.Defnamespace+"."+option.Defname, ".")
		if seen[name] {
			panic(d.fail(nowhere, pgerrcode.InvalidParameterValue, `parameter "%s" specified more than once`, name))
		}
		seen[name] = true
		switch heap := strings.TrimPrefix(name, "toast."); {
		case name == "user_key":
			options.userKey = new(d.optionText(option))
		case name == "user_dictionary":
			options.dictionary = new(d.optionText(option))
		case name == "keep_versions" && d.table.Audience != nil:
			d.setKeep(option)
		case name == "encode_bitmaps":
			options.encodedBitmaps = new(d.optionText(option))
		case name == "oids":
			d.refuse(d.optionFlag(option), nowhere, "WITH OIDS")
		case !slices.Contains(heapOptions, heap) && !strings.HasPrefix(heap, "autovacuum_"):
			panic(d.fail(nowhere, pgerrcode.InvalidParameterValue, `unrecognized parameter "%s"`, name))
		}
	}
	return options
}

// chooseUserKey sets a table's key.
func (d *draft) chooseUserKey(options tableOptions, inherited inheritedKeys) {
	column, guessed := d.keyCandidate(options, inherited)
	encodes := d.chooseEncodedBitmaps(options)
	if column == nil {
		if options.dictionary != nil && !encodes {
			panic(d.fail(nowhere, pgerrcode.InvalidParameterValue, `table "%s" has no user key for user_dictionary`, d.table.Name).
				hint("Name one with the option user_key."))
		}
		d.table.UserKey = nil
		return
	}
	key := &catalog.UserKey{Column: column.ID, Guessed: guessed}
	if source := inherited[column.ID]; source != nil {
		key.Space = source.Space
	}
	key.Space.Class, _ = catalog.ClassOf(column.Type)
	if options.dictionary != nil {
		key.Space.Dictionary = *options.dictionary
	}
	d.table.UserKey = key
}

func (d *draft) keyCandidate(options tableOptions, inherited inheritedKeys) (key *catalog.Column, guessed bool) {
	if options.userKey != nil {
		return d.namedKey(*options.userKey), false
	}
	for _, name := range d.session.UserKeys {
		if place := columnIndex(&d.table, name); place >= 0 && canBeKey(&d.table.Columns[place]) {
			return &d.table.Columns[place], false
		}
	}
	for _, guessed := range []bool{false, true} {
		for i, column := range d.table.Columns {
			if source := inherited[column.ID]; source != nil && source.Guessed == guessed && canBeKey(&column) {
				return &d.table.Columns[i], guessed
			}
		}
	}
	return d.guessedKey(), true
}

func (d *draft) guessedKey() *catalog.Column {
	if primary := primaryKey(&d.table); primary != nil && len(primary.Columns) == 1 && !d.session.UserKeysSet {
		if column := d.table.Column(primary.Columns[0]); canBeKey(column) {
			return column
		}
	}
	return nil
}

// guessUserKey gives a plain table the key that its primary key suggests.
func (d *draft) guessUserKey() {
	if column := d.guessedKey(); column != nil {
		d.table.UserKey = &catalog.UserKey{Column: column.ID, Guessed: true}
		d.followKeyType(column)
	}
}

// setKeyOptions applies ALTER TABLE ... SET. The dictionary stays while the column does.
func (d *draft) setKeyOptions(options tableOptions) {
	if options == (tableOptions{}) {
		return
	}
	inherited := inheritedKeys{}
	if key := d.table.UserKey; key != nil {
		inherited[key.Column] = key
		options.userKey = cmp.Or(options.userKey, &d.table.Column(key.Column).Name)
	}
	d.chooseUserKey(options, inherited)
}

// followKeyType fits the user key to a column's type, if it is that column.
func (d *draft) followKeyType(column *catalog.Column) {
	key := d.table.UserKey
	if key == nil || key.Column != column.ID {
		return
	}
	if d.table.UserKey = nil; canBeKey(column) {
		d.table.UserKey = new(*key)
		d.table.UserKey.Space.Class, _ = catalog.ClassOf(column.Type)
	}
}

// sameKey reports whether rows are stored alike under two keys.
func sameKey(a, b *catalog.UserKey) bool {
	return a == b || a != nil && b != nil && a.Column == b.Column && a.Space == b.Space
}

func (d *draft) namedKey(name string) *catalog.Column {
	if name == "" {
		return nil
	}
	column := d.column(name)
	if !canBeKey(column) {
		panic(d.fail(nowhere, pgerrcode.DatatypeMismatch, `column "%s" of type %s cannot be a user key`, name, typeName(column.Type)).
			hint("A user key is an integer, text, varchar or uuid column."))
	}
	return column
}

func canBeKey(column *catalog.Column) bool {
	_, ok := catalog.ClassOf(column.Type)
	return ok
}
