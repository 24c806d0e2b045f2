package audience

import (
	"maps"
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/internal/plan"
)

// This file is about figures such as max(age), which are one row's value however many people share the group. Like a tag,
// such a value must be somebody else's too. A recheck would show that only for the latest version, since a maximum moves.
// So erasure first looks for the values in their source.

// settlePicks returns the uses of a recheck's results, in which the picked values that their source still has are ordinary
// figures. It moves a copy of any other to the front, since a refusal names the first.
func (e *erasure) settlePicks(audience *catalog.Relation, tables []*catalog.Relation, copies []copied, uses []plan.ResultUse) ([]plan.ResultUse, error) {
	uses = slices.Clone(uses)
	for place, use := range uses {
		column := audience.Columns[place].ID
		first := slices.IndexFunc(copies, func(c copied) bool { return c.Column == column })
		if use != plan.PickedResult || first < 0 {
			continue
		}
		areShared, err := e.sourceHasPicks(audience, tables, column)
		if err != nil {
			return nil, err
		}
		if areShared {
			uses[place] = plan.FigureResult
		} else {
			copies[0], copies[first] = copies[first], copies[0]
		}
	}
	return uses, nil
}

// sourceHasPicks reports whether a source still has each value of one of an audience's columns, beside the keys of its group
// that come from the same source.
func (e *erasure) sourceHasPicks(audience *catalog.Relation, tables []*catalog.Relation, column catalog.ColumnID) (bool, error) {
	all := e.judge.copiesIn(audience)
	place := slices.IndexFunc(all, func(c copied) bool { return c.Column == column && c.Role.IsFigure() && isReadable(c) })
	if place < 0 {
		return false, nil
	}
	pick := all[place]
	copies := []copied{pick}
	for _, c := range all {
		if c.Role == catalog.GroupKey && c.source == pick.source && isReadable(c) {
			copies = append(copies, c)
		}
	}
	values := map[string]bool{}
	s := e.search()
	wanted, err := s.collectTags(tables, copies, func(tags []*string) bool {
		if tags[0] == nil || plan.IsBlankText(*tags[0]) {
			return false
		}
		values[*tags[0]] = true
		return true
	})
	if wanted == nil {
		return false, err
	}
	firsts := arrayOf(parseAll(pick.source.Column(pick.SourceColumn).Type.Base(), slices.Collect(maps.Keys(values))))
	return s.findTags(wanted, e.judge.witnesses(audience, pick.source), copies, firsts)
}

// isReadable reports whether a copy's values can be compared with those of a column that its source still has.
func isReadable(c copied) bool {
	if c.Computed || c.source == nil {
		return false
	}
	column := c.source.Column(c.SourceColumn)
	return column != nil && column.Type.Comparable() && !column.Type.Array && !column.Type.IsBitmap()
}
