package rowexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func (rt *run) openDistinctOn(node *plan.DistinctOn) pipeline.Source {
	return rt.firstOfEach(allOf(node.Input), node.Columns(), node.Keys)
}

// firstOfEach keeps the first row with each key, in the input's order.
func (rt *run) firstOfEach(open opener, columns, keys []*plan.Column) pipeline.Source {
	return serial(func() (cursor, error) {
		input, err := rt.child().stream(open)
		if err != nil {
			return nil, err
		}
		return &firstRows{stream: input, seen: input.rt.newKeySet(typesOf(keys)), keys: columnIndexes(columns, keys)}, nil
	})
}

type firstRows struct {
	*stream
	seen *keySet
	keys []int
}

func (f *firstRows) Next() (*sqltype.Batch, error) {
	return nextThrough(f.rt, f.stream, func(rows *sqltype.Batch) (*sqltype.Batch, error) {
		firsts, err := f.seen.addNew(rows.Pick(f.keys))
		return rows.Subset(firsts), err
	})
}
