package audience

import (
	"slices"
	"strconv"
	"strings"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// This file tells a histogram by city from one by address. No query says which column is a tag, but the data does: once
// the person's rows are gone, other people still have the city, and nobody has the address.

// maxTags is the most combinations that are looked for. It bounds the memory that a list of addresses would take.
const maxTags = 100_000

// tagsAmong returns all of some copies but the figures, if they are the keys of groups, unchanged and from all rows of one
// stored table. Keys from two tables might each be common, and yet together be one person's. So might a key and a
// condition. Beside an id, a key is no tag but a fact about somebody, such as the city of that user's friend.
func (j *judge) tagsAmong(audience *catalog.Relation, copies []copied) []copied {
	tags := slices.DeleteFunc(slices.Clone(copies), func(c copied) bool { return c.Role.IsFigure() })
	if len(tags) == 0 {
		return nil
	}
	source := tags[0].source
	if source == nil || source.Foreign != nil {
		return nil
	}
	// What an audience with no ids has of people are keys already.
	isOfSummary := source.Audience != nil && j.ownersOf(source) == nil
	for _, c := range tags {
		isKey := c.Role == catalog.GroupKey && !c.Narrowed && j.ownersOf(audience) == nil || isOfSummary
		if c.source != source || source.Column(c.SourceColumn) == nil || c.Computed || !isKey {
			return nil
		}
	}
	return tags
}

// tagSet has combinations of tags. A NULL stands for any value, as in the totals of a ROLLUP, so they are kept by shape:
// a text with a dash for each NULL and a plus for each value.
type tagSet map[string]map[string]bool

func shapeOf(tags []*string) string {
	var shape strings.Builder
	for _, tag := range tags {
		if tag == nil {
			shape.WriteByte('-')
		} else {
			shape.WriteByte('+')
		}
	}
	return shape.String()
}

// nameIn returns a text for those tags that a shape has.
func nameIn(shape string, tags []*string) string {
	var name []byte
	for i, tag := range tags {
		if shape[i] == '+' && tag != nil {
			name = strconv.AppendQuote(name, *tag)
		}
		name = append(name, ',')
	}
	return string(name)
}

func (set tagSet) add(tags []*string) {
	shape := shapeOf(tags)
	if !strings.Contains(shape, "+") {
		return
	}
	if set[shape] == nil {
		set[shape] = map[string]bool{}
	}
	set[shape][nameIn(shape, tags)] = true
}

func (set tagSet) size() (count int) {
	for _, names := range set {
		count += len(names)
	}
	return count
}

// strike removes the combinations that a row has.
func (set tagSet) strike(tags []*string) {
	for shape, names := range set {
		delete(names, nameIn(shape, tags))
		if len(names) == 0 {
			delete(set, shape)
		}
	}
}

// sourceHasTags reports whether each combination of some copies, in an audience's tables, is also in a row of their source's.
func (s search) sourceHasTags(tables, sources []*catalog.Relation, copies []copied) (bool, error) {
	wanted, err := s.collectTags(tables, copies, func([]*string) bool { return true })
	if wanted == nil {
		return false, err
	}
	return s.findTags(wanted, sources, copies, nil)
}

// collectTags returns those combinations of some copies in an audience's tables that pass a test, or nil if there are too many.
func (s search) collectTags(tables []*catalog.Relation, copies []copied, isWanted func([]*string) bool) (tagSet, error) {
	var columns []catalog.ColumnID
	for _, c := range copies {
		columns = append(columns, c.Column)
	}
	wanted := tagSet{}
	for _, table := range tables {
		err := s.eachTags(table, columns, nil, func(tags []*string) bool {
			if isWanted(tags) {
				wanted.add(tags)
			}
			return wanted.size() <= maxTags
		})
		if err != nil || wanted.size() > maxTags {
			return nil, err
		}
	}
	return wanted, nil
}

// findTags reports whether the tables of some copies' source have all of some combinations. firsts is as for eachTags.
func (s search) findTags(wanted tagSet, sources []*catalog.Relation, copies []copied, firsts *plan.Const) (bool, error) {
	var columns []catalog.ColumnID
	for _, c := range copies {
		columns = append(columns, c.SourceColumn)
	}
	for _, source := range sources {
		if len(wanted) == 0 {
			break
		}
		err := s.eachTags(source, columns, firsts, func(tags []*string) bool {
			wanted.strike(tags)
			return len(wanted) > 0
		})
		if err != nil {
			return false, err
		}
	}
	return len(wanted) == 0, nil
}

// eachTags gives the texts in some columns of each row, until visit returns false. A column that the table lacks is NULL,
// as in the lists of keys that belong to an audience. If there is an array firsts, rows whose first column is not in it may be
// passed over.
func (s search) eachTags(table *catalog.Relation, columns []catalog.ColumnID, firsts *plan.Const, visit func([]*string) bool) error {
	scan := scanOf(table, columns)
	if scan.Stored == nil {
		return nil
	}
	var root plan.Node = scan
	if firsts != nil && scan.Stored[0] == columns[0] {
		root = &plan.Filter{Input: scan, Conditions: []plan.Expr{&plan.Quantified{Op: plan.Eq, Left: scan.Output[0], Array: firsts}}}
	}
	running := s.run(root)
	defer running.Close()
	tags := make([]*string, len(columns))
	for {
		batch, err := running.Next()
		if batch == nil || err != nil {
			return err
		}
		for row := range batch.Rows {
			for i, id := range columns {
				tags[i] = nil
				if place := slices.Index(scan.Stored, id); place >= 0 {
					tags[i] = textOf(scan.Output[place].DataType, batch.Columns[place].Value(row))
				}
			}
			if !visit(tags) || len(columns) == 1 && !visitElements(scan.Output[0].DataType, batch.Columns[0].Value(row), visit) {
				return nil
			}
		}
	}
}

// visitElements gives each element of an array as a tag of its own, for a histogram of unnest(interests).
func visitElements(t sqltype.Type, value sqltype.Value, visit func([]*string) bool) bool {
	if !t.Array || value.IsNull() {
		return true
	}
	elements := value.Object().(*sqltype.Array).Elems
	for i := range elements.Len() {
		if !visit([]*string{textOf(t.Elem(), elements.Value(i))}) {
			return false
		}
	}
	return true
}

func textOf(t sqltype.Type, value sqltype.Value) *string {
	if value.IsNull() {
		return nil
	}
	return new(spell(t, value))
}
