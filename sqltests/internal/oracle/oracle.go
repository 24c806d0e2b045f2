// Package oracle looks for wrong answers. It runs generated queries on PostgreSQL and on pgvenn, with the
// rewrite on and off, and shrinks each disagreement to a short script.
package oracle

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"pgvenn/sqltests/internal/client"
	"pgvenn/sqltests/internal/generate"
	"pgvenn/sqltests/internal/server"
)

// Config describes a run.
type Config struct {
	Postgres *server.Server
	// Binary is the pgvenn command.
	Binary string
	// Seed is that of the first scenario. The next ones count up from it.
	Seed uint64
	// The run ends once it has compared Queries, or found MaxFailures that look distinct.
	Queries, MaxFailures int
	// OnFailure is called for each of those, by one goroutine at a time.
	OnFailure func(Failure)
}

// Failure is a wrong answer.
type Failure struct {
	Seed    uint64
	Symptom string
	// Script reproduces it, and shows the answers and the plan in comments.
	Script string
}

// Summary counts what a run did.
type Summary struct {
	// Of the Compared queries, SetPlans had an rb_ node, Telling had more in their answer than zeros and NULLs,
	// and Wrong failed, distinctly or not.
	Compared, SetPlans, Telling, Wrong int
	// Skipped counts the queries that PostgreSQL did not answer, by its message.
	Skipped map[string]int
}

// run is what the workers share.
type run struct {
	Config
	mutex    sync.Mutex
	summary  Summary
	nextSeed uint64
	// seen holds the generalized failures, and reported counts those passed to OnFailure.
	seen     map[string]bool
	reported int
}

// Run compares the servers. An error means that the run itself broke down.
func Run(ctx context.Context, config Config) (Summary, error) {
	r := &run{Config: config, summary: Summary{Skipped: map[string]int{}}, nextSeed: config.Seed, seen: map[string]bool{}}
	group, ctx := errgroup.WithContext(ctx)
	for worker := range runtime.GOMAXPROCS(0) + 1 {
		group.Go(func() error { return r.work(ctx, fmt.Sprint("oracle", worker)) })
	}
	err := group.Wait()
	return r.summary, err
}

func (r *run) work(ctx context.Context, database string) (err error) {
	rig, err := newRig(ctx, r.Config, database)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rig.close()) }()
	for {
		seed, scenario, ok := r.nextScenario()
		if !ok {
			return nil
		}
		if err := r.play(ctx, rig, seed, scenario); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
}

// nextScenario hands out whole scenarios until they hold enough queries.
func (r *run) nextScenario() (uint64, generate.Scenario, bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.Queries <= 0 || r.reported >= r.MaxFailures {
		return 0, generate.Scenario{}, false
	}
	seed := r.nextSeed
	scenario := generate.New(seed)
	r.nextSeed++
	r.Queries -= len(scenario.Queries)
	return seed, scenario, true
}

func (r *run) play(ctx context.Context, rig *rig, seed uint64, scenario generate.Scenario) error {
	var failures []*shrinker
	for i, query := range scenario.Queries {
		if i == 0 || rig.pgvenn == nil {
			if err := rig.load(ctx, scenario.Tables); err != nil {
				return err
			}
		}
		v, err := rig.judge(ctx, query)
		if err != nil {
			return err
		}
		isSetPlan := false
		if v.skipped == "" && v.symptom == "" {
			plan, err := rig.on.Plan(ctx, query.String())
			if isSetPlan = client.IsSetPlan(plan); err != nil && !query.Has(generate.Unguarded) {
				return fmt.Errorf("EXPLAIN %s: %w", query, err)
			}
		}
		if r.count(v, isSetPlan) {
			failures = append(failures, &shrinker{rig: rig, tables: scenario.Tables, query: query, verdict: v})
		}
	}
	for _, failure := range failures {
		if r.isFull() {
			break
		}
		failure.shrink(ctx)
		r.report(generalize(failure.query.String()), Failure{seed, failure.verdict.symptom, failure.script(ctx)})
	}
	return nil
}

// count adds a verdict to the summary, and reports whether it is a failure that is worth shrinking.
func (r *run) count(v verdict, isSetPlan bool) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if v.skipped != "" {
		r.summary.Skipped[v.skipped]++
		r.Queries++
		return false
	}
	r.summary.Compared++
	if isSetPlan {
		r.summary.SetPlans++
	}
	if v.telling {
		r.summary.Telling++
	}
	if v.symptom == "" {
		return false
	}
	r.summary.Wrong++
	// An error's message identifies it; wrong rows are told apart by their shrunk queries.
	known := v.hasError && r.seen[v.symptom]
	r.seen[v.symptom] = true
	return !known
}

func (r *run) isFull() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.reported >= r.MaxFailures
}

func (r *run) report(shape string, failure Failure) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.seen[shape] && r.reported < r.MaxFailures {
		r.seen[shape] = true
		r.reported++
		r.OnFailure(failure)
	}
}
