package manifest

import "time"

// Tenure is the time for which one state is the latest. Whoever takes it before looking at the state, and then waits for
// its end, misses no commit. It is safe for concurrent use.
type Tenure struct {
	ended chan struct{}
	// end is set before ended is closed.
	end time.Time
}

func newTenure() *Tenure { return &Tenure{ended: make(chan struct{})} }

func (t *Tenure) finish() {
	t.end = time.Now()
	close(t.ended)
}

// Ended is closed once the next state has been published.
func (t *Tenure) Ended() <-chan struct{} { return t.ended }

// Until returns the last time at which the state was the latest, which may be now.
func (t *Tenure) Until() time.Time {
	now := time.Now()
	select {
	case <-t.ended:
		return t.end
	default:
		return now
	}
}
