package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// A slow form stops after formBudget, once it has run minRounds.
	formBudget = 10 * time.Second
	minRounds  = 3
)

// answer is a query's rows, with tabs between the values, and its time.
type answer struct {
	text string
	time time.Duration
}

type asker func(ctx context.Context, sql string) (answer, error)

// series is the answers of one form, round by round. The first warmingRounds are not timed.
type series []answer

func runSeries(ctx context.Context, ask asker, form string, rounds int) (series, error) {
	var s series
	var spent time.Duration
	for timed := -warmingRounds; timed < rounds && (timed < minRounds || spent < formBudget); timed++ {
		a, err := ask(ctx, instance(form, len(s)))
		if err != nil {
			return nil, err
		}
		if s = append(s, a); timed >= 0 {
			spent += a.time
		}
	}
	return s, nil
}

// median is 0 for a form that does not exist.
func (s series) median() time.Duration {
	if s == nil {
		return 0
	}
	var times []time.Duration
	for _, a := range s[warmingRounds:] {
		times = append(times, a.time)
	}
	slices.Sort(times)
	return times[len(times)/2]
}

// agree compares the rounds that both ran.
func (s series) agree(peer series) error {
	for round := range min(len(s), len(peer)) {
		if s[round].text != peer[round].text {
			return fmt.Errorf("in round %d pgvenn answers\n%s\nand ClickHouse\n%s", round, s[round].text, peer[round].text)
		}
	}
	return nil
}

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
	var joins, bitmaps, scan series
	if q.bitmaps != "" {
		if bitmaps, err = runSeries(ctx, b.peer.ask, q.bitmaps, b.rounds); err != nil {
			return r, err
		}
	}
	if scan, err = runSeries(ctx, b.peer.ask, q.scan, b.rounds); err != nil {
		return r, err
	}
	if joins, err = runSeries(ctx, b.ours.ask, q.joins, b.rounds); err != nil {
		return r, err
	}
	if err := errors.Join(joins.agree(bitmaps), joins.agree(scan)); err != nil {
		return r, fmt.Errorf("wrong answer: %w", err)
	}
	r = result{name: q.name, joins: joins.median(), bitmaps: bitmaps.median(), scan: scan.median()}
	r.bytesRead, err = b.ours.bytesRead(ctx, instance(q.joins, warmingRounds))
	return r, err
}
