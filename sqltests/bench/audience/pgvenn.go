package main

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"

	"pgvenn/sqltests/internal/duel"
)

// pgvenn adds what only this benchmark asks of the server.
type pgvenn struct{ *duel.Pgvenn }

// load creates a table and copies a CSV file into it, and returns the time until it is committed.
func (p pgvenn) load(ctx context.Context, t table, csv string) (time.Duration, error) {
	file, err := os.Open(csv)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	started := time.Now()
	if _, err := p.Ask(ctx, fmt.Sprintf("CREATE TABLE %s (uid int, %s %s)", t.name, t.column, t.sqlType)); err != nil {
		return 0, err
	}
	_, err = p.Conn.CopyFrom(ctx, file, "COPY "+t.name+" FROM STDIN (FORMAT csv)")
	return time.Since(started), err
}

var bytesReadLine = regexp.MustCompile(`Bytes Read: (\d+)`)

// bytesRead returns the stored bytes that a query's set plans read.
func (p pgvenn) bytesRead(ctx context.Context, sql string) (int64, error) {
	plan, err := p.Ask(ctx, "EXPLAIN ANALYZE "+sql)
	return sumOfMatches(bytesReadLine, plan.Text), err
}

func sumOfMatches(number *regexp.Regexp, text string) (sum int64) {
	for _, match := range number.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseInt(match[1], 10, 64) // the pattern admits only digits
		sum += n
	}
	return sum
}
