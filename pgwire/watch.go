package pgwire

import (
	"context"
	"sync"
	"time"
)

// hangupInterval is how often the watcher checks that the client of a running statement is still connected.
const hangupInterval = 500 * time.Millisecond

// watch starts a goroutine with two jobs. While a statement runs nobody reads the socket, so the goroutine terminates
// the session if the client hangs up. And once the session is terminated, it sets deadlines that wake the connection
// from a blocked read or write. The returned function stops the goroutine.
func (c *conn) watch() (stop func()) {
	var watcher sync.WaitGroup
	ctx, cancel := context.WithCancel(c.session.Context())
	watcher.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-c.stirred:
				c.watchWhileAnswering(ctx)
			case <-ctx.Done():
			}
		}
		_ = c.socket.SetReadDeadline(time.Now())
		_ = c.socket.SetWriteDeadline(time.Now().Add(finalWriteTimeout))
	})
	return func() {
		cancel()
		watcher.Wait()
	}
}

// watchWhileAnswering returns once it finds the connection between two messages, so an idle one has no timer.
func (c *conn) watchWhileAnswering(ctx context.Context) {
	for {
		select {
		case <-time.After(hangupInterval):
		case <-ctx.Done():
			return
		}
		if !c.isAnswering.Load() {
			return
		}
		if c.session.Busy() && c.tcp.hungUp() {
			c.session.Terminate(errClientGone)
		}
	}
}

// startAnswering wakes the watcher, or keeps it from going to sleep.
func (c *conn) startAnswering() {
	c.isAnswering.Store(true)
	select {
	case c.stirred <- struct{}{}:
	default:
	}
}
