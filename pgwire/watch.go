package pgwire

import (
	"context"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// hangupInterval is how often a running statement's client is looked for.
const hangupInterval = 500 * time.Millisecond

// watch starts a goroutine that terminates the session if its client hangs up during a statement, when
// nobody reads the socket, and that frees the connection from its socket when the session is terminated.
// It is on no statement's path. The result stops it.
func (c *conn) watch() (stop func()) {
	var watcher sync.WaitGroup
	ctx, cancel := context.WithCancel(c.session.Context())
	watcher.Go(func() {
		ticker := time.NewTicker(hangupInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				if c.session.Busy() && c.hungUp() {
					c.session.Terminate(errClientGone)
				}
			case <-ctx.Done():
				_ = c.socket.SetReadDeadline(time.Now())
				_ = c.socket.SetWriteDeadline(time.Now().Add(farewellTimeout))
				return
			}
		}
	})
	return func() {
		cancel()
		watcher.Wait()
	}
}

// hungUp reports whether the client has closed its end, without reading what it sent before.
func (c *conn) hungUp() bool {
	socket, ok := c.tcp.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	var closed bool
	err = raw.Control(func(fd uintptr) {
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: pollHangup}}, 0)
		closed = err == nil && ready > 0
	})
	return err == nil && closed
}
