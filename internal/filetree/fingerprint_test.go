package filetree

import (
	"testing"
	"time"

	"pgvenn/internal/bucket"
)

func TestAFingerprintOutlivesNoChange(t *testing.T) {
	written := time.Unix(1000, 0)
	file := bucket.Object{Version: "v", Touched: written}
	for _, age := range []time.Duration{-time.Hour, 0, 2 * time.Second} {
		if got := fingerprintOf(file, written.Add(age)); got != "" {
			t.Errorf("a file of age %v has the fingerprint %q", age, got)
		}
	}
	later := written.Add(time.Hour)
	rewritten := bucket.Object{Version: "v", Touched: written.Add(time.Minute)}
	if got := fingerprintOf(file, later); got == "" || got == fingerprintOf(rewritten, later) {
		t.Errorf("a settled file has the fingerprint %q", got)
	}
	if fingerprintOf(bucket.Object{Version: "etag"}, later) == "" {
		t.Error("an object in a bucket has no fingerprint")
	}
}
