// Package load is the client behind `pgvenn load`. It reads files as people save them, a warehouse's tables and
// Kafka topics, and sends their rows to a server.
package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"pgvenn/internal/load/internal/records"
	"pgvenn/internal/load/internal/spelling"
)

// The options on how text files are written.
type (
	// Dialect is how delimited files are laid out.
	Dialect = records.Dialect
	// Conventions is how values are spelt.
	Conventions = spelling.Conventions
)

// Options is a load. docs/loading.md describes the flags of the same names.
type Options struct {
	// URL is the connection string of the server.
	URL, Table string
	Sources    []string

	Replace, DryRun bool
	UserKey         string
	// Types overrides the guess at a new table's columns, and Ignore leaves some out.
	Types  map[string]string
	Ignore []string

	Encoding    string
	Dialect     Dialect
	Conventions Conventions
	// Query is what to read of a warehouse, and From the table to read if there is no query.
	Query, From string
	Kafka       KafkaOptions

	Input io.Reader
	// Output takes the results, Notes what else the user should know, and Progress a bar.
	Output, Notes, Progress io.Writer
}

// loader is a load under way.
type loader struct {
	Options
	conn  *pgx.Conn
	table *table
	meter meter
	// cleanups run at the end.
	cleanups []func() error
}

// Run loads all the rows of the sources or none. If the source is a topic, it follows that until ctx ends.
func Run(ctx context.Context, options Options) (err error) {
	l := &loader{Options: options}
	l.Types = map[string]string{}
	for name, typeName := range options.Types {
		l.Types[records.Name(name)] = typeName
	}
	if l.conn, err = pgx.Connect(ctx, l.URL); err != nil {
		return err
	}
	defer func() {
		l.meter.finish()
		err = errors.Join(err, l.conn.Close(context.WithoutCancel(ctx)))
		for _, cleanup := range l.cleanups {
			err = errors.Join(err, cleanup())
		}
	}()
	if l.table, err = findTable(ctx, l.conn, l.Table); err != nil {
		return err
	}
	if slices.ContainsFunc(l.Sources, isTopic) {
		return l.follow(ctx)
	}
	sources, err := l.openSources(ctx)
	if err != nil {
		return err
	}
	return l.loadAll(ctx, sources)
}

func (l *loader) say(format string, args ...any) { fmt.Fprintf(l.Output, format+"\n", args...) }

func (l *loader) loadAll(ctx context.Context, sources []source) error {
	prepare, err := l.prepareTable(ctx, sources)
	if err != nil {
		return err
	}
	feeds := make([]*feed, len(sources))
	for i, s := range sources {
		if feeds[i], err = l.match(s); err != nil {
			return inSource(s, err)
		}
	}
	l.meter.start(l.Progress, "loading")
	if l.DryRun {
		err = sendAll(ctx, feeds, io.Discard)
	} else {
		err = l.store(ctx, prepare, feeds)
	}
	if l.meter.finish(); err != nil {
		return err
	}
	var rows int64
	for _, f := range feeds {
		rows += f.rows
	}
	if l.DryRun {
		l.say("read %s rows for %s, and changed nothing", humanize.Comma(rows), l.Table)
	} else {
		l.say("loaded %s rows into %s", humanize.Comma(rows), l.Table)
	}
	return nil
}

func (l *loader) store(ctx context.Context, prepare string, feeds []*feed) error {
	return pgx.BeginFunc(ctx, l.conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, prepare); err != nil {
			return err
		}
		// The fewer the COPYs, the fewer the segments.
		for len(feeds) > 0 {
			n := 1
			for n < len(feeds) && slices.Equal(feeds[n].filled(), feeds[0].filled()) {
				n++
			}
			if err := l.copy(ctx, feeds[:n]); err != nil {
				return err
			}
			feeds = feeds[n:]
		}
		return nil
	})
}

var errServerStopped = errors.New("the server has stopped reading")

// copy sends sources that fill the same columns.
func (l *loader) copy(ctx context.Context, feeds []*feed) error {
	reader, writer := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		err := sendAll(ctx, feeds, writer)
		writer.CloseWithError(err)
		sent <- err
	}()
	_, err := l.conn.PgConn().CopyFrom(ctx, reader, fmt.Sprintf("COPY %s (%s) FROM STDIN", l.table.name.Sanitize(), columnList(feeds[0].filled())))
	reader.CloseWithError(errServerStopped)
	if sendErr := <-sent; sendErr != nil && !errors.Is(sendErr, errServerStopped) {
		return sendErr
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return locate(ctx, feeds, refusal)
	}
	return err
}

func sendAll(ctx context.Context, feeds []*feed, to io.Writer) error {
	const sendBytes = 256 << 10
	out := bufio.NewWriterSize(to, sendBytes)
	for _, f := range feeds {
		if err := f.send(ctx, f.columns, rowCounter{out, &f.rows}); err != nil {
			return inSource(f.source, err)
		}
	}
	return out.Flush()
}

var copyContext = regexp.MustCompile(`, line (\d+)(, column [^:]*)?`)

// locate gives the server's error the place in a source, for the line of the COPY.
func locate(ctx context.Context, feeds []*feed, refusal *pgconn.PgError) error {
	if found := copyContext.FindStringSubmatch(refusal.Where); found != nil {
		row, _ := strconv.ParseInt(found[1], 10, 64)
		for _, f := range feeds {
			if row <= f.rows {
				return inSource(f.source, fmt.Errorf("%s%s: %w", f.placeOf(ctx, row), found[2], explained(refusal)))
			}
			row -= f.rows
		}
	}
	return explained(refusal)
}

func explained(refusal *pgconn.PgError) error {
	return errors.New(strings.TrimSpace(fmt.Sprintf("%s (SQLSTATE %s) %s", refusal.Message, refusal.Code, refusal.Detail)))
}
