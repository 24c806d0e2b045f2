// Package bulkload turns rows that come in any order into one segment for each group, in bounded memory. Every insert
// goes through it, whatever its size. It checks no constraint, and commits nothing.
//
//	batch ─▶ stage ─▶ ordinals ─▶ router ─▶ buffer of group 0 ─▶ segment
//	         (large loads of ids            buffer of group 1 ─▶ segment
//	         that need the dictionary)            ⇅
//	                                        scratch file
//
// The rows that wait in the buffers of all loads share one Budget. Past it, the buffers that have gone longest without
// a row are spilled to their load's scratch file.
//
// For example, a COPY of users 0 to 3 million in order fills the buffer of group 0, which is built as soon as it has
// each user once, and so on: nothing is spilled. The same rows in random order fill all three buffers slowly. They are
// spilled whenever the budget is passed, and Finish reads each group back and builds it.
//
// A load also decides which integer ids are their own ordinals (undecided.go).
package bulkload

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"pgvenn/internal/kernel"
	"pgvenn/internal/sqltype"
	"pgvenn/storage/internal/dictionary"
	"pgvenn/storage/internal/manifest"
	"pgvenn/storage/internal/segwrite"
	"pgvenn/storage/segment"
)

// Census is what a load needs to know of the integer ids that are there already.
type Census interface {
	// IsDense reports whether some table has DenseUsers users in a group.
	IsDense(group segment.GroupID) bool
	// Stride is the distance between the groups that serial ids fill one after another.
	Stride() int
}

// Loader builds the segments of one statement's rows.
type Loader struct {
	writer segwrite.Writer
	budget *Budget
	// assigners holds that of the user key, and of each encoded bitmap column, by the column's place.
	assigners []*dictionary.Assigner
	// keyColumn is the place of the user key, or -1 for a plain table.
	keyColumn int
	census    Census
	// claimed holds the groups that the load has claimed for being dense.
	claimed sync.Map

	mu      sync.Mutex
	buffers map[segment.GroupID]*groupBuffer
	// filling holds the buffers that the input may yet move past, in the order in which they are looked at.
	filling []*groupBuffer
	// spare holds the *segment.Rows of groups that have been built, for their memory.
	spare sync.Pool

	stage *stage
	spill spillFile

	// buffered is the memory of the waiting rows.
	buffered atomic.Int64
	// clock is the memory of all the rows so far. It measures how long a buffer has gone without one.
	clock atomic.Int64
	// isLarge is set once the loader counts among the budget's loads.
	isLarge atomic.Bool
}

// NewLoader returns a loader for a writer's table, whose new ids get their ordinals from a transaction's assigners.
// It must be closed.
func NewLoader(writer segwrite.Writer, budget *Budget, assigners *dictionary.Assigners, census Census) *Loader {
	table := writer.Table
	l := &Loader{
		writer: writer, budget: budget, keyColumn: -1, census: census, stage: newStage(),
		assigners: make([]*dictionary.Assigner, len(table.Columns)), buffers: map[segment.GroupID]*groupBuffer{},
	}
	for i, column := range table.Columns {
		if table.UserKey != nil && table.UserKey.Column == column.ID {
			l.keyColumn = i
			l.assigners[i] = assigners.For(writer.Dictionaries.Of(table.UserKey.Space))
		} else if column.IsEncoded() {
			l.assigners[i] = assigners.For(writer.Dictionaries.OfColumn(column))
		}
	}
	return l
}

func (l *Loader) users() *dictionary.Assigner { return l.assigners[l.keyColumn] }

// Add takes rows with all the table's columns, in order. Many goroutines may call it at once, and each does its share
// of the building. It keeps no memory of the batch.
func (l *Loader) Add(rows *sqltype.Batch) error {
	r := routers.Get().(*router)
	defer routers.Put(r)
	for from := 0; from < rows.Rows; {
		if l.writer.Context.Err() != nil {
			return context.Cause(l.writer.Context)
		}
		some, err := l.storableRows(rows.Slice(from, min(from+maxRoutedRows, rows.Rows)))
		if err != nil {
			return err
		}
		if err := l.take(r, some); err != nil {
			return err
		}
		from += some.Rows
	}
	return nil
}

// AddUsers adds a row for each member of a group's bitmap to a table whose one column is its user key. Many goroutines
// may call it at once, and it keeps no memory of the blocks.
func (l *Loader) AddUsers(group segment.GroupID, blocks []kernel.Block) error {
	part, err := l.writer.BuildUsers(group, blocks)
	if err == nil && part.Segment != nil {
		l.buffer(group).addBuilt(part)
	}
	return err
}

func (l *Loader) take(r *router, rows *sqltype.Batch) error {
	if l.keyColumn < 0 {
		if err := l.buffer(segment.NoGroup).add(rows, nil, 0, rows.Rows); err != nil {
			return err
		}
		return l.budget.enforce(l)
	}
	if l.needsStage(rows) {
		return l.addToStage(r, rows)
	}
	r.ordinals = slices.Grow(r.ordinals[:0], rows.Rows)[:rows.Rows]
	if err := l.users().Place(rows.Columns[l.keyColumn], r.ordinals); err != nil {
		return err
	}
	return l.route(r, rows)
}

// route is distribute, and then builds a group that the input has moved past.
func (l *Loader) route(r *router, rows *sqltype.Batch) error {
	if err := l.distribute(r, rows); err != nil {
		return err
	}
	return l.buildPassed()
}

// distribute passes rows, whose ordinals the router holds, to the buffers of their groups.
func (l *Loader) distribute(r *router, rows *sqltype.Batch) error {
	rows = r.split(rows)
	from := 0
	for _, run := range r.runs {
		if err := l.buffer(run.group).add(rows, r.offsets, from, run.end); err != nil {
			return err
		}
		from = run.end
	}
	return l.budget.enforce(l)
}

func (l *Loader) buffer(group segment.GroupID) *groupBuffer {
	l.mu.Lock()
	defer l.mu.Unlock()
	g := l.buffers[group]
	if g != nil {
		return g
	}
	g = &groupBuffer{loader: l, group: group}
	if isUndecided(group) || group < segment.FirstEncodedGroup {
		g.sample = new(sample)
	}
	g.lastUsed.Store(l.clock.Load())
	l.buffers[group] = g
	if group != segment.NoGroup {
		l.filling = append(l.filling, g)
	}
	return g
}

// Finish builds what is left, and returns all the rows. No Add may be running. The writer has yet to be flushed.
func (l *Loader) Finish() (*manifest.Table, error) {
	if err := l.emptyStage(); err != nil {
		return nil, err
	}
	if err := l.settleAll(); err != nil {
		return nil, err
	}
	if len(l.buffers) == 0 {
		return manifest.EmptyTable, nil
	}
	return l.writer.EachGroup(slices.Collect(maps.Keys(l.buffers)), func(group segment.GroupID) ([]segment.Part, error) {
		return l.buffers[group].finish()
	})
}

// Close frees the loader's memory and its scratch file. No Add may be running.
func (l *Loader) Close() {
	l.budget.leave(l)
	l.buffers = nil
	l.filling = nil
	l.stage.rows = nil
	l.spill.close()
}

// Stats is where a loader's rows are.
type Stats struct {
	BufferedBytes, SpilledBytes int64
	// Staged is set once rows go through the stage.
	Staged bool
}

// Stats must not run beside any load's Add.
func (l *Loader) Stats() Stats {
	return Stats{BufferedBytes: l.buffered.Load(), SpilledBytes: l.spill.size, Staged: l.stage.used.Load()}
}

// charge notes a change in the memory of the waiting rows.
func (l *Loader) charge(bytes int64) {
	l.buffered.Add(bytes)
	l.budget.buffered.Add(bytes)
}
