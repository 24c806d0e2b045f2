package pipeline

import "pgvenn/internal/sqltype"

// Aggregator computes aggregate calls for groups that its caller numbers from 0. One goroutine uses it at a time.
type Aggregator interface {
	// Add adds row i to groups[i], of count groups so far.
	Add(groups []int32, count int, rows *sqltype.Batch) error
	// Finish returns each call's results for count groups, and starts afresh.
	Finish(count int) ([]*sqltype.Vector, error)
}
