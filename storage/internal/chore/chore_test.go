package chore

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgvenn/storage/internal/manifest"
)

// The clock here is synctest's, so the counts are exact.
func TestFollowIsPromptAfterAChangeAndSlowOtherwise(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		current := manifest.NewCurrent()
		change := func() { current.Publish(&manifest.State{}) }
		var runs atomic.Int64
		var changesInRun atomic.Bool
		r := NewRunner()
		defer r.Stop()
		r.Follow("test", func() <-chan struct{} { return current.Tenure().Ended() }, func(context.Context) error {
			runs.Add(1)
			if changesInRun.Swap(false) {
				change()
			}
			return nil
		})
		expect := func(when string, within time.Duration, want int64) {
			t.Helper()
			time.Sleep(within)
			synctest.Wait()
			if got := runs.Swap(0); got != want {
				t.Errorf("%s: %d runs, want %d", when, got, want)
			}
		}
		expect("at the start", 2*Interval, 1)
		expect("while idle", 10*idleInterval, 10)
		change()
		change()
		expect("after two changes", Interval, 1)
		changesInRun.Store(true)
		change()
		expect("after a change, and another during its run", 4*Interval, 2)
	})
}
