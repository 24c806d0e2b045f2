package audience

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"pgvenn/internal/catalog"
	"pgvenn/internal/exec"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlerr"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// This file tells a report on many people from one on a single person. No query says which it is:
//
//	SELECT avg(age) FROM people WHERE city = 'Oslo'
//	SELECT avg(age) FROM people WHERE email = 'ann@example.org'
//
// But the data does. Once the person's rows are gone, the query runs again. Each row of each kept version must still have
// its group there, with a value for each figure that the row has.

// Rechecks runs the queries of audiences, on what the transaction sees at that moment.
type Rechecks interface {
	// Start returns nil for a query that may give other groups each time.
	Start(ctx context.Context, audience *catalog.Relation) (*Recheck, error)
}

// Recheck is a plan.Recheck that has been started.
type Recheck struct {
	Uses []plan.ResultUse
	Rows *exec.Rows
}

// The ways in which a recheck fails. Each ends a sentence of the refusal.
const (
	notCurrent   = "they may come from rows that are no longer there"
	notShared    = "without the user its query no longer gives all of them"
	notDistinct  = "its columns do not tell its groups apart"
	notSameQuery = "it keeps a version from another definition"
	notStable    = "its query is volatile, and cannot show that they are other people's too"
	tooMany      = "it has too many groups to show that they are other people's too"
)

// recheck returns why some copies in an audience's tables may be the erased people's alone, or nothing. It may reorder
// the copies.
func (e *erasure) recheck(audience *catalog.Relation, tables []*catalog.Relation, copies []copied) (failure string, err error) {
	if !e.hasOneDefinition(audience) {
		return notSameQuery, nil
	}
	fresh, err := e.rechecks.Start(e.ctx, audience)
	if err != nil {
		return e.failureOf(err)
	}
	if fresh == nil {
		return notStable, nil
	}
	defer fresh.Rows.Close()
	uses, err := e.settlePicks(audience, tables, copies, fresh.Uses)
	if err != nil {
		return "", err
	}
	r := newReport(audience, uses, copies, e.judge.ownersOf(audience) != nil)
	if r == nil {
		return notDistinct, nil
	}
	for _, table := range tables {
		if failure, err := r.want(e.search(), table); failure != "" || err != nil {
			return failure, err
		}
	}
	if failure, err = r.find(fresh.Rows); err != nil {
		return e.failureOf(err)
	}
	return failure, nil
}

// failureOf keeps only the SQLSTATE of a query's error, whose message may quote rows that the eraser cannot read.
func (e *erasure) failureOf(err error) (string, error) {
	return "its query, which could show that they are other people's too, fails with " + sqlerr.From(err).Code, context.Cause(e.ctx)
}

// hasOneDefinition reports whether an audience's query, as it reads now, has made all the versions that are kept.
func (e *erasure) hasOneDefinition(audience *catalog.Relation) bool {
	var inputs []catalog.Input
	if last := e.snapshot.Freshness(audience.ID); last != nil {
		inputs = last.Inputs
	}
	current := definitionOf(e.snapshot, audience, inputs)
	return !slices.ContainsFunc(e.snapshot.History(audience.ID).Versions, func(version catalog.Version) bool {
		return version.Definition != 0 && version.Definition != current
	})
}

// definitionOf returns a hash of an audience's query, and of the views, functions and audiences among its inputs.
func definitionOf(snapshot *storage.Snapshot, audience *catalog.Relation, inputs []catalog.Input) uint64 {
	var texts []byte
	add := func(definition *catalog.Definition) {
		if definition == nil {
			return
		}
		texts = strconv.AppendQuote(texts, definition.SQL)
		for _, use := range definition.Uses {
			texts = fmt.Append(texts, use.Relation, ",")
		}
	}
	add(audience.Audience.Query)
	for _, input := range inputs {
		if relation := snapshot.RelationByID(input.ID); relation != nil {
			add(relation.View)
			if relation.Audience != nil {
				texts = fmt.Append(texts, snapshot.History(relation.ID).Latest().Definition, ";")
			}
		} else if object := snapshot.Object(input.ID); object != nil && object.Routine != nil {
			texts = strconv.AppendQuote(texts, object.Routine.Source)
			add(object.Routine.Body)
		}
	}
	return xxhash.Sum64(texts)
}

// report has the groups of an audience's kept versions, until they are found in a recheck.
type report struct {
	columns []catalog.Column
	// keys and figures are places among the columns. figures has only those that are in doubt. The value of a key must come
	// again exactly, so one row's value, such as a maximum, counts as a key.
	keys    []int
	figures []int
	// isList is set if each row is about somebody. The figures are then the same for all, and the rows count as one group.
	isList bool
	// groups says, by the text of a group's keys, which of the figures it has and has yet to be found with.
	groups map[string][]bool
}

// newReport returns nil if the columns do not show some copies in a way that can be compared.
func newReport(audience *catalog.Relation, uses []plan.ResultUse, copies []copied, isList bool) *report {
	r := &report{columns: audience.Columns, isList: isList, groups: map[string][]bool{}}
	for place, use := range uses {
		isInDoubt := slices.ContainsFunc(copies, func(c copied) bool { return c.Column == r.columns[place].ID })
		switch {
		case isInDoubt && use == plan.IgnoredResult:
			return nil
		case isInDoubt && use == plan.PickedResult:
			r.keys = append(r.keys, place)
		case isInDoubt && (isList || use == plan.FigureResult):
			r.figures = append(r.figures, place)
		case use == plan.KeyResult && !isList:
			r.keys = append(r.keys, place)
		}
	}
	return r
}

// want adds the groups of one of the audience's tables.
func (r *report) want(s search, table *catalog.Relation) (failure string, err error) {
	var columns []catalog.ColumnID
	for _, place := range slices.Concat(r.keys, r.figures) {
		column := table.Column(r.columns[place].ID)
		if column == nil {
			return "", nil // It only lists keys.
		}
		columns = append(columns, column.ID)
	}
	rows := s.run(scanOf(table, columns))
	defer rows.Close()
	return r.eachGroup(rows, nil, func(name string, has []bool) (failure string, done bool) {
		if r.groups[name] == nil {
			r.groups[name] = make([]bool, len(has))
		}
		for i := range has {
			r.groups[name][i] = r.groups[name][i] || has[i]
		}
		if len(r.groups) > maxTags {
			return tooMany, true
		}
		return "", r.isList && r.keys == nil && !slices.Contains(r.groups[name], false)
	})
}

// find looks for the groups in the rows of a recheck.
func (r *report) find(rows *exec.Rows) (failure string, err error) {
	lacking := map[string]bool{}
	for name, wanted := range r.groups {
		if r.keys != nil || slices.Contains(wanted, true) {
			lacking[name] = true
		}
	}
	if len(lacking) == 0 {
		return "", nil
	}
	failure, err = r.eachGroup(rows, slices.Concat(r.keys, r.figures), func(name string, has []bool) (failure string, done bool) {
		wanted := r.groups[name]
		for i := range wanted {
			wanted[i] = wanted[i] && !has[i]
		}
		if !slices.Contains(wanted, true) {
			delete(lacking, name)
		}
		return "", len(lacking) == 0 && !r.needsDistinctKeys()
	})
	if failure == "" && len(lacking) > 0 {
		failure = notShared
	}
	return failure, err
}

// needsDistinctKeys reports whether two rows with the same keys are a failure. One of them could be the person's figure,
// and the other stand in for it.
func (r *report) needsDistinctKeys() bool { return r.figures != nil && !r.isList }

// eachGroup gives the text of each row's keys, and which figures it has. The rows have the keys and then the figures, at
// some places or else in that order.
func (r *report) eachGroup(rows *exec.Rows, places []int, visit func(name string, has []bool) (failure string, done bool)) (string, error) {
	seen := map[string]bool{}
	has := make([]bool, len(r.figures))
	for {
		batch, err := rows.Next()
		if batch == nil || err != nil {
			return "", err
		}
		if places != nil {
			batch = batch.Pick(places)
		}
		for row := range batch.Rows {
			name, mayBeTotal := nameOfGroup(batch.Columns[:len(r.keys)], row)
			for i, figure := range batch.Columns[len(r.keys):] {
				has[i] = !plan.IsBlank(figure.Type, figure.Value(row))
			}
			if failure, done := visit(name, has); done {
				return failure, nil
			}
			if !r.needsDistinctKeys() || mayBeTotal || r.groups[name] == nil {
				continue
			}
			if seen[name] {
				return notDistinct, nil
			}
			seen[name] = true
		}
	}
}

// nameOfGroup returns a text for a row's keys. If one is NULL, the row may be a total of a ROLLUP, and share its name with a group.
func nameOfGroup(keys []*sqltype.Vector, row int) (_ string, mayBeTotal bool) {
	var name []byte
	for _, key := range keys {
		if key.IsNull(row) {
			mayBeTotal = true
		} else {
			name = strconv.AppendQuote(name, spell(key.Type, key.Value(row)))
		}
		name = append(name, ',')
	}
	return string(name), mayBeTotal
}
