package rowexec

import (
	"pgvenn/internal/exec/internal/pipeline"
	"pgvenn/internal/sqltype"
)

func (j *join) openLateral() (pipeline.Source, error) {
	left, err := j.rt.open(j.node.Left, j.left)
	if err != nil {
		return nil, err
	}
	return j.rt.expand(left, func() expander {
		return &lateral{prober: j.newProber(nil), memory: pipeline.Holding{Runtime: j.rt}, target: 1}
	}), nil
}

// lateral runs the right side of a join for each left row.
type lateral struct {
	prober *prober
	memory pipeline.Holding

	rows *sqltype.Batch
	// row is the next row to run the right side for. The prober is at the one before, if probing is set.
	row     int
	probing bool
	// target is how many rows to gather for a batch. It starts small, in case a LIMIT wants only a few.
	target int
}

func (l *lateral) start(rows *sqltype.Batch) error {
	l.rows, l.row = rows, 0
	return nil
}

func (l *lateral) next() (*sqltype.Batch, error) {
	var out *sqltype.Batch
	for out == nil || out.Rows < l.target {
		rows, err := l.nextOfRow()
		if rows == nil || err != nil {
			return out, err
		}
		if out == nil {
			out = rows.Take(nil)
		}
		out.Append(rows)
	}
	l.target = min(2*l.target, sqltype.BatchRows)
	return out, nil
}

func (l *lateral) nextOfRow() (*sqltype.Batch, error) {
	if l.probing {
		if rows, err := l.prober.next(); rows != nil || err != nil {
			return rows, err
		}
	}
	if l.probing = l.row < l.rows.Rows; !l.probing {
		return nil, nil
	}
	if err := l.runRight(); err != nil {
		return nil, err
	}
	if err := l.prober.start(l.rows.Slice(l.row, l.row+1)); err != nil {
		return nil, err
	}
	l.row++
	return l.prober.next()
}

func (l *lateral) runRight() (err error) {
	j := l.prober.join
	outer := needed(j.left, j.rt.statement.needsOf(j.node.Right).outer)
	rt := j.rt.forRow(outer, elementsAt(l.rows.Columns, columnIndexes(j.left, outer)), l.row)
	defer rt.end()
	if l.prober.table, err = j.build(rt); err != nil {
		return err
	}
	// The table outlives the run that built it.
	return l.memory.Set(int(rt.charged.Load()))
}
