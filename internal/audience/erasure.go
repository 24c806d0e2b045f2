package audience

import (
	"context"
	"slices"

	"pgvenn/internal/catalog"
	"pgvenn/storage"
)

// erasure is one pass over a database that removes some people. There is one for each call of erase_user, and one
// more when the transaction commits.
type erasure struct {
	ctx    context.Context
	txn    *storage.Txn
	people People
	// foreignKeys hears of the deleted rows.
	foreignKeys ForeignKeys
	// rechecks is nil in a pass that leaves them to the commit.
	rechecks Rechecks
	// traced has the origins of the audiences that were stored without any.
	traced map[catalog.ID][]catalog.Origin
	// wait says what to do about another transaction's lock.
	wait storage.Wait
	// foreign reads foreign tables. It is nil in the pass at commit, unless one may have been written to.
	foreign Querier
	// since is set in the pass at commit: it is what the first call saw. Only what has changed since is visited.
	since *storage.Snapshot
	// rechecksAll is set once this pass, or another eraser, has removed rows that the last rechecks may have seen. Those may
	// have been all that was left of a group, so each report is looked at, changed or not.
	rechecksAll bool

	judge *judge
	// snapshot is what the transaction saw once the tables were locked, and committed the commit that this stood on.
	snapshot  *storage.Snapshot
	committed *storage.Snapshot
	// otherIDs are the other keys of the rows that the pass has deleted.
	otherIDs People
	// spared is set if the pass at commit has left a row that the transaction itself added.
	spared bool
}

// run returns the number of rows that it deleted from tables.
func (e *erasure) run() (int64, error) {
	if err := e.lockTables(); err != nil {
		return 0, err
	}
	deleted, err := e.removeAll()
	if err != nil {
		return 0, err
	}
	if err := e.settleForeignKeys(); err != nil {
		return 0, err
	}
	if err := e.checkNoDoubt(e.doubtAbout); err != nil {
		return 0, err
	}
	return deleted, hideQuotedValues(e.txn)
}

// lockTables locks what may be written to, which waits for a refresh or an ALTER TABLE that is under way. It then
// moves to the latest commit, and starts again if the catalog has changed meanwhile.
func (e *erasure) lockTables() error {
	for {
		judged := e.txn.Snapshot()
		e.judgeBy(judged)
		for _, relation := range e.judge.subjects {
			if e.judge.columns(relation, remove) == nil {
				continue
			}
			if err := e.txn.LockTable(e.ctx, relation, storage.RowExclusive, e.wait); err != nil {
				return err
			}
			if err := e.lockFeeds(relation); err != nil {
				return err
			}
		}
		if err := e.txn.Refresh(); err != nil {
			return err
		}
		e.snapshot = e.txn.Snapshot()
		e.committed = e.txn.Committed()
		if e.snapshot.CatalogVersion() == judged.CatalogVersion() {
			return nil
		}
	}
}

func (e *erasure) judgeBy(snapshot *storage.Snapshot) {
	e.judge = newJudge(snapshot, e.people)
	e.judge.traced = e.traced
}

func (e *erasure) removeAll() (int64, error) {
	var total int64
	for _, relation := range e.judge.subjects {
		for _, column := range e.judge.columns(relation, remove) {
			for _, table := range e.tablesToVisit(relation) {
				deleted, err := e.removeFrom(table, column)
				if err != nil {
					return 0, err
				}
				if table == relation {
					total += deleted
				}
			}
		}
	}
	return total, e.removeOtherKeys()
}

// checkCopies is a pass that only looks at what audiences have copied. It takes no lock, and removes nothing.
func (e *erasure) checkCopies() error {
	e.snapshot = e.txn.Snapshot()
	e.judgeBy(e.snapshot)
	return e.checkNoDoubt(e.doubtAboutCopies)
}

func (e *erasure) checkNoDoubt(doubtAbout func(*catalog.Relation) (*doubt, error)) error {
	var doubts []doubt
	for _, relation := range e.judge.subjects {
		found, err := doubtAbout(relation)
		if err != nil {
			return err
		}
		if found != nil {
			doubts = append(doubts, *found)
		}
	}
	if doubts != nil {
		return refusal(e.judge, doubts)
	}
	return nil
}

// doubtAbout returns why a relation may still hold one of the people, or nil.
func (e *erasure) doubtAbout(relation *catalog.Relation) (*doubt, error) {
	if found, err := e.doubtAboutCopies(relation); found != nil || err != nil {
		return found, err
	}
	for _, column := range e.judge.columns(relation, undecided) {
		holds, err := e.holds(relation, column)
		if err != nil {
			return nil, err
		}
		if holds {
			return &doubt{relation: relation, column: column}, nil
		}
	}
	return nil, nil
}

func (e *erasure) doubtAboutCopies(audience *catalog.Relation) (*doubt, error) {
	copies := slices.DeleteFunc(e.judge.unprovenCopies(audience), func(c copied) bool { return e.isUpToDate(audience, c) })
	if len(copies) == 0 {
		return nil, nil
	}
	tables := e.tablesToVisit(audience)
	if e.rechecksAll {
		tables = e.judge.storedTables(audience)
	}
	tables = slices.DeleteFunc(tables, func(table *catalog.Relation) bool { return e.snapshot.Table(table.ID).Rows() == 0 })
	if len(tables) == 0 {
		return nil, nil
	}
	copies, stale, err := e.settleSecondHand(audience, tables, copies)
	if stale != nil || err != nil {
		return &doubt{relation: audience, copies: stale, failure: notCurrent}, err
	}
	if tags := e.judge.tagsAmong(audience, copies); tags != nil {
		areShared, err := e.search().sourceHasTags(tables, e.judge.witnesses(audience, tags[0].source), tags)
		if !areShared || err != nil {
			return &doubt{relation: audience, copies: tags}, err
		}
		copies = slices.DeleteFunc(copies, func(c copied) bool { return slices.Contains(tags, c) })
	}
	unproven := slices.DeleteFunc(slices.Clone(copies), func(c copied) bool { return e.judge.canRecheck(audience, c) })
	if len(unproven) > 0 {
		return &doubt{relation: audience, copies: unproven}, nil
	}
	if len(copies) == 0 || e.rechecks == nil {
		return nil, nil
	}
	failure, err := e.recheck(audience, tables, copies)
	if failure == "" || err != nil {
		return nil, err
	}
	return &doubt{relation: audience, copies: copies, failure: failure}, nil
}

func (e *erasure) holds(relation *catalog.Relation, column *catalog.Column) (bool, error) {
	if relation.Foreign != nil && e.foreign != nil {
		return e.search().inForeignTable(e.foreign, relation, column)
	}
	for _, table := range e.tablesToVisit(relation) {
		rows, err := e.search().rowsOf(table, column)
		if err != nil || len(e.concerned(table, rows)) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

// search sees the rows that the pass has removed so far as gone.
func (e *erasure) search() search {
	return search{ctx: e.ctx, snapshot: e.txn.Snapshot(), people: e.people}
}

func (e *erasure) tablesToVisit(relation *catalog.Relation) []*catalog.Relation {
	tables := e.judge.storedTables(relation)
	if e.since == nil || e.since.CatalogVersion() != e.snapshot.CatalogVersion() {
		return tables
	}
	return slices.DeleteFunc(tables, func(table *catalog.Relation) bool {
		return e.since.Table(table.ID).Changed().Equal(e.snapshot.Table(table.ID).Changed())
	})
}

// concerned leaves out, in the pass at commit, the rows that the transaction itself put into a table after its call.
// Those are meant to stay, as in a list of people who must not be loaded again.
func (e *erasure) concerned(table *catalog.Relation, rows []int64) []int64 {
	if e.since == nil || table.Kind() != catalog.KindTable {
		return rows
	}
	others := slices.DeleteFunc(rows, func(row int64) bool { return e.txn.HasAdded(table.ID, row) })
	e.spared = e.spared || len(others) < len(rows)
	return others
}
