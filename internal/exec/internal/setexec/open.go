// Package setexec runs set plans, a group of users at a time.
package setexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
)

// Open readies the consumer of a set plan.
func Open(rt pipeline.Runtime, node plan.Node) (pipeline.Source, error) { panic("pending") }
