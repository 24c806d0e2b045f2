package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/tidwall/gjson"
	"github.com/twmb/franz-go/pkg/kgo"

	"pgvenn/internal/load/internal/spelling"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
)

// change is what a record does to a table: it sets the columns that it has, or deletes a row.
type change struct {
	record *kgo.Record
	shape
	// values has an entry for each of the table's columns.
	values []pgtype.Text
	// key is equal for a batch's changes to one row.
	key int32
}

// shape is what changes must share to go in one statement.
type shape struct {
	deletes bool
	// has holds a byte for each of the table's columns, which is 1 if the record has it.
	has string
}

func (s *stream) changeOf(record *kgo.Record) (c *change, err error) {
	columns := s.table.columns
	c = &change{record: record, values: make([]pgtype.Text, len(columns))}
	c.deletes = record.Value == nil
	has := make([]byte, len(columns))
	for place := range s.parsed {
		s.parsed[place] = sqltype.Null
	}
	take := func(place int, cell spelling.Cell) {
		if err == nil && place < len(columns) && (!c.deletes || slices.Contains(s.table.key, columns[place])) {
			has[place] = 1
			if s.parsed[place], err = c.set(place, s.readers[place], cell); err != nil {
				err = fmt.Errorf("column %s: %w", columns[place].name, err)
			}
		}
	}
	var malformed error
	switch key := string(record.Key); {
	case !c.deletes:
		malformed = s.objects.Fields(string(record.Value), take)
	case s.table.key == nil:
		return nil, errors.New("a tombstone needs a table with a primary key")
	case strings.HasPrefix(key, "{") || len(s.table.key) > 1:
		malformed = s.objects.Fields(key, take)
	case strings.HasPrefix(key, `"`) && gjson.Valid(key):
		take(slices.Index(columns, s.table.key[0]), spelling.CellOf(gjson.Parse(key)))
	case key != "":
		take(slices.Index(columns, s.table.key[0]), spelling.Cell{Text: key, Kind: spelling.Loose})
	}
	if err := cmp.Or(malformed, err); err != nil {
		return nil, err
	}
	if c.has = string(has); !c.deletes && !slices.Contains(has, 1) {
		return nil, errors.New("it has no value for any column")
	}
	return c, s.checkKey()
}

// set takes a column's text, and returns its value.
func (c *change) set(place int, reader *spelling.Reader, cell spelling.Cell) (sqltype.Value, error) {
	text, isNull, err := reader.Read(cell)
	if c.values[place] = (pgtype.Text{String: text, Valid: !isNull}); isNull || err != nil {
		return sqltype.Null, err
	}
	if err := sqltype.CheckEncoding(text); err != nil {
		return sqltype.Null, err
	}
	return sqltype.ParseText(reader.Type, text, sqltype.DefaultStyle)
}

// checkKey makes sure that the record that has just been read names a row.
func (s *stream) checkKey() error {
	for _, column := range s.table.key {
		if s.parsed[slices.Index(s.table.columns, column)].IsNull() {
			return fmt.Errorf("it has no value for %s, of the primary key", column.name)
		}
	}
	return nil
}

// numberKeys gives changes their keys by SQL's equality, under which 1.0 and 1.00 are one row.
func numberKeys(changes []*change, types []sqltype.Type, keys []*sqltype.Vector) {
	numbers := make([]int32, len(changes))
	sqltype.NewKeyTable(types).Insert(keys, numbers)
	for i, c := range changes {
		c.key = numbers[i]
	}
}

// apply makes the changes in few statements. The nth change to a row goes in round n, so that each keeps its order.
func (s *stream) apply(ctx context.Context, tx pgx.Tx, changes []*change) error {
	type slot struct{ round, place int }
	var rounds []map[shape][]*change
	latest := make(map[int32]slot, min(len(s.table.key), 1)*len(changes))
	for _, c := range changes {
		at, seen := latest[c.key]
		if seen {
			if earlier := rounds[at.round][c.shape]; at.place < len(earlier) && earlier[at.place].key == c.key {
				earlier[at.place] = c // It sets the same columns, and so leaves nothing of that one.
				continue
			}
			at.round++
		}
		if at.round == len(rounds) {
			rounds = append(rounds, map[shape][]*change{})
		}
		alike := rounds[at.round][c.shape]
		if rounds[at.round][c.shape] = append(alike, c); s.table.key != nil {
			latest[c.key] = slot{at.round, len(alike)}
		}
	}
	for _, round := range rounds {
		for shape, alike := range round {
			if err := s.applyAlike(ctx, tx, shape, alike); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *stream) applyAlike(ctx context.Context, tx pgx.Tx, shape shape, changes []*change) error {
	var columns []*column
	var arrays []any
	var parameters, casts, updates []string
	for place, c := range s.table.columns {
		if shape.has[place] == 0 {
			continue
		}
		values, name := make([]pgtype.Text, len(changes)), sqlfn.QuoteIdentifier(c.name)
		for i, change := range changes {
			values[i] = change.values[place]
		}
		columns, arrays = append(columns, c), append(arrays, pgtype.FlatArray[pgtype.Text](values))
		parameters, casts = append(parameters, fmt.Sprintf("$%d::text[]", len(arrays))), append(casts, name+"::"+c.typ.String())
		if !slices.Contains(s.table.key, c) {
			updates = append(updates, name+" = excluded."+name)
		}
	}
	names, table := columnList(columns), s.table.name.Sanitize()
	rows := fmt.Sprintf("SELECT %s FROM unnest(%s) given (%s)", strings.Join(casts, ", "), strings.Join(parameters, ", "), names)
	sql := fmt.Sprintf("INSERT INTO %s (%s) %s", table, names, rows)
	switch {
	case shape.deletes:
		sql = fmt.Sprintf("DELETE FROM %s WHERE (%s) IN (%s)", table, names, rows)
	case s.table.key == nil:
	case updates == nil:
		sql += " ON CONFLICT (" + names + ") DO NOTHING"
	default:
		sql += " ON CONFLICT (" + columnList(s.table.key) + ") DO UPDATE SET " + strings.Join(updates, ", ")
	}
	_, err := tx.Exec(ctx, sql, arrays...)
	return err
}
