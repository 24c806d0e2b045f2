//go:build !linux

package pgwire

import "golang.org/x/sys/unix"

// pollHangup is the event of a peer's close.
const pollHangup = unix.POLLHUP
