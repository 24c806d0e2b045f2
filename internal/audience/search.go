package audience

import (
	"context"
	"fmt"
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/exec"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/internal/sqltype/bitmap"
	"pgvenn/storage"
	"pgvenn/storage/segment"
)

// search finds the rows that hold some people's ids, in one snapshot.
type search struct {
	ctx      context.Context
	snapshot *storage.Snapshot
	people   People
}

// rowsOf returns the ids of the rows of a stored table in which a column holds one of the people.
func (s search) rowsOf(table *catalog.Relation, column *catalog.Column) ([]int64, error) {
	if table.Column(column.ID) == nil || s.snapshot.Table(table.ID).Rows() == 0 {
		return nil, nil
	}
	if table.UserKey != nil && table.UserKey.Column == column.ID {
		return s.rowsOfKey(table)
	}
	var rows []int64
	holds := s.people.matcher(column.Type)
	if isRejectedRecord(table, column) {
		holds = s.people.recordMatcher()
	}
	running := s.run(s.candidates(table, column))
	defer running.Close()
	for {
		batch, err := running.Next()
		if batch == nil || err != nil {
			return rows, err
		}
		for i := range batch.Rows {
			found, err := holds(batch.Columns[0].Value(i))
			if err != nil {
				return nil, err
			}
			if found {
				rows = append(rows, batch.Columns[1].Ints[i])
			}
		}
	}
}

func (s search) run(root plan.Node) *exec.Rows {
	return exec.Run(root, exec.Options{Env: &sqlfn.Env{Context: s.ctx, Style: sqltype.DefaultStyle}, Snapshot: s.snapshot})
}

// scanOf plans a scan of those of some columns that a table has, each once.
func scanOf(table *catalog.Relation, columns []catalog.ColumnID) *plan.Scan {
	var namer plan.Namer
	scan := &plan.Scan{Table: table}
	for _, id := range columns {
		if column := table.Column(id); column != nil && !slices.Contains(scan.Stored, id) {
			scan.Output = append(scan.Output, namer.New(table.Name, column.Name, column.Type))
			scan.Stored = append(scan.Stored, id)
		}
	}
	return scan
}

// countByTable returns how often each stored table holds one of the people.
func (s search) countByTable() (map[catalog.ID]int, error) {
	j := newJudge(s.snapshot, s.people)
	counts := map[catalog.ID]int{}
	for _, relation := range j.subjects {
		for _, column := range j.suspects(relation) {
			for _, table := range j.storedTables(relation) {
				rows, err := s.rowsOf(table, column)
				if err != nil {
					return nil, err
				}
				counts[table.ID] += len(rows)
			}
		}
	}
	return counts, nil
}

func (s search) rowsOfKey(table *catalog.Relation) ([]int64, error) {
	ordinals, err := s.people.Ordinals(s.snapshot, table.UserKey.Space)
	if err != nil {
		return nil, err
	}
	var rows []int64
	for _, ordinal := range ordinals {
		found, err := s.snapshot.Table(table.ID).RowsOf(ordinal)
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// Ordinals returns the ordinals that the people have in an id space, each once.
func (people People) Ordinals(snapshot *storage.Snapshot, space catalog.IDSpace) ([]uint64, error) {
	keys := people.Keys(space.Class)
	ordinals := make([]uint64, keys.Len())
	if err := snapshot.Dictionary(space).Lookup(keys, ordinals); err != nil {
		return nil, err
	}
	slices.Sort(ordinals)
	return slices.DeleteFunc(slices.Compact(ordinals), func(ordinal uint64) bool { return ordinal == segment.NoOrdinal }), nil
}

// candidates plans a scan that gives a column's value and the row's id. For a column of single values it has a filter,
// which the executor answers from the stored encodings.
func (s search) candidates(table *catalog.Relation, column *catalog.Column) plan.Node {
	var namer plan.Namer
	value := namer.New(table.Name, column.Name, column.Type)
	scan := &plan.Scan{
		Table:  table,
		Output: []*plan.Column{value, namer.New(table.Name, "ctid", sqltype.TID)},
		Stored: []catalog.ColumnID{column.ID, catalog.RowID},
	}
	if column.Type.Array || column.Type.IsBitmap() || isJSON(column.Type) || isRejectedRecord(table, column) {
		return scan
	}
	return &plan.Filter{Input: scan, Conditions: []plan.Expr{
		&plan.Quantified{Op: plan.Eq, Left: value, Array: arrayOf(s.people.valuesOf(column.Type.Base()))},
	}}
}

func arrayOf(elements *sqltype.Vector) *plan.Const {
	t := elements.Type
	t.Array = true
	return &plan.Const{Value: sqltype.ObjectValue(sqltype.NewArray(elements)), DataType: t}
}

// matcher reports whether a value is, or contains, the id of one of some people.
type matcher func(sqltype.Value) (bool, error)

func (people People) matcher(t sqltype.Type) matcher {
	var holds matcher
	switch {
	case t.Array:
		holds = anyElement(people.matcher(t.Elem()))
	case t.IsBitmap():
		holds = anyMember(people.membersOf(t))
	case isJSON(t):
		holds = people.jsonMatcher(t)
	default:
		holds = anyValue(people.valuesOf(t.Base()))
	}
	return func(value sqltype.Value) (bool, error) {
		if value.IsNull() {
			return false, nil
		}
		return holds(value)
	}
}

func anyElement(holds matcher) matcher {
	return func(array sqltype.Value) (bool, error) {
		elements := array.Object().(*sqltype.Array).Elems
		for i := range elements.Len() {
			if found, err := holds(elements.Value(i)); found || err != nil {
				return found, err
			}
		}
		return false, nil
	}
}

func anyMember(members []uint64) matcher {
	return func(set sqltype.Value) (bool, error) {
		found := false
		err := set.Bitmap().Has(slices.Clone(members), func(_ int, has bool) { found = found || has })
		return found, err
	}
}

func anyValue(ids *sqltype.Vector) matcher {
	return func(value sqltype.Value) (bool, error) {
		for i := range ids.Len() {
			if sqltype.Compare(ids.Type, value, ids.Value(i)) == 0 {
				return true, nil
			}
		}
		return false, nil
	}
}

// Querier runs a query with the caller's privileges, and returns its first rows or nil.
type Querier func(ctx context.Context, sql string) (*sqltype.Batch, error)

// inForeignTable reports whether a column of a foreign table holds one of the people. Only the binder knows how to
// read such a table, so this takes SQL.
func (s search) inForeignTable(query Querier, table *catalog.Relation, column *catalog.Column) (bool, error) {
	from := qualifiedName(s.snapshot, table) + " t"
	value := "t." + sqlfn.QuoteIdentifier(column.Name)
	if column.Type.Array {
		from += ", pg_catalog.unnest(" + value + ") u (element)"
		value = "u.element"
	}
	elem := column.Type.Elem().Base()
	var condition string
	switch {
	case isJSON(elem):
		condition = fmt.Sprintf("%s::jsonb::text ~ %s", value, sqlfn.QuoteLiteral(s.people.jsonPattern()))
	case elem.IsBitmap():
		members := sqltype.ObjectValue(bitmap.Of(s.people.membersOf(elem)...))
		condition = fmt.Sprintf("%s && %s", value, literal(&plan.Const{Value: members, DataType: elem}))
	default:
		condition = fmt.Sprintf("%s = ANY (%s)", value, literal(arrayOf(s.people.valuesOf(elem))))
	}
	rows, err := query(s.ctx, fmt.Sprintf("SELECT FROM %s WHERE %s LIMIT 1", from, condition))
	return rows != nil, err
}

func literal(constant *plan.Const) string {
	return sqlfn.QuoteLiteral(spell(constant.DataType, constant.Value))
}
