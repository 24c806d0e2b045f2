package load

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// meter shows how far a pass over the sources has come, by their bytes.
type meter struct {
	// total is negative if it is not known.
	total int64
	bar   *progressbar.ProgressBar
}

func (m *meter) start(to io.Writer, what string) {
	m.bar = progressbar.NewOptions64(m.total, progressbar.OptionSetWriter(to), progressbar.OptionSetDescription(what),
		progressbar.OptionShowBytes(true), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond))
}

// A bar's errors are those of the terminal, and must not fail a load.

func (m *meter) add(bytes int64) {
	if m.bar != nil {
		_ = m.bar.Add64(bytes)
	}
}

func (m *meter) finish() {
	if m.bar != nil {
		_ = m.bar.Finish()
		m.bar = nil
	}
}

func (m *meter) Write(p []byte) (int, error) {
	m.add(int64(len(p)))
	return len(p), nil
}
