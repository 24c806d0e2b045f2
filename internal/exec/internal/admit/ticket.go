// Package admit shares memory and cores among running queries. No estimate decides which query is heavy: each
// starts at once, and queues when it has taken more than a light one would.
//
// What a query is granted lapses while it does no work. So no wait here can outlast a lock, an open cursor or a
// stalled client, and none of those needs to know of it.
package admit

import (
	"sync"
	"sync/atomic"
	"time"
)

// Ticket is one query's place in a budget. Its workers may use it at once. A nil ticket is never held up.
type Ticket struct {
	budget *Budget
	// steps counts the query's small pieces of work, and paused is set while it waits for its client.
	steps  atomic.Uint64
	paused atomic.Bool

	// until is the time, on the budget's clock, up to which the query may work on. It is 0 before any work.
	until atomic.Int64
	// queueing lets one worker wait for the cores on behalf of all, and queued is set meanwhile.
	queueing sync.Mutex
	queued   atomic.Bool
	// slice ends the query's time slice, if it has one. slices counts them, under the cores' mutex.
	slice  atomic.Pointer[time.Timer]
	slices int

	held atomic.Int64
	// large is set while the query is among the budget's large ones.
	large atomic.Bool
}

// NewTicket admits a query, which must end its ticket.
func (b *Budget) NewTicket() *Ticket {
	if b == nil {
		return nil
	}
	return &Ticket{budget: b}
}

// Pause says that the query has rows for its client, and waits to be asked for more.
func (t *Ticket) Pause() {
	if t != nil {
		t.paused.Store(true)
		t.until.Store(0)
		t.budget.cores.leave(t)
	}
}

// Resume says that the query has been asked for rows.
func (t *Ticket) Resume() {
	if t != nil {
		t.paused.Store(false)
	}
}

// End says that the query's workers have stopped, and that it has released its memory.
func (t *Ticket) End() {
	if t.Pause(); t != nil && t.large.Load() {
		t.budget.turns.retire(t)
	}
}
