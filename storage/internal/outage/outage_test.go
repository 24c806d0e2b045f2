package outage

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyUnbrokenFailuresCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := NewWatch("reading")
		for i, step := range []struct {
			outcome error
			want    string
		}{
			{errors.New("a"), "<nil>"},
			{nil, "<nil>"},
			{errors.New("b"), "<nil>"},
			{errors.New("c"), "reading has been failing for 6s: c"},
			{nil, "<nil>"},
		} {
			w.Note(step.outcome)
			time.Sleep(3 * time.Second)
			if got := fmt.Sprint(w.Check(5 * time.Second)); got != step.want {
				t.Errorf("step %d: got %q, want %q", i, got, step.want)
			}
		}
	})
}
