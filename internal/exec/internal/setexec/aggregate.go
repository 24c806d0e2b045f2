package setexec

import (
	"slices"

	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/exec/internal/sieve"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

// An aggregate has two ways to account for a user. Those with one row in each source, in its base segment, are
// counted straight from the bitmaps. The others have their rows fetched. Both give partial results, and since no
// user is seen twice, those add up.

func openAggregate(rt pipeline.Runtime, n *plan.SetAggregate) (pipeline.Source, error) {
	exprs := n.Exprs()
	r, err := newRun(rt, n, &n.SetPlan, exprs, branchSets(n))
	if err != nil {
		return nil, err
	}
	workers := make([]*aggregator, pipeline.Workers(len(r.groups)))
	for i := range workers {
		workers[i] = &aggregator{worker: r.newWorker(), node: n, onBitmaps: hasBitmapForm(n)}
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

// aggregator is one worker's share of an aggregate. Its parts are made on first need.
type aggregator struct {
	*worker
	node      *plan.SetAggregate
	onBitmaps bool

	partials *totals
	counter  *bitmapCounter
	fetched  *rowCounter
}

func (a *aggregator) totals() *totals {
	if a.partials == nil {
		a.partials = newTotals(a.rt, a.node)
	}
	return a.partials
}

// handOver adds all that the worker has counted to total.
func (a *aggregator) handOver(total *totals) error {
	if a.counter != nil {
		if err := a.counter.flush(); err != nil {
			return err
		}
	}
	if a.fetched != nil {
		if err := total.addAll(a.fetched.finish()); err != nil {
			return err
		}
	}
	if a.partials == nil || a.partials == total {
		return nil
	}
	return total.addAll(a.partials.finish())
}

func (a *aggregator) addGroup(group storage.GroupID) error {
	if err := a.enter(group); err != nil {
		return err
	}
	users, err := a.sieve(a.node.Rows.Users)
	if err != nil || users == sieve.Nothing {
		return err
	}
	irregular, err := a.readyBitmaps()
	if err != nil {
		return err
	}
	for block := range storage.GroupBlocks {
		m, err := a.mask(block, users)
		if err == nil && !m.KnownEmpty() {
			err = a.addBlock(m, irregular)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// readyBitmaps readies the counter for the group, and returns the users that it cannot count.
func (a *aggregator) readyBitmaps() (sieve.Sieve, error) {
	if !a.onBitmaps {
		return sieve.Everything, nil
	}
	if a.counter == nil {
		a.counter = newBitmapCounter(a.worker, a.node, a.totals())
	}
	var each []sieve.Sieve
	for i, factor := range a.node.Rows.Factors {
		role := a.counter.roles[i]
		if !role.read && !role.counted {
			continue
		}
		if role.read && factor.Present == plan.Everyone && a.base(factor.Rows.Source) == nil {
			return sieve.Everything, nil
		}
		users, err := a.irregular(factor.Rows.Source, role.read)
		if err != nil {
			return nil, err
		}
		each = append(each, users)
	}
	if ready, err := a.counter.enter(); !ready || err != nil {
		return sieve.Everything, err
	}
	return sieve.Or(each...), nil
}

func (a *aggregator) addBlock(m *sieve.Mask, irregular sieve.Sieve) error {
	if irregular == sieve.Everything || !a.counter.isWorthwhile(m) {
		return a.addRows(m)
	}
	if irregular != sieve.Nothing {
		rest := m.Fork()
		if err := irregular.Narrow(rest); err != nil {
			return err
		}
		m.And(rest.Operand().Not())
		if err := a.addRows(rest); err != nil {
			return err
		}
	}
	return a.counter.add(m)
}

func (a *aggregator) addRows(m *sieve.Mask) error {
	if a.fetched == nil {
		a.fetched = newRowCounter(a.worker, a.node)
	}
	return a.fetched.add(m)
}
