package manifest

import (
	"testing"
	"testing/synctest"
	"time"
)

// The lag of an audience is reckoned from this time, so it must be neither that of the last look nor that of a later commit.
func TestATenureLastsUntilTheNextState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		current := NewCurrent()
		tenure := current.Tenure()
		time.Sleep(time.Hour)
		end := time.Now()
		if !tenure.Until().Equal(end) {
			t.Errorf("with no commit it lasts until %v, want %v", tenure.Until(), end)
		}
		for range 2 {
			current.Publish(&State{})
			time.Sleep(time.Minute)
		}
		<-tenure.Ended()
		if !tenure.Until().Equal(end) {
			t.Errorf("after commits it lasts until %v, want %v", tenure.Until(), end)
		}
		if !current.Tenure().Until().Equal(time.Now()) {
			t.Error("the latest state's tenure has ended")
		}
	})
}
