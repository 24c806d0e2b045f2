package bulkload

import (
	"slices"
	"sync"
	"sync/atomic"

	"pgvenn/internal/sqltype"
	"pgvenn/storage/internal/cells"
	"pgvenn/storage/internal/dictionary"
	"pgvenn/storage/segment"
)

const (
	// minStagedRows is the number of rows in a load from which its ids go to the dictionary in large batches.
	minStagedRows = 1 << 16
	// A batch may read the whole dictionary. To bound the cost for each row, a stage is full only once it has a row
	// for every idsPerStagedRow ids in the dictionary, and at least usualStagedRows.
	idsPerStagedRow = 16
	usualStagedRows = 1 << 19
	// rowsPerVisit is how many staged rows a buffer should get at a time, on average.
	rowsPerVisit = 64
	// searchBytes is about the memory that the dictionary takes to look up an id.
	searchBytes = 36
)

// stage gathers the rows of a load whose ids need the dictionary. An id alone costs a random read in each of the
// dictionary's runs, and a large batch one pass over them.
type stage struct {
	// seen counts the rows that came before the stage was in use.
	seen atomic.Int64
	used atomic.Bool

	mu   sync.Mutex
	rows stagedRows
	// routing counts the full stages that have yet to be routed, and routingBytes is their memory. routed is on mu, and
	// signals that they have fallen.
	routing, routingBytes int
	routed                sync.Cond
	// spare holds the *stagedRows that have been routed, for their memory.
	spare sync.Pool
}

func newStage() *stage {
	s := new(stage)
	s.routed.L = &s.mu
	return s
}

// stagedRows holds each column of some rows.
type stagedRows []*cells.Column

func (s stagedRows) len() int { return len(s[0].Words) }

func (s stagedRows) bytes() (bytes int) {
	for _, column := range s {
		bytes += column.Bytes()
	}
	return bytes
}

func (s stagedRows) batch(from, to int) (*sqltype.Batch, error) {
	rows := &sqltype.Batch{Rows: to - from, Columns: make([]*sqltype.Vector, len(s))}
	for i := range s {
		column, err := s[i].Slice(from, to)
		if err != nil {
			return nil, err
		}
		rows.Columns[i] = column
	}
	return rows, nil
}

// needsStage reports whether rows go through the stage. Once some have, all do, which keeps their order.
func (l *Loader) needsStage(rows *sqltype.Batch) bool {
	if l.stage.used.Load() {
		return true
	}
	ids := rows.Columns[l.keyColumn]
	if ids.Ints != nil && !l.users().Dictionary().IsSearchedFor(uint64(ids.Ints[0])) && !l.looksScattered(ids.Ints) {
		return false
	}
	if l.stage.seen.Add(int64(rows.Rows)) < minStagedRows {
		return false
	}
	if slices.ContainsFunc(rows.Columns, func(v *sqltype.Vector) bool { return v.Type.IsBitmap() }) {
		return false
	}
	l.budget.join(l)
	l.stage.used.Store(true)
	return true
}

// looksScattered reports whether the first few ids of a batch are each in an undecided range of its own. Small batches of
// such ids would reach their buffers a row at a time.
func (l *Loader) looksScattered(ids []int64) bool {
	const tried = 16
	var groups [tried]segment.GroupID
	for i, id := range ids[:min(tried, len(ids))] {
		groups[i] = dictionary.GroupOf(uint64(id))
		if slices.Contains(groups[:i], groups[i]) || l.users().Dictionary().IsClaimed(uint64(id)) {
			return false
		}
	}
	return len(ids) >= tried
}

func (l *Loader) maxStagedRows() int {
	return max(usualStagedRows, l.users().Dictionary().Len()/idsPerStagedRow)
}

func (l *Loader) addToStage(r *router, rows *sqltype.Batch) error {
	// The other half of the share is for the rows that are routed while the stage fills.
	full := l.stage.add(rows, l.maxStagedRows(), l.budget.ShareBytes()/2)
	if full == nil {
		return nil
	}
	defer l.stage.release(full.bytes())
	return l.routeStaged(r, full)
}

// add takes rows, and hands over all that it has if they have reached a number or a size. The caller must release those.
func (s *stage) add(rows *sqltype.Batch, maxRows, maxBytes int) (full stagedRows) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The dictionary takes new ids from one goroutine at a time. Without this wait, every core would queue there with a
	// full stage of its own.
	for s.routing > 1 && s.routingBytes > maxBytes {
		s.routed.Wait()
	}
	if s.rows == nil {
		s.rows = s.newRows(rows)
	}
	for i, column := range s.rows {
		column.Append(rows.Columns[i], 0, rows.Rows)
	}
	if s.rows.len() >= maxRows || s.rows.bytes() >= maxBytes {
		full = s.rows
		s.rows = nil
		s.routing++
		s.routingBytes += full.bytes()
	}
	return full
}

// release notes that a full stage of some bytes has been routed, or has failed.
func (s *stage) release(bytes int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.routing--
	s.routingBytes -= bytes
	s.routed.Broadcast()
}

func (s *stage) newRows(like *sqltype.Batch) (rows stagedRows) {
	if spare, ok := s.spare.Get().(*stagedRows); ok {
		for _, column := range *spare {
			column.Reset()
		}
		return *spare
	}
	for _, column := range like.Columns {
		rows = append(rows, cells.NewColumn(column.Type))
	}
	return rows
}

func (l *Loader) emptyStage() error {
	rest := l.stage.rows
	if rest == nil {
		return nil
	}
	l.stage.rows = nil
	return l.routeStaged(new(router), rest)
}

func (l *Loader) routeStaged(r *router, staged stagedRows) error {
	defer l.stage.spare.Put(&staged)
	ids, err := staged[l.keyColumn].Slice(0, staged.len())
	if err != nil {
		return err
	}
	ordinals, err := l.assign(ids, l.users().Place)
	if err != nil {
		return err
	}
	step := l.stagedRowsPerRoute()
	for from := 0; from < len(ordinals); from += step {
		to := min(from+step, len(ordinals))
		rows, err := staged.batch(from, to)
		if err != nil {
			return err
		}
		r.ordinals = append(r.ordinals[:0], ordinals[from:to]...)
		if err := l.route(r, rows); err != nil {
			return err
		}
	}
	return nil
}

// stagedRowsPerRoute returns how many staged rows to route at a time. Scattered ids have thousands of buffers, and each
// visit to one misses the CPU's cache several times.
func (l *Loader) stagedRowsPerRoute() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return max(maxRoutedRows, rowsPerVisit*len(l.buffers))
}

// assign returns the ordinals that one of the assigner's methods gives to many ids.
func (l *Loader) assign(ids *sqltype.Vector, method func(*sqltype.Vector, []uint64) error) ([]uint64, error) {
	release, err := l.writer.Acquire(ids.Len() * searchBytes)
	if err != nil {
		return nil, err
	}
	defer release()
	ordinals := make([]uint64, ids.Len())
	return ordinals, method(ids, ordinals)
}
