package session

import (
	"context"
	"errors"
	"sync/atomic"

	"pgvenn/internal/exec"
	"pgvenn/internal/external"
	"pgvenn/internal/ingest"
	"pgvenn/internal/plan"
	"pgvenn/internal/sqltype"
	"pgvenn/storage"
)

var copyFormats = map[plan.CopyFormat]ingest.Format{
	plan.CopyText: ingest.Text, plan.CopyCSV: ingest.CSV, plan.CopyBinary: ingest.Binary,
}

func (st *statement) copyLayout(o plan.CopyOptions, columns []plan.Result) *ingest.Layout {
	layout := &ingest.Layout{
		Format: copyFormats[o.Format], Delimiter: o.Delimiter, Quote: o.Quote, Escape: o.Escape, Null: o.Null,
		Header: o.Header, MatchHeader: o.MatchHeader, Style: &st.style,
	}
	for i, column := range columns {
		layout.Columns = append(layout.Columns, ingest.Column{
			Name:         column.Name,
			Type:         column.Type,
			ForceQuote:   o.ForceQuote != nil && o.ForceQuote[i],
			ForceNotNull: o.ForceNotNull != nil && o.ForceNotNull[i],
			ForceNull:    o.ForceNull != nil && o.ForceNull[i],
		})
	}
	return layout
}

func (st *statement) copyFrom(ctx context.Context, node *plan.CopyFrom) (int64, error) {
	columns := make([]plan.Result, len(node.Input))
	for i, column := range node.Input {
		columns[i] = plan.Result{Name: column.Name, Type: column.DataType}
	}
	inserter := st.session.txn.data.Insert(ctx, node.Table)
	defer inserter.Abort()
	var count atomic.Int64
	err := st.readCopied(ctx, node, columns, func() ingest.Consumer {
		return newCopyWorker(node, st.snapshot, exec.NewScope(st.env(ctx)), inserter, &count).add
	})
	if err != nil {
		return 0, err
	}
	return count.Load(), inserter.Finish()
}

func (st *statement) readCopied(ctx context.Context, node *plan.CopyFrom, columns []plan.Result, newConsumer func() ingest.Consumer) error {
	if node.URL != "" {
		files := st.fileTable(node.URL, node.Options, columns)
		files.Uncached = true
		if err := files.List(ctx, st.session.files()); err != nil {
			return err
		}
		return files.CopyFrom(ctx, newConsumer)
	}
	layout := st.copyLayout(node.Options, columns)
	data, err := st.session.client.CopyIn(ctx, layout.Format == ingest.Binary, len(columns))
	if err != nil {
		return err
	}
	defer data.Close()
	return ingest.Read(data, layout, node.Table.Name, newConsumer)
}

// copyWorker is one goroutine's way from the copied columns to the table's rows.
type copyWorker struct {
	// where may be nil.
	where    *plan.Evaluator
	row      []*plan.Evaluator
	checker  *exec.Checker
	inserter *storage.Inserter
	count    *atomic.Int64
}

func newCopyWorker(node *plan.CopyFrom, snapshot *storage.Snapshot, scope plan.Scope, inserter *storage.Inserter, count *atomic.Int64) *copyWorker {
	w := &copyWorker{checker: exec.NewChecker(snapshot, node, scope), inserter: inserter, count: count}
	if node.Where != nil {
		w.where = plan.Compile(node.Where, node.Input, scope)
	}
	for _, expr := range node.Row {
		w.row = append(w.row, plan.Compile(expr, node.Input, scope))
	}
	return w
}

// add is an ingest.Consumer.
func (w *copyWorker) add(input *sqltype.Batch) (badRow int, err error) {
	var kept []int32
	if w.where != nil {
		if kept, err = w.where.Select(input); err != nil || len(kept) == 0 {
			return ingest.NoRow, err
		}
		input = input.Take(kept)
	}
	rows := &sqltype.Batch{Rows: input.Rows, Columns: make([]*sqltype.Vector, len(w.row))}
	for i, column := range w.row {
		if rows.Columns[i], err = column.Eval(input); err != nil {
			return ingest.NoRow, err
		}
	}
	w.count.Add(int64(rows.Rows))
	if err = w.checker.Check(rows); err == nil {
		err = w.inserter.Add(rows)
	}
	bad, ok := errors.AsType[*storage.RowError](err)
	switch {
	case !ok:
		return ingest.NoRow, err
	case kept != nil:
		return int(kept[bad.Row]), err
	}
	return bad.Row, err
}

func (st *statement) copyTo(ctx context.Context, node *plan.CopyTo) (int64, error) {
	if node.URL != "" {
		return st.copyToFile(ctx, node)
	}
	rows, err := st.open(ctx, node.Source)
	if err != nil {
		return 0, err
	}
	defer rows.close()
	client, layout := st.session.client, st.copyLayout(node.Options, node.Source.Results)
	client.CopyOut(layout.Format == ingest.Binary, len(layout.Columns))
	writer, err := ingest.NewWriter(layout, client.CopyRows)
	if err != nil {
		return 0, err
	}
	count, err := writeAll(ctx, rows, writer)
	if err == nil {
		client.CopyDone()
	}
	return count, err
}

// writeAll writes rows to their end, closes the writer, and returns their number.
func writeAll(ctx context.Context, rows source, writer external.RowWriter) (count int64, err error) {
	for {
		batch, err := rows.next(ctx)
		if err != nil {
			return count, err
		}
		if batch == nil {
			return count, writer.Close()
		}
		count += int64(batch.Rows)
		if err := writer.Write(batch); err != nil {
			return count, err
		}
	}
}
