// Package exec runs plans: row operators on column batches, and set operators on groups of users.
package exec

import (
	"pgvenn/internal/plan"
	"pgvenn/internal/sqlfn"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// Options is what one execution runs against.
type Options struct {
	// Env.Context cancels the execution.
	Env      *sqlfn.Env
	Snapshot *storage.Snapshot
	Memory   *Budget
	// Analyze collects Actuals.
	Analyze bool
}

// Budget bounds the memory that all running queries hold together. Past it they fail with 53200.
type Budget struct{}

// NewBudget returns a budget of some bytes.
func NewBudget(bytes int64) *Budget { panic("pending") }

// Rows is a running plan.
type Rows struct{}

// Run starts a plan. Work is done as rows are asked for, with a bounded number made ahead.
func Run(root plan.Node, options Options) *Rows { panic("pending") }

// Next returns the next rows, never none, and nil after the last.
func (r *Rows) Next() (*sqltype.Batch, error) { panic("pending") }

// Each passes all the rows to consume, from several goroutines at once and in no order. It takes Next's place.
func (r *Rows) Each(consume func(*sqltype.Batch) error) error { panic("pending") }

// Close stops the workers, waits for them and frees the plan's memory.
func (r *Rows) Close() { panic("pending") }

// Actuals returns what each node took, after Close.
func (r *Rows) Actuals() map[plan.Node]*plan.Actual { panic("pending") }

// NewScope returns a scope for expressions outside any plan, such as defaults. They hold no subquery.
func NewScope(env *sqlfn.Env) plan.Scope { panic("pending") }

// Statistics returns the sizes of a snapshot's tables.
func Statistics(snapshot *storage.Snapshot) plan.Statistics { panic("pending") }
