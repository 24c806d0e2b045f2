package load

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/load/internal/spelling"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/catalog"
)

// usualKeys are the names that surely hold users' ids. Erasure trusts the key, so a bare "id" is not among them.
var usualKeys = []string{"uid", "user_id", "userid", "customer_id", "customerid", "member_id", "memberid"}

// table is where the rows go. It has no columns if it is yet to be made.
type table struct {
	name    pgx.Identifier
	columns []*column
	// key holds the columns of the primary key.
	key []*column
}

type column struct {
	name string
	typ  sqltype.Type
	// remark says why a new column has its type, if that may surprise.
	remark string
}

var tableName = regexp.MustCompile(`^(?:("(?:[^"]|"")+"|[^".]+)\.)?("(?:[^"]|"")+"|[^".]+)$`)

// parseName reads [schema.]table, in lower case unless it is in double quotes.
func parseName(written string) (name pgx.Identifier, err error) {
	parts := tableName.FindStringSubmatch(written)
	if parts == nil {
		return nil, fmt.Errorf("%q is not the name of a table", written)
	}
	for _, part := range parts[1:] {
		if strings.HasPrefix(part, `"`) {
			name = append(name, strings.ReplaceAll(part[1:len(part)-1], `""`, `"`))
		} else if part != "" {
			name = append(name, strings.ToLower(part))
		}
	}
	return name, nil
}

func findTable(ctx context.Context, conn *pgx.Conn, written string) (t *table, err error) {
	t = &table{}
	if t.name, err = parseName(written); err != nil {
		return nil, err
	}
	rows, _ := conn.Query(ctx, `SELECT attname, atttypid, atttypmod,
			EXISTS (SELECT FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey))
		FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`, t.name.Sanitize())
	var (
		name     string
		oid      uint32
		modifier int32
		inKey    bool
	)
	_, err = pgx.ForEachRow(rows, []any{&name, &oid, &modifier, &inKey}, func() error {
		c := &column{name: name, typ: typeOf(oid, modifier)}
		if t.columns = append(t.columns, c); inKey {
			t.key = append(t.key, c)
		}
		return nil
	})
	return t, err
}

// typeOf returns text for a type that pgvenn lacks.
func typeOf(oid uint32, modifier int32) sqltype.Type {
	if t, known := sqltype.ByOID(oid); known {
		return t.WithTypmod(modifier)
	}
	return sqltype.Text
}

func (t *table) find(name string) *column {
	if i := slices.IndexFunc(t.columns, func(c *column) bool { return records.Name(c.name) == name }); i >= 0 {
		return t.columns[i]
	}
	return nil
}

func (t *table) names() (names []string) {
	for _, c := range t.columns {
		names = append(names, records.Name(c.name))
	}
	return names
}

func columnList(columns []*column) string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = sqlfn.QuoteIdentifier(c.name)
	}
	return strings.Join(names, ", ")
}

func (l *loader) keyNames() []string {
	if l.UserKey != "" {
		return []string{records.Name(l.UserKey)}
	}
	return usualKeys
}

func (l *loader) isID(name string) bool {
	return name == "id" || strings.HasSuffix(name, "_id") || slices.Contains(l.keyNames(), name)
}

func (l *loader) ignores(name string) bool {
	return slices.ContainsFunc(l.Ignore, func(ignored string) bool { return records.Name(ignored) == name })
}

// prepareTable returns the statement that readies the table, which may be none.
func (l *loader) prepareTable(ctx context.Context, sources []source) (string, error) {
	if l.table.columns == nil {
		return l.defineTable(ctx, sources)
	}
	return l.emptyingSQL(), nil
}

func (l *loader) emptyingSQL() string {
	if l.Replace {
		return "TRUNCATE " + l.table.name.Sanitize()
	}
	return ""
}

func (l *loader) defineTable(ctx context.Context, sources []source) (string, error) {
	l.meter.start(l.Progress, "reading")
	for _, s := range sources {
		found, err := s.describe(ctx)
		if err != nil {
			return "", inSource(s, err)
		}
		if l.table.columns != nil && !slices.ContainsFunc(found, func(c column) bool { return l.table.find(c.name) != nil }) {
			return "", fmt.Errorf("%s has none of the columns of %s", s, sources[0])
		}
		for _, c := range found {
			if known := l.table.find(c.name); known != nil {
				known.typ, known.remark = spelling.Widen(known.typ, c.typ), cmp.Or(known.remark, c.remark)
			} else if !l.ignores(c.name) {
				l.table.columns = append(l.table.columns, &c)
			}
		}
	}
	l.meter.finish()
	key, err := l.settleColumns(ctx)
	if err != nil {
		return "", err
	}
	name := make([]string, len(l.table.name))
	for i, part := range l.table.name {
		name[i] = sqlfn.QuoteIdentifier(part)
	}
	definition := "CREATE TABLE " + strings.Join(name, ".") + " (\n"
	for i, c := range l.table.columns {
		if definition += "  " + sqlfn.QuoteIdentifier(c.name) + " " + c.typ.String(); i < len(l.table.columns)-1 {
			definition += ","
		}
		if c.remark != "" {
			definition += " -- " + c.remark
		}
		definition += "\n"
	}
	definition += ") WITH (user_key = " + sqlfn.QuoteLiteral(key) + ");"
	if l.say("%s", definition); key == "" {
		l.say("no column is the user key, so joins will run on rows; --user-key names one")
	}
	return definition, nil
}

// settleColumns gives a new table's columns their final types, and returns the user key or "".
func (l *loader) settleColumns(ctx context.Context) (key string, err error) {
	for name, typeName := range l.Types {
		c := l.table.find(name)
		if c == nil {
			return "", fmt.Errorf("--type: there is no column %s", name)
		}
		var oid uint32
		if err := l.conn.QueryRow(ctx, "SELECT $1::text::regtype::oid", typeName).Scan(&oid); err != nil || strings.Contains(typeName, "(") {
			return "", fmt.Errorf("--type: %q is not a type without a length or scale", typeName)
		}
		c.typ, c.remark = typeOf(oid, -1), ""
	}
	for _, c := range l.table.columns {
		if c.typ.Kind == sqltype.KindUnknown {
			c.typ.Kind = sqltype.KindText
		}
	}
	for _, name := range l.keyNames() {
		if c := l.table.find(name); c != nil {
			if _, usable := catalog.ClassOf(c.typ); !usable {
				return "", fmt.Errorf("the ids in column %s look like %s, as when a spreadsheet has rounded them: if they are right, give --type %[1]s=text", c.name, c.typ)
			}
			return c.name, nil
		}
	}
	if l.UserKey != "" {
		return "", fmt.Errorf("--user-key: there is no column %s among %s", l.UserKey, columnList(l.table.columns))
	}
	return "", nil
}
