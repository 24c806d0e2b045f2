package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"pgvenn/sqltests/internal/server"
)

// pgvenn is the server in a child process, with one connection to it.
type pgvenn struct {
	server *server.Server
	conn   *pgconn.PgConn
	data   string
}

func startPgvenn(ctx context.Context, dir string) (*pgvenn, error) {
	binary, err := server.BuildPgvenn(dir)
	if err != nil {
		return nil, err
	}
	p := &pgvenn{data: filepath.Join(dir, "pgvenn-data")}
	if p.server, err = server.StartChild(binary, p.data); err != nil {
		return nil, err
	}
	if p.conn, err = pgconn.Connect(ctx, p.server.URL("postgres")); err != nil {
		return nil, errors.Join(err, p.server.Stop())
	}
	return p, nil
}

func (p *pgvenn) stop(ctx context.Context) error {
	return errors.Join(p.conn.Close(ctx), p.server.Stop())
}

// ask sends a simple query. Its time includes parsing, planning and the socket.
func (p *pgvenn) ask(ctx context.Context, sql string) (answer, error) {
	started := time.Now()
	results, err := p.conn.Exec(ctx, sql).ReadAll()
	spent := time.Since(started)
	if err != nil {
		return answer{}, fmt.Errorf("pgvenn: %w\nin %s", err, sql)
	}
	lines := make([][]byte, len(results[0].Rows))
	for i, row := range results[0].Rows {
		lines[i] = bytes.Join(row, []byte{'\t'})
	}
	return answer{text: string(bytes.Join(lines, []byte{'\n'})), time: spent}, nil
}

// load creates a table and copies a CSV file into it, and returns the time until it is committed.
func (p *pgvenn) load(ctx context.Context, t table, csv string) (time.Duration, error) {
	file, err := os.Open(csv)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	started := time.Now()
	if _, err := p.ask(ctx, fmt.Sprintf("CREATE TABLE %s (uid int, %s %s)", t.name, t.column, t.sqlType)); err != nil {
		return 0, err
	}
	_, err = p.conn.CopyFrom(ctx, file, "COPY "+t.name+" FROM STDIN (FORMAT csv)")
	return time.Since(started), err
}

var (
	bytesReadLine = regexp.MustCompile(`Bytes Read: (\d+)`)
	peakLine      = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
)

// bytesRead returns the stored bytes that a query's set plans read.
func (p *pgvenn) bytesRead(ctx context.Context, sql string) (int64, error) {
	plan, err := p.ask(ctx, "EXPLAIN ANALYZE "+sql)
	return sumOfMatches(bytesReadLine, plan.text), err
}

// peakResidentBytes returns 0 on a system without Linux's /proc.
func (p *pgvenn) peakResidentBytes() int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.server.PID))
	return 1024 * sumOfMatches(peakLine, string(status))
}

func sumOfMatches(number *regexp.Regexp, text string) (sum int64) {
	for _, match := range number.FindAllStringSubmatch(text, -1) {
		n, _ := strconv.ParseInt(match[1], 10, 64) // the pattern admits only digits
		sum += n
	}
	return sum
}

func (p *pgvenn) diskBytes() (sum int64, err error) {
	err = filepath.WalkDir(p.data, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			sum += info.Size()
		}
		return err
	})
	return sum, err
}
