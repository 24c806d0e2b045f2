package rowexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
)

func (rt *run) openValues(node *plan.Values) (pipeline.Source, error) {
	rows := &sqltype.Batch{Rows: len(node.Rows), Columns: make([]*sqltype.Vector, len(node.Output))}
	for c, column := range node.Output {
		rows.Columns[c] = sqltype.NewVector(column.DataType, rows.Rows)
	}
	for r, row := range node.Rows {
		if err := rt.Check(); err != nil {
			return nil, err
		}
		for c, e := range row {
			value, err := plan.EvalConstant(e, rt)
			if err != nil {
				return nil, err
			}
			rows.Columns[c].Set(r, value)
		}
	}
	return pipeline.FromBatch(rows), rt.Charge(rows.Bytes())
}
