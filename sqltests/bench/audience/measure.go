package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pgvenn/sqltests/internal/duel"
)

// result is the median times of a query's forms, and the bytes that pgvenn read for it.
type result struct {
	name                 string
	joins, bitmaps, scan time.Duration
	bytesRead            int64
}

// speedup compares pgvenn with ClickHouse's fastest form.
func (r result) speedup() float64 {
	best := r.scan
	if r.bitmaps > 0 {
		best = min(best, r.bitmaps)
	}
	return best.Seconds() / r.joins.Seconds()
}

func (b *bench) measure(ctx context.Context, q query) (r result, err error) {
	var joins, bitmaps, scan duel.Series
	run := func(ask duel.Asker, form string) (duel.Series, error) {
		return duel.RunSeries(ctx, ask, func(round int) string { return instance(form, round) }, warmingRounds, b.rounds)
	}
	if q.bitmaps != "" {
		if bitmaps, err = run(b.peer.Ask, q.bitmaps); err != nil {
			return r, err
		}
	}
	if scan, err = run(b.peer.Ask, q.scan); err != nil {
		return r, err
	}
	if joins, err = run(b.ours.Ask, q.joins); err != nil {
		return r, err
	}
	if err := errors.Join(joins.Agree(bitmaps), joins.Agree(scan)); err != nil {
		return r, fmt.Errorf("wrong answer: %w", err)
	}
	r = result{name: q.name, joins: joins.Median(), bitmaps: bitmaps.Median(), scan: scan.Median()}
	r.bytesRead, err = b.ours.bytesRead(ctx, instance(q.joins, warmingRounds))
	return r, err
}
