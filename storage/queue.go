package storage

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"pgvenn/internal/sqltype"
)

// commitQueue gathers the commits that arrive while a log entry is being written, so that they share the next.
// The first in the queue writes for all.
type commitQueue struct {
	mu      sync.Mutex
	waiting []*request
	writing bool
	// settled counts the requests that have had their outcome, and spent adds up the nanoseconds until then.
	settled, spent atomic.Int64
}

// request is one commit.
type request struct {
	// apply makes the changes. If it fails, the others in the entry go on without it.
	apply func(e *edit) error
	// merges marks a compaction. It comes after the transactions in its entry, which trace their rows
	// through published merges only.
	merges bool

	err error
	// leads is sent true if the request is to write the next entry, and false once it is settled.
	leads chan bool
}

// commit makes some changes durable and visible.
func (s *Store) commit(changes ...change) error {
	return s.submit(&request{apply: func(e *edit) error { return e.applyAll(changes...) }})
}

func (s *Store) submit(r *request) error {
	if s.IsReplica() {
		return errReplica
	}
	q := &s.queue
	defer q.count(time.Now())
	r.leads = make(chan bool, 1)
	if q.join(r) || <-r.leads {
		batch := q.take()
		err := s.appendEntry(batch)
		q.handOver()
		for _, settled := range batch {
			if settled.err == nil {
				settled.err = err
			}
			settled.leads <- false
		}
	}
	return r.err
}

func (q *commitQueue) count(joined time.Time) {
	q.spent.Add(int64(time.Since(joined)))
	q.settled.Add(1)
}

func (q *commitQueue) join(r *request) (leads bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, leads, q.writing = append(q.waiting, r), !q.writing, true
	return leads
}

func (q *commitQueue) take() (batch []*request) {
	q.mu.Lock()
	defer q.mu.Unlock()
	batch, q.waiting = q.waiting, nil
	return batch
}

func (q *commitQueue) handOver() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.writing = len(q.waiting) > 0; q.writing {
		q.waiting[0].leads <- true
	}
}

// appendEntry logs and publishes those of some requests that apply.
func (s *Store) appendEntry(batch []*request) (err error) {
	defer sqltype.Recover(&err)
	s.committing.Lock()
	defer s.committing.Unlock()
	slices.SortStableFunc(batch, func(a, b *request) int { return int(sqltype.BoolInt(a.merges) - sqltype.BoolInt(b.merges)) })
	e := s.newEdit(s.files.latest.Load())
	for _, r := range batch {
		// A request starts by copying its database, so a copy of the edit is enough to undo it.
		before := *e
		if r.err = r.apply(e); r.err != nil {
			*e = before
		}
	}
	if len(e.changes) == 0 {
		return nil
	}
	if err := s.log.Append(s.lifetime, s.encodeChanges(e.changes)); err != nil {
		s.noteIfReplaced()
		return err
	}
	s.publish(e)
	return nil
}

// commitTime returns the time in microseconds, and a later one for each call. The caller holds s.committing.
func (s *Store) commitTime() int64 {
	s.lastTime = max(s.lastTime+1, time.Now().UnixMicro())
	return s.lastTime
}
