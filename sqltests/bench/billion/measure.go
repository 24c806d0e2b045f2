package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pgvenn/sqltests/internal/duel"
	"pgvenn/sqltests/internal/server"
)

// result is one server's run of queries on one data set.
type result struct {
	data   dataSet
	memory string
	load   loading
	// times is in ascending order.
	times     []time.Duration
	peakBytes int64
}

func (r result) percentile(p int) time.Duration { return r.times[(len(r.times)*p+99)/100-1] }

func (r result) mean() (sum time.Duration) {
	for _, spent := range r.times {
		sum += spent
	}
	return sum / time.Duration(len(r.times))
}

// measure starts a server on a data set, warms it with a tenth as many other queries, and times the first
// count of the data set's queries.
func (b *bench) measure(ctx context.Context, data dataSet, memory string, count int) (r result, err error) {
	r = result{data: data, memory: memory}
	if r.load, err = remembered(b.dataDir(data)+".load", func() (loading, error) { return b.load(ctx, data) }); err != nil {
		return r, err
	}
	queries := randomQueries(data.tables, b.queries, b.seed)
	answers, err := remembered(fmt.Sprintf("%s.%d-%d.answers", b.dataDir(data), b.queries, b.seed), func() ([]string, error) {
		log.Printf("%s: working out the answers", data)
		return expectedAnswers(data, queries), nil
	})
	if err != nil {
		return r, err
	}
	log.Printf("%s: asking with --memory %s", data, memory)
	r.peakBytes, err = b.serve(ctx, data, memory, func(ours *duel.Pgvenn) error {
		for _, q := range randomQueries(data.tables, count/10, ^b.seed) {
			if _, err := ours.Ask(ctx, q.sql(data.tables)); err != nil {
				return err
			}
		}
		for i, q := range queries[:count] {
			got, err := ours.Ask(ctx, q.sql(data.tables))
			if err != nil {
				return err
			}
			if sortedLines(strings.Split(got.Text, "\n")) != answers[i] {
				return fmt.Errorf("wrong answer to %s\ngot:\n%s\nwant:\n%s", q.sql(data.tables), got.Text, answers[i])
			}
			if r.times = append(r.times, got.Time); b.verbose {
				log.Printf("%.1f ms: %s", milliseconds(got.Time), q.sql(data.tables))
			}
		}
		return nil
	})
	slices.Sort(r.times)
	return r, err
}

// serve runs a server for the length of a call, and returns its peak resident memory.
func (b *bench) serve(ctx context.Context, data dataSet, memory string, use func(*duel.Pgvenn) error) (peakBytes int64, err error) {
	ours := &duel.Pgvenn{Data: b.dataDir(data)}
	if ours.Server, err = server.StartChild(b.binary, ours.Data, "--memory", memory); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, ours.Server.Stop()) }()
	if ours.Conn, err = pgconn.Connect(ctx, ours.Server.URL("postgres")); err != nil {
		return 0, err
	}
	err = errors.Join(use(ours), ours.Conn.Close(ctx))
	return peakResidentBytes(ours.Server.PID), err
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakResidentBytes returns 0 on a system without Linux's /proc.
func peakResidentBytes(pid int) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	match := peakLine.FindSubmatch(status)
	if match == nil {
		return 0
	}
	kibibytes, _ := strconv.ParseInt(string(match[1]), 10, 64) // the pattern admits only digits
	return kibibytes << 10
}
