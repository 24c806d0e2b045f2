package setexec

import (
	"slices"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

// An aggregate has three ways to account for a user. Those whose rows are all in base segments are counted straight
// from the bitmaps or, where that would take too many passes, in bins. The others have their rows fetched. Each way
// gives partial results, and since no user is seen twice, those add up.

func openAggregate(rt pipeline.Runtime, n *plan.SetAggregate) (pipeline.Source, error) {
	exprs := n.Exprs()
	r, err := newRun(rt, n, &n.SetPlan, exprs, branchSets(n))
	if err != nil {
		return nil, err
	}
	workers := make([]*aggregator, pipeline.Workers(len(r.groups)))
	roles := rolesOf(n)
	for i := range workers {
		workers[i] = &aggregator{worker: r.newWorker(), node: n, roles: roles, onBitmaps: hasBitmapForm(n)}
		defer workers[i].close()
	}
	err = pipeline.Spread(rt, len(r.groups), func(worker, task int) error { return workers[worker].addGroup(r.groups[task]) })
	if err != nil {
		return nil, err
	}
	return combinePartials(rt, n, workers)
}

func combinePartials(rt pipeline.Runtime, n *plan.SetAggregate, workers []*aggregator) (pipeline.Source, error) {
	total := workers[0].totals()
	for _, w := range workers {
		if err := w.handOver(total); err != nil {
			return nil, err
		}
	}
	if n.NullRows != nil {
		source, err := rt.Open(n.NullRows)
		if err != nil {
			return nil, err
		}
		stream := pipeline.NewStream(rt, source)
		defer stream.Close()
		for rows, err := stream.Next(); rows != nil || err != nil; rows, err = stream.Next() {
			if err == nil {
				err = total.add(rows)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	rows, err := total.finish()
	if err != nil {
		return nil, err
	}
	return pipeline.FromBatch(rows), rt.Charge(rows.Bytes())
}

func hasBitmapForm(n *plan.SetAggregate) bool {
	return !slices.ContainsFunc(n.Rows.Residual, func(r plan.Residual) bool { return !r.Decided }) &&
		!slices.ContainsFunc(n.Keys, func(key plan.SetKey) bool { return key.Branches == nil }) &&
		!slices.ContainsFunc(n.Measures, func(m plan.Measure) bool { return m.Branches == nil || !addsExactly(m) })
}

// addsExactly reports whether a value times its count is the same as adding it that often, which a float's is not.
func addsExactly(m plan.Measure) bool {
	return m.Kind != plan.Sum || m.Column.DataType.IsInteger() || m.Column.DataType.Is(sqltype.KindNumeric)
}

func branchSets(n *plan.SetAggregate) []plan.UserSet {
	if !hasBitmapForm(n) {
		return nil
	}
	var branches []plan.Branch
	for _, key := range n.Keys {
		branches = append(branches, key.Branches...)
	}
	for _, m := range n.Measures {
		branches = append(branches, m.Branches...)
	}
	sets := []plan.UserSet{plan.Everyone}
	for _, branch := range branches {
		sets = append(sets, branch.When)
	}
	return sets
}

// multiplicityOf returns the least that an aggregate must know of the rows that it does not read.
func multiplicityOf(n *plan.SetAggregate) multiplicity {
	mode := anyRow
	for _, m := range n.Measures {
		if m.Kind == plan.Sum {
			return everyRow
		}
		if m.Kind == plan.CountRows {
			mode = countedRows
		}
	}
	return mode
}
