package pgwire

import (
	"bufio"
	"io"

	"pgvenn/internal/sqltype"
)

// readBytes is the most that one read takes from the socket; COPY needs it large.
const readBytes = 256 << 10

// input reads a socket. It gets its buffer once the client sends much, which most of a thousand never do.
type input struct {
	source   io.Reader
	buffered bool
}

func (in *input) Read(p []byte) (int, error) {
	// Room for a long message has been allocated by now, but takes no memory until it is written to.
	if len(p) >= sqltype.LargeBytes {
		if err := sqltype.MakeRoom(0); err != nil {
			return 0, err
		}
	}
	n, err := in.source.Read(p)
	if n == len(p) && !in.buffered {
		in.source, in.buffered = bufio.NewReaderSize(in.source, readBytes), true
	}
	return n, err
}
