package pgwire

import "golang.org/x/sys/unix"

// pollHangup is the event of a peer's close. Linux's POLLHUP waits for both directions.
const pollHangup = unix.POLLRDHUP
