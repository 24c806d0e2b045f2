package rowexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func (rt *run) openRecursiveUnion(node *plan.RecursiveUnion) pipeline.Source {
	return serial(func() (cursor, error) {
		seed, err := rt.child().stream(allOf(node.Seed))
		r := &recursion{rt: rt, node: node, round: seed, memory: pipeline.Holding{Runtime: rt}}
		if !node.All {
			r.seen = rt.newKeySet(typesOf(node.Output))
		}
		return r, err
	})
}

// recursion gives the rows of each round as they come, and keeps them as the next round's working table.
type recursion struct {
	rt    *run
	node  *plan.RecursiveUnion
	round *stream
	// seen is nil for UNION ALL.
	seen *keySet

	added                    []*sqltype.Batch
	addedBytes, workingBytes int
	memory                   pipeline.Holding
}

func (r *recursion) Next() (*sqltype.Batch, error) {
	for {
		rows, err := nextThrough(r.rt, r.round, r.add)
		if rows != nil || err != nil || len(r.added) == 0 {
			return rows, err
		}
		r.round.Close()
		step := r.rt.child()
		step.repeated, step.cte, step.cteRows = true, r.node.Working, &spool{batches: r.added}
		r.added, r.addedBytes, r.workingBytes = nil, 0, r.addedBytes
		round, err := step.stream(allOf(r.node.Step))
		if err != nil {
			return nil, err
		}
		r.round = round
	}
}

// add keeps, and returns, the rows that are new.
func (r *recursion) add(rows *sqltype.Batch) (*sqltype.Batch, error) {
	if r.seen != nil {
		firsts, err := r.seen.addNew(rows)
		if rows = rows.Subset(firsts); rows.Rows == 0 || err != nil {
			return rows, err
		}
	}
	r.added = append(r.added, rows)
	r.addedBytes += heldBytes(rows)
	return rows, r.memory.Set(r.workingBytes + r.addedBytes)
}

func (r *recursion) Close() { r.round.Close() }
