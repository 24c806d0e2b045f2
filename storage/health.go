package storage

import (
	"cmp"
	"time"
)

// healthPatience is how long a step may fail before the store counts as unwell. A bucket drops a request now and then.
const healthPatience = 5 * time.Second

// Stopped returns the error that all writes get since one has failed, or nil while they work.
func (s *Store) Stopped() error { return s.files.objects.Stopped() }

// Health says why the writer cannot commit, or a replica cannot follow it, or returns nil. It waits for nothing.
// The lease shows a bucket to be down even to a writer that has nothing to commit.
func (s *Store) Health() error {
	work := s.log.Writes
	if s.IsReplica() {
		work = s.role.following
	}
	return cmp.Or(s.Stopped(), work.Check(healthPatience), s.role.renewing.Check(healthPatience))
}
