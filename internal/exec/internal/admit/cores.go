package admit

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"pgvenn/internal/sqltype"
)

const (
	// lightTime is how long a query may work without giving rows before it queues for the cores.
	lightTime = 25 * time.Millisecond
	// sliceTime is how long a heavy query works before the next has its turn.
	sliceTime = 50 * time.Millisecond
	// stepsPerLook thins out the looks at the clock.
	stepsPerLook = 8
)

// cores lets a few heavy queries work at a time, so that Go's scheduler has few goroutines ahead of a light one.
type cores struct {
	mu   sync.Mutex
	free int
	line []waiter
	// byAge alternates. One pick is the query that has had the fewest slices, so that a short one does not wait
	// for all the long ones, and the next is the one that has waited longest, so that none starves.
	byAge bool
}

type waiter struct {
	*Ticket
	granted chan struct{}
}

// Step notes a small piece of work. It waits if it is another heavy query's turn. It fails if ctx ends, and
// fails a heavy query once the heap has passed its limit: something is then growing that no charge shows.
func (t *Ticket) Step(ctx context.Context) error {
	if t == nil || t.steps.Add(1)%stepsPerLook != 0 || t.hasTime() {
		return nil
	}
	t.queueing.Lock()
	defer t.queueing.Unlock()
	if t.hasTime() {
		return nil
	}
	t.queued.Store(true)
	defer t.queued.Store(false)
	if err := t.budget.cores.await(ctx, t); err != nil {
		return err
	}
	t.until.Store(int64(t.budget.now() + sliceTime))
	return sqltype.MakeRoom(0)
}

func (t *Ticket) hasTime() bool {
	now := t.budget.now()
	t.until.CompareAndSwap(0, int64(now+lightTime))
	until := t.until.Load()
	return until == 0 || int64(now) < until
}

func (c *cores) await(ctx context.Context, t *Ticket) error {
	w := waiter{t, make(chan struct{})}
	c.mu.Lock()
	c.line = append(c.line, w)
	c.endSlice(t, t.slice.Load())
	c.mu.Unlock()
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.line = slices.DeleteFunc(c.line, func(other waiter) bool { return other == w })
	c.endSlice(t, t.slice.Load())
	return context.Cause(ctx)
}

func (c *cores) leave(t *Ticket) {
	if slice := t.slice.Load(); slice != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.endSlice(t, slice)
	}
}

// endSlice ends a slice, unless it is nil or has ended, and hands out the places that are free.
func (c *cores) endSlice(t *Ticket, slice *time.Timer) {
	if slice != nil && t.slice.CompareAndSwap(slice, nil) {
		slice.Stop()
		c.free++
	}
	for ; c.free > 0 && len(c.line) > 0; c.free-- {
		c.startSlice(c.pick())
	}
}

func (c *cores) pick() waiter {
	next := c.line[0]
	if c.byAge = !c.byAge; !c.byAge {
		next = slices.MinFunc(c.line, func(a, b waiter) int { return cmp.Compare(a.slices, b.slices) })
	}
	c.line = slices.DeleteFunc(c.line, func(other waiter) bool { return other == next })
	return next
}

func (c *cores) startSlice(w waiter) {
	var slice *time.Timer
	slice = time.AfterFunc(sliceTime, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.endSlice(w.Ticket, slice)
	})
	w.slice.Store(slice)
	w.slices++
	close(w.granted)
}

func (c *cores) waiting() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.line)
}
