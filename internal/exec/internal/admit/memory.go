package admit

import (
	"slices"
	"sync"
	"time"
)

// Queries that grew side by side would all fail where each would fit alone. So they grow large one at a time.
const (
	// A query that holds up to one part in lightShare of the budget never waits for memory. One part in
	// reservedShare is kept for such queries.
	lightShare, reservedShare = 256, 16
	// A query needs the turn to hold over one part in mediumShare, or once those without it hold one in commonShare.
	mediumShare, commonShare = 16, 4
	// patience is how long a query that does no work can hold up another.
	patience = 2 * time.Second
	// lookInterval is the time between a waiting query's looks at the others.
	lookInterval = 50 * time.Millisecond
)

// turns decides which query may grow large.
type turns struct {
	mu     sync.Mutex
	holder *Ticket
	// line has an entry for each worker that waits.
	line []*Ticket
	// large holds the queries that have had the turn and are still large. They need it no more.
	large  map[*Ticket]*progress
	looked time.Duration
	// changed is closed, and replaced, when a large query is done.
	changed chan struct{}
}

// progress is what waiting queries have seen of a large one.
type progress struct {
	steps uint64
	// worked is when it was last seen at work. idle grows while it is not, and shrinks while it is.
	worked, idle time.Duration
}

// Charge takes bytes from the budget. It waits if the query must queue for them, for as long as check passes, and
// fails with 53200 if waiting cannot help.
func (t *Ticket) Charge(bytes int64, check func() error) error {
	if t == nil || bytes <= 0 {
		t.Release(-bytes)
		return nil
	}
	b := t.budget
	if t.held.Load()+bytes <= b.limit/lightShare {
		err := b.reserveUpTo(bytes, b.limit)
		if err == nil {
			t.held.Add(bytes)
		}
		return err
	}
	changed, err := b.admit(t, bytes)
	if changed == nil {
		return err
	}
	b.turns.join(t)
	defer b.turns.leave(t)
	ticker := time.NewTicker(lookInterval)
	defer ticker.Stop()
	for changed != nil {
		select {
		case <-changed:
		case <-ticker.C:
		}
		if err := check(); err != nil {
			return err
		}
		changed, err = b.admit(t, bytes)
	}
	return err
}

// Release gives bytes back.
func (t *Ticket) Release(bytes int64) {
	if t == nil || bytes == 0 {
		return
	}
	t.budget.Release(bytes)
	if t.held.Add(-bytes) <= t.budget.limit/lightShare && t.large.Load() {
		t.budget.turns.retire(t)
	}
}

// admit takes the bytes, or fails, or else returns a channel to wait on.
func (b *Budget) admit(t *Ticket, bytes int64) (changed <-chan struct{}, err error) {
	q, limit, now := &b.turns, b.limit-b.limit/reservedShare, b.now()
	q.mu.Lock()
	defer q.mu.Unlock()
	wanted, common := t.held.Load()+bytes, b.limit/commonShare
	if q.holder != nil {
		common += q.holder.held.Load()
	}
	switch {
	case wanted > limit:
		return nil, b.exhausted()
	case wanted <= b.limit/mediumShare && b.take(bytes, min(common, limit)):
	case !q.mayGrow(t, now):
		return q.changed, nil
	case b.take(bytes, limit):
	case q.othersAtWork(t, now):
		return q.changed, nil
	default:
		// It is about to give its memory back, which is worth another's wait.
		q.large[t].worked = now
		return nil, b.exhausted()
	}
	t.held.Add(bytes)
	return nil, nil
}

// mayGrow reports whether a query is large already, or gives it the turn if that is free and it is next.
func (q *turns) mayGrow(t *Ticket, now time.Duration) bool {
	if q.large[t] != nil {
		return true
	}
	q.look(now)
	if next := slices.IndexFunc(q.line, func(other *Ticket) bool { return q.large[other] == nil }); q.holder != nil || next >= 0 && q.line[next] != t {
		return false
	}
	q.holder, q.large[t] = t, &progress{worked: now}
	t.large.Store(true)
	return true
}

// othersAtWork reports whether another large query is on its way to giving memory back.
func (q *turns) othersAtWork(t *Ticket, now time.Duration) bool {
	q.look(now)
	for other, seen := range q.large {
		if other != t && now-seen.worked < patience {
			return true
		}
	}
	return false
}

// look notes which large queries are at work, and takes the turn from one that is mostly not.
func (q *turns) look(now time.Duration) {
	if now-q.looked < lookInterval {
		return
	}
	q.looked = now
	for t, seen := range q.large {
		steps, short := t.steps.Load(), slices.Contains(q.line, t)
		working := steps != seen.steps || t.queued.Load()
		if seen.steps = steps; working && !short {
			seen.worked = now
		}
		if short || working && !t.paused.Load() {
			seen.idle = max(0, seen.idle-lookInterval)
		} else if seen.idle += lookInterval; seen.idle >= patience && q.holder == t {
			q.holder = nil
		}
	}
}

func (q *turns) retire(t *Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.large, t)
	if t.large.Store(false); q.holder == t {
		q.holder = nil
	}
	close(q.changed)
	q.changed = make(chan struct{})
}

func (q *turns) join(t *Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.line = append(q.line, t)
}

func (q *turns) leave(t *Ticket) {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.Index(q.line, t)
	q.line = slices.Delete(q.line, at, at+1)
}

func (q *turns) waiting() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	queries := map[*Ticket]bool{}
	for _, t := range q.line {
		queries[t] = true
	}
	return len(queries)
}
