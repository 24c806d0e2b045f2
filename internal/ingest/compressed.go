package ingest

import (
	"bufio"
	"bytes"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindowBytes bounds the memory that a Zstandard stream may ask for. It is the zstd command's own limit.
const maxWindowBytes = 128 << 20

var gzipMagic, zstdMagic = []byte{0x1f, 0x8b}, []byte{0x28, 0xb5, 0x2f, 0xfd}

// Decompress undoes gzip or Zstandard, if the stream starts as one of them does.
func Decompress(stream io.Reader) (io.Reader, error) {
	input := bufio.NewReader(stream)
	start, err := input.Peek(len(zstdMagic))
	switch {
	case bytes.HasPrefix(start, gzipMagic):
		return gzip.NewReader(input)
	case bytes.HasPrefix(start, zstdMagic):
		// With no concurrency it starts no goroutine, and so needs no Close.
		return zstd.NewReader(input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	case err == io.EOF:
		err = nil
	}
	return input, err
}
